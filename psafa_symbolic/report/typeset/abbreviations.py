"""The paper's b = c/(1 - c) and g = c/(1 - 2c), in exponents and in the arguments of special functions."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import sympy as sp

from ...algebra.special.functions import GammaU, RisingRatio
from ...algebra.walk import is_small
from .blocks import Block, Blocks, Equation, Math
from .characters import spell, split_name
from .survey import Survey, parts, rebuilt

# An abbreviation is x/(1 - kx), and is known by x and k.
Key = tuple[sp.Symbol, int]
_LETTERS = {1: "bsw", 2: "ghy"}
_SPECIAL = (RisingRatio, GammaU, sp.hyper, sp.gamma, sp.harmonic, sp.rf, sp.binomial, sp.polygamma, sp.exp)
ENTERED = (sp.Add, sp.Mul, sp.Pow, sp.Function, sp.Tuple, sp.Sum, sp.Product, sp.Rel)
_STAND_IN = sp.Dummy("t")


def meaning(key: Key) -> sp.Expr:
    x, k = key
    return x / (1 - k * x)


class Abbreviations:
    """The abbreviations of one section."""

    def __init__(self, blocks: Blocks, survey: Survey) -> None:
        self._bound = survey.bound
        lefts = [x.left.text for x in blocks if isinstance(x, Equation) and isinstance(x.left, Math)]
        self._taken = {spell(name) for name in (*survey.names, *lefts)}
        self._symbols: dict[Key, sp.Symbol] = {}
        for key, symbol in filter(None, map(_definition, blocks)):
            if symbol not in self._symbols.values():
                self._symbols.setdefault(key, symbol)
        self._stated: set[Key] = set()
        self._used: set[Key] = set()

    def notice(self, block: Block) -> None:
        """Take note if `block` is itself a definition."""
        if (found := _definition(block)) and self._symbols.get(found[0]) == found[1]:
            self._stated.add(found[0])

    def definitions(self) -> list[tuple[sp.Symbol, sp.Expr]]:
        """What has been used and not yet stated."""
        keys = sorted(self._used - self._stated, key=lambda key: (key[1], key[0].name))
        self._stated |= self._used
        return [(self._symbols[key], meaning(key)) for key in keys]

    def rewrite(self, expr: sp.Basic, known: Iterable[sp.Symbol] = ()) -> sp.Basic:
        """The penalties are those `known`, and any symbol that an exponent or an argument treats as one."""
        every = parts([expr])
        penalties = set(known) | {
            x
            for each in every
            for argument in _arguments(each)
            for piece in _rational_pieces(argument)
            for x in piece.free_symbols - self._bound
            if x.is_Symbol and not x.is_integer and _has_pole(piece, x) and _best(piece, x)
        }
        if not penalties:
            return expr
        order = sorted(penalties, key=lambda x: x.name)
        done: dict[tuple[int, bool], sp.Basic] = {}

        def visit(each: sp.Basic, inside: bool) -> sp.Basic:
            if (id(each), inside) not in done:
                done[id(each), inside] = changed(each, inside)
            return done[id(each), inside]

        def changed(each: sp.Basic, inside: bool) -> sp.Basic:
            if inside and _is_rational(each):
                return self._shortened(each, order)
            if not isinstance(each, ENTERED):
                return each
            if inside and (each.is_Add or each.is_Mul):
                piece = _rational_part(each)
                if (short := self._shortened(piece, order)) is not piece:
                    return each.func(short, *(visit(x, True) for x in each.args if not _is_rational(x)))
            opens = isinstance(each, (*_SPECIAL, sp.log)) or (each.is_Pow and not each.exp.is_Rational)
            stays = inside and isinstance(each, sp.Add | sp.Mul | sp.Tuple)
            return rebuilt(each, [visit(x, opens or stays) for x in each.args])

        return visit(expr, False)

    def _shortened(self, piece: sp.Expr, penalties: list[sp.Symbol]) -> sp.Expr:
        for x in penalties:
            if piece.has(x) and (found := _best(piece, x)) and (symbol := self._symbol((x, found[0]))):
                self._used.add((x, found[0]))
                piece = found[1].xreplace({_STAND_IN: symbol})
        return piece

    def _symbol(self, key: Key) -> sp.Symbol | None:
        if key not in self._symbols:
            x, k = key
            index = (split_name(x.name) or ("", ""))[1]
            own = [x.name] if x.name != "c" and x.name.isascii() and x.name.isalnum() else []
            names = [f"{letter}_{each}".rstrip("_") for letter in _LETTERS[k] for each in (index, *own)]
            name = next((name for name in names if spell(name) not in self._taken), None)
            if name is None:
                return None
            self._taken.add(spell(name))
            self._symbols[key] = sp.Symbol(name)
        return self._symbols[key]


def _definition(block: Block) -> tuple[Key, sp.Symbol] | None:
    if not (isinstance(block, Equation) and block.relation == "=" and isinstance(block.left, sp.Symbol)):
        return None
    right, letter = block.right, (split_name(block.left.name) or "?")[0]
    if letter not in ("b", "g") or not (isinstance(right, sp.Expr) and _is_rational(right)):
        return None
    keys = [(x, 1 if letter == "b" else 2) for x in right.free_symbols]
    return next(((key, block.left) for key in keys if sp.cancel(right - meaning(key)) == 0), None)


def _arguments(expr: sp.Basic) -> tuple[sp.Basic, ...]:
    return expr.args[1:] if expr.is_Pow else expr.args if isinstance(expr, _SPECIAL) else ()


def _is_rational(expr: sp.Basic) -> bool:
    """Whether `expr` is an exact rational function, small enough to cancel at once."""
    return is_small(expr, 80) and all(
        isinstance(x, sp.Symbol | sp.Rational | sp.Add | sp.Mul)
        or (x.is_Pow and x.exp.is_Integer and abs(x.exp) <= 3)
        for x in sp.preorder_traversal(expr)
    )


def _rational_part(expr: sp.Add | sp.Mul) -> sp.Expr:
    part = expr.func(*filter(_is_rational, expr.args))
    # Too large to rewrite: a number stands in, which no abbreviation changes.
    return part if _is_rational(part) else sp.S.One


def _rational_pieces(expr: sp.Basic) -> Iterator[sp.Expr]:
    if _is_rational(expr):
        yield expr
    elif isinstance(expr, sp.Add | sp.Mul | sp.Tuple) and is_small(expr, 400):
        if not isinstance(expr, sp.Tuple):
            yield _rational_part(expr)
        for x in expr.args:
            yield from _rational_pieces(x)


def _has_pole(piece: sp.Expr, x: sp.Symbol) -> bool:
    divisors = [power.base for power in piece.atoms(sp.Pow) if power.exp < 0]
    return any(base.subs(x, at).expand() == 0 for base in divisors for at in (1, sp.S.Half))


@lru_cache(maxsize=1024)
def _best(piece: sp.Expr, x: sp.Symbol) -> tuple[int, sp.Expr] | None:
    """k, and `piece` in powers of x/(1 - kx), if that is simpler."""
    found = []
    for k in _LETTERS:
        top, bottom = sp.fraction(sp.cancel(piece.xreplace({x: _STAND_IN / (1 + k * _STAND_IN)})))
        divisor = sp.Poly(bottom, _STAND_IN)
        if divisor.is_monomial:
            lead, low = divisor.LC(), divisor.degree()
            terms = sp.Poly(top, _STAND_IN).terms()
            short = sp.Add(*(sp.factor(a / lead) * _STAND_IN ** (n - low) for (n,), a in terms))
            if sp.count_ops(short) < sp.count_ops(piece):
                found.append((low, k, short))
    return min(found)[1:] if found else None
