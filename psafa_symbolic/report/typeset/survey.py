"""What a run of blocks contains. Formulas share their parts, so every walk here visits each part once."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from typing import Any

import sympy as sp

from ...algebra.long_numbers import unlimited_digits
from ...algebra.special.formula import plain
from ...algebra.walk import distinct_parts
from ...asymptotics.constants import Constant
from ...limits import require
from .blocks import Block, Blocks, Heading, Math

NESTING = 600
TYPESET_CHARACTERS = 1_000_000
PRINTED_CHARACTERS = 50_000_000
REMEDY = "ask for a decimal value with digits=, or for a smaller case"


@contextmanager
def printing() -> Iterator[None]:
    """Make room for long integers, and for formulas nested up to NESTING deep."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + 12 * NESTING)
    try:
        with unlimited_digits():
            yield
    finally:
        sys.setrecursionlimit(limit)


def sections(blocks: Blocks) -> list[list[Block]]:
    """The blocks with their formulas as plain expressions, cut before each level-1 heading."""
    runs: list[list[Block]] = [[]]
    for block in with_formulas(plain, list(blocks)):
        if isinstance(block, Heading) and block.level == 1:
            runs.append([])
        runs[-1].append(block)
    return [run for run in runs if run]


def with_formulas(change: Callable[[Any], Any], item: Any) -> Any:
    """A block, or a sequence of blocks, with `change` applied to every formula."""
    if isinstance(item, sp.Basic | sp.MatrixBase):
        return change(item)
    if is_dataclass(item) and not isinstance(item, type):
        return replace(item, **{x.name: with_formulas(change, getattr(item, x.name)) for x in fields(item)})
    return tuple(with_formulas(change, x) for x in item) if isinstance(item, tuple | list) else item


def contents(item: object) -> Iterator[sp.Basic | Math]:
    """Every formula and piece of notation in a block or a sequence of blocks."""
    if isinstance(item, sp.MatrixBase):
        yield from item.todok().values()
    elif isinstance(item, sp.Basic | Math):
        yield item
    elif is_dataclass(item):
        yield from contents([getattr(item, each.name) for each in fields(item)])
    elif isinstance(item, Sequence) and not isinstance(item, str):
        for each in item:
            yield from contents(each)


def parts(roots: Iterable[sp.Basic]) -> list[sp.Basic]:
    """The distinct subexpressions, each after its own parts."""
    depth: dict[int, int] = {}
    found = []
    for expr in distinct_parts(roots):
        depth[id(expr)] = 1 + max((depth[id(x)] for x in expr.args), default=0)
        require(depth[id(expr)], NESTING, "levels of nesting in a formula", REMEDY)
        found.append(expr)
    return found


def rebuilt(expr: sp.Basic, arguments: Sequence[sp.Basic]) -> sp.Basic:
    """`expr` with other arguments, and otherwise as it was."""
    if all(new is old for new, old in zip(arguments, expr.args, strict=True)):
        return expr
    if isinstance(expr, sp.Add | sp.Mul | sp.Pow | sp.Function | sp.Rel):
        return expr.func(*arguments, evaluate=False)
    return expr.func(*arguments)


class Survey:
    """The names in use. It refuses what is too long to print."""

    def __init__(self, item: object, limit: int) -> None:
        found = list(contents(item))
        self.notation = " ".join(x.latex for x in found if isinstance(x, Math))
        every = parts(x for x in found if not isinstance(x, Math))
        require(sum(map(_characters, every)), limit, "characters of formulas", REMEDY)
        self.symbols = {x for x in every if isinstance(x, sp.Symbol)}
        self.names = {x.name for x in self.symbols}
        self.names |= {x.func.__name__ for x in every if isinstance(x, sp.core.function.AppliedUndef)}
        self.names |= {str(x.args[0]) for x in every if isinstance(x, Constant)}
        self.bound = {variable for x in every for variable in _bound_by(x)}


def _bound_by(expr: sp.Basic) -> Sequence[sp.Basic]:
    if isinstance(expr, sp.Limit):
        return expr.args[1:2]
    binds = isinstance(expr, sp.Sum | sp.Product | sp.Integral | sp.Lambda | sp.Derivative | sp.Subs)
    return list(expr.variables) if binds else []


def _characters(expr: sp.Basic) -> int:
    if isinstance(expr, sp.Rational):
        return int(0.302 * (expr.p.bit_length() + expr.q.bit_length()))
    return int(0.302 * expr._prec) if isinstance(expr, sp.Float) else 2 * len(expr.args)
