"""Exact, symbolic and asymptotic analysis of learning automata."""
