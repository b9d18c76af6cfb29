"""Sparse elimination without subtraction (Grassmann, Taksar and Heyman), in any field.

Removing a state sends each move into it on to where that state leads. The chance of leaving a state is
the sum of its other moves, never one minus its loop, so rounded arithmetic keeps full relative accuracy.
"""

import heapq
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import InvalidInput
from ..model.machine import Indices
from ..progress import tracked
from .classes import recurrent_states
from .transitions import Chain, Weights


def elimination_order(chain: Chain, states: Indices) -> Indices:
    """From the deep end; but states that many moves lead to come last, which keeps rows short."""
    states = states[::-1]
    arrivals = np.bincount(chain.targets, minlength=chain.size)[states]
    return states[np.argsort(arrivals > 4 * arrivals.mean() + 8, kind="stable")]


class Elimination:
    """The LU factors of I - P on `states`. Moves to any other state are exits."""

    def __init__(self, chain: Chain, states: Indices) -> None:
        self.size = chain.size
        self.order = elimination_order(chain, states).tolist()
        self.lower: list[list[tuple[int, Any]]] = []
        self.upper: list[dict[int, Any]] = []
        self.pivots: list[Any] = []
        outside = len(self.order)
        position = dict(zip(self.order, range(outside), strict=True))
        rows = chain.rows()
        for index in tracked(range(outside), "Eliminating states"):
            row: dict[int, Any] = {}
            for target, weight in rows[self.order[index]].items():
                at = position.get(target, outside)
                row[at] = row[at] + weight if at in row else weight
            self._add(index, row)

    def _add(self, index: int, row: dict[int, Any]) -> None:
        earlier = sorted(at for at in row if at < index)
        lower = []
        while earlier:
            removed = heapq.heappop(earlier)
            share = row.pop(removed) / self._pivot(removed)
            lower.append((removed, share))
            for at, weight in self.upper[removed].items():
                if at in row:
                    row[at] += share * weight
                elif at != index:
                    row[at] = share * weight
                    if at < index:
                        heapq.heappush(earlier, at)
        row.pop(index, None)
        self.lower.append(lower)
        self.upper.append(row)
        self.pivots.append(sum(row.values()))

    def _pivot(self, index: int) -> Any:
        if self.pivots[index] == 0:
            raise InvalidInput("the automaton may keep to one action for ever, so this time is infinite")
        return self.pivots[index]

    def masses(self, one: Any) -> Weights:
        """For a closed class: its stationary distribution up to a factor, with zeros elsewhere."""
        masses = [one * 0] * (len(self.order) - 1) + [one]
        for index in reversed(range(len(masses))):
            for earlier, share in self.lower[index]:
                masses[earlier] += masses[index] * share
        return self._spread(masses, one * 0)

    def accumulated(self, gains: Sequence[Any] | Weights) -> Weights:
        """From each state, the mean total of `gains` over the states visited before an exit."""
        totals: list[Any] = []
        for state, lower in zip(self.order, self.lower, strict=True):
            totals.append(gains[state] + sum(share * totals[earlier] for earlier, share in lower))
        totals.append(0)
        for index in reversed(range(len(self.order))):
            onward = sum(weight * totals[at] for at, weight in self.upper[index].items())
            totals[index] = (totals[index] + onward) / self._pivot(index)
        return self._spread(totals[:-1], gains[0] * 0)

    def _spread(self, values: list[Any], zero: Any) -> Weights:
        spread = np.full(self.size, zero, dtype=object)
        spread[self.order] = values
        return spread


def stationary_masses(chain: Chain) -> Weights:
    return Elimination(chain, recurrent_states(chain)).masses(chain.weights[0] / chain.weights[0])


def stationary_distribution(chain: Chain) -> Weights:
    masses = stationary_masses(chain)
    return masses / sum(masses)
