"""The least depth at which the best actions get a given share.

The share need not be monotone in D, so it is never bisected. Each sojourn is, where switching gets no
likelier with depth; that bounds the share over a whole range of depths, and ranges that fall short are
skipped. Without that, or without a closed form, every depth is tried in turn, and the limit as D → ∞ speaks
for the rest only once the share has come to it.
"""

import contextlib
from functools import cache, cached_property
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, ctx, fmpq

from .. import limits
from ..algebra.balls import BallEvaluator, sign_of
from ..asymptotics.expand import expand
from ..asymptotics.optimality import optimality
from ..closed_form.sojourn import sojourn_at
from ..errors import InvalidInput, LimitExceeded, Undecided, Unreachable
from ..model.design import Design
from ..model.domain import Domain
from ..model.environment import Environment, Penalties, best_actions
from ..model.rules import Rules
from ..model.validity import is_nonincreasing
from ..recurrence import shares
from ..recurrence.recurrence import Recurrence, simple_recurrence_of
from ..solve.digits import balls, require_numbers
from ..solve.estimates import Estimate
from ..solve.every_depth import last_depth, mean_costs, reach
from ..solve.exact import exact_values
from ..solve.quantities import PROBABILITIES
from ..solve.sojourn import sojourn_ball
from ..symbols import C, D, d

_MOST_RANGES = 100_000
_AT_THE_LIMIT = 512
_FIRST_SCAN, _GROWTH, _LONG_SCAN = 16, 4, 65_536
_CLOSE_CALLS = 500_000  # the sum of the depths that floats leave to be settled in balls
_LIMIT_DIGITS = 6
_STEADY = 16  # the share must close in on its limit over depths that span this factor
_NEAR = 0.1  # a share has come to its limit within this part of the way from there to the accuracy


class Search:
    def __init__(self, design: Design, penalties: Penalties, accuracy: sp.Expr) -> None:
        require_numbers(design, Environment((penalties,)))
        self.design, self.penalties, self.accuracy = design, penalties, accuracy
        self.environment, self.best = Environment((penalties,)), best_actions(penalties)
        self.reach = reach(design, self.environment)
        self.missed = cache(self._missed)

    def least_depth(self) -> int:
        recurrence = simple_recurrence_of(self.design)
        if self.reaches(1, self.accuracy):
            return 1
        if not (isinstance(self.design, Rules) and recurrence is not None and self._is_monotone(recurrence)):
            return self._scan()
        self.design.validate(None)
        found = self._skip_ranges(self.design, self._horizon(self.design))
        if found is not None:
            return found
        if self.accuracy != 1 and (self.limit is None or self._limit_is_enough()):
            raise self._unknown(limits.DEPTH)
        raise self._unreachable(min(self.reach, _LONG_SCAN), "no depth")

    def reaches(self, depth: int, share: sp.Expr) -> bool:
        self.design.validate(depth)
        for bits in (64, 256, 1024):
            with ctx.workprec(bits + 2 * depth.bit_length()):
                values = balls(PROBABILITIES, self.design, self.environment, depth, ctx.prec)
                rest = sum(x for action, x in enumerate(values) if action not in self.best)
                margin = arb(BallEvaluator()(1 - share) - rest)
            if margin >= 0 or margin < 0:
                return bool(margin >= 0)
        return sign_of(self._exact_share(depth) - share) >= 0

    @cached_property
    def limit(self) -> sp.Expr | None:
        """The share as D → ∞: a Float if it is numerical, and None if it is not derived or there is none."""
        if last_depth(self.design) is not None:
            return None
        try:
            verdict = optimality(self.design, self.penalties)
            values = verdict.evaluate(_LIMIT_DIGITS) if verdict.is_numerical else verdict.action_probabilities
        except Undecided:
            return None
        return sp.Add(*(values[action] for action in self.best))

    @property
    def _limit_error(self) -> float:
        return 10.0 ** (1 - _LIMIT_DIGITS) * float(self.limit) if isinstance(self.limit, sp.Float) else 1e-15

    def _limit_is_enough(self) -> bool:
        """Whether the limit shows that some depth reaches the accuracy."""
        if isinstance(self.limit, sp.Float):
            return bool(self.limit - self._limit_error > self.accuracy)
        return self.limit is not None and sign_of(self.limit - self.accuracy) > 0

    def _exact_share(self, depth: int) -> sp.Expr:
        values = exact_values(PROBABILITIES, self.design, self.environment, depth)
        return sp.Add(*(values[action] for action in self.best))

    def _missed(self, deepest: int) -> Estimate:
        """The share of the other actions, at each depth from 1 on."""
        costs = [sp.Integer(action not in self.best) for action in range(len(self.penalties))]
        return mean_costs(self.design, self.environment, [costs], deepest)

    def _missed_beyond(self, tried: int, deepest: int) -> Estimate:
        """A depth at which the automaton is not valid or not ergodic must not hide an answer before it."""
        try:
            return self.missed(deepest)
        except InvalidInput:
            if deepest == tried + 1:
                raise
        return self._missed_beyond(tried, (tried + 1 + deepest) // 2)

    def _is_monotone(self, recurrence: Recurrence) -> bool:
        """By coupling: a deeper branch keeps the walk at least as deep, where it switches no more."""
        return (
            recurrence.reflects
            and not recurrence.depends_on_depth
            and all(sojourn_at(recurrence, c) not in (None, sp.oo) for c in set(self.penalties))
            and all(is_nonincreasing(recurrence.inner.switch.xreplace({C: c})) for c in set(self.penalties))
        )

    def _horizon(self, rules: Rules) -> int:
        """No bound separates a share from its own limit, so there the expansion speaks for the deep end."""
        if self.accuracy == 1:
            return 1  # every sojourn is finite
        if self.limit is None or sign_of(self.limit - self.accuracy) != 0:
            return limits.DEPTH

        def share(sojourns: Any, _: Any) -> Any:
            return shares.action_probabilities(sojourns)[self.best[0]]

        terms = expand(rules, self.penalties, share, 2, Domain()).kept
        from_below = len(terms) < 2 or sign_of(terms[1].coefficient, {D: fmpq(limits.DEPTH)}) < 0
        stays_below = from_below and self._gaps(min(self.reach, _LONG_SCAN)).max() <= 0
        return _AT_THE_LIMIT if stays_below else limits.DEPTH

    def _skip_ranges(self, rules: Rules, horizon: int) -> int | None:
        least = self.penalties[self.best[0]]
        others = [c for c in self.penalties if c != least]

        @cache
        def sojourn(penalty: sp.Expr, depth: int) -> Any:
            return sojourn_ball(rules, penalty, depth, 64 + 2 * depth.bit_length())

        def falls_short(low: int, high: int) -> bool:
            with ctx.workprec(80 + 2 * high.bit_length()):
                own, rest = len(self.best) * sojourn(least, high), sum(sojourn(c, low) for c in others)
                return bool(own * BallEvaluator()(1 / self.accuracy - 1) < rest)

        low, width = 2, 0
        for _ in range(_MOST_RANGES):
            if low > horizon or falls_short(low, horizon):
                return None
            if falls_short(low, min(low + width, horizon)):
                low, width = low + width + 1, 2 * width + 1
            elif width:
                width //= 4
            elif self.reaches(low, self.accuracy):
                return low
            else:
                low += 1
        raise LimitExceeded(
            f"no depth below {low} is enough, and the penalties are too close to search further"
        )

    def _scan(self) -> int:
        allowed = float(sp.log(1 - self.accuracy).evalf(20)) if self.accuracy != 1 else -np.inf
        tried, work = 1, 0
        while tried < self.reach:
            missed = self._missed_beyond(tried, min(max(_GROWTH * tried, _FIRST_SCAN), self.reach))
            possible = np.flatnonzero((missed.log - missed.error).astype(float) <= allowed) + 1
            for depth in possible[possible > tried].tolist():
                if missed.log[depth - 1] + 2 * missed.error[depth - 1] < allowed:
                    return int(depth)
                if (work := work + depth) > _CLOSE_CALLS + depth:
                    raise Undecided(
                        f"undecided: no depth below {depth:,} is enough, but the share is within rounding "
                        "error of the accuracy there; ask for a little more or less"
                    )
                if self.reaches(depth, self.accuracy):
                    return int(depth)
            tried = len(missed.log)
            if tried >= min(self.reach, _LONG_SCAN) and self._has_come_to_the_limit(tried):
                raise self._unreachable(tried, f"no depth up to {tried:,}")
        raise (
            self._unreachable(tried, "no depth") if tried == last_depth(self.design) else self._unknown(tried)
        )

    def _gaps(self, deepest: int) -> Any:
        """The share less its limit at each depth; 0 where the errors of the two could account for it."""
        assert self.limit is not None
        missed, error = self.missed(deepest).plain()
        gaps = (float(1 - self.limit) - missed).astype(float)
        return np.where(np.abs(gaps) > error + self._limit_error, gaps, 0)

    def _has_come_to_the_limit(self, deepest: int) -> bool:
        """Whether the limit falls short, and the share has steadily closed in on it and is now near."""
        if self.limit is None or self._limit_is_enough() or _changes_later(self.design, deepest // _STEADY):
            return False
        gaps = np.abs(self._gaps(deepest))[deepest // _STEADY :]
        noise = 2 * self.missed(deepest).error[-1] + self._limit_error
        steady = (gaps <= np.minimum.accumulate(gaps) + noise).all()
        if self.accuracy == 1 and self.limit == 1:
            return bool(steady)
        return bool(steady and gaps[-1] + self._limit_error < _NEAR * float(self.accuracy - self.limit))

    def _unknown(self, tried: int) -> Exception:
        searched = (
            f"no depth up to {tried:,} is enough"
            if tried < 10**9
            else f"no depth up to {tried:.0e} is enough"
        )
        if self.limit is None:
            return Undecided(f"undecided: {searched}, and no limit in D is derived; ask for less")
        if self._limit_is_enough():
            return LimitExceeded(f"{searched}: a deeper one is, past the limit of this search; ask for less")
        return Undecided(
            f"undecided: {searched}; the share tends to {float(self.limit):.6g} as D → ∞, but may reach the "
            "accuracy on the way; ask for less"
        )

    def _unreachable(self, tried: int, which: str) -> Unreachable:
        """The most to be had is named only if neither the deepest depth tried nor the limit may beat it."""
        wanted = f"{which} gives the best action a share of {float(self.accuracy):.12g}"
        missed = self.missed(tried)
        tied = np.flatnonzero(missed.log - missed.error <= (missed.log + missed.error).min()) + 1
        depth, trend = int(tied[0]), ""
        if tried != last_depth(self.design):
            if self.limit is None:
                return Unreachable(wanted)
            gap, trend = self._gaps(tried)[depth - 1], f", and it tends to {float(self.limit):.6g} as D → ∞"
            if (gap > 0 and tied[-1] == tried) or _changes_later(self.design, tried):
                return Unreachable(f"{wanted}; the share may still rise past depth {tried:,}{trend}")
            if gap < 0 or (gap == 0 and not self._attains_the_limit(depth)):
                approach = f"the share only approaches {float(self.limit):.6g} as D → ∞"
                return Unreachable(f"{wanted}; {approach}", self.limit)
        most = sp.Float(float(1 - missed.plain()[0][depth - 1]), 9)
        if depth <= limits.SCANNED_DEPTH:
            with contextlib.suppress(LimitExceeded):
                most = self._exact_share(depth)
        return Unreachable(f"{wanted}; the most is {float(most):.6g}, at depth {depth}{trend}", most, depth)

    def _attains_the_limit(self, depth: int) -> bool:
        """For a depth whose share cannot be told from the limit in floats."""
        if isinstance(self.limit, sp.Float):
            return depth == 1
        return self.reaches(depth, self.limit)


def _changes_later(design: Design, depth: int) -> bool:
    """Whether a sum in the rules is not yet led by the term that leads it at the greatest depths."""
    if not isinstance(design, Rules):
        return False
    schedule, rates = design.schedule, [rate for _, rate in design.reward + design.penalty]
    formulas = sp.Tuple(*map(schedule.inner, rates), *map(schedule.final, rates))
    for node in formulas.atoms(sp.Add, sp.Min, sp.Max):
        now, later = (
            [abs(term.xreplace(dict.fromkeys((d, D), sp.Float(at))).evalf()) for term in node.args]
            for at in (depth, limits.DEPTH)
        )
        if 2 * now[later.index(max(later))] < max(now):
            return True
    return False
