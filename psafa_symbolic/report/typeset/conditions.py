"""Conditions as chains of inequalities: 0 < c_u < c_v < 1/2."""

import sympy as sp

from .blocks import Math
from .notation import inline


def chained(condition: sp.Basic) -> Math | sp.Basic:
    parts = sp.And.make_args(condition)
    if not all(isinstance(part, sp.StrictLessThan | sp.StrictGreaterThan | sp.Eq) for part in parts):
        return condition
    links = [(part.lts, part.gts) for part in parts if not isinstance(part, sp.Eq)]
    chains: list[tuple[str, list[sp.Expr]]] = [("=", [p.lhs, p.rhs]) for p in parts if isinstance(p, sp.Eq)]
    while links:
        uppers = [upper for _, upper in links]
        chain = [next((lower for lower, _ in links if lower not in uppers), links[0][0])]
        while link := next((link for link in links if link[0] == chain[-1]), None):
            links.remove(link)
            chain.append(link[1])
        chains.append(("<", chain))
    chains.sort(key=lambda pair: min((str(x) for x in pair[1] if x.is_Symbol), default=""))
    latex, text = ([f" {sign} ".join(map(show, chain)) for sign, chain in chains] for show in (_small, str))
    return Math(r",\ ".join(latex), ", ".join(text))


def _small(value: sp.Expr) -> str:
    return str(value) if value.is_Rational else inline(value)
