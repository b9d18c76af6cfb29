"""One Piecewise from the values on the parts of a domain, without the conditions that make no difference."""

from collections.abc import Sequence
from dataclasses import replace
from operator import and_, le

import sympy as sp

from ..algebra.reals import ANY, NEGATIVE, POSITIVE, ZERO, Signs
from ..model.domain import Domain, Fact

Case = tuple[Domain, sp.Expr]
Pattern = tuple[Signs, ...]  # the signs that each polynomial of a split may have


def piecewise(whole: Domain, cases: Sequence[Case]) -> sp.Expr:
    """The parts must cover `whole`. The conditions exclude each other, and state what `whole` assumes."""
    groups: dict[sp.Expr, list[Domain]] = {}
    for part, value in sorted(cases, key=lambda case: len(case[0].values)):
        known = (x for x, parts in groups.items() if _extends_to(whole, x, parts, (part, value)))
        groups.setdefault(next(known, value), []).append(part)
    splits = {str(x.parts): x for part, _ in cases for x, _ in part.assumed[len(whole.assumed) :]}

    def pattern(part: Domain) -> Pattern:
        return tuple(
            part.possible(x).intersection(*(signs for own, signs in part.assumed if own == x))
            for x in splits.values()
        )

    def condition(region: Pattern) -> sp.Basic:
        facts = (Fact(x, signs) for x, signs in zip(splits.values(), region, strict=True) if signs != ANY)
        return replace(whole, assumed=(*whole.assumed, *facts)).condition

    patterns, pairs = {value: list(map(pattern, parts)) for value, parts in groups.items()}, []
    for value, own in patterns.items():
        others = [x for other, each in patterns.items() if other != value for x in each]
        pairs.append((value, sp.Or(*map(condition, _regions(own, others)))))
    return sp.Piecewise(*pairs)


def _extends_to(whole: Domain, general: sp.Expr, parts: list[Domain], case: Case) -> bool:
    """Whether a case lies on the edge of some part, and the formula of that part gives its value."""
    edge, value = case
    if not edge.values or sp.oo in (general, value):
        return False
    above, below = (edge(x.xreplace(edge.values)) for x in _fraction(whole, general))
    closures = ([Fact(x, signs | ZERO) for x, signs in part.assumed] for part in parts)
    return (
        above == below * edge(value)
        and edge.holds(below, POSITIVE | NEGATIVE)
        and any(edge.allows(*closure) for closure in closures)
    )


def _fraction(whole: Domain, value: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
    """0/0 unless it is rational in the symbols, since a function may have no value on an edge."""
    field, element = whole.field, whole(value)
    if any(atom.free_symbols and not atom.is_Symbol for atom in field.atoms_of(element)):
        return sp.S.Zero, sp.S.Zero
    return field.expr(field.numerator(element)), field.expr(field.denominator(element))


def _regions(own: list[Pattern], others: list[Pattern]) -> list[Pattern]:
    """Wide patterns that cover these and meet no other. The least telling signs are dropped first."""
    use = [sum(not mine[k] & other[k] for mine in own for other in others) for k in range(len(own[0]))]
    found: list[Pattern] = []
    for pattern in own:
        if any(_lies_in(pattern, region) for region in found):
            continue
        for k in sorted(range(len(pattern)), key=use.__getitem__):
            for looser in (ANY, pattern[k] | ZERO):
                trial = (*pattern[:k], looser, *pattern[k + 1 :])
                if not any(all(map(and_, trial, other)) for other in others):
                    pattern = trial
                    break
        found = [*(region for region in found if not _lies_in(region, pattern)), pattern]
    return found


def _lies_in(pattern: Pattern, region: Pattern) -> bool:
    return all(map(le, pattern, region))
