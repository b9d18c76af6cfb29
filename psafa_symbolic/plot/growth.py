"""The order of growth of a leading term, in a form short enough to label a region."""

from collections.abc import Sequence

import sympy as sp

from ..report.definitions import root_names
from ..report.typeset.blocks import Equation
from ..report.typeset.section import Section
from ..symbols import D

# Stands for a factor that depends on D, but only through its remainder on division by the length of a step.
PERIODIC = sp.Dummy("periodic")
_LABEL_WIDTH = 80.0


def order_of(term: sp.Expr) -> sp.Expr:
    """`term` without its bounded factors, and without constants added to a logarithm."""
    bare = term.replace(sp.Mod, lambda *_: PERIODIC)
    bare = bare.replace(lambda x: x.is_Add and x.as_independent(D)[1].as_independent(D)[1] == sp.log(D), _log)
    order = sp.Mul(*(factor for factor in sp.Mul.make_args(bare) if factor.has(D)))
    return PERIODIC if order == 1 and bare.has(PERIODIC) else order


def _log(*_: sp.Expr) -> sp.Expr:
    return sp.log(D)


def labels_of(
    orders: Sequence[sp.Expr], penalties: Sequence[sp.Symbol]
) -> tuple[dict[sp.Expr, str], list[str]]:
    """Each order as mathtext, in the notation of the formulas, and the definitions of the names in them."""
    roots = root_names(orders)
    named = {order: order.xreplace(roots) for order in orders if order.has(D)}
    section = Section([Equation(None, x) for x in named.values()], _LABEL_WIDTH, web=False)

    def mathtext(expr: sp.Basic) -> str:
        return f"${section.notation.node(expr, slash=True).latex}$"

    labels = {sp.S.One: "finite limit", PERIODIC: "bounded"}
    for order, expr in named.items():
        node = section.notation.node(section.abbreviations.rewrite(expr, penalties), slash=True)
        labels[order] = f"${section.names.whole(node, _LABEL_WIDTH).latex}$"
    return labels, [
        *(f"${name} = {node.latex}$" for name, node in section.names.definitions()),
        *(mathtext(sp.Eq(*sides, evaluate=False)) for sides in section.abbreviations.definitions()),
        *(f"{mathtext(name)}: root in (0, 1) of {mathtext(x.polynomial.expr)}" for x, name in roots.items()),
    ]
