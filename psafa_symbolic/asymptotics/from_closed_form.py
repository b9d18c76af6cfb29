"""The expansion of T from its closed form, which gives every constant exactly."""

from functools import lru_cache

import sympy as sp

from ..closed_form.equation import Equation
from ..closed_form.sojourn import sojourn_at, solved_sojourn
from ..closed_form.special_values import failing_values
from ..model.domain import Domain
from ..recurrence.ladder import Ladder
from ..symbols import C, D, d
from .functions import SeriesEvaluator
from .region import Region
from .series import Series


class ClosedFormExpansion:
    def __init__(self, formula: sp.Expr, region: Region) -> None:
        self.formula, self.region = formula, region

    def series(self, width: int) -> list[Series | None]:
        evaluator = SeriesEvaluator(self.region, width)
        return [None if self.formula is sp.oo else evaluator(D).like(evaluator(self.formula))]


def formula_in(ladder: Ladder, penalty: sp.Expr, domain: Domain) -> sp.Expr | None:
    """The closed form that holds throughout the domain, which may have to be split for that."""
    if ladder.listed is not None:
        return None
    ladder, penalty = ladder.replaced(domain.values), penalty.xreplace(domain.values)
    equation, outward = Equation(ladder, {C: penalty}), None
    if equation.is_rational and not ladder.depends_on_depth:
        up, down, switch, _ = equation.polynomials
        if len(up) == len(down) == 2 and len(switch) == 1:
            leading = equation.field.coefficients(equation.scale, d)[-1]
            outward = domain.sign(domain(equation.expr((up[1] - down[1]) / leading))) > 0
    formula = sojourn_at(ladder, penalty, outward)
    if formula is not None and domain.symbols:
        for symbol, value in _special_values(ladder, penalty, outward):
            domain.require_nonzero(domain(symbol - value))
    return formula


@lru_cache(maxsize=256)
def _special_values(ladder: Ladder, penalty: sp.Expr, outward: bool | None) -> list[tuple[sp.Expr, sp.Expr]]:
    equation = Equation(ladder, {C: penalty})
    solved_sojourn(equation, outward)
    return failing_values(equation)
