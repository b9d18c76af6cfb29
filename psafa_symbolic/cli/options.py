"""The arguments that commands share."""

import inspect
from typing import Annotated

import typer

from ..automata.automaton import Automaton
from ..automata.catalogue import maker_named
from ..errors import InvalidInput
from ..model.environment import Environment, read_environment, switching
from .output import Format

Name = Annotated[
    str,
    typer.Argument(
        metavar="AUTOMATON",
        help="ambivalent, optimistic, pessimistic, fan, tsetlin, tsetlin-g, krinsky, krylov, star, "
        "cover-hellman or pure-chance.",
    ),
]
Penalties = Annotated[list[str], typer.Argument(help="One for each action: 0.2, 1/5, 20% or a symbol.")]
Theta = Annotated[str | None, typer.Option(help="θ_d: a formula in d, or a list such as [1,1/2,1/4].")]
ThetaLast = Annotated[str | None, typer.Option(help="θ_D, if it differs.")]
Up = Annotated[str | None, typer.Option(help="For fan: the chance that a penalty goes deeper.")]
Down = Annotated[str | None, typer.Option(help="For fan: the chance that a penalty goes shallower.")]
Ignore = Annotated[str | None, typer.Option(help="The share of penalties taken as rewards.")]
Switch = Annotated[
    str | None, typer.Option(help="δ: the chance that the penalties swap, or rotate, after each step.")
]
Output = Annotated[Format, typer.Option("--format", case_sensitive=False)]


def automaton_from(name: str, **options: str | None) -> Automaton:
    make = maker_named(name)
    given = {key: value for key, value in options.items() if value is not None}
    for key in sorted(set(given) - set(inspect.signature(make).parameters)):
        raise InvalidInput(f"--{key.replace('_', '-')} does not apply to {name}")
    return make(**given)


def environment_from(penalties: list[str], delta: str | None = None) -> Environment:
    if not all(entry.strip() for entry in penalties):
        raise InvalidInput("a penalty is empty (''); give a probability for each action")
    for option in (entry for entry in penalties if entry.startswith("--")):
        raise InvalidInput(f"{option} is not an option of this command; see --help")
    typed = " ".join(penalties)
    return read_environment(typed) if delta is None else switching(typed, delta)
