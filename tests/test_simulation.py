"""A simulation's error bars cover the long run, or are infinite."""

import numpy as np
import pytest

import psafa_symbolic as ps

C = (0.2, 0.6)


@pytest.mark.parametrize(
    ("automaton", "c", "depth"),
    [
        (ps.ambivalent(theta_last=1e-9), (0.7, 0.8), 1000),  # it switches often, but has yet to reach the end
        (ps.tsetlin(), (0.2, 0.3), 20),
        (ps.tsetlin(), (0.2, 0.2), 12),  # the mean is right by symmetry, but no run leaves its action
        (ps.pessimistic(), ps.switching([C, (0.7, 0.9)], [["1 - 1e-7", "1e-7"], ["2e-7", "1 - 2e-7"]]), 3),
    ],
)
def test_runs_that_reflect_their_start(automaton, c, depth):
    run = automaton.simulate(c, depth, 10**5, rng=1)
    assert not run.settled
    assert np.isinf([*run.standard_errors, run.penalty_standard_error]).all()
    assert run.steps_needed > 10**6
    assert f"{run.steps_needed:,}" in repr(run)


def test_the_steps_needed_are_enough_and_not_far_too_many():
    automaton, c = ps.tsetlin(), (0.2, 0.3)
    needed = automaton.simulate(c, 8, 100, rng=1).steps_needed
    enough, short = (automaton.simulate(c, 8, steps, rng=1) for steps in (needed, needed // 20))
    exact = automaton.action_probabilities(c, 8)[0]
    assert (enough.settled, enough.steps_needed, short.settled) == (True, needed, False)
    assert abs(enough.action_frequencies[0] - exact) < 3 * enough.standard_errors[0] < 0.05


@pytest.mark.parametrize("c", [(0, 0), (0.01, 0.02)])
def test_no_run_is_long_enough(c):
    run = ps.tsetlin().simulate(c, 20, 1000, rng=1)
    assert (run.settled, run.steps_needed) == (False, None)


@pytest.mark.parametrize("c", [C, (0, 0.5), (1, 1)], ids=["rare switches", "a trap", "periodic"])
def test_runs_with_no_spread_can_settle(c):
    run, exact = ps.tsetlin().simulate(c, 20, 10**5 + 1, rng=1), ps.tsetlin().action_probabilities(c, 20)[0]
    assert run.settled
    assert abs(run.action_frequencies[0] - exact) < run.standard_errors[0] < 1e-4


def test_error_bars_cover_the_long_run_as_soon_as_runs_settle():
    generator, scores = np.random.default_rng(0), []
    automata = [
        ps.tsetlin(), ps.krinsky(), ps.star(), ps.cover_hellman(), ps.pessimistic(), ps.optimistic(),
        ps.ambivalent(theta_last=1e-3),
    ]  # fmt: skip
    for case in range(140):
        automaton, depth = automata[case % len(automata)], int(generator.integers(1, 9))
        c = tuple(generator.integers(2, 10, 2) / 10)
        c = ps.switching(c, 0.01) if case % 3 == 0 else c
        needed = automaton.simulate(c, depth, 1, 8, rng=0).steps_needed
        if needed <= 10**5:
            run = automaton.simulate(c, depth, needed, 8, rng=generator)
            exact = float(automaton.action_probabilities(c, depth)[0])
            assert run.settled
            scores.append(abs(run.action_frequencies[0] - exact) / run.standard_errors[0])
    assert len(scores) > 100
    assert np.mean(np.array(scores) < 2) > 0.92
    assert max(scores) < 4
    assert np.median(scores) > 0.4  # nor are the bars much too wide
