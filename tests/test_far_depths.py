"""Least depths past the reach of a scan, and their laws as the accuracy tends to 1."""

import pytest
import sympy as sp
from sympy import Rational as R

import psafa_symbolic as ps
from psafa_symbolic import d, theta
from psafa_symbolic.recurrence.recurrence import recurrence_of
from psafa_symbolic.tuning.ranges import SeriesBound
from psafa_symbolic.tuning.share import Share

C = (R(1, 5), R(3, 5))
EPSILON = sp.Symbol("epsilon", positive=True)
FALL = {"switch": theta[d], "down": 1 - theta[d]}
SERIES = {
    "own last": ps.ambivalent("1/d^2", theta_last="1/D^3"),
    "rational": ps.pessimistic("d/(d^2+1)"),
    "turning last": ps.pessimistic("min(1, 2/d)", theta_last="max(1/D, 1e-9)"),
    "stride": ps.by_depth(d + 2, {"switch": theta[d], d - 2: 1 - theta[d]}),
    "jump": ps.by_depth("last", FALL, theta="1/d", entry="last"),
}
STRETCHED = ps.by_depth("up", {"down": 1 - theta[d], "up": theta[d]}, theta="1/(2*sqrt(d))")


def share(automaton, depth, c=C, digits=60):
    return sp.Rational(automaton.action_probabilities(c, depth, digits)[0])


@pytest.mark.parametrize("name", SERIES)
def test_a_range_is_ruled_out_only_above_its_shares(name):
    automaton = SERIES[name]
    bound = SeriesBound(Share(automaton.design, C), recurrence_of(automaton.design), 4097)
    for low, high in [(5000, 5001), (5000, 20_000), (10**12, 10**13)]:
        most = max(share(automaton, n) for n in (low, low + 1, high - 1, high))
        assert not bound.falls_short(most - R(1, 10**55), low, high)
        assert not bound.rules_out(most - R(1, 10**55), low)
        assert bound.falls_short((1 + most) / 2, low, high)


@pytest.mark.parametrize(("name", "nines"), [("rational", 15), ("turning last", 4), ("stride", 8)])
def test_far_least_depths(name, nines):
    automaton, wanted = SERIES[name], 1 - R(1, 10**nines)
    least = automaton.min_depth(C, wanted)
    assert least > 4096
    assert max(share(automaton, least - k) for k in (1, 2, 3)) < wanted <= share(automaton, least)


def test_rates_that_depend_on_the_depth():
    automaton, wanted = ps.pessimistic("1/(2D)"), R(9999, 10000)
    least = automaton.min_depth(C, wanted)
    assert share(automaton, least - 1) < wanted <= share(automaton, least)


def test_the_series_prove_that_no_depth_is_enough():
    with pytest.raises(ps.Unreachable, match="no depth gives") as raised:
        SERIES["own last"].min_depth(C, 0.99)
    assert abs(raised.value.best_share - share(SERIES["own last"], 10**20)) < 1e-5


@pytest.mark.parametrize(
    ("automaton", "c", "missed", "within"),
    [
        (ps.optimistic(), C, ("1e-2", "1e-6"), 1e-3),
        (ps.ambivalent(), (0.2, 0.2, 0.3, 0.3, 0.9), ("1e-1", "1e-4"), 1e-3),
        (SERIES["stride"], C, ("1e-2", "1e-8"), 1e-3),
        (ps.ambivalent(), (0.2, 0.5), ("1e-4", "1e-30"), 0.1),  # a power with a logarithm
        (ps.ambivalent(), (0.5, 0.6), ("1/4", "1/15"), 1e-3),  # a logarithm
        (ps.tsetlin(), (0.2, 0.3), ("1e-3", "1e-300"), 0.01),
        (STRETCHED, (0.5, 0.6), ("1e-3", "1e-300"), 0.05),
    ],
)
def test_the_ratio_of_a_law_to_the_least_depth_tends_to_one(automaton, c, missed, within):
    law = automaton.min_depth(c, 1 - EPSILON)
    assert law.free_symbols == {EPSILON}
    coarse, fine = (abs(sp.N(law.subs(EPSILON, R(x))) / automaton.min_depth(c, 1 - R(x)) - 1) for x in missed)
    assert fine < min(coarse, within)


def test_laws_that_are_constant_or_do_not_exist():
    assert ps.ambivalent().min_depth((0.3, 0.3), "1 - epsilon") == 1
    assert ps.pessimistic().min_depth((0, 0.3), "1 - epsilon") == 1
    with pytest.raises(ps.Unreachable, match=r"not ε-optimal.*0\.8"):
        ps.ambivalent().min_depth((0.6, 0.9), "1 - epsilon")
    for accuracy in ("0.9 - epsilon", "epsilon", "1 - a*b", "1 + epsilon"):
        with pytest.raises(ps.InvalidInput, match="1 - epsilon"):
            ps.ambivalent().min_depth(C, accuracy)
