"""The threshold c*: below it, a best action wins against every worse one as D → ∞."""

from functools import lru_cache

import sympy as sp

from ..asymptotics.expand import Order, expand
from ..asymptotics.regimes import parameters_of, spans, typical_parameters
from ..asymptotics.region import Region
from ..asymptotics.scale import UNIT
from ..chain.ladder import ladder_of
from ..closed_form.sojourn import sojourn_at
from ..errors import Undecided
from ..model.design import Design
from ..model.tables import Chance
from ..symbols import C, D
from .tails import tail_of


@lru_cache(maxsize=128)
def threshold(design: Design) -> sp.Expr:
    """The end of the range of penalties, from 0, over which the order of T strictly falls as c rises."""
    if isinstance(design, Chance):
        return sp.S.Zero
    ladder = ladder_of(design)
    if ladder is None:
        raise Undecided("undecided: a threshold is derived only for rules whose moves are those of a ladder")
    if sojourn_at(ladder, C, True) is None:
        return tail_of(ladder).threshold()
    point, edge = typical_parameters(ladder), sp.S.Zero
    for span in spans(ladder, point):
        if span.is_point:
            continue
        region = Region({**point, C: span.inside(point, sp.Rational(4999, 10007))})
        (term,), _ = expand(ladder, [C], lambda sojourns, c: sojourns[0], 1, region)
        if not _falls(term.order, region):
            break
        edge = span.high
    positive = {symbol: sp.Dummy(positive=True) for symbol in parameters_of(ladder)}
    return edge if (1 - edge).xreplace(positive).factor().is_nonnegative else sp.Min(1, edge)


def _falls(order: Order, region: Region) -> bool:
    """Whether the order falls throughout its regime. It rises or falls with the fastest part that holds c."""
    if order.scale == UNIT:
        return False
    logarithm = sp.expand_log(sp.log(order.scale.expr(D)), force=True).expand()
    for part in (logarithm.coeff(D), logarithm.coeff(sp.log(D))):
        slope = sp.factor(part.diff(C))
        if slope == 0:
            continue
        if sp.numer(slope).has(C):
            raise Undecided("undecided: the order of the sojourn could not be shown to be monotone in c")
        return region.typical(region.field(slope)) < 0
    return False
