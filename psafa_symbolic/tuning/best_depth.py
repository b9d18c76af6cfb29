"""The depth with the least expected penalty. Every depth is tried, so M need have no particular shape."""

from dataclasses import dataclass

import numpy as np
import sympy as sp

from ..model.design import Design
from ..model.environment import Environment
from ..model.tables import Chance
from ..solve.digits import require_numbers
from ..solve.every_depth import last_depth, mean_costs, reach
from ..solve.quantities import PENALTY
from ..solve.sweep import float_values
from ..typeset.blocks import Blocks, say
from ..typeset.display import Displayable

SHOWN_DIGITS = 6


@dataclass(frozen=True, repr=False)
class BestDepth(Displayable):
    """The outcome of trying every depth from 1 to `searched`.

    `depth` is None if none is better than the deepest; the penalties are then those at `searched`.
    `excess_penalty` is M less the least penalty, within the relative `error`. `ties` is the first and the
    last depth whose excess cannot be told from the least. `complete` is false if a limit ended the search
    before the depth that was asked for.
    """

    depth: int | None
    expected_penalty: float
    searched: int
    excess_penalty: sp.Float
    error: float
    ties: tuple[int, int]
    complete: bool

    def blocks(self) -> Blocks:
        values = sp.Float(self.expected_penalty, SHOWN_DIGITS), self.excess_penalty.evalf(SHOWN_DIGITS)
        first, last = self.ties
        found = "None is better than the deepest" if self.depth is None else f"The best is {self.depth}"
        text = f"Every depth up to {self.searched} was tried. {found}, where $M$ = @"
        text += ", which is @ above the least penalty."
        if first != last:
            text += f" Depths as far apart as {first} and {last} tie, to within rounding error."
        if not self.complete:
            text += " Deeper ones are past the limit of this search, and may be better."
        return [say(text, *values)]


def best_depth(design: Design, environment: Environment, deepest: int) -> BestDepth:
    require_numbers(design, environment)
    wanted = min(deepest, last_depth(design) or deepest)
    searched = min(wanted, reach(design, environment))
    floors = tuple((min(c),) for c in environment.phases)
    costs = [[x - least for x in c] for c, (least,) in zip(environment.phases, floors, strict=True)]
    excess = mean_costs(design, environment, costs, searched)
    tied = np.flatnonzero(excess.log - excess.error <= (excess.log + excess.error).min()) + 1
    first, last = int(tied[0]), int(tied[-1])
    depth = None if last == searched and first > 1 else first
    at = (depth or searched) - 1
    least = sp.Float(sp.exp(sp.Float(str(excess.log[at]), 30)) if excess.sign[at] else 0, 15)
    (floor,) = float_values(PENALTY, Chance(), Environment(floors, environment.transitions), 1)
    error = float(excess.error[at])
    return BestDepth(depth, float(floor + least), searched, least, error, (first, last), searched == wanted)
