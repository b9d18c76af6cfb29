"""The functions of D that expansions are made of, and their order of size.

A scale is base^D · exp(-k√D) · D^power. Rational bases and powers are held as numbers, so that scales which
coincide at a rational penalty merge. Anything else is a generator with a rational exponent.
"""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

import sympy as sp

Kind = Literal["base", "stretch", "power"]
Bounds = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Generator:
    """value^D with value < 1, exp(-value·√D) with value > 0, or D^value with value within `bounds`."""

    kind: Kind
    value: sp.Expr
    typical: Fraction
    bounds: Bounds = (float("-inf"), float("inf"))


@dataclass(frozen=True)
class Scale:
    base: Fraction = Fraction(1)
    power: Fraction = Fraction(0)
    generators: frozenset[tuple[Generator, Fraction]] = frozenset()

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.base, self.power, self.generators))

    def __mul__(self, other: "Scale") -> "Scale":
        generators = self.generators or other.generators
        if self.generators and other.generators:
            merged: Counter[Generator] = Counter(dict(self.generators))
            merged.update(dict(other.generators))
            generators = frozenset((each, Fraction(k)) for each, k in merged.items() if k)
        return Scale(self.base * other.base, self.power + other.power, generators)

    def __pow__(self, exponent: int) -> "Scale":
        generators = frozenset((each, k * exponent) for each, k in self.generators if exponent)
        return Scale(self.base**exponent, self.power * exponent, generators)

    def _of(self, kind: Kind) -> list[tuple[Generator, Fraction]]:
        return [(each, k) for each, k in self.generators if each.kind == kind]

    @cached_property
    def rank(self) -> tuple[Fraction, Fraction, Fraction]:
        """Sorts scales by size, where any symbols take their typical values."""
        base = self.base
        for each, k in self._of("base"):
            base *= each.typical ** int(k)
        stretch, power = (
            sum((x.typical * k for x, k in self._of(kind)), Fraction(0)) for kind in ("stretch", "power")
        )
        return base, -stretch, self.power + power

    @cached_property
    def _is_numeric(self) -> bool:
        return all(each.value.is_number for each, _ in self.generators)

    def dominates(self, other: "Scale") -> bool:
        """Whether `other` is O(self), for all values of the symbols. False if that is not sure."""
        if other.rank > self.rank:
            return False
        if self._is_numeric and other._is_numeric:
            return True
        ratio = other * self**-1
        if ratio._is_numeric:
            return True
        if ratio.base != 1 or ratio._of("base"):
            return ratio.base <= 1 and all(k > 0 for _, k in ratio._of("base"))
        if ratio._of("stretch"):
            return all(k > 0 for _, k in ratio._of("stretch"))
        return ratio.power + sum(max(k * end for end in each.bounds) for each, k in ratio._of("power")) <= 0

    def expr(self, depth: sp.Expr) -> sp.Expr:
        stretch, power = (
            sp.Add(*(each.value * sp.Rational(k) for each, k in self._of(kind)))
            for kind in ("stretch", "power")
        )
        base = sp.Mul(sp.Rational(self.base), *(each.value ** sp.Rational(k) for each, k in self._of("base")))
        return base**depth * sp.exp(-stretch * sp.sqrt(depth)) * depth ** (power + sp.Rational(self.power))


UNIT = Scale()


def largest(scales: list[Scale]) -> tuple[Scale, ...]:
    """Those of `scales` that no other dominates: just one, unless symbols leave their order open."""
    kept: list[Scale] = []
    for scale in sorted(set(scales), key=lambda each: each.rank, reverse=True):
        if not any(larger.dominates(scale) for larger in kept):
            kept.append(scale)
    return tuple(kept)
