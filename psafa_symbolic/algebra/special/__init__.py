"""The special functions in closed forms, as SymPy functions that evaluate safely at any depth."""
