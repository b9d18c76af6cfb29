"""Formal solutions in exact arithmetic. A polynomial times z^d may solve the recurrence exactly."""

from flint import arb, ctx, fmpq

from ..algebra.algebraic import complex_roots
from ..algebra.balls import BallEvaluator
from ..algebra.field import horner
from ..algebra.ratio import Element
from ..symbols import d
from . import power_series as ps
from .formal import Formal, Solver
from .modes import Mode
from .order import POWER, Order

_ROOT_BITS, _ROUNDED_ROOT = 128, 100


class ExactSolver(Solver):
    def homogeneous(self, mode: Mode) -> Formal:
        if mode is self.modes.falling and self._outshines_falling():
            return Formal(mode.order, [[]], 0)
        found = self._marked(super().homogeneous(mode), 0, [])
        if (
            mode is self.modes.rising
            or min(self.modes.tail.operator) >= -self.modes.stride
            or not found.is_exact
        ):
            return found
        smaller = self._next_root()
        if smaller is None or self.modes.domain.sign(mode.order.base - smaller) <= 0:
            return Formal(found.order, [ps.padded(found.logs[0], self.length)], self.length)
        return found._replace(beside=(Order(base=smaller),))

    def _next_root(self) -> fmpq | None:
        """A short fraction above the size of every root below z₋; None with symbols."""
        modes = self.modes
        if modes.domain.symbols or min(modes.limits) != min(modes.tail.operator):
            return None
        steps = range(min(modes.limits), max(modes.limits) + 1, modes.stride)
        with ctx.workprec(_ROOT_BITS):
            polynomial = [
                BallEvaluator()(modes.domain.field.expr(modes.limits.get(k, fmpq(0)))) for k in steps
            ]
            size = abs(complex_roots(polynomial)[-steps[0] // modes.stride - 2]).root(modes.stride)
            return fmpq((size * _ROUNDED_ROOT).upper().floor().unique_fmpz() + 1, _ROUNDED_ROOT)

    def _outshines_falling(self) -> bool:
        """Whether y₋ is exponentially small beside an endless series wherever it stands."""
        tail, falling = self.modes.tail, self.modes.falling
        assert falling is not None
        varies = any(rate.has(d) for rate in tail.far.each()) and self.modes.rising is not None
        return varies and falling.order.base != 1 and tail.has_every_source

    def particular(self, source: str) -> Formal:
        return self._marked(super().particular(source), *self.modes.tail.sources[source])

    def difference(self, formal: Formal, shift: int) -> Formal:
        found = super().difference(formal, shift)
        return found._replace(error=formal.error, beside=formal.beside) if formal.is_exact else found

    def _marked(self, formal: Formal, start: int, source: ps.Terms) -> Formal:
        """With no error, if substituting it into the recurrence leaves nothing."""
        degree = (formal.order / Order(base=formal.order.base)).as_power()
        if formal.is_exact or self.q > 1 or len(formal.logs) > 1 or degree is None or degree.q > 1:
            return formal
        if self.modes.leaves_out_falling:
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
