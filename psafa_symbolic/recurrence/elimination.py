"""The elimination of a branch from its shallow end, in any number system.

Removing a depth sends each move into it on to where that depth leads. The chance of leaving a depth is the
sum of its other moves, so nothing is ever subtracted. One pass gives T at every depth, and the last depth's
own rates enter only at the end.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ..model.rules import Entry
from .recurrence import Rates


def is_zero(value: Any) -> bool:
    """Exactly zero. `value != 0` is not its opposite, since that is false of any ball round zero."""
    return bool(value == 0)


class Passage(NamedTuple):
    """How a walk from some depth ends, if it is followed through the eliminated depths.

    It comes out `onward`, at the next depth or one of those after; or it ends in a switch, or in a jump to
    the first or the last depth. `time` is its mean length.
    """

    onward: tuple[Any, ...]
    switch: Any
    first: Any
    last: Any
    time: Any

    def plus(self, weight: Any, other: "Passage") -> "Passage":
        onward = tuple(x + weight * y for x, y in zip(self.onward, other.onward, strict=True))
        return Passage(onward, *(x + weight * y for x, y in zip(self[1:], other[1:], strict=True)))


class Front(NamedTuple):
    """The passages from depth 1, and from the latest depths eliminated, the deepest first."""

    start: Passage
    behind: tuple[Passage, ...]

    @classmethod
    def initial(cls, shape: Rates, zero: Any, one: Any) -> "Front":
        """Before depth 1: a walk from there is at the next depth, and one from below it has switched."""
        rest = (zero,) * (len(shape.ups) - 1)
        below = Passage((zero, *rest), one, zero, zero, zero)
        return cls(Passage((one, *rest), zero, zero, zero, zero), (below,) * len(shape.downs))

    @classmethod
    def of(cls, flat: Sequence[Any], shape: Rates) -> "Front":
        """The inverse of `flat`."""
        ups = len(shape.ups)
        rows = (flat[at : at + ups + 4] for at in range(0, len(flat), ups + 4))
        start, *behind = (Passage(tuple(row[:ups]), *row[ups:]) for row in rows)
        return cls(start, tuple(behind))

    def flat(self) -> list[Any]:
        return [x for each in (self.start, *self.behind) for x in (*each.onward, *each[1:])]

    def advanced(self, rates: Rates, zero: Any, one: Any) -> "Front":
        """With the next depth eliminated. Raises ZeroDivisionError if a walk can never leave it."""

        def shifted(passage: Passage) -> Passage:
            return passage._replace(onward=(*passage.onward[1:], zero))

        row = Passage(rates.ups, *rates.exits, one)
        for rate, passage in zip(rates.downs, self.behind, strict=True):
            row = row.plus(rate, shifted(passage))
        leaving = sum((*row.onward, row.switch, row.first), row.last)
        if leaving == zero:
            raise ZeroDivisionError
        row = Passage(tuple(x / leaving for x in row.onward), *(x / leaving for x in row[1:]))
        start, *behind = (shifted(each).plus(each.onward[0], row) for each in (self.start, *self.behind[:-1]))
        return Front(start, (row, *behind))


def sojourn(start: Passage, behind: Sequence[Passage], last: Rates, entry: Entry, entered: Any) -> Any:
    """T, where the next depth is the last; None if it is infinite.

    A neutral state adds its own step, after which the branch is entered with the chance `entered`.
    """
    switch, restart, time = last.switch, last.first, 1
    for rate, passage in zip(last.downs, behind, strict=True):
        if not is_zero(rate):
            switch, restart = switch + rate * passage.switch, restart + rate * passage.first
            time = time + rate * passage.time
    arrives = sum(start.onward, start.last)
    if switch + restart == 0:
        from_first, from_last = (
            (None if not is_zero(arrives) or start.switch == 0 else start.time / start.switch),
            None,
        )
    elif restart == 0 and start.first == 0:
        from_last = time / switch
        from_first = start.time + arrives * from_last
    else:
        leaving = switch + restart
        ends = start.switch + arrives * (switch / leaving)
        from_first = None if ends == 0 else (start.time + arrives * (time / leaving)) / ends
        from_last = None if from_first is None else time / leaving + restart / leaving * from_first
        from_last = time / switch if restart == 0 else from_last
    found = from_last if entry == "last" else from_first
    if entry == "neutral":
        return entered + 1 if entered == 0 else None if found is None else 1 + entered * found
    return found
