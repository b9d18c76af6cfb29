"""Appendices A to C. One derivation serves all three; they differ in their rules and equation numbers."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from .. import plot
from ..automata.automaton import Automaton
from ..automata.catalogue import ambivalent, optimistic, pessimistic
from ..derivation import balance, closed_forms, deep_limit
from ..derivation.chapter import Chapter
from ..symbols import d, theta


class Outline(NamedTuple):
    letter: str
    make: Callable[..., Automaton]
    move: str
    rules: str
    steps: Mapping[str, str]  # the paper's equation numbers
    regimes: Mapping[tuple[str, str], str]  # the same, by a point of the regime


OUTLINES = (
    Outline(
        "A",
        ambivalent,
        "leaves the state as it is",
        "(8) to (13)",
        {"entries": "14", "balance": "15", "solution": "16", "ratio": "18"},
        {("1/10", "1/5"): "20", ("1/10", "3/5"): "21"},
    ),
    Outline(
        "B",
        optimistic,
        "goes one deeper, as a reward does",
        "(22) to (24)",
        {"entries": "25", "balance": "26", "solution": "27", "ratio": "29"},
        {("1/10", "1/5"): "30"},
    ),
    Outline(
        "C",
        pessimistic,
        "goes one shallower, which at depth 1 is a switch",
        "(31) to (33)",
        {"entries": "34", "balance": "35", "solution": "36"},
        {},
    ),
)


def appendix(outline: Outline) -> Chapter:
    automaton = outline.make()
    chapter = Chapter(
        f"appendix-{outline.letter.lower()}", f"Appendix {outline.letter}: the {automaton.name} automaton"
    )
    chapter.say(
        r"""A reward moves the automaton one state deeper in its branch, as far as depth $D$. A penalty at
        depth $d$ switches it to depth 1 of the next action with probability $\theta_d$, and otherwise @.
        These are the rules @ of Aggarwal, Liu and Levitin.""",
        outline.move,
        outline.rules,
    )
    chapter.say(
        r"""Everything below is derived anew from those rules. An equation number marks the step that
        corresponds to that equation of the paper; it does not claim that the printed formula is the same. The
        schedule $\theta_d=1/d$ is inferred, since the paper's (19) is missing from our copy: it makes the
        first switch certain, as (31) needs, and it gives every threshold and limit that the paper's text
        states."""
    )
    chapter.figure(
        "fan", lambda ax: plot.fan_diagram(automaton, ax=ax), "The states for three actions and depth 4."
    )
    generic, particular = balance.Branch(outline.make(theta[d])), balance.Branch(automaton)
    for step in (balance.transitions, balance.balance, balance.solution):
        step(chapter, generic, outline.steps)
    closed_forms.constant_drift(chapter, particular)
    closed_forms.closed_sojourn(chapter, particular)
    deep_limit.expansions(chapter, automaton, outline.regimes)
    deep_limit.comparison_table(chapter, automaton)
    chapter.figure(
        "error",
        lambda ax: plot.expansion_error(automaton, deep_limit.EXAMPLE, 4, ax=ax),
        r"The relative error of the expansion of $\Omega_D$ at $c=(1/5,\,3/5)$, by the number of terms.",
    )
    return chapter
