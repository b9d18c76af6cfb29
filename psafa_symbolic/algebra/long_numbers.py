"""Exact numbers that print whole, however long. Python refuses to print an int of over 4300 digits."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sympy as sp
from flint import fmpq, fmpz
from sympy.polys.matrices import DomainMatrix

_PRINTABLE_BITS = 14_000


class _PrintsWhole:
    p: int
    q: int

    def _sympystr(self, printer: Any) -> str:
        return str(fmpz(self.p)) if self.q == 1 else f"{fmpz(self.p)}/{fmpz(self.q)}"

    def _latex(self, printer: Any) -> str:
        return str(fmpz(self.p)) if self.q == 1 else rf"\frac{{{fmpz(self.p)}}}{{{fmpz(self.q)}}}"

    def _sympyrepr(self, printer: Any) -> str:
        return f"Rational({fmpz(self.p)}, {fmpz(self.q)})"

    def _pretty(self, printer: Any) -> Any:
        return printer.emptyPrinter(self)


class LongInteger(_PrintsWhole, sp.Integer):
    """An ordinary Integer in all but printing."""


class LongRational(_PrintsWhole, sp.Rational):
    """An ordinary Rational in all but printing."""

    def __hash__(self) -> int:
        return hash(sp.Rational.from_coprime_ints(self.p, self.q))


def to_rational(value: fmpq | fmpz) -> sp.Rational:
    """The SymPy number for a FLINT one, without taking the gcd again."""
    p, q = int(value.numerator), int(value.denominator)
    if max(p.bit_length(), q.bit_length()) <= _PRINTABLE_BITS:
        return sp.Rational.from_coprime_ints(p, q)
    return LongInteger(p) if q == 1 else LongRational.from_coprime_ints(p, q)


def row_of(values: list[sp.Expr]) -> sp.ImmutableMatrix:
    """A row matrix. SymPy's constructor would turn long numbers into plain ones, and reduce each again."""
    if not any(isinstance(value, _PrintsWhole) for value in values):
        return sp.ImmutableMatrix(1, len(values), values)
    entries = {at: value for at, value in enumerate(values) if value != 0}
    return sp.ImmutableMatrix._fromrep(DomainMatrix({0: entries}, (1, len(values)), sp.EXRAW))


@contextmanager
def unlimited_digits() -> Iterator[None]:
    """Lift Python's limit while a formula is printed: printers make new integers of their own."""
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        yield
    finally:
        sys.set_int_max_str_digits(limit)
