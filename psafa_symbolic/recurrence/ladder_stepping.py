"""The sojourn of a plain recurrence in balls, depth by depth, in constant memory."""

from collections.abc import Iterator

import sympy as sp
from flint import arb, ctx, fmpq

from .. import limits
from ..algebra.balls import BallEvaluator, Real, plus_minus
from ..algebra.field import Field
from ..markov.classes import not_ergodic
from ..model.validity import at_depth, is_nonincreasing
from ..progress import tracked
from ..symbols import C, D
from .recurrence import Recurrence
from .transfer import Steps, Transfer, product

_CHUNK = 512
_QUICK_TRY = 8_192


class Stepping:
    """One pass from the first depth towards the last, for T with that many right bits."""

    def __init__(self, recurrence: Recurrence, penalty: sp.Expr, depth: int, bits: int) -> None:
        self.recurrence, self.penalty, self.depth = recurrence, penalty, depth
        self.precision = bits + depth.bit_length() + 32
        field = Field()
        self.steps = Steps(recurrence, field, field(penalty), depth)
        with ctx.workprec(self.precision):
            evaluator = BallEvaluator({D: fmpq(depth)})
            self.evaluator = evaluator.given({C: evaluator(penalty)})
        self.total, self.reached = Transfer(*map(arb, (1, 0, 0, 1, 0, 0, 1))), 1

    def bounds(self, reach: int) -> Iterator[arb]:
        """After each chunk before `reach`, a ball that holds T whatever the depths not yet taken are like."""
        with ctx.workprec(self.precision):
            longest = _longest_stay(self.recurrence, self.penalty, self.depth, self.evaluator)
        for _ in self._advance(min(reach, self.depth)) if longest is not None else ():
            with ctx.workprec(self.precision):
                bound = self.recurrence.with_neutral_state(
                    _whatever_follows(self.total, longest), self.evaluator
                )
            yield bound

    def to_the_end(self) -> Real | None:
        """T, or None if it is infinite."""
        remedy = "use θ_d = λ/(d + a) or a constant θ"
        limits.require(self.depth, limits.STEPPED_DEPTH, "depth with no closed form", remedy)
        for _ in self._advance(self.depth):
            pass
        with ctx.workprec(self.precision):
            last = self.recurrence.last_rates(self.evaluator, self.depth)
            q, y, n = self.total.applied(arb(last.switch), arb(last.down), arb(1))
            if (q + y).is_zero():
                require_one_trap(n.is_zero())
                return None
            return self.recurrence.with_neutral_state(n / (q + y), self.evaluator)

    def _advance(self, stop: int) -> Iterator[None]:
        """Multiply the steps before `stop` into `total`, pausing after each chunk."""
        for start in tracked(range(self.reached, stop, _CHUNK), "Stepping through the depths"):
            end = min(start + _CHUNK, stop)
            with ctx.workprec(self.precision):
                self.total, self.reached = self.total.then(product(self._chunk(start, end))), end
            yield

    def _chunk(self, start: int, end: int) -> list[Transfer]:
        if self.steps.in_integers is not None:
            return [step.mapped(arb) for step in self.steps.integer_steps(start, end)]
        rows = (self.recurrence.rates(self.evaluator, k) for k in range(start, end))
        return [Transfer.step(arb(row.up), arb(row.down), arb(row.switch), arb(1)) for row in rows]


def stepped_sojourn(
    recurrence: Recurrence, penalty: sp.Expr, depth: int, bits: int, has_formula: bool
) -> Real | None:
    """T, or None if it is infinite. Stops as soon as the depths not yet taken provably cannot matter."""
    stepping = Stepping(recurrence, penalty, depth, bits)
    reach = limits.STEPPED_DEPTH if has_formula or depth <= limits.STEPPED_DEPTH else _QUICK_TRY
    for bound in stepping.bounds(reach) if depth > _CHUNK else ():
        if bound.rel_accuracy_bits() >= bits:
            return bound
    return stepping.to_the_end()


def require_one_trap(degenerate: bool) -> None:
    """A zero determinant means a trap. With a zero numerator too, a stay need not end in it."""
    if degenerate:
        raise not_ergodic(["one inside a branch", "one that never leads to it"])


def _longest_stay(
    recurrence: Recurrence, penalty: sp.Expr, depth: int, evaluator: BallEvaluator
) -> arb | None:
    """A bound on the mean time to a switch from any state, where switching is rarest at the deep end."""
    if recurrence.listed is not None or not is_nonincreasing(
        at_depth(recurrence.inner.switch.xreplace({C: penalty}), depth)
    ):
        return None
    rarest, last = (
        recurrence.rates(evaluator, depth - 1).switch,
        recurrence.last_rates(evaluator, depth).total,
    )
    return arb((1 + 1 / last) * (1 + 1 / rarest)) if rarest > 0 and last > 0 else None


def _whatever_follows(total: Transfer, longest: arb) -> arb:
    """T for any deeper part: there, q lies in [0, 1] and t in [0, longest]."""
    absorbing, reflecting = total.qq + total.yq, total.qy + total.yy
    ends = (total.nq / absorbing).union(total.ny / reflecting)
    return ends + plus_minus(total.nn * longest / absorbing.min(reflecting))
