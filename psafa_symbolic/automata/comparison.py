"""Automata side by side in one environment."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy as sp

from ..model.environment import Environment, read_environment
from ..model.tables import Counter
from ..questions.best_depth import BestDepth
from ..reading.values import read_whole_depth
from ..typeset.blocks import Blocks, Math, Table, say
from ..typeset.display import Displayable
from .arguments import Automata, read_automata
from .automaton import Automaton
from .catalogue import CLASSICAL, PSAFA

_DIGITS = 12
_SHOWN = 6


@dataclass(frozen=True)
class Standing:
    """One automaton's M at the common depth, and its best depth."""

    automaton: Automaton
    expected_penalty: sp.Expr
    best: BestDepth


@dataclass(frozen=True, repr=False)
class Comparison(Displayable):
    """`rows` are sorted by M at the best depth, and then by M at the common depth."""

    environment: Environment
    depth: int
    rows: tuple[Standing, ...]

    def __iter__(self) -> Iterator[Standing]:
        return iter(self.rows)

    @property
    def winner(self) -> Standing:
        return self.rows[0]

    def blocks(self) -> Blocks:
        rows = tuple(
            (
                row.automaton.name,
                row.expected_penalty.evalf(_SHOWN),
                str(row.best.depth or f"≥ {row.best.searched}"),
                sp.Float(row.best.expected_penalty, _SHOWN),
            )
            for row in self.rows
        )
        m = Math("M", "M")
        header = ("automaton", (m, f" at depth {self.depth}"), "best depth", (m, " there"))
        open_ended = any(row.best.depth is None for row in self.rows)
        note = " A depth after ≥ is the deepest tried: M had not risen again." if open_ended else ""
        return [Table(header, rows, say("Expected penalty; lower is better.@", note))]


def compare(c: Any, depth: Any = 8, automata: Automata | None = None, max_depth: Any = 10_000) -> Comparison:
    """M for each automaton at one common depth and at its own best depth; by default, for all built in."""
    environment, common = read_environment(c), read_whole_depth(depth)
    if automata is None:
        built_in = [make() for make in (*PSAFA.values(), *CLASSICAL.values())]
        automata = [a for a in built_in if environment.actions == 2 or not isinstance(a.design, Counter)]
    rows = [
        Standing(a, a.expected_penalty(environment, common, _DIGITS), a.best_depth(environment, max_depth))
        for a in read_automata(automata)
    ]
    rows.sort(key=lambda row: (float(f"{row.best.expected_penalty:.9e}"), row.expected_penalty))
    return Comparison(environment, common, tuple(rows))
