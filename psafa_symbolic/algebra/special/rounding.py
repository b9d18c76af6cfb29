"""From floats to the exact values that they stand for, and from a formula's value there back to floats."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from flint import arb, ctx

from ...errors import LimitExceeded
from ...threads import Locked
from ..balls import NotEnclosed, Real, to_mpf
from .evaluation import PointEvaluator

_DOUBLE = 53
_DOUBLINGS = 9
_SMALL_DENOMINATOR = 1_000
_UNDERFLOW = arb((1, -1076))


def exactly(value: sp.Expr) -> sp.Expr:
    """`value` with each Float as the short decimal, small fraction or long decimal that rounds to it."""

    def meant(number: sp.Float) -> sp.Rational:
        # `evalf` pads a double to the precision that it was asked for.
        precision = min(number._prec, _DOUBLE) if number._mpf_[3] <= _DOUBLE else number._prec
        digits = mpmath.libmp.prec_to_dps(precision)
        short, *longer = (Fraction(mpmath.libmp.to_str(number._mpf_, digits + more)) for more in range(4))
        for x in (short, longer[-1].limit_denominator(_SMALL_DENOMINATOR), *longer):
            if mpmath.libmp.from_rational(x.numerator, x.denominator, precision, "n") == number._mpf_:
                return sp.Rational(x)
        return sp.Rational(number)

    return value.xreplace({number: meant(number) for number in value.atoms(sp.Float)})


def refined(
    compute: Callable[[], Real], bits: int, settle: Callable[[arb], Real] = lambda ball: ball
) -> Real:
    """`compute` at rising precision until that many bits are right, or else its last ball.

    `settle` may replace a tiny ball round zero, which no precision would tell from zero.
    """
    for doubling in range(_DOUBLINGS):
        with ctx.workprec((bits + 24) << doubling):
            value = compute()
            if isinstance(value, arb) and value.contains(0) and abs(value) < arb((1, -4 * bits)):
                value = settle(value)
        if not isinstance(value, arb) or value.is_zero() or value.rel_accuracy_bits() >= bits:
            break
    return value


def rounded(recipe: Any, values: tuple[sp.Expr, ...], bits: int, negligible: Real = 0) -> sp.Expr:
    """The value of `recipe` at numbers, as a Float of that many bits. Below `negligible` it may be 0."""
    values = tuple(map(exactly, values))
    if any(value.has(sp.I) for value in values):
        return recipe.exact(values).evalf(mpmath.libmp.prec_to_dps(bits))

    def compute() -> Real:
        point = tuple(map(PointEvaluator(), values))
        return math.nan if any(isinstance(x, float) for x in point) else recipe.value(point)

    def settle(ball: arb) -> Real:
        return arb(0) if abs(ball) < negligible or recipe.exact(values) == 0 else ball

    try:
        value = refined(compute, bits + 8, settle)
    except NotEnclosed as reason:
        # SymPy also evaluates to learn a sign, and there it expects no error but a ValueError.
        raise LimitExceeded(str(reason)) from None
    if isinstance(value, float):
        return sp.sympify(value)
    with ctx.workprec(bits + 16):
        ball = arb(value)
    if not ball.is_finite():
        return sp.nan
    if not (ball.is_zero() or ball.rel_accuracy_bits() >= bits):
        raise LimitExceeded("this value could not be told from zero; call the method with exact numbers")
    return sp.Float._new(mpmath.libmp.mpf_pos(to_mpf(ball), bits, "n"), bits)


@dataclass(frozen=True)
class InFloats(Locked):
    """A recipe as `lambdify` calls it: on numbers, on arrays that broadcast, or on mpmath's numbers."""

    recipe: Any

    def __call__(self, *values: Any) -> Any:
        if any(isinstance(value, mpmath.mpf) for value in values):
            return self.in_mpmath(*values)
        points, kind = np.broadcast(*values, 0), complex if any(map(np.iscomplexobj, values)) else float
        found = [kind(self._at(point[:-1], _DOUBLE, _UNDERFLOW)) for point in points]
        return np.reshape(found, points.shape)[()]

    def in_mpmath(self, *values: Any) -> Any:
        return mpmath.mpmathify(self._at(values, mpmath.mp.prec, 0))

    def _at(self, point: tuple[Any, ...], bits: int, negligible: Real) -> sp.Expr:
        return rounded(self.recipe, tuple(sp.sympify(x, strict=True) for x in point), bits, negligible)
