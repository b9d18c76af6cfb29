"""Classical automata, users' own, and switching environments."""

import numpy as np
import oracle
import pytest
import sympy as sp
from sympy import Rational as R

import psafa_symbolic as ps

C = (R(1, 5), R(3, 5))
BUILT_IN = [
    ps.ambivalent(), ps.optimistic(), ps.pessimistic(), ps.tsetlin(), ps.tsetlin_g(), ps.krinsky(),
    ps.krylov(), ps.star(0.1, 0.05), ps.cover_hellman(0.2), ps.pure_chance(),
]  # fmt: skip


@pytest.mark.parametrize("automaton", BUILT_IN, ids=lambda a: a.name)
@pytest.mark.parametrize("c", [C, ps.switching(C, 0.05)], ids=["stationary", "switching"])
def test_exact_float_and_simulated_answers_agree(automaton, c):
    shares, penalty = automaton.action_probabilities(c, 3), automaton.expected_penalty(c, 3)
    assert list(automaton.stationary(c, 3)) == oracle.stationary(sp.Matrix(automaton.transition_matrix(c, 3)))
    assert ps.sweep(automaton, "action_probabilities", c, 3) == pytest.approx(
        [float(p) for p in shares], rel=1e-12
    )
    assert ps.sweep(automaton, "expected_penalty", c, 3) == pytest.approx(float(penalty), rel=1e-12)
    run = automaton.simulate(c, 3, steps=300_000, rng=1)
    assert abs(run.action_frequencies[0] - shares[0]) < 4 * run.standard_errors[0] < 0.01
    assert abs(run.penalty_frequency - penalty) < 4 * run.penalty_standard_error < 0.01


def test_standard_errors_match_the_spread_between_seeds():
    automaton = ps.pessimistic()
    exact = float(automaton.action_probabilities(C, 10)[0])
    runs = [automaton.simulate(C, 10, steps=20_000, runs=16, rng=seed) for seed in range(100)]
    scores = np.array([(run.action_frequencies[0] - exact) / run.standard_errors[0] for run in runs])
    assert 0.8 < scores.std() < 1.35
    assert abs(scores.mean()) < 0.4


def test_simulation_is_seeded_and_owns_up_to_slow_mixing():
    first, second = (ps.tsetlin().simulate((0.1, 0.2), 30, steps=5000, rng=3) for _ in range(2))
    assert (first.action_frequencies == second.action_frequencies).all()
    assert not first.settled


def test_tsetlin_in_a_switching_environment():
    assert ps.tsetlin().expected_penalty(ps.switching(("1/3", "2/3"), "1/10"), 2) == R(145, 326)
    delta, (u, v) = sp.Symbol("delta"), ps.penalties(2)
    general = ps.tsetlin().expected_penalty(ps.switching((u, v), delta), 2)
    assert general.subs({u: R(1, 3), v: R(2, 3), delta: R(1, 10)}) == R(145, 326)


def test_a_change_favours_no_direction():
    c = (0.1, 0.5, 0.8)
    rotations = [c, (0.8, 0.1, 0.5), (0.5, 0.8, 0.1)]
    even = [[0.9, 0.05, 0.05], [0.05, 0.9, 0.05], [0.05, 0.05, 0.9]]
    assert ps.switching(c, 0.1) == ps.switching(rotations, even)
    assert ps.switching(rotations, 0.1) == ps.switching(
        rotations, [[0.9, 0.1, 0], [0, 0.9, 0.1], [0.1, 0, 0.9]]
    )
    # With one good action, turning the other way round is the same environment.
    onward, back = (ps.switching([0.1, 0.7, 0.7, 0.7][::way], 0.01) for way in (1, -1))
    assert ps.tsetlin_g().expected_penalty(onward, 3) == ps.tsetlin_g().expected_penalty(back, 3)


@pytest.mark.parametrize(
    "automaton",
    [
        ps.fan(0.2, 0.5),
        ps.tsetlin_g(),
        ps.krinsky(),
        ps.star(0.1, 0.2),
        ps.by_depth(ps.d + 2, {"first": 0.5, "down": 0.5}),
    ],
    ids=lambda a: a.name,
)
def test_lumping_the_phases_keeps_the_penalty(automaton):
    c, onward = (0.1, 0.3, 0.8), [[0.7, 0.2, 0.1], [0.1, 0.7, 0.2], [0.2, 0.1, 0.7]]
    for delta in (0.1, onward, [onward[0]] * 3):
        environment = ps.switching(c, delta)
        exact = automaton.expected_penalty(environment, 4)
        assert oracle.close(automaton.expected_penalty(environment, 4, 30), exact, 29)
        assert ps.sweep(automaton, "expected_penalty", environment, 4) == pytest.approx(float(exact), 1e-13)


def test_several_phases():
    phases, changes = [(0.2, 0.6), (0.5, 0.1), (0.9, 0.9)], [[0.9, 0.1, 0], [0, 0.8, 0.2], [0.5, 0, 0.5]]
    assert ps.krylov().cross_check(ps.switching(phases, changes), 4).agrees
    same = ps.switching([C, C, C], changes)
    assert ps.pessimistic().expected_penalty(same, 4) == ps.pessimistic().expected_penalty(C, 4)


@pytest.mark.parametrize("automaton", [ps.pessimistic(), ps.tsetlin(), ps.krinsky(), ps.ambivalent("2^(-d)")])
def test_deep_switching_chains_neither_overflow_nor_lose_moves(automaton):
    environment = ps.switching([(0.05, 0.2), (0.1, 0.05)], 0.01)
    expected = [float(p) for p in automaton.action_probabilities(environment, 1500, 17)]
    assert ps.sweep(automaton, "action_probabilities", environment, 1500) == pytest.approx(
        expected, rel=1e-12, abs=1e-300
    )


def test_a_switching_chain_of_depth_100_000():
    shares = ps.sweep(ps.tsetlin(), "action_probabilities", ps.switching(C, 0.01), 10**5)
    assert shares == pytest.approx([0.5, 0.5], rel=1e-10)


def test_the_comparison():
    rows = {row.automaton.name: row.best for row in ps.compare(ps.switching(C, 0.01))}
    expected = {
        "Tsetlin L": (3, 0.2398),
        "Pessimistic": (8, 0.2618),
        "Ambivalent": (6, 0.2762),
        "Optimistic": (5, 0.2806),
    }
    assert {name: (rows[name].depth, round(rows[name].expected_penalty, 4)) for name in expected} == expected
    assert next(iter(rows)) == "Tsetlin L"


def test_a_best_depth_past_the_exhaustive_range():
    environment, depths = ps.switching(C, 1e-4), np.arange(1, 300)
    values = ps.sweep(ps.optimistic(), "expected_penalty", environment, depths)
    assert ps.optimistic().best_depth(environment).depth == depths[values.argmin()] > 64
    assert ps.optimistic().best_depth(C).depth is None


def test_matrices_give_the_same_automaton_as_rules():
    reward = [[0, 1, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1], [0, 0, 0, 1]]
    penalty = [[0, 0, 1, 0], [1, 0, 0, 0], [1, 0, 0, 0], [0, 0, 1, 0]]
    own, c = ps.from_matrices(reward, penalty, [1, 1, 2, 2]), ps.penalties(2)
    assert sp.cancel(own.omega(c) - ps.tsetlin().omega(c, 2)) == 0


def test_a_random_action_map_gives_star():
    reward = {1: [[1, 0, 0], [0, 1, 0], [1, 0, 0]], 2: [[1, 0, 0], [0, 1, 0], [0, 1, 0]]}
    own = ps.from_matrices(reward, [[0, 0, 1]] * 3, [[1, 0], [0, 1], [0.5, 0.5]])
    assert own.stationary(C) == ps.star().stationary(C, 1)
    assert own.omega(C, digits=30) == ps.star().omega(C, 1, digits=30)


def test_own_rules_get_every_method():
    own = ps.by_depth({"up": 0.75, "stay": 0.25}, {"switch": 1 / ps.d, "down": 1 - 1 / ps.d})
    assert own.threshold() == R(3, 11)
    assert oracle.close(own.omega(C, ps.D).subs(ps.D, 9), own.omega(C, 9), 30)
    assert oracle.close(own.expansion(C, 4).evaluate(10**6), own.omega(C, 10**6, 15), 10)


@pytest.mark.parametrize(("c", "counts"), [(C, "penalties"), ((R(3, 5), R(9, 10)), "rewards")])
def test_the_counter_approaches_the_cover_hellman_bound(c, counts):
    leave = sp.Symbol("epsilon")
    bound, share = ps.cover_hellman_bound(c, 6), ps.cover_hellman(leave, counts).action_probabilities(c, 3)[0]
    assert sp.limit(share, leave, 0) == bound
    assert all(a.action_probabilities(c, 3)[0] < bound for a in BUILT_IN if a.name != "STAR")
