"""How the sojourn grows under any schedule, judged from the tail of θ_d.

Far from both ends the walk has drift v = u - w and is stopped at rate s_d. For v > 0 it reaches the deep
end with a chance of order exp(-Σ s_d / v), and then stays for about 1/s_D steps, unless walking all the way
back, at a rate of order (w/u)^D, is the likelier way out. For v < 0 the sojourn is bounded.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, NoReturn

import sympy as sp

from ..chain.ladder import Ladder
from ..errors import Undecided
from ..symbols import C, D, d, fresh_index

_X = sp.Dummy("x", positive=True)


class Growth(NamedTuple):
    """The order of T. `rank` sorts orders: exponential, stretched one, power, slower factor, logarithms."""

    rank: tuple[sp.Expr, ...]
    order: sp.Expr
    coefficient: sp.Expr | None = None  # None where the order itself is only a sum
    correction: "Growth | None" = None  # the order of the next term, where it is known


def _rank(base: sp.Expr = 1, power: sp.Expr = 0, slow: sp.Expr = 0, logs: int = 0) -> tuple[sp.Expr, ...]:
    return tuple(map(sp.sympify, (base, 0, power, slow, logs)))


BOUNDED = Growth(_rank(), sp.S.One)


def _give_up(reason: str) -> NoReturn:
    raise Undecided(f"undecided: {reason}; compute the shares at large depths with digits= instead")


def _limit(expr: sp.Expr) -> sp.Expr:
    try:
        value = sp.limit(expr.xreplace({d: _X}), _X, sp.oo)
    except (NotImplementedError, ValueError, TypeError, sp.PoleError):
        value = sp.nan
    if value.has(sp.Limit, sp.AccumBounds, sp.nan, sp.zoo, _X):
        _give_up(f"the limit of {expr} as d → ∞ was not found")
    return value


def _summable(shape: sp.Expr) -> bool:
    """Bertrand's scale: compare with 1/d, 1/(d ln d) and so on."""
    scaled, measure = shape * d, sp.log(d)
    for _ in range(3):
        if _limit(scaled) != 0:
            return False
        if _limit(sp.log(scaled) / sp.log(measure)) < -1:
            return True
        scaled, measure = scaled * measure, sp.log(measure)
    _give_up(f"whether the sum of {shape} is finite was not found")


@dataclass(frozen=True)
class Tail:
    """s_d = strength(c) · shape(d), and the limits of the other rates, as formulas in C."""

    strength: sp.Expr
    shape: sp.Expr
    up: sp.Expr
    down: sp.Expr

    @cached_property
    def weight(self) -> sp.Expr:
        """The limit of d · shape."""
        return _limit(d * self.shape)

    @cached_property
    def is_summable(self) -> bool:
        return _summable(self.shape)

    @cached_property
    def decay(self) -> sp.Expr:
        """The geometric rate at which the shape falls."""
        return sp.exp(_limit(sp.log(self.shape) / d))

    def growth(self, penalty: sp.Expr) -> Growth:
        strength, up, down = (x.xreplace({C: penalty}) for x in (self.strength, self.up, self.down))
        drift = up - down
        if strength == 0 or (penalty == 1 and drift > 0 and self.weight != sp.oo):
            _give_up(f"at c = {penalty} the tail alone does not settle the sojourn")
        if drift < 0 or self.weight == sp.oo or (self.weight > 0 and strength * self.weight > drift):
            return BOUNDED
        if self.weight > 0:
            return self._near_one_over_d(strength * self.weight / drift, strength / drift)
        power = _limit(-sp.log(self.shape) / sp.log(d))
        if drift == 0:
            if power == 2:
                _give_up("with no drift and θ_d of order 1/d², the growth is not derived")
            return Growth(_rank(power=1), D) if power > 2 else BOUNDED
        stay = 1 / self.shape.xreplace({d: D})
        if not self.is_summable:
            return Growth(_rank(1, power, -strength / drift), stay * self._reach(strength / drift))
        decay = self.decay
        if down != 0 and decay == down / up:
            _give_up("θ_d falls exactly as fast as the chance of walking back")
        if down != 0 and decay < down / up:
            return Growth(_rank(up / down), (up / down) ** D)
        return Growth(_rank(1 / decay if decay != 0 else sp.oo, power), stay)

    def exponent(self, penalty: sp.Expr) -> sp.Expr | None:
        """For a rational θ_d and an outward drift, the power of D that T's series in 1/D starts from."""
        strength, drift = (x.xreplace({C: penalty}) for x in (self.strength, self.up - self.down))
        if not (self.shape.is_rational_function(d) and drift > 0 and self.weight.is_finite):
            return None
        return (
            1 - strength * self.weight / drift if self.weight > 0 else _limit(-sp.log(self.shape) / sp.log(d))
        )

    def _reach(self, rate: sp.Expr) -> sp.Expr:
        k = fresh_index(self.shape)
        return sp.exp(-rate * sp.Sum(self.shape.xreplace({d: k}), (k, 1, D)))

    def _near_one_over_d(self, beta: sp.Expr, rate: sp.Expr) -> Growth:
        rest = sp.simplify(self.shape - self.weight / d)
        close = rest == 0 or _summable(rest * _limit(sp.sign(rest)))
        if beta < 1:
            return Growth(_rank(power=1 - beta), D ** (1 - beta) if close else D * self._reach(rate))
        if not close:
            _give_up("on the threshold, θ_d is too far from λ/d to tell")
        return Growth(_rank(logs=1), sp.log(D))

    def threshold(self) -> sp.Expr:
        """Where T stops growing, provided that from c = 0 to there a higher penalty slows its growth."""
        if self.weight == sp.oo:
            return sp.S.Zero
        drift = self.up - self.down
        margin = drift - self.strength * self.weight
        if margin.xreplace({C: sp.S.Zero}) <= 0:
            return sp.S.Zero
        if self.is_summable and self.decay > (self.down / self.up).xreplace({C: sp.S.Zero}):
            return sp.S.Zero
        # What slows the growth is a ratio of two functions linear in c, so its slope keeps one sign.
        above, below = (self.down, self.up) if self.is_summable else (self.strength, drift)
        if sp.expand(above.diff(C) * below - above * below.diff(C)) <= 0:
            return sp.S.Zero
        return min([sp.S.One, *(root for root in sp.solve(margin, C) if root >= 0)])


@lru_cache(maxsize=64)
def tail_of(ladder: Ladder) -> Tail:
    if ladder.listed is not None or ladder.depends_on_depth or not (ladder.reflects and ladder.is_plain):
        _give_up("tails are judged for a formula in d alone, with no θ_D of its own and no jumps")
    up, down, switch, _ = ladder.inner
    if switch.free_symbols - {C, d} or up.free_symbols - {C, d} or down.free_symbols - {C, d}:
        _give_up("the schedule holds symbols")
    if switch.has(sp.floor, sp.ceiling, sp.Mod):
        _give_up("the schedule is not smooth")
    strength, shape = sp.factor_terms(switch).as_independent(d, as_Add=False)
    if strength.xreplace({C: sp.S.Half}) < 0:
        strength, shape = -strength, -shape
    if shape.has(C) or not shape.has(d):
        _give_up("the switching rate is not a function of c times one of d")
    ends = []
    for rate in (up, down):
        # A rate is linear in the penalty, so its two extremes give its limit for every penalty.
        extremes = [rate.xreplace({C: sp.Integer(c)}) for c in (0, 1)]
        rewarded, penalised = limits = [_limit(extreme) for extreme in extremes]
        if not all(_limit((x - end) / shape).is_finite for x, end in zip(extremes, limits, strict=True)):
            _give_up("the moves settle more slowly than θ_d falls")
        ends.append((1 - C) * rewarded + C * penalised)
    return Tail(strength, shape, *ends)
