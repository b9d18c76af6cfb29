"""Proofs that a formula is our closed form, or a constant times it.

Either their difference is zero in normal form, or it obeys a linear recurrence in D and starts with zeros.
The recurrence is built one order at a time: N(D + 1) - λ(D) N(D), with a rational λ, lacks the top monomial
of N. All this is for generic values of the symbols. It extends by continuity to wherever both sides are
defined, since at a whole depth the true value is a rational function of the rules' probabilities.
"""

import math
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import sympy as sp
from flint import fmpq

from ..algebra.ratio import Element
from ..algebra.special.cases import away_from_points
from ..algebra.special.substitution import substituted
from ..errors import LimitExceeded, Undecided
from ..model.reading.formulas import with_own_indices
from ..symbols import D
from .counterexamples import Search, points
from .normal_form import NormalForm
from .question import Question

_HIGHEST_ORDER = 8
_MOST_TERMS = 1_000
_TELLING_DEPTH = 12
_DEEPEST_START = {True: 200, False: 12}  # by whether there are only numbers
_GIVES_UP = (Undecided, LimitExceeded, ZeroDivisionError)


class Identity(NamedTuple):
    """formula = factor · quantity at each depth from `start` on. `order` is that of the recurrence used."""

    factor: sp.Expr
    start: int
    order: int


def identity(question: Question) -> Identity | None:
    """None if no proof is found."""
    if question.last_depth is not None:
        return Identity(sp.S.One, _first_equal(question, sp.S.One, question.last_depth + 1), 0)
    if question.closed_form is None:
        return None
    if question.formula == question.closed_form:
        return Identity(sp.S.One, 1, 0)
    generic = question.closed_form
    for symbol in question.domain.symbols:
        generic = away_from_points(generic, symbol)
    with suppress(*_GIVES_UP):
        normal = NormalForm()
        ours, typed = normal(generic), normal(question.formula)
        if typed != 0 and ours != 0 and not normal.counters(ratio := typed / ours):
            factor = normal.field.expr(ratio)
            return Identity(factor, _first_equal(question, factor, max(normal.least[D], 1)), 0)
        if Search(question).counterexample(islice(points(question, {}), 1), [_TELLING_DEPTH]):
            return None  # the search for a recurrence is longest when there is nothing to prove
        order = _recurrence_order(normal, typed - ours)
        start = max(normal.least[D], 1)
        if order is not None and (first := _first_equal(question, sp.S.One, start + order)) <= start:
            return Identity(sp.S.One, first, order)
    return None


def _first_equal(question: Question, factor: sp.Expr, end: int) -> int:
    """The least depth from which, up to just before `end`, the two are shown exactly to agree."""
    numeric = not (question.domain.symbols or question.has_generic_schedule)
    with suppress(*_GIVES_UP):
        while 1 < end <= _DEEPEST_START[numeric]:
            typed = substituted(with_own_indices(question.formula), {D: sp.Integer(end - 1)})
            normal = NormalForm()
            if normal(typed) != normal(factor) * normal(question.exact(end - 1)):
                break
            end -= 1
    return end


def _recurrence_order(normal: NormalForm, difference: Element) -> int | None:
    """The order of a recurrence that it obeys, and that gives its next value from `normal.least` on."""
    field = normal.field
    rest = field.numerator(difference)
    for order in range(_HIGHEST_ORDER + 1):
        if rest == 0:
            return order
        if len(field.parts(rest)[0]) > _MOST_TERMS or any(x.has(sp.hyper) for x in field.atoms_of(rest)):
            break
        ahead = _next_depth(normal, rest)
        scale = field.denominator(ahead)
        if not _never_vanishes(normal, scale):
            break
        top, top_ahead = (_top_coefficient(normal, x * scale) for x in (rest, ahead))
        rest = field.numerator(ahead - top_ahead / normal.nonzero(top) * rest)
    return None


def _is_sequence(atom: sp.Expr) -> bool:
    """A generic θ_D counts with D among the coefficients."""
    return atom.has(D) and atom != D and not atom.is_Indexed


def _never_vanishes(normal: NormalForm, element: Element) -> bool:
    """From `normal.least` on: its factors are polynomials in D, powers, or values of Γ."""
    normal.nonzero(element)
    for factor, _ in normal.field.factors(element)[1]:
        atoms = normal.field.atoms_of(factor)
        is_term = isinstance(normal.field.expr(factor), sp.gamma | sp.Product) or (
            len(factor.parts[0]) == 1 and atoms[0].is_Pow and not atoms[0].base.has(D)
        )
        if any(map(_is_sequence, atoms)) and not is_term:
            return False
    return True


def _next_depth(normal: NormalForm, polynomial: Element) -> Element:
    field = normal.field
    atoms = field.atoms_of(polynomial)
    moved = {
        field.atoms.index(x): normal(with_own_indices(x).xreplace({D: D + 1})) if x.has(D) else field.atom(x)
        for x in atoms
    }
    terms = field.parts(polynomial)[0].terms()
    return sum((math.prod((x ** int(k[at]) for at, x in moved.items()), start=a) for k, a in terms), fmpq(0))


def _top_coefficient(normal: NormalForm, polynomial: Element) -> Element:
    """Sums come first, the outermost before the others, since a step in D adds lower terms to them."""
    atoms = filter(_is_sequence, normal.field.atoms_of(polynomial)[::-1])
    for atom in sorted(atoms, key=lambda x: not isinstance(x, sp.Sum)):
        polynomial = normal.field.coefficients(polynomial, atom)[-1]
    return polynomial
