"""How the sojourn behaves as D → ∞: the choice of method."""

import sympy as sp

from ..errors import Undecided
from ..model.design import Design
from ..model.domain import Domain
from ..model.rules import Rules
from ..recurrence.growth import growth
from ..recurrence.order import Order
from ..recurrence.recurrence import LONGEST_STEP, Recurrence, recurrence_of, simple_recurrence_of
from ..recurrence.settling import NotRational
from ..recurrence.tail import Tail
from .from_closed_form import ClosedFormExpansion, formula_in
from .from_recurrence import RecurrenceExpansion
from .region import Region


def require_recurrence(design: Design) -> tuple[Rules, Recurrence]:
    recurrence = recurrence_of(design)
    if recurrence is None or not isinstance(design, Rules):
        raise Undecided(
            f"undecided: limits in D are derived for rules by depth whose moves are steps of up to "
            f"{LONGEST_STEP}, a switch, or a jump to the first or the last depth"
        )
    return design, recurrence


def order_of_sojourn(rules: Rules, penalty: sp.Expr, domain: Domain) -> Order | None:
    """None if T is infinite."""
    return growth(require_recurrence(rules)[1], penalty, domain)


def expander(rules: Rules, penalty: sp.Expr, region: Region) -> ClosedFormExpansion | RecurrenceExpansion:
    """A closed form is preferred, since it gives the constants exactly."""
    recurrence = simple_recurrence_of(rules)
    formula = None if recurrence is None else formula_in(recurrence, penalty, region.domain)
    if formula is not None:
        return ClosedFormExpansion(formula, region)
    try:
        return RecurrenceExpansion(Tail(require_recurrence(rules)[1], penalty, region.domain), region)
    except NotRational as reason:
        raise NotRational(f"{reason}, so no expansion is derived; optimality() may still judge it") from None
