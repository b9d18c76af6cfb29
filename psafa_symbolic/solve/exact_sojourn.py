"""The exact sojourn at a whole depth: a number, a reduced rational function, or a nested one."""

import math
from functools import cached_property
from typing import Any

import sympy as sp
from flint import fmpq, fmpz

from .. import limits
from ..algebra.field import Field, FieldEvaluator
from ..algebra.ratio import Element, quotient
from ..algebra.special.functions import RisingRatio
from ..markov.branch import branch_sojourn
from ..markov.transitions import Chain, Numbers, build_chain
from ..model.design import Design
from ..model.environment import Environment
from ..model.rules import Rules
from ..recurrence.ladder_stepping import require_one_trap
from ..recurrence.nested import Nested
from ..recurrence.recurrence import Recurrence, simple_recurrence_of
from ..recurrence.transfer import Steps
from ..symbols import D, d
from .rising import rising_ratio
from .sojourn import formula_at_depth

_EXPANDED_TERMS = 1_500
_BY_FORMULA = 300
USE_DIGITS = "use digits= (--digits), or a symbolic depth D"


class Plan:
    """How large the exact result for one branch is, and so which form it takes."""

    def __init__(self, recurrence: Recurrence, field: Field, penalty: sp.Expr, depth: int) -> None:
        self.recurrence, self.field, self.depth = recurrence, field, depth
        self.steps = Steps(recurrence, field, field(penalty), depth)

    @cached_property
    def atoms(self) -> int:
        """How many symbols and irrational numbers the rates hold; one a depth counts as D of them."""
        steps, field = self.steps, self.field
        atoms = set(field.atoms_of(*map(steps.evaluator, self.recurrence.inner.each()), *steps.last)) - {d}
        varying = {atom for atom in atoms if atom.has(d)}
        if self.recurrence.listed is not None:
            entries = map(steps.evaluator, self.recurrence.listed[: self.depth])
            return len(atoms - varying | set(field.atoms_of(*entries)))
        sampled = (field.atoms_of(*steps.inner(k)) for k in range(1, min(self.depth, 8)))
        return len(atoms - varying) + (self.depth if varying and set().union(*sampled) - atoms else 0)

    @property
    def terms(self) -> float:
        if self.atoms >= self.depth:
            return 2.0 ** min(self.atoms, 900) * self.depth / 2
        return math.comb(min(self.depth, 10**6) + min(self.atoms, 40), min(self.atoms, 40))

    @property
    def is_nested(self) -> bool:
        plain = self.recurrence.is_plain and self.recurrence.entry == "first"
        return plain and self.depth <= limits.NESTED_DEPTH and self.terms > _EXPANDED_TERMS

    def require_room(self) -> None:
        if self.atoms:
            limits.require(self.depth, limits.SYMBOLIC_DEPTH, "depth of a rational function", USE_DIGITS)
            remedy = f"use a depth up to {limits.NESTED_DEPTH}, where the result is nested, or {USE_DIGITS}"
            limits.require(self.terms, limits.POLYNOMIAL_TERMS, "terms of an exact result", remedy)
        # The size of a deep step, times the depth, bounds the size of the product.
        row = self.steps.inner(max(1, min(self.depth - 1, 10**5)))
        sizes = [x.height_bits() for entry in row for x in self.field.parts(entry)[0].coeffs()]
        bits = self.depth * max(sizes) * (self.terms / 4 if self.atoms else 1)
        limits.require(bits, limits.EXACT_BITS, "bits of an exact result", USE_DIGITS)


class _WholeDepth(FieldEvaluator):
    """Evaluates the closed forms that are rational at a whole depth."""

    def other(self, expr: sp.Basic) -> Element:
        if isinstance(expr, RisingRatio):
            x, y, n = map(self, expr.args)
            return rising_ratio(x, y, int(n.p))
        return (
            self(expr.base) ** int(self(expr.exp).p)
            if expr.is_Pow and expr.exp.has(D)
            else super().other(expr)
        )


def _is_rational(formula: sp.Expr) -> bool:
    powers = all(power.exp.is_integer for power in formula.atoms(sp.Pow))
    calls = formula.atoms(sp.Function)
    return powers and all(
        isinstance(f, RisingRatio) and all(x.is_Rational for x in f.args[:2]) for f in calls
    )


def exact_sojourn(rules: Rules, field: Field, penalty: sp.Expr, depth: int) -> Element | sp.Expr | None:
    """T as a field element, as a SymPy expression if it is nested, or None if it is infinite."""
    recurrence = simple_recurrence_of(rules)
    if recurrence is not None:
        plan = Plan(recurrence, field, penalty, depth)
        if plan.is_nested:
            return Nested(plan.steps).sojourn()
        shortcut = depth > 1 and (not recurrence.is_plain or (depth > _BY_FORMULA and not plan.atoms))
        formula = formula_at_depth(recurrence, penalty, depth) if shortcut else None
        if formula is not None and not formula.has(D):
            return None if formula is sp.oo else field(formula)
        plan.require_room()
        if formula is not None and _is_rational(formula):
            return _WholeDepth(field, {D: fmpq(depth)})(formula)
        if recurrence.is_plain:
            numerator, denominator = plan.steps.exact()
            if denominator == 0:
                require_one_trap(numerator == 0)
                return None
            whole = isinstance(numerator, fmpz)
            found = fmpq(numerator, denominator) if whole else quotient(field, numerator, denominator)
            return recurrence.with_neutral_state(found, plan.steps.evaluator)
    return branch_sojourn(exact_chain(rules, Environment(((penalty,),)), depth, field))


def nested_branch(rules: Rules, penalty: sp.Expr, depth: int) -> Nested | None:
    recurrence = simple_recurrence_of(rules)
    plan = None if recurrence is None else Plan(recurrence, Field(), penalty, depth)
    return Nested(plan.steps) if plan is not None and plan.is_nested else None


def exact_chain(
    design: Design,
    environment: Environment,
    depth: int,
    field: Field,
    way_round: str = "numbers and digits= (--digits)",
) -> Chain:
    """The whole chain over `field`, if it is small enough to eliminate."""
    size = design.size(environment.actions, depth) * len(environment.phases)
    remedy = f"use a smaller depth, or {way_round}"
    limits.require(size, limits.EXACT_STATES, "states of an exact elimination", remedy)
    chain = build_chain(design.machine(environment.actions, depth), environment, Numbers(field.given({})))
    atoms = len(field.atoms_of(*chain.weights))
    if atoms:
        most: Any = limits.SYMBOLIC_STATES * 8 if atoms == 1 else limits.SYMBOLIC_STATES * 3 // max(atoms, 3)
        limits.require(size, most, f"states with {atoms} symbols", remedy)
    return chain
