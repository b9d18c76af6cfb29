"""Environments: penalty probabilities that stay fixed, or change as a Markov chain."""

from dataclasses import dataclass
from typing import Any

import sympy as sp

from .. import limits
from ..errors import InvalidInput
from ..reading.lists import split_list
from ..reading.values import is_sequence, read_count, read_matrix, read_probability
from ..symbols import D, d
from ..typeset.blocks import Blocks, Equation, Math, Table, say, subscripted
from ..typeset.display import Displayable

Penalties = tuple[sp.Expr, ...]


@dataclass(frozen=True, repr=False)
class Environment(Displayable):
    """One penalty vector a phase. The phase moves by `transitions` after each step of the automaton."""

    phases: tuple[Penalties, ...]
    transitions: tuple[tuple[sp.Expr, ...], ...] = ((sp.S.One,),)

    @property
    def actions(self) -> int:
        return len(self.phases[0])

    @property
    def is_stationary(self) -> bool:
        return len(self.phases) == 1

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return {s for row in (*self.phases, *self.transitions) for x in row for s in x.free_symbols}

    def blocks(self) -> Blocks:
        if self.is_stationary:
            return [Equation(Math("c", "c"), sp.ImmutableMatrix(self.phases))]
        numbers = [str(phase + 1) for phase in range(len(self.phases))]
        header = (
            "phase",
            *(subscripted("c", i + 1) for i in range(self.actions)),
            *(f"to {number}" for number in numbers),
        )
        rows = tuple(
            (n, *c, *moves) for n, c, moves in zip(numbers, self.phases, self.transitions, strict=True)
        )
        return [Table(header, rows, say("The penalties in each phase, and the chance of the next phase."))]


def penalties(r: int) -> tuple[sp.Symbol, ...]:
    """The symbols c_1, ..., c_r."""
    count = read_count(r, "the number of actions")
    limits.require(count, limits.ACTIONS, "actions", "group the actions that share a penalty")
    return tuple(sp.Symbol(f"c_{i}") for i in range(1, count + 1))


def switching(c: Any, delta: Any) -> Environment:
    """An environment that changes.

    Parameters
    ----------
    c
        One penalty vector, whose entries then move round the actions (two penalties swap), or a list of
        penalty vectors.
    delta
        The probability of moving on to the next vector after each step, or a whole transition matrix.
        With 0, the first vector holds for ever.
    """
    rows = list(c) if is_sequence(c) else []
    if rows and all(is_sequence(row) for row in rows):
        phases = tuple(read_penalties(row) for row in rows)
    else:
        first = read_penalties(rows or c)
        phases = tuple(first[-shift:] + first[:-shift] for shift in range(len(first)))
    if len({len(phase) for phase in phases}) != 1:
        raise InvalidInput("every penalty vector must have the same number of actions")
    count = len(phases)
    if is_sequence(delta):
        matrix = read_matrix(delta, "the environment's transition matrix")
        if (len(matrix), len(matrix[0])) != (count, count):
            raise InvalidInput(f"{count} penalty vectors need a {count} by {count} transition matrix")
    else:
        rate = read_penalty(delta, "the rate of change δ")
        if rate == 0:
            return Environment(phases[:1])
        matrix = [
            [(1 - rate) * int(i == j) + rate * int(j == (i + 1) % count) for j in range(count)]
            for i in range(count)
        ]
    return Environment(phases, tuple(map(tuple, matrix)))


def read_environment(c: Any) -> Environment:
    return c if isinstance(c, Environment) else Environment((read_penalties(c),))


def read_penalties(c: Any) -> Penalties:
    """A stationary environment's penalties, one an action."""
    if isinstance(c, Environment):
        if not c.is_stationary:
            raise InvalidInput("this question needs a stationary environment; give the penalties alone")
        return c.phases[0]
    entries = split_list(c) if isinstance(c, str) else list(c) if is_sequence(c) else [c]
    if not entries:
        raise InvalidInput(f"c = {c!r} holds no penalty; give one probability for each action")
    limits.require(len(entries), limits.ACTIONS, "actions", "group the actions that share a penalty")
    return tuple(read_penalty(entry) for entry in entries)


def read_penalty(value: Any, what: str = "a penalty probability") -> sp.Expr:
    penalty = read_probability(value, what)
    if not penalty.is_Rational and penalty.has(d, D):
        raise InvalidInput(f"{what} cannot be {value}: d is the position and D the depth; use another name")
    return penalty


def best_actions(penalties: Penalties) -> list[int]:
    """The actions, counted from 0, that share the least penalty."""
    if not all(c.is_number for c in penalties):
        raise InvalidInput("which action is best depends on the symbols; give the penalties as numbers")
    least = min(penalties)
    return [action for action, c in enumerate(penalties) if c == least]
