"""The least depth at which the best actions get a given share.

The share need not be monotone in D, so it is never bisected. Each sojourn is, where switching gets no
likelier with depth; that bounds the share over a whole range of depths, and ranges that fall short are
skipped. Without that, or without a closed form, every depth is tried in turn.
"""

from functools import cache
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, ctx

from .. import limits
from ..algebra.balls import BallEvaluator, sign_of
from ..asymptotics.expand import expand
from ..asymptotics.region import Region
from ..chain import shares
from ..chain.ladder import Ladder, ladder_of
from ..closed_form.sojourn import sojourn_at
from ..errors import LimitExceeded, Undecided, Unreachable
from ..model.design import Design
from ..model.environment import Environment, Penalties, best_actions
from ..model.rules import Rules
from ..model.tables import Fixed
from ..model.validity import is_nonincreasing
from ..numeric.sojourn import sojourn_ball
from ..solve.digits import balls, require_numbers
from ..solve.exact import exact_values
from ..solve.quantities import PROBABILITIES
from ..solve.sweep import sweep_values
from ..symbols import C, D
from .optimality import optimality

_MOST_RANGES = 100_000
_AT_THE_LIMIT = 512
_DEEPEST_SWEPT = 10**6
_FLOAT_SLACK = 1e-10


class Search:
    def __init__(self, design: Design, penalties: Penalties, accuracy: sp.Expr) -> None:
        require_numbers(design, Environment((penalties,)))
        self.design, self.penalties, self.accuracy = design, penalties, accuracy
        self.environment, self.best = Environment((penalties,)), best_actions(penalties)

    def least_depth(self) -> int:
        ladder = ladder_of(self.design)
        if self.reaches(1):
            return 1
        if isinstance(self.design, Rules) and ladder is not None and self._is_monotone(ladder):
            self.design.validate(None)
            horizon = self._horizon_with_formula(ladder)
            found = self._skip_ranges(self.design, horizon)
        else:
            horizon = self._horizon_of_scan(ladder)
            found = self._scan(horizon)
        if found is None:
            raise self._failure(horizon, ladder)
        return found

    def exact_share(self, depth: int) -> sp.Expr:
        values = exact_values(PROBABILITIES, self.design, self.environment, depth)
        return sp.Add(*(values[action] for action in self.best))

    def reaches(self, depth: int) -> bool:
        self.design.validate(depth)
        for bits in (64, 256, 1024):
            with ctx.workprec(bits + 2 * depth.bit_length()):
                values = balls(PROBABILITIES, self.design, self.environment, depth, ctx.prec)
                rest = sum(x for action, x in enumerate(values) if action not in self.best)
                margin = arb(BallEvaluator()(1 - self.accuracy) - rest)
            if margin >= 0 or margin < 0:
                return bool(margin >= 0)
        return sign_of(self.exact_share(depth) - self.accuracy) >= 0

    def limit(self) -> sp.Expr:
        verdict = optimality(self.design, self.penalties)
        values = verdict.evaluate(6) if verdict.is_numerical else verdict.action_probabilities
        return sp.Add(*(values[action] for action in self.best))

    def _is_monotone(self, ladder: Ladder) -> bool:
        """By coupling: a deeper branch keeps the walk at least as deep, where it switches no more."""
        return (
            ladder.reflects
            and not ladder.depends_on_depth
            and all(sojourn_at(ladder, c) not in (None, sp.oo) for c in set(self.penalties))
            and all(is_nonincreasing(ladder.inner.switch.xreplace({C: c})) for c in set(self.penalties))
        )

    def _horizon_with_formula(self, ladder: Ladder) -> int:
        """No bound separates a share from its own limit, so there the expansion speaks for the deep end."""
        if self.accuracy == 1:
            return 1
        if sign_of(self.limit() - self.accuracy) != 0:
            return limits.DEPTH

        def share(sojourns: Any, _: Any) -> Any:
            return shares.action_probabilities(sojourns)[self.best[0]]

        terms, _ = expand(ladder, self.penalties, share, 2, Region())
        from_below = len(terms) < 2 or terms[1].expr().subs(D, 10**3).evalf() < 0
        return _AT_THE_LIMIT if from_below else limits.DEPTH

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
            elif self.reaches(low):
                return low
            else:
                low += 1
        raise LimitExceeded(
            f"no depth below {low} is enough, and the penalties are too close to search further"
        )

    def _horizon_of_scan(self, ladder: Ladder | None) -> int:
        if isinstance(self.design, Fixed):
            return 1
        quick = ladder is not None and ladder.is_plain and not ladder.depends_on_depth
        horizon = _DEEPEST_SWEPT if quick else limits.SCANNED_DEPTH
        return horizon if ladder is None or ladder.listed is None else min(horizon, len(ladder.listed))

    def float_shares(self, depths: Any) -> Any:
        c = [float(penalty) for penalty in self.penalties]
        return sweep_values(PROBABILITIES, self.design, c, depths)[self.best].sum(axis=0)

    def _scan(self, horizon: int) -> int | None:
        low = 2
        while low <= horizon and self.accuracy != 1:
            depths = np.arange(low, min(2 * low + 16, horizon + 1))
            candidates = depths[self.float_shares(depths) >= float(self.accuracy) - _FLOAT_SLACK]
            for tried, depth in enumerate(candidates.tolist()):
                if self.reaches(depth):
                    return int(depth)
                if tried == limits.SCANNED_DEPTH:
                    raise Undecided(
                        f"undecided: from depth {candidates[0]} the share stays just below the accuracy"
                    )
            low = int(depths[-1]) + 1
        return None

    def _failure(self, horizon: int, ladder: Ladder | None) -> Exception:
        finite = isinstance(self.design, Fixed) or (ladder is not None and ladder.listed is not None)
        try:
            limit = sp.S.Zero if finite else self.limit()
        except Undecided:
            return Undecided(f"undecided: no depth up to {horizon:,} is enough, and no limit in D is derived")
        if (limit - self.accuracy).evalf(8) > 0:
            return LimitExceeded(
                f"the least depth is past {horizon:.0e}, the limit of this search; ask for less"
            )
        depths = np.arange(1, min(max(horizon, 1 if finite else 64), limits.SCANNED_DEPTH) + 1)
        values = self.float_shares(depths)
        wanted = f"no depth gives the best action a share of {float(self.accuracy):.12g}"
        slack = 1e-5 if limit.is_Float else _FLOAT_SLACK
        if values.max() < float(limit) + slack and abs(values[0] - values[-1]) > _FLOAT_SLACK:
            return Unreachable(f"{wanted}; the share only approaches {float(limit):.6g} as D → ∞", limit)
        depth = int(np.flatnonzero(values >= values.max() - 1e-13)[0]) + 1
        try:
            most = self.exact_share(depth)
        except LimitExceeded:
            most = sp.Float(values.max(), 11)
        return Unreachable(f"{wanted}; the most is {values.max():.6g}, at depth {depth}", most, depth)
