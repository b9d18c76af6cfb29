"""Holds a displayed equation to the elimination of its branch, at small depths and generic values."""

from collections.abc import Callable, Iterator
from functools import cache, cached_property

import sympy as sp
from flint import arb, ctx, fmpq

from ...algebra.balls import NotEnclosed, Real
from ...closed_form.equation import Equation
from ...closed_form.verifier import AtPoint, SmallBranch, generic_points
from ...symbols import C, D, d
from ..page.letters import K, c, tau

T = sp.Dummy("T")
DEPTHS = (2, 5)
_POINTS, _BITS, _AGREED_BITS = 2, 256, 80

# What a symbol stands for, or the terms of a sequence by their position.
Meanings = dict[sp.Basic, sp.Expr | Callable[[sp.Expr], sp.Expr]]


class _Truth:
    """τ_d, T and K_d at one point and depth."""

    def __init__(self, equation: Equation, value: AtPoint, depth: int) -> None:
        self.recurrence, self.value, self.depth = equation.recurrence, value, depth
        self.minor = cache(self._minor)

    @cached_property
    def visits(self) -> list[Real]:
        found = SmallBranch(self.recurrence, self.value, self.depth).visits()
        return [arb.pos_inf() if x is None else x for x in found]

    def _minor(self, size: int) -> Real:
        inner = self.recurrence.at_depth(self.depth)
        return SmallBranch(inner, self.value, size + 1).matrix(range(size)).det() if size >= 0 else fmpq(0)


class _Sample(AtPoint):
    truth: _Truth
    meanings: Meanings

    def other(self, expr: sp.Basic) -> Real:
        if expr == T:
            return self.truth.recurrence.with_neutral_state(sum(self.truth.visits), self)
        if isinstance(expr, sp.Indexed) and expr.base in (tau, K, *self.meanings):
            position = int(self(expr.indices[0]).p)
            if expr.base in self.meanings:
                return self(sp.S(self.meanings[expr.base](sp.Integer(position))))
            return self.truth.visits[position - 1] if expr.base == tau else self.truth.minor(position)
        return self(self.meanings[expr]) if expr in self.meanings else super().other(expr)


class Samples:
    def __init__(self, equation: Equation) -> None:
        self.equation = equation
        self.meanings: Meanings = {}
        rates = sp.Tuple(*equation.recurrence.inner.each(), *equation.recurrence.last.each())
        symbols = rates.free_symbols | equation.values[C].free_symbols
        self._unknowns = sorted((x for x in symbols - {C, d, D} if x.is_Symbol), key=sp.default_sort_key)
        self._samples: dict[tuple[int, int], _Sample] = {}

    def agree(self, left: sp.Expr, right: sp.Expr, first: int = 1, when: sp.Basic = sp.true) -> bool:
        """Whether the two sides could be compared, and are equal for `first` ≤ d < D `when` that holds."""
        passed = 0
        with ctx.workprec(_BITS):
            for number, point in enumerate(generic_points(self._unknowns)):
                outcomes = list(self._outcomes(number, point, left, right, first, when))
                if False in outcomes:
                    return False
                passed += True in outcomes
                if passed == _POINTS:
                    break
        return passed > 0

    def _outcomes(
        self,
        number: int,
        point: dict[sp.Basic, Real],
        left: sp.Expr,
        right: sp.Expr,
        first: int,
        when: sp.Basic,
    ) -> Iterator[bool | None]:
        varies = d in left.free_symbols | right.free_symbols
        for depth in DEPTHS:
            for position in range(first, depth) if varies else [1]:
                try:
                    value = self._sample(number, point, depth).given({d: fmpq(position)})
                    if value.holds(when):
                        yield _equal(arb(value(left)), arb(value(right)))
                except (NotEnclosed, ZeroDivisionError):
                    yield None

    def _sample(self, number: int, point: dict[sp.Basic, Real], depth: int) -> _Sample:
        if (number, depth) not in self._samples:
            value = _Sample({**point, D: fmpq(depth)})
            value.meanings = {}
            penalty = value(self.equation.values[C])
            value = value.given({C: penalty, c: penalty})
            value.truth, value.meanings = _Truth(self.equation, value, depth), self.meanings
            self._samples[number, depth] = value
        return self._samples[number, depth]


def _equal(left: arb, right: arb) -> bool | None:
    """None if the balls are too wide to tell."""
    if left.is_nan() or right.is_nan():
        return None
    if arb.pos_inf() in (left, right):
        return bool(left == right)
    gap = abs(left - right) * 2**_AGREED_BITS
    return True if gap < 1 + abs(right) else False if gap > 1 + abs(right) else None
