"""Appendix D: the thresholds of the whole family."""

from typing import Any

import sympy as sp

from .. import plot
from ..automata.catalogue import PSAFA, ambivalent, fan, optimistic
from ..automata.functions import sweep
from ..closed_form.equation import Equation
from ..derivation.chapter import EXACT, NUMERICAL, PROVED, Chapter, general_case, same
from ..model.reading.expressions import parse
from ..report.typeset.blocks import SOJOURN, Math, Table, say
from ..solve.in_depth import require_simple_recurrence
from ..symbols import C, D, d

c, weight, offset, m, down, ignored = sp.symbols("c lambda a m y rho")
_SCHEDULES = ("1/4", "1/sqrt(d)", "1/d", "1/(2*d)", "1/((d+2)*log(d+2))", "1/d**2", "2**(-d)")
_MIXES = [("1/5", "3/5", "1/d"), ("1/2", "1/4", "2/(d+3)"), ("0", "1", "1/(2*d)")]


def spectrum(theta: Any = None, theta_last: Any = None) -> Chapter:
    chapter = Chapter("appendix-d", "Appendix D: the spectrum of thresholds")
    chapter.say(
        r"""The paper conjectures a whole spectrum of automata between its three. Let a penalty that does not
        switch go deeper, stay or go shallower with fixed probabilities, and let $m$ be its mean move: $1$,
        $0$ and $-1$ give the Optimistic, Ambivalent and Pessimistic automata. Let
        $\theta_d=\lambda/(d+a)$."""
    )
    _threshold(chapter)
    _closed_forms(chapter)
    _other_schedules(chapter)
    return chapter


def _threshold(chapter: Chapter) -> None:
    chapter.section("The threshold")
    family = fan(m + down, down, weight / (d + offset))
    equation = Equation(require_simple_recurrence(family.design), {C: c})
    assert equation.particular is not None
    up, back, switch = map(equation.expr, equation.rates.birth_death)
    drift = equation.expr(equation.drift)
    shift = equation.expr(-equation.particular * equation.drift - equation.d)
    chapter.say(r"As in Appendices A to C, one function has a constant mean change: $f$ = @, with", d + shift)
    chapter.show(r"\kappa", drift)
    chapter.say(
        r"""Where the walk drifts outward, the homogeneous equation has a solution of order $D^\beta$, and the
        sojourn is a constant plus a term of order $D^{1-\beta}$, where"""
    )
    beta = sp.factor(sp.limit(d * switch / (up - back), d, sp.oo))
    chapter.show(sp.Symbol("beta"), equation.expr(equation.field(beta)))
    chapter.say(
        r"So the sojourn is unbounded, and falls in order as $c$ rises, until $\beta=1$ and $\kappa=0$:"
    )
    edge = family.threshold()
    root = next(x for x in (edge.args if isinstance(edge, sp.Min) else [edge]) if x != 1)
    chapter.show("c^*", root)
    chapter.check(
        PROVED,
        [
            same(up - back - switch * (d + shift), drift),
            same(drift.subs(c, root), 0),
            same(beta.subs(c, root), 1),
        ],
        r"""the mean change is $\kappa$ identically, and $\kappa=0$ and $\beta=1$ at $c^*$, which holds
        neither $a$ nor the chance of staying. A value of 1 or more means every environment.""",
    )
    outcomes = []
    for mix in _MIXES:
        automaton = fan(*mix)
        below, above = (automaton.threshold() + side * sp.Rational(1, 50) for side in (-1, 1))
        growth = [automaton.sojourn(x, 10**60, 10) / automaton.sojourn(x, 10**30, 10) for x in (below, above)]
        outcomes += [growth[0] > 10, growth[1] < 1.01]
    chapter.check(
        NUMERICAL,
        outcomes,
        r"""for three mixes, the sojourn grows more than tenfold from $D=10^{30}$ to $10^{60}$ at $c^*-1/50$,
        and by less than 1% at $c^*+1/50$.""",
    )
    chapter.figure(
        "spectrum", lambda ax: plot.threshold_spectrum(ax=ax), "The threshold against the mean move."
    )
    chapter.say(
        r"""Taking a share $\rho$ of the penalties as rewards puts $(1-\rho)c$ in the place of $c$. To be
        $\varepsilon$-optimal in every environment, an automaton must therefore ignore at least"""
    )
    chapter.show(ignored, (1 / root - 1) * root)
    named = [make() for make in PSAFA.values()]
    rows = tuple((a.name, a.threshold(), a.share_to_ignore()) for a in named)
    chapter.blocks.append(
        Table(("automaton", Math("c^*", "c*"), "share to ignore"), rows, say(r"With $\theta_d=1/d$."))
    )
    chapter.check(
        EXACT,
        (make(ignore=make().share_to_ignore()).threshold() == 1 for make in PSAFA.values()),
        "each of the three, derived again with that share ignored, has the threshold 1.",
    )


def _closed_forms(chapter: Chapter) -> None:
    chapter.section("Closed forms")
    point = {weight: sp.Rational(3, 2), offset: sp.Rational(2, 3), c: sp.Rational(2, 7)}
    outcomes = []
    for make in (ambivalent, optimistic):
        automaton = make(weight / (d + offset))
        formula = general_case(automaton.sojourn(c, D))
        chapter.say("For the @ automaton, away from the threshold,", automaton.name)
        chapter.show(SOJOURN, formula)
        outcomes += [same(formula.subs(D, n), automaton.sojourn(c, n)) for n in (1, 2, 3)]
        outcomes.append(
            formula.subs(point).subs(D, 40) == make((weight / (d + offset)).subs(point)).sojourn(point[c], 40)
        )
    chapter.check(
        EXACT,
        outcomes,
        r"both equal the eliminated chain, in symbols for $D\le 3$ and at one point for $D=40$.",
    )
    chapter.say(
        r"""With steps both ways the sojourn is a ratio of combinations of two hypergeometric functions, which
        reduces to one terminating series when $\theta_1=1$. For any mix with $\theta_d=1/d$ and $c>c^*$,"""
    )
    mixed = fan(m + down, down)
    limit = mixed.expansion(c, 1, of="sojourn", near={c: "0.45", m: "-0.5", down: "0.75"}).as_expr()
    chapter.show(SOJOURN, limit, relation="->")
    values = [
        (sp.Rational(x), sp.Rational(y), sp.Rational(4, 5))
        for x, y in (("0", "1"), ("1/5", "3/5"), ("1/4", "1/4"))
    ]
    chapter.check(
        NUMERICAL,
        (abs(fan(x, y).sojourn(p, 10**30, 30) - limit.subs({m: x - y, c: p})) < 1e-25 for x, y, p in values),
        r"to 25 digits at $D=10^{30}$ and $c=4/5$, for three mixes.",
    )


def _other_schedules(chapter: Chapter) -> None:
    chapter.section("Other schedules")
    chapter.say(
        r"""With outward drift $v$, a stay reaches the deep end with a chance of order $\exp(-(c/v)\sum_{d\le
        D}\theta_d)$ and then lasts about $1/\theta_D$ steps. If $\theta_d$ falls more slowly than $1/d$, the
        first factor wins and the sojourn is bounded. If $\sum\theta_d$ is finite, two outward branches have
        sojourns of one order, unless walking all the way back is the likelier way out. In between, where the
        sum diverges but $d\theta_d\to0$, the better action always wins. This is an argument from orders of
        size, not a symbolic proof. A threshold of 0 says that no bound on the least penalty alone is
        enough."""
    )
    automata = [[make(schedule) for make in PSAFA.values()] for schedule in _SCHEDULES]
    rows = tuple(
        (parse(text), *(a.threshold() for a in row)) for text, row in zip(_SCHEDULES, automata, strict=True)
    )
    header = (Math(r"\theta_d", "θ_d"), *(a.name for a in automata[0]))
    chapter.blocks.append(Table(header, rows, say("The threshold by schedule.")))
    values = [(a, sweep(a, "omega", (0.15, 0.3), [1_000, 4_000])) for row in automata for a in row]
    chapter.check(
        NUMERICAL,
        ((deeper > 1.01 * shallower) == (a.threshold() > 0) for a, (shallower, deeper) in values),
        r"""at $c=(0.15,\,0.3)$, $\Omega_D$ gains over 1% from $D=1000$ to $4000$ in just those cases whose
        threshold is positive.""",
    )
