"""The constants that connect the series to the shallow end, from the elimination at a moderate depth N.

With steps of one every ball is proved. With longer steps the solutions that fade away from an end are left
out, so the result is accepted only once it agrees with the elimination at 2N.
"""

from functools import lru_cache
from typing import Any

import sympy as sp
from flint import arb, ctx, fmpq

from .. import limits
from ..algebra.balls import BallEvaluator, widened
from ..algebra.ratio import Element, Ratio
from ..errors import CheckFailed
from ..model.domain import Domain
from ..symbols import C, D
from .certified import Certifier, TooShallow
from .elimination import Front, Passage, sojourn
from .far import FALLING, RISING, Far
from .formal import Formal
from .modes import Modes
from .recurrence import LONGEST_STEP, Recurrence
from .stepping import Stepper
from .tail import Tail

_BITS_A_TERM = 5
_LEAST_DEPTH = 64
_CHECKED_FURTHER = 12
_ROUNDED_BITS = 32


class Matched:
    """T, and its parts, to about `bits` at every depth from `holds_from` on."""

    def __init__(self, modes: Modes, bits: int, deepest: int) -> None:
        self.modes, self.bits, tail = modes, bits, modes.tail
        self.is_proved = set(tail.operator) <= {-1, 0, 1} and len(tail.rates.ups) == 1
        growth = max(0, *(-start for start, _ in tail.sources.values()))
        length = modes.q * (bits // _BITS_A_TERM + 6) + growth
        self.precision = bits + 3 * length + 64
        with ctx.workprec(self.precision):
            self.certifier = Certifier(modes, length, self.convert)
            self.far = Far(self.certifier)
            depth, stepper = (
                max(_LEAST_DEPTH, tail.settles_at),
                Stepper(tail.recurrence, tail.penalty, bits + 32),
            )
            formal = self.far.solutions, self.far.outer
            while depth <= deepest:
                if self._certify(*formal, depth) and self._match(stepper, depth + 2 * LONGEST_STEP):
                    return
                depth = max(3 * depth // 2, stepper.depth)
        raise TooShallow(f"the series in the depth do not yet hold at depth {deepest:,}")

    def convert(self, element: Element) -> arb:
        """At the working precision."""
        return arb(
            BallEvaluator()(self.modes.domain.field.expr(element)) if isinstance(element, Ratio) else element
        )

    def _certify(self, solutions: dict[str, Formal], outer: list[Formal], depth: int) -> bool:
        """Whether the errors are small enough from this depth on."""
        certifier, modes = self.certifier, self.modes
        certifier.depth, x = depth, certifier.root(depth)
        found = {}
        for name, formal in solutions.items():
            mode = {RISING: modes.rising, FALLING: modes.falling}.get(name)
            try:
                found[name] = own = certifier.certified(
                    formal, mode, modes.tail.sources.get(name, (0, ()))[1]
                )
            except TooShallow:
                return False
            size = sum(abs(arb(row[0])) for row in own.logs if row)
            if not (own.error == 0 or own.error * x**own.exact_to * depth**2 < size * arb((1, -self.bits))):
                return False
        self.far.solutions = found
        # The outer factor is not proved: its last terms stand for its error.
        self.far.outer = [
            b._replace(error=sum(abs(arb(t)) for t in b.logs[0][-modes.q :]) / x**modes.q) for b in outer
        ]
        return True

    def _match(self, stepper: Stepper, depth: int) -> bool:
        far, stride = self.far, self.far.stride
        depth += (1 - depth) % stride
        fronts = [stepper.front(depth + lattice) for lattice in range(stride)]

        def value(name: str, at: int) -> arb:
            found = self.certifier.value(far.solutions[name], at)
            return found if self.is_proved else widened(found, -self.bits)

        def onward(passage: Passage, name: str, at: int) -> arb:
            return sum(chance * value(name, at + i) for i, chance in enumerate(passage.onward))

        def misfit(name: str, lattice: int) -> arb:
            """How far a solution is from what the elimination says of the depth before."""
            at, behind = depth + lattice, fronts[lattice].behind[stride - 1]
            if far.solutions[name].is_constant and name in (RISING, FALLING):
                return sum(behind[1:-1])
            return value(name, at - stride) - onward(behind, name, at) - getattr(behind, name, 0)

        self.constants = {
            x: -misfit(x.solution, x.lattice) / misfit(FALLING, x.lattice)
            for x in far.connections
            if not x.at_start
        }
        for x in (x for x in far.connections if x.at_start):
            parts = far.mixture(x.solution, self.constants, 0).items()
            start = fronts[0].start
            self.constants[x] = getattr(start, x.solution, 0) + sum(
                onward(start, name, depth) * weight for name, weight in parts
            )
        self.holds_from = depth + _CHECKED_FURTHER if self.is_proved else 2 * depth
        return self._agrees(stepper.front(self.holds_from))

    def _agrees(self, front: Front) -> bool:
        start, behind = self.passages(self.holds_from)
        pairs = [(sum(start.onward), sum(front.start.onward)), *zip(start[1:], front.start[1:], strict=True)]
        for back in range(self.far.stride - 1, len(behind) if self.modes.falling else 0, self.far.stride):
            pairs += zip(behind[back][1:], front.behind[back][1:], strict=True)
        if all(arb(ours).overlaps(stepped) for ours, stepped in pairs):
            return True
        if self.is_proved:
            raise CheckFailed(
                "the series in the depth disagree with the elimination; please report this automaton"
            )
        return False

    def passages(self, depth: int) -> tuple[Passage, list[Passage]]:
        offset = (depth - 1) % self.far.stride
        return self.far.passages(offset, self.constants, lambda formal: self.certifier.value(formal, depth))

    def sojourn(self, depth: int) -> Any:
        """T as a ball, or None if it is infinite."""
        recurrence = self.modes.tail.recurrence
        with ctx.workprec(self.precision + 2 * depth.bit_length()):
            evaluator = BallEvaluator({D: fmpq(depth)})
            evaluator = evaluator.given({C: evaluator(self.modes.tail.penalty)})
            entered = recurrence.rates(evaluator, 1).ups[0]
            return sojourn(
                *self.passages(depth), recurrence.last_rates(evaluator, depth), recurrence.entry, entered
            )


@lru_cache(maxsize=64)
def numeric_modes(recurrence: Recurrence, penalty: sp.Expr) -> Modes:
    return Modes(Tail(recurrence, penalty, Domain()))


def matched(
    recurrence: Recurrence, penalty: sp.Expr, bits: int, deepest: int = limits.STEPPED_DEPTH
) -> Matched:
    """Raises `TooShallow` if that needs the elimination to go past `deepest`."""
    return _matched(
        recurrence, penalty, -(-bits // _ROUNDED_BITS) * _ROUNDED_BITS, min(deepest, limits.STEPPED_DEPTH)
    )


@lru_cache(maxsize=64)
def _matched(recurrence: Recurrence, penalty: sp.Expr, bits: int, deepest: int) -> Matched:
    return Matched(numeric_modes(recurrence, penalty), bits, deepest)
