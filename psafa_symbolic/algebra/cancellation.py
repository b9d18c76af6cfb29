"""Which formulas keep their digits when they are evaluated in floats just as they are written.

A sum loses the digits of Σ|terms| / |sum|. With x = b/(1 + b) for each symbol, the unit cube becomes b ≥ 0,
and both become polynomials in b over one denominator. If each coefficient of the first is at most K times
that of the second, and those have one sign, then the quotient is at most K on the whole cube.
"""

import math

import sympy as sp
from flint import fmpq_mpoly_ctx

from .monomials import Monomial, monomials
from .walk import is_small

_PARTS = 400
_DEGREE = 24
_COEFFICIENT_BITS = 53
_COEFFICIENTS_IN_B = 4_096
_LOSS = 256


def is_stable(expr: sp.Expr) -> bool:
    """Whether `expr` is a short product of powers of polynomials, none of which cancels or overflows."""
    if not is_small(expr, _PARTS):
        return False
    for factor in sp.Mul.make_args(expr):
        base, exponent = (factor, sp.S.One) if factor.is_number else factor.as_base_exp()
        terms = monomials(base)
        if terms is None or not (exponent.is_Integer and abs(exponent) <= _DEGREE and all(map(_fits, terms))):
            return False
        # A difference of two terms is as accurate as they are.
        if len(terms) > 2 and _cancels(terms):
            return False
    return True


def _fits(term: Monomial) -> bool:
    """Whole-valued symbols are unbounded, and in an array they overflow."""
    coefficient, powers = term
    small = all(k <= _DEGREE and not x.is_integer for x, k in powers.items())
    return small and coefficient.height_bits() <= _COEFFICIENT_BITS


def _cancels(terms: list[Monomial]) -> bool:
    if len({coefficient > 0 for coefficient, _ in terms}) == 1:
        return False
    degrees = {x: max(other.get(x, 0) for _, other in terms) for _, powers in terms for x in powers}
    if math.prod(n + 1 for n in degrees.values()) > _COEFFICIENTS_IN_B:
        return True
    context = fmpq_mpoly_ctx.get(("b", len(degrees)))
    signed = absolute = context.constant(0)
    for coefficient, powers in terms:
        image = math.prod(
            b ** powers.get(x, 0) * (1 + b) ** (n - powers.get(x, 0))
            for b, (x, n) in zip(context.gens(), degrees.items(), strict=True)
        )
        signed, absolute = signed + coefficient * image, absolute + abs(coefficient) * image
    return not any(all(x > 0 for x in (sign * _LOSS * signed - absolute).coeffs()) for sign in (1, -1))
