"""The family of Appendix D: its symbols, and the rates and orders that the solvers find for a member."""

import sympy as sp

from ..asymptotics.sojourns import order_of_sojourn, require_recurrence
from ..automata.automaton import Automaton
from ..closed_form.equation import Equation
from ..model.domain import Domain
from ..symbols import C

c, x, y, m, weight, offset = sp.symbols("c x y m lambda a")
# Members with steps both ways and θ_1 < 1 among them, as x, y, λ and a.
MEMBERS = [
    dict(zip((x, y, weight, offset), map(sp.Rational, values), strict=True))
    for values in (("1/5", "3/5", "1", "0"), ("1/2", "1/4", "2", "3"), ("0", "1", "1/2", "0"))
]


def equation_of(automaton: Automaton) -> Equation:
    return Equation(require_recurrence(automaton.design)[1], {C: c})


def order_at(automaton: Automaton, penalty: sp.Expr) -> sp.Expr:
    """The order of T, derived from the recurrence."""
    order = order_of_sojourn(require_recurrence(automaton.design)[0], penalty, Domain())
    return sp.oo if order is None else order.expr(Domain())
