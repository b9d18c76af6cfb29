"""Results in a symbolic depth, in the user's own symbols."""

from collections.abc import Callable

import sympy as sp

from ..chain.ladder import Ladder, ladder_of
from ..closed_form.sojourn import closed_sojourn
from ..closed_form.states import closed_visits
from ..errors import NoClosedForm
from ..model.design import Design
from ..model.environment import Environment
from ..model.rules import Rules
from ..symbols import C, D, d, fresh_index
from .quantities import FEW_ACTIONS, FLOW, PENALTY, PROBABILITIES, Quantity


def require_ladder(design: Design, environment: Environment | None = None) -> Ladder:
    ladder = ladder_of(design)
    if ladder is None:
        raise NoClosedForm(
            "formulas in D need rules whose moves are up, down, stay, last and switch; give a whole depth"
        )
    if environment is not None and not environment.is_stationary:
        raise NoClosedForm("formulas in D need a stationary environment; give a whole depth")
    return ladder


def position_symbol(design: Design) -> sp.Symbol:
    return design.schedule.position if isinstance(design, Rules) else d


def in_users_symbols(
    derive: Callable[[Ladder, sp.Expr], sp.Expr],
    ladder: Ladder,
    penalty: sp.Expr,
    names: dict[sp.Expr, sp.Expr],
) -> sp.Expr:
    """A formula derived for the inner penalty C, with the user's penalty, depth and position put in."""
    formula = derive(ladder, C if penalty.free_symbols else penalty)
    values = {C: penalty, **names}
    taken = {symbol.name for value in values.values() for symbol in value.atoms(sp.Symbol)}
    for index in formula.atoms(sp.Symbol) - formula.free_symbols:
        if index.name in taken:
            formula = formula.xreplace({index: fresh_index(formula, *values.values())})
    return formula.xreplace(values)


def formulas(quantity: Quantity, design: Design, environment: Environment, depth: sp.Expr) -> list[sp.Expr]:
    ladder = require_ladder(design, environment)
    penalties = quantity.penalties_needed(environment.phases[0])
    found = {c: in_users_symbols(closed_sojourn, ladder, c, {D: depth}) for c in dict.fromkeys(penalties)}
    sojourns = [None if found[c] is sp.oo else found[c] for c in penalties]
    may_trap = (
        None not in sojourns and any(c.free_symbols for c in penalties) and len(penalties) <= FEW_ACTIONS
    )
    if may_trap and quantity in (PROBABILITIES, PENALTY):
        # Arranged so that substituting c = 0, where T is infinite, gives 1 and not ∞/∞.
        shares = [1 / (1 + sp.Add(*sojourns[:i], *sojourns[i + 1 :]) / own) for i, own in enumerate(sojourns)]
        return shares if quantity is PROBABILITIES else [sp.Add(*map(sp.Mul, penalties, shares))]
    return [sp.oo if x is None else sp.sympify(x) for x in quantity.from_sojourns(sojourns, penalties)]


def stationary_formulas(design: Design, environment: Environment, depth: sp.Expr) -> list[sp.Expr]:
    """π_{i,d} for each action i, as a formula in the position d."""
    ladder = require_ladder(design, environment)
    (flow,) = formulas(FLOW, design, environment, depth)
    if flow == 0:
        raise NoClosedForm("one branch traps the automaton, so no flow gives π; give a whole depth")
    names = {D: depth, d: position_symbol(design)}
    return [flow * in_users_symbols(closed_visits, ladder, c, names) for c in environment.phases[0]]
