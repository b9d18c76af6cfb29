"""Branches with no step down. The chance of reaching a depth is a product, and so a ratio of gammas."""

from dataclasses import dataclass

import sympy as sp
from flint import fmpq

from ..algebra.balls import is_integer
from ..algebra.ratio import Element
from ..algebra.special.functions import RisingRatio, harmonic
from ..symbols import D, d
from .equation import Equation, prove

_CANCELLED = 20


@dataclass(frozen=True)
class Product:
    """A product over k = 1..d-1, as rational(d) · base^(d-1) · Π (x)_{d-1}/(y)_{d-1} over `pairs`."""

    rational: Element
    base: Element
    pairs: tuple[tuple[Element, Element], ...]

    def term(self, equation: Equation, position: sp.Expr) -> sp.Expr:
        """All but the rational part."""
        ratios = [RisingRatio(*map(equation.parameter, pair), position - 1) for pair in self.pairs]
        return sp.Mul(equation.expr(self.base) ** (position - 1), *ratios)


def product_of(equation: Equation, factor: Element) -> Product | None:
    """The product of a rational `factor` in d, if it splits into as many linear factors above as below."""
    field, position = equation.field, equation.d
    base, found = field.factors(factor)
    starts: dict[bool, list[Element]] = {True: [], False: []}
    for part, power in found:
        line = field.coefficients(part, d)
        if len(line) > 2:
            return None
        base *= line[-1] ** power
        equation.assume_nonzero(line[-1])
        if len(line) == 2:
            starts[power > 0] += [1 + line[0] / line[1]] * abs(power)
    if len(starts[True]) != len(starts[False]):
        return None
    rational: Element = fmpq(1)
    pairs = []
    for x, y in zip(starts[True], starts[False], strict=True):
        gap = y - x
        vanishes = is_integer(x) and x <= 0
        if is_integer(gap) and abs(gap) <= _CANCELLED and not vanishes:
            for k in range(abs(int(gap.p))):
                telescoped = (x + k) / (x + k + position - 1) if gap > 0 else (y + k + position - 1) / (y + k)
                rational *= telescoped
                equation.assume_nonzero(x + k if gap > 0 else y + k)
        else:
            pairs.append((x, y))
    ratio = base * equation.at(rational, position + 1) / rational
    for x, y in pairs:
        ratio *= (x + position - 1) / (y + position - 1)
    prove(ratio - factor, "successive terms have the right ratio")
    prove(equation.at(rational, fmpq(1)) - 1, "the empty product is 1")
    return Product(rational, base, tuple(pairs))


def reach(equation: Equation) -> Product | None:
    """The chance of reaching depth d in one stay."""
    up, _, switch = equation.rates.birth_death
    return product_of(equation, up / (up + switch))


def one_sided_sojourn(equation: Equation) -> sp.Expr | None:
    """T = h_1 + reach(D) · (1/s_D - h_D), for a particular solution h; failing that, a harmonic sum."""
    h = equation.particular
    if h is None:
        return _harmonic_sojourn(equation)
    constant = equation.at(h, fmpq(1))
    if equation.reflects:
        up, _, switch = equation.rates.birth_death
        # The last factor is rational in D, so it joins the product and shortens it.
        last = 1 / switch - h
        if last == 0:
            return equation.expr(constant)
        product = product_of(equation, up / (up + switch) * equation.at(last, equation.d + 1) / last)
        coefficient = equation.at(last, fmpq(1))
    else:
        product, coefficient = reach(equation), 1 / equation.last.switch - equation.at(h, equation.D)
    if product is None:
        return None
    coefficient *= equation.at(product.rational, equation.D)
    if len(product.pairs) == 1 and product.base == 1:
        ((x, y),) = product.pairs
        if x != 1 and coefficient * equation.drift * (y - 1) == x - 1:
            longer = RisingRatio(equation.parameter(x - 1), equation.parameter(y - 1), D)
            return equation.combine(constant, 1 / equation.drift, longer)
    return equation.combine(constant, coefficient, product.term(equation, D))


def _harmonic_sojourn(equation: Equation) -> sp.Expr | None:
    """With no drift the visits are rational in d, and partial fractions sum them."""
    product = reach(equation)
    if product is None or product.pairs or product.base != 1:
        return None
    field, position = equation.field, equation.d
    visits = remainder = product.rational / equation.rates.total
    rational = equation.at(product.rational, equation.D) / equation.last.switch
    sums = []
    for pole, power in field.factors(field.denominator(visits))[1]:
        line = field.coefficients(pole, d)
        if len(line) == 1:
            equation.assume_nonzero(pole)
            continue
        if len(line) > 2 or power > 1:
            return None
        offset = line[0] / line[1]
        residue = equation.at(visits * (position + offset), -offset)
        remainder -= residue / (position + offset)
        start = equation.parameter(offset)
        sums.append(equation.expr(residue) * (harmonic(D - 1 + start) - harmonic(start)))
    if field.depends(remainder, d):
        return None
    return sp.Add(equation.expr(rational + remainder * (equation.D - 1)), *sums)
