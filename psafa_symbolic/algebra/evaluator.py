"""One walk over a SymPy expression, shared by every number system."""

import copy
import operator
from collections.abc import Mapping
from functools import reduce
from typing import Any, Self

import sympy as sp
from flint import fmpq

from .stages import Stages


class Evaluator:
    """Evaluates expressions in some ring. Subclasses say what a power and any other node mean there."""

    def __init__(self, values: Mapping[sp.Basic, Any] | None = None) -> None:
        self.values = dict(values or {})
        self._known = dict(self.values)

    def given(self, values: Mapping[sp.Basic, Any]) -> Self:
        """The same number system with more symbols bound."""
        other = copy.copy(self)
        other.values = {**self.values, **values}
        other._known = dict(other.values)
        return other

    def __call__(self, expr: sp.Basic) -> Any:
        value = self._known.get(expr)
        if value is None:
            value = self._known[expr] = self.visit(expr)
        return value

    def visit(self, expr: sp.Basic) -> Any:
        if expr.is_Rational:
            return self.rational(fmpq(expr.p, expr.q))
        if expr.is_Add:
            return reduce(operator.add, map(self, expr.args))
        if expr.is_Mul:
            return reduce(operator.mul, map(self, expr.args))
        if expr.is_Pow and expr.exp.is_Integer:
            return self(expr.base) ** int(expr.exp)
        if isinstance(expr, Stages) and isinstance(position := self.values.get(expr.position), fmpq):
            return self(expr.at(int(position.ceil())))
        return self.other(expr)

    def rational(self, value: fmpq) -> Any:
        return value

    def other(self, expr: sp.Basic) -> Any:
        raise NotImplementedError
