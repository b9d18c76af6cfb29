"""Ω_D at one pair of penalties: exact, from its expansion, and from an mpmath solve of the whole chain."""

from contextlib import suppress
from dataclasses import replace

import mpmath
import sympy as sp

from ...algebra.balls import digits_of
from ...asymptotics.expansion import Expansion
from ...checks.agreement import agreeing_digits, mpmath_values
from ...errors import Undecided
from ...model.environment import read_environment
from ...report.typeset.blocks import Cell, Math, Table, say
from ...symbols import D
from ..page.chapter import NUMERICAL
from ..page.subject import Subject
from .checks import Remainders
from .page import Page, holds_special_values

EXAMPLE = (sp.Rational(1, 5), sp.Rational(3, 5))
_DEPTHS = (3, 10, 100, 300)
_DIGITS, _SHOWN = 50, 12


def _rounded(series: Expansion) -> Expansion:
    parts = (term.as_independent(D, as_Add=False) for term in series.terms)
    return replace(series, terms=tuple(digits_of(number, _SHOWN) * size for number, size in parts))


def comparison_table(page: Page, automaton: Subject, remainders: Remainders) -> None:
    chapter, series = page.chapter, []
    if not automaton.omega(EXAMPLE, _DEPTHS[0], _SHOWN).is_positive:
        return
    chapter.section("Exact, asymptotic and numerical values")
    with suppress(Undecided):
        series = [automaton.expansion(EXAMPLE, 1), automaton.expansion(EXAMPLE, 4)]
        rounded = holds_special_values(series[1])
        chapter.say(
            r"At $c=(1/5,\,3/5)$ the largest terms@ are", ", with their coefficients rounded," * rounded
        )
        step = page.expansion(_rounded(series[1]) if rounded else series[1])
        remainders.hold(series[1], step, sp.symbols("c_u c_v"), EXAMPLE)
    rows, outcomes = [], []
    for depth in _DEPTHS:
        exact = automaton.omega(EXAMPLE, depth, _DIGITS + 5)
        reference = mpmath_values(automaton.design, read_environment(EXAMPLE), depth, _DIGITS)["omega"]
        outcomes.append(agreeing_digits([exact], reference, _DIGITS) == _DIGITS)
        estimates = (each.evaluate(depth, _SHOWN) for each in series)
        numerical = sp.Float(mpmath.nstr(reference[0], _SHOWN), _SHOWN)
        rows.append((str(depth), exact.evalf(_SHOWN), *estimates, numerical))
    middle: list[Cell] = ["first term", ("all of ", step)] if series else []
    caption = say(r"$\Omega_D$ at $c=(1/5,\,3/5)$, to 12 digits.")
    table = chapter.add(Table((Math("D", "D"), "exact", *middle, "mpmath"), tuple(rows), caption))
    chapter.say("The mpmath column of @ comes from a numerical solve of the whole chain.", table)
    chapter.check(NUMERICAL, outcomes, "The exact and the mpmath values of @ agree to 50 digits.", table)
