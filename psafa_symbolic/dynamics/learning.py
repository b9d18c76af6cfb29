"""p(n) and M(n) from a given start."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from .. import limits
from ..algebra.field import Field
from ..algebra.special.formula import formula
from ..errors import InvalidInput
from ..markov.transitions import Chain, Floats, add_by, build_chain
from ..model.design import Design
from ..model.environment import Environment
from ..model.reading.tables import entries_of, read_distribution
from ..model.reading.values import is_sequence
from ..progress import tracked
from ..result import Result
from ..solve.exact import as_exprs
from ..solve.exact_size import exact_chain

_EXACT_WORK = 10**6
_STORED_VALUES = 10**8


@dataclass(frozen=True, repr=False, eq=False)
class LearningCurve(Result):
    """Row n of `action_probabilities`, and entry n of `expected_penalty`, hold the values after n steps."""

    action_probabilities: Any
    expected_penalty: Any


def learning_curve(
    design: Design, environment: Environment, depth: int, steps: int, start: Any, exact: bool
) -> LearningCurve:
    field = Field()
    if exact:
        chain = exact_chain(design, environment, depth, field, "numbers with exact=False")
        limits.require(
            steps * len(chain.weights), _EXACT_WORK, "steps times moves, exactly", "leave exact off"
        )
    else:
        chain = build_chain(design.machine(environment.actions, depth), environment, Floats())
        limits.require(
            steps * len(chain.weights), limits.LEARNING_WORK, "steps times moves", "use fewer steps"
        )
    limits.require(steps * (environment.actions + 1), _STORED_VALUES, "values to store", "use fewer steps")
    # One matrix gives the next distribution, then the action probabilities, then the penalty.
    size, actions, penalised = chain.size, environment.actions, chain.penalised
    rows = np.concatenate(
        [chain.targets, size + chain.actions.astype(int), np.full(penalised.sum(), size + actions)]
    )
    columns, weights = (np.concatenate([x, x, x[penalised]]) for x in (chain.sources, chain.weights))
    if not exact:
        from scipy.sparse import csr_array

        matrix = csr_array((weights, (rows, columns)), (size + actions + 1, size))
    distribution = np.full(size, chain.numbers.constant(sp.S.Zero))
    for state, mass in _start(chain, start).items():
        distribution[state] = chain.numbers.constant(mass)
    table = np.empty((steps + 1, actions + 1), object if exact else float)
    for n in tracked(range(steps + 1), "Following the distribution"):
        result = (
            add_by(rows, weights * distribution[columns], size + actions + 1)
            if exact
            else matrix @ distribution
        )
        distribution, values = result[:size], result[size:]
        table[n] = list(map(formula, as_exprs(field, values))) if exact else values
    return LearningCurve(table[:, :-1], table[:, -1])


def _start(chain: Chain, start: Any) -> dict[int, sp.Expr]:
    """A distribution from None (a random action's first depth), a state's label, or a distribution."""
    entries = None if start is None else entries_of(start)
    if entries is not None and any(map(is_sequence, entries)):
        raise InvalidInput("start must be one state or one row of probabilities, not a matrix")
    if entries is None:
        chosen = [state * chain.phases for state in chain.machine.starts]
    else:
        labels = (chain.label(state) for state in range(chain.size))
        chosen = [at for at, label in enumerate(labels) if list(label) in (entries, [*entries, 1])][:1]
    if chosen:
        return dict.fromkeys(chosen, sp.Rational(1, len(chosen)))
    if entries is None or len(entries) != chain.size:
        raise InvalidInput(f"start must be a state, such as {chain.label(0)}, or {chain.size} probabilities")
    return dict(enumerate(read_distribution(entries, "the probabilities of the start")))
