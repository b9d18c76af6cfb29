"""From the distribution within each branch to the distribution over all states."""

from collections.abc import Sequence
from typing import Any


def spread_over_states(shares: Sequence[Any], branches: Sequence[Sequence[Any]], depth: int) -> list[Any]:
    """π_{i,d} is p_i times the share of depth d in branch i. A neutral state comes last."""
    pairs = list(zip(shares, branches, strict=True))
    states = [share * mass for share, branch in pairs for mass in branch[:depth]]
    if len(branches[0]) > depth:
        states.append(sum(share * branch[depth] for share, branch in pairs))
    return states
