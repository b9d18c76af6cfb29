"""Putting values into a formula, without touching the cases that do not apply or expanding a huge power."""

from collections.abc import Callable, Mapping

import sympy as sp

from .functions import Held, safe_gamma, safe_power
from .named import Named

_POWER_BITS = 4 * 10**6


def substituted(
    expr: sp.Basic, values: Mapping[sp.Basic, sp.Basic], terms: int = 0, named: bool = False
) -> sp.Basic:
    """A plain expression, in which sums and products of up to `terms` terms are written out.

    Only if `named` do its parts keep their names.
    """
    done: dict[int, sp.Basic] = {}

    def visit(each: sp.Basic) -> sp.Basic:
        if id(each) not in done:
            done[id(each)] = values[each] if each in values else changed(each)
        return done[id(each)]

    def changed(each: sp.Basic) -> sp.Basic:
        if hasattr(each, "recipe"):
            return each.recipe.written(tuple(map(visit, each.values)), terms, named)
        if isinstance(each, Named) and not named:
            return visit(each.args[0])
        if isinstance(each, sp.Piecewise):
            return each.func(*_possible([(value, visit(when)) for value, when in each.args]))
        if isinstance(each, sp.Derivative) and (moved := [x for x in values if x in each.variables]):
            rest = substituted(each, {x: value for x, value in values.items() if x not in moved})
            return sp.Subs(rest, moved, [values[x] for x in moved])
        if isinstance(each, sp.Sum | sp.Product) and len(each.limits) == 1:
            index, first, last = map(visit, each.limits[0])
            if first.is_Integer and last.is_Integer and -1 <= last - first < terms:
                found = (
                    substituted(each.function, {**values, index: k}, terms) for k in sp.Range(first, last + 1)
                )
                return (sp.Add if isinstance(each, sp.Sum) else sp.Mul)(*found)
        arguments = [visit(x) for x in each.args]
        if all(new is old for new, old in zip(arguments, each.args, strict=True)):
            return each
        return _SAFELY.get(each.func, each.func)(*arguments)

    def _possible(cases: list[tuple[sp.Expr, sp.Basic]]) -> list[tuple[sp.Basic, sp.Basic]]:
        stop = next((at for at, (_, when) in enumerate(cases) if when == sp.true), len(cases))
        return [(visit(value), when) for value, when in cases[: stop + 1] if when != sp.false] or [
            (sp.nan, sp.true)
        ]

    return visit(expr)


def _power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    if not exponent.is_Rational:
        return base**exponent
    if not exponent.is_Integer:
        return safe_power(base, exponent) if base.is_positive else base**exponent
    if abs(exponent) == 1 or base in (0, 1):
        return base**exponent
    bits = sum(x.p.bit_length() + x.q.bit_length() for x in base.atoms(sp.Rational))
    return Held(base, exponent) if bits * abs(exponent) > _POWER_BITS else base**exponent


_SAFELY: dict[type, Callable[..., sp.Expr]] = {sp.Pow: _power, sp.gamma: safe_gamma}
