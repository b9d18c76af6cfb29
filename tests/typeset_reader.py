"""Reads LaTeX back as a reader of the paper would, to check that a printed formula has the right value.

It shares no code with the printer. Every letter stands for a number, or for its definition on the page.
"""

import re

import mpmath

_LAYOUT = r"\\(?:left|right|displaystyle|qquad)(?![a-z])|\\[,!]|\\tag\{.*?\}|&|\{\}"
_TOKEN = re.compile(r"_\{\d\}F_\{\d\}|\\[A-Za-z]+|\d+(?:\.\d+)?|\S")
_ENDS = {"+", "-", ")", "}", ",", ";", "/", None}


def definitions(latex):
    """The right side of each equation in a fragment, by its left side."""
    statements = [x[1:-1] if x[0] == "{" else x for x in re.findall(r"\$(.*?)\$", latex)]
    for found in re.findall(r"\\\[(.*?)\\\]|\\begin\{(?:align|equation)\*\}(.*?)\\end", latex, re.DOTALL):
        joined = re.sub(r"\\backslash \\\\\s*& \\qquad ", "", "".join(found))
        statements += re.sub(r"\\\\\s*& \\qquad", " ", joined).split("\\\\")
    sides = [re.sub(_LAYOUT, " ", x).rstrip(" \n,.").split("=", 1) for x in statements]
    names = [re.sub(r"\(.*|[\s{}]", "", left) for left, _ in sides]
    assert len(set(names)) == len(names), "something is defined twice"
    return {name: _TOKEN.findall(right) for name, (_, right) in zip(names, sides, strict=True)}


def value_of(name, latex, values):
    return _Reader([], definitions(latex), {r"\pi": mpmath.pi, r"\gamma": mpmath.euler, **values}).look_up(
        name
    )


class _Reader:
    def __init__(self, tokens, defined, values):
        self.tokens, self.defined, self.values = list(tokens), defined, values

    def look_up(self, name):
        if name not in self.values:
            reader = _Reader(self.defined[name], self.defined, self.values)
            self.values[name] = reader.sum()
            assert not reader.tokens
        return self.values[name]

    def peek(self):
        return self.tokens[0] if self.tokens else None

    def take(self, *expected):
        return self.tokens.pop(0) if not expected or self.peek() in expected else None

    def sum(self):
        total = 0 if self.peek() == "-" else self.term()
        while sign := self.take("+", "-"):
            total += self.term() if sign == "+" else -self.term()
        return total

    def term(self):
        product = self.factor()
        while self.peek() not in _ENDS:
            self.take(r"\times", r"\cdot")
            product *= self.factor()
        if self.take("/"):
            product /= self.factor()
            assert self.peek() in _ENDS - {"/"}, "a/bc can be read in two ways"
        return product

    def factor(self):
        value = self.atom()
        if self.take("_"):
            value = mpmath.rf(value, self.atom())
        elif self.take("!"):
            value = mpmath.factorial(value)
        return value ** self.atom() if self.take("^") else value

    def arguments(self):
        assert self.take("(")
        rows = [[self.sum()]]
        while separator := self.take(",", ";"):
            rows += [[]] * (separator == ";")
            rows[-1].append(self.sum())
        assert self.take(")")
        return rows

    def atom(self):
        token = self.take()
        if token in "({":
            value = self.sum()
            assert self.take(")" if token == "(" else "}")
            return value
        if token[0].isdigit():
            return mpmath.mpf(token)
        if token.startswith("_{"):
            upper, lower, (z,) = self.arguments()
            return mpmath.hyper(upper, lower, z)
        if token == r"\frac":
            return self.atom() / self.atom()
        if token in (r"\sum", r"\prod"):
            return self.large_operator(mpmath.fsum if token == r"\sum" else mpmath.fprod)
        if token == "H":
            assert self.take("_")
            return mpmath.harmonic(self.atom())
        functions = {r"\ln": mpmath.log, r"\Gamma": mpmath.gamma, r"\sqrt": mpmath.sqrt}
        if token in functions:
            return functions[token](self.atom())
        return mpmath.e if token == "e" else self.name(token)

    def name(self, token):
        if self.take("_"):
            braced = self.take("{")
            token += "_" + self.take()
            assert not braced or self.take("}")
        if token in self.defined and "k" in self.defined[token]:
            assert self.arguments() == [[self.values["k"]]], "a name must show the index that it depends on"
        return self.look_up(token)

    def large_operator(self, combine):
        _, _, index, _ = (self.take() for _ in range(4))
        low, _, _, high = self.sum(), self.take("}"), self.take("^"), self.atom()
        # An empty range still has a body to pass over, so one more term is read and dropped.
        readers = [
            _Reader(self.tokens, self.defined, {**self.values, index: mpmath.mpf(n)})
            for n in range(int(low), int(high) + 2)
        ]
        terms = [reader.term() for reader in readers]
        self.tokens = readers[-1].tokens
        return combine(terms[:-1])
