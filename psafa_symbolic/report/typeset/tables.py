"""Tables in booktabs that fit: smaller type, then wrapped cells, then the columns over several tables."""

from collections.abc import Iterator, Sequence
from math import ceil

import sympy as sp

from .blocks import Cell, Table
from .characters import escape
from .lines import Lines
from .nodes import Digits, Node, Product, Ratio, Sum, full_size
from .section import Section, cell_parts
from .widths import text_width

# How wide each size of type is, against the normal one.
_SIZES = {"": 1.0, r"\small": 0.93, r"\footnotesize": 0.86}
_GAP = 12.0
_FORMULA_SHARE = 0.42  # of the line, so that any two columns fit side by side
_LONGEST_IN_A_CELL = 1_000.0
_NEVER_BROKEN = 70.0
_LINES_NEVER_SPLIT = 30
_LINES_TOGETHER = 17  # two such parts fill a page

Parts = tuple[str | Node, ...]
Rows = Sequence[Sequence[Parts]]


def tabulars(section: Section, table: Table) -> list[str]:
    """Tables short enough for a page to break between them. Each repeats the header."""
    count = max(map(len, (table.header, *table.rows)))
    if count == 0:
        return []
    rows = [
        [_prepared(section, cell) for cell in row] + [()] * (count - len(row))
        for row in (table.header, *table.rows)
    ]
    natural = [max(_width(row[at]) for row in rows) for at in range(count)]
    for size, scale in _SIZES.items():
        if scale * sum(natural) + _GAP * (count - 1) <= section.width:
            return list(_set(rows, natural, natural, size))
    size = r"\footnotesize"
    half = (section.width - _GAP) / 2 / _SIZES[size]
    least = [min(half, natural[at], max(_least_width(row[at]) for row in rows)) for at in range(count)]
    out: list[str] = []
    for group in _column_groups(least, section.width, _SIZES[size]):
        room = (section.width - _GAP * (len(group) - 1)) / _SIZES[size]
        wanted = [natural[at] for at in group]
        widths = _shared(room, [least[at] for at in group], wanted)
        out += _set([[row[at] for at in group] for row in rows], widths, wanted, size)
    return out


def _prepared(section: Section, cell: Cell) -> Parts:
    def one(node: Node) -> Node:
        if isinstance(cell, sp.Rational) and node.width <= _LONGEST_IN_A_CELL:
            return node
        short = section.names.shortened(node, _FORMULA_SHARE * section.width)
        breaks = isinstance(short, Sum | Product | Digits) and short.width <= _LONGEST_IN_A_CELL
        return (
            short
            if breaks and len(cell_parts(cell)) == 1
            else section.names.whole(node, _FORMULA_SHARE * section.width)
        )

    return tuple(x if isinstance(x, str) else one(section.inline(x)) for x in cell_parts(cell))


def _width(parts: Parts) -> float:
    return sum(text_width(x) if isinstance(x, str) else x.width for x in parts)


def _least_width(parts: Parts) -> float:
    if len(parts) == 1 and isinstance(parts[0], Node):
        return _widest_piece(parts[0])
    words = [text_width(word[:20]) for x in parts if isinstance(x, str) for word in x.split()]
    # Punctuation may cling to a formula.
    formulas = [x.width + 10.0 for x in parts if isinstance(x, Node)]
    return max([*words, *formulas, min(_width(parts) / 6, 100.0)])


def _widest_piece(node: Node) -> float:
    if node.width > _NEVER_BROKEN and isinstance(node, Sum | Product):
        return (
            max(_NEVER_BROKEN, *(_widest_piece(x) + 14.0 * isinstance(node, Sum) for x in node.children))
            + 14.0
        )
    return min(node.width, _NEVER_BROKEN) if isinstance(node, Digits | Ratio) else node.width


def _column_groups(least: list[float], width: float, scale: float) -> list[list[int]]:
    """The first column names the rows, so it goes with every group."""
    groups = [[0]]
    for at in range(1, len(least)):
        needed = scale * sum(least[x] for x in (*groups[-1], at)) + _GAP * len(groups[-1])
        if needed > width and len(groups[-1]) > 1:
            groups.append([0])
        groups[-1].append(at)
    return groups


def _shared(room: float, least: list[float], wanted: list[float]) -> list[float]:
    """The spare room goes first to the columns that need little of it."""
    widths = list(least)
    needy = sorted(range(len(least)), key=lambda at: wanted[at] - least[at])
    for done, at in enumerate(needy):
        widths[at] += max(0.0, min(wanted[at] - least[at], (room - sum(widths)) / (len(needy) - done)))
    return widths


def _cell(parts: Parts, room: float | None) -> tuple[str, int]:
    """The LaTeX of a cell, and about how many lines it takes."""
    tall = 1 + max((x.height for x in parts if isinstance(x, Node)), default=0)
    if room is not None and len(parts) == 1 and isinstance(parts[0], Node):
        lines = Lines(room)
        lines.flow(parts[0])
        style = r"\displaystyle " if tall > 1 else ""
        return r"\newline ".join(f"${style}{line}$" for line in lines.lines), tall * len(lines.lines)
    latex = "".join(escape(x) if isinstance(x, str) else f"${full_size(x)}$" for x in parts)
    return latex.replace("$$", "${}$"), tall * (1 if room is None else ceil(1.2 * _width(parts) / room))


def _set(rows: Rows, widths: list[float], natural: list[float], size: str) -> Iterator[str]:
    rooms = [None if width >= wanted - 1e-6 else width for width, wanted in zip(widths, natural, strict=True)]
    layout = "".join("l" if room is None else f"p{{{room * _SIZES[size]:.1f}pt}}" for room in rooms)

    def written(row: Sequence[Parts]) -> tuple[str, int]:
        cells = [_cell(parts, room) for parts, room in zip(row, rooms, strict=True)]
        texts = [
            x if room is None else rf"\raggedright {x}" for (x, _), room in zip(cells, rooms, strict=True)
        ]
        height = max(1, *(lines for _, lines in cells))
        end = r" \\" if rooms[-1] is None else r" \tabularnewline"
        return " & ".join(texts) + end + (r" \addlinespace" if height > 1 else ""), height

    header = [written(rows[0])[0].removesuffix(r" \addlinespace"), r"\midrule"] if any(rows[0]) else []
    chunks: list[list[str]] = [[]]
    filled = 0
    body = [written(row) for row in rows[1:]]
    long = sum(height for _, height in body) > _LINES_NEVER_SPLIT
    for text, height in body:
        if long and filled and filled + height > _LINES_TOGETHER:
            chunks.append([])
            filled = 0
        chunks[-1].append(text)
        filled += height
    for chunk in chunks:
        opening = rf"{size}\begin{{tabular}}{{@{{}}{layout}@{{}}}}"
        lines = "\n".join([*header, *chunk]).removesuffix(r" \addlinespace")
        yield "\n".join([opening, r"\toprule", lines, r"\bottomrule", r"\end{tabular}"])
