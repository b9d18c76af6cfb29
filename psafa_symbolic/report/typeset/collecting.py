"""Common factors, taken out as a mathematician would: 1 - c(1 - θ_d), and x(1 + 5/(48√D))."""

from collections import Counter, defaultdict

import sympy as sp

from ...algebra.walk import is_small
from ...symbols import D
from .abbreviations import ENTERED, Abbreviations
from .blocks import Terms
from .ordering import flat_factors, is_count, is_negative
from .survey import rebuilt

SHORTER = 0.9  # brackets round a run of terms must save a tenth of its length
_MOST_TERMS = 12
_MOST_PARTS = 400

Run = list[tuple[sp.Expr, sp.Expr]]  # neighbouring terms, each with its ratio to the first


def collected(expr: sp.Basic) -> sp.Basic:
    """An equal expression, in which short sums are collected and (1/x)^D is x^-D."""
    done: dict[int, sp.Basic] = {}

    def visit(each: sp.Basic) -> sp.Basic:
        if not isinstance(each, ENTERED):
            return each
        if id(each) not in done:
            new = rebuilt(each, [visit(x) for x in each.args])
            # A factor that was taken out may cancel with a neighbour.
            if (
                new is not each
                and (new.is_Mul or (new.is_Pow and new.exp.is_Integer))
                and is_small(new, _MOST_PARTS)
            ):
                new = new.func(*new.args)
            done[id(each)] = _tidied(new)
        return done[id(each)]

    return visit(expr)


def _tidied(expr: sp.Basic) -> sp.Basic:
    if expr.is_Add and len(expr.args) <= _MOST_TERMS and is_small(expr, _MOST_PARTS):
        return _collected_sum(expr)
    # With any other exponent, a negative base would change the value.
    if expr.is_Pow and expr.exp.is_integer and not expr.exp.is_Number and is_small(expr, _MOST_PARTS):
        top, bottom = sp.fraction(expr.base)
        if top == 1 and bottom != 1:
            return sp.Pow(bottom, -expr.exp, evaluate=False)
    return expr


def _collected_sum(expr: sp.Expr) -> sp.Expr:
    """A polynomial keeps its powers: a factor is taken out only if its base has no other exponent."""
    terms = [flat_factors(term) for term in sp.Add.make_args(expr)]
    counts = Counter(x for factors in terms for x in set(factors) if not x.is_Number)
    bases = Counter(x.as_base_exp()[0] for x in counts)
    shared = [x for x, count in counts.items() if count > 1 and bases[x.as_base_exp()[0]] == 1]
    if not shared:
        return expr
    best = max(sp.ordered(shared), key=lambda x: (counts[x] - 1) * (1 + sp.count_ops(x)))
    inside = [Counter(factors) for factors in terms if best in factors]
    outside = [term for term, factors in zip(expr.args, terms, strict=True) if best not in factors]
    common = inside[0]
    for factors in inside:
        common = Counter({x: n for x, n in (common & factors).items() if not x.is_Number})
    content, rest = sp.Add(*(sp.Mul(*(factors - common).elements()) for factors in inside)).primitive()
    # What cancels here was written out on purpose, as a step of an argument.
    if len(sp.Add.make_args(rest)) != len(inside):
        return expr
    # 1 - θ, but d - 1: the positive one is a depth if there is one, and otherwise the number.
    lead = next((x for x in rest.args if is_count(x.as_coeff_Mul()[1])), rest.as_coeff_Add()[0])
    if (outside and is_negative(lead)) or all(map(is_negative, rest.args)):
        content, rest = -content, -rest
    product = sp.Mul(content, *common.elements(), _collected_sum(rest))
    if not outside:
        return product
    others = _collected_sum(sp.Add(*outside, evaluate=False))
    return sp.Add(*sp.Add.make_args(others), product, evaluate=False)


def in_runs(expansion: Terms, abbreviations: Abbreviations) -> tuple[list[Run], sp.Expr]:
    """The terms in runs that differ by simple factors, and the remainder, all abbreviated alike."""
    *terms, remainder = collected(abbreviations.rewrite(sp.Tuple(*expansion.terms, expansion.remainder))).args
    found: list[Run] = []
    for term in (x for x in terms if x != 0):
        if found and (ratio := _simple_ratio(term, found[-1][0][0])) is not None:
            found[-1].append((term, ratio))
        else:
            found.append([(term, sp.S.One)])
    return found, remainder


def _simple_ratio(term: sp.Expr, first: sp.Expr) -> sp.Expr | None:
    """A power of D times a rational function, which divides by nothing that could make `first` zero."""
    if not (is_small(term, _MOST_PARTS) and is_small(first, _MOST_PARTS)):
        return None
    above, below = _exponents(term), _exponents(first)
    factors = []
    for base in {*above, *below}:
        exponent = sp.expand(above[base] - below[base])
        if exponent == 0:
            continue
        if base == D or base.is_Rational:
            simple = exponent.is_Rational
        else:
            divides = exponent.is_negative and below[base].is_positive
            simple = exponent.is_Integer and not divides and not base.atoms(sp.Function, sp.NumberSymbol)
        if not simple:
            return None
        factors.append(base**exponent)
    # One by one, a number could be spread over a sum, depending on the order of the set.
    ratio = sp.Mul(*factors)
    return ratio if ratio.has(D) and not ratio.has(sp.Float) else None


def _exponents(term: sp.Expr) -> defaultdict[sp.Expr, sp.Expr]:
    found: defaultdict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
    for factor in flat_factors(term):
        base, exponent = factor.as_base_exp()
        found[base] += exponent
    return found
