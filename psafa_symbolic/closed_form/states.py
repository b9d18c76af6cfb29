"""Closed forms state by state: the visits τ_d and the minors K_d."""

from functools import lru_cache

import sympy as sp

from ..chain.ladder import Ladder
from ..errors import NoClosedForm
from ..special.cases import Piecewise
from ..symbols import C, D, d
from .constant_rates import constant_visits
from .equation import Equation
from .generating import Kernel
from .products import product_of, reach
from .special_values import with_special_values
from .sums import GeneralForm


def visits_by_position(equation: Equation) -> tuple[sp.Expr, sp.Expr]:
    """τ_d for d < D, and τ_D."""
    if equation.is_constant and (found := constant_visits(equation)):
        return found
    rates = equation.rates
    one_sided = equation.is_rational and equation.ladder.is_plain and rates.down == 0 and rates.up != 0
    product = reach(equation) if one_sided else None
    if product is None:
        return GeneralForm(equation).visits()
    inner = equation.expr(product.rational / sum(rates)) * product.term(equation, d)
    arrival = equation.expr(equation.at(product.rational, equation.D)) * product.term(equation, D)
    return inner, arrival / equation.expr(equation.last.switch)


def _visits(equation: Equation) -> sp.Expr:
    if equation.ladder.entry == "neutral":
        raise NoClosedForm("states behind a neutral state have no closed form here; give a whole depth")
    if sum(equation.last) == 0:
        return Piecewise((sp.oo, sp.Eq(d, D)), (1 / equation.expr(sum(equation.rates)), True))
    inner, last = visits_by_position(equation)
    alone = 1 / equation.expr(sum(equation.last))
    single = [(alone, sp.Eq(D, 1))] if sp.simplify((last - alone).xreplace({D: sp.S.One}).doit()) != 0 else []
    return Piecewise(*single, (last, sp.Eq(d, D)), (inner, True))


def solved_minor(equation: Equation) -> sp.Expr:
    """K_d, the determinant of the first d inner rows. It is u_1 ⋯ u_d y_{d+1} for the y with y_1 = 1."""
    rates = equation.rates
    if equation.is_rational and rates.jump == 0:
        if rates.up * rates.down == 0:
            solution, factor = sp.S.One, sum(rates)
        elif Kernel.applies(equation) and equation.first.down == 0:
            solution, factor = Kernel(equation).dominant().value(d + 1), rates.up
        else:
            factor = 0
        if factor != 0 and (product := product_of(equation, factor)):
            rational = equation.expr(equation.at(product.rational, equation.d + 1))
            return rational * product.term(equation, d + 1) * solution
    return GeneralForm(equation).minor(sp.S.One, d)


@lru_cache(maxsize=256)
def closed_visits(ladder: Ladder, penalty: sp.Expr) -> sp.Expr:
    return with_special_values(ladder.replaced({C: penalty}), _visits)


@lru_cache(maxsize=256)
def closed_minor(ladder: Ladder, penalty: sp.Expr) -> sp.Expr:
    return with_special_values(ladder.replaced({C: penalty}), solved_minor)
