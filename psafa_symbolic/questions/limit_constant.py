"""A limit that has no closed form, as a SymPy constant that is computed when digits are asked of it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import mpmath
import sympy as sp
from flint import arb, arb_mat, ctx, fmpq

from ..algebra.balls import BallEvaluator, to_mpf
from ..errors import Undecided
from ..model.rules import Rules
from ..numeric.sojourn import sojourn_ball
from ..symbols import D

_DOUBLINGS = range(2, 17)
_FITTED_TERMS = (8, 12, 18, 27, 40, 60, 90, 135, 200)


class NumericalLimit(sp.AtomicExpr):
    """The limit of T/order as D → ∞, extrapolated until successive estimates agree: a check, not a proof.

    `exponent`, if known, says that T is D^exponent times a series in 1/D, plus a constant and a logarithm.
    """

    is_number = is_commutative = is_positive = is_comparable = True
    __slots__ = ("_parts",)

    def __new__(cls, rules: Rules, penalty: sp.Expr, order: sp.Expr, exponent: sp.Expr | None) -> Any:
        constant = super().__new__(cls)
        constant._parts = rules, penalty, order, exponent
        return constant

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self._parts)

    def _hashable_content(self) -> tuple[Any, ...]:
        return (repr(self._parts),)

    def sort_key(self, order: Any = None) -> Any:
        return self.class_key(), (1, (str(self),)), sp.S.One.sort_key(), sp.S.One

    def _eval_evalf(self, prec: int) -> sp.Expr:
        return sp.Float._new(_extrapolated(*self._parts, prec), prec)

    def _sympystr(self, printer: Any) -> str:
        _, penalty, order, _ = self._parts
        return f"numerical_limit(T({penalty}){'' if order == 1 else f'/({order})'})"

    def _latex(self, printer: Any) -> str:
        _, penalty, order, _ = self._parts
        ratio = printer._print(sp.Function("T")(penalty) / order)
        return rf"\left[\lim_{{D \to \infty}} {ratio}\right]_{{\text{{numerical}}}}"


@lru_cache(maxsize=256)
def _extrapolated(rules: Rules, penalty: sp.Expr, order: sp.Expr, exponent: sp.Expr | None, prec: int) -> Any:
    estimates = (
        _by_doubling(rules, penalty, order, prec)
        if exponent is None
        else _by_fitting(rules, penalty, order, exponent, prec)
    )
    with mpmath.workprec(prec + 16):
        recent: list[Any] = []
        for estimate in estimates:
            recent = [*recent[-2:], estimate]
            if len(recent) == 3 and max(recent) - min(recent) <= abs(estimate) * mpmath.ldexp(1, -prec):
                return estimate._mpf_
    raise Undecided(f"undecided: this limit converges too slowly for {prec * 3 // 10} digits; ask for fewer")


def _by_doubling(rules: Rules, penalty: sp.Expr, order: sp.Expr, prec: int) -> Iterator[Any]:
    """At depths 2^k any power of D is a geometric sequence, which Wynn's ε algorithm removes."""
    bits, values = 4 * prec + 128, []
    for doubling in _DOUBLINGS:
        with mpmath.workprec(bits), ctx.workprec(bits):
            size = BallEvaluator({D: fmpq(2**doubling)})(order)
            values.append(mpmath.mpf(to_mpf(arb(sojourn_ball(rules, penalty, 2**doubling, bits)) / size)))
            settled = len(values) < 3 or abs(values[-1] / values[-2] - 1) < mpmath.ldexp(1, -prec - 8)
            table = [] if settled else mpmath.shanks(values[1 - len(values) % 2 :])
        if doubling > 4:
            yield table[-1][-1] if table and len(table[-1]) % 2 == 0 else values[-1]


def _by_fitting(
    rules: Rules, penalty: sp.Expr, order: sp.Expr, exponent: sp.Expr, prec: int
) -> Iterator[Any]:
    """Fit the known form through as many depths as it has unknowns."""
    bounded = order == 1
    for count in _FITTED_TERMS:
        with ctx.workprec(prec + 24 * count + 64):
            power = BallEvaluator()(exponent)
            shapes = [power - k for k in range(count)]
            shapes += [] if 0 in shapes else [fmpq(0)]
            depths = [count * (4 * count + 8 * j) for j in range(len(shapes) + (not bounded))]
            rows = [[arb(n) ** arb(x) for x in shapes] + [arb(n).log()] * (not bounded) for n in depths]
            values = [[sojourn_ball(rules, penalty, n, ctx.prec)] for n in depths]
            fit = arb_mat(rows).solve(arb_mat(values), algorithm="approx")
            scale = BallEvaluator()(sp.limit(order / D**exponent, D, sp.oo)) if not bounded else 1
            found = fit[len(shapes) - 1 if bounded else 0, 0] / scale
        yield mpmath.mp.make_mpf(to_mpf(found))
