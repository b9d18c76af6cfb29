"""The limit of an automaton's behaviour as D → ∞."""

from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from ..algebra.balls import bits_for, digits_of, sign_of
from ..asymptotics.expand import Order, expand
from ..asymptotics.functions import LOG
from ..asymptotics.region import Region
from ..chain.ladder import Ladder, ladder_of
from ..chain.shares import trapping_action
from ..closed_form.sojourn import sojourn_at
from ..errors import Undecided
from ..model.design import Design
from ..model.environment import Environment, Penalties, best_actions
from ..model.rules import Rules
from ..model.tables import Fixed
from ..progress import tracked
from ..reading.values import read_digits
from ..solve.digits import require_numbers
from ..solve.exact import exact_values
from ..solve.quantities import PROBABILITIES
from ..typeset.blocks import PENALTY, Blocks, Equation, Math, Terms, say
from ..typeset.display import Displayable
from .limit_constant import NumericalLimit
from .tails import Growth, tail_of

_SHOWN_DIGITS = 5


@dataclass(frozen=True, repr=False)
class Optimality(Displayable):
    """The verdict on an automaton in one environment, as D → ∞.

    `action_probabilities` and `expected_penalty` are limits. `growth` is the leading behaviour of the odds
    of a best action against the likeliest other (its order alone, if that holds a sum). `rate` bounds the
    order at which M nears its limit, and is None where that is not derived.
    """

    penalties: Penalties
    epsilon_optimal: bool
    action_probabilities: tuple[sp.Expr, ...]
    growth: sp.Expr
    rate: sp.Expr | None
    reason: str

    @property
    def expected_penalty(self) -> sp.Expr:
        return sp.Add(*map(sp.Mul, self.penalties, self.action_probabilities))

    @property
    def is_numerical(self) -> bool:
        """Whether the limits hold a constant that is computed numerically; `evaluate` gives digits."""
        return any(share.has(NumericalLimit) for share in self.action_probabilities)

    def evaluate(self, digits: int = 15) -> tuple[sp.Expr, ...]:
        """The limits of p_1, ..., p_r and then of M, as Floats."""
        places = read_digits(digits)
        limits = (*self.action_probabilities, self.expected_penalty)
        constants = {x: x._eval_evalf(bits_for(places) + 6) for x in sp.Tuple(*limits).atoms(NumericalLimit)}
        return tuple(digits_of(limit.xreplace(constants), places) for limit in limits)

    @cached_property
    def expedient(self) -> bool:
        """Whether the limit of M is below that of pure chance."""
        chance = sp.Add(*self.penalties) / len(self.penalties)
        if not self.is_numerical:
            return sign_of(chance - self.expected_penalty) > 0
        for digits in (4, 8, 16, 32):
            gain = 1 - self.evaluate(digits)[-1] / chance
            if abs(gain) > 10.0 ** (2 - digits):
                return bool(gain > 0)
        raise Undecided("undecided: the limit of M cannot be told from that of pure chance")

    def blocks(self) -> Blocks:
        verdict = {
            (True, True): "expedient and ε-optimal",
            (True, False): "expedient, but not ε-optimal",
            (False, True): "ε-optimal, but only as pure chance is",
            (False, False): "neither expedient nor ε-optimal",
        }[self.expedient, self.epsilon_optimal]
        limits = [*self.action_probabilities, self.expected_penalty]
        if self.is_numerical:
            limits = list(self.evaluate(_SHOWN_DIGITS))
        note = " The limits are computed numerically." if self.is_numerical else ""
        return [
            say("@", f"The automaton is {verdict}. {self.reason}{note}"),
            Equation(Math("p", "p"), sp.ImmutableMatrix([limits[:-1]]), "->"),
            Equation(PENALTY, Terms((limits[-1],), self.rate))
            if self.rate
            else Equation(PENALTY, limits[-1], "->"),
        ]


def growth_of(rules: Rules, ladder: Ladder, penalty: sp.Expr) -> Growth | None:
    """The leading behaviour of T; None if T is infinite."""
    formula = sojourn_at(ladder, penalty)
    if formula is sp.oo:
        return None
    if formula is None:
        tail = tail_of(ladder)
        growth = tail.growth(penalty)
        if growth.order.has(sp.Sum):
            return growth
        # A power law of the tail's own, other than the bounded or the 1/θ_D one, is left to doubling.
        exponent = tail.exponent(penalty) if growth.order == 1 or tail.is_summable else None
        return growth._replace(coefficient=NumericalLimit(rules, penalty, growth.order, exponent))
    (term,), omitted = expand(ladder, [penalty], lambda sojourns, c: sojourns[0], 1, Region())
    correction = Growth(_rank(omitted[0]), omitted[0].expr()) if omitted else Growth((sp.S.Zero,), sp.S.Zero)
    return Growth(_rank(term.order), term.order.expr(), term.coefficient / LOG**term.order.logs, correction)


def _rank(order: Order) -> tuple[sp.Expr, ...]:
    base, stretch, power = order.scale.rank
    return tuple(map(sp.Rational, (base, stretch, power, 0, order.logs)))


def optimality(design: Design, penalties: Penalties) -> Optimality:
    require_numbers(design, Environment((penalties,)))
    best, ladder = best_actions(penalties), ladder_of(design)
    if isinstance(design, Fixed):
        return _without_depth(design, penalties, best)
    if ladder is None or not isinstance(design, Rules):
        raise Undecided("undecided: limits in D are derived only for rules whose moves are those of a ladder")
    growths = {
        c: growth_of(design, ladder, c) for c in tracked(sorted(set(penalties)), "Judging each penalty")
    }
    trap = trapping_action([growths[c] for c in penalties])
    if trap is not None:
        shares = tuple(sp.Integer(action == trap) for action in range(len(penalties)))
        reason = f"Once it takes action {trap + 1} it can be trapped there, at any depth."
        return Optimality(
            penalties, trap in best, shares, sp.oo if trap in best else sp.S.Zero, sp.S.Zero, reason
        )
    return _from_growths(penalties, {c: growth for c, growth in growths.items() if growth})


def _from_growths(penalties: Penalties, growths: dict[sp.Expr, Growth]) -> Optimality:
    least, top = min(penalties), max(growth.rank for growth in growths.values())
    leaders = sorted(c for c, growth in growths.items() if growth.rank == top)
    weights = {c: growths[c].coefficient if len(leaders) > 1 else sp.S.One for c in leaders}
    if None in weights.values():
        raise Undecided("undecided: two sojourns grow alike, and their constants are not derived")
    total = sp.Add(*(weights.get(c, 0) for c in penalties))
    shares = tuple(weights.get(c, sp.S.Zero) / total for c in penalties)
    if len(growths) == 1:
        return Optimality(penalties, True, shares, sp.S.One, sp.S.Zero, "Every action has the same penalty.")
    rival = max((c for c in sorted(growths) if c != least), key=lambda c: growths[c].rank)
    own, other = growths[least], growths[rival]
    odds = growth = sp.powsimp(own.order / other.order)
    if own.coefficient is not None and other.coefficient is not None:
        growth *= own.coefficient / other.coefficient
    stay = f"The stay with the best action is {_size(own)}"
    if leaders == [least]:
        reason = f"{stay}, and outgrows the longest other stay, which is {_size(other)}."
        return Optimality(penalties, True, shares, growth, 1 / odds, reason)
    reason = f"{stay}, and does not outgrow the stay at the penalty {rival}, which is {_size(other)}."
    # What fades last is a correction to a leading sojourn, or a whole sojourn that falls behind.
    fading = [each.correction if c in leaders else each for c, each in growths.items()]
    known = [each for each in fading if each is not None]
    slowest = max(known, key=lambda each: each.rank).order if len(known) == len(fading) else None
    rate = None if slowest is None else slowest / growths[leaders[0]].order
    return Optimality(penalties, False, shares, growth, rate, reason)


def _size(growth: Growth) -> str:
    return "bounded" if growth.order == 1 else f"of order {growth.order}"


def _without_depth(design: Design, penalties: Penalties, best: list[int]) -> Optimality:
    shares = exact_values(PROBABILITIES, design, Environment((penalties,)), 1)
    others = [share for action, share in enumerate(shares) if action not in best]
    rival = max(others, default=sp.S.Zero)
    growth = shares[best[0]] / rival if rival != 0 else sp.oo
    reason = "It has no depth, so its limits are its values."
    return Optimality(penalties, rival == 0, tuple(shares), growth, sp.S.Zero, reason)
