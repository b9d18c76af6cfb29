"""Expansions as D → ∞, to any order."""
