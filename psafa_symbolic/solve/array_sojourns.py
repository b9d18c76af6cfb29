"""The sojourn over arrays: by the closed form where its error bound is small, else by stepping."""

import contextlib
from functools import lru_cache
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, ctx, fmpq

from ..algebra.balls import BallEvaluator, NotEnclosed
from ..closed_form.sojourn import sojourn_at
from ..model.rules import Rules
from ..progress import tracked
from ..recurrence.recurrence import Recurrence
from ..symbols import C, D, d, theta
from .array_forms import ArrayEvaluator
from .estimates import EPSILON, Estimate, Floats
from .sojourn import EFFORT, sojourn_ball

TOLERANCE = 2e-13
_DEEPEST_STEPPED = 10**6
_BALL_BITS = 72
# So little work is quicker in balls than loading the compiled loop.
_FEW, _FEW_STEPS = 8, 4_000
_MANY, _STEPS_A_POINT = 50_000, 100


def sojourn_estimates(rules: Rules, recurrence: Recurrence, penalties: Floats, depths: Floats) -> Estimate:
    """T at each point of two flat arrays. What floats cannot settle is done in balls."""
    log, error = np.zeros_like(penalties), np.full(len(penalties), np.nan)
    formula = sojourn_at(recurrence, C, True)
    can_step, varies = (
        recurrence.is_plain and recurrence.entry == "first",
        any(rate.has(d) for rate in recurrence.inner.each()),
    )
    # One pass down the depths serves them all, so a large, dense grid is quicker stepped.
    dense = len(depths) > _MANY and len(np.unique(penalties)) * depths.max() < _STEPS_A_POINT * len(depths)
    step_all = dense and can_step and varies and not recurrence.depends_on_depth
    if formula not in (None, sp.oo) and not step_all:
        try:
            found = ArrayEvaluator({C: Estimate.of(penalties), D: Estimate.of(depths)})(formula)
            log[:], error[:] = found.log, np.where((found.sign > 0) & (depths > 1), found.error, np.nan)
        except NotEnclosed:
            pass
    loose = ~(error < TOLERANCE) & (depths <= _DEEPEST_STEPPED)
    # With constant rates T is a D-th power, which magnifies each rounding of a rate D times.
    if not varies:
        loose &= depths <= 200
    heavy = loose.sum() > _FEW or (formula is None and depths[loose].sum() > _FEW_STEPS)
    if heavy and can_step:
        groups = np.unique(depths[loose]) if recurrence.depends_on_depth else [None]
        for depth in groups:
            chosen = loose if depth is None else loose & (depths == depth)
            stepped = stepped_in_floats(
                recurrence, penalties[chosen].astype(float), depths[chosen].astype(np.int64)
            )
            log[chosen] = np.log(stepped.astype(np.longdouble))
            error[chosen] = np.where(stepped < np.inf, 0, np.nan)
    unsettled = np.flatnonzero(~(error < TOLERANCE + 4 * EPSILON * np.abs(log)))
    for point in tracked(unsettled.tolist(), "Solving point by point"):
        log[point] = _log_by_balls(rules, recurrence, float(penalties[point]), int(depths[point]))
    error[unsettled] = 0
    return Estimate.exp(log, error)


def _log_by_balls(rules: Rules, recurrence: Recurrence, penalty: float, depth: int) -> Any:
    """The formula for any penalty is tried first, as it saves a derivation at this one."""
    ball, exact, general = arb.nan(), sp.Rational(penalty), sojourn_at(recurrence, C)
    if isinstance(general, sp.Piecewise):
        general = next(case for case, condition in general.args if condition.xreplace({C: exact, D: depth}))
    with ctx.workprec(2 * _BALL_BITS):
        if general not in (None, sp.oo) and depth > 1:
            with contextlib.suppress(NotEnclosed, ZeroDivisionError):
                point = {C: fmpq(*penalty.as_integer_ratio()), D: fmpq(depth)}
                ball = arb(BallEvaluator(point, EFFORT)(general))
        if not (ball > 0 and ball.rel_accuracy_bits() >= _BALL_BITS):
            ball = sojourn_ball(rules, exact, depth, _BALL_BITS)
        return np.inf if ball is None else np.longdouble(arb(ball).log().str(25, radius=False))


def stepped_in_floats(recurrence: Recurrence, penalties: Any, depths: Any) -> Any:
    from ..markov.compiled import ladder_sojourns

    order = np.argsort(depths, kind="stable")
    distinct, lanes = np.unique(penalties, return_inverse=True)
    deepest = int(depths.max())
    listed = np.zeros(deepest)
    entries = (recurrence.listed or ())[:deepest]
    listed[: len(entries)] = [float(entry.xreplace({D: sp.Integer(deepest)})) for entry in entries]

    def table(rates: tuple[sp.Expr, ...], c: Any, levels: Any, depth: Any) -> Any:
        values = _rate_function(rates)(c, levels.astype(float), depth, listed[levels - 1])
        return np.stack(np.broadcast_arrays(*values, levels)[:-1], axis=1).astype(float)

    rewarded, penalised = (
        table(recurrence.inner.birth_death, c, np.arange(1, deepest), float(deepest)) for c in (0.0, 1.0)
    )
    ends = table(
        recurrence.last.birth_death[1:], penalties[order], depths[order], depths[order].astype(float)
    )
    results = np.empty(len(depths))
    results[order] = ladder_sojourns(distinct, rewarded, penalised, lanes[order], depths[order], ends)
    return results


@lru_cache(maxsize=64)
def _rate_function(rates: tuple[sp.Expr, ...]) -> Any:
    entry = sp.Dummy()
    bodies = [rate.xreplace({theta[d]: entry, theta[D]: entry}) for rate in rates]
    return sp.lambdify((C, d, D, entry), bodies, "numpy")
