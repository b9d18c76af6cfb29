"""Proved enclosures of special functions at arguments where general-purpose routines fail.

Arguments are exact (`fmpq`) wherever they can be. A function that cannot reach the working precision
within `effort` terms raises `NotEnclosed`, so that the caller can choose another method.
"""

import math
from collections.abc import Sequence

from flint import arb, ctx, fmpq

from ..balls import NotEnclosed, Real, is_integer, plus_minus, power
from .watson import gauss_terms, pfaff, watson_terms

_MODERATE = 200
_TOO_HARD = "this closed form cannot be evaluated here; call the method with a numeric depth and digits="


def gamma_ratio(x: Real, y: Real) -> arb:
    """Γ(x)/Γ(y)."""
    with ctx.workprec(ctx.prec + _size_bits(x, y)):
        return arb(x).gamma() * arb(y).rgamma()


def rising_ratio(x: Real, y: Real, n: Real) -> Real:
    """(x)_n / (y)_n."""
    if is_integer(x) and x <= 0:
        return fmpq(0) if n > -x else arb(x).rising(arb(n)) / arb(y).rising(arb(n))
    return gamma_ratio(x + n, y + n) * gamma_ratio(y, x)


def gauss(a: Real, b: Real, c: Real, z: Real, effort: int) -> Real:
    """2F1(a, b; c; z) for real z < 1, where -a or c may be huge."""
    if any(is_integer(x) and -_MODERATE <= x <= 0 for x in (a, b)):
        return _summed([a, b], [c], z, _MODERATE + 2)
    if a < -_MODERATE and z < 0:
        with ctx.workprec(ctx.prec + _size_bits(a)):
            growth = power(1 - z, -a)
        return growth * gauss(a, *pfaff(b, c, z), effort)
    if a < -_MODERATE and 0 < z < 1 and c > 0:
        try:
            return _gauss_by_watson(-a, b, c, z)
        except NotEnclosed:
            # Euler's transformation leaves positive terms only.
            return power(1 - z, c - a - b) * _summed([c - a, c - b], [c], z, effort)
    if c > _MODERATE and z < 0 and b > 0 and c > b:
        try:
            return _gauss_for_large_c(a, b, c, z)
        except NotEnclosed:
            return power(1 - z, -a) * _summed([a, c - b], [c], z / (z - 1), effort)
    if any(abs(x) > max(effort, _MODERATE) ** 0.5 * 20 for x in map(float, (a, b, c))):
        raise NotEnclosed(_TOO_HARD)
    whole = {"ab": a - b, "ac": a - c, "bc": b - c, "abc": a + b - c}
    return arb(z).hypgeom_2f1(a, b, c, **{name: is_integer(gap) for name, gap in whole.items()})


def gauss_slope(n: Real, c: Real, z: Real, effort: int) -> Real:
    """3F2(1-n, 1, 1; 2, c+1; z), which is -c/(nz) times ∂/∂b 2F1(-n, b; c; z) at b = 0."""
    try:
        tail = _watson_tail(n, fmpq(0), c, z)
    except NotEnclosed:
        one = fmpq(1)
        return _summed([1 - n, one, one], [one + 1, c + 1], z, max(effort, 8 * ctx.prec))
    return (arb(c).digamma() - arb(z).log() - arb(n + 1).digamma() + tail) * (-c / (n * z))


def kummer(a: Real, c: Real, z: Real, effort: int) -> Real:
    """1F1(a; c; z). For a huge -a and z < 0 the terms are positive, and only those near the largest count."""
    peak = math.isqrt(int(float(a * z))) if a < -_MODERATE and z < 0 and c > 0 else 0
    start = peak - math.isqrt(peak * (ctx.prec + peak.bit_length()))
    if not (start > 0 and (a + start) * z > (c + start) * (start + 1)):
        return _summed([a], [c], z, effort)
    with ctx.workprec(ctx.prec + _size_bits(a)):
        falling = gamma_ratio(1 - a, 1 - a - start) * arb(-z) ** start
        first = falling * gamma_ratio(c, c + start) * arb(start + 1).rgamma()
    # The terms still rise at `start`, so each one before it is smaller.
    return first * (_summed([a], [c], z, effort, start) + plus_minus(start))


def tricomi(a: Real, b: Real, z: Real, effort: int) -> Real:
    """Γ(a) U(a, b, z)."""
    if a > 10 * _MODERATE:
        raise NotEnclosed(_TOO_HARD)
    return arb(a).gamma() * arb(z).hypgeom_u(a, b)


def _gauss_by_watson(n: Real, b: Real, c: Real, z: Real) -> arb:
    if not c - b >= 1:
        # A contiguous relation raises c - b to where the error bound holds.
        shifted = _gauss_by_watson(n - 1, b + 1, c + 2, z) * (n * b * z / (c * (c + 1)))
        return _gauss_by_watson(n, b, c + 1, z) - shifted
    tail = _watson_tail(n, b, c, z)
    return gamma_ratio(c, c - b) * power(z, -b) * gamma_ratio(n + 1, n + 1 + b) * (1 + tail * b)


def _watson_tail(n: Real, b: Real, c: Real, z: Real) -> arb:
    longest = 4 * ctx.prec
    if not (n + 1 + b > 0 and 0 < z < 1 and c - b >= 1 and c - b < longest):
        raise NotEnclosed(_TOO_HARD)
    spread, tolerance = arb(2) ** arb(c - b + 1), arb((1, -ctx.prec))
    total, previous = arb(0), arb.pos_inf()
    for k, (term, bound) in zip(range(1, longest), watson_terms(*map(arb, (n, b, c, z))), strict=False):
        if b + k > 0:
            error = abs(bound) * spread
            if error < tolerance:
                return total + plus_minus(error)
            if error > previous:
                break
            previous = error
        total += term
    raise NotEnclosed(_TOO_HARD)


def _gauss_for_large_c(a: Real, b: Real, c: Real, z: Real) -> arb:
    """For z < 0 and c > b > 0, Euler's integral bounds the error by the next term once a + k ≥ 0."""
    total, tolerance = arb(1), arb((1, -ctx.prec))
    for k, term in zip(range(1, 4 * ctx.prec), gauss_terms(a, b, c, arb(z)), strict=False):
        if a + k >= 0 and abs(term) < tolerance:
            return total + plus_minus(term)
        total += term
    raise NotEnclosed(_TOO_HARD)


def _summed(upper: Sequence[Real], lower: Sequence[Real], z: Real, effort: int, start: int = 0) -> arb:
    """A hypergeometric series from the term `start`, in units of it, with a geometric bound on its tail."""
    lower = [*lower, fmpq(1)]
    ends = any(is_integer(x) and -effort < x <= 0 for x in upper)
    if not ends and not _later_ratio(upper, lower, z, start + effort) < 1:
        raise NotEnclosed(_TOO_HARD)
    total, term, tolerance = arb(0), arb(1), arb((1, -ctx.prec))
    for k in range(start, start + effort):
        total += term
        step = z
        for x in upper:
            step = step * (x + k)
        if step == 0:
            return total
        for y in lower:
            step = step / (y + k)
        term = term * step
        if abs(term) < tolerance * abs(total) and all(y + k > 0 for y in lower):
            ratio = _later_ratio(upper, lower, z, k + 1)
            if ratio < 1:
                return total + plus_minus(term / (1 - ratio))
    raise NotEnclosed(_TOO_HARD)


def _later_ratio(upper: Sequence[Real], lower: Sequence[Real], z: Real, k: int) -> arb:
    """A bound on the ratio of successive terms from term k on: each (x+k)/(y+k) is monotone, to 1."""
    ratio = abs(arb(z))
    for x, y in zip(upper, lower, strict=False):
        ratio *= abs(arb((x + k) / (y + k))).max(1)
    for y in lower[len(upper) :]:
        ratio /= y + k
    return ratio


def _size_bits(*values: Real) -> int:
    """The bits that exp(x ln x) loses for the largest of `values`."""
    size = max(abs(arb(value)).upper() for value in values) + 2
    return 2 * int(float(size.log_base(2))) + 8 if size.is_finite() else 0
