"""A schedule that goes on with a formula after a listed start."""

import pickle

import numpy as np
import pytest
import sympy as sp
from oracle import close, fan_matrix, shares, stationary

import psafa_symbolic as ps
from psafa_symbolic import D, d

R = sp.Rational
C = (R(1, 5), R(3, 5))


def omega(thetas):
    first, second = shares(stationary(fan_matrix(0, 1, thetas, C)), 2)
    return first / second


@pytest.mark.parametrize(
    "theta",
    [
        [1, 0.5, "2/(d - 1)", ...],
        "[1, 1/2, min(1, 2/(d - 1)), ...]",
        sp.Piecewise((2 / (d - 1), d > 2), (1 / d, True)),
        sp.Piecewise((1, sp.Eq(sp.Symbol("d"), 1)), (0.5, d < 2.5), (2 / (d - 1), d >= 3)),
    ],
)
def test_each_way_of_writing_it(theta):
    automaton = pickle.loads(pickle.dumps(ps.pessimistic(theta)))
    thetas = [1, R(1, 2), 1, R(2, 3), R(1, 2), R(2, 5)]
    expected = [omega(thetas[:depth]) for depth in range(1, 7)]
    assert [automaton.omega(C, depth) for depth in range(1, 7)] == expected
    assert close(automaton.omega(C, 6, digits=30), expected[-1], 29)
    assert close(automaton.omega(C, D).subs(D, 5), expected[4], 20)
    listed = ps.pessimistic(thetas)
    curves = (each.learning_curve(C, 6, 30).expected_penalty for each in (automaton, listed))
    np.testing.assert_allclose(*curves, rtol=1e-13)


def test_limits():
    automaton = ps.pessimistic([1, 1, "2/d", ...])
    assert automaton.threshold() == R(1, 4)
    assert close(automaton.expansion(C, 3).evaluate(2000), automaton.omega(C, 2000, digits=15), 4)


def test_a_long_start():
    start = [R(1, 2 + k % 7) for k in range(300)]
    automaton, listed = ps.pessimistic([*start, "1/d", ...]), ps.pessimistic([*start, R(1, 301), R(1, 302)])
    assert automaton.omega(C, 302) == listed.omega(C, 302)
    curves = (
        each.learning_curve(C, 302, 20, start=(1, 299)).expected_penalty for each in (automaton, listed)
    )
    np.testing.assert_allclose(*curves, rtol=1e-13)


def test_cases_that_repeat():
    automaton = ps.pessimistic(sp.Piecewise((1, sp.Eq(sp.Mod(d, 2), 1)), (1 / d, True)))
    assert automaton.omega(C, 4) == omega([1, R(1, 2), 1, R(1, 4)])
    with pytest.raises(ps.Undecided):
        automaton.threshold()


@pytest.mark.parametrize(
    ("theta", "message"),
    [
        ([1, 2, "1/d", ...], "2 at depth 2"),
        ([1, "3/d", ...], "3/2 at depth 2"),
        ([1, 1, "d/9", ...], "10/9 at depth 10"),
        ([1, "1/ln(d)", ...], "at depth 2"),
        ("[1, 1/2, 1/3, ...]", "no pattern is guessed"),
        ([1, ..., "1/d"], "comes last"),
        ([...], "comes last"),
        (sp.Piecewise((1, d < 3)), "no case for depth 3"),
    ],
)
def test_faults_are_named(theta, message):
    with pytest.raises(ps.InvalidInput, match=message):
        ps.pessimistic(theta).omega(C, 12)
