"""The limit of an automaton's behaviour as D → ∞."""

from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from ..algebra.balls import sign_of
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
from ..solve.digits import require_numbers
from ..solve.exact import exact_values
from ..solve.quantities import PROBABILITIES
from ..typeset.blocks import PENALTY, Blocks, Equation, Math, Terms, say
from ..typeset.display import Displayable
from .limit_constant import NumericalLimit
from .tails import Growth, tail_of

_SHOWN_DIGITS = 8


@dataclass(frozen=True, repr=False)
class Optimality(Displayable):
    """The verdict on an automaton in one environment, as D → ∞.

    `action_probabilities` and `expected_penalty` are limits. `growth` is the leading behaviour of the odds
    of a best action against the likeliest other (its order only, if the constant is numerical). `rate` bounds
    the order at which M nears its limit, and is None where that is not derived.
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
        """Whether the limits hold a constant that is computed numerically; `sympy.N` gives its digits."""
        return any(share.has(NumericalLimit) for share in self.action_probabilities)

    @cached_property
    def expedient(self) -> bool:
        """Whether the limit of M is below that of pure chance."""
        gain = sp.Add(*self.penalties) / len(self.penalties) - self.expected_penalty
        return bool(gain.evalf(3) > 0) if self.is_numerical else sign_of(gain) > 0

    def blocks(self) -> Blocks:
        verdict = {
            (True, True): "expedient and ε-optimal",
            (True, False): "expedient, but not ε-optimal",
            (False, True): "ε-optimal, but only as pure chance is",
            (False, False): "neither expedient nor ε-optimal",
        }[self.expedient, self.epsilon_optimal]
        limits = [*self.action_probabilities, self.expected_penalty]
        if self.is_numerical:
            limits = [x if x.is_Rational else x.evalf(_SHOWN_DIGITS) for x in limits]
        note = " The limits are computed numerically." if self.is_numerical else ""
        return [
            say("@", f"The automaton is {verdict}. {self.reason}{note}"),
            Equation(Math("p", "p"), sp.ImmutableMatrix([limits[:-1]]), "->"),
            Equation(PENALTY, Terms((limits[-1],), self.rate))
            if self.rate
            else Equation(PENALTY, limits[-1], "->"),
        ]


def growth_of(ladder: Ladder, penalty: sp.Expr) -> Growth | None:
    """The leading behaviour of T; None if T is infinite."""
    formula = sojourn_at(ladder, penalty)
    if formula is sp.oo:
        return None
    if formula is None:
        return tail_of(ladder).growth(penalty)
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
    growths = {c: growth_of(ladder, c) for c in dict.fromkeys(penalties)}
    trap = trapping_action([growths[c] for c in penalties])
    if trap is not None:
        shares = tuple(sp.Integer(action == trap) for action in range(len(penalties)))
        reason = f"Once it takes action {trap + 1} it can be trapped there, at any depth."
        return Optimality(
            penalties, trap in best, shares, sp.oo if trap in best else sp.S.Zero, sp.S.Zero, reason
        )
    return _from_growths(design, penalties, {c: growth for c, growth in growths.items() if growth})


def _from_growths(rules: Rules, penalties: Penalties, growths: dict[sp.Expr, Growth]) -> Optimality:
    least, top = min(penalties), max(growth.rank for growth in growths.values())
    leaders = sorted(c for c, growth in growths.items() if growth.rank == top)
    exact = all(growths[c].coefficient is not None for c in leaders)
    weights = {c: growths[c].coefficient if exact else NumericalLimit(rules, c, leaders[0]) for c in leaders}
    if not exact or len(leaders) == 1:
        weights[leaders[0]] = sp.S.One
    total = sp.Add(*(weights.get(c, 0) for c in penalties))
    shares = tuple(weights.get(c, sp.S.Zero) / total for c in penalties)
    if len(growths) == 1:
        return Optimality(penalties, True, shares, sp.S.One, sp.S.Zero, "Every action has the same penalty.")
    rival = max((c for c in sorted(growths) if c != least), key=lambda c: growths[c].rank)
    own, other = growths[least], growths[rival]
    growth = sp.powsimp(own.order / other.order)
    if own.coefficient is not None and other.coefficient is not None:
        growth *= own.coefficient / other.coefficient
    if leaders == [least]:
        reason = f"A stay with the best action lasts of order {own.order}, and one with any other at most of order {other.order}."
        return Optimality(penalties, True, shares, growth, sp.powsimp(other.order / own.order), reason)
    reason = f"A stay with the penalty {rival} lasts of order {other.order}, no less than one with the best action, of order {own.order}."
    # What fades last is a correction to a leading sojourn, or a whole sojourn that falls behind.
    fading = [each.correction if c in leaders else each for c, each in growths.items()]
    known = [each for each in fading if each is not None]
    slowest = (
        max(known, key=lambda each: each.rank).order / growths[leaders[0]].order if known == fading else None
    )
    return Optimality(penalties, False, shares, growth, slowest, reason)


def _without_depth(design: Design, penalties: Penalties, best: list[int]) -> Optimality:
    shares = exact_values(PROBABILITIES, design, Environment((penalties,)), 1)
    others = [share for action, share in enumerate(shares) if action not in best]
    rival = max(others, default=sp.S.Zero)
    growth = shares[best[0]] / rival if rival != 0 else sp.oo
    reason = "It has no depth, so its limits are its values."
    return Optimality(penalties, rival == 0, tuple(shares), growth, sp.S.Zero, reason)
