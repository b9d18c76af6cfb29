"""Formulas with cases at the values where the general one is 0/0."""

from typing import Any

import sympy as sp


class ByContinuity(sp.Function):
    """The limit of a `Lambda` at a point. It is taken once a whole depth has made the function rational."""

    is_commutative = True

    @classmethod
    def eval(cls, function: sp.Lambda, point: sp.Expr) -> sp.Expr | None:
        (near,), body = function.variables, function.expr
        if not body.replace(sp.Derivative, lambda inner, *_: inner).is_rational_function(near):
            return None
        return sp.cancel(sp.together(body.doit())).xreplace({near: point})

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr | None:
        return None if symbol in self.free_symbols else sp.S.Zero

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        function, point = self.args
        limit = printer._print(sp.Limit(function.expr, *function.variables, point, "+-"))
        return rf"\left({limit}\right)" + ("" if exp is None else f"^{{{exp}}}")

    def _numpycode(self, printer: Any) -> str:
        return str(printer._print(sp.nan))


class Piecewise(sp.Piecewise):
    """Under `lambdify` it evaluates only the case that applies, point by point."""

    def _eval_power(self, exponent: sp.Expr) -> None:
        """Keep 1/T whole, so that a ratio of sojourns still shows them."""

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        """A case that holds at one point says nothing of the slope there, so its neighbours must."""
        points = [[x for x in condition.atoms(sp.Eq) if x.has(symbol)] for _, condition in self.args]
        around = Piecewise(*(case for case, found in zip(self.args, points, strict=True) if not found))
        cases = []
        for (value, condition), found in zip(self.args, points, strict=True):
            if found:
                point, near = min(found, key=sp.default_sort_key), sp.Dummy("x")
                moved = point.lhs if point.lhs.is_Symbol else point.rhs
                slope = sp.Derivative(around, symbol).xreplace({moved: near})
                cases.append((ByContinuity(sp.Lambda(near, slope), point.lhs + point.rhs - moved), condition))
            else:
                cases.append((value.diff(symbol), condition))
        return Piecewise(*cases)

    def _numpycode(self, printer: Any) -> str:
        *cases, (last, _) = self.args
        body = printer._print(last)
        for value, condition in reversed(cases):
            body = f"({printer._print(value)} if {printer._print(condition)} else {body})"
        names = ", ".join(sorted(printer._print(symbol) for symbol in self.free_symbols))
        vectorize = printer._module_format("numpy.vectorize")
        return f"{vectorize}(lambda {names}: {body}, otypes=[float])({names})[()]"
