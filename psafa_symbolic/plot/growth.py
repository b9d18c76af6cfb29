"""The order of growth of a leading term, in a form short enough to label a region."""

import sympy as sp

from ..symbols import D

_C = sp.Symbol("c")


def order_of(term: sp.Expr) -> sp.Expr:
    """`term` without its constant factor, and without constants added to a logarithm."""
    bare = term.replace(lambda x: x.is_Add and x.as_independent(D)[1].as_independent(D)[1] == sp.log(D), _log)
    return sp.Mul(*(factor for factor in sp.Mul.make_args(bare) if factor.has(D)))


def _log(*_: sp.Expr) -> sp.Expr:
    return sp.log(D)


class Shorthand:
    """Writes orders as mathtext, with a letter for each function of one penalty in an exponent or a base."""

    def __init__(self) -> None:
        self._letters: dict[sp.Expr, str] = {}

    def definitions(self) -> list[str]:
        return [f"${letter} = {_inline(meaning)}$" for meaning, letter in self._letters.items()]

    def mathtext(self, order: sp.Expr) -> str:
        above, below = [], []
        for factor in sp.Mul.make_args(order):
            base, exponent = factor.as_base_exp()
            if exponent.is_number and exponent < 0:
                below.append(self._power(base, -exponent))
            else:
                above.append(self._power(base, exponent))
        text = "/".join([r"\,".join(above) or "1", *below])
        return f"${text}$"

    def _power(self, base: sp.Expr, exponent: sp.Expr) -> str:
        if exponent == D and base.free_symbols:
            short = self._product(base)
            return f"{_inline(short)}^D" if short.is_Symbol else f"({_inline(short)})^D"
        if base == D and exponent.free_symbols:
            terms = [self._term(term) for term in sp.Add.make_args(exponent)]
            terms.sort(key=lambda term: term.could_extract_minus_sign())
            return "D^{" + "+".join(map(_inline, terms)).replace("+-", "-") + "}"
        return r"\ln D" if (base, exponent) == (sp.log(D), 1) else _inline(base**exponent)

    def _term(self, term: sp.Expr) -> sp.Expr:
        if len(term.free_symbols) != 1 or term.is_polynomial():
            return term
        sign = -1 if term.could_extract_minus_sign() else 1
        return sign * self._named(sign * term, r"\beta")

    def _product(self, base: sp.Expr) -> sp.Expr:
        """The second penalty enters Ω through a denominator, so its part is named upside down."""
        short, rest = sp.S.One, base
        for penalty, power in zip(sorted(base.free_symbols, key=str), (1, -1), strict=False):
            rest, part = rest.as_independent(penalty, as_Add=False)
            simple = len(part.free_symbols) > 1 or part.as_base_exp()[0] == penalty
            short *= part if simple else self._named(part**power, r"\kappa") ** power
        return short * rest

    def _named(self, part: sp.Expr, letter: str) -> sp.Symbol:
        (penalty,) = part.free_symbols
        primes = "'" * sum(known.startswith(letter) for known in self._letters.values())
        name = self._letters.setdefault(part.subs(penalty, _C), letter + primes)
        return sp.Symbol(name + penalty.name.removeprefix("c"))


def _inline(expr: sp.Expr) -> str:
    """With a slash, since a stacked fraction is too small to read in a label."""
    top, bottom = sp.fraction(expr)
    if bottom == 1:
        return sp.latex(expr, ln_notation=True)
    above = f"({sp.latex(top)})" if top.is_Add else sp.latex(top)
    return f"{above}/{sp.latex(bottom)}" if bottom.is_Atom else f"{above}/({sp.latex(bottom)})"
