"""Values from the mpmath solve of a whole chain, and the digits on which a route agrees with them."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import fmpq

from .. import limits
from ..algebra.balls import digits_of
from ..algebra.evaluator import Evaluator
from ..algebra.long_numbers import to_rational
from ..markov.classes import recurrent_states
from ..markov.transitions import Chain, Numbers, build_chain
from ..model.design import Design
from ..model.environment import Environment
from ..solve.digits import require_numbers
from ..solve.quantities import OMEGA, PENALTY, PROBABILITIES
from .reference import mp, reference_distribution

GUARD = 5


class _InSymPy(Evaluator):
    def visit(self, expr: sp.Basic) -> sp.Expr:
        return expr.xreplace(
            {key: to_rational(x) if isinstance(x, fmpq) else x for key, x in self.values.items()}
        )


def _solved(
    design: Design, environment: Environment, depth: int, digits: int
) -> tuple[Chain, list[Any], list[Any]]:
    """The chain, π, and the flow along each move."""
    require_numbers(design, environment)
    size = design.size(environment.actions, depth) * len(environment.phases)
    limits.require(size, limits.CHECKED_STATES, "states to cross-check", "check at a smaller depth")
    chain = build_chain(design.machine(environment.actions, depth), environment, Numbers(_InSymPy()))
    recurrent_states(chain)  # refuses a chain with no unique answer
    masses = reference_distribution(chain.rows(), digits)
    with mp.workdps(digits + 2 * GUARD):
        weights = (mp.mpf(weight.evalf(mp.dps)) for weight in chain.weights)
        return chain, masses, [masses[at] * weight for at, weight in zip(chain.sources, weights, strict=True)]


def mpmath_values(design: Design, environment: Environment, depth: int, digits: int) -> dict[str, list[Any]]:
    """π, p, M and, where it is finite, Ω, by name, from the whole of P."""
    chain, masses, flows = _solved(design, environment, depth, digits)
    with mp.workdps(digits + 2 * GUARD):
        shares, penalty = [mp.mpf(0)] * environment.actions, mp.mpf(0)
        for flow, action, penalised in zip(flows, chain.actions, chain.penalised, strict=True):
            shares[action] += flow
            penalty += flow * int(penalised)
        odds = {OMEGA.name: [shares[0] / shares[1]]} if len(shares) > 1 and shares[1] else {}
    return {"stationary": masses, PROBABILITIES.name: shares, PENALTY.name: [penalty], **odds}


@lru_cache(maxsize=64)
def mpmath_sojourn(design: Design, penalty: sp.Expr, depth: int, digits: int) -> Any:
    """T from the whole of P for one action: one over the flow out of the branch. None if there is none."""
    chain, _, flows = _solved(design, Environment(((penalty,),)), depth, digits)
    with mp.workdps(digits + 2 * GUARD):
        out = mp.fsum(flow for flow, leaves in zip(flows, chain.leaving, strict=True) if leaves)
        return 1 / out if out else None


def agreeing_digits(values: Sequence[Any], references: Sequence[Any], digits: int) -> int:
    """The digits, up to `digits`, on which every value agrees with its reference."""
    agreed = digits
    with mp.workdps(digits + 2 * GUARD):
        for value, reference in zip(values, references, strict=True):
            number = sp.sympify(value)
            if not number.is_number or number.has(sp.nan, sp.zoo, sp.oo):
                return 0
            gap = abs(mp.mpf(number if number.is_Float else digits_of(number, digits + GUARD)) - reference)
            if gap:
                agreed = min(agreed, int(-mp.log10(gap / abs(reference))) if reference else 0)
    return max(agreed, 0)
