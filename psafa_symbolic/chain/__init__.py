"""The Markov chain of an automaton in an environment, and its solution by elimination."""
