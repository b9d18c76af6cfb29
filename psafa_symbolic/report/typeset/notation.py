"""The LaTeX printer: SymPy expressions in the notation of the paper."""

import sympy as sp

from ...algebra.long_numbers import LongInteger
from ...algebra.special.formula import plain
from ...algebra.special.functions import GammaU, Held, RisingRatio
from ...limits import require
from .alphabet import Alphabet
from .forms import rising, special_form
from .nodes import Binding, Digits, Node, add, divide, form, guard, multiply, script
from .ordering import ordered_terms, signed_powers
from .survey import REMEDY, TYPESET_CHARACTERS, Survey, printing


def inline(expr: sp.Basic) -> str:
    """The LaTeX of `expr` as it stands, on one line and without dollar signs."""
    with printing():
        expr = plain(expr)
        node = Notation(Survey(expr, TYPESET_CHARACTERS)).node(expr)
        require(node.size, TYPESET_CHARACTERS, "characters of a formula on one line", REMEDY)
        return node.latex


class Notation:
    """Turns expressions into nodes. `web` is for MathJax, and `slash` writes a/b in place of a fraction."""

    def __init__(self, survey: Survey, web: bool = False) -> None:
        self.alphabet = Alphabet(survey, web)
        self._done: dict[tuple[int, bool], tuple[sp.Basic, Node]] = {}

    def node(self, expr: sp.Basic, slash: bool = False) -> Node:
        key = id(expr), slash
        if key not in self._done:
            # The expression is kept, so that no other can take its id.
            self._done[key] = expr, self._build(expr, slash)
        return self._done[key][1]

    def _build(self, expr: sp.Basic, slash: bool) -> Node:
        if isinstance(expr, sp.Symbol):
            latex = self.alphabet.spelling(expr)
            binding = Binding.POWER if latex.endswith("'") else Binding.ATOM
            return Node(latex, binding=binding, variables=self.alphabet.variables([expr]))
        if expr.is_Atom and expr in self.alphabet.constants:
            return Node(self.alphabet.constants[expr])
        if isinstance(expr, sp.Add):
            return add([("+", self.node(term, slash)) for term in ordered_terms(expr)])
        if isinstance(expr, sp.Integer) and expr.p >= 0:
            return Digits(str(LongInteger(expr.p)))
        if isinstance(expr, sp.Float) and expr >= 0:
            digits, _, exponent = sp.sstr(expr, full_prec=True).partition("e")
            scale = [Node(f"10^{{{int(exponent)}}}", binding=Binding.POWER)] if exponent else []
            return multiply([Digits(digits.rstrip(".")), *scale])
        if isinstance(expr, sp.Mul | sp.Pow | sp.Rational | sp.Float | RisingRatio):
            return self._product(expr, slash)
        if isinstance(expr, Held):
            return self.node(expr.inner, slash)
        return special_form(self.alphabet, self.node, expr, slash)

    def _product(self, expr: sp.Expr, slash: bool) -> Node:
        negative, powers = signed_powers(expr)
        top: list[Node] = []
        bottom: list[Node] = []
        behind: list[Node] = []
        for base, exponent in powers:
            below = bool(exponent.is_Rational and exponent.p < 0)
            exponent = -exponent if below else exponent
            here, there = (bottom, top) if below else (top, bottom)
            if isinstance(base, RisingRatio) and exponent == 1:
                x, y, n = base.args
                here.append(rising(self.node, x, n))
                there.append(rising(self.node, y, n))
                continue
            factor = self._power(base, exponent, slash)
            # A tall factor reads better beside a fraction than on top of it.
            apart = not below and not slash and (factor.height > 0 or isinstance(base, sp.hyper | GammaU))
            (behind if apart else here).append(factor)
        if any(factor.height for factor in bottom):
            top, behind = top + behind, []
        front = [divide(multiply(top), multiply(bottom), slash)] if bottom else top
        return add([("-" if negative else "+", multiply(front + behind))])

    def _power(self, base: sp.Expr, exponent: sp.Expr, slash: bool) -> Node:
        if exponent is sp.S.One:
            return self.node(base, slash)
        if exponent is sp.S.Half:
            return form(r"\sqrt{@}", self.node(base, slash), binding=Binding.POWER)
        raised = script("^", self.node(exponent, slash=True))
        return form("@@", guard(self.node(base, slash), Binding.ATOM), raised, binding=Binding.POWER)
