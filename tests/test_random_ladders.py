"""Closed forms of random and degenerate ladders, with numbers put in afterwards, against the oracle."""

import random
from collections import Counter

import oracle
import pytest
import sympy as sp
from sympy import Rational as R

import psafa_symbolic as ps
from psafa_symbolic import D, d

c, t = sp.Symbol("c"), ps.theta[d]
SCHEDULES = [
    1 / d,
    1 / (2 * d),
    2 / (d + 1),
    2 / (d + 3),
    R(1, 4),
    1,
    d**-2,
    1 / D,
    D / (d + D),
    sp.Min(1, 2 / d),
]
PENALTIES = [R(1, 2), R(1, 3), R(1, 4), R(2, 3), R(3, 7), sp.S.One]


def value(formula, penalty, depth, position=1):
    return formula.subs(c, penalty).subs(D, depth).subs(d, position).doit()


def compare(reward, penalty, schedule, last, entry, at, depths=(1, 2, 4, 6)):
    automaton = ps.by_depth(reward, penalty, theta=schedule, theta_last=last, entry=entry)
    formulas = [(automaton.sojourn(x, D), automaton.visits(x)) for x in (c, at)]
    for depth in depths:

        def moves(rules, depth=depth):
            def at_depth(k):
                own = last if k == depth and last is not None else schedule
                return {move: sp.S(p).subs(t, own).subs({d: k, D: depth}) for move, p in rules.items()}

            return at_depth

        matrix = oracle.branch_matrix(moves(reward), moves(penalty), at, depth)
        visits = oracle.visits(matrix, depth - 1 if entry == "last" else 0)
        for sojourn, by_position in formulas:
            assert oracle.close(value(sojourn, at, depth), sum(visits), 20)
            for position in {1, depth}:
                assert oracle.close(value(by_position, at, depth, position), visits[position - 1], 20)


@pytest.mark.parametrize("seed", range(6))
def test_random_ladders(seed):
    draw = random.Random(seed)
    reward, penalty = Counter(), Counter({"switch": t})
    slip = draw.choice([0, 0, R(1, 4), t / 2])
    reward["up"], reward[draw.choice(["stay", "down", "switch"])] = 1 - slip, slip
    for _ in range(2):
        penalty[draw.choice(["up", "stay", "down", "down"])] += (1 - t) / 2
    last, entry = draw.choice([None, None, R(1, 5), D**-2]), draw.choice(["first", "first", "last"])
    compare(reward, penalty, draw.choice(SCHEDULES), last, entry, draw.choice(PENALTIES))


@pytest.mark.parametrize(
    "case",
    [
        ({"up": 1 - t / 2, "switch": t / 2}, {"down": 1}, sp.Min(1, 2 / d), None, "first", R(1, 3)),
        ({"up": 1}, {"switch": t, "down": 1 - t}, 1, R(1, 5), "first", R(1, 4)),
        ({"up": 1 - 2**-d, "switch": 2**-d}, {"switch": t, "down": 1 - t}, 1, R(1, 5), "first", R(1, 4)),
        ({"up": 1}, {"switch": t, "stay": 1 - t}, D / (d + D), None, "first", R(1, 5)),
    ],
    ids=["no rate at depth 0", "a step down only at D", "the same, varying", "no drift at D = 4"],
)  # fmt: skip
def test_degenerate_ladders(case):
    compare(*case)


def test_the_visits_before_a_last_depth_that_is_never_left():
    visits = ps.ambivalent(theta_last=0).visits(R(1, 2))
    assert [value(visits, 0, 4, k) for k in (1, 2, 3, 4)] == [1, R(2, 3), R(1, 2), sp.oo]


def test_a_last_depth_that_cannot_be_reached_traps_nothing():
    climb = (d - 7) ** 2 / (d**2 + 49)
    rules = {"up": t * climb, "switch": t * (1 - climb), "stay": 1 - t}
    sojourn = ps.by_depth(rules, rules, theta=1, theta_last=0).sojourn(c, D)
    assert value(sojourn, R(1, 2), 7) is sp.oo
    assert sp.expand(value(sojourn, R(1, 2), 8)) == sum(
        sp.prod(climb.subs(d, k) for k in range(1, n)) for n in range(1, 8)
    )


def test_a_penalty_next_to_one_half_keeps_its_closed_form():
    automaton, near = ps.pessimistic("1/(2d)"), R(1, 2) - R(1, 10**6)
    (limit,) = automaton.expansion([near], 1, of="sojourn").terms
    assert limit.has(sp.hyper)
    assert oracle.close(automaton.sojourn(near, 300, 25), automaton.sojourn(near, 300), 24)


def test_a_listed_schedule_is_cross_checked_without_a_closed_form():
    check = ps.pessimistic([1, 0.5, 0.2]).cross_check((0.2, 0.6), 3)
    assert check.agrees
    assert "closed form" in check.skipped
