"""T at every depth from some N on, as one quotient, from the proved series of the recurrence."""

import copy
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import arb, arb_poly, ctx, fmpq

from ..algebra.balls import BallEvaluator
from ..recurrence.certified import Certifier, order_at
from ..recurrence.elimination import sojourn
from ..recurrence.far import FALLING, RISING, Connection
from ..recurrence.formal import CONSTANT, NOTHING, Formal, Solver
from ..recurrence.growth import growth
from ..recurrence.matching import matching
from ..recurrence.order import LOGARITHM, Order
from ..recurrence.recurrence import Recurrence
from ..recurrence.settling import settled
from ..recurrence.stepping import Stepper
from ..recurrence.terminating import ExactSolver
from ..symbols import C, D, d
from .bound_formulas import QuotientEvaluator
from .bound_quotients import Quotient
from .bound_scale import Scale
from .bound_sums import Model, Sum


class _KeepingExact(Certifier):
    """The difference of a polynomial times z^d is no longer than that, so nothing is cut off."""

    def difference(self, formal: Formal, shift: int) -> Formal:
        if formal.is_exact:
            return Solver.difference(self, formal, shift)._replace(error=formal.error)
        return super().difference(formal, shift)


def last_turn(recurrence: Recurrence) -> int:
    """A depth past which the last depth's rates keep to one formula."""
    return 2 + max((x for rate in recurrence.last.each() for x in _settled(rate)[1]), default=0)


def _settled(rate: sp.Expr) -> tuple[sp.Expr, frozenset[int]]:
    return settled(rate.xreplace({D: d}))


class FarOut:
    """The solutions for one penalty and their constants, to about `bits`. They hold from `holds_from` on."""

    def __init__(self, recurrence: Recurrence, penalty: sp.Expr, bits: int) -> None:
        matched = matching(recurrence, penalty, bits)
        self.modes, self.precision, self.far = matched.modes, matched.precision, copy.copy(matched.far)
        self.far.solver = solver = _KeepingExact(self.modes, matched.certifier.length, matched.convert)
        with ctx.workprec(self.precision):
            exact = {name: _terminated(name, x, solver) for name, x in matched.far.solutions.items()}
        self.far.solutions = {name: formal for name, formal in exact.items() if formal is not None}
        if len(self.far.solutions) == len(exact):
            self.holds_from = self.modes.tail.settles_at
            self.constants = self._matched_early(matched.bits)
        else:
            matched.until(lambda: matched.sojourn(matched.holds_from or 0), bits // 2)
            assert matched.holds_from is not None
            self.holds_from, self.constants = matched.holds_from, matched.constants
            self.far.solutions = matched.far.solutions | self.far.solutions
            solver.depth = matched.certifier.depth
        with ctx.workprec(self.precision):
            self.far.solutions = {name: _in_balls(x, solver) for name, x in self.far.solutions.items()}

    def _matched_early(self, bits: int) -> dict[Connection, arb]:
        """Exact solutions are matched where the rates settle; further out, y₋ is lost beside the others."""
        solver, tail, depth = self.far.solver, self.modes.tail, self.holds_from
        assert isinstance(solver, Certifier)
        sizes = (order_at(formal.order, depth, solver.convert) for formal in self.far.solutions.values())
        bits += 2 * sum(int(abs(float(size.log_base(2)))) for size in sizes)
        front = Stepper(tail.recurrence, tail.penalty, bits).front(depth)
        with ctx.workprec(bits + self.precision):
            solutions = {name: _in_balls(x, solver) for name, x in self.far.solutions.items()}
            return self.far.connected(depth, [front], lambda name, at: solver.value(solutions[name], at))

    def sojourn(self, formulas: QuotientEvaluator) -> Quotient | None:
        """None if T is infinite. The scale must start no sooner than `holds_from` and `last_turn`."""
        modes, scale = self.modes, formulas.scale
        recurrence, penalty = modes.tail.recurrence, modes.tail.penalty

        def value(formal: Formal) -> Quotient:
            order = formal.order.mapped(lambda x: scale.domain(modes.domain.expr(x)))
            return _quotient(formal._replace(order=order), scale.q // modes.q, scale)

        start, behind = self.far.passages(0, self.constants, value)
        last = recurrence.last.mapped(lambda rate: formulas(_settled(rate)[0].xreplace({d: D, C: penalty})))
        numbers = BallEvaluator()
        entered = recurrence.rates(numbers.given({C: numbers(penalty)}), 1).ups[0]
        found = sojourn(start, behind, last, recurrence.entry, entered)
        if found is None:
            return None
        stay = Quotient.of(scale, found)
        if not stay.numerator.leading[1].contains(0):
            return stay
        # Its largest terms seem to cancel, which balls cannot prove, but its exact order of growth can.
        order = growth(recurrence, penalty, scale.domain)
        assert order is not None
        return stay.known_to_be(scale.monomial(order))


far_out = lru_cache(maxsize=64)(FarOut)


def _terminated(name: str, formal: Formal, solver: Solver) -> Formal | None:
    """In exact numbers, if it is a polynomial times z^d that solves the recurrence exactly."""
    if formal.is_exact:
        return formal
    modes, degree = solver.modes, (formal.order / Order(base=formal.order.base)).as_power()
    if degree is None or degree.q > 1 or not 0 <= degree < solver.length:
        return None
    length = int(degree.p) + 1
    if not all(arb(x).contains(0) for x in formal.logs[0][length:]):
        return None
    exact, mode = ExactSolver(modes, length), {RISING: modes.rising, FALLING: modes.falling}.get(name)
    found = exact.particular(name) if mode is None else exact.homogeneous(mode)
    return found if found.is_exact else None


def _in_balls(formal: Formal, solver: Solver) -> Formal:
    """At the working precision. The constant and zero solutions are recognised by their identity."""
    if formal is CONSTANT or formal is NOTHING:
        return formal
    return formal._replace(logs=[list(map(solver.convert, row)) for row in formal.logs])


def _quotient(formal: Formal, spacing: int, scale: Scale) -> Quotient:
    """`spacing` is the power of the scale's x that makes the x of the series."""
    assert formal.error is not None
    parts = []
    for logs, row in enumerate(formal.logs):
        terms: list[Any] = [0] * (spacing * len(row))
        terms[::spacing] = row
        order, start = scale.monomial(formal.order * Order({LOGARITHM: fmpq(logs)}))
        end = None if logs or formal.is_exact else start + spacing * formal.exact_to
        parts.append((order, Model(start, arb_poly(terms), end, formal.error)))
    return Quotient(Sum(scale, parts)) if formal.is_exact else Quotient(Sum(scale), Sum(scale, parts))
