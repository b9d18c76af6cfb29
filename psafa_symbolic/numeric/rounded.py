"""Whole chains in high-precision floats.

Balls would widen at every division. Instead the error is bounded beforehand: elimination without
subtraction on n states changes each result by a relative O(n³) roundings (O'Cinneide, 1993).
"""

from collections.abc import Callable, Sequence
from typing import Any

from flint import arb, arf, ctx

from ..algebra.balls import BallEvaluator, Real, widened
from ..chain.transitions import Chain, Numbers, build_chain
from ..model.environment import Environment
from ..model.machine import Machine


def with_rounded_chain(
    machine: Machine, environment: Environment, bits: int, solve: Callable[[Chain], Sequence[Any]]
) -> list[arb | None]:
    """Balls with that many right bits, for a subtraction-free `solve`. None stays None."""
    size = machine.size * len(environment.phases)
    with ctx.workprec(bits + 3 * size.bit_length() + 64):
        results = solve(build_chain(machine, environment, Numbers(BallEvaluator(), _to_float)))
        return [None if x is None else widened(arb(x), -bits - 8) for x in results]


def _to_float(value: Real) -> arf:
    return arf(arb(value).mid().man_exp())
