"""Floats as they were meant, tables as tables, and schedules that are proved valid or refused."""

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from scipy import sparse
from sympy import Rational as R

import psafa_symbolic as ps
from psafa_symbolic import D, d
from psafa_symbolic.model.reading.values import read_value

C = (R(1, 5), R(3, 5))
P = ps.pessimistic()
OMEGA = R(3082, 609)


def read(value):
    return read_value(value, "x")


@pytest.mark.parametrize(("kind", "counts"), [(float, (3, 7, 10, 49, 1000)), (np.float32, (3, 7, 10, 1000))])
def test_rounding_error_is_not_meant(kind, counts):
    for n in counts:
        for k, spaced in enumerate(np.linspace(0, 1, n + 1, dtype=kind)):
            assert read(spaced) == read(kind(1) - kind((n - k) / n)) == R(k, n)
    assert read(1 - 0.999999) == R(1, 10**6)
    assert read(1 - 1e-16) == read(sum([0.1] * 10)) == 1


@pytest.mark.parametrize(
    "text", ["0.49999999999", "0.999999999999", "0.999999999999999", "1e-300", "1.5e-16"]
)
def test_a_distinct_float_stays_distinct(text):
    assert read(float(text)) == R(text)


def test_reading_moves_a_float_by_rounding_error_at_most():
    rng = np.random.default_rng(0)
    for x in [*(rng.random(300) * 10.0 ** rng.integers(-30, 1, 300)), *(0.5 ** np.arange(70)), 1 - 0.7 - 0.3]:
        assert float(read(x)) == pytest.approx(x, rel=1e-15, abs=0)
    assert read(4e15 + 1) == 4 * 10**15 + 1


def test_floats_at_the_ends_of_a_range():
    assert P.omega((1 - 0.9 - 0.1, 0.6), 3) == sp.oo
    assert P.omega((1 - 0.8, 3 * 0.2), 0.1 * 3 * 10) == OMEGA
    swept = ps.sweep(P, "omega", (0.2, np.array([0.6, 1 + 2e-16])), np.array([0.1 * 3 * 10]))
    assert swept == pytest.approx([float(OMEGA), float(P.omega((0.2, 1), 3))])
    for bad in (-1e-20, -1e-12, 1 + 1e-12):
        with pytest.raises(ps.InvalidInput, match="between 0 and 1"):
            ps.sweep(P, "omega", (0.2, np.array([1 + 2e-16, bad])), 3)


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize("seed", range(4))
def test_probabilities_divided_by_their_sums(kind, seed):
    weights = np.random.default_rng(seed).random((2, 6, 6)).astype(kind)
    reward, penalty = weights / weights.sum(axis=2, keepdims=True)
    own = ps.from_matrices(reward, penalty, [1, 1, 1, 2, 2, 2])
    matrix = own.transition_matrix((0, 1))
    assert matrix * sp.ones(6, 1) == sp.ones(6, 1)
    assert np.allclose(np.array(matrix, float), [*reward[:3], *penalty[3:]], 16 * np.finfo(kind).eps, 0)
    assert sum(P.learning_curve(C, 3, 1, reward[0], exact=True).action_probabilities[1]) == 1
    assert {sum(row) for row in ps.switching([C] * 6, reward).transitions} == {1}
    rules = ps.by_depth(
        dict(zip(["up", "down", "stay", "first", "last", "switch"], reward[0], strict=True)), "down"
    )
    assert rules.transition_matrix(C, 2) * sp.ones(4, 1) == sp.ones(4, 1)


@pytest.mark.parametrize("x", [0.7, *np.random.default_rng(1).random(6) / 3])
def test_a_float_and_its_complement(x):
    fan = ps.fan(up=x, down=1 - x)
    own = ps.by_depth("up", {"switch": 1 / d, "up": x * (1 - 1 / d), "down": (1 - x) * (1 - 1 / d)})
    assert len(fan.design.penalty) == 3  # nothing is left over for "stay"
    assert own.omega(C, 4) == fan.omega(C, 4)
    assert ps.by_depth({"up": x, "stay": 1 - x}, "down").omega(C, 1) == 3
    assert ps.ambivalent(x + (1 - x) / d).sojourn(0.5, 1) == 2


def test_a_tiny_probability_survives_the_sum():
    own = ps.from_matrices(*[[[1 - 1e-20, 1e-20], [2e-20, 1 - 2e-20]]] * 2, [1, 2])
    assert float(own.omega(C)) == 2


@pytest.mark.parametrize(
    "row", [[0.5, 0.5 + 1e-12], np.float32([0.5, 0.50001]), ["1/2", "0.5000000000000001"]]
)
def test_a_sum_that_is_off_by_more_is_refused(row):
    for make in (
        lambda: ps.from_matrices([row, row], np.eye(2), [1, 2]),
        lambda: ps.by_depth({"up": row[0], "stay": row[1]}, "down"),
        lambda: ps.fan(*row),
        lambda: P.learning_curve(C, 1, 1, row),
    ):
        with pytest.raises(ps.InvalidInput, match=r"not 1|at most 1"):
            make()


TABLES = [pd.DataFrame, sparse.csr_array, sparse.dok_matrix, sparse.lil_matrix, sp.Matrix]
TABLES += [lambda x: pd.DataFrame(x, dtype="float32"), lambda x: sparse.csr_matrix(x).todense()]


@pytest.mark.parametrize("table", TABLES)
def test_tables_are_read_by_their_values(table):
    for c in (table([[0.2, 0.6]]), table([[0.2], [0.6]])):
        assert P.omega(c, 3) == OMEGA
        assert ps.sweep(P, "omega", c, 3) == pytest.approx(float(OMEGA))
        assert ps.switching(c, 0.1) == ps.switching(C, 0.1)
    phases, changes = [[0.2, 0.6], [0.5, 0.1]], [[0.9, 0.1], [0.3, 0.7]]
    assert ps.switching(table(phases), table(changes)) == ps.switching(phases, changes)
    assert ps.from_matrices(*map(table, [changes] * 3)) == ps.from_matrices(*[changes] * 3)
    assert ps.from_matrices(changes, changes, table([[2], [1]])) == ps.from_matrices(changes, changes, [2, 1])
    assert ps.ambivalent(table([[1, 0.3]])) == ps.ambivalent([1, 0.3])
    assert P.learning_curve(C, 1, 0, table([[0.3, 0.7]])).action_probabilities.tolist() == [[0.3, 0.7]]
    with pytest.raises(ps.InvalidInput):
        P.omega(table(phases), 3)


def test_labels():
    assert P.omega(pd.Series([0.2, 0.6], ["b", "a"], "float32"), 3) == OMEGA
    shuffled = pd.DataFrame([[0.1, 0.9], [0.7, 0.3]], index=["a", "b"], columns=["b", "a"])
    assert ps.switching(C, shuffled) == ps.switching(C, [[0.9, 0.1], [0.3, 0.7]])
    assert ps.by_depth(pd.Series({"up": 0.7, "stay": 0.3}), "down") == ps.by_depth(
        {"up": 0.7, "stay": 0.3}, "down"
    )
    cases = pd.DataFrame({"u": [0.2, 0.3, 0.4], "v": [0.6, 0.7, 0.8], "depth": [3, 4, 5]})
    expected = [float(P.omega((u, v), n)) for u, v, n in cases.to_numpy()]
    assert ps.sweep(P, "omega", cases[["u", "v"]], cases["depth"]) == pytest.approx(expected)


def test_a_missing_entry_is_refused():
    for c in (pd.Series([0.2, None], dtype="Float64"), np.ma.array([0.2, 0.6], mask=[0, 1])):
        for ask in (P.omega, lambda c, depth: ps.sweep(P, "omega", c, depth)):
            with pytest.raises(ps.InvalidInput):
                ask(c, 3)


def test_a_sparse_matrix_is_never_made_dense():
    size = 10_000
    states = np.arange(size)
    # The same entry twice, which adds up.
    moves = sparse.coo_array((np.full(2 * size, 0.5), (np.tile(states, 2), np.tile((states + 1) % size, 2))))
    ring = ps.from_matrices(moves, moves, 1 + (states % 4 == 0))
    assert ps.sweep(ring, "omega", C) == pytest.approx(3)


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("exp(-lambda*d)", sp.exp(-sp.Symbol("lambda") * d)),
        ("2^(-k*d)", 2 ** (-sp.Symbol("k") * d)),
        ("exp(-d^2)", sp.exp(-(d**2))),
        ("exp(-sqrt(d)/100000)", sp.exp(-sp.sqrt(d) / 100_000)),
        ("1/(d ln(d+2))", 1 / (d * sp.log(d + 2))),
        ("1/(2 sqrt(d))", 1 / (2 * sp.sqrt(d))),
    ],
    ids=str,
)
def test_schedules_as_they_are_typed(text, formula):
    assert ps.ambivalent(text).omega(C, 2) == ps.ambivalent([formula.subs(d, k) for k in (1, 2)]).omega(C, 2)


@pytest.mark.parametrize(
    "schedule",
    [
        "d^D",
        "floor(exp(d))",
        sp.floor(sp.exp(d)),
        "0^(1-d)",
        0 ** (d - 2),
        "(d-1)^(d-3)",
        "D/d^2",
        "min(1, ln(-d))",
        "min(1, sqrt(2-d))",
        "min(1, 1/(d-2)^2)",
    ],
    ids=str,
)
@pytest.mark.parametrize(
    "ask",
    [
        lambda a: a.omega(C, 3),
        lambda a: a.omega(C, 10**12, 10),
        lambda a: a.omega(C, D),
        lambda a: a.threshold(),
        lambda a: a.min_depth(C),
        lambda a: ps.sweep(a, "omega", C, [3, 10**6]),
    ],
)
def test_wild_schedules_are_refused(schedule, ask):
    with pytest.raises(ps.InvalidInput):
        ask(ps.pessimistic(schedule))


@pytest.mark.parametrize(
    ("schedule", "first"),
    [("ln(d+1)/20", 485_165_195), ("sqrt(d)/10^6", 10**12 + 1)],
)
def test_a_schedule_that_goes_wrong_only_deep_down(schedule, first):
    design = ps.pessimistic(schedule).design
    design.validate(first - 1)
    for depth in (first, 10**50, None):
        with pytest.raises(ps.InvalidInput, match=rf"depth {first}\b"):
            design.validate(depth)


@pytest.mark.parametrize(
    "schedule", ["ln(d)/d", "d*exp(-d)", "d/(d+sqrt(d))", "d^(-d)", "1/2^floor(d/2)", "d/D", "exp(-d/D)"]
)
def test_a_proof_for_every_depth_fails_for_a_larger_schedule(schedule):
    ps.pessimistic(schedule).design.validate(None)
    with pytest.raises(ps.InvalidInput, match="between 0 and 1"):
        ps.pessimistic(f"3*{schedule}").design.validate(None)


def test_validity_that_cannot_be_proved_is_not_claimed():
    alternating = ps.pessimistic("d - 2*floor(d/2)")
    assert alternating.omega(C, 4) == ps.pessimistic([1, 0, 1, 0]).omega(C, 4)
    with pytest.raises(ps.Undecided, match="whole depth"):
        alternating.omega(C, D)
