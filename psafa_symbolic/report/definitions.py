"""Definitions for what no reader could be expected to know: named constants, and roots of polynomials."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count

import sympy as sp

from ..algebra.algebraic import Root
from ..asymptotics.constants import Constant
from ..errors import LimitExceeded, Undecided
from .typeset.blocks import Blocks, Cases, Cell, Equation, Paragraph, Table, say
from .typeset.survey import contents, parts, with_formulas

_DIGITS = 10


def with_definitions(block: Equation | Cases) -> Blocks:
    """The block, with a short name for each root, then what its constants and those names stand for."""
    blocks = [block, *_constants(block)]
    names = root_names(blocks)
    if not names:
        return blocks
    return [*with_formulas(lambda x: x.xreplace(names), blocks), *(_root(x, names) for x in names)]


def root_names(item: object) -> dict[Root, sp.Symbol]:
    """ρ_1, ρ_2, ... for the roots in some blocks or formulas."""
    every = _parts(item)
    taken = {x.name for x in every if isinstance(x, sp.Symbol)}
    spare = (sp.Symbol(f"rho_{n}") for n in count(1) if f"rho_{n}" not in taken)
    return dict(zip(dict.fromkeys(x for x in every if isinstance(x, Root)), spare, strict=False))


def _root(root: Root, names: dict[Root, sp.Symbol]) -> Paragraph:
    (z,), polynomial = root.polynomial.variables, root.polynomial.expr.xreplace(names)
    value = _value(root)
    ending = "." if value is None else ", about @."
    return say(f"@ is the one root @ in (0, 1) of @{ending}", names[root], z, polynomial, value)


def _constants(block: Equation | Cases) -> Iterator[Table]:
    """One row for each meaning of a name. A name can mean one thing in one case and another in the next."""
    found: dict[tuple[str, sp.Expr, sp.Expr | str | None], tuple[Constant, set[int]]] = {}
    meanings = defaultdict(set)
    for number, case in enumerate(_cases(block), start=1):
        for constant in {x for x in _parts(case) if isinstance(x, Constant)}:
            key = str(constant), constant.order, _value(constant)
            found.setdefault(key, (constant, set()))[1].add(number)
            meanings[key[0]].add(key)
    if not found:
        return
    columns: dict[str, list[Cell]] = defaultdict(list)
    for (_, order, value), (constant, numbers) in sorted(
        found.items(), key=lambda x: (x[1][0].penalty.sort_key(), min(x[1][1]), x[0][0], str(x[0]))
    ):
        columns["constant"].append(constant)
        columns["coefficient of"].append(order if constant.is_coefficient else (order, ", in part"))
        columns["in case"].append(", ".join(map(str, sorted(numbers))))
        columns["value"].append("" if value is None else value)
    caption = "Each constant is a coefficient in the expansion of $T$, at the penalty in its brackets."
    if not all(constant.is_coefficient for constant, _ in found.values()):
        caption += r" Where a coefficient is a quotient in $\ln D$, each constant in that is a part of it."
    if len(meanings) < len(found):
        caption += " The cases above are counted from the top."
    else:
        del columns["in case"]
    if all(value is None for _, _, value in found):
        del columns["value"]
    yield Table(tuple(columns), tuple(zip(*columns.values(), strict=True)), say(caption))


def _cases(block: Equation | Cases) -> Sequence[object]:
    if isinstance(block, Cases):
        return block.rows
    return block.right.args if isinstance(block.right, sp.Piecewise) else [block]


def _parts(item: object) -> list[sp.Basic]:
    return parts(x for x in contents(item) if isinstance(x, sp.Basic))


def _value(expr: sp.Expr) -> sp.Expr | str | None:
    """A constant can be exactly 0, which no number of digits proves; `evalf` knows when to stop trying."""
    with suppress(Undecided, LimitExceeded):
        if expr.is_number:
            value = expr.evalf(_DIGITS + 3)
            return "about 0" if value.is_zero else value.evalf(_DIGITS)
    return None
