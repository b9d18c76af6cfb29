"""A reader for arithmetic expressions. `sympify` would run code, and misread beta, gamma, N and lambda."""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import NoReturn

import sympy as sp

from ...errors import InvalidInput
from ...symbols import D, d, theta

_LONGEST_TEXT = 5_000
_DEEPEST_NESTING = 40
LARGEST_BITS = 12_000
TOKEN = re.compile(
    r"\s*(?:(?P<number>(?:[0-9]+(?:_[0-9]+)*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<name>[^\W\d_]\w*)|(?P<sign>\*\*|[-+*/^(),%\[\]]))"
)
_SPELLINGS = str.maketrans({"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "²": "^2", "³": "^3"})
GREEK = {"λ": "lambda", "θ": "theta", "δ": "delta", "β": "beta", "γ": "gamma", "α": "alpha", "π": "pi"}
_NAMES = {"d": d, "D": D, "pi": sp.pi}
_NOT_NUMBERS = {"nan", "inf", "infinity", "oo", "zoo", "true", "false", "none"}
FUNCTIONS: dict[str, Callable[..., sp.Expr]] = {
    "sqrt": sp.sqrt,
    "log": sp.log,
    "ln": sp.log,
    "exp": sp.exp,
    "min": sp.Min,
    "max": sp.Max,
    "floor": sp.floor,
}


def parse(text: str) -> sp.Expr:
    """Read `text` as arithmetic. Every name but d, D, pi and the listed functions is a plain symbol."""
    return Parser(text).whole()


class Parser:
    token = TOKEN
    largest_degree = 64

    def __init__(self, text: str) -> None:
        self.text = text
        self.nesting = 0
        self.tokens: list[tuple[str, str]] = []
        if len(text) > _LONGEST_TEXT:
            self.fail(f"it is longer than {_LONGEST_TEXT} characters")
        rest, at = text.translate(_SPELLINGS).rstrip(), 0
        while at < len(rest):
            match = self.token.match(rest, at)
            if match is None or match.lastgroup is None:
                self.fail(f"{rest[at:].lstrip()[0]!r} has no meaning here")
            self.tokens.append((match.lastgroup, match[match.lastgroup]))
            at = match.end()
        self.tokens = [("end", ""), *reversed(self.tokens)]

    def fail(self, cause: str) -> NoReturn:
        shown = self.text if len(self.text) <= 60 else self.text[:57] + "..."
        raise InvalidInput(f"cannot read {shown!r}: {cause}")

    @property
    def next(self) -> str:
        return self.tokens[-1][1]

    def accept(self, *signs: str) -> str | None:
        return self.tokens.pop()[1] if self.next in signs else None

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            self.fail(f"{sign!r} is missing")

    def whole(self) -> sp.Expr:
        value = self.sum()
        if self.next == ",":
            self.fail("write a point for a decimal comma, 1_000 for a thousand, and a list in [ ]")
        if self.next:
            self.fail(f"{self.next!r} is unexpected; write products with *, and only real numbers")
        return value

    def checked(self, value: sp.Expr) -> sp.Expr:
        if value.has(sp.zoo, sp.nan, sp.oo, -sp.oo):
            self.fail("it divides by zero or is not finite")
        if value.has(sp.I) or value.is_real is False:
            self.fail("it is not real")
        if _degree(value) > self.largest_degree or bits_in(value) > LARGEST_BITS:
            self.fail("it is too large")
        return value

    def sum(self) -> sp.Expr:
        value = self.product()
        while sign := self.accept("+", "-"):
            value = self.checked(value + self.product() * (1 if sign == "+" else -1))
        return value

    def product(self) -> sp.Expr:
        after_number, divided = self.tokens[-1][0] == "number", False
        value = self.signed()
        while True:
            sign = self.accept("*", "/")
            if sign is None:
                if not self.factor_follows(after_number):
                    return value
                if divided:
                    self.fail("a product after / is ambiguous; add brackets, as in 1/(2d)")
            after_number, divided = self.tokens[-1][0] == "number", sign == "/"
            value = self.checked(value / self.signed() if divided else value * self.signed())

    def factor_follows(self, after_number: bool) -> bool:
        """With no sign before it, as in 2d, 2(d+1) and d ln(d)."""
        call = self.next.lower() in FUNCTIONS and self.tokens[-2][1] == "("
        return call or (after_number and self.next in ("d", "D", "("))

    def signed(self) -> sp.Expr:
        self.nesting += 1
        if self.nesting > _DEEPEST_NESTING:
            self.fail("it is nested too deeply")
        if sign := self.accept("+", "-"):
            value = self.signed() * (1 if sign == "+" else -1)
        else:
            value = self.primary()
            if self.accept("%"):
                value /= 100
            if self.accept("**", "^"):
                value = self.power(value, self.signed())
        self.nesting -= 1
        return value

    def power(self, base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
        """Bounds the size before SymPy works the power out."""
        if base == 0 and not exponent.is_number:
            self.fail("a power of 0 needs a number as its exponent")
        numbers = exponent.atoms(sp.Rational)
        tower = exponent.has(sp.exp) or any(not power.exp.is_Rational for power in exponent.atoms(sp.Pow))
        if base is sp.E and not exponent.has(sp.log):
            # SymPy never works out a power of e, so it may grow faster with the depth.
            size = sum(map(abs, numbers))
        else:
            size = sum(max(abs(number.p), number.q) for number in numbers) * max(bits_in(base), 1)
            tower = tower or _degree(exponent, (d, D)) > 1
        if tower or size > LARGEST_BITS or (exponent.is_number and abs(exponent) > LARGEST_BITS):
            self.fail("the power is too large")
        if base.is_negative and not exponent.is_integer:
            self.fail("it is not real")
        return self.checked(base**exponent)

    def primary(self) -> sp.Expr:
        kind, token = self.tokens.pop()
        if kind == "number":
            mantissa, _, exponent = token.lower().partition("e")
            if len(exponent) > 5 or len(mantissa) + abs(int(exponent or 0)) > LARGEST_BITS // 4:
                self.fail("the number has too many digits")
            return sp.Rational(Fraction(token))
        if kind == "name":
            return self.named(GREEK.get(token, token))
        if token != "(":
            self.fail(f"{token!r} is unexpected" if token else "a value is missing")
        value = self.sum()
        self.expect(")")
        return value

    def named(self, name: str) -> sp.Expr:
        if name.lower() in _NOT_NUMBERS:
            self.fail(f"{name} is not a finite number")
        if name == "theta" and self.accept("["):
            index = self.sum()
            self.expect("]")
            if not index.is_integer:
                self.fail("the index of theta must be a whole number")
            return theta[index]
        if not self.accept("("):
            return _NAMES.get(name, sp.Symbol(name))
        function = FUNCTIONS.get(name.lower())
        if function is None:
            self.fail(f"{name} is not one of the functions {', '.join(FUNCTIONS)}; write products with *")
        arguments = [self.sum()]
        while function in (sp.Min, sp.Max) and self.accept(","):
            arguments.append(self.sum())
        self.expect(")")
        return self.power(sp.E, *arguments) if function is sp.exp else self.checked(function(*arguments))


def bits_in(value: sp.Expr) -> int:
    return max((max(abs(n.p), n.q).bit_length() for n in value.atoms(sp.Rational)), default=0)


def _degree(value: sp.Basic, symbols: tuple[sp.Symbol, ...] | None = None) -> int:
    """A bound on the degree of `value` once it is multiplied out, in `symbols` or in all its atoms."""
    if value.is_Atom:
        return int(not value.is_Rational if symbols is None else value in symbols)
    if value.is_Pow and value.exp.is_Rational:
        return _degree(value.base, symbols) * max(1, abs(value.exp.p) // value.exp.q)
    degrees = [_degree(argument, symbols) for argument in value.args]
    return sum(degrees) if value.is_Mul else max(degrees)
