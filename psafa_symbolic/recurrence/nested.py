"""A plain ladder's solution left unexpanded, for when its polynomials would be too large."""

from itertools import pairwise
from typing import Any, Self

import sympy as sp

from ..algebra.verbatim import Verbatim
from .transfer import Steps, Transfer, apply_all


class _Zero:
    """SymPy's own 0 first asks whether the other factor is finite, which is slow on a nested formula."""

    def __mul__(self, other: Any) -> Self:
        return self

    def __add__(self, other: Any) -> Any:
        return other

    __rmul__ = __mul__
    __radd__ = __add__


class Nested:
    """T = N_1/Z_1, from the minors of the rows d..D:

        Z_d = (u_d + w_d + s_d) Z_{d+1} - u_d w_{d+1} Z_{d+2},        N_d = Z_{d+1} + u_d N_{d+1}.

    The steps are multiplied in halves. Formulas then grow as D², where expanded ones grow as 2^D, and nest
    only log D deep, where a continued fraction would exhaust the stack in `diff`.
    """

    def __init__(self, steps: Steps) -> None:
        expr, recurrence, one, zero = steps.field.expr, steps.recurrence, sp.S.One, _Zero()
        rows = [recurrence.rates(steps.evaluator, k) for k in range(1, steps.depth)]
        rows.append(recurrence.last_rates(steps.evaluator, steps.depth))
        self.steps = []
        for row, deeper in pairwise(rows):
            coupling = zero if deeper.down == 0 else -expr(row.up * deeper.down)
            self.steps.append(Transfer(expr(row.total), coupling, one, zero, one, zero, expr(row.up)))
        self.last = expr(rows[-1].total), one, one

    def sojourn(self) -> sp.Expr:
        determinant, _, numerator = apply_all(self.steps, self.last)
        return (Verbatim(numerator) / determinant).expr

    def distribution(self) -> list[sp.Expr]:
        """The share of each depth in a stay. These are the terms that add up to N_1."""
        passed, weights = sp.S.One, []
        for at, step in enumerate(self.steps, start=1):
            weights.append(passed * apply_all(self.steps[at:], self.last)[0])
            passed *= step.nn
        total = apply_all(self.steps, self.last)[2]
        return [(Verbatim(weight) / total).expr for weight in (*weights, passed)]
