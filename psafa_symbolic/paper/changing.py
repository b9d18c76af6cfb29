"""Appendix E: the PSAFA and the classical automata in environments that change."""

from functools import cache
from itertools import product

import sympy as sp

from .. import plot
from ..automata.automaton import Automaton
from ..automata.catalogue import PSAFA, krinsky, krylov, star, tsetlin, tsetlin_g
from ..automata.comparison import Comparison, Standing, beats, compare
from ..derivation.chapter import NUMERICAL, Chapter
from ..model.environment import switching
from ..report.presenter import present
from ..report.typeset.blocks import Math, Table, say

PENALTIES = (("0.2", "0.6"), ("0.05", "0.2"), ("0.6", "0.8"))
RATES = ("0.1", "0.01", "0.001")
EXAMPLE = PENALTIES[0], RATES[1]
_TOO_DEEP = 8
Setting = tuple[tuple[str, str], str]


def families() -> tuple[list[Automaton], list[Automaton]]:
    return [make() for make in PSAFA.values()], [tsetlin(), tsetlin_g(), krinsky(), krylov(), star()]


@cache
def comparisons() -> dict[Setting, Comparison]:
    ours, classical = families()
    return {key: compare(switching(*key), automata=[*ours, *classical]) for key in product(PENALTIES, RATES)}


def champions(comparison: Comparison) -> tuple[Standing, Standing]:
    """The best PSAFA and the best classical automaton, each at its best depth."""
    first, second = (next(row for row in comparison if row.automaton in group) for group in families())
    return first, second


def psafa_wins() -> list[Setting]:
    standings = {key: champions(comparison) for key, comparison in comparisons().items()}
    return [key for key, (a, b) in standings.items() if beats(a.best, b.best)]


def changing() -> Chapter:
    chapter = Chapter("appendix-e", "Appendix E: environments that change")
    chapter.say(
        r"""The paper expects the PSAFA to adapt better than the classical automata, and leaves the comparison
        to later work. Here two penalties swap with probability $\delta$ after each step. The automaton and
        the environment form one Markov chain, whose expected penalty $M$ we solve for; nothing is simulated.
        The PSAFA use the inferred $\theta_d=1/d$."""
    )
    chapter.section("One environment")
    environment, example = switching(*EXAMPLE), comparisons()[EXAMPLE]
    chapter.say(
        r"""Take $c=(0.2,\,0.6)$ and $\delta=0.01$. A deeper automaton holds the better action more firmly but
        takes longer to give it up, so each has a best depth."""
    )
    chapter.blocks += present(example)
    automata = [row.automaton for row in example]
    chapter.figure(
        "depth", lambda ax: plot.penalty_by_depth(automata, environment, ax=ax), "$M$ against depth."
    )
    chapter.check(
        NUMERICAL,
        (row.automaton.cross_check(environment, row.best.depth).agrees for row in example),
        r"""at each best depth, the exact, 50-digit and float values agree with an mpmath solve of the whole
        chain.""",
    )
    _at_best_depths(chapter)
    _too_deep(chapter)
    return chapter


def _name(setting: Setting) -> tuple[str, str]:
    return ", ".join(setting[0]), setting[1]


def _at_best_depths(chapter: Chapter) -> None:
    chapter.section("Each at its best depth")
    rows = []
    for setting, comparison in comparisons().items():
        cells = [
            (f"{x.automaton.name} ({x.best.depth})", sp.Float(x.best.expected_penalty, 4))
            for x in champions(comparison)
        ]
        rows.append((*_name(setting), *cells[0], *cells[1]))
    c, delta, m = Math("c", "c"), Math(r"\delta", "δ"), Math("M", "M")
    header = (c, delta, "best PSAFA", m, "best classical", m)
    caption = say(
        "The best of each kind, with its depth in brackets. In a tie, the best at depth @ is named.",
        str(comparisons()[EXAMPLE].depth),
    )
    chapter.blocks.append(Table(header, tuple(rows), caption))
    pairs = map(champions, comparisons().values())
    ties = sum(not (beats(a.best, b.best) or beats(b.best, a.best)) for a, b in pairs)
    chapter.say(
        "A PSAFA has the lower penalty in @ of these @ environments, and the two kinds tie in @.",
        *map(str, (len(psafa_wins()), len(rows), ties)),
    )


def _too_deep(chapter: Chapter) -> None:
    chapter.section("When the depth is badly chosen")
    chapter.say(
        r"""The best depth depends on $\delta$, which a designer seldom knows. Here the same two automata are
        made @ times too deep, and we give the rise in $M$.""",
        str(_TOO_DEEP),
    )
    rows, gentler, lower = [], 0, 0
    for setting, comparison in comparisons().items():
        pair = champions(comparison)
        deep = [
            x.automaton.expected_penalty(comparison.environment, _TOO_DEEP * (x.best.depth or 1), 12)
            for x in pair
        ]
        rises = [value - x.best.expected_penalty for value, x in zip(deep, pair, strict=True)]
        gentler, lower = gentler + bool(rises[0] < rises[1]), lower + bool(deep[0] < deep[1])
        rows.append((*_name(setting), *(sp.Float(float(rise), 3) for rise in rises)))
    chapter.blocks.append(
        Table((Math("c", "c"), Math(r"\delta", "δ"), "best PSAFA", "best classical"), tuple(rows))
    )
    chapter.say(
        "The PSAFA loses less in @ of the @ environments, and ends with the lower penalty in @.",
        str(gentler),
        str(len(rows)),
        str(lower),
    )
