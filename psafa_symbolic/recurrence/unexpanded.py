"""The product of `forests.py` over formulas, for when its polynomials would be too large.

Its halves are left nested. A formula then grows as D², and not as 2^D, and nests only log D deep, where a
continued fraction would exhaust the stack in `diff`.
"""

from functools import cache

import sympy as sp
from flint import fmpq

from ..algebra.verbatim import Verbatim
from .forests import Vector, apply_all, is_endless, mapped, product
from .steps import Steps


class Unexpanded:
    def __init__(self, steps: Steps) -> None:
        recurrence, expr, one = steps.recurrence, steps.field.expr, fmpq(1)
        self.forests, self.depth = steps.forests, steps.depth
        rows = (recurrence.rates(steps.evaluator, k) for k in range(1, self.depth))
        matrices = [self.forests.step([*row.each(), one]) for row in rows]
        self._run = cache(lambda start, stop: mapped(expr, product(matrices[start - 1 : stop - 1])))
        last = self.forests.opening([*recurrence.last_rates(steps.evaluator, self.depth).each(), one])
        self._last = {at: expr(x) for at, x in last.items()}
        self._total, self._denominator = self.forests.closed(self._through(1, self.depth, self._last))
        self._is_endless = is_endless(self._total, self._denominator)

    def _through(self, start: int, stop: int, vector: Vector) -> Vector:
        """Steps are multiplied out in pairs, which halves the length of the formula."""
        return apply_all([self._run(k, min(k + 2, stop)) for k in range(start, stop, 2)], vector)

    def sojourn(self) -> sp.Expr | None:
        """None if it is infinite."""
        return None if self._is_endless else (Verbatim(self._total) / self._denominator).expr

    def shares(self) -> list[sp.Expr]:
        """The share of each depth in a stay: the terms of N, by the depth that stops the clock."""

        def part(vector: Vector, is_timed: bool) -> Vector:
            return {at: x for at, x in vector.items() if (at in self.forests.timed) == is_timed}

        stopped = [
            self._through(k, k + 1, part(self._through(k + 1, self.depth, self._last), False))
            for k in range(1, self.depth)
        ]
        weights = (
            self.forests.closed(self._through(1, k, part(vector, True)))[0]
            for k, vector in enumerate((*stopped, self._last), start=1)
        )
        return [(Verbatim(weight) / self._total).expr for weight in weights]
