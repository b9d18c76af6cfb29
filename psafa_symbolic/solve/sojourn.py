"""The sojourn to any number of bits. The method is the first whose own error bound is small enough."""

from contextlib import suppress

import sympy as sp
from flint import arb, fmpq

from .. import limits
from ..algebra.balls import BallEvaluator, NotEnclosed, Real, enclosed
from ..closed_form.sojourn import sojourn_at
from ..errors import Undecided
from ..markov.branch import branch_sojourn
from ..markov.rounded import with_rounded_chain
from ..model.environment import Environment
from ..model.rules import Rules
from ..recurrence.certified import TooShallow
from ..recurrence.ladder_stepping import stepped_sojourn
from ..recurrence.matching import far_sojourn
from ..recurrence.recurrence import Recurrence, recurrence_of, simple_recurrence_of
from ..recurrence.stepping import DEEPEST
from ..symbols import D

_SHALLOW = 200
_STEPPED = 4_000
EFFORT = 2_000  # terms of a series, past which stepping is likely to be quicker


def sojourn_ball(rules: Rules, penalty: sp.Expr, depth: int, bits: int) -> Real | None:
    """T with that many right bits, or None if it is infinite."""
    recurrence = simple_recurrence_of(rules)
    formula = None
    if recurrence is not None and depth > (_SHALLOW if recurrence.is_plain else 1):
        formula = formula_at_depth(recurrence, penalty, depth)
    if formula is sp.oo:
        return None
    if formula is not None:
        try:
            return formula_ball(formula, penalty, depth, bits)
        except (NotEnclosed, ZeroDivisionError):
            pass  # near u = w the series diverge, and there the stepping ends early
    recurrence = recurrence_of(rules)
    if recurrence is not None and depth > _STEPPED and formula is None:
        with suppress(Undecided):
            return far_sojourn(recurrence, penalty, depth, bits)
    if DEEPEST.get() < min(depth, limits.STEPPED_DEPTH):
        raise TooShallow("the elimination would have to go too deep")
    if recurrence is not None and recurrence.is_plain:
        return stepped_sojourn(recurrence, penalty, depth, bits, formula is not None)
    machine, environment = rules.machine(1, depth), Environment(((penalty,),))
    return with_rounded_chain(machine, environment, bits, lambda one: [branch_sojourn(one)])[0]


def formula_at_depth(recurrence: Recurrence, penalty: sp.Expr, depth: int) -> sp.Expr | None:
    """The closed form that holds at this depth: rates that depend on D may be special there."""
    return sojourn_at(recurrence.at_depth(depth) if recurrence.depends_on_depth else recurrence, penalty)


def formula_ball(formula: sp.Expr, penalty: sp.Expr, depth: int, bits: int) -> arb:
    # A penalty with a long denominator may lie that close to a removable singularity.
    closeness = min(penalty.q.bit_length(), 4 * bits) if penalty.is_Rational else 0
    return enclosed(lambda: BallEvaluator({D: fmpq(depth)}, EFFORT)(formula), bits, closeness)
