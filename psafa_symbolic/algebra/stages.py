"""A formula that changes at given depths, such as a schedule with a listed start."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import sympy as sp


class Stage(NamedTuple):
    value: sp.Expr
    first: int
    last: Any  # math.inf for the final stage


class Stages(sp.Piecewise):
    """A `Piecewise` whose cases follow each other along a position, which counts from 1.

    The case that applies is looked up. SymPy would work out every case, at every position.
    """

    def __new__(cls, *pairs: Any, **options: Any) -> sp.Expr:
        cases = [sp.functions.elementary.piecewise.ExprCondPair(*pair) for pair in pairs]
        return sp.Basic.__new__(cls, *cases) if _are_stages(cases) else sp.Piecewise(*cases, **options)

    @classmethod
    def of(cls, position: sp.Expr, stages: Iterable[Stage]) -> sp.Expr:
        """Stages with the same value are joined."""
        joined: list[Stage] = []
        for stage in stages:
            same = bool(joined) and joined[-1].value == stage.value
            joined.append(stage._replace(first=joined.pop().first) if same else stage)
        *start, final = joined
        cases = [
            (value, (sp.Eq if first == last else sp.Le)(position, last, evaluate=False))
            for value, first, last in start
        ]
        return cls(*cases, (final.value, True))

    @cached_property
    def position(self) -> sp.Expr:
        return self.args[0].cond.lhs

    @cached_property
    def ends(self) -> list[int]:
        return [int(case.cond.rhs) for case in self.args[:-1]]

    def stages(self) -> Iterator[Stage]:
        firsts, lasts = (1, *(end + 1 for end in self.ends)), (*self.ends, math.inf)
        return map(Stage, (case.expr for case in self.args), firsts, lasts)

    def at(self, position: int) -> sp.Expr:
        """The formula that applies there."""
        return self.args[bisect_left(self.ends, position)].expr

    def _xreplace(self, rule: Any) -> tuple[sp.Expr, bool]:
        if self in rule:
            return rule[self], True
        position = sp.S(self.position.xreplace(rule))
        if position.is_Integer:
            return self.at(int(position)).xreplace(rule), True
        stages = [x._replace(value=sp.S(x.value.xreplace(rule))) for x in self.stages()]
        if position == self.position and stages == list(self.stages()):
            return self, False
        return self.of(position, stages), True

    def _eval_power(self, exponent: sp.Expr) -> None:
        """Stay whole."""

    def _sympystr(self, printer: Any) -> str:
        return f"Piecewise({printer.stringify(self.args, ', ')})"

    def _numpycode(self, printer: Any) -> str:
        """Numbers come from a table, and a formula sees only the positions of its own stage."""
        take, search, select, clip = (
            printer._module_format(f"numpy.{name}") for name in ("take", "searchsorted", "select", "clip")
        )
        position, stages = printer._print(self.position), list(self.stages())
        index = f"{search}({[float(end) for end in self.ends]}, {position})"
        table = f"{take}({[float(x.value) if x.value.is_number else 0.0 for x in stages]}, {index})"
        conditions, values = [], []
        for at, (value, first, last) in enumerate(stages):
            if not value.is_number:
                code, ends = (
                    printer._print(value),
                    f"{float(first)}, {None if last == math.inf else float(last)}",
                )
                own = f"(lambda {position}: {code})({clip}({position}, {ends}))"
                conditions.append(f"{index} == {at}")
                values.append(own if self.position.is_Symbol else code)
        return f"{select}([{', '.join(conditions)}], [{', '.join(values)}], {table})" if values else table


def _are_stages(cases: list[Any]) -> bool:
    *start, final = (case.cond for case in cases)
    reached = 0
    for condition in start:
        if not isinstance(condition, sp.Eq | sp.Le) or not condition.rhs.is_Integer:
            return False
        follows = condition.rhs == reached + 1 if isinstance(condition, sp.Eq) else condition.rhs > reached
        if not follows or condition.lhs != start[0].lhs:
            return False
        reached = condition.rhs
    return bool(start) and final is sp.true
