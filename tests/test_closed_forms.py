"""The derived formulas against the known ones, which are typed only here."""

import numpy as np
import oracle
import pytest
import sympy as sp
from sympy import Rational as R

import psafa_symbolic as ps
from psafa_symbolic import D, d, theta
from psafa_symbolic.closed_form import generating

c, lam, a = sp.symbols("c lambda a")
b, g = c / (1 - c), c / (1 - 2 * c)


def hyp(*arguments):
    return sp.hyperexpand(sp.hyper(*arguments))


def walk(x, n):
    return (x**n - (1 - x) ** n) / (x**n * (2 * x - 1))


KNOWN = {
    "ambivalent": (ps.ambivalent(), lambda n: (sp.factorial(n) / sp.rf(b, n) - 1) / (1 - 2 * c)),
    "optimistic": (ps.optimistic(), lambda n: sp.rf(2 - c, n - 1) / (c * sp.factorial(n - 1))),
    "pessimistic": (
        ps.pessimistic(),
        lambda n: (1 / (b**n * hyp([1 - n, 1 + g], [2], 1 - 1 / b)) - 2) / (1 - 3 * c),
    ),
    "ambivalent family": (
        ps.ambivalent(lam / (d + a)),
        lambda n: (sp.rf(1 + a, n) / (lam * b * sp.rf(1 + a + lam * b, n - 1)) - 1 - a) / (1 - c - lam * c),
    ),
    "optimistic family": (
        ps.optimistic(lam / (d + a)),
        lambda n: (sp.rf(1 + a - lam * c, n) / (lam * c * sp.rf(1 + a, n - 1)) - a) / (1 - lam * c),
    ),
    "tsetlin": (ps.tsetlin(), lambda n: walk(c, n)),
    "tsetlin g": (ps.tsetlin_g(), lambda n: sum(walk(c, k) for k in range(1, n + 1))),
    "krinsky": (ps.krinsky(), lambda n: c**-n),
    "krylov": (ps.krylov(), lambda n: walk(c / 2, n)),
    "star": (ps.star(), lambda n: 1 + (1 - c) * walk(c, n)),
}


@pytest.mark.parametrize("name", KNOWN)
def test_known_formulas(name):
    automaton, known = KNOWN[name]
    formula = automaton.sojourn(c, D)
    assert not formula.has(sp.Sum, sp.Product)
    for n in (1, 2, 4):
        assert sp.cancel(sp.together(formula.args[-1].expr.subs(D, n) - known(n))) == 0


def test_the_minor_is_a_meixner_polynomial_and_at_one_half_a_laguerre_one():
    minor = ps.pessimistic().minor(c)
    assert minor.has(sp.hyper)
    for n in range(6):
        assert minor.subs(c, R(2, 7)).subs(d, n) == (c**n * hyp([-n, 1 + g], [1], 1 - 1 / b)).subs(c, R(2, 7))
        assert minor.subs(c, R(1, 2)).subs(d, n) == sp.laguerre(n, -1) / 2**n


def test_the_generic_minor_follows_its_recurrence():
    k = [ps.pessimistic(theta[d]).minor(c, n) for n in range(6)]
    assert k[:2] == [1, 1]
    for n in range(2, 6):
        assert sp.expand(k[n] - k[n - 1] + c * (1 - c) * (1 - theta[n]) * k[n - 2]) == 0


def test_the_ambivalent_boundary_is_a_harmonic_number():
    assert ps.ambivalent().sojourn(R(1, 2), D).subs(D, 9) == 2 * sp.harmonic(9)


@pytest.mark.parametrize("penalty", [R(1, 5), R(2, 7), R(2, 5), R(1, 2), R(7, 10), 1])
@pytest.mark.parametrize("parameters", [(R(1, 2), 0), (R(3, 2), R(1, 2)), (1, 2)])
def test_the_pessimistic_family_with_everything_symbolic(penalty, parameters):
    formula = ps.pessimistic(lam / (d + a)).sojourn(c, D)
    assert not formula.has(sp.Sum)
    value = formula.subs({lam: parameters[0], a: parameters[1], c: penalty}).subs(D, 12)
    assert oracle.close(value, ps.pessimistic(parameters[0] / (d + parameters[1])).sojourn(penalty, 12), 25)


@pytest.mark.parametrize("make", [ps.tsetlin, ps.tsetlin_g, ps.krinsky, ps.krylov])
@pytest.mark.parametrize("penalties", [(R(1, 5), R(1, 2)), (R(3, 4), 1)])
def test_classical_states_in_closed_form(make, penalties):
    formulas = make().stationary(penalties, D)
    for depth in (1, 2, 5):
        values = [f.subs(D, depth).subs(d, k) for f in formulas for k in range(1, depth + 1)]
        assert values == list(make().stationary(penalties, depth))


@pytest.mark.parametrize(
    "automaton", [ps.ambivalent(), ps.optimistic(), ps.pessimistic(), ps.pessimistic("1/(2d)")]
)
def test_closed_forms_evaluate_at_huge_depths(automaton):
    pair = (R(1, 5), R(3, 5))
    formula = automaton.omega(pair, D)
    assert oracle.close(formula.subs(D, 10**12), automaton.omega(pair, 10**12, 40), 30)
    expected = [float(automaton.omega(pair, n, 17)) for n in (200, 10**9)]
    assert np.allclose(sp.lambdify(D, formula, "numpy")(np.array([200, 1e9])), expected, rtol=1e-11)


@pytest.mark.parametrize(
    ("automaton", "penalties"),
    [
        (ps.optimistic(), (1, R(1, 3))),
        (ps.fan(0.3, 0.3, "1/((d+2)*ln(d+2))"), (R(1, 3), R(1, 2))),
        (ps.pessimistic("exp(-2)"), (R(1, 5), R(3, 5))),
        (ps.by_depth({"up": 0.5, "down": 0.5}, {"up": 1 - 1 / d, "switch": 1 / d}), (R(1, 4), R(1, 2))),
    ],
)
def test_degenerate_parameters(automaton, penalties):
    assert automaton.cross_check(penalties, 4, digits=20).agrees
    first = automaton.stationary(penalties, D)[0].subs(D, 4).subs(d, 1).doit()
    assert oracle.close(first, automaton.stationary(penalties, 4)[0], 20)


@pytest.mark.parametrize("make", [ps.ambivalent, ps.pessimistic, ps.krylov])
@pytest.mark.parametrize("penalty", [R(1, 5), R(1, 3), R(1, 2), 1], ids=str)
def test_derivatives_hold_at_special_penalties(make, penalty):
    slope, expected = make().omega((c, 0.6), D).diff(c), make().omega((c, 0.6), 4).diff(c).subs(c, penalty)
    for value in (slope.subs(c, penalty).subs(D, 4), slope.subs(D, 4).subs(c, penalty)):
        assert oracle.close(value.doit(), expected, 20)


def test_a_wrong_derivation_is_caught_by_its_proof(monkeypatch):
    right = generating.Kernel._exponents
    monkeypatch.setattr(generating.Kernel, "_exponents", lambda self: (right(self)[0] + 1, right(self)[1]))
    with pytest.raises(ps.CheckFailed):
        ps.pessimistic().sojourn(R(123, 1009), D)


def test_rules_with_no_method_say_so():
    with pytest.raises(ps.NoClosedForm, match="whole depth"):
        ps.by_depth("up", {d - 2: 1}).omega((0.2, 0.6), D)
