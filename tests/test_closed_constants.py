"""Constants of an expansion that have a closed form, against values from the textbooks and from mpmath."""

import mpmath
import pytest
import sympy as sp
from oracle import close

import psafa_symbolic as ps
from psafa_symbolic import D, d
from psafa_symbolic.closed_form.connections import ClosedConnections

R, c = sp.Rational, sp.Symbol("c")
RESET = {"switch": ps.theta[d], 1: 1 - ps.theta[d]}


def leading(automaton, penalty):
    found = automaton.expansion([penalty, penalty], 1, of="sojourn")
    assert not found.constants
    return found


def test_the_inverse_square_gives_a_hyperbolic_sine():
    root = sp.pi * sp.sqrt(c / (1 - c))
    assert leading(ps.ambivalent("1/d^2"), c).terms == (D**2 * root / (c * sp.sinh(root)),)


def test_a_reset_gives_a_logarithm():
    (found,) = leading(ps.by_depth("up", RESET), c).terms
    assert sp.simplify(found - (c - 1) / (c**2 * sp.log(c))) == 0


@pytest.mark.parametrize(
    ("start", "formula", "power"),
    [([], 1 / d**3, 3), ([], 1 / (d**3 + d), 3), ([], 1 / (d * (d + 1)), 2), ([1, R(1, 2)], 1 / d**2, 2)],
)
def test_products_in_every_way_of_evaluating(start, formula, power):
    found = leading(ps.ambivalent([*start, formula, ...]), c).as_expr()
    theta, odds = sp.lambdify(d, formula, "mpmath"), mpmath.mpf(3) / 7
    passed = mpmath.nprod(lambda k: 1 / (1 + odds * theta(k)), [len(start) + 1, mpmath.inf])
    expected = sp.Float(passed) * sp.prod(1 / (1 + R(3, 7) * x) for x in start) / R(3, 10) * 10**power
    assert close(found.subs({c: R(3, 10), D: 10}), expected, 11)
    assert close(found.subs({c: 0.3, D: 10}), expected, 11)
    assert close(sp.lambdify((c, D), found)(0.3, 10), expected, 11)
    assert r"\Gamma" in ps.latex(found) or r"\pi" in ps.latex(found)


def test_a_wrong_constant_is_stopped(monkeypatch):
    right = ClosedConnections._product
    monkeypatch.setattr(ClosedConnections, "_product", lambda *given: right(*given) * (10**6 + 1) / 10**6)
    with pytest.raises(ps.CheckFailed, match="closed form of a constant"):
        leading(ps.ambivalent("1/d^2"), R(1, 5))
