"""The functions that take an automaton or a result: `sweep`, `latex` and `show`."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from ..errors import InvalidInput
from ..export.graphs import Diagram
from ..reading.values import is_sequence
from ..solve.quantities import OMEGA, PENALTY, PROBABILITIES, SOJOURN
from ..solve.sweep import sweep_values
from ..typeset import blocks
from ..typeset.blocks import Block, Blocks
from ..typeset.display import Displayable
from ..typeset.latex import latex_document, to_latex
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
    """A quantity in float64, to a relative 1e-12, over arrays that broadcast together.

    Parameters
    ----------
    quantity
        "omega", "expected_penalty", "sojourn", or "action_probabilities", whose first axis is the action.
    c
        One value or array for each action (for "sojourn", just one), or an environment.
    depth
        A depth, or an array of them.
    """
    if quantity not in _SWEPT:
        raise InvalidInput(f"a sweep gives one of {', '.join(_SWEPT)}, not {quantity!r}")
    return sweep_values(_SWEPT[quantity], automaton.design, c, automaton._depth(depth))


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


def blocks_of(result: Any, name: str | None = None) -> Blocks:
    left = None if name is None else _LEFT_SIDES.get(name) or sp.Symbol(name)
    if isinstance(result, Displayable):
        return result.blocks()
    if isinstance(result, sp.Eq):
        return [blocks.Equation(result.lhs, result.rhs)]
    if isinstance(result, sp.MatrixBase | sp.Expr):
        return [blocks.Equation(left, result)]
    if is_sequence(result):
        entries = list(result)
        if all(isinstance(entry, sp.Expr) for entry in entries):
            return [blocks.Equation(left, sp.ImmutableMatrix([entries]))]
        return [block for entry in entries for block in blocks_of(entry)]
    try:
        return [blocks.Equation(left, sp.sympify(result, strict=True))]
    except sp.SympifyError:
        raise InvalidInput(f"a {type(result).__name__} is not a result that can be set in LaTeX") from None
