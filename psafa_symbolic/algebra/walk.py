"""Walks over formulas that share their parts, where a walk over the tree would repeat itself many times."""

from collections.abc import Iterable, Iterator

import sympy as sp


def distinct_parts(roots: Iterable[sp.Basic]) -> Iterator[sp.Basic]:
    """The distinct subexpressions, each after its own parts."""
    seen: set[int] = set()
    stack = [(root, False) for root in roots]
    while stack:
        expr, opened = stack.pop()
        if id(expr) in seen:
            continue
        if opened or not expr.args:
            seen.add(id(expr))
            yield expr
        else:
            stack += [(expr, True), *((x, False) for x in expr.args)]


def is_small(expr: sp.Basic, most: int) -> bool:
    """Whether `expr`, written out, has at most `most` parts."""
    stack = [expr]
    for _ in range(most):
        stack += stack.pop().args
        if not stack:
            return True
    return False
