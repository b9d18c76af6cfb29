"""The moves of one branch for any θ_d, with a letter for the chance of each."""

from dataclasses import replace
from functools import cached_property

import sympy as sp

from ...algebra.field import Field
from ...model.rules import SWITCH, Rules
from ...model.schedule import Schedule
from ...recurrence.recurrence import Rates, recurrence_of
from ...symbols import C, D, d, fresh_index
from ..page.letters import at, c
from .small_chain import SmallChain

CHECKED_DEPTHS = range(2, 6)
Row = dict[sp.Expr, sp.Expr]  # the chance of each target depth, where SWITCH is out of the branch


def tidy(rate: sp.Expr) -> sp.Expr:
    field = Field()
    return field.expr(field(rate), lambda factor: field.expr(factor).is_nonpositive or None)


def landing(target: sp.Expr, position: sp.Expr | int, depth: sp.Expr | int = D) -> sp.Expr:
    """Where a move from one depth ends, as far as that is known: no deeper than D, and SWITCH below 1."""
    end = at(target, position).xreplace({D: sp.S(depth)})
    return SWITCH if end.is_nonpositive else sp.S(depth) if (end - depth).is_nonnegative else end


class Rows:
    def __init__(self, rules: Rules) -> None:
        self.rules = replace(rules, schedule=Schedule())
        recurrence = recurrence_of(self.rules)
        self.recurrence = None if recurrence is None else recurrence.replaced({C: c})
        self.index = fresh_index(*(probability for _, probability in rules.reward + rules.penalty))

    def row(self, position: sp.Expr | int = d, depth: sp.Expr | int = D) -> Row:
        """The moves from one depth, with those that end alike added up."""
        found: Row = {}
        for chance, moves in ((1 - c, self.rules.reward), (c, self.rules.penalty)):
            for target, probability in moves:
                end = landing(target, position, depth)
                found[end] = found.get(end, 0) + chance * at(probability, position).xreplace({D: sp.S(depth)})
        return {end: rate for end, total in found.items() if (rate := tidy(total)) != 0}

    def leaving(self, position: sp.Expr | int = d, depth: sp.Expr | int = D) -> sp.Expr:
        """The chance that a step leaves its state."""
        return tidy(sp.Add(*(rate for end, rate in self.row(position, depth).items() if end != position)))

    @cached_property
    def rates(self) -> Rates:
        assert self.recurrence is not None
        return self.recurrence.inner.mapped(tidy)

    @cached_property
    def letters(self) -> Rates:
        """The rates by name, and 0 for a move that the rules do not have."""

        def steps(name: str, count: int) -> list[sp.Expr]:
            base = sp.IndexedBase(name)
            return [base[d]] if count == 1 else [base[d, length + 1] for length in range(count)]

        ups, downs = steps("u", len(self.rates.ups)), steps("w", len(self.rates.downs))
        names = Rates(tuple(ups), tuple(downs), *(sp.IndexedBase(name)[d] for name in ("s", "rho", "j")))
        rate_of = dict(zip(names.each(), self.rates.each(), strict=True))
        return names.mapped(lambda name: name if rate_of[name] != 0 else sp.S.Zero)

    @cached_property
    def named(self) -> dict[sp.Expr, sp.Expr]:
        return {name: x for name, x in zip(self.letters.each(), self.rates.each(), strict=True) if name != 0}

    def spelled_out(self, expr: sp.Expr, more: Row | None = None) -> sp.Expr:
        """`expr` with each letter replaced by its rate, at whatever depth it is taken."""
        named = self.named | (more or {})
        general = {x: x.base[(d, *x.indices[1:])] for x in expr.atoms(sp.Indexed)}
        return expr.xreplace({x: at(named[y], x.indices[0]) for x, y in general.items() if y in named})

    @cached_property
    def source(self) -> sp.Expr:
        """The flow into a branch, in units of ξ."""
        return self.rates.up if self.rules.entry == "neutral" else sp.S.One

    @cached_property
    def chains(self) -> list[SmallChain]:
        """One branch at each of the depths that formulas are checked at."""
        return [SmallChain(self.rules, (c,), depth) for depth in CHECKED_DEPTHS]

    @property
    def checked(self) -> str:
        """For a row of the table of checks."""
        symbols = r"$c$ and every $\theta_d$" if self.rules.uses_schedule else "$c$"
        return rf"for ${CHECKED_DEPTHS[0]}\le D\le {CHECKED_DEPTHS[-1]}$, with {symbols} symbolic"
