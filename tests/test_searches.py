"""Least and best depths, and comparisons."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational as R

import psafa_symbolic as ps

A, O, P = ps.ambivalent(), ps.optimistic(), ps.pessimistic()  # noqa: E741


def test_known_least_depths():
    assert [a.min_depth((0.2, 0.6), share) for a in (A, O, P) for share in (0.95, 0.99)] == [
        33,
        335,
        114,
        7063,
        19,
        201,
    ]
    assert O.min_depth((0.6, 0.7), 0.99) == 17266686038808001156


ANY = [
    A,
    O,
    P,
    ps.fan(0.2, 0.6),
    ps.tsetlin(),
    ps.krinsky(),
    ps.star(),
    ps.pessimistic(theta_last="1/2"),
    ps.ambivalent("1/d^2"),
]


@given(st.sampled_from(ANY), st.lists(st.integers(1, 9), min_size=2, max_size=3), st.integers(1, 12))
def test_least_depth_is_the_first_that_a_scan_finds(automaton, tenths, depth):
    c = [R(n, 10) for n in tenths]

    def share(n):
        return sum(p for p, x in zip(automaton.action_probabilities(c, n), c, strict=True) if x == min(c))

    wanted = share(depth)
    assert automaton.min_depth(c, wanted) == next(n for n in range(1, depth + 1) if share(n) >= wanted)


def test_a_share_that_is_not_monotone():
    automaton, c = ps.pessimistic([1, 1, 0, 1, 1, 1]), (0.2, 0.6)
    shares = [automaton.action_probabilities(c, n)[0] for n in range(1, 7)]
    assert max(shares) == shares[2] > shares[5]
    assert automaton.min_depth(c, shares[2]) == 3
    with pytest.raises(ps.Unreachable) as raised:
        automaton.min_depth(c, 0.99)
    assert (raised.value.best_share, raised.value.depth) == (shares[2], 3)


@pytest.mark.parametrize(
    ("automaton", "share"), [(A, 0.8), (A, 0.95), (ps.tsetlin(), 0.8), (ps.tsetlin_g(), 0.9)]
)
def test_unreachable_names_the_limit(automaton, share):
    with pytest.raises(ps.Unreachable) as raised:
        automaton.min_depth((0.6, 0.9), share)
    assert (raised.value.best_share, raised.value.depth) == (R(4, 5), None)


def test_a_depth_past_the_limit_is_not_called_unreachable():
    with pytest.raises(ps.LimitExceeded):
        O.min_depth((0.6, 0.61), 0.99)
