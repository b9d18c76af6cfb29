"""A plain recurrence, eliminated from the deep end as a product of small matrices.

From depth d, let q be the chance of a switch before d - 1 is reached, and t the mean time until either.
Write q = Q/(Q + Y) and t = N/(Q + Y). With rates u/m, w/m and s/m, one step towards the start is

    Q ← (u + s) Q + s Y        Y ← w (Q + Y)        N ← m (Q + Y) + u N,

and T is t at depth 1. Nothing is subtracted or divided, so the product can be split in halves over
integers and polynomials, and loses no accuracy in balls.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpq, fmpz_poly

from ..algebra.field import Field, horner
from ..algebra.ratio import Element, Ratio
from ..symbols import C, D, d
from .recurrence import Recurrence

BLOCK = 64


class Transfer(NamedTuple):
    """The seven entries of such a matrix that are not always zero; `qy` is what Q gains from Y."""

    qq: Any
    qy: Any
    yq: Any
    yy: Any
    nq: Any
    ny: Any
    nn: Any

    @classmethod
    def step(cls, up: Any, down: Any, switch: Any, scale: Any) -> "Transfer":
        return cls(up + switch, switch, down, down, scale, scale, up)

    def then(self, deeper: "Transfer") -> "Transfer":
        qq, yq, nq = self.applied(deeper.qq, deeper.yq, deeper.nq)
        qy, yy, ny = self.applied(deeper.qy, deeper.yy, deeper.ny)
        return Transfer(qq, qy, yq, yy, nq, ny, self.nn * deeper.nn)

    def applied(self, q: Any, y: Any, n: Any) -> tuple[Any, Any, Any]:
        qq, qy, yq, yy, nq, ny, nn = self
        return qq * q + qy * y, yq * q + yy * y, nq * q + ny * y + nn * n

    def mapped(self, function: Callable[[Any], Any]) -> "Transfer":
        return Transfer(*map(function, self))


def product(steps: Sequence[Transfer]) -> Transfer:
    if len(steps) == 1:
        return steps[0]
    half = len(steps) // 2
    return product(steps[:half]).then(product(steps[half:]))


def apply_all(steps: Sequence[Transfer], vector: tuple[Any, Any, Any]) -> tuple[Any, Any, Any]:
    if not steps:
        return vector
    half = (len(steps) + 1) // 2
    return product(steps[:half]).applied(*apply_all(steps[half:], vector))


class Steps:
    """The steps of one recurrence at one penalty and depth, cleared of denominators."""

    def __init__(self, recurrence: Recurrence, field: Field, penalty: Element, depth: int) -> None:
        self.recurrence, self.field, self.depth = recurrence, field, depth
        self.evaluator = field.given({C: penalty, D: fmpq(depth)})
        recurrence.require_joined(self.evaluator)
        self.polynomials: list[list[Element]] | None = None
        if recurrence.listed is None:
            rates = [self.evaluator(rate) for rate in recurrence.inner.birth_death]
            if all(field.is_rational_in(rate, d) for rate in rates):
                self.polynomials = [field.coefficients(rate, d) for rate in self._cleared(rates)]

    def _cleared(self, rates: Sequence[Element]) -> list[Element]:
        scale = self.field.common_denominator(rates)
        return [*(rate * scale for rate in rates), scale]

    def inner(self, depth: int) -> list[Element]:
        """u, w, s and m at one depth."""
        return self._cleared(self.recurrence.rates(self.evaluator, depth).birth_death)

    @cached_property
    def last(self) -> list[Element]:
        """Q, Y and N at the last depth."""
        rates = self.recurrence.last_rates(self.evaluator, self.depth)
        return self._cleared([rates.switch, rates.down])

    @cached_property
    def in_integers(self) -> Transfer | None:
        """The step as integer polynomials in d, where the rates are rational in d and hold only numbers."""
        if self.polynomials is None or any(isinstance(x, Ratio) for row in self.polynomials for x in row):
            return None
        return Transfer.step(*map(fmpz_poly, scaled_to_integers(self.polynomials)))

    @cached_property
    def _block(self) -> Transfer:
        """BLOCK steps from depth d as polynomials in d, so that FLINT, not Python, does most of the work."""
        assert self.in_integers is not None
        block, length = self.in_integers, 1
        while length < BLOCK:
            shift = fmpz_poly([length, 1])
            block, length = block.then(Transfer(*(entry(shift) for entry in block))), 2 * length
        return block

    def integer_steps(self, start: int, stop: int) -> list[Transfer]:
        """Matrices whose product is that of the depths start..stop-1."""
        assert self.in_integers is not None
        blocks = range(start, stop - BLOCK + 1, BLOCK) if stop - start >= 2 * BLOCK else range(0)
        singles = range(start + len(blocks) * BLOCK, stop)
        return [
            *(Transfer(*(entry(k) for entry in self._block)) for k in blocks),
            *(Transfer(*(entry(k) for entry in self.in_integers)) for k in singles),
        ]

    def exact(self) -> tuple[Any, Any]:
        """The numerator and denominator of T, not reduced: integers if all is numeric, else polynomials."""
        last = self.last
        if self.in_integers is not None and not self.field.atoms_of(*last):
            q, y, n = apply_all(self.integer_steps(1, self.depth), tuple(*scaled_to_integers([last])))
            return n, q + y
        rows = self.polynomials or [self.inner(k) for k in range(1, self.depth)]
        atoms = self.field.atoms_of(*last, *(x for row in rows for x in row))
        if self.polynomials is None:
            rows = [self._in_ring([row], atoms)[0] for row in rows]
        else:
            formulas = self._in_ring(rows, atoms)
            rows = [[horner(formula, k) for formula in formulas] for k in range(1, self.depth)]
        q, y, n = apply_all([Transfer.step(*row) for row in rows], tuple(self._in_ring([last], atoms)[0]))
        if len(atoms) == 1:
            n, z = (self.field.from_coefficients(part.coeffs(), *atoms) for part in (n, q + y))
            return n, z
        return n, q + y

    def _in_ring(self, rows: Sequence[Sequence[Element]], atoms: Sequence[Any]) -> list[list[Any]]:
        """Polynomial elements, times one common factor, in the fastest of FLINT's rings that holds them."""
        if len(atoms) > 1:
            return [[self.field.parts(x)[0] for x in row or [fmpq(0)]] for row in rows]
        if not atoms:
            return scaled_to_integers(rows)
        flat = [self.field.coefficients(x, *atoms) for row in rows for x in row or [fmpq(0)]]
        polynomials = map(fmpz_poly, scaled_to_integers(flat))
        return [[next(polynomials) for _ in row or [0]] for row in rows]


def scaled_to_integers(rows: Sequence[Sequence[fmpq]]) -> list[list[Any]]:
    """Rationals, all multiplied by their common denominator."""
    scale = fmpq(1).q
    for row in rows:
        for number in row:
            scale = scale.lcm(number.q)
    return [[(number * scale).p for number in row] for row in rows]
