"""Real products of gamma functions whose arguments need not be real."""

import math
from typing import Any

import sympy as sp
from flint import acb
from sympy.printing.precedence import PRECEDENCE

from ...symbols import fresh_index
from ..algebraic import complex_roots
from ..balls import BallEvaluator, Real
from .functions import Enclosed


class GammaModulus(Enclosed, sp.Function):
    """|Γ(x + iy)|²."""

    is_commutative = is_positive = True
    precedence = PRECEDENCE["Pow"]

    def enclose(self, value: BallEvaluator) -> Real:
        return abs(acb(*map(value, self.args)).gamma()) ** 2

    def _eval_rewrite_as_gamma(self, x: sp.Expr, y: sp.Expr, **hints: Any) -> sp.Expr:
        return sp.gamma(x + sp.I * y) * sp.gamma(x - sp.I * y)

    def _sympystr(self, printer: Any) -> str:
        return f"Abs(gamma({printer._print(self.args[0] + sp.I * self.args[1])}))**2"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        square = (
            rf"\left|\Gamma\left({printer._print(self.args[0] + sp.I * self.args[1])}\right)\right|^{{2}}"
        )
        return square if exp is None else rf"\left({square}\right)^{{{exp}}}"


class GammaProduct(Enclosed, sp.Function):
    """Π Γ(x - z), over the roots z of the polynomial whose coefficients follow x, constant first."""

    is_commutative = True

    def enclose(self, value: BallEvaluator) -> Real:
        x, *coefficients = map(value, self.args)
        return math.prod((x - z).gamma() for z in complex_roots(coefficients)).real

    def _printed(self, printer: Any) -> tuple[str, str]:
        """The argument of Γ, and the polynomial."""
        z = sp.Symbol(fresh_index(self, names="zxy").name)
        polynomial = sp.Add(*(x * z**k for k, x in enumerate(self.args[1:])))
        return printer._print(self.args[0] - z), printer._print(polynomial)

    def _sympystr(self, printer: Any) -> str:
        return "product_over_roots(gamma({}), {})".format(*self._printed(printer))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        argument, polynomial = self._printed(printer)
        product = rf"\left(\prod_{{{polynomial} = 0}} \Gamma\left({argument}\right)\right)"
        return product if exp is None else f"{product}^{{{exp}}}"
