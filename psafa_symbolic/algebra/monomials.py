"""A SymPy polynomial that is already multiplied out, term by term."""

import sympy as sp
from flint import fmpq

Monomial = tuple[fmpq, dict[sp.Expr, int]]


def monomials(expr: sp.Expr) -> list[Monomial] | None:
    """Each term's coefficient and the powers of its symbols; None if some term is not such a product."""
    terms = []
    for term in sp.Add.make_args(expr):
        number, rest = term.as_coeff_Mul(rational=True)
        powers = dict(x.as_base_exp() for x in sp.Mul.make_args(rest) if x != 1)
        if not all(x.is_symbol and k.is_Integer and k.p > 0 for x, k in powers.items()):
            return None
        terms.append((fmpq(number.p, number.q), {x: k.p for x, k in powers.items()}))
    return terms
