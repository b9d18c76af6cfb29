"""Where a general formula is 0/0 or divides by zero, a derivation at that very value stands in for it."""

from collections.abc import Callable

import sympy as sp

from ..chain.ladder import Ladder
from ..special.functions import Piecewise
from ..symbols import C, D, d
from .equation import Equation

Derivation = Callable[[Equation], sp.Expr]


def with_special_values(ladder: Ladder, derive: Derivation) -> sp.Expr:
    """`derive` applied to the ladder, with a case for each value at which one of its assumptions fails."""
    equation = Equation(ladder)
    general = derive(equation)
    cases = []
    for symbol, value in failing_values(equation):
        try:
            special = with_special_values(ladder.replaced({symbol: value}), derive)
        except ZeroDivisionError:
            continue  # the rules themselves are undefined there
        if _gives(general, {symbol: value}, special):
            continue
        cases += [(expr, sp.Eq(symbol, value) & condition) for expr, condition in _cases(special)]
    return Piecewise(*cases, *_cases(general))


def _gives(general: sp.Expr, point: dict[sp.Symbol, sp.Expr], special: sp.Expr) -> bool:
    """Whether `general` is `special` at `point` with no division by zero, even one that a factor 0 hides."""
    if general.has(sp.Sum, sp.Product) or general.xreplace(point) != special:
        return False
    return all(power.base.xreplace(point) != 0 for power in general.atoms(sp.Pow) if power.exp.is_negative)


def _cases(expr: sp.Expr) -> list[tuple[sp.Expr, sp.Basic]]:
    return [tuple(pair) for pair in expr.args] if isinstance(expr, sp.Piecewise) else [(expr, sp.true)]


def failing_values(equation: Equation) -> list[tuple[sp.Symbol, sp.Expr]]:
    field = equation.field
    switch = field.numerator(equation.rates.switch)
    # A parameter that only scales θ, such as λ, is taken to be nonzero.
    scales = [part for part, _ in field.factors(switch)[1] if equation.expr(part).is_Symbol]
    found = set()
    for assumed in equation.assumed_nonzero:
        for factor, power in field.factors(assumed)[1]:
            symbols = [x for x in field.atoms_of(factor) if x.is_Symbol and x not in (d, D)]
            if power < 0 or (factor in scales and symbols != [C]):
                continue
            for symbol in sorted(symbols, key=lambda x: (x != C, x.name)):
                line = field.coefficients(factor, symbol)
                if len(line) == 2:
                    found.add((symbol, equation.expr(-line[0] / line[1])))
                    break
    possible = [(x, v) for x, v in found if not (x == C and v.is_number and not 0 <= v <= 1)]
    return sorted(possible, key=lambda pair: (pair[0] != C, sp.default_sort_key(pair)))
