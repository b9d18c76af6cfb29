"""A chapter under construction: prose, displayed steps, and the checks that must pass."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from ..algebra.special.formula import plain
from ..errors import CheckFailed
from ..report.typeset.blocks import Block, Equation, Figure, Heading, Inline, Math, say

PROVED, EXACT, NUMERICAL = "Proved symbolically", "Checked exactly", "Checked numerically"


@dataclass
class Chapter:
    stem: str
    title: str
    blocks: list[Block] = field(default_factory=list)
    figures: dict[str, Callable[[Any], Any]] = field(default_factory=dict)
    checks: int = 0

    def __post_init__(self) -> None:
        self.blocks.append(Heading(self.title))

    def section(self, title: str) -> None:
        self.blocks.append(Heading(title, 2))

    def say(self, template: str, *values: Inline) -> None:
        self.blocks.append(say(template, *values))

    def show(self, left: str | sp.Basic | None, right: Any, **options: Any) -> None:
        self.blocks.append(Equation(notation(left) if isinstance(left, str) else left, right, **options))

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
