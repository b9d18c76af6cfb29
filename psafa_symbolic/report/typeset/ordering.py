"""The order and the signs that a mathematician would choose. SymPy's own order evaluates numbers to sort."""

import sympy as sp

from ...algebra.walk import is_small
from ...symbols import theta

Power = tuple[sp.Expr, sp.Expr]


def is_negative(term: sp.Expr) -> bool:
    first = term.args[0] if term.is_Mul else term
    return bool(first.is_Number and first.is_extended_negative)


def is_count(x: sp.Basic) -> bool:
    return bool(x.is_Symbol and (x.is_integer or x.name in ("D", "d")))


def _label(expr: sp.Basic, depth: int = 3) -> str:
    if expr.is_Symbol:
        return str(expr.name)
    return " ".join(_label(x, depth - 1) for x in expr.args[:4]).strip() if depth else ""


def _degree(factor: sp.Expr) -> float:
    base, exponent = factor.args if factor.is_Pow else (factor, sp.S.One)
    if base.is_Atom and not base.is_Symbol and exponent.is_Number:
        return 0.0 if factor.is_Number else 0.01
    return float(exponent) if exponent.is_Rational else 1.0


def _precedence(term: sp.Expr) -> tuple[float, list[tuple[str, float]]]:
    factors = sorted((_label(x), -_degree(x)) for x in sp.Mul.make_args(term) if not x.is_Number)
    return sum(degree for _, degree in factors), factors


def ordered_terms(expr: sp.Add) -> list[sp.Expr]:
    """Falling degree, but never a minus sign first: D - 1 and 1 - 2c."""
    terms = sorted(expr.args, key=_precedence)
    first, last = terms[0], terms[-1]
    one_plus = len(terms) == 2 and last == 1 and first.is_Symbol and not is_count(first)
    if one_plus or (is_negative(first) and not is_negative(last)):
        terms.sort(key=lambda term: -_precedence(term)[0])
    lead = next((at for at, term in enumerate(terms) if not is_negative(term)), 0)
    return [terms[lead], *terms[:lead], *terms[lead + 1 :]]


_UNKNOWNS = ("tau", "K", "h", "pi")


def _rank(power: Power) -> tuple[int, str]:
    base, exponent = power
    if base.is_Number:
        return (0 if exponent.is_Integer else 1), ""
    if not exponent.is_Integer and not (base.is_NumberSymbol and exponent.is_Number):
        return 6, _label(base)
    if base.is_Indexed and base.base != theta:
        # An unknown of an equation stands after its coefficient.
        return (9 if base.base.name in _UNKNOWNS else 8), _label(base)
    if base is sp.E:
        return 2, "e"  # after π
    if base.is_Atom or base.is_Indexed:
        return (3 if base.is_Symbol else 4 if base.is_Indexed else 2), _label(base)
    return (5 if base.is_Add or isinstance(base, sp.gamma) else 7), _label(base)


def _can_turn(power: Power) -> bool:
    """Whether this is a whole power of a short difference, which may be written the other way round."""
    base, exponent = power
    if not (exponent.is_Integer and base.is_Add and len(base.args) == 2 and is_small(base, 7)):
        return False
    return sum(map(is_negative, base.args)) == 1 and not any(map(is_count, base.free_symbols))


def flat_factors(expr: sp.Expr) -> list[sp.Expr]:
    return [x for factor in expr.args for x in flat_factors(factor)] if expr.is_Mul else [expr]


def _under_one_root(powers: list[Power], half: sp.Expr) -> list[Power]:
    """√π √e as √(πe), which is equal because the factors are positive."""
    roots = [at for at, (base, x) in enumerate(powers) if x == half and base.is_Atom and base.is_positive]
    if len(roots) < 2:
        return powers
    joined = sp.Mul(*(powers[at][0] for at in roots)), half
    return [joined if at == roots[0] else x for at, x in enumerate(powers) if at not in roots[1:]]


def signed_powers(expr: sp.Expr) -> tuple[bool, list[Power]]:
    """Whether a product takes a minus sign, and its factors: -c/(c - 1) comes back as c/(1 - c)."""
    negative = False
    powers: list[Power] = []
    for factor in flat_factors(expr):
        if factor.is_Number and factor.is_extended_negative:
            negative, factor = not negative, -factor
        if factor.is_Rational:
            powers += [(sp.Integer(n), sp.Integer(e)) for n, e in ((factor.p, 1), (factor.q, -1)) if n != 1]
        elif isinstance(factor, sp.exp) and factor.exp in (sp.S.Half, -sp.S.Half):
            powers.append((sp.E, factor.exp))
        else:
            powers.append(factor.args if factor.is_Pow else (factor, sp.S.One))
    powers.sort(key=_rank)
    powers = _under_one_root(_under_one_root(powers, sp.S.Half), -sp.S.Half)
    spare = []
    for at, (base, exponent) in enumerate(powers):
        if _can_turn((base, exponent)):
            if (base + 1).is_Symbol:
                powers[at], negative = (-base, exponent), negative != bool(exponent % 2)
            elif exponent % 2 and base.as_coeff_Add()[0] <= 0:
                spare.append(at)
    if negative and spare:
        base, exponent = powers[spare[0]]
        powers[spare[0]], negative = (-base, exponent), False
    return negative, powers
