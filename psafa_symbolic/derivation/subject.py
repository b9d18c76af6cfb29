"""What a derivation asks of an automaton."""

from typing import Any, Protocol

from ..model.design import Design


class Subject(Protocol):
    """An `Automaton`, which is defined further up the package. A derivation calls only its public methods."""

    @property
    def design(self) -> Design: ...

    @property
    def name(self) -> str: ...

    def __getattr__(self, method: str) -> Any: ...
