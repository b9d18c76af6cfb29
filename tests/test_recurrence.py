"""Expansions, digits and verdicts that come from the recurrence alone."""

import random

import oracle
import pytest
import sympy as sp
from flint import fmpq
from random_rules import PENALTIES, branch_sojourn, random_rules
from sympy import Rational as R

import psafa_symbolic as ps
from psafa_symbolic import D, d, theta
from psafa_symbolic.algebra.balls import digits_of
from psafa_symbolic.asymptotics import sojourns

c = sp.Symbol("c")
b = c / (1 - c)


def on_penalty(move, reward="up", **options):
    return ps.by_depth(reward, {"switch": theta[d], move: 1 - theta[d]}, **options)


@pytest.mark.parametrize(
    ("make", "schedule", "expected"),
    [
        (ps.ambivalent, "1/d^2", "3.412847251655995281324e24"),
        (ps.optimistic, "1/d^2", "3.509989821351828630079e24"),
        (ps.pessimistic, "1/d^2", "3.117084095648247103437e24"),
        (ps.ambivalent, "d/(d^2+1)", "6983992090.246286864456696"),
        (ps.optimistic, "d/(d^2+1)", "24951909350.55250526611254"),
        (ps.pessimistic, "d/(d^2+1)", "766361570.1148799902166695"),
    ],
)
def test_known_values_at_a_huge_depth(make, schedule, expected):
    automaton = make(schedule)
    assert oracle.close(automaton.sojourn(0.2, 10**12, 25), sp.Float(expected, 30), 21)
    assert oracle.close(
        automaton.expansion(0.2, 4, of="sojourn").evaluate(10**12, 25), sp.Float(expected, 30), 21
    )


@pytest.mark.parametrize(
    ("automaton", "known"),
    [
        (ps.ambivalent("1/d^2"), D**2 * sp.pi * sp.sqrt(b) / (c * sp.sinh(sp.pi * sp.sqrt(b)))),
        (on_penalty("first"), (1 - c) / (c**2 * sp.log(1 / c))),
        (on_penalty("down", reward="last"), (1 - c) * D / c),
    ],
    ids=["square", "reset", "jump"],
)
def test_known_leading_terms(automaton, known):
    point = {c: R(1, 5), D: 7}
    for penalty in (R(1, 5), c):
        (term,) = automaton.expansion(penalty, 1, of="sojourn").terms
        assert oracle.close(term.subs(point), known.subs(point), 30)


def test_a_step_of_two_down_grows_with_an_algebraic_base():
    (term,) = ps.by_depth("up", {d - 2: 1}).expansion(0.2, 1, of="sojourn").terms
    assert oracle.close(term.subs(D, 8) / term.subs(D, 7), (sp.sqrt(17) - 1) / 2, 30)


def test_a_symbolic_penalty_has_exact_exponents_and_ratios():
    automaton = ps.pessimistic("d/(d^2+1)")
    general = automaton.expansion(c, 3, of="sojourn", near={c: 0.2})
    ratio = sp.simplify(general.terms[2] / general.terms[0])
    assert ratio.is_rational_function(c, D)
    for value in (R(1, 7), R(1, 4)):
        assert general.condition.subs(c, value)
        particular = automaton.expansion(value, 3, of="sojourn")
        assert oracle.close(general.as_expr().subs({c: value, D: 50}), particular.evaluate(50, 30), 25)


def test_a_named_constant_is_defined_and_has_any_digits():
    series = ps.pessimistic("1/d^2").expansion(0.2, 1, of="sojourn")
    (constant,) = series.constants
    assert (constant.penalty, constant.order) == (R(1, 5), D**2)
    assert str(constant) in repr(series).split("O(")[1]
    assert oracle.close(sp.N(constant, 80), ps.pessimistic("1/d^2").sojourn(0.2, 10**100, 85) / 10**200, 78)


def test_steps_of_two_remember_the_parity_of_the_depth():
    automaton = on_penalty("stay", reward=d + 2)
    series = automaton.expansion(0.2, 4, of="sojourn")
    assert series.as_expr().has(sp.Mod)
    for depth in (10**9, 10**9 + 1):
        assert oracle.close(series.evaluate(depth, 30), automaton.sojourn(0.2, depth, 30), 25)


def error_ratios(series, true):
    """error/remainder at two depths as far apart as the digits allow."""

    def cancelled(depth):
        size = digits_of(series.remainder, 5, {D: fmpq(depth)})
        return size, int(sp.log(abs(series.evaluate(depth, 5)) / size) / sp.log(10.0))

    pairs = [(6 * 10**20, 6 * 10**40), (6_000, 24_000), (600, 2_400), (120, 480), (60, 120)]
    for depth in next(pair for pair in pairs if cancelled(pair[1])[1] < 330):
        size, lost = cancelled(depth)
        yield (true(depth, lost + 12) - series.evaluate(depth, lost + 12)) / size


# Each kind of move, schedule, drift and entry occurs among these.
SEEDS = [
    300,
    302,
    303,
    307,
    308,
    311,
    314,
    316,
    318,
    321,
    322,
    323,
    326,
    327,
    328,
    329,
    331,
    332,
    336,
    338,
    339,
    342,
    344,
    345,
    346,
    347,
    353,
    359,
    360,
]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_rules(seed):
    draw = random.Random(seed)
    reward, penalty, options = random_rules(draw)
    automaton, value = ps.by_depth(reward, penalty, **options), draw.choice(PENALTIES)
    depth = 150 + seed % 6
    assert oracle.close(
        automaton.sojourn(value, depth, 30), branch_sojourn(reward, penalty, options, value, depth, 4000), 28
    )
    series = automaton.expansion(value, draw.randint(1, 4), of="sojourn")
    if series.remainder != 0:
        nearer, further = error_ratios(series, lambda n, digits: automaton.sojourn(value, n, digits))
        assert abs(further) <= 1.5 * abs(nearer) + 1e-6


CLOSED = [
    ps.ambivalent(), ps.optimistic("2/(d+2)"), ps.pessimistic(), ps.pessimistic("1/(2d)"), ps.fan(0.2, 0.6),
    ps.pessimistic(theta_last="1/D^2"), ps.tsetlin(), ps.krinsky(), ps.star(),
]  # fmt: skip


@pytest.mark.parametrize("automaton", CLOSED, ids=lambda a: a.name)
@pytest.mark.parametrize("value", [R(1, 5), R(1, 3), R(1, 2), R(7, 10)], ids=str)
def test_the_recurrence_agrees_with_each_closed_form(automaton, value, monkeypatch):
    closed = automaton.expansion(value, 3, of="sojourn")
    monkeypatch.setattr(sojourns, "formula_in", lambda *given: None)
    derived = automaton.expansion(value, 3, of="sojourn")
    assert len(derived.terms) == len(closed.terms)
    for ours, theirs in zip(derived.terms, closed.terms, strict=True):
        assert all(oracle.close(ours.subs(D, n), theirs.subs(D, n), 15) for n in (5, 9))


@pytest.mark.parametrize(
    ("automaton", "value", "depth"),
    [
        (ps.pessimistic("max(1/d,0.01)"), 0.6, 260),
        (ps.by_depth("up", {d - 2: 1}), 0.2, 900),
        (ps.by_depth("up", {d - 2: 1}), 0.6, 300),
    ],
    ids=["late constant rate", "two down", "two down, inward"],
)
def test_the_constants_of_exponentially_smaller_terms(automaton, value, depth):
    series = automaton.expansion(value, 4, of="sojourn")
    *others, last = (sp.N(term.subs(D, depth), 260) for term in series.terms)
    assert oracle.close(automaton.sojourn(value, depth, 260) - sum(others), last, 4)


def test_single_terms_take_floats_and_lambdify():
    automaton = ps.pessimistic("1/d^2")
    general, known = automaton.expansion(c, 1, of="sojourn", near={c: 0.2}).terms[0], 3.117084095648247
    assert float(general.subs({c: 0.2, D: 10})) == pytest.approx(100 * known, rel=1e-13)
    assert sp.lambdify((c, D), general)([0.2, 0.2], 10).tolist() == pytest.approx(
        [100 * known] * 2, rel=1e-13
    )
    assert sp.lambdify(D, automaton.expansion(0.2, 1, of="sojourn").terms[0])(10) == pytest.approx(
        100 * known
    )
    (term,) = ps.by_depth("up", {d - 3: 1}).expansion(0.1, 1, of="sojourn").terms
    assert sp.lambdify(D, term)(9) == pytest.approx(float(term.subs(D, 9)), rel=1e-12)
