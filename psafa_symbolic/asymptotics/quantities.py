"""The expansions that can be asked for: Ω_D, T, p_i and M - c*."""

from collections.abc import Sequence
from typing import Any

import sympy as sp

from .. import limits
from ..chain import shares
from ..chain.ladder import Ladder
from ..errors import InvalidInput, Undecided
from ..model.environment import Penalties
from ..reading.values import read_count
from ..solve.quantities import OMEGA as OMEGA_QUANTITY
from ..symbols import fresh_index
from ..typeset.blocks import OMEGA, SOJOURN, Math, subscripted
from .expand import Combine, expand
from .expansion import Expansion
from .regimes import Regimes, each_regime, parameters_of, region_around
from .region import Region

EXCESS = Math("M - c^*", "M - c*")
NAMES = ("omega", "sojourn", "action_probability", "excess_penalty")


def expansion_of(
    ladder: Ladder, of: str, penalties: Penalties, terms: Any, action: Any, near: Any
) -> Expansion:
    index = read_count(action, "the action") - 1
    if index >= len(penalties):
        raise InvalidInput(f"there is no action {index + 1} among {len(penalties)}")
    if of == "omega":
        penalties = OMEGA_QUANTITY.penalties_needed(penalties)
    elif of == "sojourn":
        penalties = (penalties[index],)
    limits.require(
        len(set(penalties)), limits.EXPANDED_PENALTIES, "distinct penalties", "expand each sojourn"
    )
    return _expansion(ladder, of, penalties, terms, index, *region_around(ladder, penalties, near))


def regimes_of(ladder: Ladder, of: str, terms: Any) -> Regimes:
    if of not in NAMES[:2]:
        raise InvalidInput(f"regimes are given for omega and sojourn, not {of!r}")
    taken = parameters_of(ladder)
    names = [["c_u", "c_x"], ["c_v", "c_y"]] if of == "omega" else [["c", "c_u"]]
    symbols = [sp.Symbol(fresh_index(*taken, names=choices).name) for choices in names]
    rows = [
        _expansion(ladder, of, c, terms, 0, region, when) for c, region, when in each_regime(ladder, symbols)
    ]
    return Regimes(rows[0].name, tuple(symbols), tuple(rows))


def _expansion(
    ladder: Ladder, of: str, penalties: Penalties, terms: Any, index: int, region: Region, condition: sp.Basic
) -> Expansion:
    count = read_count(terms, "terms")
    limits.require(count, limits.TERMS, "terms", "use digits= for more accuracy at a given depth")

    def excess(sojourns: Sequence[Any], values: Sequence[Any]) -> Any:
        if not all(c.is_number for c in penalties):
            raise Undecided("undecided: M - c* needs numbers as penalties, to know which is least")
        least = values[penalties.index(min(penalties))]
        return shares.expected_penalty(sojourns, [value - least for value in values])

    choices: dict[str, tuple[Math, Combine]] = {
        "omega": (OMEGA, lambda sojourns, c: shares.omega(sojourns)),
        "sojourn": (SOJOURN, lambda sojourns, c: sojourns[0]),
        "action_probability": (
            subscripted("p", index + 1),
            lambda t, c: shares.action_probabilities(t)[index],
        ),
        "excess_penalty": (EXCESS, excess),
    }
    if of not in NAMES:
        raise InvalidInput(f"of= must be one of {', '.join(NAMES)}, not {of!r}")
    name, combine = choices[of]
    kept, omitted = expand(ladder, penalties, combine, count, region)
    return Expansion(
        name, tuple(term.expr() for term in kept), sp.Add(*(x.expr() for x in omitted)), condition
    )
