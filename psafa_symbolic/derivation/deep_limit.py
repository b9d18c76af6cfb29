"""The end of an appendix: expansions as D → ∞, and a table against mpmath."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import combinations

import mpmath
import sympy as sp
from flint import fmpq

from ..algebra.balls import digits_of
from ..asymptotics.expansion import Expansion
from ..asymptotics.regimes import Regimes
from ..checks.agreement import agreeing_digits, mpmath_values
from ..model.environment import read_environment
from ..report.asymptotics import equation_of
from ..report.presenter import present
from ..report.typeset.blocks import Math, Table, say
from ..symbols import D
from .chapter import NUMERICAL, Chapter
from .subject import Subject

EXAMPLE = (sp.Rational(1, 5), sp.Rational(3, 5))
_PROBES = [sp.Rational(n, 60) for n in (7, 12, 20, 22, 26, 30, 36, 42)]
# Powers and logarithms can be told apart only at huge depths. An exponentially small error needs lesser ones.
_DEPTH_PAIRS = ((10**50, 10**100), (4_000, 64_000), (600, 2_400))
_MOST_DIGITS = 1_000
_DRIFT = 0.05
_TABLE_DEPTHS = (3, 10, 100, 1000)


def error_keeps_to_remainder(
    row: Expansion, point: Mapping[sp.Symbol, sp.Expr], true: Callable[[int, int], sp.Expr]
) -> bool:
    """Whether error/remainder is the same, and not zero, at two depths as large as the digits allow.

    A wrong term makes the ratio grow, and so does a remainder that is too small; one too large makes it fall.
    """

    def at(expr: sp.Expr, depth: int, digits: int) -> sp.Expr:
        return digits_of(expr, digits, {D: fmpq(depth), **{x: fmpq(v.p, v.q) for x, v in point.items()}})

    def cancelled(depth: int) -> sp.Expr:
        return sp.log(abs(at(row.as_expr(), depth, 5) / at(row.remainder, depth, 5))) / sp.log(10.0)

    def ratio(depth: int) -> sp.Expr:
        digits = 10 + max(0, int(cancelled(depth)))
        return (true(depth, digits) - at(row.as_expr(), depth, digits)) / at(row.remainder, depth, 10)

    pair = next((pair for pair in _DEPTH_PAIRS if cancelled(pair[1]) < _MOST_DIGITS), None)
    if pair is None:
        return False
    nearer, further = map(ratio, pair)
    return bool(abs(further - nearer) < _DRIFT * abs(nearer))


def regimes_keep_to_remainders(automaton: Subject, table: Regimes) -> list[bool]:
    """The outcome at every probe, and whether each regime holds one."""
    points = list(combinations(_PROBES, len(table.penalties)))
    outcomes = [{table.at(*point) for point in points} == set(table)]
    for point in points:
        true = partial(automaton.omega, point) if point[1:] else partial(automaton.sojourn, *point)
        values = dict(zip(table.penalties, point, strict=True))
        outcomes.append(error_keeps_to_remainder(table.at(*point), values, true))
    return outcomes


def expansions(chapter: Chapter, automaton: Subject, tags: Mapping[tuple[str, str], str]) -> None:
    chapter.section("Large depth")
    sojourns, odds = automaton.regimes(3, of="sojourn"), automaton.regimes(1)
    method = (
        "Darboux's method expands the terminating series, and Perron's formula its confluent limit."
        if automaton.sojourn(sojourns.penalties[0], D).has(sp.hyper)
        else "Stirling's series expands the ratio of gamma functions."
    )
    euler = r" with $\gamma$ for Euler's constant," if sojourns.as_expr().has(sp.EulerGamma) else ""
    chapter.say(rf"{method} As $D\to\infty$,{euler}")
    for row in sojourns:
        chapter.blocks += present(row)
    sums = " Where the remainder is a sum, which of its parts is larger depends on the penalties."
    chapter.say(
        r"Dividing one sojourn by another gives $\Omega_D$ for $c_u<c_v$.@",
        sums if any(row.remainder.is_Add for row in odds) else "",
    )
    tagged = {odds.at(*point): tag for point, tag in tags.items()}
    for row in odds:
        chapter.blocks.append(replace(equation_of(row), tag=tagged.get(row)))
    chapter.check(
        NUMERICAL,
        [outcome for table in (sojourns, odds) for outcome in regimes_keep_to_remainders(automaton, table)],
        r"""at one or more points of each regime, the error divided by the stated remainder changes by less
        than 5% from $D=10^{50}$ to $D=10^{100}$. Where the remainder is exponentially small, the two depths
        are 4,000 and 64,000, or 600 and 2,400. The true values come from the closed form.""",
    )
    edge = automaton.threshold()
    if edge == 1:
        chapter.say(
            r"So $\Omega_D\to\infty$ whenever $c_u<c_v$: the automaton is $\varepsilon$-optimal everywhere."
        )
    else:
        boundary = automaton.optimality((edge, 1))
        chapter.say(
            r"""So the automaton is $\varepsilon$-optimal when the least penalty is below @, and not when it
            is above. On the threshold itself $\Omega_D$ @ as @.""",
            edge,
            "still diverges, but only" if boundary.epsilon_optimal else "behaves",
            boundary.growth.as_independent(D)[1],
        )


def comparison_table(chapter: Chapter, automaton: Subject) -> None:
    chapter.section("Exact, asymptotic and numerical values")
    series = automaton.expansion(EXAMPLE, 4)
    chapter.say(r"At $c=(1/5,\,3/5)$ the four largest terms are")
    chapter.blocks += present(series)
    rows, outcomes = [], []
    for depth in _TABLE_DEPTHS:
        exact = automaton.omega(EXAMPLE, depth)
        reference = mpmath_values(automaton.design, read_environment(EXAMPLE), depth, 50)["omega"]
        outcomes.append(agreeing_digits([exact], reference, 50) == 50)
        estimates = automaton.expansion(EXAMPLE, 1).evaluate(depth, 12), series.evaluate(depth, 12)
        rows.append(
            (str(depth), digits_of(exact, 12), *estimates, sp.Float(mpmath.nstr(reference[0], 12), 12))
        )
    header = (Math("D", "D"), "exact", "one term", "four terms", "mpmath")
    chapter.blocks.append(Table(header, tuple(rows), say(r"$\Omega_D$ at $c=(1/5,\,3/5)$.")))
    chapter.check(
        NUMERICAL,
        [*outcomes, error_keeps_to_remainder(series, {}, partial(automaton.omega, EXAMPLE))],
        """the exact and the mpmath columns agree to 50 digits, and the error of the four terms keeps to its
        remainder as above.""",
    )


def large_depth(chapter: Chapter, automaton: Subject) -> None:
    expansions(chapter, automaton, {})
    comparison_table(chapter, automaton)
