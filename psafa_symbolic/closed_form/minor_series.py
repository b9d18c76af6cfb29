"""The generating function G(z) of the minors K_d, from their recurrence, where w_1 = 0."""

from typing import NamedTuple

import sympy as sp

from ..algebra.special.functions import RisingRatio
from ..symbols import d
from .equation import prove
from .generating import Kernel


class MinorSeries(NamedTuple):
    """G = Σ N_d z^d, where N_d = `weight` · K_d and d N_d = Σ_j (a_j + b_j d) N_{d-j} for j = 1, 2.

    It solves leading · G' = trailing · G, and G'/G is the sum of the partial `fractions`.
    """

    weight: sp.Expr
    lines: tuple[tuple[sp.Expr, sp.Expr], ...]  # a_j and b_j
    leading: sp.Expr
    trailing: sp.Expr
    fractions: tuple[sp.Expr, sp.Expr]
    solution: sp.Expr


def minor_series(kernel: Kernel, z: sp.Symbol) -> MinorSeries:
    """Multiply the recurrence by z^d and sum: d N_{d-j} gives z^j (z G' + j G)."""
    equation = kernel.equation
    field, rates, position, expr = equation.field, equation.rates, equation.d, equation.expr
    *offset, lead = field.coefficients(equation.scale, d)
    weight = RisingRatio(expr(1 + offset[0] / lead), 1, d) if offset else 1 / sp.factorial(d)
    gain = equation.scale / lead / position  # the ratio of successive weights
    coupling = equation.at(gain * rates.up, position - 1) * rates.down
    lines = [field.coefficients(position * gain * rate, d) for rate in (rates.total, -coupling)]
    x = field(z)
    leading = 1 - sum(b * x**j for j, (_, b) in enumerate(lines, 1))
    trailing = sum((a + j * b) * x ** (j - 1) for j, (a, b) in enumerate(lines, 1))
    up, down, switch = (rate / lead for rate in (kernel.up, kernel.down, kernel.switch))
    outer, inner = 1 - expr(up) * z, 1 - expr(down) * z
    if kernel.is_confluent:
        fractions = expr(kernel.total * up) / outer, expr(switch) / outer**2
        solution = outer ** expr(-kernel.total) * sp.exp(expr(switch) * z / outer)
    else:
        fractions = expr(kernel.at_ratio * up) / outer, expr(kernel.at_one * down) / inner
        solution = outer ** expr(-kernel.at_ratio) * inner ** expr(-kernel.at_one)
    prove(field(sp.Add(*fractions)) * leading - trailing, "G solves its equation")
    pairs = tuple((expr(a), expr(b)) for a, b in lines)
    return MinorSeries(weight, pairs, outer * inner, sp.collect(expr(trailing), z), fractions, solution)
