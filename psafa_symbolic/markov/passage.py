"""Waiting times: how long the automaton keeps to some actions."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InvalidInput
from ..model.machine import Indices
from .classes import recurrent_states
from .elimination import Elimination, stationary_distribution
from .transitions import Chain, Weights, add_by


class Run:
    """A run of steps that take only the given actions. `chance` is that of a first such step, by state."""

    def __init__(self, chain: Chain, actions: Collection[int], states: Indices) -> None:
        self.continues = np.isin(chain.actions, list(actions))
        self.chance = add_by(chain.sources[self.continues], chain.weights[self.continues], chain.size)
        ended = replace(chain, targets=np.where(self.continues, chain.targets, chain.size))
        self._system = Elimination(ended, states)
        self.mean = self._system.accumulated(self.chance)

    def mean_square(self) -> Weights:
        """L² is the sum, over the steps of a run, of twice the steps left less one."""
        return self._system.accumulated(2 * self.mean - self.chance)


def run_moments(chain: Chain) -> list[Any]:
    """For each action: the flow into runs of it, and that flow times their mean length and mean square."""
    states, flows = recurrent_states(chain), chain.flows(stationary_distribution(chain))
    moments = []
    for action in range(chain.machine.actions):
        run = Run(chain, [action], states)
        arrivals = add_by(chain.targets[~run.continues], flows[~run.continues], chain.size)
        moments += [sum(arrivals * values) for values in (run.chance, run.mean, run.mean_square())]
        if moments[-3] == 0:
            raise InvalidInput(
                f"in the long run action {action + 1} is never taken, so its runs have no length"
            )
    return moments


def steps_before(before: Chain, after: Chain, best: Collection[int]) -> Any:
    """The mean number of steps that `after` takes, from the equilibrium of `before`, before a best action."""
    others = set(range(after.machine.actions)) - set(best)
    return sum(stationary_distribution(before) * Run(after, others, np.arange(after.size)).mean)
