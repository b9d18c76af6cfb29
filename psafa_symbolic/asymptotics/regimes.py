"""Expansions regime by regime."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from ..algebra.special.formula import formula
from ..errors import InvalidInput
from ..model.reading.values import read_value
from ..result import Result
from .expansion import Expansion


@dataclass(frozen=True, repr=False)
class Regimes(Result):
    """One expansion for each regime, with its `condition` on the symbols in `penalties`."""

    name: str
    penalties: tuple[sp.Symbol, ...]
    rows: tuple[Expansion, ...]
    _merged_rows: tuple[Expansion, ...] = field(default=(), compare=False)

    def __iter__(self) -> Iterator[Expansion]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> Expansion:
        return self.rows[index]

    def at(self, *values: Any) -> Expansion:
        """The row whose regime holds these penalties."""
        if len(values) != len(self.penalties):
            raise InvalidInput(f"give a value for each of {', '.join(map(str, self.penalties))}")
        point = dict(zip(self.penalties, (read_value(x, "a penalty") for x in values), strict=True))
        for row in self.rows:
            if row.condition.xreplace(point) == sp.true:
                return row
        raise InvalidInput(f"no regime is known to hold {values}; they must rise strictly, between 0 and 1")

    def merged(self) -> "Regimes":
        """The table as it is shown, in which neighbouring regimes with the same terms are one row.

        A row's remainder is the largest of those it joins. Where none is proved to serve for all of them, it
        is a `Piecewise` in the penalties.
        """
        return Regimes(self.name, self.penalties, self._merged_rows or self.rows)

    def as_expr(self) -> sp.Expr:
        return formula(sp.Piecewise(*((row.as_expr(), row.condition) for row in self.rows)))
