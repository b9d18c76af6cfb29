"""Arithmetic on truncated expansions. Every operation carries its remainder along."""

from collections.abc import Callable, Iterable
from typing import Any

from flint import fmpq

from ..algebra.ratio import Element
from ..errors import Undecided
from .scale import UNIT, Scale, largest


class TooShort(Undecided):
    """Everything that was known of a series cancelled; more terms are needed."""


class Series:
    """Σ coefficient · scale + O(errors), with at most `width` terms, largest first.

    Coefficients are field elements, and ln D is one of the field's atoms; so an error may hide a power of it.
    """

    def __init__(self, terms: dict[Scale, Element], errors: Iterable[Scale], width: int) -> None:
        bounds = largest(list(errors))
        ordered = sorted((scale for scale, x in terms.items() if x != 0), key=lambda s: s.rank, reverse=True)
        known = [scale for scale in ordered if not any(bound.dominates(scale) for bound in bounds)]
        self.errors = largest([*bounds, *known[width:]]) if len(known) > width else bounds
        self.terms = {scale: terms[scale] for scale in known[:width]}
        self.width = width

    def like(self, value: Any) -> "Series":
        if isinstance(value, Series):
            return value
        return Series({UNIT: fmpq(value) if isinstance(value, int) else value}, (), self.width)

    @property
    def extent(self) -> tuple[Scale, ...]:
        """The scales that bound the whole series."""
        return largest([*self.terms, *self.errors])

    def __add__(self, other: Any) -> "Series":
        other = self.like(other)
        terms = dict(self.terms)
        for scale, coefficient in other.terms.items():
            terms[scale] = terms[scale] + coefficient if scale in terms else coefficient
        return Series(terms, self.errors + other.errors, self.width)

    def __mul__(self, other: Any) -> "Series":
        other = self.like(other)
        sides = ((self, other), (other, self))
        errors = largest(
            [error * size for x, y in sides if x.errors for size in y.extent for error in x.errors]
        )
        terms: dict[Scale, Element] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                scale = left * right
                if scale in terms:
                    terms[scale] += a * b
                elif not any(error.dominates(scale) for error in errors):
                    terms[scale] = a * b
        return Series(terms, errors, self.width)

    def __pow__(self, exponent: int) -> "Series":
        if exponent >= 0:
            result = self.like(1)
            for _ in range(exponent):
                result *= self
            return result
        scale, coefficient, small = self.factored()
        leading = Series({scale**-1: 1 / coefficient}, (), self.width)
        return (leading * small.substituted_into(lambda k: fmpq(-1) ** k)) ** -exponent

    def factored(self) -> tuple[Scale, Element, "Series"]:
        """Scale, coefficient and ε, where the series is coefficient · scale · (1 + ε) and ε → 0."""
        if not self.terms:
            raise TooShort("undecided: the leading term of a denominator could not be found")
        (scale, coefficient), *rest = self.terms.items()
        if self.extent != (scale,):
            raise Undecided("undecided: which term leads depends on the symbols; give them numbers")
        inverse = scale**-1
        terms = {each * inverse: x / coefficient for each, x in rest}
        return scale, coefficient, Series(terms, [error * inverse for error in self.errors], self.width)

    def substituted_into(self, taylor: Callable[[int], Element]) -> "Series":
        """Σ taylor(k) ε^k, for this series ε, which must tend to 0."""
        total = Series({UNIT: taylor(0)}, [size**self.width for size in self.extent], self.width)
        power = self.like(1)
        for k in range(1, self.width):
            product = power * self
            power = Series(product.terms, product.errors + total.errors, self.width)
            total += power * taylor(k) + Series({}, power.errors, self.width)
            if not power.terms:
                break
        return total

    def __neg__(self) -> "Series":
        return self * -1

    def __sub__(self, other: Any) -> "Series":
        return self + -other

    def __rsub__(self, other: Any) -> "Series":
        return -self + other

    def __truediv__(self, other: Any) -> "Series":
        return self * self.like(other) ** -1

    def __rtruediv__(self, other: Any) -> "Series":
        return self**-1 * other

    __radd__ = __add__
    __rmul__ = __mul__
