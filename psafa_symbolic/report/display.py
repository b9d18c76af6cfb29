"""How a result shows itself in a terminal and in a notebook."""

from collections.abc import Callable, Sequence
from functools import partial

from ..errors import LimitExceeded
from ..result import WRITERS, Result
from .presenter import present
from .typeset.blocks import Block, Blocks, Cases, Code, Equation, Figure, Heading, Paragraph, Table
from .typeset.equations import equation_pieces, where
from .typeset.markdown import WEB_WIDTH, aligned, to_markdown
from .typeset.section import Piece, Prose, Section
from .typeset.survey import printing, sections
from .typeset.text import to_text


def _in_notebook(write: Callable[[Blocks], str], result: Result) -> str | None:
    """For what is too long to typeset, None makes a notebook show the text."""
    try:
        return write(present(result))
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
            text = (*block.parts, *(x.sign for x in block.notes))
            return [
                section.as_math(section.parts(x)) for x in (text, *((x.sign, *x.parts) for x in block.notes))
            ]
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
            if piece.number:
                lines[-1] += rf" \qquad {section.as_math((f'({piece.number.text})',))}"
    return lines


WRITERS.update(
    text=lambda result: to_text(present(result)),
    markdown=partial(_in_notebook, partial(to_markdown, dialect="jupyter")),
    latex=partial(_in_notebook, _one_display),
)
