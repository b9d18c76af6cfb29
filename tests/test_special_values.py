"""A closed form in symbols, with values put in, agrees with the automaton made from those values."""

import random
from itertools import product

import pytest
import sympy as sp

import psafa_symbolic as ps
from psafa_symbolic.closed_form.sojourn import _any_sojourn
from psafa_symbolic.closed_form.special_values import with_special_values
from psafa_symbolic.closed_form.verifier import Unverified
from psafa_symbolic.recurrence.recurrence import simple_recurrence_of
from psafa_symbolic.symbols import C, D

R = sp.Rational
GRID = [R(0), R(1, 4), R(1, 3), R(1, 2), R(2, 3), R(1)]


def walk(p, q):
    return ps.by_depth({"up": p, "down": f"1-({p})"}, {"up": q, "down": f"1-({q})"})


def lazy(p, q):
    return ps.by_depth({"up": p, "stay": f"1-({p})"}, {"down": q, "stay": f"1-({q})"})


FAMILIES = {
    "walk": walk,
    "lazy": lazy,
    "squares": lambda p, q: lazy(f"({p})^2", f"({q})^2"),
    "star": ps.star,
    "fan": lambda p, q: ps.fan(up=p, down=q),
    "shifted": lambda p, q: ps.pessimistic(f"({p})/(d+({q}))"),
    "own last": lambda p, q: ps.ambivalent(f"({p})/d", theta_last=q),
}


def at(formula, **values):
    return formula.subs({x: values[x.name] for x in formula.free_symbols if x.name in values}).doit()


@pytest.mark.parametrize("name", FAMILIES)
def test_values_put_into_a_closed_form(name):
    family, draw, compared = FAMILIES[name], random.Random(name), 0
    formula = family("p", "q").sojourn("c", D)
    for p, q, c in draw.sample(list(product(GRID, repeat=3)), 40):
        if p == 0 and name in ("shifted", "own last"):
            continue  # a parameter that only scales θ is taken to be nonzero
        depth = draw.choice([1, 2, 3, 6])
        try:
            expected = family(str(p), str(q)).sojourn(c, depth)
        except ps.InvalidInput:
            continue
        found = at(formula, p=p, q=q, c=c, D=depth)
        if expected is sp.oo:
            assert found in (sp.oo, sp.zoo), (p, q, c, depth)
        else:
            assert abs(sp.N(found, 20) / expected - 1) < 1e-15, (p, q, c, depth)
        compared += 1
    assert compared >= 15


@pytest.mark.parametrize(
    ("family", "p", "q", "c"),
    [
        (walk, R(1, 2), R(1, 2), R(1, 5)),  # the special penalty is 0/0
        (FAMILIES["squares"], R(1, 2), R(1, 2), R(1, 2)),
        (lambda p, q: lazy(f"({p})^2", "1"), 1 / sp.sqrt(2), 0, R(1, 3)),
        (lambda p, q: lazy(f"exp(-({p}))", "1"), sp.log(2), 0, R(1, 3)),
    ],
)
def test_a_walk_without_drift_has_its_case(family, p, q, c):
    found = at(family("p", "q").sojourn(c, D), p=p, q=q, D=5)
    assert abs(sp.N(found) / family(str(p), str(q)).sojourn(c, 5, digits=20) - 1) < 1e-14


@pytest.mark.parametrize("name", ["walk", "fan", "lazy"])
def test_the_cases_do_not_depend_on_names(name):
    def conditions(first, second):
        formula = FAMILIES[name](first, second).sojourn("1/3", D)
        roles = {x: sp.Symbol("xy"[x.name == second]) for x in formula.free_symbols - {D}}
        return {x.xreplace(roles) for x in formula.atoms(sp.Eq)}

    assert conditions("a", "z") == conditions("z", "a") != set()


def test_a_case_that_cannot_be_verified_has_no_value():
    recurrence = simple_recurrence_of(ps.tsetlin().design)

    def derive(equation):
        if equation.recurrence == recurrence.replaced({C: R(1, 2)}):
            raise Unverified("not checked")
        return _any_sojourn(equation)

    formula = with_special_values(recurrence, derive).subs(D, 4)
    assert formula.subs(C, R(1, 2)) is sp.nan
    assert formula.subs(C, R(1, 3)) == ps.tsetlin().sojourn("1/3", 4)


@pytest.mark.parametrize(
    ("depth", "digits"), [(1, None), (1, 10), (2, None), (500, None), (500, 10), (D, None)]
)
@pytest.mark.parametrize(("penalty", "c"), [("stay", [0.8]), ("down", [0, 0.5])])
def test_a_branch_cut_off_from_the_neutral_state(penalty, c, depth, digits):
    with pytest.raises(ps.NotErgodic):
        ps.by_depth("stay", penalty, entry="neutral").expected_penalty(c, depth, digits)
