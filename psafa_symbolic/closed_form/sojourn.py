"""The sojourn T in a symbolic depth: the choice of method."""

from functools import lru_cache

import sympy as sp

from ..chain.ladder import Ladder
from ..special.cases import Piecewise
from ..symbols import C, D
from .constant_rates import constant_sojourn
from .equation import Equation
from .generating import Kernel
from .products import one_sided_sojourn
from .special_values import with_special_values
from .sums import GeneralForm
from .two_sided import two_sided_sojourn


def solved_sojourn(equation: Equation, outward: bool | None = None) -> sp.Expr | None:
    """T in special functions, for D ≥ 2 and generic values of any symbols; None if no method applies."""
    ladder, rates = equation.ladder, equation.rates
    if ladder.listed is not None:
        return None
    first = equation.first
    equation.assume_nonzero(equation.field.numerator(sum(equation.last)))
    if first.up == 0 and first.jump == 0 and ladder.entry != "last":
        found = sp.oo if sum(first) == 0 else equation.expr(1 / sum(first))
    elif equation.is_constant:
        found = constant_sojourn(equation)
    elif not (ladder.is_plain and equation.is_rational):
        found = None
    elif rates.down == 0:
        found = one_sided_sojourn(equation)
    else:
        found = two_sided_sojourn(equation, outward) if Kernel.applies(equation) else None
    if found is None or found is sp.oo:
        return found
    return ladder.with_neutral_state(found, lambda rate: equation.expr(equation.evaluator(rate)))


def _any_sojourn(equation: Equation) -> sp.Expr:
    found = solved_sojourn(equation)
    if found is None:
        return GeneralForm(equation).sojourn()
    if equation.ladder.reflects:
        return found
    # With one depth, the first row is the last, and a θ_D of its own replaces θ_1.
    leaving = equation.expr(sum(equation.last)).xreplace({D: sp.S.One})
    alone = equation.ladder.with_neutral_state(sp.oo if leaving == 0 else 1 / leaving, lambda rate: rate)
    return Piecewise((alone, sp.Eq(D, 1)), (found, True))


@lru_cache(maxsize=256)
def closed_sojourn(ladder: Ladder, penalty: sp.Expr) -> sp.Expr:
    """T in D, and in C if `penalty` is C, right at every special value."""
    return with_special_values(ladder.replaced({C: penalty}), _any_sojourn)


@lru_cache(maxsize=1024)
def sojourn_at(ladder: Ladder, penalty: sp.Expr, outward: bool | None = None) -> sp.Expr | None:
    return solved_sojourn(Equation(ladder, {C: penalty}), outward)
