"""Small linear systems over any exact field."""

from collections.abc import Sequence

from flint import fmpq

from .ratio import Element


def solve_linear(rows: Sequence[Sequence[Element]], unknowns: int) -> list[Element] | None:
    """Solve rows of the form [coefficients..., right side]. Free unknowns are zero; None if inconsistent."""
    pending = [list(row) for row in rows]
    pivots: list[tuple[int, list[Element]]] = []
    for column in range(unknowns):
        found = next((at for at, row in enumerate(pending) if row[column] != 0), None)
        if found is None:
            continue
        chosen = pending.pop(found)
        pivot = [entry / chosen[column] for entry in chosen]
        pivots.append((column, pivot))
        pending = [[x - row[column] * y for x, y in zip(row, pivot, strict=True)] for row in pending]
    if any(row[-1] != 0 for row in pending):
        return None
    solution: list[Element] = [fmpq(0)] * unknowns
    for column, row in reversed(pivots):
        solution[column] = row[-1] - sum(row[k] * solution[k] for k in range(column + 1, unknowns))
    return solution
