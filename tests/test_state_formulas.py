"""Formulas state by state, and step by step."""

import pytest
import sympy as sp

import psafa_symbolic as ps
from psafa_symbolic import D, d

u, v = ps.penalties(2)
JUMPERS = [ps.krinsky(), ps.by_depth({"last": 0.3, "stay": 0.7}, "switch")]


@pytest.mark.parametrize("automaton", JUMPERS)
@pytest.mark.parametrize("first", [0, sp.Rational(1, 5), 1])
def test_states_of_a_branch_that_jumps(automaton, first):
    formulas, second = automaton.stationary((u, v), D), sp.Rational(3, 5)
    for depth in (1, 2, 4):
        point = {u: first, v: second, D: depth}
        found = [pi.subs({**point, d: at}) for pi in formulas for at in range(1, depth + 1)]
        assert found == list(automaton.stationary((first, second), depth))


def test_visits_with_no_penalty():
    visits = ps.krinsky().visits(u).subs({u: 0, D: 3})
    assert [visits.subs(d, at) for at in (1, 2, 3)] == [1, 0, sp.oo]


def test_an_exact_learning_curve_survives_floats():
    automaton = ps.tsetlin()
    last = automaton.learning_curve((u, 0.95), 2, 60, exact=True).expected_penalty[-1]
    in_floats = automaton.learning_curve((0.9, 0.95), 2, 60).expected_penalty[-1]
    assert float(last.subs(u, 0.9)) == pytest.approx(in_floats, rel=1e-13)
