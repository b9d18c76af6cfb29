"""What every result has in common: it takes the lock, and shows itself in a terminal and in a notebook."""

from collections.abc import Callable

from .threads import Locked

# `report` fills this in when the package is imported, so the mathematics need not know how it is shown.
WRITERS: dict[str, Callable[["Result"], str | None]] = {}


class Result(Locked):
    """A dataclass that extends this needs `repr=False`, or its own `__repr__` would win."""

    def __repr__(self) -> str:
        return str(WRITERS["text"](self))

    def _repr_markdown_(self) -> str | None:
        return WRITERS["markdown"](self)

    def _repr_latex_(self) -> str | None:
        return WRITERS["latex"](self)
