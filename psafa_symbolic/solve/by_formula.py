"""T at a whole depth from its closed form."""

from contextlib import suppress

import sympy as sp
from flint import arb, fmpq

from ..algebra.balls import BallEvaluator, NotEnclosed, enclosed
from ..algebra.field import Field, FieldEvaluator
from ..algebra.ratio import Element
from ..algebra.special.functions import RisingRatio
from ..closed_form.sojourn import sojourn_at
from ..recurrence.recurrence import Recurrence
from ..symbols import C, D
from .rising import rising_ratio

EFFORT = 2_000  # terms of a series, past which the elimination is likely to be quicker


def formula_at_depth(recurrence: Recurrence, penalty: sp.Expr, depth: int) -> sp.Expr | None:
    """The closed form that holds at this depth: rates that depend on D may be special there."""
    if not recurrence.is_simple:
        return None
    return sojourn_at(recurrence.at_depth(depth) if recurrence.depends_on_depth else recurrence, penalty)


def formula_ball(formula: sp.Expr, penalty: sp.Expr, depth: int, bits: int) -> arb:
    # A penalty with a long denominator may lie that close to a removable singularity.
    closeness = min(penalty.q.bit_length(), 4 * bits) if penalty.is_Rational else 0
    return enclosed(lambda: BallEvaluator({D: fmpq(depth)}, EFFORT)(formula), bits, closeness)


def array_formula(recurrence: Recurrence) -> sp.Expr | None:
    """For any penalty; where the direction of the drift matters, for the outward one."""
    if not recurrence.is_simple:
        return None
    general = sojourn_at(recurrence, C)
    return sojourn_at(recurrence, C, True) if general is None or general.has(sp.Piecewise) else general


def general_formula_ball(recurrence: Recurrence, penalty: sp.Rational, depth: int) -> arb:
    """By the formula for any penalty, at the working precision; nan if that gives nothing."""
    general = sojourn_at(recurrence, C) if recurrence.is_simple else None
    if isinstance(general, sp.Piecewise):
        general = next(case for case, when in general.args if when.xreplace({C: penalty, D: depth}))
    if general not in (None, sp.oo) and depth > 1:
        with suppress(NotEnclosed, ZeroDivisionError):
            return arb(BallEvaluator({C: fmpq(penalty.p, penalty.q), D: fmpq(depth)}, EFFORT)(general))
    return arb.nan()


def exact_by_formula(formula: sp.Expr, field: Field, depth: int) -> Element | None:
    """None unless the formula is rational at a whole depth."""
    powers = all(power.exp.is_integer for power in formula.atoms(sp.Pow))
    calls = formula.atoms(sp.Function)
    if powers and all(isinstance(f, RisingRatio) and all(x.is_Rational for x in f.args[:2]) for f in calls):
        return _WholeDepth(field, {D: fmpq(depth)})(formula)
    return None


class _WholeDepth(FieldEvaluator):
    """Evaluates the closed forms that are rational at a whole depth."""

    def other(self, expr: sp.Basic) -> Element:
        if isinstance(expr, RisingRatio):
            x, y, n = map(self, expr.args)
            return rising_ratio(x, y, int(n.p))
        return (
            self(expr.base) ** int(self(expr.exp).p)
            if expr.is_Pow and expr.exp.has(D)
            else super().other(expr)
        )
