"""A formula in the names of its meaningful parts, and then what each name stands for."""

from dataclasses import replace

import sympy as sp

from ..algebra.special.formula import plain
from ..algebra.special.named import NAMED, Named
from .definitions import with_definitions
from .typeset.blocks import Blocks, Equation, say


def with_named_parts(equation: Equation) -> Blocks:
    """Names are defined case by case, and are not used if one would mean two things in a case."""
    right = equation.right
    if not (isinstance(right, sp.Expr) and right.atoms(Named)):
        return with_definitions(equation)
    cases = right.args if isinstance(right, sp.Piecewise) else [(right, sp.true)]
    if any(len(value.atoms(kind)) > 1 for value, _ in cases for kind in NAMED):
        return with_definitions(replace(equation, right=plain(right)))
    names = {kind: sp.Dummy(kind.letter) for kind in NAMED if right.atoms(kind)}
    short = right.xreplace({part: names[type(part)] for part in right.atoms(Named)})
    meanings = "; ".join(f"@ is {kind.meaning}" for kind in names)
    definitions = [
        Equation(name, sp.Piecewise(*((x.args[0], when) for value, when in cases for x in value.atoms(kind))))
        for kind, name in names.items()
    ]
    return [
        *with_definitions(replace(equation, right=short)),
        say(f"Here {meanings}.", *names.values()),
        *(block for definition in definitions for block in with_definitions(definition)),
    ]
