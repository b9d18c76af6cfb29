"""The number and the label that a user asks for."""

import re
from dataclasses import replace
from typing import Any

from ..errors import InvalidInput
from .typeset.blocks import Blocks, Cases, Equation, Figure, Number, Table, captioned


def numbered(blocks: Blocks, number: Any, label: Any) -> Blocks:
    """Number the first equation, or if there is none the first table."""
    if not (label is None or (isinstance(label, str) and re.fullmatch(r"[A-Za-z0-9:._/+-]+", label))):
        raise InvalidInput(f"a label may hold only ASCII letters, digits and : . _ / + -, unlike {label!r}")
    if not (number is None or (isinstance(number, int | str) and str(number).strip())):
        raise InvalidInput(f"number= must be True, a whole number or a text such as 'A.3', not {number!r}")
    if number is False and label:
        raise InvalidInput("a label needs a number to refer to; leave out number=False")
    if number is False or (number is None and label is None):
        return blocks
    found = [(at, x) for at, x in enumerate(blocks) if isinstance(x, Equation | Cases | Table | Figure)]
    if not found or any(block.number for _, block in found):
        raise InvalidInput(
            "this result has no formula or table that lacks a number; leave out number= and label="
        )
    at, first = min(found, key=lambda x: not isinstance(x[1], Equation | Cases))
    counted = number is None or number is True
    given = Number("" if counted else str(number), label, counted)
    new = replace(first, number=given) if isinstance(first, Equation | Cases) else captioned(first, given)
    return [*blocks[:at], new, *blocks[at + 1 :]]
