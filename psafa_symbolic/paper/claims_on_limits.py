"""The paper's claims about large depth and about other automata. The formulas typed here are the claims."""

from collections.abc import Callable, Iterator

import sympy as sp

from ..asymptotics.regimes import Regimes
from ..automata.automaton import Automaton
from ..automata.catalogue import ambivalent, krinsky, optimistic, pessimistic
from ..derivation.chapter import same
from ..report.typeset.blocks import say
from ..symbols import D
from .changing import EXAMPLE, champions, comparisons, psafa_wins
from .finding import Finding, verdict

u, v = sp.symbols("c_u c_v")


def claims_on_limits() -> Iterator[Finding]:
    yield _ambivalent_regimes()
    yield _needs_a_penalty_below(ambivalent, sp.Rational(1, 2))
    yield _optimistic_is_universal()
    yield _pessimistic_regimes()
    yield _needs_a_penalty_below(pessimistic, sp.Rational(1, 3))
    yield _ignoring_penalties()
    yield _novelty()
    yield _adaptivity()


def _exponent(table: Regimes, *point: str) -> sp.Expr:
    leading = table.at(*point).as_expr()
    return sp.cancel(sp.powsimp(D * leading.diff(D) / leading))


def _ambivalent_regimes() -> Finding:
    table = ambivalent().regimes()
    limit = table.at("0.6", "0.7").as_expr()
    b_u, b_v = u / (1 - u), v / (1 - v)
    powers = same(_exponent(table, "0.1", "0.2"), b_v - b_u) and same(_exponent(table, "0.1", "0.7"), 1 - b_u)
    diverges = ambivalent().optimality(("0.1", "0.5")).epsilon_optimal  # the regime between those two
    return Finding(
        "Ambivalent limits",
        say(
            r"""$\Omega_D$ diverges when $c_u<1/2$, and tends to $(2c_v-1)/(2c_u-1)$ when both penalties
            exceed $1/2$."""
        ),
        verdict(powers and diverges and same(limit, (2 * v - 1) / (2 * u - 1))),
        say(r"Derived in Appendix A: the exponents are $b_v-b_u$ and $1-b_u$, and the limit is @.", limit),
        "print(ps.ambivalent().regimes())",
        inferred=True,
    )


def _needs_a_penalty_below(make: Callable[[], Automaton], claimed: sp.Expr) -> Finding:
    automaton = make()
    boundary = automaton.optimality((claimed, sp.Rational(3, 4)))
    return Finding(
        f"{automaton.name} threshold",
        say(
            r"The @ automaton is $\varepsilon$-optimal only if some penalty is below @.",
            automaton.name,
            claimed,
        ),
        verdict(automaton.threshold() == claimed, not boundary.epsilon_optimal),
        say(
            r"""The derived threshold is @. With the penalties @ and $3/4$, exactly on it, $\Omega_D$ behaves
            as @.""",
            automaton.threshold(),
            claimed,
            boundary.growth,
        ),
        f'print(ps.{make.__name__}().optimality(("{claimed}", "3/4")))',
        inferred=True,
    )


def _optimistic_is_universal() -> Finding:
    power = _exponent(optimistic().regimes(), "0.1", "0.2")
    return Finding(
        "Optimistic universality",
        say(r"The Optimistic automaton is $\varepsilon$-optimal whenever $c_u<c_v$."),
        verdict(optimistic().threshold() == 1, optimistic().optimality(("0.99", 1)).epsilon_optimal),
        say(
            r"""Derived in Appendix B: $\Omega_D$ is of order @. That can be slow: at $c=(0.6,\,0.7)$ a share
            of 99% first comes at depth @.""",
            D**power,
            sp.Integer(optimistic().min_depth(("0.6", "0.7"), "0.99")),
        ),
        "print(ps.optimistic().regimes())",
        inferred=True,
    )


def _pessimistic_regimes() -> Finding:
    table = pessimistic().regimes()
    g_u, g_v = u / (1 - 2 * u), v / (1 - 2 * v)
    powers = [same(_exponent(table, "0.1", "0.2"), g_v - g_u)]
    powers += [same(_exponent(table, "0.1", worse), 1 - g_u) for worse in ("0.4", "0.5", "0.7")]
    finite = [("0.4", "0.45"), ("0.4", "0.5"), ("0.4", "0.7"), ("0.5", "0.7"), ("0.6", "0.7")]
    return Finding(
        "Pessimistic limits",
        say(
            r"""$\Omega_D$ grows with the exponent $b'_v-b'_u$ when both penalties are below $1/3$, with
            $1-b'_u$ when only $c_u$ is, and has a finite limit when both are above."""
        ),
        verdict(all(powers) and not any(table.at(*point).as_expr().has(D, sp.oo) for point in finite)),
        say(
            r"""Derived in Appendix C, reading the paper's $b'$, whose definition our copy lacks, as
            $g=c/(1-2c)$. The limit is @.""",
            table.at("0.6", "0.7").as_expr(),
        ),
        "print(ps.pessimistic().regimes())",
        inferred=True,
    )


def _ignoring_penalties() -> Finding:
    edges = ambivalent(ignore="1/2").threshold(), pessimistic(ignore="2/3").threshold()
    return Finding(
        "Ignoring penalties",
        say(
            r"""Ignoring half of the penalties makes the Ambivalent automaton universal, and two thirds the
            Pessimistic."""
        ),
        verdict(edges == (1, 1)),
        say(
            "The thresholds derived with those shares ignored are @ and @. Appendix D has the general rule.",
            *edges,
        ),
        'print(ps.pessimistic(ignore="2/3").threshold())',
        inferred=True,
    )


def _novelty() -> Finding:
    (row,) = krinsky().regimes()
    return Finding(
        "Novelty",
        say(r"No earlier automaton is $\varepsilon$-optimal everywhere without altering the penalties."),
        verdict(krinsky().threshold() != 1),
        say(
            r"""Krinsky's automaton, which the paper cites, has the threshold @ and $\Omega_D$ = @. This takes
            its usual rules: a reward goes to the last depth, and a penalty one shallower. The Optimistic
            automaton does reach universality by another route, with a chance of switching in every state.""",
            krinsky().threshold(),
            row.as_expr(),
        ),
        "print(ps.krinsky().optimality((0.8, 0.9)))",
    )


def _adaptivity() -> Finding:
    wins, count = len(psafa_wins()), len(comparisons())
    ours, classical = champions(comparisons()[EXAMPLE])
    return Finding(
        "Adaptivity",
        say(
            r"""The PSAFA adapts better than classical automata. The paper offers this as a belief, to be
            tested later."""
        ),
        verdict(2 * wins > count),
        say(
            r"""We read it as a lower expected penalty, with each automaton at its best depth, when two
            penalties swap at random. That is so in @ of the @ environments of Appendix E. At $c=(0.2,\,0.6)$
            and $\delta=0.01$ the best PSAFA has @ and @ has @. Other readings are kinder: Appendix E also
            measures the cost of a badly chosen depth.""",
            str(wins),
            str(count),
            sp.Float(ours.best.expected_penalty, 4),
            classical.automaton.name,
            sp.Float(classical.best.expected_penalty, 4),
        ),
        "print(ps.compare(ps.switching((0.2, 0.6), 0.01)))",
        inferred=True,
    )
