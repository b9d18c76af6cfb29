"""The generating function G(z) = Σ K_d z^d of the minors, from their recurrence."""

from typing import NamedTuple

import sympy as sp
from flint import fmpq

from ..errors import NoClosedForm
from ..symbols import d
from .equation import Equation, prove
from .verifier import DEPTHS, verified_minor


class MinorSeries(NamedTuple):
    """leading(z) · G'(z) = trailing(z) · G(z), and its solution with G(0) = 1."""

    leading: sp.Expr
    trailing: sp.Expr
    solution: sp.Expr


def minor_series(equation: Equation, z: sp.Symbol) -> MinorSeries:
    """Where Σ_j (a_j + b_j d) K_{d-j} = 0, multiply by z^d and sum: d K_{d-j} gives z^j (z G' + j G)."""
    field, rates = equation.field, equation.rates
    weights = [fmpq(1), -rates.total, equation.at(rates.up, equation.d - 1) * rates.down]
    scale = field.common_denominator(weights)
    lines = [[*field.coefficients(weight * scale, d), fmpq(0), fmpq(0)] for weight in weights]
    if any(len(line) > 4 for line in lines) or lines[0][0] != 0:
        raise NoClosedForm("the generating function of these minors does not solve a first-order equation")
    x = field(z)
    leading = sum(b * x**j for j, (_, b, *_) in enumerate(lines))
    trailing = -sum((a + j * b) * x**j for j, (a, b, *_) in enumerate(lines)) / x
    solution, slope = sp.S.One, fmpq(0)
    for factor, _ in field.factors(leading)[1]:
        line = field.coefficients(factor, z)
        if len(line) == 2:
            root = -line[0] / line[1]
            exponent = field.substitute(trailing / leading * (x - root), z, root)
            solution *= (1 - equation.expr(1 / root) * z) ** equation.expr(exponent)
            slope += exponent / (x - root)
    prove(slope * leading - trailing, "G solves its equation")
    first, *rest = (solution.diff(z, k).subs(z, 0) / sp.factorial(k) for k in range(max(DEPTHS)))
    verified_minor(sp.Piecewise(*((x, sp.Eq(d, k)) for k, x in enumerate(rest, 1)), (first, True)), equation)
    return MinorSeries(equation.expr(leading), equation.expr(trailing), solution)
