"""A chapter under construction: prose, displayed steps, and the checks that must pass."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from ..algebra.special.formula import plain
from ..errors import CheckFailed
from ..report.typeset.blocks import Block, Cases, Equation, Figure, Heading, Inline, Math, Table, say

PROVED, EXACT, NUMERICAL = "Proved symbolically", "Checked exactly", "Checked numerically"


@dataclass
class Chapter:
    stem: str
    title: str
    blocks: list[Block] = field(default_factory=list)
    figures: dict[str, Callable[[Any], Any]] = field(default_factory=dict)
    checks: int = 0
    marks: Mapping[str, str] = field(default_factory=dict)  # the paper's number for a named step
    steps: dict[str, Inline] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.blocks.append(Heading(self.title))

    def section(self, title: str) -> None:
        self.blocks.append(Heading(title, 2))

    def say(self, template: str, *values: Inline) -> None:
        self.blocks.append(say(template, *values))

    def show(
        self, left: str | sp.Basic | None, right: Any, step: str | None = None, end: str = ".", **options: Any
    ) -> Inline:
        """A numbered equation, followed by the punctuation `end`. Gives a reference to it, for `say`."""
        return self.add(
            Equation(notation(left) if isinstance(left, str) else left, right, **options), step, end
        )

    def add(self, block: Equation | Cases | Table, step: str | None = None, end: str = ".") -> Inline:
        """Any numbered block. `step` names it for `ref` and for the paper's marks."""
        self.blocks.append(block)
        reference = f"({len(self.blocks)})"
        self.steps[step or reference] = reference
        return reference

    def ref(self, step: str) -> Inline:
        return self.steps[step]

    def footnote(self, template: str, *values: Inline) -> None:
        """A note on the paragraph just written."""
        self.say(template, *values)

    def cite(self, source: str) -> Inline:
        """A reference to a work, given as its entry in the list at the end."""
        return f"[{source}]"

    def finish(self) -> "Chapter":
        """Add the table of checks and the list of references."""
        return self

    def figure(self, name: str, draw: Callable[[Any], Any], caption: str, *values: Inline) -> None:
        stem = f"figures/{self.stem}-{name}"
        self.figures[stem] = draw
        self.blocks.append(Figure(stem, say(caption, *values)))

    def check(self, kind: str, outcomes: Iterable[Any], template: str, *values: Inline) -> None:
        """State how a step was checked, provided that every outcome is true."""
        results = [bool(outcome) for outcome in outcomes]
        if not results or not all(results):
            raise CheckFailed(f"{self.title}: this check failed: {' '.join(template.split())}")
        self.checks += 1
        self.say(f"{kind}: {template}", *values)


def notation(latex: str) -> Math:
    return Math(latex, latex.replace("\\", "").replace("{", "").replace("}", ""))


def same(left: Any, right: Any) -> bool:
    """Whether two rational expressions are identical."""
    return bool(sp.cancel(sp.together(sp.sympify(left - right).doit())) == 0)


def general_case(formula: sp.Expr) -> sp.Expr:
    """The last case, as a plain expression."""
    return plain(formula.args[-1].expr if isinstance(formula, sp.Piecewise) else formula)
