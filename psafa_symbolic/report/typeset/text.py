"""Blocks as plain text. Formulas are SymPy's `str`, so they can be read back, and are never wrapped."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count

import sympy as sp
from rich.cells import cell_len
from sympy.printing.str import StrPrinter

from ...algebra.walk import is_small
from .abbreviations import Abbreviations
from .blocks import (
    Block,
    Blocks,
    Cases,
    Cell,
    Code,
    Equation,
    Figure,
    Heading,
    Inline,
    Math,
    Paragraph,
    Table,
    Terms,
)
from .collecting import SHORTER, Run, collected, in_runs
from .conditions import chained
from .ordering import is_negative
from .section import cell_parts
from .survey import PRINTED_CHARACTERS, Survey, parts, printing, rebuilt, sections

_WIDTH = 100
_SHORT_FORMULA = 30  # characters that need no abbreviation
_WRITTEN_OUT = 2_000  # parts of a formula, beyond which those that repeat are named
_DEEPEST = 60  # Python reads only so many nested brackets
_WIDEST_COLUMN = 80
_MOST_COLUMNS = 40
_GLUE = "\0"


def to_text(blocks: Blocks) -> str:
    out: list[str] = []
    with printing():
        for run in sections(blocks):
            writer = _Writer(run)
            for before, block in zip([None, *run], run, strict=False):
                close = isinstance(before, Equation) and isinstance(block, Equation)
                out += [""] * (bool(out) and not close) + writer.block(block) + writer.where()
    # A user's text could hold the codes that steer a terminal.
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", "\n".join(out))


def _columns(rows: Sequence[Sequence[str]], ruled: bool = False) -> list[str]:
    """An outsize cell pushes its own row aside, and no other."""
    widths = [
        max((n for row in rows if at < len(row) and (n := cell_len(row[at])) <= _WIDEST_COLUMN), default=1)
        for at in range(max(map(len, rows), default=0))
    ]
    if ruled:
        rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return [
        "  ".join(x + " " * (width - cell_len(x)) for x, width in zip(row, widths, strict=False)).rstrip()
        for row in rows
    ]


class _Printer(StrPrinter):
    def __init__(self, symbols: Iterable[sp.Symbol]) -> None:
        super().__init__({"order": None})
        self.namesakes = Counter(x.name for x in symbols)

    def _print_Dummy(self, expr: sp.Dummy) -> str:
        """SymPy's underscore is needed only where another symbol has the name."""
        return str(expr.name if self.namesakes[expr.name] == 1 else super()._print_Dummy(expr))

    def _as_ordered_terms(self, expr: sp.Expr, order: str | None = None) -> list[sp.Expr]:
        """1 - c*(1 - x), where SymPy has -c*(1 - x) + 1."""
        terms = list(super()._as_ordered_terms(expr, order))
        turned = len(terms) == 2 and is_negative(terms[0]) and terms[1].is_Rational and terms[1] > 0
        return terms[::-1] if turned else terms


def _sum(terms: Sequence[str]) -> str:
    first, *rest = terms or ["0"]
    return first + "".join(f" - {x[1:]}" if x.startswith("-") else f" + {x}" for x in rest)


class _Writer:
    def __init__(self, blocks: Blocks) -> None:
        survey = Survey(blocks, PRINTED_CHARACTERS)
        self.abbreviations = Abbreviations(blocks, survey)
        self.bound = survey.bound
        self.printer = _Printer(survey.symbols)
        self.spare = (sp.Symbol(f"A_{n}") for n in count(1) if f"A_{n}" not in survey.names)
        self.named: list[tuple[sp.Symbol, sp.Basic]] = []

    def block(self, block: Block) -> list[str]:
        self.abbreviations.notice(block)
        match block:
            case Heading():
                return [block.text, ("=" if block.level == 1 else "-") * cell_len(block.text)]
            case Paragraph():
                lines = self._wrapped((*block.parts, *(x.sign for x in block.notes)))
                return lines + [
                    f"  {line}" for x in block.notes for line in self._wrapped((x.sign, " ", *x.parts))
                ]
            case Equation():
                return self._closed(block, self._equation(block))
            case Cases():
                rows = _columns([[self.formula(value), self.cell(when)] for value, when in block.rows])
                return self._closed(block, [f"{block.left.text} =", *(f"    {row}" for row in rows)])
            case Table():
                cells = [[self.cell(cell) for cell in row] for row in (block.header, *block.rows)]
                body = _columns(cells, ruled=True) if any(cells[0]) else _columns(cells[1:])
                return (self.block(block.caption) if block.caption else []) + body
            case Figure():
                return [f"[figure {block.stem}]", *self.block(block.caption)]
            case Code():
                return textwrap.indent(block.source.strip("\n").expandtabs(4), "    ").splitlines()

    def _wrapped(self, parts: Sequence[Inline]) -> list[str]:
        glued = [x if isinstance(x, str) else self.formula(x).replace(" ", _GLUE) for x in parts]
        lines = textwrap.wrap("".join(glued), _WIDTH, break_long_words=False, break_on_hyphens=False)
        return [line.replace(_GLUE, " ") for line in lines]

    def _closed(self, block: Equation | Cases, lines: list[str]) -> list[str]:
        """With its punctuation, its number and its definitions."""
        last = len(lines) - 1
        lines = lines + self.where()
        if block.end is not None:
            lines[last:] = [
                *(x if x.endswith("=") else f"{x}," for x in lines[last:-1]),
                lines[-1] + block.end,
            ]
        if block.number:
            lines[last] += f"    ({block.number.text})  {block.number.remark}".rstrip()
        return lines

    def where(self) -> list[str]:
        named, self.named = self.named, []
        lines = []
        for name, value in (*self.abbreviations.definitions(), *named):
            by_cases = isinstance(value, sp.Piecewise)
            lines += (
                self._equation(Equation(name, value))
                if by_cases
                else [f"{name} = {self.printer.doprint(value)}"]
            )
        return [("  where " if at == 0 else "        ") + line for at, line in enumerate(lines)]

    def cell(self, cell: Cell) -> str:
        return "".join(
            re.sub(r"\s+", " ", x) if isinstance(x, str) else self.formula(x) for x in cell_parts(cell)
        )

    def formula(self, item: Math | sp.Basic | Terms) -> str:
        if isinstance(item, Math):
            return item.text
        if isinstance(item, Terms):
            return self._expansion(item)
        if isinstance(item, sp.Eq | sp.Ne):
            return (
                f"{self.formula(item.lhs)} {'=' if isinstance(item, sp.Eq) else '≠'} {self.formula(item.rhs)}"
            )
        short = is_small(item, _SHORT_FORMULA) and len(str(item)) <= _SHORT_FORMULA
        return self._written(collected(item if short else self.abbreviations.rewrite(item)))

    def _written(self, expr: sp.Basic) -> str:
        return str(self.printer.doprint(self._untangled(expr)))

    def _expansion(self, item: Terms) -> str:
        runs, remainder = in_runs(item, self.abbreviations)
        texts = [self._run(run) for run in runs]
        if isinstance(remainder, sp.Piecewise):
            self.named.append((next(self.spare), remainder))
            remainder = self.named[-1][0]
        return _sum(texts + ([f"O({self._written(remainder)})"] if remainder != 0 else []))

    def _run(self, run: Run) -> str:
        """The terms one by one, or the first of them times (1 + ...) if that is shorter."""
        terms = [self._written(term) for term, _ in run]
        first = f"({terms[0]})" if run[0][0].is_Add else terms[0]
        together = f"{first}*({_sum([str(ratio) for _, ratio in run])})"
        return together if len(together) < SHORTER * len(_sum(terms)) else _sum(terms)

    def _equation(self, block: Equation) -> list[str]:
        start = "" if block.relation == "=" else f"{block.relation} "
        if block.left is not None:
            start = f"{self.formula(block.left)} {block.relation} "
        end = "" if block.condition is None else f",   {self.cell(block.condition)}"
        matrix = block.right
        if isinstance(matrix, sp.Piecewise):
            cases = [
                [self.formula(value), "otherwise" if when == sp.true else f"if {self.cell(chained(when))}"]
                for value, when in matrix.args
            ]
            return [(start + end).rstrip(), *(f"    {row}" for row in _columns(cases))]
        if not isinstance(matrix, sp.MatrixBase):
            return [start + self.formula(matrix) + end]
        entries = {at: self.formula(value) for at, value in sorted(matrix.todok().items())}
        rows, columns = matrix.shape
        if rows == 1:
            return [f"{start}({', '.join(entries.get((0, j), '0') for j in range(columns))}){end}"]
        if columns > _MOST_COLUMNS:
            opening = f"{start}the {rows} × {columns} matrix (numbered from 1) that is 0 but for{end}"
            return [opening, *(f"    ({i + 1}, {j + 1}): {x}" for (i, j), x in entries.items())]
        ends = [","] * (columns - 1) + ["],"]
        cells = [[entries.get((i, j), "0") + ends[j] for j in range(columns)] for i in range(rows)]
        return [f"{start}Matrix([", *(f"    [{row}" for row in _columns(cells)), f"]){end}"]

    def _untangled(self, expr: sp.Basic) -> sp.Basic:
        """`expr` with names for deep parts, and for repeated ones, which can double it at each level."""
        every = parts([expr])
        uses = Counter(id(x) for each in every for x in each.args)
        large = not is_small(expr, _WRITTEN_OUT)
        done: dict[int, sp.Basic] = {}
        depth: dict[int, int] = {}
        bound: set[int] = set()
        for each in every:
            new = rebuilt(each, [done[id(x)] for x in each.args])
            levels = 1 + max((depth[id(x)] for x in each.args), default=0)
            if (each.is_Symbol and each in self.bound) or any(id(x) in bound for x in each.args):
                bound.add(id(each))
            repeats = large and uses[id(each)] > 1 and not is_small(new, 30)
            nameable = (
                isinstance(each, sp.Add | sp.Mul | sp.Pow) and id(each) not in bound and each is not expr
            )
            if nameable and (repeats or levels > _DEEPEST):
                self.named.append((next(self.spare), new))
                new, levels = self.named[-1][0], 1
            done[id(each)], depth[id(each)] = new, levels
        return done[id(expr)]
