"""π, p, Ω and M by the route that suits the request: exact, in a symbolic depth, to digits or in floats."""
