"""The depth that a goal needs, and the depth that is best."""
