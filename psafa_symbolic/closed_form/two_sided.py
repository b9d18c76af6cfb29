"""Fitting the solutions of a second-order recurrence to the two ends of a branch."""

import sympy as sp

from ..symbols import C, D, d
from .equation import Equation
from .generating import Kernel, Solution, polynomial_solution

ONE = sp.S.One


def two_sided_sojourn(equation: Equation, outward: bool | None) -> sp.Expr | None:
    """T = h_1, for h = particular + A · dominant + B · minimal.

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


def _fitted(kernel: Kernel, outward: bool | None) -> sp.Expr:
    equation = kernel.equation
    h, drift = equation.particular, equation.expr(equation.drift)
    if h is None:
        particular = kernel.driftless_particular()
    else:
        particular = polynomial_solution(equation, h * equation.drift)
    dominant = kernel.dominant()

    def at_start(y: Solution) -> sp.Expr:
        """The left side of the first row, where a step down leaves the branch."""
        leaving = equation.expr(equation.first.down + equation.first.switch)
        return leaving * y.value(ONE) - equation.expr(equation.first.up) * y.step(ONE)

    def at_end(y: Solution) -> sp.Expr:
        """The left side of the last row; if it reflects, what that adds to an inner row, up to a factor."""
        if equation.reflects:
            return y.step(D)
        down, switch = equation.expr(equation.last.down), equation.expr(equation.last.switch)
        return switch * y.value(D) + down * y.step(D - 1)

    def tidy(expr: sp.Expr) -> sp.Expr:
        return equation.expr(equation.field(expr))

    end_defect = (0 if equation.reflects else drift) - at_end(particular)
    if equation.first.down == 0:
        # No step leaves through depth 0, so both solutions already satisfy the first row.
        return (tidy(particular.value(ONE)) + tidy(end_defect) / at_end(dominant)) / drift
    start_defect = tidy(drift - at_start(particular))

    def fitted(minimal: Solution) -> sp.Expr:
        weight, mixture = start_defect / at_start(minimal), at_start(dominant) / at_start(minimal)
        limit = particular.value(ONE) + weight * minimal.value(ONE)
        entered = dominant.value(ONE) - mixture * minimal.value(ONE)
        gap = (end_defect - weight * at_end(minimal)) / (at_end(dominant) - mixture * at_end(minimal))
        return (limit + entered * gap) / drift

    ratio = equation.expr(kernel.ratio)
    if h is None or not ratio.free_symbols:
        # With no polynomial solution the exponent at 1 is negative, which an inward drift rules out.
        return fitted(kernel.minimal(h is None or bool(ratio < 1)))
    tendency = equation.expr(Kernel.tendency(equation))
    sides = {True: tendency > 0, False: tendency < 0}
    if outward is not None:
        equation.directions.append(sides[outward])
        return fitted(kernel.minimal(outward))
    equation.directions += [side for side in sides.values() if side != sp.false]
    return sp.Piecewise((fitted(kernel.minimal(True)), sides[True]), (fitted(kernel.minimal(False)), True))
