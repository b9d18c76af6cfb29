"""The symbols that formulas are written in."""

from collections.abc import Iterable

import sympy as sp

D = sp.Symbol("D", positive=True, integer=True)
d = sp.Symbol("d", positive=True, integer=True)
theta = sp.IndexedBase("theta")
pi = sp.IndexedBase("pi")

# The penalty of the branch under study. A dummy, so that no user's symbol is captured.
C = sp.Dummy("c", dummy_index=0)


def fresh_index(*expressions: sp.Basic, names: Iterable[str] = "kjnm") -> sp.Symbol:
    """A summation index whose name is used nowhere in `expressions`."""
    taken = {symbol.name for expression in expressions for symbol in expression.atoms(sp.Symbol)}
    candidates = [*names, *(f"k_{n}" for n in range(len(taken) + 1))]
    return sp.Symbol(next(name for name in candidates if name not in taken), integer=True)
