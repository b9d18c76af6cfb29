"""Rates that are the same at every position, and change with the depth D."""

import pytest
import sympy as sp
from oracle import branch_matrix, close, visits

import psafa_symbolic as ps
from psafa_symbolic import D, d

R, theta = sp.Rational, ps.theta[d]
PESSIMISTIC = {"switch": theta, "down": 1 - theta}


@pytest.mark.parametrize(
    ("penalty", "schedule", "last", "c"),
    [
        (PESSIMISTIC, 1 / D, 1, R(1, 5)),
        (PESSIMISTIC, 1 / D**2, None, R(1, 2)),
        (PESSIMISTIC, 1 / sp.sqrt(D), None, R(3, 5)),
        (PESSIMISTIC, sp.Min(1, 3 / D), None, R(1, 5)),
        ({"up": theta, "down": 1 - theta}, 1 / D, None, R(1, 5)),
        ({"down": theta, "up": 1 - theta}, 1 / D, None, R(1, 5)),
        ({"last": theta, "down": 1 - theta}, 1 / D, None, R(3, 5)),
    ],
)
def test_the_error_has_its_stated_order(penalty, schedule, last, c):
    automaton = ps.by_depth("up", penalty, theta=schedule, theta_last=last)
    found = automaton.expansion([c, c], 2, of="sojourn")

    def scaled_error(depth):
        gap = automaton.sojourn(c, depth, digits=60) - found.evaluate(depth, 60)
        return gap / found.remainder.evalf(30, subs={D: depth})

    assert close(scaled_error(10**4), scaled_error(4 * 10**4), 1)


def test_values_at_a_small_depth_follow_the_whole_chain():
    c, depth = R(1, 5), 40
    matrix = branch_matrix(lambda k: {"up": 1}, lambda k: {"switch": R(1, 40), "down": R(39, 40)}, c, depth)
    found = ps.pessimistic("1/D").expansion([c, c], 6, of="sojourn")
    assert close(found.evaluate(depth), sum(visits(matrix, 0)), 6)


def test_a_jump_to_the_first_depth():
    automaton = ps.by_depth("up", {"switch": theta, 1: 1 - theta}, theta="1/D", theta_last=1)
    found = automaton.expansion([R(1, 5)] * 2, 1, of="sojourn")
    assert close(found.evaluate(200), automaton.sojourn(R(1, 5), 200), 12)


def test_verdicts_and_thresholds():
    automaton = ps.pessimistic("1/D")
    assert automaton.optimality([0.2, 0.4]).action_probabilities == (R(9, 11), R(2, 11))
    assert automaton.optimality([0.2, 0.6]).epsilon_optimal
    assert ps.pessimistic("lambda/D", theta_last=1).threshold() == 0
    assert ps.by_depth("up", {"up": theta, "down": 1 - theta}, theta="1/D").threshold() == R(1, 2)
    assert close(automaton.omega([0.2, 0.6], 10**100, digits=30), R(3, 4) * 10**100, 29)


@pytest.mark.parametrize(
    ("penalty", "schedule"), [({d - 2: 1 - theta, "switch": theta}, 1 / D), (PESSIMISTIC, d / D)]
)
def test_what_has_no_closed_form_is_refused(penalty, schedule):
    with pytest.raises(ps.Undecided, match="change with D"):
        ps.by_depth("up", penalty, theta=schedule).threshold()
