"""A whole derivation: the finite chain, the closed forms, and large depth."""

from dataclasses import dataclass

from ..errors import InvalidInput
from ..model.rules import Rules
from ..report.presenter import present
from ..report.typeset.blocks import Blocks
from . import balance, closed_forms, deep_limit
from .chapter import Chapter
from .subject import Subject


@dataclass(repr=False)
class Derivation(Chapter):
    """A chapter that shows itself, as every result does."""


@present.register
def _derivation(derivation: Derivation) -> Blocks:
    return derivation.blocks


def add_steps(automaton: Subject, chapter: Chapter) -> None:
    """Every part, in order, with the chapter left open."""
    if not isinstance(automaton.design, Rules):
        raise InvalidInput(
            f"{automaton.name} has no branches, and a derivation works on one branch; describe it with "
            "by_depth, or ask for its balance_equations and stationary"
        )
    tags = dict.fromkeys(("entries", "balance", "solution"), "")
    branch = balance.Branch(automaton)
    for step in (balance.transitions, balance.balance, balance.solution):
        step(chapter, branch, tags)
    closed_forms.closed_forms(chapter, automaton)
    deep_limit.large_depth(chapter, automaton)


def derive(automaton: Subject, chapter: Chapter) -> None:
    add_steps(automaton, chapter)
    chapter.finish()
