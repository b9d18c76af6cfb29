"""The state diagram, for Graphviz and for TikZ."""

import math
from dataclasses import dataclass

import sympy as sp

from ... import limits
from ...algebra.long_numbers import unlimited_digits
from ...model.machine import Label, state_name
from ...result import Result
from ..presenter import present
from ..typeset.blocks import Blocks, Table
from ..typeset.notation import inline

Rows = list[dict[int, sp.Expr]]
_DRAWN_STATES = 40
_STATE, _WEIGHT = "circle, draw, inner sep=1.5pt", r"font=\footnotesize, inner sep=1.5pt"


def to_dot(labels: list[Label], rows: Rows) -> str:
    def quoted(value: object) -> str:
        return '"' + str(value).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'

    lines = ["digraph automaton {", "  rankdir=LR;", "  node [shape=circle];"]
    lines += [f"  {state} [label={quoted(state_name(label))}];" for state, label in enumerate(labels)]
    with unlimited_digits():
        for source, row in enumerate(rows):
            lines += [
                f"  {source} -> {target} [label={quoted(weight)}];" for target, weight in sorted(row.items())
            ]
    return "\n".join([*lines, "}", ""])


@dataclass(frozen=True, repr=False)
class Diagram(Result):
    """A state diagram with its probabilities; `ps.latex` draws it in TikZ. Each branch is one row."""

    labels: tuple[Label, ...]
    rows: tuple[dict[int, sp.Expr], ...]

    def __post_init__(self) -> None:
        limits.require(
            len(self.labels), _DRAWN_STATES, "states in a diagram", "use to_dot, or a smaller depth"
        )

    def _place(self, label: Label) -> tuple[float, float]:
        if len(label) == 1:
            return 3.0 * label[0], 0.0
        actions = max(each[0] for each in self.labels)
        return (0.0, -1.8 * (actions + 1)) if label == (0, 0) else (3.0 * label[1], -3.6 * label[0])

    def tikz(self) -> str:
        places = [self._place(label) for label in self.labels]
        lines = [
            rf"\node[{_STATE}] (s{state}) at ({x}, {y}) {{${','.join(map(str, label))}$}};"
            for state, (label, (x, y)) in enumerate(zip(self.labels, places, strict=True))
        ]
        middle = (max(y for _, y in places) + min(y for _, y in places)) / 2
        for source, row in enumerate(self.rows):
            for target, weight in sorted(row.items()):
                (x, y), (far_x, far_y) = places[source], places[target]
                if source == target:
                    path, spot = f"loop {'above' if y >= middle else 'below'}", ""
                elif math.isclose(y, far_y):
                    path, spot = f"bend left={18 if abs(x - far_x) < 4 else 40}", "auto"
                else:
                    path, spot = f"bend left={20 if x == far_x else 0}", "pos=0.27, sloped, fill=white"
                text = f"node[{spot}{', ' if spot else ''}{_WEIGHT}] {{${inline(weight)}$}}"
                lines.append(rf"\path[->] (s{source}) edge[{path}] {text} (s{target});")
        picture = "\n".join([r"\begin{tikzpicture}[>=stealth]", *lines, r"\end{tikzpicture}"])
        # Shrunk to the line if it is wider, and never enlarged.
        return "\n".join(
            [
                r"\begin{center}",
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                picture + "}",
                r"\end{center}",
            ]
        )


@present.register
def _diagram(diagram: Diagram) -> Blocks:
    moves = tuple(
        (state_name(diagram.labels[source]), state_name(diagram.labels[target]), weight)
        for source, row in enumerate(diagram.rows)
        for target, weight in sorted(row.items())
    )
    return [Table(("from", "to", "probability"), moves)]
