"""What a result or a document is made of, before it is set in any format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import sympy as sp


@dataclass(frozen=True)
class Math:
    """A piece of our own notation. Never built from users' text."""

    latex: str
    text: str


Inline: TypeAlias = str | Math | sp.Basic  # a str is plain text, and is escaped
Cell: TypeAlias = Inline | tuple[Inline, ...]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1


@dataclass(frozen=True)
class Paragraph:
    parts: tuple[Inline, ...]


@dataclass(frozen=True)
class Terms:
    """A sum that keeps its order, with the size of what is left out: t_1 + t_2 + O(remainder)."""

    terms: tuple[sp.Expr, ...]
    remainder: sp.Expr = sp.S.Zero


@dataclass(frozen=True)
class Equation:
    """`left relation right`, then the `condition` under which it holds. `tag` is an equation number."""

    left: Math | sp.Basic | None
    right: Math | sp.Basic | sp.MatrixBase | Terms
    relation: str = "="  # or "~", "->"
    condition: Cell | None = None
    tag: str | None = None


@dataclass(frozen=True)
class Cases:
    """One quantity, case by case: pairs of a value and its condition."""

    left: Math
    rows: tuple[tuple[sp.Basic | Terms, Cell], ...]
    tag: str | None = None


@dataclass(frozen=True)
class Table:
    header: tuple[Cell, ...]
    rows: tuple[tuple[Cell, ...], ...]
    caption: Paragraph | None = None


@dataclass(frozen=True)
class Figure:
    """A picture saved beside the document as `stem`.pdf for LaTeX and `stem`.svg for Markdown."""

    stem: str
    caption: Paragraph


@dataclass(frozen=True)
class Code:
    """Our own Python, for the reader to run."""

    source: str


Block = Heading | Paragraph | Equation | Cases | Table | Figure | Code
Blocks = Sequence[Block]

OMEGA = Math(r"\Omega_D", "Ω_D")
SOJOURN = Math("T", "T")
PENALTY = Math("M", "M")


def subscripted(name: str, index: int | str) -> Math:
    return Math(f"{name}_{{{index}}}", f"{name}_{index}")


def say(template: str, *values: Inline) -> Paragraph:
    """A paragraph from our own prose. $...$ is LaTeX, and each @ takes the next of `values`."""
    parts: list[Inline] = []
    pending = list(reversed(values))
    for at, piece in enumerate(" ".join(template.split()).split("$")):
        if at % 2:
            parts.append(Math(piece, piece.replace("\\", "")))
            continue
        first, *rest = piece.split("@")
        parts.append(first)
        for text in rest:
            parts += [pending.pop(), text]
    return Paragraph(tuple(part for part in parts if part != ""))
