"""Formulas in the depth that have cases: a list that goes on with a formula, or a SymPy `Piecewise`."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import sympy as sp

from ...algebra.stages import Stage, Stages
from ...errors import InvalidInput
from ...symbols import d


def is_ellipsis(entry: Any) -> bool:
    return entry is ... or (isinstance(entry, str) and entry.strip() in ("...", "…"))


def going_on(start: Sequence[sp.Expr], formula: sp.Expr) -> sp.Expr:
    """The values of `start` at the first depths, and `formula` from there on."""
    ends = [*start[-2:], formula]
    if len(ends) == 3 and all(x.is_number for x in ends) and (ends[0] - ends[1]) * (ends[1] - formula) > 0:
        raise InvalidInput(
            f"θ ends in {', '.join(map(str, ends))}, ..., and no pattern is guessed; "
            f"end it in a formula in d, or write {formula} twice to keep it from there on"
        )
    listed = (Stage(value, k, k) for k, value in enumerate(start, 1))
    return Stages.of(d, [*listed, Stage(formula, len(start) + 1, math.inf)])


def in_stages(formula: sp.Piecewise, what: str) -> sp.Expr:
    """As `Stages`, if its conditions only compare d with numbers."""
    turns = {0}
    for relation in [x for case in formula.args for x in _comparisons(case.cond, what)]:
        line = (relation.lhs - relation.rhs).as_poly(d)
        if line is None or line.degree() != 1 or line.free_symbols != {d}:
            return _complete(formula, what)
        root = int(sp.floor(-line.nth(0) / line.nth(1)))
        turns |= {max(root - 1, 0), max(root, 0)}
    stages, ends = [], sorted(turns)
    for before, last in zip(ends, [*ends[1:], math.inf], strict=True):
        here = {d: sp.Integer(before + 1)}
        value = next((value for value, condition in formula.args if condition.xreplace(here)), None)
        if value is None:
            raise InvalidInput(f"{what} has no case for depth {before + 1}; end it with (a formula, True)")
        stages.append(Stage(value, before + 1, last))
    return Stages.of(d, stages)


def _comparisons(condition: sp.Basic, what: str) -> Iterator[sp.Rel]:
    if isinstance(condition, sp.Rel):
        yield condition
    elif isinstance(condition, sp.And | sp.Or | sp.Not):
        for part in condition.args:
            yield from _comparisons(part, what)
    elif condition is not sp.true:
        raise InvalidInput(f"{what} holds the condition {condition}; write it with comparisons, as in d <= 3")


def _complete(formula: sp.Piecewise, what: str) -> sp.Expr:
    if formula.args[-1].cond is not sp.true:
        raise InvalidInput(f"{what} may have no case for some depth; end it with (a formula, True)")
    return formula
