"""Fitting the solutions of a second-order recurrence to the two ends of a branch."""

import sympy as sp

from ..algebra.special.named import LargerAtEnd, SmallerAtEnd, SmallerAtFirst
from ..symbols import C, D, d
from .equation import Equation
from .generating import Kernel, Solution, polynomial_solution

ZERO, ONE = sp.S.Zero, sp.S.One


def two_sided_sojourn(equation: Equation, outward: bool | None) -> sp.Expr | None:
    """T = h_1, for h = particular + A · dominant + B · minimal with h_0 = 0.

    The result is arranged as a limit plus a gap, so that nothing large cancels. With `outward` None, a
    formula that depends on the direction of the drift is given for both.
    """
    kernel = Kernel(equation)
    typical = equation.expr(kernel.total).xreplace({C: sp.S.Half})
    if typical.is_nonpositive or len(equation.field.coefficients(equation.scale, d)) > 2:
        return None
    try:
        found = _fitted(kernel, outward)
    except ZeroDivisionError:
        return None
    # At some parameters the two solutions are not independent.
    return None if found.has(sp.zoo, sp.nan) else found


def at_end(equation: Equation, y: Solution) -> sp.Expr:
    """The left side of the last row; if it reflects, what that adds to an inner row, divided by u_D."""
    if equation.reflects:
        return y.step(D)
    down, switch = equation.expr(equation.last.down), equation.expr(equation.last.switch)
    return switch * y.value(D) + down * y.step(D - 1)


def before_first(equation: Equation, particular: Solution) -> sp.Expr:
    """A particular solution at depth 0, as the first row gives it: its own formula may be 0/0 there."""
    field, first = equation.field, equation.first
    value, step = field(particular.value(ONE)), field(particular.step(ONE))
    found = ((first.down + first.switch) * value - first.up * step - equation.drift) / first.down
    return equation.parameter(found)


def drift_directions(kernel: Kernel) -> dict[bool, sp.Basic]:
    """Which directions of the drift may occur, outward or not, and the condition for each."""
    equation = kernel.equation
    ratio = equation.expr(kernel.ratio)
    if equation.particular is None or not ratio.free_symbols:
        # With no polynomial solution the exponent at 1 is negative, which an inward drift rules out.
        return {equation.particular is None or bool(ratio < 1): sp.true}
    tendency = equation.expr(Kernel.tendency(equation))
    return {True: tendency > 0, False: tendency < 0}


def _fitted(kernel: Kernel, outward: bool | None) -> sp.Expr:
    equation = kernel.equation
    h, drift = equation.particular, equation.expr(equation.drift)
    if h is None:
        particular = kernel.driftless_particular()
    else:
        particular = polynomial_solution(equation, h * equation.drift)
    dominant = kernel.dominant()

    def tidy(expr: sp.Expr) -> sp.Expr:
        return equation.expr(equation.field(expr))

    start = tidy(particular.value(ONE))
    end_defect = (0 if equation.reflects else drift) - at_end(equation, particular)
    if equation.first.down == 0:
        # No step leaves through depth 0, so both solutions already satisfy the first row.
        return (start + tidy(end_defect) / at_end(equation, dominant)) / drift
    before = before_first(equation, particular)

    def fitted(minimal: Solution) -> sp.Expr:
        # Scaled to 1 at depth 0, the minimal solution cancels each of the others there.
        first = SmallerAtFirst(minimal.value(ONE) / minimal.value(ZERO))
        last = SmallerAtEnd(at_end(equation, minimal) / minimal.value(ZERO))
        entered = dominant.value(ONE) - dominant.value(ZERO) * first
        gap = (end_defect + before * last) / (
            LargerAtEnd(at_end(equation, dominant)) - dominant.value(ZERO) * last
        )
        return (start - before * first + entered * gap) / drift

    sides = drift_directions(kernel)
    if len(sides) == 1:
        return fitted(kernel.minimal(*sides))
    if outward is not None:
        equation.directions.append(sides[outward])
        return fitted(kernel.minimal(outward))
    equation.directions += [side for side in sides.values() if side != sp.false]
    return sp.Piecewise((fitted(kernel.minimal(True)), sides[True]), (fitted(kernel.minimal(False)), True))
