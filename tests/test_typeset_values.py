"""A printed formula has the value of the one that was given."""

import random

import mpmath
import pytest
import sympy as sp
from typeset_reader import value_of
from typeset_samples import FORMULAS, ambivalent, c, cu, cv, leading, nested, pessimistic

import psafa_symbolic as ps
from psafa_symbolic.algebra.special.functions import RisingRatio, hyper
from psafa_symbolic.report.typeset.blocks import SOJOURN, Equation, Terms
from psafa_symbolic.report.typeset.latex import to_latex
from psafa_symbolic.report.typeset.text import to_text
from psafa_symbolic.symbols import D

b = sp.Symbol("b")
POINT = {c: sp.Rational(2, 11), cu: sp.Rational(3, 13), cv: sp.Rational(2, 7), b: sp.Rational(5, 3), D: 6}
CAPTURING = [b * ambivalent(c), D ** (b * c / (1 - c)) + sp.gamma(b / (1 - b)), leading(b) / pessimistic(c)]


def printed_value(expr, columns, shown=None):
    values = {x.name: mpmath.mpmathify(at) for x, at in POINT.items() if x != b or expr.has(b)}
    return value_of("T", to_latex([Equation(SOJOURN, shown or expr)], columns=columns), values)


def assert_keeps_value(expr, columns, shown=None):
    with mpmath.workdps(60):
        assert mpmath.almosteq(
            printed_value(expr, columns, shown), expr.subs(POINT).doit().evalf(60), 1e-40, 1e-60
        ), expr


@pytest.mark.parametrize("columns", [1, 2])
@pytest.mark.parametrize("at", range(len(FORMULAS + CAPTURING)))
def test_latex_reads_back(at, columns):
    assert_keeps_value((FORMULAS + CAPTURING)[at], columns)


def random_formula(choose, depth):
    if depth == 0:
        return choose(
            [c, cu, D, 1 - c, c - 1, 2 * c - 1, 1 - 3 * cv, D - 1, sp.Rational(-7, 3), sp.Integer(3) ** 70]
        )
    x, y = random_formula(choose, depth - 1), random_formula(choose, depth - 1)
    small = choose(
        [c / (1 - c), (3 * cu - 1) / (2 * cu - 1), c * cv / (c - 1), (2 * c - 1) / c, -sp.S.Half, 1 - D]
    )
    return choose(
        [
            lambda: x + y / 7,
            lambda: x - 2 * y,
            lambda: -x * y,
            lambda: x / y,
            lambda: x ** choose([-3, -2, 2]) * y,
            lambda: (1 + x**2) ** small * y,
            lambda: sp.log(2 + x**2) / y,
            lambda: x * sp.gamma(small + D) + y,
            lambda: x / RisingRatio(1, small + 7, D) ** choose([1, 2]),
            lambda: x * hyper((1 - D, small), (2,), 1 - (1 - c) / c),
        ]
    )()


@pytest.mark.parametrize("seed", range(40))
def test_random_formulas_read_back(seed):
    assert_keeps_value(random_formula(random.Random(seed).choice, 3), columns=1 + seed % 2)


def test_sixty_levels_read_back_in_latex_and_in_text():
    blocks = [Equation(SOJOURN, nested(60))]
    expected = nested(60, POINT[c])
    with mpmath.workdps(60):
        printed = value_of("T", to_latex(blocks, columns=2), {"c": mpmath.mpmathify(POINT[c])})
        assert mpmath.almosteq(printed, mpmath.mpmathify(expected), 1e-40)
    assert text_value(to_text(blocks), {"c": POINT[c]}) == expected


def text_value(text, values):
    main, *named = (line.strip().removeprefix("where ").split(" = ") for line in text.splitlines())
    for name, formula in named:
        values[name] = sp.sympify(formula, values)
    return sp.sympify(main[1], values)


IN_TEXT = [*FORMULAS, *CAPTURING, *(random_formula(random.Random(seed).choice, 2) for seed in range(30))]


@pytest.mark.parametrize("at", range(len(IN_TEXT)))
def test_text_reads_back(at):
    expr = IN_TEXT[at]
    printed = text_value(to_text([Equation(SOJOURN, expr)]), {x.name: sp.S(v) for x, v in POINT.items()})
    assert abs((printed.doit() / expr.subs(POINT).doit()).evalf(50) - 1) < 1e-40


def assert_both_formats_keep_value(expr, shown=None):
    assert_keeps_value(expr, 1, shown)
    text = to_text([Equation(SOJOURN, shown or expr)])
    printed = text_value(text, {x.name: sp.S(v) for x, v in POINT.items() if x != b})
    assert abs((printed.doit() / expr.subs(POINT).doit()).evalf(50) - 1) < 1e-40, text


@pytest.mark.parametrize("seed", range(30))
def test_collected_sums_read_back(seed):
    rng = random.Random(seed)
    factors = [c, cu, cv, D, 1 - c, 1 / (1 - 2 * cu), sp.log(D), (1 / cv) ** D, sp.sqrt(sp.pi), sp.sqrt(sp.E)]

    def some_sum():
        numbers = [1, -1, 2, -6, sp.Rational(3, 4), -sp.sqrt(2)]
        return sp.Add(
            *(rng.choice(numbers) * sp.Mul(*rng.sample(factors, n)) for n in (0, 1, 2, 2, 3)[seed % 3 :])
        )

    shared = rng.choice(factors) * (1 + cu) + c
    assert_both_formats_keep_value(
        some_sum() * cv / some_sum() ** rng.choice([1, 2]) - 1 / sp.expand(shared * c)
    )


@pytest.mark.parametrize("penalties", [["1/2"], ["3/5"], ["1/5", "3/5"], ["1/2", "3/5"], [c]], ids=str)
def test_runs_of_terms_read_back(penalties):
    of = "sojourn" if len(penalties) == 1 else "omega"
    near = {"c": "3/5"} if c in penalties else None
    terms = ps.pessimistic().expansion(penalties, 4, of=of, near=near).terms
    assert "*(1 " in to_text([Equation(SOJOURN, Terms(terms))])
    assert_both_formats_keep_value(sp.Add(*terms), Terms(terms))
