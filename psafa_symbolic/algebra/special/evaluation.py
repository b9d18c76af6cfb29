"""The value of a formula at a point, in balls. An infinite or undefined value is a Python float."""

import math
import operator
from collections.abc import Mapping
from functools import lru_cache, reduce

import sympy as sp
from flint import arb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from ..balls import BallEvaluator, NotEnclosed, Real, is_integer
from ..monomials import monomials

_TERMS = 500  # of a sum, each of which may hold a recurrence
_FEW = 8
_EXACT_FACTORS = 64
_LONG_POLYNOMIAL = 4
_NOT_FINITE = {sp.oo: math.inf, -sp.oo: -math.inf, sp.zoo: math.nan, sp.nan: math.nan}
_HOLDS_FOR_SIGNS = {"==": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


class PointEvaluator(BallEvaluator):
    """Balls, with cases and with infinity, which a sojourn is in a branch that traps the automaton."""

    def __init__(self, values: Mapping[sp.Basic, Real] | None = None, quick: bool = False) -> None:
        """If `quick`, it gives up on long sums, for which the caller has a better method."""
        super().__init__(values)
        self.terms, self.effort = (_FEW, _FEW) if quick else (_TERMS, self.effort)

    def visit(self, expr: sp.Basic) -> Real:
        if not (expr.is_Add or expr.is_Mul or expr.is_Pow):
            return super().visit(expr)
        if expr.is_Add and len(expr.args) >= _LONG_POLYNOMIAL and (polynomial := _polynomial(expr)):
            point = [self(symbol) for symbol in polynomial[0]]
            if all(isinstance(x, fmpq) for x in point):
                return polynomial[1](*point)
        parts = [self(x) for x in expr.args]
        if expr.is_Pow and parts[0] == 0 and parts[1] < 0:
            return math.inf
        if not any(isinstance(x, float) for x in parts):
            return super().visit(expr)
        signs = [x if isinstance(x, float) else _sign(x) for x in parts]
        found = reduce(operator.add if expr.is_Add else operator.mul if expr.is_Mul else math.pow, signs)
        return fmpq(int(found)) if math.isfinite(found) else found

    def other(self, expr: sp.Basic) -> Real:
        if expr in _NOT_FINITE:
            return _NOT_FINITE[expr]
        if hasattr(expr, "recipe"):
            return expr.recipe.value(tuple(map(self, expr.values)))
        if isinstance(expr, sp.Piecewise):
            return next((self(value) for value, when in expr.args if self._holds(when)), math.nan)
        if isinstance(expr, sp.Sum | sp.Product) and len(expr.limits) == 1:
            return self._accumulated(expr)
        return super().other(expr)

    def _holds(self, condition: sp.Basic) -> bool:
        if condition.is_Relational:
            left, right = self(condition.lhs), self(condition.rhs)
            sign = _sign(arb(left) - arb(right) if float in (type(left), type(right)) else left - right)
            if math.isnan(sign):
                raise NotEnclosed(f"the case {condition} could not be decided; give rational values")
            return sign in _HOLDS_FOR_SIGNS[condition.rel_op]
        return bool(condition.func(*map(self._holds, condition.args)) if condition.args else condition)

    def _accumulated(self, expr: sp.Sum | sp.Product) -> Real:
        ((index, *ends),), adds = expr.limits, isinstance(expr, sp.Sum)
        first, last = map(self, ends)
        if not (is_integer(first) and is_integer(last)):
            raise NotEnclosed("a sum or product over the depths needs a whole depth")
        if last - first >= (self.terms if adds else self.effort):
            raise NotEnclosed(
                "this formula has too many terms; call the method with a whole depth and digits="
            )
        total = (fmpq if last - first < _EXACT_FACTORS else arb)(0 if adds else 1)
        for k in range(int(first.p), int(last.p) + 1):
            term = self.given({index: fmpq(k)})(expr.function)
            if isinstance(term, float):
                return math.nan
            total = total + term if adds else total * term
        return total


@lru_cache(maxsize=64)
def _polynomial(expr: sp.Add) -> tuple[list[sp.Expr], fmpq_mpoly] | None:
    """The symbols and FLINT's form of a polynomial, whose exact value is quicker than a ball that cancels."""
    if (terms := monomials(expr)) is None:
        return None
    symbols = list({x for _, powers in terms for x in powers})
    table = {tuple(powers.get(x, 0) for x in symbols): coefficient for coefficient, powers in terms}
    return symbols, fmpq_mpoly_ctx.get(("x", len(symbols))).from_dict(table)


def _sign(value: Real) -> float:
    return 1.0 if value > 0 else -1.0 if value < 0 else 0.0 if value == 0 else math.nan
