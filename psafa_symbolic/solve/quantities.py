"""The quantities that can be asked for, each from the sojourns and from a solved chain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import InvalidInput
from ..markov.transitions import Chain, Weights
from ..model.design import Design
from ..model.environment import Environment, Penalties
from ..model.rules import Rules
from ..recurrence import shares

FEW_ACTIONS = 10  # up to here, a formula may name every other action in each share


@dataclass(frozen=True)
class Quantity:
    """Both functions give a list of values, in which None is infinity."""

    name: str
    from_sojourns: Callable[[Sequence[Any], Sequence[Any]], list[Any]]
    from_chain: Callable[[Chain, Weights], list[Any]] | None

    def penalties_needed(self, penalties: Penalties) -> Penalties:
        """Ω needs two branches, and any that might trap the automaton."""
        if self is not OMEGA:
            return penalties
        shares.require_two_actions(len(penalties))
        return (*penalties[:2], *(c for c in penalties[2:] if c in (0, 1)))

    def of_chain(self, chain: Chain, distribution: Weights) -> list[Any]:
        if self.from_chain is None:
            raise InvalidInput(
                f"the {self.name} needs an automaton made of branches, in a stationary environment"
            )
        if self is OMEGA:
            shares.require_two_actions(chain.machine.actions)
        return self.from_chain(chain, distribution)


SOJOURN = Quantity("sojourn", lambda sojourns, c: list(sojourns), None)
FLOW = Quantity(
    "flow",
    lambda sojourns, c: [1 / shares.total(sojourns) if shares.trapping_action(sojourns) is None else 0],
    None,
)
PROBABILITIES = Quantity(
    "action_probabilities",
    lambda sojourns, c: shares.action_probabilities(sojourns),
    Chain.action_probabilities,
)
OMEGA = Quantity(
    "omega",
    lambda sojourns, c: [shares.omega(sojourns)],
    lambda chain, distribution: [shares.odds(*chain.action_probabilities(distribution)[:2])],
)
PENALTY = Quantity(
    "expected_penalty",
    lambda sojourns, c: [shares.expected_penalty(sojourns, c)],
    lambda chain, distribution: [chain.expected_penalty(distribution)],
)


def by_branch(design: Design, environment: Environment) -> Rules | None:
    """The rules, if the chain can be solved one branch at a time."""
    return design if isinstance(design, Rules) and environment.is_stationary else None
