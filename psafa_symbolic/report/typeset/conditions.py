"""Conditions as chains of inequalities: 0 < c_u < c_v ≤ 1/2."""

from collections.abc import Iterable

import sympy as sp

from .blocks import Math
from .notation import inline

_EQUAL, _UNEQUAL = Math(" = ", " = "), Math(r" \neq ", " ≠ ")
_BELOW, _AT_MOST = Math(" < ", " < "), Math(r" \leq ", " ≤ ")

Chain = list[sp.Expr | Math]  # sides and signs by turns


def chained(condition: sp.Basic) -> Math | sp.Basic:
    """What is not a choice among sets of relations is left as it is."""
    choices = [sp.And.make_args(choice) for choice in sp.ordered(sp.Or.make_args(condition))]
    if not all(part.is_Relational for parts in choices for part in parts):
        return condition
    if len(choices) == 1:
        return _together(choices[0])
    grouped = (
        _joined([Math("(", "("), _together(parts), Math(")", ")")]) if len(parts) > 1 else _together(parts)
        for parts in choices
    )
    return _joined(grouped, Math(r" \text{ or } ", " or "))


def _together(parts: Iterable[sp.Rel]) -> Math:
    chains: list[Chain] = []
    links = []
    for part in sp.ordered(parts):
        if isinstance(part, sp.Eq | sp.Ne):
            chains.append([part.lhs, _EQUAL if isinstance(part, sp.Eq) else _UNEQUAL, part.rhs])
        else:
            links.append((part.lts, _AT_MOST if "=" in part.rel_op else _BELOW, part.gts))
    while links:
        uppers = [upper for _, _, upper in links]
        chain = [next((lower for lower, _, _ in links if lower not in uppers), links[0][0])]
        while link := next((link for link in links if link[0] == chain[-1]), None):
            links.remove(link)
            chain += link[1:]
        chains.append(chain)
    chains.sort(
        key=lambda x: (x[1] == _UNEQUAL, min((str(y) for y in x if isinstance(y, sp.Symbol)), default=""))
    )
    return _joined((_joined(map(_written, chain)) for chain in chains), Math(r",\ ", ", "))


def _written(item: sp.Expr | Math) -> Math:
    return (
        item if isinstance(item, Math) else Math(str(item) if item.is_Rational else inline(item), str(item))
    )


def _joined(items: Iterable[Math], joint: Math | None = None) -> Math:
    pieces, joint = list(items), joint or Math("", "")
    return Math(joint.latex.join(x.latex for x in pieces), joint.text.join(x.text for x in pieces))
