"""The functions that take an automaton or a result: `sweep`, `latex` and `show`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from ..algebra.special.formula import plain
from ..errors import InvalidInput
from ..export.graphs import Diagram
from ..model.reading.values import is_sequence
from ..solve.quantities import OMEGA, PENALTY, PROBABILITIES, SOJOURN
from ..solve.sweep import sweep_values
from ..symbols import D, d
from ..typeset import blocks
from ..typeset.blocks import Block, Blocks
from ..typeset.display import Displayable
from ..typeset.latex import latex_document, to_latex
from .arguments import read_automaton
from .automaton import Automaton

_SWEPT = {quantity.name: quantity for quantity in (OMEGA, PROBABILITIES, PENALTY, SOJOURN)}
_LEFT_SIDES = {
    "omega": blocks.OMEGA,
    "sojourn": blocks.SOJOURN,
    "expected_penalty": blocks.PENALTY,
    "action_probabilities": blocks.Math("p", "p"),
    "stationary": blocks.Math(r"\pi", "π"),
    "flow": blocks.Math(r"\xi", "ξ"),
    "visits": blocks.Math(r"\tau_d", "τ_d"),
    "minor": blocks.Math("K_d", "K_d"),
    "transition_matrix": blocks.Math("P", "P"),
    "threshold": blocks.Math("c^*", "c*"),
}


def sweep(automaton: Automaton, quantity: str, c: Any, depth: Any = None) -> Any:
    """A quantity in float64 over arrays that broadcast together.

    The relative error is below 1e-12. A switching environment, or an automaton with no ladder of depths, is
    solved as a whole chain, where it can grow to about 1e-16 times the number of states.

    Parameters
    ----------
    quantity
        "omega", "expected_penalty", "sojourn", or "action_probabilities", whose first axis is the action.
    c
        One value or array for each action (for "sojourn", just one), or an environment.
    depth
        A depth, or an array of them.
    """
    design = read_automaton(automaton).design
    if quantity not in list(_SWEPT):
        raise InvalidInput(f"a sweep gives one of {', '.join(_SWEPT)}, not {quantity!r}")
    return sweep_values(_SWEPT[quantity], design, c, automaton._depth(depth))


def latex(result: Any, name: str | None = None, *, columns: int = 1, document: bool = False) -> str:
    """Any result as LaTeX that fits a page of one or two `columns`.

    It is a fragment for a document's body, which needs amsmath, amssymb, booktabs and graphicx (and tikz for
    a diagram), or with `document` a whole file. `name` gives a bare formula its left side: the name of the
    method that made it, such as "omega", or any symbol's name.
    """
    if columns not in (1, 2):
        raise InvalidInput(f"columns must be 1 or 2, not {columns!r}")
    body = (
        result.tikz() if isinstance(result, Diagram) else to_latex(blocks_of(result, name), columns=columns)
    )
    return latex_document(body, columns=columns) if document else body


@dataclass(frozen=True, repr=False)
class Shown(Displayable):
    content: tuple[Block, ...]

    def blocks(self) -> Blocks:
        return self.content


def show(result: Any, name: str | None = None) -> Shown:
    """Any result in the paper's notation, for a notebook or a terminal. `name` is as in `latex`."""
    return Shown(tuple(blocks_of(result, name)))


def formula_blocks(results: dict[str | None, sp.Basic]) -> Blocks:
    """Formulas by name. Sojourns and visits that have cases are named, and each is set once, below."""
    results = {name: plain(x) for name, x in results.items()}
    inner = {p for x in results.values() for p in x.atoms(sp.Piecewise) if p is not x}
    names: dict[sp.Expr, sp.Expr] = {}
    for cases in sorted(inner, key=lambda each: str(sorted(map(str, each.free_symbols)))):
        deciding = sorted({s for _, condition in cases.args for s in condition.free_symbols}, key=str)
        name = sp.Function("tau" if d in deciding else "T")(*(s for s in deciding if s not in (d, D)))
        names[cases] = name if name.args and name not in names.values() else sp.Symbol(f"F_{len(names) + 1}")
    equations = [blocks.Equation(_left_side(name), x.xreplace(names)) for name, x in results.items()]
    return [*equations, *(blocks.Equation(name, cases) for cases, name in names.items())]


def _left_side(name: str | None) -> blocks.Math | sp.Basic | None:
    return None if name is None else _LEFT_SIDES.get(name) or sp.Symbol(str(name))


def blocks_of(result: Any, name: str | None = None) -> Blocks:
    if isinstance(result, Displayable):
        return result.blocks()
    if isinstance(result, np.ndarray) and result.size and result.ndim in (1, 2):
        return formula_blocks({name: sp.ImmutableMatrix(np.atleast_2d(result))})
    if isinstance(result, sp.Eq):
        return [blocks.Equation(result.lhs, result.rhs)]
    if isinstance(result, sp.MatrixBase | sp.Expr):
        return formula_blocks({name: result})
    if is_sequence(result):
        entries = list(result)
        if all(isinstance(entry, sp.Expr) for entry in entries):
            return formula_blocks({name: sp.ImmutableMatrix([entries])})
        return [block for entry in entries for block in blocks_of(entry)]
    try:
        return formula_blocks({name: sp.sympify(result, strict=True)})
    except sp.SympifyError:
        raise InvalidInput(f"this {type(result).__name__} is not a result that can be typeset") from None
