"""The object that users call, and the automata that come with the package."""
