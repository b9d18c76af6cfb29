"""The steps of the expansions as D → ∞, and the verdict."""
