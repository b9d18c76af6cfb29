"""The elimination in balls, depth by depth."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import sympy as sp
from flint import arb, arf, ctx

from .. import limits
from ..algebra.balls import BallEvaluator, widened
from ..symbols import C
from .elimination import Front, Passage
from .recurrence import Recurrence

DEEPEST = ContextVar("deepest", default=limits.STEPPED_DEPTH)  # how far an elimination may go


@contextmanager
def no_deeper_than(depth: int) -> Iterator[None]:
    """For checks, which must not cost more than what they check."""
    token = DEEPEST.set(depth)
    try:
        yield
    finally:
        DEEPEST.reset(token)


class Stepper:
    """Works in floats of `bits` and some more, as balls would widen at each division. Elimination without
    subtraction on n depths changes each result by a relative O(n³) roundings (O'Cinneide, 1993)."""

    def __init__(self, recurrence: Recurrence, penalty: sp.Expr, bits: int) -> None:
        self.recurrence, self.penalty, self.bits = recurrence, penalty, bits
        self.depth, self._front = 1, Front.initial(recurrence.inner, arf(0), arf(1))

    def front(self, depth: int) -> Front:
        """With the depths below `depth` eliminated. It only goes forward."""
        assert depth >= self.depth
        with ctx.workprec(self.bits + 128):
            evaluator = BallEvaluator()
            evaluator = evaluator.given({C: evaluator(self.penalty)})
            for k in range(self.depth, depth):
                rates = self.recurrence.rates(evaluator, k).mapped(lambda x: arf(arb(x).mid().man_exp()))
                self._front = self._front.advanced(rates, arf(0), arf(1))
            self.depth = depth

            def ball(x: Any) -> arb:
                return widened(arb(x), -self.bits)

            start, *behind = (
                Passage(tuple(map(ball, each.onward)), *map(ball, each[1:]))
                for each in (self._front.start, *self._front.behind)
            )
        return Front(start, tuple(behind))
