"""Finding the first depth at which a formula is not a probability."""

from functools import lru_cache

import numpy as np
import sympy as sp
from flint import ctx, fmpq, fmpq_poly

from .. import limits
from ..algebra.field import Field
from ..errors import InvalidInput
from ..symbols import D, d

_CHUNK = 1 << 16
_SAMPLED_DEPTHS = 10**5


def require_probability(value: sp.Expr, what: str, depth: int) -> None:
    if value.free_symbols and not value.has(sp.zoo, sp.nan):
        return
    number = value if value.is_Rational else value.evalf(30)
    if not (number.is_real and 0 <= number <= 1):
        shown = value if value.is_real else "undefined"
        raise InvalidInput(f"{what} is {shown} at depth {depth}; it must be between 0 and 1")


@lru_cache(maxsize=256)
def require_probabilities(formula: sp.Expr, what: str, deepest: int | None) -> None:
    """Check a formula in d at depths 1 to `deepest`, or at every depth for None.

    A rational formula is checked everywhere, through its roots. Any other is checked as far as it can be
    stepped, and for None on the first 100,000 depths.
    """
    if deepest == 0:
        return
    divisors = [power.base for power in formula.atoms(sp.Pow) if power.exp.is_negative]
    suspects: list[int] | None
    if formula.free_symbols - {d} or formula.has(sp.Indexed):
        # With symbols, only a division by zero can be told.
        suspects = integers_near_roots([parts[0] for parts in map(as_polynomials, divisors) if parts])
    else:
        suspects = _near_roots(formula) if formula.has(d) else [1]
    if suspects is None:
        too_deep = deepest is None or deepest > limits.STEPPED_DEPTH
        suspects = _float_suspects(formula, _SAMPLED_DEPTHS if too_deep else deepest or 1)
    for depth in suspects:
        if deepest is None or depth <= deepest:
            at = {d: sp.Integer(depth)}
            undefined = any(divisor.xreplace(at) == 0 for divisor in divisors)
            require_probability(sp.nan if undefined else formula.xreplace(at), what, depth)


def integers_near_roots(polynomials: list[fmpq_poly]) -> list[int]:
    """1 and the positive integers beside each real root: all the places where a sign can first change."""
    found = {1}
    for polynomial in polynomials:
        with ctx.workprec(64 + 2 * polynomial.numer().height_bits()):
            for root, _ in polynomial.complex_roots() if polynomial.degree() > 0 else []:
                if root.imag.contains(0):
                    below = int(root.real.mid().floor().unique_fmpz())
                    found.update(range(below - 1, below + 3))
    return sorted(depth for depth in found if depth >= 1)


def as_polynomials(formula: sp.Expr) -> tuple[fmpq_poly, fmpq_poly] | None:
    """Numerator and denominator, if `formula` is rational in d with rational coefficients."""
    field = Field()
    element = field(formula)
    if field.atoms_of(element) not in ([], [d]):
        return None
    numerator, denominator = (
        fmpq_poly([fmpq(x) for x in field.coefficients(part, d)])
        for part in (field.numerator(element), field.denominator(element))
    )
    return numerator, denominator


def _near_roots(formula: sp.Expr) -> list[int] | None:
    parts = as_polynomials(formula)
    if parts is None:
        return None
    numerator, denominator = parts
    return integers_near_roots([numerator, denominator, numerator - denominator])


def _float_suspects(formula: sp.Expr, deepest: int) -> list[int]:
    function = sp.lambdify(d, formula, ["scipy", "numpy"])
    for start in range(1, deepest + 1, _CHUNK):
        depths = np.arange(start, min(start + _CHUNK, deepest + 1), dtype=float)
        with np.errstate(all="ignore"):
            values = function(depths)
        bad = depths[~((values >= 0) & (values <= 1))]
        if bad.size:
            return [1, *map(int, bad[:8])]
    return [1]


def at_depth(formula: sp.Expr, depth: int | None) -> sp.Expr:
    return formula if depth is None or not formula.has(D) else formula.xreplace({D: sp.Integer(depth)})


@lru_cache(maxsize=256)
def is_nonincreasing(formula: sp.Expr) -> bool:
    """Whether a formula in d alone is proved never to rise over d ≥ 1. False means only "not proved"."""
    if formula.free_symbols - {d} or formula.has(sp.Indexed):
        return False
    parts = as_polynomials(formula)
    if parts is None:
        x = sp.Dummy(nonnegative=True)
        smooth = all(isinstance(call, sp.log | sp.exp) for call in formula.atoms(sp.Function))
        return smooth and bool(sp.together(formula.xreplace({d: x + 1}).diff(x)).is_nonpositive)
    numerator, denominator = parts
    after = fmpq_poly([1, 1])
    rise = numerator(after) * denominator - numerator * denominator(after)
    signs = denominator * denominator(after)
    return all(rise(k) * signs(k) <= 0 for k in integers_near_roots([rise, signs]))
