"""A float as the number that its writer meant, and floats that were meant to sum to 1."""

import math
from collections import defaultdict
from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from typing import Any

import mpmath
import numpy as np
import sympy as sp
from flint import fmpq
from mpmath import libmp

from ...algebra.long_numbers import to_rational

_DOUBLE = 53
_ROUNDINGS = 4  # the units in the last place that a few operations lose
_SIMPLE = 0.6  # a simple number needs at most this share of a float's digits, so it is no coincidence


def precision_of(value: Any) -> int | None:
    """The bits of a float, or of the coarsest float in an expression. None for an exact value."""
    if isinstance(value, float):
        return _DOUBLE
    if isinstance(value, np.floating | np.ndarray) and value.dtype.kind == "f":
        return min(_DOUBLE, int(np.finfo(value.dtype).nmant) + 1)
    if isinstance(value, mpmath.mpf):
        return mpmath.mp.prec if value.bc <= mpmath.mp.prec < _DOUBLE else max(_DOUBLE, int(value.bc))
    if isinstance(value, sp.Expr):
        return min((x._prec for x in value.atoms(sp.Float)), default=None)
    return None


def meant(value: Any) -> sp.Rational:
    """The exact number for a finite float of Python, NumPy, mpmath or SymPy."""
    binary = value._mpf_ if hasattr(value, "_mpf_") else libmp.from_float(float(value))
    size = _meant(int(binary[1]), int(binary[2]), precision_of(value))
    return -size if binary[0] else size


@lru_cache(maxsize=4096)
def _meant(mantissa: int, exponent: int, precision: int) -> sp.Rational:
    """A simple number nearby; else the short decimal, small fraction or long decimal that rounds to it."""
    target = libmp.from_man_exp(mantissa, exponent)
    value, magnitude = Fraction(*map(int, libmp.to_rational(target))), mantissa.bit_length() + exponent
    if exponent >= 0 and magnitude <= precision:
        return sp.Integer(value.numerator)

    def rounds_to_it(x: Fraction) -> bool:
        return libmp.from_rational(x.numerator, x.denominator, precision, "n") == target

    def decimal(digits: int) -> Decimal:
        return Context(prec=digits).divide(value.numerator, value.denominator)

    reliable = max(1, int((precision - 1) * math.log10(2)))
    short = decimal(reliable)
    is_short = rounds_to_it(Fraction(short))
    # A difference such as 1 - 0.999 keeps the error of its terms, which shows as zeros in its last bits.
    lost = max(magnitude - precision + _ROUNDINGS.bit_length() - 1, min(exponent + 1, 1 - precision))
    error = Fraction(2) ** lost
    known = math.log10(max(1, value // error))
    if is_short:
        known = min(known, len("".join(map(str, short.as_tuple().digits)).rstrip("0")))
    digits = int(_SIMPLE * known)
    if digits and mantissa > 1:
        simple = value.limit_denominator(math.isqrt(10**digits * value.denominator // value.numerator) + 1)
        for candidate in (Fraction(decimal(digits)), simple):
            if abs(candidate - value) <= error:
                return sp.Rational(candidate)
    if is_short:
        return sp.Rational(*short.as_integer_ratio())
    longer = (Fraction(decimal(reliable + more)) for more in (1, 2, 3))
    fraction = value.limit_denominator(1 << (2 * precision // 5))
    return sp.Rational(next(filter(rounds_to_it, chain([fraction], longer)), value))


def is_negative_residue(value: Any) -> bool:
    """Whether a float is what rounding leaves, below 0, of a difference such as 1 - 0.9 - 0.1."""
    if not (isinstance(value, float | np.floating) and value < 0):
        return False
    units = -float(value) * 2.0 ** (precision_of(value) or _DOUBLE)
    return units <= _ROUNDINGS and (units * 256).is_integer()


def summing_to_one(values: list[sp.Expr], given: Sequence[Any]) -> list[sp.Expr]:
    """`values`, as read from `given`. If their sum misses 1 by rounding error alone, those that were floats
    are scaled to make it 1; in formulas, that is done for the coefficients of each term."""
    precisions = {at: bits for at, bits in enumerate(map(precision_of, given)) if bits}
    if not precisions:
        return values
    bits, terms = min(precisions.values()), [_terms(value) for value in values]
    # The error grows with the number of terms, but it never reaches the first two thirds of the digits.
    tolerance = min(fmpq(len(values) + _ROUNDINGS, 2 ** (bits - 1)), fmpq(1, 4 ** (bits // 3)))
    surpluses = {term: sum(own[term] for own in terms) - int(term == 1) for term in {sp.S.One}.union(*terms)}
    if not any(surpluses.values()):
        return values
    for term, surplus in surpluses.items():
        size = sum(abs(terms[at][term]) for at in precisions)
        if abs(surplus) > tolerance * size:
            return values
        for at in precisions if surplus else ():
            terms[at][term] -= surplus * abs(terms[at][term]) / size
    return [
        sp.Add(*(to_rational(x) * term for term, x in terms[at].items())) if at in precisions else value
        for at, value in enumerate(values)
    ]


def _terms(value: sp.Expr) -> dict[sp.Expr, fmpq]:
    terms = {sp.S.One: value} if value.is_Rational else sp.expand_mul(value).as_coefficients_dict()
    return defaultdict(fmpq, {term: fmpq(x.p, x.q) for term, x in terms.items()})
