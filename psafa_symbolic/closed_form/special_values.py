"""Where a general formula is 0/0 or divides by zero, a derivation at that very value stands in for it."""

import contextlib
import random
from collections.abc import Callable
from itertools import product
from typing import Any

import sympy as sp
from flint import fmpq

from ..algebra.balls import BallEvaluator
from ..chain.ladder import Ladder
from ..special.cases import Piecewise
from ..symbols import C, D, d
from .equation import Equation

Derivation = Callable[[Equation], sp.Expr]
_SAMPLES = 300
_DEPTHS = (1, 2, 3, 50)
_PENALTIES = ("0", "1/9", "1/3", "1/2", "5/6", "1")
_PARAMETERS = ("-1/2", "1/100", "1/7", "1/3", "1/2", "3/4", "1", "3/2", "2", "3", "20")


def with_special_values(ladder: Ladder, derive: Derivation) -> sp.Expr:
    """`derive` applied to the ladder, with a case for each value at which one of its assumptions fails."""
    equation = Equation(ladder)
    general = derive(equation)
    cases = []
    for symbol, value in failing_values(equation):
        if not _can_occur(ladder, symbol, value):
            continue
        try:
            special = with_special_values(ladder.replaced({symbol: value}), derive)
        except ZeroDivisionError:
            continue  # the rules themselves are undefined there
        if _gives(general, {symbol: value}, special):
            continue
        cases += [(expr, sp.Eq(symbol, value) & condition) for expr, condition in _cases(special)]
    return Piecewise(*cases, *_cases(general))


def _can_occur(ladder: Ladder, symbol: sp.Symbol, value: sp.Expr) -> bool:
    """Whether some sampled values of the other symbols make valid rules with this value.

    A case that is missed leaves the general formula undefined there, never wrong.
    """
    rates = [*ladder.inner, *ladder.last]
    others = sorted(sp.Tuple(value, *rates).free_symbols - {symbol, d}, key=str)
    if ladder.listed is not None or any(rate.has(sp.Indexed) for rate in rates):
        return True
    draw = random.Random(0)
    for _ in range(_SAMPLES):
        point = {x: fmpq(draw.choice({D: _DEPTHS, C: _PENALTIES}.get(x, _PARAMETERS))) for x in others}
        with contextlib.suppress(ZeroDivisionError):
            point[symbol] = BallEvaluator(point)(value)
            if 0 <= point.get(C, 0) <= 1 and _are_valid(ladder, point):
                return True
    return False


def _are_valid(ladder: Ladder, point: dict[sp.Symbol, Any]) -> bool:
    for penalty, position, row in product((0, 1), _DEPTHS, (ladder.inner, ladder.last)):
        rates = list(map(BallEvaluator({**point, C: fmpq(penalty), d: fmpq(position)}), row))
        if any(rate < 0 for rate in (*rates, 1 - sum(rates))):
            return False
    return True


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
