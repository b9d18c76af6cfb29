"""Appendices A to C: the derivation for each PSAFA, with figures and the paper's equation numbers."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from .. import plot
from ..automata.automaton import Automaton
from ..derivation.deep.limit import EXAMPLE
from ..derivation.page.chapter import Chapter
from ..derivation.whole import add_steps
from ..errors import Undecided
from .chosen_schedule import psafas


class Outline(NamedTuple):
    letter: str
    automaton: str
    rules: str
    steps: Mapping[str, str]  # the paper's equation numbers
    regimes: Mapping[str, str]  # the same for Ω_D, by where the penalties lie about the threshold
    both_above: str | None = None


OUTLINES = (
    Outline(
        "A",
        "ambivalent",
        "(8) to (13)",
        {"entries": "14", "balance": "15", "solution": "16", "shares": "17", "ratio": "18"},
        {"both-below": "20, A1.9", "one-below": "21, A1.10"},
        "A1.11",
    ),
    Outline(
        "B",
        "optimistic",
        "(8), (10), (12) and (22) to (24)",
        {"entries": "25", "balance": "26", "solution": "27", "shares": "28", "ratio": "29"},
        {"both-below": "30, A2.6"},
    ),
    Outline(
        "C",
        "pessimistic",
        "(8), (10), (12) and (31) to (33)",
        {
            "entries": "34",
            "balance": "35",
            **dict.fromkeys(("minors", "solution", "last-visits", "ratio"), "36"),
        },
        {},
    ),
)
_HIGH_PENALTIES = ("3/5", "4/5")
_PAPER = (
    "P. S. Aggarwal, C. Liu and L. Levitin, their paper on the PSAFA. "
    "The appendices that it cites are in their preprint, TechRxiv 19425761 (2022), which we have not seen."
)


def appendix(outline: Outline, theta: Any = None, theta_last: Any = None) -> Chapter:
    automaton = psafas(theta, theta_last)[outline.automaton]
    chapter = Chapter(
        f"appendix-{outline.letter.lower()}",
        f"Appendix {outline.letter}: the {automaton.name} automaton",
        marks=_marks(outline, automaton),
        letter=outline.letter,
    )
    chapter.say(
        r"""The paper @ defines this automaton by its equations @, and everything below is derived anew from
        those rules. Some equations also carry one of the paper's numbers. That marks the step which
        corresponds to the paper's equation; we do not claim that the printed formula is the same.@""",
        chapter.cite(_PAPER),
        outline.rules,
        " A number that starts with A is one that the paper cites from its authors' appendices."
        * bool(outline.regimes),
    )
    _note_on_schedule(chapter, theta is None, theta_last is None)
    chapter.figure(
        "fan", lambda ax: plot.fan_diagram(automaton, ax=ax), "The states for three actions and depth 4."
    )
    add_steps(automaton, chapter)
    with suppress(Undecided):
        if automaton.expansion(EXAMPLE, 1).remainder != 0:
            chapter.figure(
                "error",
                lambda ax: plot.expansion_error(automaton, EXAMPLE, 4, ax=ax),
                r"The relative error of the expansion of $\Omega_D$ at $c=(1/5,\,3/5)$, term by term.",
            )
    return chapter.finish()


def _marks(outline: Outline, automaton: Automaton) -> dict[str, str]:
    marks = {"schedule": "19", "schedule-last": "19", "flow": "6", **outline.steps}
    with suppress(Undecided):
        # With another threshold, the regimes are not those that the paper numbers.
        if automaton.threshold() == psafas()[outline.automaton].threshold():
            marks |= outline.regimes
            if outline.both_above:
                odds = automaton.regimes(1).merged()
                marks[f"omega-regime-{odds.rows.index(odds.at(*_HIGH_PENALTIES)) + 1}"] = outline.both_above
    for rows in ("entries", "balance"):
        marks |= dict.fromkeys((f"{rows}-first", f"{rows}-last"), marks[rows])
    return {"last-visits": marks["solution"], **marks}


def _note_on_schedule(chapter: Chapter, is_inferred: bool, last_is_inferred: bool) -> None:
    if not is_inferred:
        chapter.footnote(
            """The schedule of switching probabilities used here was given by whoever made this copy. We have
            not compared it with the paper's (19), which is blank in our copy of the paper."""
        )
        return
    chapter.footnote(
        r"""The paper's (19), its schedule of switching probabilities, is blank in our copy, so
        $\theta_d=1/d$ is inferred@. The paper credits a Kalman gain. A scalar one is $1/d$ with an
        offset added to $d$. Any offset gives every threshold and exponent that survives in the text, but
        another offset changes the constants. The evidence on the offset is mixed. The paper's (31) makes the
        first Pessimistic switch certain, which suggests 0; its claim that the Ambivalent matrix has a
        positive diagonal suggests an offset above 0.""",
        "" if last_is_inferred else "; its value at the last depth was given by whoever made this copy",
    )
