"""Rising penalties among the spans of (0, 1), and the conditions that say which spans each may lie in."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import sympy as sp

from ..algebra.ratio import Element
from ..model.domain import Domain
from .spans import Span, placed

Place = tuple[int, ...]  # a span for each penalty
Box = tuple[tuple[int, int], ...]  # the first and the last span for each penalty
Side = tuple[int, int]  # a penalty, and 0 for its lower bound or 1 for its upper


class Grid(NamedTuple):
    domain: Domain
    spans: Sequence[Span]
    symbols: Sequence[sp.Symbol]

    def places(self, box: Box) -> list[Place]:
        """Those in which the penalties can rise strictly, in the order of `placings`."""
        return [
            place
            for place in product(*(range(first, last + 1) for first, last in box))
            if all(a < b or (a == b and not self.spans[a].is_point) for a, b in pairwise(place))
        ]

    @property
    def whole(self) -> Box:
        return ((0, len(self.spans) - 1),) * len(self.symbols)

    def condition(self, box: Box) -> sp.Basic:
        """Where two ranges overlap, the order of their penalties makes some of the bounds needless."""
        rising, inner = [], set()
        for at in range(1, len(box)):
            if box[at - 1][1] >= box[at][0]:
                rising.append(self.symbols[at - 1] < self.symbols[at])
                inner |= {(at - 1, 1), (at, 0)}
        return sp.And(*rising, *self._bounds(box, self._needless(box, self.whole, inner)))

    def condition_within(self, box: Box, outer: Box) -> sp.Basic:
        """What tells a box from the rest of an outer one."""
        sides = product(range(len(box)), (0, 1))
        return sp.And(*self._bounds(box, self._needless(box, outer, sides)))

    def _needless(self, box: Box, outer: Box, sides: Iterable[Side]) -> set[Side]:
        """Those of the `sides` that can together be moved out to `outer` with no place gained."""
        found, wider = set(), [list(ends) for ends in box]
        for at, side in sorted(sides):
            wider[at][side] = outer[at][side]
            if self.places(tuple((first, last) for first, last in wider)) == self.places(box):
                found.add((at, side))
            else:
                wider[at][side] = box[at][side]
        return found

    def _bounds(self, box: Box, needless: set[Side]) -> list[sp.Basic]:
        bounds = []
        for at, (symbol, (first, last)) in enumerate(zip(self.symbols, box, strict=True)):
            low, high = self.spans[first], self.spans[last]
            below, above = self._equation(symbol, low.low), self._equation(symbol, high.high)
            both = [
                (sp.Le if low.is_point else sp.Lt)(below.rhs, below.lhs),
                (sp.Le if high.is_point else sp.Lt)(above.lhs, above.rhs),
            ]
            needed = [bound for side, bound in enumerate(both) if (at, side) not in needless]
            bounds += [below] if needed and first == last and low.is_point else needed
        return bounds

    def _equation(self, symbol: sp.Symbol, end: Element) -> sp.Eq:
        return placed(self.domain, [Span(end, end)], [symbol]).condition
