"""The symbols and small helpers that every part of a derivation shares."""

import sympy as sp

from ...symbols import d

c = sp.Symbol("c")
tau, K = sp.IndexedBase("tau"), sp.IndexedBase("K")


def letter(name: str) -> sp.Dummy:
    """A letter of the text. It is the same all through a page, and is never taken for a user's symbol."""
    return sp.Dummy(name, dummy_index=0)


def at(expr: sp.Expr, position: sp.Expr | int) -> sp.Expr:
    return expr.xreplace({d: sp.S(position)})


def listed(phrases: list[str], last: str = " and ") -> str:
    return last.join(filter(None, [", ".join(phrases[:-1]), phrases[-1]]))


def listing(count: int) -> str:
    """The places for that many values in a sentence."""
    return listed(["@"] * count)
