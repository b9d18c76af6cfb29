"""The derivatives of p and M in each c_j and each θ_d, from one elimination.

For a long-run mean v of a gain f, let g be the total of f - v collected before some fixed state is reached.
Changing the weights of the moves changes v by Σ π(source) · d(weight) · (f + g(target)).
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sympy as sp

from ..algebra.balls import digits_of
from ..algebra.field import Field
from ..algebra.special.formula import formula
from ..markov.classes import recurrent_states
from ..markov.elimination import Elimination, stationary_distribution
from ..markov.transitions import Chain, Weights, add_by, build_chain
from ..model.design import Design
from ..model.environment import Environment, Penalties
from ..model.rules import Rules
from ..result import Result
from ..solve.exact import as_exprs
from ..solve.exact_size import exact_chain
from ..symbols import d, theta


@dataclass(frozen=True, repr=False)
class Sensitivity(Result):
    """Row i, column j of `p_by_c` is ∂p_i/∂c_j, and of `p_by_theta` it is ∂p_i/∂θ_j; likewise for M."""

    p_by_c: sp.ImmutableMatrix
    p_by_theta: sp.ImmutableMatrix
    penalty_by_c: sp.ImmutableMatrix
    penalty_by_theta: sp.ImmutableMatrix


def sensitivity(design: Design, penalties: Penalties, depth: int, digits: int | None) -> Sensitivity:
    field, actions = Field(), len(penalties)
    way_round = "differentiate a closed form in D, since a sensitivity is found exactly before it is rounded"
    chain = exact_chain(design, Environment((penalties,)), depth, field, way_round)
    machine, distribution = chain.machine, stationary_distribution(chain)
    system = Elimination(chain, np.delete(np.arange(chain.size), recurrent_states(chain)[0]))
    rewarded, penalised = (
        build_chain(machine, Environment(((c,) * actions,)), chain.numbers) for c in (sp.S.Zero, sp.S.One)
    )
    slopes = tuple(replace(arcs, probability=arcs.probability.diff(theta[d])) for arcs in machine.arcs)
    by_theta = build_chain(replace(machine, arcs=slopes), Environment((penalties,)), chain.numbers)
    levels = depth if isinstance(design, Rules) and design.uses_schedule else 0

    def derivatives(action: int | None) -> list[sp.Expr]:
        def gains(moves: Chain) -> Weights:
            return (moves.penalised if action is None else moves.actions == action).astype(int).astype(object)

        def effects(moves: Chain, groups: Any, count: int) -> Weights:
            return add_by(groups, moves.flows(distribution) * (gains(moves) + excess[moves.targets]), count)

        by_state = add_by(chain.sources, chain.weights * gains(chain), chain.size)
        excess = system.accumulated(by_state - sum(distribution * by_state))
        in_c = effects(penalised, penalised.actions, actions) - effects(rewarded, rewarded.actions, actions)
        values = as_exprs(field, [*in_c, *effects(by_theta, by_theta.sources % depth, levels)])
        return [formula(value) if digits is None else digits_of(value, digits) for value in values]

    table = sp.ImmutableMatrix([derivatives(action) for action in (*range(actions), None)])
    return Sensitivity(table[:-1, :actions], table[:-1, actions:], table[-1, :actions], table[-1, actions:])
