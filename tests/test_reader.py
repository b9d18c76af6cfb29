"""The expression reader gives a value or its own error, whatever the text, and runs nothing."""

import contextlib

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import psafa_symbolic as ps
from psafa_symbolic import D, d, theta
from psafa_symbolic.model.reading.expressions import parse
from psafa_symbolic.model.reading.lists import split_list

LEAVES = ["0", "1", "2", "9", "0.5", "1e3", "1e-9", "99999", "50%", "d", "D", "x", "lambda", "pi", "theta[d]"]
SIGNS = [*"+-*/^()[], %.", "**", "sqrt(", "ln(", "exp(", "min(", "floor(", "theta[", "²", "−", "nan", "__"]
formulas = st.recursive(
    st.sampled_from(LEAVES),
    lambda part: st.one_of(
        st.builds("({}{}{})".format, part, st.sampled_from([*"+-*/^"]), part),
        st.builds("{}({})".format, st.sampled_from(["sqrt", "ln", "exp", "floor", "-"]), part),
        st.builds("{}({},{})".format, st.sampled_from(["min", "max"]), part, part),
    ),
    max_leaves=8,
)


@settings(max_examples=1500)
@given(st.one_of(st.text(max_size=20), st.lists(st.sampled_from(LEAVES + SIGNS)).map("".join), formulas))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(ps.InvalidInput):
        assert not parse(text).has(sp.nan, sp.zoo, sp.oo, sp.I)
    with contextlib.suppress(ps.InvalidInput):
        assert all(isinstance(entry, str) for entry in split_list(text))


@settings(max_examples=400)
@given(formulas)
def test_any_schedule_gives_shares_or_our_own_error(text):
    with contextlib.suppress(ps.PsafaError):
        shares = ps.pessimistic(text).action_probabilities((0.2, 0.6), 3, digits=12)
        assert min(shares) >= 0
        assert sum(shares) == pytest.approx(1)


@given(st.lists(st.tuples(st.sampled_from("+-*/"), st.integers(1, 99), st.integers(1, 3)), max_size=6))
def test_precedence_is_pythons(steps):
    text = "7" + "".join(f"{sign}{number}**{power}" for sign, number, power in steps)
    assert float(parse(text.replace("**", "^"))) == pytest.approx(eval(text), abs=1e-6)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1/(2d)", 1 / (2 * d)), ("1/d²", d**-2), ("-2^2", -4), ("2^-d", 2**-d), ("2^3^2", 512),
        (" 5 % ", sp.S(1) / 20), ("λ/(D − d)", sp.Symbol("lambda") / (D - d)), ("θ[d+1]", theta[d + 1]),
        ("LN(d)", sp.log(d)),
    ],
)  # fmt: skip
def test_spellings(text, value):
    assert parse(text) == value


@pytest.mark.parametrize(
    "text",
    [
        "print(1) or 1/d", "__import__('os')", "d.real", "9**9**9", "exp(exp(exp(9)))", "1e999999999", "1/2d",
        "(" * 3000, "(d+1)^9999", "1/0", "sqrt(-1)", "0,5", "",
    ],
    ids=lambda text: text[:20],
)  # fmt: skip
def test_refusals(text, capsys):
    with pytest.raises(ps.InvalidInput, match="cannot read"):
        ps.pessimistic(text)
    assert not capsys.readouterr().out
