"""A whole derivation for any automaton with branches, typeset from the steps that the solvers took."""
