"""The product of `forests.py` in balls, from the shallow end, in constant memory."""

from collections.abc import Iterator
from functools import reduce

import sympy as sp
from flint import arb, ctx

from ..algebra.balls import plus_minus
from ..algebra.field import Field
from ..progress import tracked
from ..symbols import C, d
from .forests import FEW_STATES, Matrix, Vector, is_endless, mapped, power
from .recurrence import Recurrence
from .stepping import rate_balls
from .steps import BLOCK, Steps, Stretch
from .stretches import final_rates, stretches

_CHUNK = 256 * BLOCK


class BlockStepper:
    """Holds what each state of the depths not yet taken adds to N and to Z. It only goes forward."""

    def __init__(self, recurrence: Recurrence, penalty: sp.Expr, bits: int, last: int) -> None:
        field = Field()
        self.steps, self.penalty = Steps(recurrence, field, field(penalty), last), penalty
        self.forests, self.depth = self.steps.forests, 1
        self._precision = bits + last.bit_length() + 32
        self._rows = [dict.fromkeys(x, arb(1)) for x in (self.forests.numerator, self.forests.denominator)]
        self._blocks = {x.depths: self.steps.blocks(x) for x in self.steps.stretches if x.is_numeric}

    @property
    def is_quick(self) -> bool:
        """Whether it goes by blocks and powers. If not, it is far slower than a `Stepper`."""
        is_numeric = all(each.is_numeric or each.length < 2 for each in self.steps.stretches)
        return is_numeric and len(self.forests.states) <= FEW_STATES

    @property
    def work(self) -> int:
        """The depths that a power does not cover."""
        return sum(each.length for each in self.steps.stretches if not each.is_constant)

    def bound(self, depth: int, longest: arb) -> arb:
        """T, whatever lies from `depth` on, if no mean time to a switch exceeds `longest`."""
        self._advance(depth)
        (above, below), timed, zero = self._rows, self.forests.timed, arb(0)
        with ctx.workprec(self._precision):
            untimed = [at for at in range(len(self.forests.states)) if at not in timed]
            ends = reduce(arb.union, (above.get(at, zero) / below.get(at, zero) for at in untimed))
            least = reduce(arb.min, (below.get(at, zero) for at in untimed))
            later = sum((above.get(at, zero) for at in timed), zero) * longest * self.forests.followed
            return ends + plus_minus(later / least)

    def sojourn(self, depth: int) -> arb | None:
        """T without a neutral state's step, or None if it is infinite."""
        self._advance(depth)
        with ctx.workprec(self._precision):
            last = rate_balls(final_rates(self.steps.recurrence, depth), {C: self.penalty}, self._precision)
            opening = self.forests.opening([*last.each(), arb(1)])
            above, below = (_dot(row, opening) for row in self._rows)
            return None if is_endless(above, below) else above / below

    def _advance(self, stop: int) -> None:
        with ctx.workprec(self._precision):
            for each in self.steps.stretches:
                part = each._replace(
                    depths=range(max(each.depths.start, self.depth), min(each.depths.stop, stop))
                )
                for step in self._matrices(part, each.depths) if part.depths else ():
                    self._rows = [
                        {source: _dot(row, column) for source, column in step.items()} for row in self._rows
                    ]
        self.depth = stop

    def _matrices(self, part: Stretch, whole: range) -> Iterator[Matrix]:
        if not part.is_numeric:
            for depths, rates in stretches(self.steps.recurrence, part.depths, self.steps.depth):
                for k in depths:
                    row = rate_balls(rates, {C: self.penalty, d: sp.Integer(k)}, self._precision)
                    yield self.forests.step([*row.each(), arb(1)])
        elif part.is_constant and len(self.forests.states) <= FEW_STATES:
            yield power(mapped(lambda entry: arb(entry[0]), self._blocks[whole].step), part.length)
        else:
            for start in tracked(range(0, part.length, _CHUNK), "Stepping through the depths"):
                yield from self._blocks[whole].over(part.depths[start : start + _CHUNK])


def _dot(row: Vector, column: Vector) -> arb:
    total = arb(0)
    for at, entry in column.items():
        if at in row:
            total += row[at] * entry
    return total
