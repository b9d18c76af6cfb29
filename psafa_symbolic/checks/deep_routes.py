"""The routes to T that only a large depth takes, each called by name at a depth that is large enough."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import sympy as sp
from flint import arb, ctx, fmpq

from ..algebra.balls import Real, bits_for, to_mpf
from ..algebra.field import Field
from ..closed_form.sojourn import sojourn_at
from ..errors import InvalidInput, NoClosedForm, Undecided
from ..model.environment import Penalties
from ..model.rules import Rules
from ..recurrence.ladder_stepping import Stepping
from ..recurrence.recurrence import Recurrence
from ..recurrence.transfer import Steps
from ..solve.array_forms import ArrayEvaluator
from ..solve.array_sojourns import TOLERANCE, stepped_in_floats
from ..solve.estimates import EPSILON, Estimate
from ..solve.exact_sojourn import exact_sojourn
from ..solve.sojourn import formula_at_depth, formula_ball
from ..symbols import C, D
from .agreement import GUARD, agreeing_digits, mpmath_sojourn

DEEP = 320  # past every depth at which the choice of route changes
VERY_DEEP = 10**5  # where the special functions are summed by their large-n series
_SERIES, _EARLY, _ARRAYS, _COMPILED = "large-n series", "early stop", "array closed form", "compiled loop"
FLOAT_DIGITS = 12


class Outcome(NamedTuple):
    digits: int
    required: int
    depth: int


class _Routes:
    """Each method gives T for one branch, or None for infinity. It raises if its route does not apply."""

    def __init__(
        self, rules: Rules, recurrence: Recurrence, penalty: sp.Expr, depth: int, digits: int
    ) -> None:
        rules.validate(depth)
        self.rules, self.recurrence, self.penalty, self.depth = rules, recurrence, penalty, depth
        self.bits = bits_for(digits + 2 * GUARD)

    def _formula(self) -> sp.Expr:
        formula = formula_at_depth(self.recurrence, self.penalty, self.depth) if self.depth > 1 else None
        if formula is None:
            raise NoClosedForm("it needs a closed form in special functions")
        return formula

    def _stepping(self) -> Stepping:
        _require(self.recurrence.is_plain, "it needs no jump, and no entry at the last depth")
        return Stepping(self.recurrence, self.penalty, self.depth, self.bits)

    def rational_steps(self) -> Steps:
        field = Field()
        steps = Steps(self.recurrence, field, field(self.penalty), self.depth)
        _require(steps.in_integers is not None and not field.atoms_of(*steps.last), "it needs rational rates")
        return steps

    def in_balls(self) -> Real | None:
        formula = self._formula()
        try:
            return None if formula is sp.oo else formula_ball(formula, self.penalty, self.depth, self.bits)
        except ZeroDivisionError:
            raise NoClosedForm("the closed form has a pole at this depth") from None

    def stepped(self) -> Real | None:
        return self._stepping().to_the_end()

    def stopped_early(self) -> Real:
        found = next(self._stepping().bounds(self.depth), None)
        _require(found is not None and _claimed_digits(found) > 0, "the last depth may matter here")
        return found

    def in_blocks(self) -> Real | None:
        self._stepping()
        steps = self.rational_steps()
        numerator, denominator = steps.exact()
        if denominator == 0:
            return None
        return self.recurrence.with_neutral_state(fmpq(numerator, denominator), steps.evaluator)

    def exact(self) -> Real | None:
        self._formula()
        field = self.rational_steps().field
        found = exact_sojourn(self.rules, field, self.penalty, self.depth)
        _require(found is None or isinstance(found, fmpq), "it needs rational rates")
        return found

    def in_arrays(self) -> Real:
        formula = sojourn_at(self.recurrence, C, True)
        _require(
            formula not in (None, sp.oo) and self.depth > 1, "it needs a closed form in special functions"
        )
        penalty, depth = (np.array([np.longdouble(str(sp.N(x, 25)))]) for x in (self.penalty, self.depth))
        with np.errstate(all="ignore"):
            found = ArrayEvaluator({C: Estimate.of(penalty), D: Estimate.of(depth)})(formula)
            is_tight = (found.sign > 0) & (found.error < TOLERANCE + 4 * EPSILON * np.abs(found.log))
        _require(np.all(is_tight), "its error bound is too wide for it to be used here")
        with ctx.workprec(self.bits + 64):
            return arb(str(np.ravel(found.log)[0])).exp()

    def compiled(self) -> Real:
        _require(
            self.recurrence.is_plain and self.recurrence.entry == "first",
            "it needs no jump, and entry at the first depth",
        )
        with np.errstate(all="ignore"):
            (found,) = stepped_in_floats(
                self.recurrence, np.array([float(self.penalty)]), np.array([self.depth])
            )
        _require(found < np.inf, "the sojourn is past the range of floats")
        return arb(found)


_ROUTES: dict[str, Callable[[_Routes], Real | None]] = {
    "closed form in balls": _Routes.in_balls,
    "stepping": _Routes.stepped,
    _EARLY: _Routes.stopped_early,
    "exact, in blocks": _Routes.in_blocks,
    "exact, by the closed form": _Routes.exact,
    _ARRAYS: _Routes.in_arrays,
    _COMPILED: _Routes.compiled,
}


def check_deep_routes(
    rules: Rules, recurrence: Recurrence, penalties: Penalties, depth: int, digits: int
) -> Iterator[tuple[str, Outcome | str]]:
    """Each route's worst outcome at the least, middle and greatest penalty, or why it was not run."""
    with suppress(InvalidInput):  # where the rules end sooner, no deeper call can be made either
        rules.validate(max(depth, DEEP))
        depth = max(depth, DEEP)

    def outcome(name: str, penalty: sp.Expr) -> Outcome:
        routes = _Routes(rules, recurrence, penalty, VERY_DEEP if name == _SERIES else depth, digits)
        if name == _SERIES:
            # mpmath would take too long at this depth, and stepping shares no code with a closed form.
            routes.rational_steps()
            found, stepped = routes.in_balls(), routes.stepped()
            reference = None if stepped is None else _midpoint(stepped, digits)
        else:
            found, reference = _ROUTES[name](routes), mpmath_sojourn(rules, penalty, depth, digits)
        if found is None or reference is None:
            return Outcome(digits if found is reference else 0, digits, routes.depth)
        # The compiled loop gathers a few roundings a depth.
        promised = {_EARLY: _claimed_digits(found), _ARRAYS: FLOAT_DIGITS, _COMPILED: 14 - len(str(depth))}
        agreed = agreeing_digits([_midpoint(found, digits)], [reference], digits)
        return Outcome(agreed, min(digits, promised.get(name, digits)), routes.depth)

    ordered = sorted(set(penalties))
    for name in (*_ROUTES, _SERIES):
        outcomes, reason = [], ""
        for penalty in dict.fromkeys((ordered[0], ordered[len(ordered) // 2], ordered[-1])):
            try:
                outcomes.append(outcome(name, penalty))
            except (InvalidInput, Undecided) as error:
                reason = str(error)
        yield name, min(outcomes, key=lambda each: each.digits - each.required, default=reason)


def _claimed_digits(value: Real) -> int:
    return int((arb(value).rel_accuracy_bits() - 2) * math.log10(2))


def _midpoint(value: Real, digits: int) -> sp.Expr:
    with ctx.workprec(bits_for(digits + 2 * GUARD)):
        return sp.Float._new(to_mpf(+arb(value)), ctx.prec)


def _require(condition: Any, reason: str) -> None:
    if not condition:
        raise NoClosedForm(reason)
