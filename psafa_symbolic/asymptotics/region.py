"""The values that the symbols of an expansion range over, and the scales and constants that follow."""

from collections.abc import Mapping
from fractions import Fraction

import sympy as sp
from flint import arb, ctx, fmpq

from ..algebra.balls import BallEvaluator, is_integer
from ..algebra.field import Field
from ..algebra.ratio import Element
from ..errors import Undecided
from ..special.functions import safe_gamma, safe_power
from ..symbols import D
from .scale import Bounds, Generator, Kind, Scale

_TYPICAL_BITS = 600
_SHIFTED_GAMMA = 30
_INFINITY = float("inf")


def _is_short_shift(shift: fmpq) -> bool:
    return bool(shift.q == 1 and abs(shift) <= _SHIFTED_GAMMA)


class Region:
    """One regime. `point` gives each symbol a typical value inside it, from which signs are read."""

    def __init__(self, point: Mapping[sp.Basic, sp.Expr] | None = None) -> None:
        self.field = Field()
        self.point = {symbol: fmpq(value.p, value.q) for symbol, value in (point or {}).items()}
        self._generators: list[tuple[Element, Generator]] = []

    def typical(self, element: Element) -> Fraction:
        if self.field.depends(element, D):
            raise Undecided("undecided: no expansion is known when the rates at each depth change with D")
        with ctx.workprec(_TYPICAL_BITS):
            value = BallEvaluator(self.point)(self.field.expr(element))
        if isinstance(value, arb) and not value.is_finite():
            raise Undecided("undecided: a constant of the expansion has no typical value; give numbers")
        exact = value.mid().fmpq() if isinstance(value, arb) else value
        return Fraction(int(exact.p), int(exact.q))

    def expr(self, element: Element) -> sp.Expr:
        """As SymPy, with factors that are positive in this regime, and no square root in a denominator."""

        def is_negative(factor: Element) -> bool | None:
            leading = self.field.coefficients(factor, sp.log(D))[-1]
            return self.typical(leading) < 0 if set(self.field.atoms_of(leading)) <= set(self.point) else None

        expr = self.field.expr(element, is_negative)
        surds = expr.is_number and not expr.atoms(sp.Function, sp.NumberSymbol)
        if surds and {power.exp.as_numer_denom()[1] for power in expr.atoms(sp.Pow)} <= {1, 2}:
            return sp.expand(sp.radsimp(expr))
        return expr

    def _generator(self, kind: Kind, element: Element, bounds: Bounds = (-_INFINITY, _INFINITY)) -> Generator:
        for known, generator in self._generators:
            if generator.kind == kind and known == element:
                return generator
        generator = Generator(kind, self.expr(element), self.typical(element), bounds)
        self._generators.append((element, generator))
        return generator

    def note_tail_exponent(self, beta: Element) -> None:
        """β passes 0, 1 and ∞ only at the edges of regimes, so within one it keeps to an interval."""
        if not isinstance(beta, fmpq):
            value = self.typical(beta)
            self._generator(
                "power", beta, (-_INFINITY, 0) if value < 0 else (0, 1) if value < 1 else (1, _INFINITY)
            )

    def _offsets(self, element: Element) -> list[tuple[Generator, int, fmpq]]:
        """The ways of writing `element` as ±(a known exponent) + a number."""
        return [
            (generator, sign, element - sign * known)
            for known, generator in self._generators
            for sign in (1, -1)
            if generator.kind == "power" and isinstance(element - sign * known, fmpq)
        ]

    def power(self, exponent: Element) -> Scale:
        """D^exponent."""
        if isinstance(exponent, fmpq):
            return Scale(power=self.typical(exponent))
        generator, sign, rest = (
            self._offsets(exponent) or [(self._generator("power", exponent), 1, fmpq(0))]
        )[0]
        return Scale(power=self.typical(rest), generators=frozenset({(generator, Fraction(sign))}))

    def exponential(self, base: Element) -> Scale:
        """base^D."""
        value = self.typical(base)
        if value <= 0:
            raise Undecided("undecided: a term alternates in sign, so it has no order of size")
        if isinstance(base, fmpq):
            return Scale(base=value)
        sign = 1 if value < 1 else -1
        return Scale(generators=frozenset({(self._generator("base", base**sign), Fraction(sign))}))

    def stretched(self, rate: Element, sign: int) -> Scale:
        """exp(sign · rate · √D), for a positive rate."""
        return Scale(generators=frozenset({(self._generator("stretch", rate), Fraction(-sign))}))

    def _whole_part(self, element: Element) -> int:
        """An integer to take from `element` that leaves it simplest: a number in (0, 1], or ±β > 0."""
        if isinstance(element, fmpq):
            whole = int(element.ceil()) - 1
            return whole if abs(whole) <= _SHIFTED_GAMMA else 0
        for generator, sign, rest in self._offsets(element):
            if _is_short_shift(rest) and min(sign * end for end in generator.bounds) >= 0:
                return int(rest.p)
        return 0

    def gamma(self, argument: Element) -> Element:
        whole = self._whole_part(argument)
        start = argument - whole
        value = self.field(safe_gamma(self.field.expr(start)))
        for k in range(whole):
            value *= start + k
        for k in range(whole, 0):
            value /= start + k
        return value

    def raised(self, base: Element, exponent: Element) -> Element:
        if is_integer(exponent) and abs(exponent) < 999:
            return base ** int(exponent.p)
        shifts = [int(rest.p) for _, _, rest in self._offsets(exponent) if _is_short_shift(rest)]
        whole = shifts[0] if shifts else self._whole_part(exponent)
        return base**whole * self.field(safe_power(self.field.expr(base), self.field.expr(exponent - whole)))
