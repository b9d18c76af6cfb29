"""A branch with any moves, solved as the chain of an automaton with one action."""

from typing import Any

from .elimination import stationary_distribution
from .transitions import Chain


def branch_sojourn(chain: Chain) -> Any:
    """One over the flow out of the branch; None if nothing leaves it."""
    flow = sum(chain.flows(stationary_distribution(chain))[chain.leaving])
    return None if flow == 0 else 1 / flow
