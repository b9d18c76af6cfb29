"""An expansion as users get it: its largest terms, and the order of what is left out."""

from dataclasses import dataclass
from typing import Any

import sympy as sp
from flint import fmpq

from ..algebra.balls import digits_of
from ..reading.values import read_digits, read_whole_depth
from ..special.formula import formula
from ..symbols import D
from ..typeset.blocks import Blocks, Equation, Math, Terms
from ..typeset.conditions import chained
from ..typeset.display import Displayable


@dataclass(frozen=True, repr=False)
class Expansion(Displayable):
    """`name` = Σ `terms` + O(`remainder`) as D → ∞, wherever `condition` holds.

    A remainder of 0 means that the terms are the whole of it. With symbols, the remainder may be a sum, of
    every omitted order that can be the largest.
    """

    name: Math
    terms: tuple[sp.Expr, ...]
    remainder: sp.Expr
    condition: sp.Basic = sp.true

    def as_expr(self) -> sp.Expr:
        """The sum of the terms, in D, without the remainder."""
        return formula(sp.Add(*self.terms))

    def evaluate(self, depth: Any, digits: int = 15) -> sp.Expr:
        """The sum of the terms at a depth, to `digits`."""
        total = sp.Add(*self.terms)
        return (
            total
            if total is sp.oo
            else digits_of(total, read_digits(digits), {D: fmpq(read_whole_depth(depth))})
        )

    def as_terms(self) -> Terms:
        return Terms(self.terms or (sp.S.Zero,), self.remainder)

    def as_equation(self) -> Equation:
        condition = None if self.condition == sp.true else chained(self.condition)
        return Equation(self.name, self.as_terms(), condition=condition)

    def blocks(self) -> Blocks:
        return [self.as_equation()]
