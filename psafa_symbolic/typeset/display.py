"""How a result shows itself in a terminal and in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from ..errors import LimitExceeded
from ..threads import Locked
from .blocks import Block, Blocks, Cases, Code, Equation, Figure, Heading, Paragraph, Table
from .equations import equation_pieces, where
from .markdown import WEB_WIDTH, aligned, to_markdown
from .section import Piece, Prose, Section
from .survey import printing, sections
from .text import to_text


class Displayable(Locked, ABC):
    """A dataclass that extends this needs `repr=False`, or its own `__repr__` would win."""

    @abstractmethod
    def blocks(self) -> Blocks:
        """What there is to show."""

    def __repr__(self) -> str:
        return to_text(self.blocks())

    # For what is too long to typeset, None makes a notebook show the text.
    def _repr_markdown_(self) -> str | None:
        try:
            return to_markdown(self.blocks(), dialect="jupyter")
        except LimitExceeded:
            return None

    def _repr_latex_(self) -> str | None:
        try:
            return _one_display(self.blocks())
        except LimitExceeded:
            return None


def _one_display(blocks: Blocks) -> str:
    lines: list[str] = []
    with printing():
        for run in sections(blocks):
            section = Section(run, WEB_WIDTH, web=True)
            for block in run:
                lines += _lines(section, block) + _piece_lines(section, where(section, "Here"))
    return f"$${aligned(lines)}$$"


def _lines(section: Section, block: Block) -> list[str]:
    match block:
        case Heading():
            return [section.as_math((block.text,))]
        case Paragraph():
            return [section.as_math(section.parts(block.parts))]
        case Equation() | Cases():
            return _piece_lines(section, equation_pieces(section, block))
        case Table():
            table = (block.header, *block.rows)
            header, *rows = [" & ".join(section.as_math(section.parts(x)) for x in row) for row in table]
            body = rf"{header} \\ \hline " + r" \\ ".join(rows)
            array = rf"\begin{{array}}{{{'l' * max(map(len, table))}}} {body} \end{{array}}"
            return [*(_lines(section, block.caption) if block.caption else []), array]
        case Figure():
            return _lines(section, block.caption)
        case Code():
            return [section.as_math((line,)) for line in block.source.splitlines()]


def _piece_lines(section: Section, pieces: Sequence[Piece]) -> list[str]:
    lines: list[str] = []
    for piece in pieces:
        if isinstance(piece, Prose):
            lines.append(section.as_math(piece.parts))
        else:
            lines += piece.lines
            lines[-1] += rf" \qquad {section.as_math((f'({piece.tag})',))}" if piece.tag else ""
    return lines
