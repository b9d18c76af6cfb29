"""The limits at an infinite depth."""

import math

import numpy as np
import oracle
import pytest
import sympy as sp
from command import psafa
from sympy import Rational as R

import psafa_symbolic as ps
from psafa_symbolic import d, theta

A, P = ps.ambivalent(), ps.pessimistic()
c1, c2 = sp.symbols("c1 c2")


@pytest.mark.parametrize("depth", [sp.oo, math.inf, np.float32("inf"), "oo", "inf", "∞"])
def test_every_way_to_write_infinity(depth):
    assert P.omega((0.4, 0.6), depth) == 4


def test_what_diverges_or_fades():
    c = (0.2, 0.6)
    assert (P.omega(c, sp.oo), P.omega(c[::-1], sp.oo), P.flow(c, sp.oo)) == (sp.oo, 0, 0)
    assert P.sojourn(0.2, sp.oo, digits=5) == sp.oo
    assert P.expected_penalty(c, sp.oo) == R(1, 5)
    assert list(P.action_probabilities((0.2, 0.6, 0.2), sp.oo)) == [R(1, 2), 0, R(1, 2)]
    assert P.expected_penalty((0, 0.6), sp.oo) == 0
    assert ps.pure_chance().expected_penalty(c, sp.oo) == R(2, 5)


@pytest.mark.parametrize(
    ("automaton", "c", "depth"),
    [
        (A, (0.7, 0.8, 0.9), 10**30),
        (ps.optimistic("1/d^2"), (0.2, 0.6), 10**30),
        (ps.pessimistic("1/sqrt(d)"), (0.2, 0.6), 10**30),
        (ps.pessimistic("2^(-d)"), (0.2, 0.3), 400),
        (ps.pessimistic("1/ln(d+2)"), (0.2, 0.6), 2000),
        (ps.by_depth("up", {"switch": theta[d], "first": 1 - theta[d]}), (0.2, 0.6), 10**6),
    ],
)
def test_limits_are_what_deep_values_come_to(automaton, c, depth):
    for name in ("omega", "expected_penalty"):
        method = getattr(automaton, name)
        deep = method(c, depth, digits=10)
        assert oracle.close(method(c, sp.oo, digits=10), deep, 9)
        assert oracle.close(sp.N(method(c, sp.oo), 10), deep, 9)


@pytest.mark.parametrize("name", ["omega", "expected_penalty"])
def test_symbolic_limits_hold_on_every_side_and_edge(name):
    method = getattr(P, name)
    general = method((c1, c2), sp.oo)
    grid = [R(1, 5), R(1, 3), R(2, 5), R(1, 2), R(3, 4)]
    for x in grid:
        for y in grid:
            assert general.subs({c1: x, c2: y}) == method((x, y), sp.oo), (x, y)


def test_conditions_leave_out_certain_penalties():
    cases = {str(value): condition.as_set() for value, condition in A.sojourn(c1, sp.oo).args}
    assert cases == {"1/(2*c1 - 1)": sp.Interval.open(R(1, 2), 1), "oo": sp.Interval.Lopen(0, R(1, 2))}
    assert ps.krinsky().sojourn(1, sp.oo) == 1
    assert ps.krinsky().sojourn(c1, sp.oo).subs(c1, 1) is sp.nan


def test_a_symbol_in_the_rules():
    general, weight = ps.ambivalent("w/d").sojourn(0.8, sp.oo), sp.Symbol("w")
    for value in (R(1, 8), R(1, 4), R(1, 2), 1):
        assert general.subs(weight, value) == ps.ambivalent(value / d).sojourn(0.8, sp.oo)


def test_a_limit_that_does_not_exist():
    automaton, c = ps.by_depth({d + 2: 1 - theta[d], "last": theta[d]}, d - 2, theta="1/(d^2+1)"), (0.6, 0.7)
    even, odd = (automaton.omega(c, 10**20 + k, digits=6) for k in (0, 1))
    with pytest.raises(ps.Undecided, match=f"there is no limit.*modulo 2.*{even}, {odd}"):
        automaton.omega(c, sp.oo)
    assert automaton.sojourn(0.6, sp.oo) == sp.oo
    assert automaton.omega((0.6, 0.6), sp.oo) == 1


def test_calls_that_have_no_limit_refuse():
    for call in (P.stationary, P.transition_matrix, P.visits, P.simulate):
        with pytest.raises(ps.InvalidInput, match="must be finite"):
            call(0.2 if call == P.visits else (0.2, 0.6), math.inf)
    with pytest.raises(ps.Undecided, match="stationary"):
        P.omega(ps.switching((0.2, 0.6), 0.01), sp.oo)
    with pytest.raises(ps.InvalidInput, match="needs numbers"):
        P.omega((c1, 0.6), sp.oo, digits=5)


def test_the_command_line_gives_limits():
    assert psafa("solve pessimistic 0.4 0.6 --depth oo --digits 3").out.split()[:3] == ["Ω_D", "=", "4.00"]
    assert "1/3" in psafa("solve pessimistic c 0.6 --depth inf").out
