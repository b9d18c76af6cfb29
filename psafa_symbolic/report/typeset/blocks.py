"""What a result or a document is made of, before it is set in any format."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import sympy as sp

from .characters import Reference, escape, reference
from .spelled_out import spelled_out


@dataclass(frozen=True)
class Math:
    """A piece of our own notation. Never built from users' text."""

    latex: str
    text: str


Inline: TypeAlias = str | Math | sp.Basic  # a str is plain text, and is escaped
Cell: TypeAlias = Inline | tuple[Inline, ...]


@dataclass(frozen=True)
class Number:
    """The number of an equation, a table or a figure. If it is `counted`, LaTeX finds it for itself.

    `mark` is the number of the paper's equation that corresponds to it.
    """

    text: str
    label: str | None = None
    counted: bool = False
    mark: str | None = None

    @property
    def remark(self) -> str:
        return f"[cf. the paper's ({self.mark})]" if self.mark else ""


@dataclass(frozen=True)
class Heading:
    """With a `letter`, what follows is counted afresh, as C.1, C.2 and so on."""

    text: str
    level: int = 1
    letter: str = ""


@dataclass(frozen=True)
class Paragraph:
    parts: tuple[Inline, ...]
    notes: tuple["Footnote", ...] = ()


@dataclass(frozen=True)
class Footnote:
    count: int
    parts: tuple[Inline, ...]

    @property
    def sign(self) -> str:
        return "".join("⁰¹²³⁴⁵⁶⁷⁸⁹"[int(digit)] for digit in str(self.count))


@dataclass(frozen=True)
class Terms:
    """A sum that keeps its order, with the size of what is left out: t_1 + t_2 + O(remainder)."""

    terms: tuple[sp.Expr, ...]
    remainder: sp.Expr = sp.S.Zero


@dataclass(frozen=True)
class Equation:
    """`left relation right`, then the `condition` under which it holds.

    `end` is the punctuation that follows it and its definitions, or None if it is no part of a sentence.
    """

    left: Math | sp.Basic | None
    right: Math | sp.Basic | sp.MatrixBase | Terms
    relation: str = "="  # or "~", "->"
    condition: Cell | None = None
    number: Number | None = None
    end: str | None = None


@dataclass(frozen=True)
class Cases:
    """One quantity, case by case: pairs of a value and its condition."""

    left: Math
    rows: tuple[tuple[sp.Basic | Terms, Cell], ...]
    number: Number | None = None
    end: str | None = None


@dataclass(frozen=True)
class Table:
    header: tuple[Cell, ...]
    rows: tuple[tuple[Cell, ...], ...]
    caption: Paragraph | None = None
    number: Number | None = None


@dataclass(frozen=True)
class Figure:
    """A picture saved beside the document as `stem`.pdf for LaTeX and `stem`.svg for Markdown."""

    stem: str
    caption: Paragraph
    number: Number | None = None


@dataclass(frozen=True)
class Code:
    """Our own Python, for the reader to run, or the text that it prints."""

    source: str
    language: str = "python"


Block = Heading | Paragraph | Equation | Cases | Table | Figure | Code
Blocks = Sequence[Block]

OMEGA = Math(r"\Omega_D", "Ω_D")
SOJOURN = Math("T", "T")
PENALTY = Math("M", "M")


def subscripted(name: str, index: int | str) -> Math:
    return Math(f"{name}_{{{index}}}", f"{name}_{index}")


def notation(latex: str) -> Math:
    return Math(latex, spelled_out(latex))


def counter_of(block: Equation | Cases | Table | Figure) -> str:
    """LaTeX's name for what counts such blocks."""
    return "table" if isinstance(block, Table) else "figure" if isinstance(block, Figure) else "equation"


def reference_to(counter: str, number: Number) -> Reference:
    """Such as "(C.3)" or "Table C.1"."""
    if counter == "equation":
        return reference(f"({number.text})", rf"\eqref{{{number.label}}}")
    unlabelled = rf"\the{counter}{{}}" if number.counted else escape(number.text)
    latex = rf"\ref{{{number.label}}}" if number.label else unlabelled
    return reference(f"{counter.title()} {number.text}", f"{counter.title()}~{latex}")


def captioned(block: Table | Figure, number: Number) -> Table | Figure:
    """The block with a number, which opens its caption."""
    rest = (". ", *block.caption.parts) if block.caption else ()
    return replace(block, number=number, caption=Paragraph((reference_to(counter_of(block), number), *rest)))


def say(template: str, *values: Inline) -> Paragraph:
    """A paragraph from our own prose. $...$ is LaTeX, and each @ takes the next of `values`."""
    parts: list[Inline] = []
    pending = list(reversed(values))
    for at, piece in enumerate(" ".join(template.split()).split("$")):
        if at % 2:
            parts.append(notation(piece))
            continue
        first, *rest = piece.split("@")
        parts.append(first)
        for text in rest:
            parts += [pending.pop(), text]
    return Paragraph(tuple(part for part in parts if part != ""))
