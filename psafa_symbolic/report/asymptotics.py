"""What is shown of the results about D → ∞: expansions, regimes and verdicts."""

from collections.abc import Sequence
from contextlib import suppress

import sympy as sp

from ..algebra.balls import digits_of
from ..asymptotics.constants import Constant
from ..asymptotics.expansion import Expansion
from ..asymptotics.optimality import Optimality
from ..asymptotics.regimes import Regimes
from ..errors import Undecided
from .presenter import QUANTITIES, present
from .typeset.blocks import PENALTY, Blocks, Cases, Equation, Math, Terms, say, subscripted
from .typeset.conditions import chained

_SHOWN_DIGITS = 10
_LIMIT_DIGITS = 5


def _left_side(name: str) -> Math:
    return QUANTITIES.get(name) or subscripted(*name.split("_"))


def _terms(expansion: Expansion) -> Terms:
    return Terms(expansion.terms or (sp.S.Zero,), expansion.remainder)


def equation_of(expansion: Expansion) -> Equation:
    condition = None if expansion.condition == sp.true else chained(expansion.condition)
    return Equation(_left_side(expansion.name), _terms(expansion), condition=condition)


@present.register
def _expansion(expansion: Expansion) -> Blocks:
    return [equation_of(expansion), *definitions([expansion])]


@present.register
def _regimes(regimes: Regimes) -> Blocks:
    rows = tuple((_terms(row), chained(row.condition)) for row in regimes)
    return [Cases(_left_side(regimes.name), rows), *definitions(regimes.rows)]


def definitions(expansions: Sequence[Expansion]) -> Blocks:
    """A sentence for each named constant, with its value if it is a number."""
    sentences = []
    for row in expansions:
        for constant in row.constants:
            part = (
                ("the constant term", ())
                if constant.order == 1
                else ("the coefficient of @", (constant.order,))
            )
            where = "" if len(expansions) == 1 else "Where @, "
            value = _shown(constant) if constant.is_number else None
            sentences.append(
                say(
                    f"{where}@ is {part[0]} in the expansion of $T$ at the penalty @"
                    + ("." if value is None else ", which is @."),
                    *([chained(row.condition)] if where else []),
                    constant,
                    *part[1],
                    constant.penalty,
                    *([] if value is None else [value]),
                )
            )
    return sentences


def _shown(constant: Constant) -> sp.Expr | None:
    with suppress(Undecided):
        return digits_of(constant, _SHOWN_DIGITS)
    return None


@present.register
def _optimality(optimality: Optimality) -> Blocks:
    verdict = {
        (True, True): "expedient and ε-optimal",
        (True, False): "expedient, but not ε-optimal",
        (False, True): "ε-optimal, but only as pure chance is",
        (False, False): "neither expedient nor ε-optimal",
    }[optimality.expedient, optimality.epsilon_optimal]
    limits = [*optimality.action_probabilities, optimality.expected_penalty]
    if optimality.is_numerical:
        limits = list(optimality.evaluate(_LIMIT_DIGITS))
    note = " The limits are computed numerically." if optimality.is_numerical else ""
    return [
        say("@", f"The automaton is {verdict}. {optimality.reason}{note}"),
        Equation(Math("p", "p"), sp.ImmutableMatrix([limits[:-1]]), "->"),
        Equation(PENALTY, Terms((limits[-1],), optimality.rate))
        if optimality.rate
        else Equation(PENALTY, limits[-1], "->"),
    ]
