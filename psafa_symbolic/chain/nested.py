"""A plain ladder's solution as a continued fraction, for when the polynomials would be too large."""

import sympy as sp

from ..algebra.field import Field
from .ladder import Ladder, Rates
from .transfer import Steps


class Nested:
    """Each pivot holds the next one once, so the formulas grow as D², where expanded ones grow as 2^D."""

    def __init__(self, steps: Steps) -> None:
        ladder: Ladder = steps.ladder
        field: Field = steps.field
        rows = [ladder.rates(steps.evaluator, k) for k in range(1, steps.depth)]
        rows.append(ladder.last_rates(steps.evaluator, steps.depth))
        self.ups = [field.expr(row.up) for row in rows]
        self.pivots: list[sp.Expr] = []
        deeper: Rates | None = None
        for row in reversed(rows):
            pivot = field.expr(sum(row))
            if deeper is not None:
                pivot -= field.expr(row.up * deeper.down) / self.pivots[0]
            self.pivots.insert(0, pivot)
            deeper = row

    def visits(self) -> list[sp.Expr]:
        """τ_d, the mean number of steps at depth d in one stay."""
        visits = [1 / self.pivots[0]]
        for up, pivot in zip(self.ups, self.pivots[1:], strict=False):
            visits.append(visits[-1] * up / pivot)
        return visits

    def sojourn(self) -> sp.Expr:
        total = sp.S.Zero
        for up, pivot in zip(reversed(self.ups), reversed(self.pivots), strict=True):
            total = (1 + up * total) / pivot
        return total
