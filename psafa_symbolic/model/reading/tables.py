"""Vectors and matrices, in lists, arrays, data frames or sparse matrices. Only their values are read."""

from typing import Any

import numpy as np
import sympy as sp

from ...errors import InvalidInput
from .floats import summing_to_one
from .values import is_sequence, is_sparse, read_probability

Row = tuple[tuple[int, sp.Expr], ...]  # the (column, probability) pairs that are not zero


def is_data_frame(value: Any) -> bool:
    return hasattr(value, "columns") and hasattr(value, "to_numpy")


def unwrapped(value: Any) -> Any:
    """Any kind of table as a NumPy array. Iterating over a table may give its labels, or widen its floats."""
    if is_sparse(value):
        return value.toarray()
    if isinstance(value, sp.MatrixBase):
        return np.array(value.tolist(), object)
    if isinstance(value, np.ma.MaskedArray):
        return np.where(value.mask, np.nan, value.data) if np.ma.is_masked(value) else value.data
    return np.asarray(value) if hasattr(value, "__array__") else value


def entries_of(value: Any) -> list[Any]:
    """The entries of a vector, or the rows of a matrix. A table of one row or column is a vector, and a lone
    value is its only entry."""
    if not is_sequence(value):
        return [value]
    array = unwrapped(value)
    is_vector = isinstance(array, np.ndarray) and array.ndim == 2 and 1 in array.shape
    return list(array.ravel() if is_vector else array)


def read_distribution(entries: list[Any], what: str) -> list[sp.Expr]:
    """Probabilities that sum to 1. `what` says whose they are."""
    probabilities = summing_to_one([read_probability(x, f"each of {what}") for x in entries], entries)
    total = sp.Add(*probabilities)
    if total != 1 and sp.simplify(total) != 1:
        raise InvalidInput(f"{what} sum to {total}, not 1")
    return probabilities


def read_rows(value: Any, what: str) -> tuple[tuple[Row, ...], int]:
    """Rows of probabilities that each sum to 1, and the number of columns."""
    given, width = _given_rows(value, what)
    rows = []
    for state, (columns, entries) in enumerate(given, start=1):
        probabilities = read_distribution(entries, f"the probabilities in {what} for state {state}")
        rows.append(tuple((at, p) for at, p in zip(columns, probabilities, strict=True) if p != 0))
    return tuple(rows), width


def read_transitions(value: Any, what: str, size: int) -> tuple[Row, ...]:
    """A transition matrix. Columns that bear the labels of the rows are put in their order."""
    if is_data_frame(value) and set(getattr(value, "index", ())) == set(value.columns):
        value = value[list(value.index)]
    rows, width = read_rows(value, what)
    if (len(rows), width) != (size, size):
        raise InvalidInput(f"{what} must be {size} by {size}, as there are {size} states")
    return rows


def _given_rows(value: Any, what: str) -> tuple[list[tuple[Any, list[Any]]], int]:
    """For each row, its columns and their entries. The zeros of an array are skipped."""
    if is_sparse(value) and value.ndim == 2:
        matrix = value.tocsr(copy=True)
        matrix.sum_duplicates()
        spans = map(slice, matrix.indptr, matrix.indptr[1:])
        return [(matrix.indices[at].tolist(), list(matrix.data[at])) for at in spans], matrix.shape[1]
    rows = list(unwrapped(value)) if is_sequence(value) else []
    if not rows or not all(map(is_sequence, rows)):
        raise InvalidInput(f"{what} must be a list of rows")
    rows = [row if isinstance(row, np.ndarray) and row.ndim == 1 else entries_of(row) for row in rows]
    if len({len(row) for row in rows}) != 1:
        raise InvalidInput(f"{what} must have rows, all of one length")
    given = []
    for row in rows:
        numeric = isinstance(row, np.ndarray) and row.dtype.kind in "iuf"
        columns = np.flatnonzero(row).tolist() if numeric else range(len(row))
        given.append((columns, [row[at] for at in columns]))
    return given, len(rows[0])
