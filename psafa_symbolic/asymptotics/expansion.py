"""An expansion as users get it: its largest terms, and the order of what is left out."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from flint import fmpq

from ..algebra.balls import digits_of
from ..algebra.special.formula import formula
from ..errors import Undecided
from ..model.reading.values import read_digits, read_whole_depth
from ..symbols import D
from ..typeset.blocks import Blocks, Equation, Math, Terms, say
from ..typeset.conditions import chained
from ..typeset.display import Displayable
from .constants import Constant

_SHOWN_DIGITS = 10


@dataclass(frozen=True, repr=False)
class Expansion(Displayable):
    """`name` = Σ `terms` + O(`remainder`) as D → ∞, wherever `condition` holds.

    A remainder of 0 means that the terms are the whole of it. With symbols, the remainder may be a sum, of
    every omitted order that can be the largest. `checked_at` is a depth at which the true value confirmed
    every term, or None if no depth within reach could tell.
    """

    name: Math
    terms: tuple[sp.Expr, ...]
    remainder: sp.Expr
    condition: sp.Basic = sp.true
    checked_at: int | None = field(default=None, compare=False)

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
        return [self.as_equation(), *definitions([self])]

    @property
    def constants(self) -> tuple[Constant, ...]:
        """The constants in it that have no closed form. Each has a `.penalty` and an `.order`."""
        return tuple(sorted(sp.Tuple(*self.terms).atoms(Constant), key=lambda x: x.args[0].sort_key()))


def definitions(expansions: Sequence[Expansion]) -> Blocks:
    """A sentence for each named constant, with its value if it is a number."""
    sentences = []
    for row in expansions:
        for constant in row.constants:
            part = (
                ("the constant term", ())
                if constant.order == 1
                else ("the coefficient of @", (constant.order,))
            )
            where = "" if len(expansions) == 1 else "Where @, "
            value = _shown(constant) if constant.is_number else None
            sentences.append(
                say(
                    f"{where}@ is {part[0]} in the expansion of $T$ at the penalty @"
                    + ("." if value is None else ", which is @."),
                    *([chained(row.condition)] if where else []),
                    constant,
                    *part[1],
                    constant.penalty,
                    *([] if value is None else [value]),
                )
            )
    return sentences


def _shown(constant: Constant) -> sp.Expr | None:
    with suppress(Undecided):
        return digits_of(constant, _SHOWN_DIGITS)
    return None
