"""Formal solutions in exact arithmetic. A polynomial times z^d may solve the recurrence exactly."""

from flint import arb, fmpq

from ..algebra.field import horner
from ..algebra.ratio import Element
from ..symbols import d
from . import power_series as ps
from .formal import Formal, Solver
from .modes import Mode
from .order import POWER, Order
from .tail import SOURCES


class ExactSolver(Solver):
    def homogeneous(self, mode: Mode) -> Formal:
        if mode is self.modes.falling and self._outshines_falling():
            return Formal(mode.order, [[]], 0)
        return self._marked(super().homogeneous(mode), 0, [])

    def _outshines_falling(self) -> bool:
        """Whether y₋ is exponentially small beside an endless series wherever it stands."""
        tail, falling = self.modes.tail, self.modes.falling
        assert falling is not None
        ways = (name for name, rate in zip(SOURCES, tail.recurrence.inner.exits, strict=False) if rate != 0)
        varies = any(rate.has(d) for rate in tail.far.each()) and self.modes.rising is not None
        return varies and falling.order.base != 1 and {"switch", *ways} <= set(tail.sources)

    def particular(self, source: str) -> Formal:
        return self._marked(super().particular(source), *self.modes.tail.sources[source])

    def difference(self, formal: Formal, shift: int) -> Formal:
        found = super().difference(formal, shift)
        return found._replace(error=formal.error) if formal.is_exact else found

    def _marked(self, formal: Formal, start: int, source: ps.Terms) -> Formal:
        """With no error, if substituting it into the recurrence leaves nothing."""
        degree = (formal.order / Order(base=formal.order.base)).as_power()
        if formal.is_exact or self.q > 1 or len(formal.logs) > 1 or degree is None or degree.q > 1:
            return formal
        if not 0 <= degree < self.length or any(x != 0 for x in formal.logs[0][int(degree.p) + 1 :]):
            return formal
        position, base = self.modes.domain.field(d), formal.order.base
        left = sum(
            horner(terms, 1 / position) * base**k * polynomial_at(formal, position + k)
            for k, terms in self.modes.tail.operator.items()
        )
        return (
            formal._replace(error=arb(0))
            if left == horner(source, 1 / position) / position**start
            else formal
        )


def polynomial_at(formal: Formal, position: Element) -> Element:
    """An exact solution without its factor z^d."""
    return horner(formal.logs[0][: int(formal.order[POWER].p) + 1][::-1], position * fmpq(1))
