"""The letters of one section: for its symbols, the usual constants, and each family of continuants."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, count

import sympy as sp

from ...algebra.special.continuant import Continuant
from .characters import spell, verbatim_name
from .survey import Survey

Family = tuple[sp.Lambda, sp.Lambda]

_CONSTANTS = {
    sp.EulerGamma: (r"\gamma", r"\gamma_{\mathrm{E}}"),
    sp.E: ("e", r"\mathrm{e}"),
    sp.I: ("i", r"\mathrm{i}"),
    sp.pi: (r"\pi", r"\boldsymbol{\pi}"),
}


class Alphabet:
    """`web` is for MathJax in place of pdflatex."""

    def __init__(self, survey: Survey, web: bool) -> None:
        self.web = web
        self.bound = set(survey.bound)
        self._spellings = _distinct_spellings(survey.symbols, web)
        # A constant gives way when a symbol has its letter.
        taken = set(self._spellings.values())
        self.constants = {
            x: usual if usual not in taken else other for x, (usual, other) in _CONSTANTS.items()
        }
        stems = {name.rstrip("0123456789").split("_")[0] for name in survey.names}
        letters = chain("KLJ", (rf"{{K^{{({n})}}}}" for n in count(4)))
        self._free = (x for x in letters if x not in stems)
        self.families: dict[Family, str] = {}
        # A family is used as K_j, for its leading minors, or as K_{i,j}. Each use needs a definition.
        self.uses: dict[tuple[Family, bool], None] = {}

    def spelling(self, symbol: sp.Symbol) -> str:
        return self._spellings.get(symbol) or spell(symbol.name, self.web)

    def variables(self, symbols: Iterable[sp.Basic]) -> frozenset[str]:
        return frozenset(self.spelling(x) for x in symbols if x in self.bound and x.is_Symbol)

    def letter(self, minor: Continuant) -> str:
        family = minor.args[2], minor.args[3]
        if family not in self.families:
            self.families[family] = next(self._free)
        self.uses[family, minor.args[0] == 1] = None
        return self.families[family]


def _distinct_spellings(symbols: set[sp.Symbol], web: bool) -> dict[sp.Symbol, str]:
    """Keeps apart what would look alike: c1 and c_1, or a dummy and the symbol that it is named after."""
    alike = Counter(spell(name, web) for name in {x.name for x in symbols})
    seen = Counter({x.name: 1 for x in symbols if not x.is_Dummy})
    spellings = {}
    for symbol in sorted(symbols, key=lambda x: getattr(x, "dummy_index", 0)):
        name = symbol.name
        usual = alike[spell(name, web)] == 1 or (name.isascii() and "_" in name)
        spellings[symbol] = spell(name, web) if usual else verbatim_name(name, web)
        if symbol.is_Dummy:
            spellings[symbol] += "'" * seen[name]
            seen[name] += 1
    return spellings
