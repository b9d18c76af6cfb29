"""A reader for formulas in D as papers print them: with sums, products, Γ, and definitions after "where"."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import sympy as sp

from ...algebra.special.formula import plain
from ...algebra.special.functions import harmonic, hyper, safe_gamma, safe_power
from ...errors import InvalidInput
from ...symbols import D, theta
from .expressions import FUNCTIONS, GREEK, LARGEST_BITS, TOKEN, Parser, bits_in
from .values import read_value

_MOST_NAMES_READ = 5_000  # a definition is read again at each use
_CONSTANTS = {"D": D, "pi": sp.pi, "e": sp.E, "gamma": sp.EulerGamma, "EulerGamma": sp.EulerGamma}
_RANGES = {"sum": sp.Sum, "product": sp.Product}
_SPECIAL: dict[str, tuple[int, Callable[..., sp.Expr]]] = {
    "gamma": (1, safe_gamma),
    "factorial": (1, lambda n: safe_gamma(n + 1)),
    "rf": (2, lambda x, n: sp.rf(x, n, evaluate=False)),
    "binomial": (2, lambda x, n: sp.binomial(x, n, evaluate=False)),
    "harmonic": (1, harmonic),
    "hyp2f1": (4, lambda a, b, c, z: hyper((a, b), (c,), z)),
    "hyp1f1": (3, lambda a, c, z: hyper((a,), (c,), z)),
}
_OTHER_SPELLINGS = {"Γ": "gamma", "H": "harmonic", "Σ": "sum", "Π": "product", "prod": "product"}


class _Definition(NamedTuple):
    parameters: list[str]
    tokens: list[tuple[str, str]]


def read_formula(value: Any, names: Mapping[str, sp.Expr]) -> sp.Expr:
    """A formula in D, theta[k] and `names`, each of which is replaced by its value."""
    if isinstance(value, str):
        return _FormulaParser(value, names).whole()
    if not isinstance(value, sp.Expr):
        return read_value(value, "the formula")
    formula = plain(value)
    # A case may be infinite, as a sojourn is with no penalty.
    endless = {} if formula is sp.oo or not formula.has(sp.Piecewise) else {sp.oo: sp.Dummy()}
    formula = read_value(formula.xreplace(endless), "the formula")
    formula = with_own_indices(formula.xreplace({x: key for key, x in endless.items()}))
    known = {**names, "D": D, "theta": theta.label}
    symbols = [x for x in formula.free_symbols if x.is_Symbol]
    for name in sorted({x.name for x in symbols} - set(known)):
        raise InvalidInput(f"in the formula, {_unknown(name, names)}")
    return formula.xreplace({x: known[x.name] for x in symbols})


def with_own_indices(expr: sp.Expr) -> sp.Expr:
    """With one range to each sum and product, over an index that occurs nowhere else."""
    if not expr.has(sp.Sum, sp.Product):
        return expr
    if not isinstance(expr, sp.Sum | sp.Product):
        return expr.func(*map(with_own_indices, expr.args))
    *inner, (index, first, last) = expr.limits
    body, own = expr.func(expr.function, *inner) if inner else expr.function, sp.Dummy("k", integer=True)
    return over_range(expr.func, with_own_indices(body).xreplace({index: own}), own, first, last)


def over_range(kind: type, body: sp.Expr, index: sp.Symbol, first: sp.Expr, last: sp.Expr) -> sp.Expr:
    """A `Sum` or a `Product` as it stands. SymPy would merge it with one inside, and move its cases out."""
    found = sp.Expr.__new__(kind, body, sp.Tuple(index, first, last))
    found.is_commutative = True
    return found


def _unknown(name: str, names: Mapping[str, sp.Expr]) -> str:
    return (
        f"{name} has no value; use D, theta[k] or {', '.join(names)}, or define it as in 'where b = c/(1-c)'"
    )


class _FormulaParser(Parser):
    token = re.compile(TOKEN.pattern.replace("[-+*/^(),%", "[-+*/^(),%!=;"))
    largest_degree = 200

    def __init__(self, text: str, names: Mapping[str, sp.Expr]) -> None:
        super().__init__(text)
        self.given, self.names_read = names, 0
        self.scope: dict[str, sp.Expr | _Definition] = {**_CONSTANTS, **names}
        if ("name", "where") in self.tokens:
            at = self.tokens.index(("name", "where"))
            formula, self.tokens = self.tokens[at + 1 :], self.tokens[:at]
            self.define()
            while self.accept(",", ";"):
                self.define()
            self.tokens += formula[formula[:1] == [("sign", ",")] :]

    def name(self, what: str) -> str:
        if self.tokens[-1][0] != "name" or self.next == "D":
            self.fail(f"{what} must be a name other than D")
        token = self.tokens.pop()[1]
        return GREEK.get(token, token)

    def until_comma(self) -> list[tuple[str, str]]:
        """Takes the tokens up to a comma outside brackets."""
        taken, depth = [], 0
        while self.next and (depth > 0 or self.next not in (",", ";", ")")):
            depth += (self.next in "([") - (self.next in ")]")
            taken.append(self.tokens.pop())
        return [("end", ""), *reversed(taken)]

    def define(self) -> None:
        name = self.name("what is defined")
        parameters: list[str] = []
        while self.accept("," if parameters else "("):
            parameters.append(self.name("a parameter"))
        if parameters:
            self.expect(")")
        self.expect("=")
        self.scope[name] = _Definition(parameters, self.until_comma())
        if self.next == ")":
            self.fail("')' is unexpected")

    def within(self, tokens: list[tuple[str, str]], values: Mapping[str, sp.Expr]) -> sp.Expr:
        outer = self.tokens, self.scope
        self.tokens, self.scope = list(tokens), {**self.scope, **values}
        value = self.whole()
        self.tokens, self.scope = outer
        return value

    def factor_follows(self, after_number: bool) -> bool:
        return self.tokens[-1][0] == "name" or self.next == "("

    def primary(self) -> sp.Expr:
        value = super().primary()
        if self.accept("!"):
            value = self.checked(safe_gamma(value + 1))
        return value

    def power(self, base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        """An exponent such as c/(1 - c) may have many digits, so only its size is bounded."""
        size = sum(map(abs, exponent.atoms(sp.Rational))) * max(bits_in(base), 1)
        if size > LARGEST_BITS or (exponent.is_number and abs(exponent) > LARGEST_BITS):
            self.fail("the power is too large")
        return self.checked(base**exponent if exponent.is_Integer else safe_power(base, exponent))

    def arguments(self, name: str, count: int) -> list[sp.Expr]:
        found = [self.sum()]
        while self.accept(","):
            found.append(self.sum())
        self.expect(")")
        if len(found) != count:
            self.fail(f"{name} takes {count} value{'s' * (count > 1)}, not {len(found)}")
        return found

    def named(self, name: str) -> sp.Expr:
        self.names_read += 1
        if self.names_read > _MOST_NAMES_READ:
            self.fail("it is too large")
        meaning, function = self.scope.get(name), _OTHER_SPELLINGS.get(name, name.lower())
        if isinstance(meaning, _Definition):
            if not meaning.parameters:
                return self.within(meaning.tokens, {})
            self.expect("(")
            values = self.arguments(name, len(meaning.parameters))
            return self.within(meaning.tokens, dict(zip(meaning.parameters, values, strict=True)))
        if function in _RANGES and self.accept("("):
            return self.ranged(function)
        if function in _SPECIAL and self.accept("("):
            count, make = _SPECIAL[function]
            return self.checked(make(*self.arguments(name, count)))
        if (function in FUNCTIONS and self.next == "(") or (name == "theta" and self.next == "["):
            return super().named(name)
        if meaning is None and self.next == "(":
            self.fail(f"{name} is not one of the functions {', '.join([*_RANGES, *_SPECIAL, *FUNCTIONS])}")
        if meaning is None:
            self.fail(_unknown(name, self.given))
        return meaning

    def ranged(self, kind: str) -> sp.Expr:
        body = self.until_comma()
        if not self.accept(","):
            self.fail(f"write a {kind} with its index and both ends, as in {kind}(1/k, k, 1, D)")
        name = self.name(f"the index of a {kind}")
        self.expect(",")
        ends, index = self.arguments(f"the range of a {kind}", 2), sp.Dummy(name, integer=True)
        if not all(end.is_integer for end in ends):
            self.fail(f"the ends of a {kind} must be whole numbers")
        return over_range(_RANGES[kind], self.within(body, {name: index}), index, *ends)
