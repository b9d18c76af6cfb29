"""Expansions and thresholds, held to values at large depths before anyone uses them.

These are numerical checks, made at one point of the domain. They can only stop a result, never decide one.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy as sp
from flint import arb, ctx, fmpq

from ..algebra.balls import BallEvaluator
from ..algebra.long_numbers import to_rational
from ..errors import CheckFailed, LimitExceeded, Undecided
from ..model.domain import Domain
from ..model.rules import Rules
from ..recurrence.stepping import no_deeper_than
from ..solve.sojourn import sojourn_ball
from ..symbols import D
from .constants import Constant
from .expand import Combine, Expanded
from .sojourns import order_of_sojourn

_DEPTHS = [2**k for k in (5, 6, 7, 8, 9, 10, 11, 12, 16, 24, 40, 80, 160, 330)]
_MOST_BITS = {False: 2_000, True: 400}  # by whether a constant must be computed
_KEPT_TO, _OMITTED_TO = fmpq(1, 2**10), fmpq(1, 8)
_STEPPED = 4_096
_IRRATIONAL_HEIGHT = 10**6
_BESIDE = sp.Rational(1, 128)
_FAR_APART = (10**50, 10**100)


def _failed(what: str) -> CheckFailed:
    return CheckFailed(f"{what} disagrees with the values at large depths; please report this automaton")


def _point(domain: Domain) -> dict[sp.Basic, sp.Expr]:
    return {symbol: to_rational(value) for symbol, value in domain.point.items()}


@no_deeper_than(_STEPPED)
def hold_expansion(
    rules: Rules, penalties: Sequence[sp.Expr], combine: Combine, found: Expanded, domain: Domain
) -> int | None:
    """A depth at which the true value confirms each kept term to 0.1%, and the first omitted one to 1/8.

    None if no depth within reach can tell.
    """
    if not found.kept or found.kept[0].coefficient is sp.oo:
        return None
    point = _point(domain)
    rules, numbers = rules.replaced(point), [c.xreplace(point) for c in penalties]
    kept, spare = ([term.expr(domain) for term in part] for part in (found.kept, found.spare))
    errors = [order.expr(domain) for order in found.errors]
    failed_at = 0
    for depth in _DEPTHS:
        try:
            with ctx.workprec(64 + 2 * depth.bit_length()):
                value = BallEvaluator({**domain.point, D: fmpq(depth)})
                sizes = [abs(arb(value(term))) for term in kept]
                allowed = [x * _KEPT_TO for x in sizes] + [
                    abs(arb(value(x))) * _OMITTED_TO for x in spare[:1]
                ]
                tolerance = min((x.lower() for x in allowed if x > 0), default=arb(0))
                scale = 1 + sum(abs(value(term.coefficient)) for term in found.spare[-2:])
                if not 16 * sum(map(value, errors), arb(0)) * scale < tolerance:
                    continue
                bits = (sum(sizes) / tolerance).log_base(2) + 16
            if not bits < _MOST_BITS[any(term.has(Constant) for term in kept)]:
                break
            if _is_within(
                rules,
                numbers,
                combine,
                [*kept, *spare],
                {**domain.point, D: fmpq(depth)},
                tolerance,
                int(float(bits)),
            ):
                return depth
        except (Undecided, LimitExceeded, ZeroDivisionError):
            break
        failed_at = depth
    # Near a boundary an expansion holds only very far out, and how near that can be depends on the numbers.
    if failed_at >= min(_DEPTHS[-1], 16 * _height([*rules.formulas(), *numbers]) ** 2):
        raise _failed("an expansion")
    return None


def _is_within(
    rules: Rules,
    penalties: Sequence[sp.Expr],
    combine: Combine,
    terms: Sequence[sp.Expr],
    values: Mapping[sp.Basic, Any],
    tolerance: arb,
    bits: int,
) -> bool:
    depth = int(values[D].p)
    with ctx.workprec(bits + 2 * depth.bit_length() + 16):
        value = BallEvaluator(values)
        sojourns = {c: sojourn_ball(rules, c, depth, bits) for c in set(penalties)}
        gap = combine([sojourns[c] for c in penalties], list(map(value, penalties))) - sum(map(value, terms))
        return bool(abs(arb(gap)) < tolerance)


def _height(formulas: Sequence[sp.Expr]) -> int:
    """A rough bound on how close to a special value these numbers can come."""
    if any(
        x.has(sp.NumberSymbol) or any(not p.is_Rational and p.is_number for p in x.atoms(sp.Pow, sp.Function))
        for x in formulas
    ):
        return _IRRATIONAL_HEIGHT
    *_, second, first = sorted({1, 0, *(max(abs(n.p), n.q) for x in formulas for n in x.atoms(sp.Rational))})
    return int(first * max(1, min(second, first // 4)))


@no_deeper_than(_STEPPED)
def hold_threshold(rules: Rules, edge: sp.Expr, domain: Domain) -> None:
    """Just below the threshold a lower penalty must pull away from a higher one, and just above it not."""
    point = _point(domain)
    rules, edge = rules.replaced(point), edge.xreplace(point)
    edge = edge if edge.is_Rational else sp.Rational(edge.evalf(12))
    for side, room in ((-1, edge), (1, 1 - edge)):
        if room != 0:
            lower, higher = sorted(edge + side * k * _BESIDE * (min(room, edge) or 16) for k in (1, 2))
            numbers = Domain()
            own, other = (order_of_sojourn(rules, c, numbers) for c in (lower, higher))
            if own is None or other is None:
                continue
            wins = (own / other).trend(numbers) > 0
            # Above the threshold, the penalty that is not outgrown may be a far higher one.
            if (side < 0 and not wins) or (
                side > 0 and wins and edge != 0 and _wins_above(rules, lower, own, numbers)
            ):
                raise _failed("a threshold")
            for penalty, order in ((lower, own), (higher, other)):
                _hold_order(rules, penalty, order.expr(numbers))


def _wins_above(rules: Rules, penalty: sp.Expr, own: Any, numbers: Domain) -> bool:
    others = (
        order_of_sojourn(rules, penalty + (1 - penalty) * sp.Rational(k, 4), numbers) for k in range(1, 5)
    )
    return all(other is not None and (own / other).trend(numbers) > 0 for other in others)


def _hold_order(rules: Rules, penalty: sp.Expr, order: sp.Expr) -> None:
    """T/order must be much the same at two huge depths."""
    ratios = []
    for depth in _FAR_APART:
        try:
            with ctx.workprec(64 + 2 * depth.bit_length()):
                if order.has(sp.Sum) or (stay := sojourn_ball(rules, penalty, depth, 16)) is None:
                    return
                ratios.append(stay / arb(BallEvaluator({D: fmpq(depth)})(order)))
        except (Undecided, LimitExceeded):
            return  # there is no value so far out
    if abs((ratios[1] / ratios[0]).log()) > 1:
        raise _failed("an order of growth")
