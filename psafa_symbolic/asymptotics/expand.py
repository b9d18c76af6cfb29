"""From a ladder and its penalties to the largest terms of a quantity."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import sympy as sp
from flint import arb, ctx, fmpq

from ..algebra.balls import BallEvaluator, NotEnclosed
from ..algebra.ratio import Element
from ..chain.ladder import Ladder
from ..closed_form.equation import Equation
from ..closed_form.sojourn import sojourn_at
from ..errors import Undecided
from ..symbols import C, D
from .functions import LOG, SeriesEvaluator
from .region import Region
from .scale import UNIT, Scale, largest
from .series import Series, TooShort

Combine = Callable[[Sequence[Any], Sequence[Any]], Any]


class Order(NamedTuple):
    """scale · (ln D)^logs."""

    scale: Scale
    logs: int

    def expr(self) -> sp.Expr:
        return self.scale.expr(D) * LOG**self.logs


class Term(NamedTuple):
    order: Order
    coefficient: sp.Expr  # with its logarithms

    def expr(self) -> sp.Expr:
        return self.coefficient * self.order.scale.expr(D)


def sojourn_formula(ladder: Ladder, penalty: sp.Expr, region: Region) -> sp.Expr | None:
    """The closed form that holds in `region`, if there is one. It tells the region the tail exponent."""
    outward = None
    equation = Equation(ladder, {C: penalty})
    if ladder.listed is None and equation.is_rational:
        up, down, switch, _ = equation.polynomials
        if len(up) == 2 and len(down) in (0, 2) and len(switch) == 1:
            tendency = region.field(equation.expr(up[1] - (down[1] if down else 0)))
            if tendency != 0:
                outward = region.typical(tendency) > 0
                region.note_tail_exponent(region.field(equation.expr(switch[0])) / tendency)
    return sojourn_at(ladder, penalty, outward)


def expand(
    ladder: Ladder, penalties: Sequence[sp.Expr], combine: Combine, count: int, region: Region
) -> tuple[list[Term], list[Order]]:
    """The `count` largest terms of combine(sojourns, penalties), and the largest orders left out."""
    formulas = {c: sojourn_formula(ladder, c, region) for c in dict.fromkeys(penalties)}
    if None in formulas.values():
        raise Undecided(
            "undecided: expansions are derived for θ_d = λ/(d + a) and for constant rates; "
            "optimality() decides other schedules from their tails"
        )
    widths = [count + 2, 2 * count + 4, 3 * count + 8]
    for width in widths:
        evaluator = SeriesEvaluator(region, width)
        try:
            sojourns = {c: None if f is sp.oo else evaluator(f) for c, f in formulas.items()}
            if len(sojourns) == 1 and len(penalties) > 1 and sojourns[penalties[0]] is not None:
                sojourns = {penalties[0]: fmpq(1)}  # equal penalties share exactly, whatever T is
            value = combine([sojourns[c] for c in penalties], [region.field(c) for c in penalties])
        except TooShort:
            if width == widths[-1]:
                raise
            continue
        if value is None:
            return [Term(Order(UNIT, 0), sp.oo)], []
        series = evaluator(D).like(value)
        kept, omitted = _split(series, count, region)
        known = [order.scale for order in omitted]
        open_errors = [e for e in series.errors if not any(k != e and k.dominates(e) for k in known)]
        if not open_errors or (omitted and region.point):
            break
    logs = max([1, *(term.order.logs for term in kept)]) if LOG in region.field.atoms else 0
    orders = [*omitted, *(Order(error, logs) for error in open_errors)]
    return kept, [
        max((o for o in orders if o.scale == s), key=lambda o: o.logs)
        for s in largest([o.scale for o in orders])
    ]


def _split(series: Series, count: int, region: Region) -> tuple[list[Term], list[Order]]:
    kept: list[Term] = []
    omitted: list[Order] = []
    for scale, whole in series.terms.items():
        for logs, coefficient in _by_logarithm(whole, region):
            if any(order.scale.dominates(scale) for order in omitted):
                continue
            expr = region.expr(coefficient)
            if _vanishes(expr):
                continue
            if len(kept) < count:
                kept.append(Term(Order(scale, logs), expr))
            else:
                omitted.append(Order(scale, logs))
    return kept, omitted


def _by_logarithm(coefficient: Element, region: Region) -> list[tuple[int, Element]]:
    """A polynomial in ln D counts as one term a power. A quotient such as 1/(ln D + γ) stays whole."""
    field = region.field
    above, below = (
        field.coefficients(part, LOG)
        for part in (field.numerator(coefficient), field.denominator(coefficient))
    )
    if len(below) > 1 or len(above) == 1:
        return [(len(above) - len(below), coefficient)]
    return [(k, x / below[0] * field(LOG) ** k) for k, x in reversed(list(enumerate(above))) if x != 0]


def _vanishes(coefficient: sp.Expr) -> bool:
    """The field does not know that √2² = 2, so a coefficient that holds radicals is tested as a number."""
    if coefficient.is_Rational or not coefficient.is_number:
        return bool(coefficient == 0)
    if all(power.exp.is_Integer for power in coefficient.atoms(sp.Pow)):
        return False
    try:
        with ctx.workprec(512):
            value = arb(BallEvaluator()(coefficient))
    except NotEnclosed:
        return False
    return bool(value.contains(0) and sp.simplify(coefficient) == 0)
