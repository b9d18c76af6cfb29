"""Numbers and symbols of any Python type, as exact SymPy values."""

import math
import numbers
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from fractions import Fraction
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef

from .. import limits
from ..errors import InvalidInput
from ..symbols import D, d
from .expressions import parse


def read_value(value: Any, what: str) -> sp.Expr:
    """A real number or an expression, exactly. A float is read as the number that its writer meant."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value[()]
    if isinstance(value, str):
        return parse(value)
    if isinstance(value, Decimal):
        return parse(str(value))
    if isinstance(value, sp.Expr):
        if value.has(AppliedUndef):
            raise InvalidInput(
                f"{what} holds an unknown function, {value}; write it with an index, as theta[d]"
            )
        if not value.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.I):
            floats = value.atoms(sp.Float)
            return value.xreplace({x: _meant(sp.Rational(x), x._prec) for x in floats}) if floats else value
    elif isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return sp.Rational(int(value.numerator), int(value.denominator))
    elif isinstance(value, float | np.floating) and math.isfinite(value):
        precision = min(53, int(np.finfo(type(value)).nmant) + 1)
        return _meant(sp.Rational(*float(value).as_integer_ratio()), precision)
    elif isinstance(value, mpmath.mpf) and mpmath.isfinite(value):
        bits = int(value.bc)
        precision = mpmath.mp.prec if bits <= mpmath.mp.prec < 53 else max(53, bits)
        return _meant(sp.Rational(*map(int, mpmath.libmp.to_rational(value._mpf_))), precision)
    raise InvalidInput(f"{what} must be a finite real number or an expression, not {value!r}")


def _meant(exact: sp.Rational, precision: int) -> sp.Rational:
    """The short decimal, else the small fraction, else the long decimal, that rounds to a binary float."""

    def binary(x: Fraction) -> tuple[int, ...]:
        return mpmath.libmp.from_rational(x.numerator, x.denominator, precision, "n")

    def decimal(digits: int) -> Fraction:
        return Fraction(mpmath.libmp.to_str(target, digits))

    value = Fraction(exact.p, exact.q)
    target = binary(value)
    reliable = max(1, int((precision - 1) * math.log10(2)))
    candidates = (decimal(reliable), value.limit_denominator(1 << (2 * precision // 5)))
    for candidate in (*candidates, *(decimal(reliable + more) for more in (1, 2, 3))):
        if binary(candidate) == target:
            return sp.Rational(candidate)
    return exact


def read_probability(value: Any, what: str) -> sp.Expr:
    probability = read_value(value, what)
    if probability.is_number:
        outside = not (probability.is_real and 0 <= probability <= 1)
    else:
        outside = probability.is_negative
    if outside:
        raise InvalidInput(f"{what} must be between 0 and 1, not {value}")
    return probability


def read_in_depth(value: Any, what: str) -> sp.Expr:
    """An expression in which any symbols named d and D are the position and the depth."""
    expr = read_value(value, what)
    ours = {"d": d, "D": D}
    return expr.xreplace({s: ours[s.name] for s in expr.atoms(sp.Symbol) if s.name in ours})


def read_count(value: Any, what: str, least: int = 1) -> int:
    count = read_value(value, what)
    if not (count.is_Integer and count >= least):
        raise InvalidInput(f"{what} must be a whole number of at least {least}, not {value}")
    return int(count)


def read_depth(value: Any) -> int | sp.Expr:
    """A positive integer, or the user's own expression for a symbolic depth."""
    depth = read_value(value, "the depth")
    if depth.free_symbols and not (depth.is_nonpositive or depth.is_integer is False):
        return depth
    return read_whole_depth(value)


def read_whole_depth(value: Any) -> int:
    depth = read_count(value, "the depth")
    limits.require(depth, limits.DEPTH, "depth", "use a symbolic depth D, or an expansion")
    return depth


def read_digits(value: Any) -> int:
    digits = read_count(value, "digits")
    limits.require(digits, limits.DIGITS, "digits", "ask for the exact result and round that")
    return digits


def is_sequence(value: Any) -> bool:
    """Whether `value` is an ordered collection of values, and not one value."""
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    ordered = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Set | sp.Expr)
    return ordered or isinstance(value, sp.MatrixBase)


def read_matrix(value: Any, what: str) -> list[list[sp.Expr]]:
    """Rows of probabilities that each sum to 1."""
    value = value.toarray() if hasattr(value, "toarray") else value
    rows = value.tolist() if isinstance(value, sp.MatrixBase) else value
    if not is_sequence(rows) or not all(is_sequence(row) for row in rows):
        raise InvalidInput(f"{what} must be a list of rows")
    matrix = []
    for state, row in enumerate(rows, start=1):
        entries = [read_probability(entry, f"an entry of {what} for state {state}") for entry in row]
        total = sp.Add(*entries)
        if total != 1 and sp.simplify(total) != 1:
            raise InvalidInput(f"in {what}, the probabilities of state {state} sum to {total}, not 1")
        matrix.append(entries)
    if not matrix or len({len(row) for row in matrix}) != 1:
        raise InvalidInput(f"{what} must have rows, all of one length")
    return matrix
