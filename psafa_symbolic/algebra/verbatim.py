"""Building large SymPy formulas without SymPy's search for simplifications.

Before it divides by a sum, SymPy asks whether each factor in it is zero. For a polynomial in a positive
symbol it then differentiates once for each degree, which takes minutes or exhausts the stack.
"""

from collections import Counter
from functools import cmp_to_key
from typing import Any

import sympy as sp


def in_order(operation: Any, numbers: list[sp.Expr], others: list[sp.Expr]) -> sp.Expr:
    """The Add or Mul that SymPy would make of arguments that cannot combine."""
    return operation._from_args((*numbers, *sorted(others, key=cmp_to_key(sp.Basic.compare))), True)


class Verbatim:
    """A formula whose products and quotients only collect like factors."""

    def __init__(self, value: Any) -> None:
        self.expr: sp.Expr = value.expr if isinstance(value, Verbatim) else sp.S(value)

    def __add__(self, other: Any) -> "Verbatim":
        return Verbatim(self.expr + Verbatim(other).expr)

    def __mul__(self, other: Any) -> "Verbatim":
        return self._times(Verbatim(other), 1)

    def __truediv__(self, other: Any) -> "Verbatim":
        return self._times(Verbatim(other), -1)

    def __rtruediv__(self, other: Any) -> "Verbatim":
        return Verbatim(other) / self

    __radd__ = __add__
    __rmul__ = __mul__

    def _times(self, other: "Verbatim", exponent: int) -> "Verbatim":
        number, powers = sp.S.One, Counter[sp.Expr]()
        for formula, sign in ((self, 1), (other, exponent)):
            for factor in sp.Mul.make_args(formula.expr):
                if factor.is_Rational:
                    number *= factor**sign
                elif factor.is_Pow and factor.exp.is_Integer:
                    powers[factor.base] += sign * int(factor.exp)
                else:
                    powers[factor] += sign
        factors = [x if k == 1 else sp.Pow(x, k, evaluate=False) for x, k in powers.items() if k]
        return Verbatim(in_order(sp.Mul, [] if number == 1 else [number], factors) if number else 0)
