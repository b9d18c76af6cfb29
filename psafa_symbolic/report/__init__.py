"""How results are shown: `present` turns one into blocks, and `typeset` sets the blocks in each format."""

from . import asymptotics, chains, display, verification

__all__ = ["asymptotics", "chains", "display", "verification"]  # importing them registers their presenters
