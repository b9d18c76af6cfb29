"""The stationary distribution of a whole transition matrix, in mpmath.

It imports nothing from this package. It is plain Gaussian elimination on the balance equations, with
subtraction, repeated at a higher precision until the answer stands still.
"""

from collections.abc import Sequence
from typing import Any

import mpmath

mp = mpmath.MPContext()  # its own precision, which no other thread can set
_LONG_EQUATION = 32
Rows = Sequence[dict[int, Any]]  # the nonzero entries of P, as exact SymPy numbers


def reference_distribution(rows: Rows, digits: int) -> list[Any]:
    states, precision, previous = _closed_class(rows), digits + 20, None
    while True:
        with mp.workdps(precision):
            masses = _solve(rows, states)
            tolerance = mp.mpf(10) ** -(digits + 5)
            if (
                masses
                and previous
                and all(abs(masses[s] - previous[s]) < tolerance * masses[s] for s in states)
            ):
                return [masses.get(state, mp.mpf(0)) for state in range(len(rows))]
        precision, previous = 2 * precision, masses


def _reachable(start: int, neighbours: Sequence[Any]) -> set[int]:
    seen, pending = {start}, [start]
    while pending:
        fresh = set(neighbours[pending.pop()]) - seen
        seen |= fresh
        pending += fresh
    return seen


def _closed_class(rows: Rows) -> list[int]:
    arrivals: list[list[int]] = [[] for _ in rows]
    for source, row in enumerate(rows):
        for target in row:
            arrivals[target].append(source)
    state = 0
    while one_way := _reachable(state, rows) - _reachable(state, arrivals):
        state = max(one_way)
    return sorted(_reachable(state, rows))


def _solve(rows: Rows, states: list[int]) -> dict[int, Any] | None:
    """Solve π (P - I) = 0 from the last state down, with the first mass fixed; None if a pivot cancels."""
    equations = {state: {state: mp.mpf(-1)} for state in states}
    for source in states:
        for target, entry in rows[source].items():
            value = mp.mpf(entry.evalf(mp.dps + 5))
            equations[target][source] = equations[target].get(source, 0) + value
    users = {state: {state, *rows[state]} for state in states}
    # A state that many lead to is kept to the end, or its long equation would fill the others.
    states = sorted(states, key=lambda state: len(equations[state]) < _LONG_EQUATION)
    rank = {state: at for at, state in enumerate(states)}
    for unknown in reversed(states[1:]):
        equation = equations[unknown]
        if equation[unknown] == 0:
            return None
        for user in [user for user in users[unknown] if rank[user] < rank[unknown]]:
            factor = equations[user].pop(unknown) / equation[unknown]
            for other, coefficient in equation.items():
                if other != unknown:
                    equations[user][other] = equations[user].get(other, 0) - factor * coefficient
                    users[other].add(user)
    masses = {states[0]: mp.mpf(1)}
    for unknown in states[1:]:
        equation = equations[unknown]
        masses[unknown] = (
            -mp.fsum(x * masses[s] for s, x in equation.items() if s != unknown) / equation[unknown]
        )
    total = mp.fsum(masses.values())
    return {state: mass / total for state, mass in masses.items()}
