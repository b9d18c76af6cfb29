"""Appendix E: the PSAFA and the classical automata in environments that change."""

from collections.abc import Mapping
from functools import cache
from itertools import product
from typing import Any

import sympy as sp

from .. import plot
from ..automata.automaton import Automaton
from ..automata.catalogue import krinsky, krylov, star, tsetlin, tsetlin_g
from ..automata.comparison import Comparison, Standing, beats, compare
from ..derivation.page.chapter import NUMERICAL, Chapter
from ..model.environment import switching
from ..report.presenter import present
from ..report.typeset.blocks import Math, Paragraph, Table, say
from .chosen_schedule import psafas, schedule_in_words

PENALTIES = (("0.2", "0.6"), ("0.05", "0.2"), ("0.6", "0.8"))
RATES = ("0.1", "0.01", "0.001")
EXAMPLE = PENALTIES[0], RATES[1]
_TOO_DEEP = 8
_DEEPEST = 1_000
_CHECKED_DEPTH = 40
_SETTING = (Math("c", "c"), Math(r"\delta", "δ"))
Setting = tuple[tuple[str, str], str]
Comparisons = Mapping[Setting, Comparison]


def _classical() -> list[Automaton]:
    return [tsetlin(), tsetlin_g(), krinsky(), krylov(), star()]


def comparisons(theta: Any = None, theta_last: Any = None) -> Comparisons:
    return _compared(*psafas(theta, theta_last).values(), *_classical())


@cache
def _compared(*automata: Automaton) -> Comparisons:
    return {
        key: compare(switching(*key), automata=list(automata), max_depth=_DEEPEST)
        for key in product(PENALTIES, RATES)
    }


def champions(comparison: Comparison) -> tuple[Standing, Standing]:
    """The best PSAFA and the best classical automaton, each at its best depth."""
    classical = _classical()
    ours = next(row for row in comparison if row.automaton not in classical)
    return ours, next(row for row in comparison if row.automaton in classical)


def psafa_wins(theta: Any = None, theta_last: Any = None) -> list[Setting]:
    standings = {key: champions(comparison) for key, comparison in comparisons(theta, theta_last).items()}
    return [key for key, (a, b) in standings.items() if beats(a.best, b.best)]


def changing(theta: Any = None, theta_last: Any = None) -> Chapter:
    chapter = Chapter("appendix-e", "Appendix E: environments that change", letter="E")
    opening = say(
        r"""The paper expects the PSAFA to adapt better than the classical automata, and leaves the comparison
        to later work. Here the two penalties $c=(c_1,c_2)$ swap with probability $\delta$ after each step.
        The automaton and the environment form one Markov chain. We solve it for $M$, the long-run share of
        steps that are penalised; nothing is simulated. The PSAFA use"""
    )
    chapter.blocks.append(Paragraph((*opening.parts, " ", *schedule_in_words(theta, theta_last).parts, ".")))
    compared = comparisons(theta, theta_last)
    _one_environment(chapter, compared[EXAMPLE])
    _at_best_depths(chapter, compared)
    _too_deep(chapter, compared)
    return chapter.finish()


def _name(setting: Setting) -> tuple[str, str]:
    return ", ".join(setting[0]), setting[1]


def _depth(row: Standing) -> int:
    """The best of the depths that were tried."""
    return row.best.depth or row.best.searched


def _one_environment(chapter: Chapter, example: Comparison) -> None:
    chapter.section("One environment")
    chapter.say(
        r"""Take $c=(0.2,\,0.6)$ and $\delta=0.01$. Depth can help an automaton to hold the better action, but
        it can also make it slow to give that action up. So we try every depth up to @, and keep the best.""",
        f"{_DEEPEST:,}",
    )
    (table,) = present(example)
    assert isinstance(table, Table)
    chapter.add(table)
    automata = [row.automaton for row in example]
    chapter.figure(
        "depth",
        lambda ax: plot.penalty_by_depth(automata, example.environment, ax=ax),
        "The expected penalty $M$ against depth.",
    )
    chapter.check(
        NUMERICAL,
        (
            x.automaton.cross_check(example.environment, min(_depth(x), _CHECKED_DEPTH)).agrees
            for x in example
        ),
        r"""At each best depth for $c=(0.2,\,0.6)$ and $\delta=0.01$, or at depth @ if that is less, the
        exact, 50-digit and float values agree with an mpmath solve of the whole chain.""",
        str(_CHECKED_DEPTH),
    )


def _at_best_depths(chapter: Chapter, compared: Comparisons) -> None:
    chapter.section("Each at its best depth")
    pairs = {setting: champions(comparison) for setting, comparison in compared.items()}
    rows = []
    for setting, pair in pairs.items():
        names = [f"{x.automaton.name} ({x.best.depth or f'≥ {x.best.searched}'})" for x in pair]
        values = [sp.Float(x.best.expected_penalty, 4) for x in pair]
        rows.append((*_name(setting), names[0], values[0], names[1], values[1]))
    header = (*_SETTING, "best PSAFA", Math("M", "M"), "best classical", Math("M", "M"))
    caption = say(
        "The best of each kind, with its depth in brackets. In a tie, the best at depth @ is named.",
        str(compared[EXAMPLE].depth),
    )
    table = chapter.add(Table(header, tuple(rows), caption))
    wins = sum(beats(a.best, b.best) for a, b in pairs.values())
    losses = sum(beats(b.best, a.best) for a, b in pairs.values())
    chapter.say(
        "A PSAFA has the lower penalty in @ of the @ environments of @, and the two kinds tie in @.",
        str(wins or "none"),
        str(len(rows)),
        table,
        str(len(rows) - wins - losses or "none"),
    )


def _too_deep(chapter: Chapter, compared: Comparisons) -> None:
    chapter.section("When the depth is badly chosen")
    chapter.say(
        r"""The best depth depends on $\delta$, which a designer seldom knows. Here the same two automata are
        made @ times too deep.""",
        str(_TOO_DEEP),
    )
    rows, gentler, lower = [], 0, 0
    for setting, comparison in compared.items():
        pair = champions(comparison)
        deep = [x.automaton.expected_penalty(comparison.environment, _TOO_DEEP * _depth(x), 12) for x in pair]
        rises = [value - x.best.expected_penalty for value, x in zip(deep, pair, strict=True)]
        gentler, lower = gentler + bool(rises[0] < rises[1]), lower + bool(deep[0] < deep[1])
        rows.append((*_name(setting), *(sp.Float(float(rise), 3) for rise in rises)))
    caption = say("The rise in $M$ at @ times the best depth.", str(_TOO_DEEP))
    table = chapter.add(Table((*_SETTING, "best PSAFA", "best classical"), tuple(rows), caption))
    chapter.say(
        "The PSAFA loses less in @ of the @ environments of @, and ends with the lower penalty in @.",
        str(gentler or "none"),
        str(len(rows)),
        table,
        str(lower or "none"),
    )
