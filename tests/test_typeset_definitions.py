"""Named constants, roots, remainders and conditions, as they are shown."""

import pickle
import re
from functools import cache

import pytest
import sympy as sp
from tex import compile_tex, needs_tex

import psafa_symbolic as ps
from psafa_symbolic.algebra.algebraic import Root
from psafa_symbolic.report.typeset.blocks import Table, say
from psafa_symbolic.report.typeset.conditions import chained
from psafa_symbolic.report.typeset.latex import latex_document, to_latex
from psafa_symbolic.report.typeset.notation import inline

c, s, t, rho = sp.symbols("c s t rho_1")
HALF = sp.S.Half
SQUARES = ps.pessimistic("1/d^2")
LONG = Table(("D", "value"), tuple((sp.S(n), sp.Rational(1, n)) for n in range(1, 80)), say("Reciprocals."))


@cache
def expansion():
    return SQUARES.expansion((0.2, 0.3), 3)


@cache
def regimes():
    return SQUARES.regimes(of="sojourn")


def table_of(result):
    return [re.split(r"\s\s+", line) for line in str(ps.show(result)).split("--\n")[-1].splitlines()]


def test_each_constant_is_listed_with_its_order_and_value():
    rows = table_of(expansion())
    assert [row[:2] for row in rows] == [
        ["A_1(1/5)", "D**2"],
        ["A_2(1/5)", "1"],
        ["A_1(3/10)", "D**2"],
        ["A_2(3/10)", "1"],
    ]
    assert float(rows[0][2]) == pytest.approx(float(SQUARES.sojourn(0.2, 10**5, digits=12)) / 1e10, rel=1e-8)


def test_a_bare_formula_defines_its_constants():
    formula = expansion().as_expr()
    assert table_of(formula) == table_of(sp.Eq(t, formula)) == table_of(expansion())
    assert "$A_2(3/10)$ & $1$ & $-6.743050246$" in ps.latex(formula)


def test_a_name_with_several_meanings_gives_the_cases_of_each():
    shown = {(row[0], row[1]): row[2] for row in table_of(regimes())}
    for number, row in enumerate(regimes(), start=1):
        (constant,) = row.constants
        assert shown[str(constant), str(constant.order)] == str(number)
    assert table_of(regimes().as_expr()) == table_of(regimes())


def test_a_part_is_not_given_the_letter_of_a_constant():
    wide = sp.sqrt(sp.Add(*(k * s**k for k in range(1, 30))))
    latex = ps.latex(expansion().constants[0] * wide)
    assert "B_1 =" in latex
    assert "A_1 =" not in latex


def test_a_root_gets_a_free_name_and_its_polynomial():
    text = str(ps.show(rho * Root(-1, 1, 0, 1) ** ps.D))
    assert text.split("\n\n") == [
        "rho_1*rho_2**D",
        "rho_2 is the one root z in (0, 1) of z**3 + z - 1, about 0.6823278038.",
    ]


def test_a_remainder_keeps_its_brackets():
    assert inline(3 * sp.Mod(ps.D, 2)) == r"3 (D \bmod 2)"
    assert inline(sp.Mod(ps.D + 1, 3) ** 2) == r"((D + 1) \bmod 3)^2"


@pytest.mark.parametrize(
    ("condition", "text", "latex"),
    [
        ((c > 0) & (c <= HALF), "0 < c ≤ 1/2", r"0 < c \leq 1/2"),
        (sp.Ne(c, HALF) & (c < 1), "c < 1, c ≠ 1/2", r"c < 1,\ c \neq 1/2"),
        ((c * s >= t) & (t > 0), "0 < t ≤ c*s", r"0 < t \leq c s"),
        (((s < 1) & (t < 1)) | (c > 0), "0 < c or (s < 1, t < 1)", r"0 < c \text{ or } (s < 1,\ t < 1)"),
    ],
)
def test_conditions_read_as_chains(condition, text, latex):
    assert (chained(condition).text, chained(condition).latex) == (text, latex)


def test_a_result_shows_the_same_after_pickling():
    assert repr(pickle.loads(pickle.dumps(expansion()))) == repr(expansion())


def test_only_a_long_table_is_a_longtable():
    assert to_latex([LONG]).count(r"\begin{longtable}") == 1
    assert "longtable" not in ps.latex(expansion())


@needs_tex
@pytest.mark.parametrize("columns", [1, 2])
def test_definitions_fit_the_page(columns, tmp_path):
    periodic = (1 + sp.Mod(ps.D, 2)) * sp.gamma(ps.D) * Root(-c, c, c, 1 - c) ** -ps.D
    results = [expansion(), regimes(), regimes().as_expr(), periodic, ps.star("s", "t").threshold()]
    body = [*(ps.latex(x, columns=columns) for x in results), to_latex([LONG], columns=columns)]
    compile_tex(latex_document("\n\n".join(body), columns=columns), tmp_path)
