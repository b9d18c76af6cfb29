"""One branch whose moves are a step up, a step down, a jump to the deep end, or a switch.

The flow between branches is the same all round the circle, so one branch is enough: each action's
probability is proportional to T, the mean stay in its branch. With rates u, w, j and s for the four
moves, the mean time h_d from depth d to the next switch solves

    (u_d + w_d + j_d + s_d) h_d = 1 + u_d h_{d+1} + w_d h_{d-1} + j_d h_D,      h_0 = 0,

where the last depth has no u and no j.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import sympy as sp
from flint import fmpq

from ..algebra.evaluator import Evaluator
from ..markov.classes import not_ergodic
from ..model.design import Design
from ..model.rules import SWITCH, Entry, Rules
from ..symbols import C, D, d, theta


class Rates(NamedTuple):
    up: Any
    down: Any
    switch: Any
    jump: Any


@dataclass(frozen=True)
class Ladder:
    """Rates as formulas in the penalty C: `inner` in d, and `last` in D."""

    inner: Rates
    last: Rates
    entry: Entry
    listed: tuple[sp.Expr, ...] | None
    reflects: bool  # the last depth follows the inner rules, with its step up turned into a stay

    @property
    def is_plain(self) -> bool:
        """Whether the system is tridiagonal and entered at its first row."""
        return self.inner.jump == 0 and self.entry != "last"

    @property
    def depends_on_depth(self) -> bool:
        """Whether the inner rates change with D."""
        return any(formula.has(D) for formula in (*self.inner, *(self.listed or ())))

    def replaced(self, values: Mapping[sp.Basic, sp.Expr]) -> "Ladder":
        inner, last = (Rates(*(rate.xreplace(values) for rate in row)) for row in (self.inner, self.last))
        return replace(self, inner=inner, last=last)

    def at_depth(self, depth: int) -> "Ladder":
        """A ladder whose inner rates are free of D, and which is this one when D is `depth`."""
        fixed = self.replaced({D: sp.Integer(depth)})
        if not self.reflects:
            return fixed
        down, switch = (rate.xreplace({d: D}) for rate in fixed.inner[1:3])
        return replace(fixed, last=fixed.last._replace(down=down, switch=switch))

    def rates(self, evaluator: Evaluator, depth: int) -> Rates:
        """The inner rates at one depth. `evaluator` has C and D bound."""
        return Rates(*map(self._at(evaluator, depth), self.inner))

    def last_rates(self, evaluator: Evaluator, depth: int) -> Rates:
        return Rates(*map(self._at(evaluator, depth, theta[D]), self.last))

    def _at(self, evaluator: Evaluator, depth: int, entry: sp.Expr = theta[d]) -> Evaluator:
        if self.listed is None or depth > len(self.listed):
            return evaluator.given({d: fmpq(depth)})
        return evaluator.given({d: fmpq(depth), entry: evaluator(self.listed[depth - 1])})

    def require_joined(self, evaluator: Any) -> None:
        """A branch with no step up or down is cut off from a neutral state, so its stay means nothing."""
        if self.entry == "neutral" and all(evaluator(rate) == 0 for rate in self.inner):
            raise not_ergodic(["one inside a branch", "one that never leads to it"])

    def with_neutral_state(self, sojourn: Any, evaluator: Any) -> Any:
        """A neutral state adds its own step, after which the branch is entered by a step up."""
        return 1 + evaluator(self.inner.up) * sojourn if self.entry == "neutral" else sojourn


@lru_cache(maxsize=128)
def ladder_of(design: Design) -> Ladder | None:
    """The branch of `design`, if it has branches and all their moves are those of a ladder."""
    if not isinstance(design, Rules):
        return None
    totals = dict.fromkeys((d + 1, d - 1, SWITCH, D, d), sp.S.Zero)
    for chance, moves in ((1 - C, design.reward), (C, design.penalty)):
        for target, probability in moves:
            if target not in totals:
                return None
            totals[target] += chance * probability
    generic = Rates(*list(totals.values())[:4])
    schedule = design.schedule
    last = Rates(sp.S.Zero, schedule.final(generic.down), schedule.final(generic.switch), sp.S.Zero)
    listed = schedule.listed if design.uses_schedule else None
    reflects = schedule.last is None or not design.uses_schedule
    return Ladder(Rates(*map(schedule.inner, generic)), last, design.entry, listed, reflects)
