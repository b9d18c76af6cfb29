"""The end of an appendix: expansions as D → ∞, and a table against mpmath."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import combinations

import mpmath
import sympy as sp
from flint import fmpq

from .. import plot
from ..algebra.balls import digits_of
from ..asymptotics.expansion import Expansion
from ..automata.automaton import Automaton
from ..checks.cross_check import agreeing_digits, mpmath_values
from ..model.environment import read_environment
from ..symbols import D
from ..typeset.blocks import Math, Table, say
from .chapter import NUMERICAL, Chapter

EXAMPLE = (sp.Rational(1, 5), sp.Rational(3, 5))
_PROBES = [sp.Rational(n, 60) for n in (7, 12, 20, 22, 26, 30, 33, 42)]
_CHECKED_DEPTHS = (400, 1600)
_TABLE_DEPTHS = (3, 10, 100, 1000)


def error_keeps_to_remainder(
    row: Expansion, point: Mapping[sp.Symbol, sp.Expr], true: Callable[[int, int], sp.Expr]
) -> bool:
    """Whether error/remainder stays of one size while the depth is quadrupled."""
    ratios = []
    for depth in _CHECKED_DEPTHS:
        values = {D: fmpq(depth), **{symbol: fmpq(x.p, x.q) for symbol, x in point.items()}}
        size = digits_of(row.remainder, 10, values)
        digits = 30 + max(0, int(-sp.log(size, 10)))
        ratios.append(abs(true(depth, digits) - digits_of(row.as_expr(), digits, values)) / size)
    return bool(ratios[1] < 1.25 * ratios[0])


def expansions(chapter: Chapter, automaton: Automaton, tags: Mapping[tuple[str, str], str]) -> None:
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
        chapter.blocks += row.blocks()
    sums = " Where the remainder is a sum, which of its parts is larger depends on the penalties."
    chapter.say(
        r"Dividing one sojourn by another gives $\Omega_D$ for $c_u<c_v$.@",
        sums if any(row.remainder.is_Add for row in odds) else "",
    )
    tagged = {odds.at(*point): tag for point, tag in tags.items()}
    for row in odds:
        chapter.blocks.append(replace(row.as_equation(), tag=tagged.get(row)))
    outcomes = []
    for table, points in ((sojourns, list(combinations(_PROBES, 1))), (odds, list(combinations(_PROBES, 2)))):
        probes = {table.at(*point): point for point in points}
        outcomes.append(len(probes) == len(table))
        for row, point in probes.items():

            def true(depth: int, digits: int, point: tuple[sp.Expr, ...] = point) -> sp.Expr:
                return (
                    automaton.omega(point, depth, digits)
                    if point[1:]
                    else automaton.sojourn(point[0], depth, digits)
                )

            outcomes.append(
                error_keeps_to_remainder(row, dict(zip(table.penalties, point, strict=True)), true)
            )
    chapter.check(
        NUMERICAL,
        outcomes,
        r"at a point of each regime, the error falls with its stated remainder from $D=400$ to $D=1600$.",
    )
    edge = automaton.threshold()
    if edge == 1:
        chapter.say(
            r"So $\Omega_D\to\infty$ whenever $c_u<c_v$: the automaton is $\varepsilon$-optimal everywhere."
        )
    else:
        growth = automaton.optimality((edge, 1)).growth
        chapter.say(
            r"""So the automaton is $\varepsilon$-optimal when the least penalty is below @, and not when it
            is above. On the threshold itself $\Omega_D$ still diverges, but only as @.""",
            edge,
            growth.as_independent(D)[1],
        )


def comparison_table(chapter: Chapter, automaton: Automaton) -> None:
    chapter.section("Exact, asymptotic and numerical values")
    series = automaton.expansion(EXAMPLE, 4)
    chapter.say(r"At $c=(1/5,\,3/5)$ the four largest terms are")
    chapter.blocks += series.blocks()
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
    chapter.check(NUMERICAL, outcomes, "the exact and the mpmath columns agree to 50 digits.")
    chapter.figure(
        "error",
        lambda ax: plot.expansion_error(automaton, EXAMPLE, 4, ax=ax),
        r"The relative error of the expansion of $\Omega_D$ at $c=(1/5,\,3/5)$, by the number of terms.",
    )
