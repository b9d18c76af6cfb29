"""Proved bounds on the error of an expansion (docs/bounds.md)."""
