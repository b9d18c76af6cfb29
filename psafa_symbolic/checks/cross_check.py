"""Every route that applies, against the mpmath solve of the whole of P."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import mpmath
import sympy as sp

from .. import limits
from ..algebra.balls import digits_of
from ..algebra.field import Field
from ..chain.classes import recurrent_states
from ..chain.transitions import Numbers, build_chain
from ..errors import LimitExceeded, NoClosedForm
from ..model.design import Design
from ..model.environment import Environment
from ..solve import digits as rounded
from ..solve import exact, in_depth
from ..solve.quantities import OMEGA, PENALTY, PROBABILITIES, SOJOURN, Quantity, by_branch
from ..solve.sweep import sweep_values
from ..symbols import D
from ..typeset.blocks import Blocks, Table, say
from ..typeset.display import Displayable
from .reference import reference_distribution

_FLOAT_DIGITS = 12
_SYMBOLIC_DEPTH = 200
_SUMMED_DEPTH = 40
_GUARD = 5


@dataclass(frozen=True, repr=False)
class CrossCheck(Displayable):
    """`digits` maps each route to the digits on which it agrees with mpmath, and `required` to those it must.

    A route that does not apply, or is past its limit, is in `skipped` with the reason.
    """

    digits: dict[str, int]
    required: dict[str, int]
    skipped: dict[str, str]

    @property
    def agrees(self) -> bool:
        return all(self.digits[route] >= self.required[route] for route in self.digits)

    def __bool__(self) -> bool:
        return self.agrees

    def blocks(self) -> Blocks:
        rows = [(route, str(digits), str(self.required[route])) for route, digits in self.digits.items()]
        rows += [(route, "not run", "") for route in self.skipped]
        outcome = "Every route agrees" if self.agrees else "A route DISAGREES"
        caption = f"{outcome} with an mpmath solve of the whole chain."
        return [Table(("route", "digits that agree", "required"), tuple(rows), say("@", caption))]


def mpmath_values(design: Design, environment: Environment, depth: int, digits: int) -> dict[str, list[Any]]:
    """π, p, M and, where it is finite, Ω, by name, from the whole of P."""
    rounded.require_numbers(design, environment)
    size = design.size(environment.actions, depth) * len(environment.phases)
    limits.require(size, limits.CHECKED_STATES, "states to cross-check", "check at a smaller depth")
    field = Field()
    chain = build_chain(design.machine(environment.actions, depth), environment, Numbers(field.given({})))
    recurrent_states(chain)  # refuses a chain with no unique answer
    masses = reference_distribution(
        [{at: field.expr(x) for at, x in row.items()} for row in chain.rows()], digits
    )
    with mpmath.workdps(digits + 2 * _GUARD):
        shares, penalty = [mpmath.mpf(0)] * environment.actions, mpmath.mpf(0)
        for source, action, penalised, weight in zip(
            chain.sources, chain.actions, chain.penalised, chain.weights, strict=True
        ):
            flow = masses[source] * mpmath.mpf(field.expr(weight).evalf(mpmath.mp.dps))
            shares[action] += flow
            penalty += flow * int(penalised)
        odds = {OMEGA.name: [shares[0] / shares[1]]} if len(shares) > 1 and shares[1] else {}
    return {"stationary": masses, PROBABILITIES.name: shares, PENALTY.name: [penalty], **odds}


def agreeing_digits(values: Sequence[Any], references: Sequence[Any], digits: int) -> int:
    """The digits, up to `digits`, on which every value agrees with its reference."""
    agreed = digits
    with mpmath.workdps(digits + 2 * _GUARD):
        for value, reference in zip(values, references, strict=True):
            number = sp.sympify(value)
            if not number.is_number or number.has(sp.nan, sp.zoo, sp.oo):
                return 0
            gap = abs(
                mpmath.mpf(number if number.is_Float else digits_of(number, digits + _GUARD)) - reference
            )
            if gap:
                agreed = min(agreed, int(-mpmath.log10(gap / abs(reference))) if reference else 0)
    return max(agreed, 0)


def cross_check(design: Design, environment: Environment, depth: int, digits: int) -> CrossCheck:
    exact_digits = digits + _GUARD
    reference = mpmath_values(design, environment, depth, digits)
    quantities = [q for q in (PROBABILITIES, PENALTY, OMEGA) if q.name in reference]
    one = Environment(((sp.Dummy(),),))

    def by_sojourn(formula: Callable[[], sp.Expr], deepest: int) -> Callable[[Quantity], Sequence[Any]]:
        """A formula for T in a symbolic penalty, with the numbers put in afterwards, as a user would."""

        def route(quantity: Quantity) -> Sequence[Any]:
            if by_branch(design, environment) is None:
                raise NoClosedForm("it needs an automaton made of branches, in a stationary environment")
            limits.require(depth, deepest, "depth of this check", "check at a smaller depth")
            found, penalties = formula(), environment.phases[0]
            limits.require(
                depth if found.has(sp.Sum) else 0, _SUMMED_DEPTH, "depth of sums", "use a smaller one"
            )
            values = {c: found.subs(one.phases[0][0], c).subs(D, depth) for c in set(penalties)}
            finite = {
                c: None if t.has(sp.oo, sp.zoo) else digits_of(t, exact_digits + _GUARD)
                for c, t in values.items()
            }
            return quantity.from_sojourns([finite[c] for c in penalties], penalties)

        return route

    def in_floats(quantity: Quantity) -> Sequence[Any]:
        c = [float(x) for x in environment.phases[0]] if environment.is_stationary else environment
        values = sweep_values(quantity, design, c, depth).reshape(-1).tolist()
        # Outside the range of floats, 0 or inf is the right answer.
        pairs = zip(values, reference[quantity.name], strict=True)
        return [right if max(x, right) < 1e-300 or min(x, right) > 1e300 else x for x, right in pairs]

    routes: dict[str, Callable[[Quantity], Sequence[Any]]] = {
        "exact": lambda q: exact.exact_values(q, design, environment, depth),
        "rational function": by_sojourn(
            lambda: exact.exact_values(SOJOURN, design, one, depth)[0], _SYMBOLIC_DEPTH
        ),
        "closed form": by_sojourn(
            lambda: in_depth.formulas(SOJOURN, design, one, D)[0], limits.CHECKED_STATES
        ),
        "digits": lambda q: rounded.rounded_values(q, design, environment, depth, exact_digits),
        "float": in_floats,
    }
    agreed, skipped = {}, {}
    for name, route in routes.items():
        try:
            agreed[name] = min(agreeing_digits(route(q), reference[q.name], digits) for q in quantities)
        except (LimitExceeded, NoClosedForm) as reason:
            skipped[name] = str(reason)
    masses = rounded.rounded_stationary(design, environment, depth, exact_digits)
    agreed["stationary"] = agreeing_digits(masses, reference["stationary"], digits)
    # In floats, a whole chain can gather one rounding a state.
    states = 1 if by_branch(design, environment) else len(masses)
    float_digits = min(digits, _FLOAT_DIGITS, 15 - len(str(states)))
    required = {name: float_digits if name == "float" else digits for name in agreed}
    return CrossCheck(agreed, required, skipped)
