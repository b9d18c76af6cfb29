"""How the sojourn behaves as D → ∞: the choice of method."""

import sympy as sp

from ..errors import Undecided
from ..model.design import Design
from ..model.domain import Domain
from ..model.rules import Rules
from ..recurrence.growth import growth
from ..recurrence.order import Order
from ..recurrence.recurrence import LONGEST_STEP, Recurrence, recurrence_of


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
