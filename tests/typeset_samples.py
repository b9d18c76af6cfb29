"""Formulas and blocks of every kind that the typesetting must cope with."""

import sympy as sp

from psafa_symbolic.algebra.special.cases import Piecewise
from psafa_symbolic.algebra.special.continuant import Continuant
from psafa_symbolic.algebra.special.functions import GammaU, Held, RisingRatio, harmonic, hyper
from psafa_symbolic.report.typeset.blocks import (
    OMEGA,
    SOJOURN,
    Cases,
    Code,
    Equation,
    Heading,
    Math,
    Number,
    Paragraph,
    Table,
    Terms,
    say,
)
from psafa_symbolic.symbols import D, d, theta

c, cu, cv = sp.symbols("c c_u c_v")
k = sp.Symbol("k", integer=True)
HALF, THIRD = sp.Rational(1, 2), sp.Rational(1, 3)
ODD_NAMES = ["a_b%", r"x}\input{y", "a&b#", "my rate", "größe", "$x^~`|<b>", "ставка", "θé", "w" * 120]


def ambivalent(x):
    return (RisingRatio(1, x / (1 - x), D) - 1) / (1 - 2 * x)


def pessimistic(x):
    return (1 / hyper((1 - D, (1 - 3 * x) / (1 - 2 * x)), (2,), (1 - 2 * x) / (1 - x)) - 2) / (1 - 3 * x)


def leading(x):
    g = x / (1 - 2 * x)
    return sp.gamma(g) * ((1 - 2 * x) / (1 - x)) ** -g * D ** ((1 - 3 * x) / (1 - 2 * x)) / (1 - 3 * x)


def minor(first, last, x=c):
    return Continuant(first, last, sp.Lambda(d, 1), sp.Lambda(d, x * (1 - x) * (1 - theta[d])))


def polynomial(degree, digits, seed=7):
    return sp.Add(*((-1) ** n * pow(seed, 999 + n, 10**digits) * c**n for n in range(degree + 1)))


def nested(levels, c=c):
    """The elimination of a branch. Each level uses the one below twice."""
    q = t = sp.S.One
    for n in range(levels, 1, -1):
        e = c / n + (1 - c) * q
        q, t = e / (e + c), (1 + (1 - c) * t) / (e + c)
    return t


def banded(n):
    entries = {(i, i + 1): 1 - cu for i in range(n - 1)}
    entries |= {(i, i - 1): cu * (1 - sp.Rational(1, i + 1)) for i in range(1, n)}
    return sp.SparseMatrix(n, n, entries | {(i, i): cv * theta[i + 1] for i in range(n)})


FORMULAS = [
    ambivalent(c),
    pessimistic(c),
    leading(c),
    ambivalent(cu) / ambivalent(cv),
    pessimistic(cu) / pessimistic(cv),
    leading(cu) / leading(cv),
    RisingRatio(2 - c, 1, D - 1) / c,
    D ** (cv / (1 - cv) - cu / (1 - cu)),
    -c * (c - 1) ** 3 / ((2 * c - 1) * (3 * c - 1) ** 2 * (D - 1)),
    4 * sp.sqrt(sp.pi) * D ** sp.Rational(3, 4) * sp.exp(HALF - 2 * sp.sqrt(D)),
    6 * sp.log(D / 2) + 6 * sp.EulerGamma - 3 + 2 * harmonic(D) - sp.log(D) ** 2 * sp.log(2) / D,
    2 * 3**D * (-c) ** D * (-2) ** D * HALF**D * (c**D) ** c,
    sp.Sum(sp.Product(1 - c / (k + 1), (k, 1, d - 1)), (d, 1, D)) ** 2 / c,
    sp.Sum(sp.expand((c + k + D) ** 6) / (k + 1), (k, 1, D)) + 1,
    sp.Mul(*(n + (n + 1) * c for n in range(1, 25))) / sp.Mul(*(n + 2 - c for n in range(1, 25))),
    polynomial(6, 150) / polynomial(5, 90, seed=3),
    sp.gamma(polynomial(9, 6) / 10**6) * D ** (polynomial(9, 6) / 10**6),
    sp.Rational(7**400, 3**700),
    -sp.N(sp.pi * 10**400, 300) * c,
    nested(8),
]


def equations():
    left = Math("P", "P")
    wide = polynomial(12, 9)
    return [
        Heading("Appendix A: θ_d → 0 and Ω_D ≤ ∞, with a title that is too long for one line"),
        *(Equation(SOJOURN, x, number=Number(f"A.{n}") if n % 2 else None) for n, x in enumerate(FORMULAS)),
        Heading("Cases and recurrences"),
        Equation(SOJOURN, minor(1, D) / (minor(2, D) - minor(1, D - 1, cu))),
        Equation(
            SOJOURN, GammaU(D, 0, 1) ** 2 * Held(sp.Rational(1001, 2)) * Held(3, sp.Rational(1, 10**40))
        ),
        Equation(
            SOJOURN, Piecewise((2 * harmonic(D), sp.Eq(c, HALF)), (ambivalent(c), True)), number=Number("B.1")
        ),
        Equation(SOJOURN, 1 / Piecewise((wide, c < THIRD), (4, c < HALF), (pessimistic(c), True))),
        Equation(
            OMEGA,
            Terms((leading(c), -2 / (1 - 3 * c), c / D), D**-2),
            "~",
            ("for ", c < THIRD),
            Number("B.2"),
        ),
        Equation(None, wide, condition="when a condition is far too long to sit in any display " * 3),
        Cases(
            OMEGA, ((Terms((2 * sp.log(D), sp.S.One), 1 / D), sp.Eq(c, HALF)), (1 / (2 * c - 1), c > HALF))
        ),
        Cases(
            OMEGA,
            ((wide, c < HALF), (leading(cu) / leading(cv), ("if ", (cu < cv) & (cv < THIRD)))),
            Number("B.3"),
        ),
        Heading("Matrices", 2),
        *(Equation(left, x) for x in (banded(3), banded(11), banded(20), banded(120))),
        *(
            Equation(left, x)
            for x in (sp.Matrix([[wide, 0, 1]]), sp.Matrix(range(45)), sp.Matrix(range(45)).T)
        ),
        Equation(SOJOURN, nested(60)),
    ]


def prose():
    number = sp.N(sp.pi / 10**9, 50)
    return [
        Heading("Text & tables"),
        say("With $b = c/(1-c)$, c_1 < p_2, ε δ λ π ξ τ ≥ × −, @ and @ hold.", leading(c), polynomial(20, 5)),
        Paragraph((" ".join(ODD_NAMES), *(x for name in ODD_NAMES for x in (", ", sp.Symbol(name))))),
        *(Equation(sp.Symbol(name), 1 / (1 - sp.Symbol(name)) ** 2) for name in ODD_NAMES),
        Table(
            ("D", OMEGA), ((sp.Integer(3), sp.Rational(791, 171)), ("[x]", c < HALF)), say("A short table.")
        ),
        Table(
            ("claim", "verdict", "value"), (("a long claim in words " * 6, "holds, but " * 9, number),) * 2
        ),
        Table(tuple(f"p_{n}" for n in range(12)), ((sp.N(sp.E, 12),) * 12,) * 2),
        Table(("name", "T", "exact"), (("Pessimistic", pessimistic(c), sp.Rational(7**90, 3**70)),) * 2),
        Table(("name", "T", "exact"), (("long", polynomial(9, 5), sp.Integer(7**3000)),)),
        Table(
            ("T", "M", "T"), ((leading(cu) + pessimistic(c), ("for ", ambivalent(cu) + cv, "."), nested(3)),)
        ),
        Table(("D", "value"), tuple((sp.Integer(n), sp.Rational(1, n)) for n in range(1, 80))),
        Code("result = solve('pessimistic', c=(0.2, 0.6), depth=10**6, theta=\"1/d\")  # Ω_D {x}\n\n  y"),
    ]
