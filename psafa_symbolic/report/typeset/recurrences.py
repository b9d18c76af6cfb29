"""The recurrences that define the continuants in a section."""

from ...symbols import fresh_index
from .alphabet import Family
from .nodes import Binding, Node, add, guard, multiply
from .notation import Notation


class Recurrences:
    def __init__(self, notation: Notation) -> None:
        self._notation = notation
        self._alphabet = notation.alphabet
        self._stated: set[tuple[Family, bool]] = set()

    def definitions(self) -> list[tuple[str, Node]]:
        """The left and right sides of what has been used and not yet stated."""
        found: list[tuple[str, Node]] = []
        while waiting := [use for use in self._alphabet.uses if use not in self._stated]:
            use = min(waiting, key=lambda each: (self._alphabet.families[each[0]], each[1]))
            found += self._define(*use)
            self._stated.add(use)
        return found

    def _define(self, family: Family, leading: bool) -> list[tuple[str, Node]]:
        letter = self._alphabet.families[family]
        i, j = fresh_index(*family, names="ilm"), fresh_index(*family, names="jnk")
        j = fresh_index(*family, i) if i == j else j
        self._alphabet.bound.add(j)
        first, last = self._alphabet.spelling(i), self._alphabet.spelling(j)
        if leading and (family, False) in self._stated:
            return [(f"{letter}_{{{last}}}", Node(f"{letter}_{{1,{last}}}"))]

        def minor(index: str) -> str:
            return f"{letter}_{{{index}}}" if leading else f"{letter}_{{{first},{index}}}"

        terms = []
        for back, coefficient in enumerate((family[0](j), family[1](j)), start=1):
            turned = coefficient.could_extract_minus_sign() and not coefficient.is_Add
            size = -coefficient if turned else coefficient
            factors = [] if size == 1 else [guard(self._notation.node(size), Binding.PRODUCT)]
            before = Node(minor(f"{last}-{back}"), variables=frozenset([last]))
            terms.append(("-" if turned != (back == 2) else "+", multiply([*factors, before])))
        one, zero = ("0", "-1") if leading else (f"{first}-1", f"{first}-2")
        return [(minor(last), add(terms)), (minor(one), Node(rf"1, \quad {minor(zero)} = 0"))]
