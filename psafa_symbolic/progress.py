"""A progress bar for long work."""

import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
_QUIET_SECONDS = 1.0


def tracked(items: Sequence[Item], description: str) -> Iterator[Item]:
    """Yield `items`; once the work has taken a second, show a bar on standard error for the rest."""
    start = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - start > _QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import track

            yield from track(items[done:], description, console=Console(stderr=True), transient=True)
            return
        yield item
