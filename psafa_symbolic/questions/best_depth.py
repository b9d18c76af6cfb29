"""The depth with the least expected penalty."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from ..chain.ladder import ladder_of
from ..model.design import Design
from ..model.environment import Environment
from ..model.tables import Fixed
from ..solve.digits import require_numbers
from ..solve.quantities import PENALTY
from ..solve.sweep import sweep_values
from ..typeset.blocks import Blocks, say
from ..typeset.display import Displayable

_EXHAUSTIVE = 64
_GRID_POINTS = 8
_TIE = 1e-11


@dataclass(frozen=True, repr=False)
class BestDepth(Displayable):
    """`depth` is None if M never rose again up to `searched`; `expected_penalty` is then its value there."""

    depth: int | None
    expected_penalty: float
    searched: int

    def blocks(self) -> Blocks:
        value = sp.Float(self.expected_penalty, 6)
        if self.depth is None:
            return [say("Deeper is better as far as depth @, where $M$ = @.", str(self.searched), value)]
        sentence = "The best depth is @, where $M$ = @ (searched to @)."
        return [say(sentence, str(self.depth), value, str(self.searched))]


def best_depth(design: Design, environment: Environment, deepest: int) -> BestDepth:
    """Every depth up to 64; past that a geometric grid, for as long as M is near its least, then refined."""
    require_numbers(design, environment)
    ladder = ladder_of(design)
    if isinstance(design, Fixed) or (ladder is not None and ladder.listed is not None):
        deepest = 1 if ladder is None else min(deepest, len(ladder.listed or ()))
    c: Any = [float(x) for x in environment.phases[0]] if environment.is_stationary else environment
    known: dict[int, float] = {}

    def look(depths: Any) -> int:
        fresh = sorted(set(map(int, depths)) - set(known))
        known.update(zip(fresh, sweep_values(PENALTY, design, c, np.array(fresh, int)).tolist(), strict=True))
        least = min(known.values())
        return min(depth for depth, value in known.items() if value <= least * (1 + _TIE))

    def still_falling() -> bool:
        return known[max(known)] <= known[best] * (1 + _TIE) and best > 1

    best = look(range(1, min(_EXHAUSTIVE, deepest) + 1))
    while max(known) < deepest and (4 * best > max(known) or still_falling()):
        best = look(np.geomspace(max(known), min(4 * max(known), deepest), _GRID_POINTS).round())
    if still_falling():
        return BestDepth(None, known[max(known)], max(known))
    while (best > 1 and best - 1 not in known) or (best < max(known) and best + 1 not in known):
        below, above = max(k for k in known if k < best), min(k for k in known if k > best)
        best = look([(below + best + 1) // 2, (best + above) // 2, best - 1, best + 1])
    return BestDepth(best, known[best], max(known))
