"""A chain in the PRISM language, with exact probabilities."""

import re

import sympy as sp
from flint import fmpz

from ..errors import InvalidInput
from ..model.machine import Label, state_name

_KEYWORDS = """
    A bool clock const ctmc C double dtmc E endinit endinvariant endmodule endobservables endrewards endsystem
    false formula filter func F global G init invariant I int label max mdp min module X nondeterministic
    observable observables of Pmax Pmin P pomdp popta probabilistic prob pta rate rewards Rmax Rmin R S
    stochastic system true U W floor ceil round pow mod log ma smg state automaton
"""


def to_prism(labels: list[Label], rows: list[dict[int, sp.Expr]], rewards: dict[str, list[sp.Expr]]) -> str:
    """Symbols become undefined constants. `rewards` holds state rewards by name."""
    symbols = {s for row in rows for x in row.values() for s in x.free_symbols}
    atoms = symbols - {s.base.label for s in symbols if isinstance(s, sp.Indexed)}
    names: dict[sp.Basic, str] = {}
    for atom in sorted(atoms, key=str):
        name = re.sub(r"[^A-Za-z0-9]+", "_", str(atom)).strip("_")
        while not name[:1].isalpha() or name in _KEYWORDS.split() or name in names.values():
            name = f"x_{name}"
        names[atom] = name
    lines = ["dtmc", "", *(f"const double {name};" for name in names.values()), "module automaton"]
    lines.append(f"  state : [0..{max(len(rows) - 1, 1)}] init 0;")
    for source, row in enumerate(rows):
        moves = " + ".join(f"{_written(x, names)} : (state'={target})" for target, x in sorted(row.items()))
        lines.append(f"  [] state={source} -> {moves}; // {state_name(labels[source])}")
    lines.append("endmodule")
    for title, values in rewards.items():
        entries = [f"  state={state} : {_written(x, names)};" for state, x in enumerate(values) if x != 0]
        lines += ["", f'rewards "{title}"', *(entries or ["  true : 0;"]), "endrewards"]
    return "\n".join([*lines, ""])


def _written(expr: sp.Expr, names: dict[sp.Basic, str]) -> str:
    if expr in names:
        return names[expr]
    if expr.is_Rational:
        # Decimal literals, since PRISM's integers have 32 bits and Storm's division of them truncates.
        return f"({fmpz(expr.p)}.0/{fmpz(expr.q)}.0)" if expr.q != 1 else f"({fmpz(expr.p)}.0)"
    if expr.is_Add or expr.is_Mul:
        return "(" + ("+" if expr.is_Add else "*").join(_written(x, names) for x in expr.args) + ")"
    if expr.is_Pow and expr.exp.is_Integer:
        power = "*".join([_written(expr.base, names)] * abs(int(expr.exp)))
        return f"({power})" if expr.exp > 0 else f"(1.0/({power}))"
    raise InvalidInput(f"PRISM needs rational probabilities, and {expr} is not; round it first")
