"""The inner depths in stretches, on each of which the rates are single formulas with no min, max or case."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import lru_cache

import sympy as sp

from ..algebra.balls import sign_of
from ..errors import Undecided
from ..symbols import D, d, theta
from .recurrence import Rates, Recurrence
from .settling import settled


def put(rates: Rates, values: Mapping[sp.Basic, sp.Expr]) -> Rates:
    return rates.mapped(lambda rate: rate.xreplace(values))


def stretches(recurrence: Recurrence, depths: range, last: int | None) -> Iterator[tuple[range, Rates]]:
    """`last` is D, if the rates need it. Where it is not known how a choice turns, it stays in them."""
    values = {} if last is None else {D: sp.Integer(last)}
    rates = put(recurrence.inner, values)
    if recurrence.listed is not None:
        for k in depths:
            point = {theta[d]: recurrence.listed[k - 1].xreplace(values), d: sp.Integer(k)}
            yield range(k, k + 1), put(rates, point)
        return
    cuts, start = _cuts(rates), depths.start
    while start < depths.stop:
        stop = min((depths.stop, *(cuts or ())[bisect_right(cuts or (), start) :]))
        yield range(start, stop), rates if cuts is None else _resolved_rates(rates, start)
        start = stop


def final_rates(recurrence: Recurrence, depth: int) -> Rates:
    """At the last depth."""
    values = {D: sp.Integer(depth)}
    if recurrence.listed is not None and depth <= len(recurrence.listed):
        values[theta[D]] = recurrence.listed[depth - 1].xreplace(values)
    return put(recurrence.last, values)


@lru_cache(maxsize=128)
def _cuts(rates: Rates) -> tuple[int, ...] | None:
    """The first depth of each stretch. The depths beside a turn stand alone."""
    try:
        turns = {depth for rate in rates.each() for depth in settled(rate)[1]}
    except Undecided:
        return None
    return tuple(sorted({depth + shift for depth in turns for shift in range(3)}))


@lru_cache(maxsize=1024)
def _resolved_rates(rates: Rates, depth: int) -> Rates:
    point = {d: sp.Integer(depth)}

    def is_choice(node: sp.Basic) -> bool:
        return isinstance(node, sp.Min | sp.Max | sp.Piecewise) and node.has(d)

    def resolved(formula: sp.Expr) -> sp.Expr:
        choice = next(filter(is_choice, sp.preorder_traversal(formula)), None)
        if choice is None:
            return formula
        if isinstance(choice, sp.Piecewise):
            chosen = next((value for value, condition in choice.args if condition.xreplace(point)), sp.nan)
        else:
            side, (chosen, *others) = 1 if isinstance(choice, sp.Max) else -1, map(resolved, choice.args)
            for other in others:
                chosen = other if sign_of((other - chosen).xreplace(point)) == side else chosen
        return resolved(formula.xreplace({choice: chosen}))

    try:
        return rates.mapped(resolved)
    except ZeroDivisionError:  # an option has a pole here, and so this depth stands alone
        return put(rates, point)
