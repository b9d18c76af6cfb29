"""Letters for continuants, and the recurrences that define them."""

from itertools import chain, count
from typing import TYPE_CHECKING

import sympy as sp

from ...algebra.special.continuant import Continuant
from ...symbols import fresh_index
from .nodes import Binding, Node, add, guard, multiply

if TYPE_CHECKING:
    from .notation import Notation

Family = tuple[sp.Lambda, sp.Lambda]


class Recurrences:
    def __init__(self, taken: set[str]) -> None:
        plain = ["K", "L", "J"]
        letters = chain(plain, (rf"{{K^{{({n})}}}}" for n in count(len(plain) + 1)))
        self._free = (
            x for x in letters if not any(name.rstrip("0123456789").split("_")[0] == x for name in taken)
        )
        self._letters: dict[Family, str] = {}
        # Each family is defined for K_j and for K_{i,j} as these turn up.
        self._stated: set[tuple[Family, bool]] = set()
        self._pending: dict[tuple[Family, bool], None] = {}

    def letter(self, minor: Continuant) -> str:
        family = minor.args[2], minor.args[3]
        if family not in self._letters:
            self._letters[family] = next(self._free)
        self._pending[family, minor.args[0] == 1] = None
        return self._letters[family]

    def definitions(self, notation: "Notation") -> list[tuple[str, Node]]:
        """The left and right sides of what has been used and not yet stated."""
        found: list[tuple[str, Node]] = []
        while waiting := [use for use in self._pending if use not in self._stated]:
            use = min(waiting, key=lambda each: (self._letters[each[0]], each[1]))
            found += self._define(notation, *use)
            self._stated.add(use)
        return found

    def _define(self, notation: "Notation", family: Family, leading: bool) -> list[tuple[str, Node]]:
        letter = self._letters[family]
        i, j = fresh_index(*family, names="ilm"), fresh_index(*family, names="jnk")
        j = fresh_index(*family, i) if i == j else j
        notation.bound.add(j)
        first, last = notation.spelling(i), notation.spelling(j)
        if leading and (family, False) in self._stated:
            return [(f"{letter}_{{{last}}}", Node(f"{letter}_{{1,{last}}}"))]

        def minor(index: str) -> str:
            return f"{letter}_{{{index}}}" if leading else f"{letter}_{{{first},{index}}}"

        terms = []
        for back, coefficient in enumerate((family[0](j), family[1](j)), start=1):
            turned = coefficient.could_extract_minus_sign() and not coefficient.is_Add
            size = -coefficient if turned else coefficient
            factors = [] if size == 1 else [guard(notation.node(size), Binding.PRODUCT)]
            before = Node(minor(f"{last}-{back}"), variables=frozenset([last]))
            terms.append(("-" if turned != (back == 2) else "+", multiply([*factors, before])))
        one, zero = ("0", "-1") if leading else (f"{first}-1", f"{first}-2")
        return [(minor(last), add(terms)), (minor(one), Node(rf"1, \quad {minor(zero)} = 0"))]
