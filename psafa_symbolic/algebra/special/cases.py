"""Formulas with cases at the values where the general one is 0/0."""

from typing import Any

import sympy as sp


class Piecewise(sp.Piecewise):
    """Under `lambdify` it evaluates only the case that applies, point by point."""

    def _eval_power(self, exponent: sp.Expr) -> None:
        """Keep 1/T whole, so that a ratio of sojourns still shows them."""

    def _eval_derivative(self, symbol: sp.Symbol) -> sp.Expr:
        """A case that holds at one point says nothing of the slope there, so its neighbours must."""
        around, cases = away_from_points(self, symbol), []
        for value, condition in self.args:
            if found := _points(condition, symbol):
                point, near = min(found, key=sp.default_sort_key), sp.Dummy("x")
                moved = point.lhs if point.lhs.is_Symbol else point.rhs
                slope = sp.Derivative(around, symbol).xreplace({moved: near})
                cases.append((sp.Limit(slope, near, point.lhs + point.rhs - moved, "+-"), condition))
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


def away_from_points(expr: sp.Expr, symbol: sp.Symbol) -> sp.Expr:
    """`expr` without the cases that hold at single values of `symbol`."""
    return expr.replace(
        lambda x: isinstance(x, sp.Piecewise),
        lambda x: x.func(*(case for case in x.args if not _points(case.cond, symbol))),
    )


def _points(condition: sp.Basic, symbol: sp.Symbol) -> list[sp.Eq]:
    return [x for x in condition.atoms(sp.Eq) if x.has(symbol)]
