"""The ranges of the penalty within which an expansion keeps its form."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement, pairwise
from typing import Any, NamedTuple

import sympy as sp

from ..chain.ladder import Ladder
from ..closed_form.equation import Equation
from ..closed_form.sojourn import solved_sojourn
from ..closed_form.special_values import failing_values
from ..errors import InvalidInput, Undecided
from ..model.environment import Penalties
from ..reading.values import read_value
from ..symbols import C, D, d
from ..typeset.blocks import Blocks, Cases, Math
from ..typeset.conditions import chained
from ..typeset.display import Displayable
from .expansion import Expansion
from .region import Region

Point = dict[sp.Basic, sp.Expr]


@dataclass(frozen=True, repr=False)
class Regimes(Displayable):
    """One expansion for each regime, with its `condition` on the symbols in `penalties`."""

    name: Math
    penalties: tuple[sp.Symbol, ...]
    rows: tuple[Expansion, ...]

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

    def as_expr(self) -> sp.Expr:
        return sp.Piecewise(*((row.as_expr(), row.condition) for row in self.rows))

    def blocks(self) -> Blocks:
        return [Cases(self.name, tuple((row.as_terms(), chained(row.condition)) for row in self.rows))]


class Span(NamedTuple):
    """An open interval of penalties, or one penalty if the ends agree."""

    low: sp.Expr
    high: sp.Expr

    @property
    def is_point(self) -> bool:
        return bool(self.low == self.high)

    def inside(self, point: Point, fraction: sp.Rational) -> sp.Expr:
        value = (self.low + (self.high - self.low) * fraction).xreplace(point)
        return value if value.is_Rational else sp.Rational(value.evalf(30))


def parameters_of(ladder: Ladder) -> list[sp.Symbol]:
    symbols = {s for rate in (*ladder.inner, *ladder.last) for s in rate.free_symbols} - {C, D, d}
    return sorted(symbols, key=str)


@lru_cache(maxsize=64)
def boundaries(ladder: Ladder) -> tuple[sp.Expr, ...]:
    """The penalties inside (0, 1), for some values of the parameters, at which the closed form changes."""
    equation = Equation(ladder)
    if solved_sojourn(equation, True) is None or ladder.depends_on_depth:
        raise Undecided("undecided: regimes are derived for θ_d = λ/(d + a) and for constant rates")
    field = equation.field
    tendency = field.numerator(equation.rates.up - equation.rates.down)
    drifts = [equation.drift, *field.coefficients(tendency, d)[-1:]]
    values = [value for symbol, value in failing_values(equation) if symbol == C and value not in (0, 1)]
    return tuple(
        v for v in values if any(field.substitute(field.numerator(x), C, field(v)) == 0 for x in drifts)
    )


def typical_parameters(ladder: Ladder) -> Point:
    """Values of the parameters that make valid rules, with as many boundaries inside (0, 1) as can be had."""
    symbols, draw = parameters_of(ladder), random.Random(0)
    if not symbols:
        return {}
    valid = []
    for _ in range(60):
        point = {s: sp.Rational(draw.randrange(1, 10007 * draw.choice((1, 1, 3))), 10007) for s in symbols}
        rows = [
            [x.xreplace({**point, C: c, d: 1, D: 2}) for x in row]
            for row in (ladder.inner, ladder.last)
            for c in (0, 1)
        ]
        if all(x.is_nonnegative for row in rows for x in (*row, 1 - sp.Add(*row))):
            valid.append(point)
    if not valid:
        raise Undecided("undecided: no typical values were found for the symbols in the rules; give near=")
    return max(valid, key=lambda point: sum(bool(0 < v.xreplace(point) < 1) for v in boundaries(ladder)))


def spans(ladder: Ladder, point: Point) -> list[Span]:
    inside = [v for v in boundaries(ladder) if 0 < v.xreplace(point) < 1]
    ends = [sp.S.Zero, *sorted(inside, key=lambda v: v.xreplace(point)), sp.S.One]
    return [span for low, high in pairwise(ends) for span in (Span(low, high), Span(high, high))][:-1]


def each_regime(ladder: Ladder, symbols: Sequence[sp.Symbol]) -> Iterator[tuple[Penalties, Region, sp.Basic]]:
    """Every placing of penalties 0 < symbols[0] < symbols[1] < ... < 1 among the spans."""
    point = typical_parameters(ladder)
    for placing in combinations_with_replacement(spans(ladder, point), len(symbols)):
        if any(a == b and a.is_point for a, b in pairwise(placing)):
            continue
        values, conditions = dict(point), []
        for at, (symbol, span) in enumerate(zip(symbols, placing, strict=True)):
            if span.is_point:
                conditions.append(sp.Eq(symbol, span.low))
                continue
            values[symbol] = span.inside(point, sp.Rational(4999 + 1000 * at, 10007))
            shared_below = at > 0 and placing[at - 1] == span
            conditions.append((symbols[at - 1] if shared_below else span.low) < symbol)
            if span not in placing[at + 1 :]:
                conditions.append(symbol < span.high)
        penalties = tuple(span.low if span.is_point else s for s, span in zip(symbols, placing, strict=True))
        yield penalties, Region(values), sp.And(*conditions)


def region_around(ladder: Ladder, penalties: Penalties, near: Any) -> tuple[Region, sp.Basic]:
    """The regime of these penalties. Symbols that could change it need a value in `near`."""
    symbols = {s for c in penalties for s in c.free_symbols} | set(parameters_of(ladder))
    if not symbols:
        return Region(), sp.true
    edges = boundaries(ladder)
    if not isinstance(near or {}, Mapping):
        raise InvalidInput("near= must be a dict from symbols to values")
    by_name = {str(key): read_value(value, f"the value near {key}") for key, value in (near or {}).items()}
    if not all(value.is_Rational for value in by_name.values()):
        raise InvalidInput("near= must map symbols to rational numbers")
    given = {s: by_name[str(s)] for s in symbols if str(s) in by_name}
    point = {s: sp.Rational(3001 + 701 * (at % 9), 10007) for at, s in enumerate(sorted(symbols, key=str))}
    point |= {} if set(parameters_of(ladder)) <= set(given) else typical_parameters(ladder)
    point |= given
    conditions = []
    for penalty in dict.fromkeys(penalties):
        for edge in edges if penalty not in (0, 1) else ():
            gap = sp.cancel(penalty - edge)
            if missing := gap.free_symbols - set(given):
                raise Undecided(
                    f"undecided: the expansion changes at {penalty} = {edge}; use regimes(), or "
                    f"choose a side with near={{{min(map(str, missing))!r}: value}}"
                )
            if gap.free_symbols and gap.xreplace(point) == 0:
                raise InvalidInput(f"near= lies on the boundary {penalty} = {edge}; put that value in itself")
            conditions.append(
                penalty < edge if gap.xreplace(point) < 0 else penalty > edge if gap != 0 else sp.true
            )
    return Region(point), sp.And(*conditions)
