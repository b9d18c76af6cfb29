"""Rates that hold D can make a formula 0/0 at one depth. A derivation at that depth stands in for it."""

from collections.abc import Callable

import sympy as sp

from ..algebra.balls import is_integer
from ..algebra.special.cases import Piecewise
from ..recurrence.recurrence import Recurrence
from ..symbols import C, D
from .equation import Equation


def special_depths(equation: Equation) -> list[int]:
    """The depths at which something assumed so far to be nonzero is zero, whatever the symbols are."""
    field = equation.field
    varying = [x for x in equation.assumed_nonzero if D in field.atoms_of(x)]
    lines = [field.coefficients(part, D) for x in varying for part, power in field.factors(x)[1] if power > 0]
    roots = [-line[0] / line[1] for line in lines if len(line) == 2]
    return sorted({int(root.p) for root in roots if is_integer(root) and root > 0})


def with_special_depths(
    formula: sp.Expr, equation: Equation, closed: Callable[[Recurrence, sp.Expr], sp.Expr]
) -> sp.Expr:
    cases = []
    for depth in map(sp.Integer, special_depths(equation)):
        recurrence = equation.recurrence.replaced({D: depth})
        cases.append((closed(recurrence, C).xreplace({D: depth}), sp.Eq(D, depth)))
    return Piecewise(*cases, (formula, True)) if cases else formula
