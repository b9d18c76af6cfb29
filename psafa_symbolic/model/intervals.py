"""Proofs that a formula lies between 0 and 1 over a whole range of depths, which may have no end.

mpmath's raw intervals serve, since a ball cannot be unbounded on one side only.
"""

import math
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import sympy as sp
from mpmath import libmp
from mpmath.libmp import finf, fninf, fone, fzero, mpf_le, mpf_lt

Ranges = Mapping[sp.Symbol, tuple[int, float]]  # each symbol's least and greatest value, or math.inf
Interval = tuple[Any, Any]

_BITS = 400  # enough to tell any two depths apart
_HUGE = libmp.from_man_exp(1, 1024)
_DERIVATIVES = 4


class _Unknown(Exception):
    """The formula may be undefined somewhere in the range, or holds a function that has no rule here."""


def is_probability(formula: sp.Expr, ranges: Ranges) -> bool:
    """True is proved, by one evaluation in intervals. False means only "not proved"."""
    low, high = _bounds(formula, ranges)
    return mpf_le(fzero, low) and mpf_le(high, fone)


def is_outside(formula: sp.Expr, ranges: Ranges) -> bool:
    """Whether the formula is proved to be no probability anywhere in the ranges."""
    low, high = _bounds(formula, ranges)
    return mpf_lt(high, fzero) or mpf_lt(fone, low)


def is_probability_by_slopes(formula: sp.Expr, ranges: Ranges) -> bool:
    """Slower, but it also settles a formula such as ln(d)/d, whose parts grow together."""
    return _is_defined(formula, ranges) and all(
        _is_nonnegative(part, ranges, _DERIVATIVES) for part in (formula, 1 - formula)
    )


def _is_nonnegative(formula: sp.Expr, ranges: Ranges, derivatives: int) -> bool:
    """A function is not negative if it is not so where a symbol is least, and never falls from there."""
    if mpf_le(fzero, _bounds(formula, ranges)[0]):
        return True
    numerator, denominator = sp.together(formula).as_numer_denom()
    if not (derivatives and mpf_lt(fzero, _bounds(denominator, ranges)[0])):
        return False
    numerator = sp.expand_mul(numerator)
    if mpf_le(fzero, _bounds(numerator, ranges)[0]):
        return True
    smooth = all(isinstance(call, sp.log | sp.exp) for call in numerator.atoms(sp.Function, sp.Min, sp.Max))
    return smooth and any(
        _is_nonnegative(numerator, {**ranges, symbol: (least, least)}, derivatives - 1)
        and _is_nonnegative(numerator.diff(symbol), ranges, derivatives - 1)
        for symbol, (least, most) in ranges.items()
        if least < most
    )


def _is_defined(formula: sp.Expr, ranges: Ranges) -> bool:
    try:
        _interval(formula, ranges)
    except _Unknown:
        return False
    return True


def _bounds(formula: sp.Expr, ranges: Ranges) -> Interval:
    try:
        return _interval(formula, ranges)
    except _Unknown:
        return fninf, finf


def _interval(expr: sp.Expr, ranges: Ranges) -> Interval:
    if expr in ranges:
        least, most = ranges[expr]
        return libmp.from_int(least), finf if most == math.inf else libmp.from_int(most)
    if expr.is_Rational:
        return libmp.from_rational(expr.p, expr.q, _BITS, "f"), libmp.from_rational(
            expr.p, expr.q, _BITS, "c"
        )
    if expr is sp.pi:
        return libmp.mpf_pi(_BITS, "f"), libmp.mpf_pi(_BITS, "c")
    if expr is sp.E:
        return _exp((fone, fone))
    if isinstance(expr, sp.Piecewise) and expr.args[-1].cond is sp.true:
        lows, highs = zip(*(_interval(case.expr, ranges) for case in expr.args), strict=True)
        return reduce(_least, lows), reduce(_greatest, highs)
    if isinstance(expr, sp.factorial | sp.harmonic) and mpf_le(fone, _interval(expr.args[0], ranges)[0]):
        return fone, finf
    if type(expr) not in _RULES:
        raise _Unknown
    parts = [_interval(argument, ranges) for argument in expr.args]
    return _RULES[type(expr)](*parts) if len(parts) == 1 else reduce(_RULES[type(expr)], parts)


def _product(x: Interval, y: Interval) -> Interval:
    """An infinite end is never reached, so 0 times it is 0."""
    low, high = (
        [fzero if fzero in (a, b) else libmp.mpf_mul(a, b, _BITS, way) for a in x for b in y] for way in "fc"
    )
    return reduce(_least, low), reduce(_greatest, high)


def _exp(x: Interval) -> Interval:
    """Huge arguments are rounded outwards, since even the exponent of the result would be too long."""
    low = fninf if mpf_lt(x[0], libmp.mpf_neg(_HUGE)) else _least(x[0], _HUGE)
    high = finf if mpf_lt(_HUGE, x[1]) else _greatest(x[1], libmp.mpf_neg(_HUGE))
    return libmp.mpi_exp((low, high), _BITS)


def _log(x: Interval) -> Interval:
    if not mpf_lt(fzero, x[0]):
        raise _Unknown
    return libmp.mpi_log(x, _BITS)


def _power(base: Interval, exponent: Interval) -> Interval:
    low, high = exponent
    whole = low == high and libmp.mpf_floor(low) == low and mpf_lt(libmp.mpf_abs(low), _HUGE)
    if whole and (mpf_le(fzero, low) or mpf_lt(fzero, base[0]) or mpf_lt(base[1], fzero)):
        return libmp.libmpi.mpi_pow_int(base, libmp.to_int(low), _BITS)
    if base[0] == fzero and mpf_lt(fzero, low):
        return fzero, fzero if base[1] == fzero else _power((base[1], base[1]), exponent)[1]
    return _exp(_product(exponent, _log(base)))


def _least(a: Any, b: Any) -> Any:
    return a if mpf_le(a, b) else b


def _greatest(a: Any, b: Any) -> Any:
    return b if mpf_le(a, b) else a


_RULES: dict[type, Callable[..., Interval]] = {
    sp.Add: lambda x, y: libmp.mpi_add(x, y, _BITS),
    sp.Mul: _product,
    sp.Pow: _power,
    sp.exp: _exp,
    sp.log: _log,
    sp.floor: lambda x: tuple(map(libmp.mpf_floor, x)),
    sp.ceiling: lambda x: tuple(map(libmp.mpf_ceil, x)),
    sp.Abs: lambda x: libmp.mpi_abs(x, _BITS),
    sp.sin: lambda x: libmp.mpi_sin(x, _BITS),
    sp.cos: lambda x: libmp.mpi_cos(x, _BITS),
    sp.Min: lambda x, y: tuple(map(_least, x, y)),
    sp.Max: lambda x, y: tuple(map(_greatest, x, y)),
}
