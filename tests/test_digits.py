"""`digits=` and `sweep`, against exact values and plain high-precision loops."""

from decimal import MAX_EMAX, Decimal, localcontext

import mpmath
import numpy as np
import oracle
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational as R

import psafa_symbolic as ps

PAPER = [ps.ambivalent(), ps.optimistic(), ps.pessimistic()]
OTHERS = [
    ps.pessimistic("1/(2d)"), ps.fan(0.2, 0.6), ps.fan(0.5, 0.25, "2/(d+3)"),
    ps.pessimistic(theta_last="1/2"), ps.pessimistic("1/4"), ps.pessimistic("1/d^2"), ps.ambivalent("1/D"),
    ps.tsetlin(), ps.tsetlin_g(), ps.krinsky(), ps.krylov(), ps.star(),
]  # fmt: skip
HAIRS = [R(1, 3) + R(1, 10**40), R(1, 3) - R(1, 10**9), R(1, 2) - R(1, 10**9), R(1, 2) + R(1, 10**40)]
SPECIAL = [R(1, 3), R(2, 5), R(5, 12), R(1, 2), R(5, 7), R(1), R(1, 10**6), R(49, 100), R(51, 100)]


def decimal(exact, digits):
    """The correctly rounded decimal of a fraction."""
    with localcontext(prec=digits, Emax=MAX_EMAX):
        return str(Decimal(exact.p) / Decimal(exact.q))


@pytest.mark.parametrize(
    ("depth", "values"),
    [
        (
            100,
            [
                "41.5920769584783945343169186532",
                "18.0392965346357606792608836162",
                "61.6428671824806961454997740055",
            ],
        ),
        (
            10**12,
            [
                "1208537706.77940557672427663495",
                "180320.606689097145555261421609",
                "294855336.195566453703231713105",
            ],
        ),
    ],
)
def test_known_values(depth, values):
    assert [str(a.omega((0.2, 0.6), depth, digits=30)) for a in PAPER] == values


@settings(max_examples=250)
@given(
    st.sampled_from(PAPER * 2 + OTHERS),
    st.one_of(st.sampled_from(HAIRS + SPECIAL), st.builds(R, st.integers(1, 997), st.just(997))),
    st.sampled_from([1, 2, 50, 201, 700, 3000]),
    st.sampled_from([1, 7, 15, 50]),
)
def test_the_last_digit_is_right(automaton, c, depth, digits):
    value, exact = automaton.sojourn(c, depth, digits), automaton.sojourn(c, depth)
    if not exact.is_Rational or (exact * 10**60).is_Integer:
        assert oracle.close(value, exact, digits - 1)  # an exact tie may round either way
    else:
        assert sp.Rational(str(value)) == sp.Rational(decimal(exact, digits))


@pytest.mark.parametrize("automaton", [PAPER[2], OTHERS[0]])
@pytest.mark.parametrize("c", [*HAIRS[1:3], R(1, 3), R(2, 5), R(12, 25), R(1, 2)])
def test_deep_values_against_stepping_every_depth(automaton, c):
    depth, scale = 20_000, automaton.design.schedule.formula.subs(ps.d, 1)
    with mpmath.workdps(70):
        x, escape, time = mpmath.mpf(c.p) / c.q, mpmath.mpf(0), mpmath.mpf(0)
        for k in range(depth, 0, -1):
            switch, up = x * scale.p / (scale.q * k), (1 - x) * (k < depth)
            total = x + up * escape
            escape, time = (switch + up * escape) / total, (1 + up * time) / total
        assert oracle.close(automaton.sojourn(c, depth, 50), sp.Float(time, 70), 49)


@pytest.mark.parametrize("c", [*HAIRS, R(1, 3), R(1, 2), R(1, 5), R(9, 10)])
def test_the_deepest_depth_agrees_with_more_digits(c):
    for automaton in PAPER:
        assert oracle.close(automaton.sojourn(c, 10**100, 30), automaton.sojourn(c, 10**100, 90), 29)


@pytest.mark.parametrize(
    "automaton",
    [
        ps.pessimistic("max(1/d, 0.01)"),
        ps.pessimistic("1/(D + d^2)"),
        ps.by_depth("up", {"switch": "1/d", "d-2": "1-1/d"}),
        ps.by_depth("d+2", {"switch": "1/d^2", "down": "1-1/d^2"}),
        ps.by_depth("up", {"switch": "1/d", "first": "1-1/d"}),
    ],
    ids=["max", "D", "down two", "up two", "reset"],
)
@pytest.mark.parametrize("c", [R(1, 5), R(7, 10)])
def test_long_passes_and_series_agree_with_exact_values(automaton, c):
    assert oracle.close(automaton.sojourn(c, 25_000, 40), automaton.sojourn(c, 25_000), 39)


def test_digits_and_sweeps_reach_any_depth_without_a_closed_form():
    assert str(ps.pessimistic("1/d^2").sojourn(0.2, 10**12, 22)) == "3.117084095648247103437e+24"
    reset = ps.by_depth("up", {"switch": "1/d", "first": "1-1/d"})
    limit = (1 - R(1, 4)) / (R(1, 4) ** 2 * sp.log(4))
    assert oracle.close(reset.sojourn(0.25, 10**100, 40), limit, 39)
    assert ps.sweep(reset, "sojourn", 0.25, 1e100) == pytest.approx(float(limit), rel=1e-12)
    with pytest.raises(ps.LimitExceeded, match="no series"):
        ps.ambivalent("exp(-d)").sojourn(0.2, 10**100, 10)


def test_values_beyond_any_float():
    assert oracle.close(sp.log(ps.krinsky().omega((0.2, 0.6), 10**100, 20)), 10**100 * sp.log(3), 15)


def test_an_irrational_penalty():
    c = sp.sqrt(2) / 5
    assert oracle.close(
        PAPER[2].sojourn(c, 5000, 30), PAPER[2].sojourn(sp.Rational(str(c.evalf(45))), 5000), 29
    )


@pytest.mark.parametrize("automaton", [*PAPER, *OTHERS, ps.ambivalent("1/sqrt(d)")], ids=lambda a: a.name)
def test_sweeps_reach_twelve_digits(automaton):
    near = [x + gap for x in (1 / 3, 0.5) for gap in (0, 1e-15, -1e-12, 1e-7, -1e-4, -0.004, 0.01)]
    penalties = np.array([1e-9, 0.999999, 1, *near, *np.random.default_rng(0).random(6)])
    rational = automaton.design.schedule.formula.is_rational_function(ps.d)
    depths = np.array([1, 2, 37, 3000 if rational else 100])
    values = ps.sweep(automaton, "expected_penalty", (penalties[:, None], 0.45), depths)
    sojourns = ps.sweep(automaton, "sojourn", penalties[:, None], depths)
    assert values.shape == (len(penalties), 4)
    for (row, column), value in np.ndenumerate(values):
        c, depth = (R(penalties[row]), R(0.45)), depths[column]
        assert value == pytest.approx(float(automaton.expected_penalty(c, depth, 17)), rel=1e-12, abs=0)
        assert sojourns[row, column] == pytest.approx(
            float(automaton.sojourn(c[0], depth, 17)), rel=1e-12, abs=0
        )


@pytest.mark.parametrize("automaton", [*PAPER, OTHERS[0]], ids=lambda a: a.name)
@pytest.mark.parametrize("depth", [10**6, 10**9, 10**100])
def test_deep_sweeps(automaton, depth):
    penalties = np.array([1 / 3 + 1e-9, 0.4999, *np.random.default_rng(1).random(12)])
    expected = [float(automaton.omega((R(x), R(0.6)), depth, 17)) for x in penalties]
    assert ps.sweep(automaton, "omega", (penalties, 0.6), depth) == pytest.approx(expected, rel=1e-12, abs=0)


def test_a_long_sweep_with_no_closed_form():
    automaton = ps.fan(0.5, 0.25, "1/d^2")
    expected = float(automaton.sojourn(R(0.3), 10**6, 17))
    assert ps.sweep(automaton, "sojourn", 0.3, 10**6) == pytest.approx(expected, rel=1e-12)


def test_a_dense_grid_equals_its_rows():
    penalties, depths = np.linspace(0.01, 1, 100), np.arange(1, 1001)
    grid = ps.sweep(PAPER[2], "sojourn", penalties[:, None], depths)
    assert grid[::9] == pytest.approx(ps.sweep(PAPER[2], "sojourn", penalties[::9, None], depths), rel=1e-12)


def test_a_sweep_through_zero():
    assert ps.sweep(PAPER[2], "omega", (np.array([0, 0.6]), 0.6), 10).tolist() == [np.inf, pytest.approx(1)]
