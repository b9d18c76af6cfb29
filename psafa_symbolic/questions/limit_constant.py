"""A limit that has no closed form, as a SymPy constant that is computed when digits are asked of it."""

from functools import lru_cache
from typing import Any

import mpmath
import sympy as sp
from flint import ctx

from ..algebra.balls import to_mpf
from ..algebra.field import Field
from ..chain.ladder import ladder_of
from ..chain.transfer import Steps
from ..errors import Undecided
from ..model.rules import Rules
from ..numeric.sojourn import sojourn_ball

_DEEPEST_DOUBLING = {True: 20, False: 16}  # by whether the steps are rational, and so quick


class NumericalLimit(sp.AtomicExpr):
    """The limit of T(penalty)/T(reference) as D → ∞.

    It is extrapolated from depths 2^k with Wynn's ε algorithm, which removes any powers of D, until three
    estimates agree. That is a numerical check of its digits, not a proof.
    """

    is_number = is_commutative = is_positive = is_comparable = True
    __slots__ = ("penalty", "reference", "rules")

    def __new__(cls, rules: Rules, penalty: sp.Expr, reference: sp.Expr) -> "NumericalLimit":
        constant = super().__new__(cls)
        constant.rules, constant.penalty, constant.reference = rules, penalty, reference
        return constant

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.rules, self.penalty, self.reference

    def _hashable_content(self) -> tuple[Any, ...]:
        return repr(self.rules), self.penalty, self.reference

    def sort_key(self, order: Any = None) -> Any:
        return self.class_key(), (1, (str(self),)), sp.S.One.sort_key(), sp.S.One

    def _eval_evalf(self, prec: int) -> sp.Expr:
        return sp.Float._new(_extrapolated(self.rules, self.penalty, self.reference, prec), prec)

    def _sympystr(self, printer: Any) -> str:
        return f"numerical_limit(T({self.penalty})/T({self.reference}))"

    def _latex(self, printer: Any) -> str:
        above, below = (printer._print(x) for x in (self.penalty, self.reference))
        return rf"\left[\lim_{{D \to \infty}} \frac{{T({above})}}{{T({below})}}\right]_{{\text{{numerical}}}}"


@lru_cache(maxsize=4096)
def _sojourn(rules: Rules, penalty: sp.Expr, depth: int, bits: int) -> Any:
    return mpmath.mp.make_mpf(to_mpf(sojourn_ball(rules, penalty, depth, bits)))


def _extrapolated(rules: Rules, penalty: sp.Expr, reference: sp.Expr, prec: int) -> tuple[int, ...]:
    ladder, field = ladder_of(rules), Field()
    assert ladder is not None
    quick = Steps(ladder, field, field(penalty), 2).in_integers is not None
    bits = 256 * (prec // 64 + 1)
    values, estimates = [], []
    with mpmath.workprec(bits), ctx.workprec(bits):
        for doubling in range(2, _DEEPEST_DOUBLING[quick] + 1):
            values.append(
                _sojourn(rules, penalty, 2**doubling, bits) / _sojourn(rules, reference, 2**doubling, bits)
            )
            table = mpmath.shanks(values) if len(values) > 2 else []
            extrapolated = [row[(len(row) // 2) * 2 - 1] for row in table[-1:] if len(row) > 1]
            estimates.append(extrapolated[0] if extrapolated else values[-1])
            for last in (values[-2:], estimates[-3:]):
                if doubling > 6 and max(last) - min(last) <= abs(last[-1]) * mpmath.ldexp(1, -prec):
                    return last[-1]._mpf_
    raise Undecided(f"undecided: this limit converges too slowly for {prec * 3 // 10} digits; ask for fewer")
