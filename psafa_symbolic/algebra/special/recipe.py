"""A formula as a function of its symbols, and its derivatives: how each is written, and how evaluated."""

import contextlib
import copy
import math
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any, Self

import sympy as sp
from flint import arb, ctx, fmpq
from sympy.utilities.lambdify import implemented_function

from ..balls import NotEnclosed, Real, plus_minus
from ..field import Field
from ..walk import distinct_parts, is_small
from .cases import away_from_points
from .evaluation import PointEvaluator
from .functions import Enclosed, Held
from .rounding import InFloats, refined
from .substitution import substituted

WayOut = Callable[[Mapping[sp.Basic, Real]], Real]
Point = tuple[Real, ...]
Values = tuple[sp.Expr, ...]

_SUMMED = 40  # terms that are written out for an exact value
_DIFFERENTIATED = 500  # parts of a formula, past which the rules of calculus are slow
_NOT_ELEMENTARY = (sp.Piecewise, sp.Sum, sp.Product, sp.polygamma, sp.floor, sp.Min, sp.Max, Enclosed)


class Recipe(sp.AtomicExpr):
    """`body` as a function of `variables`. To SymPy it is an atom, so no value is rounded into it.

    `way_out` gives the same function by another method. `case` picks the case of the body that is
    displayed, and `precision` says in bits that `N` has asked for decimals.
    """

    is_number = is_commutative = True
    body: sp.Expr
    variables: Values
    way_out: WayOut | None
    case: int | None = None
    precision = 0

    def __new__(cls, body: sp.Expr, variables: Values, way_out: WayOut | None = None) -> Self:
        self = super().__new__(cls)
        self.body, self.variables, self.way_out = body, variables, way_out
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.body, self.variables, self.way_out

    def __getstate__(self) -> dict[str, Any]:
        return {"case": self.case, "precision": self.precision}

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.body, *self.variables, -1 if self.case is None else self.case, self.precision

    def _sympystr(self, printer: Any) -> str:
        return f"formula_{hash(self) % 2**64:x}"

    @cached_property
    def func(self) -> Any:
        """`lambdify` takes the implementation of each part of an expression from here."""
        return implemented_function(str(self), InFloats(self))

    @cached_property
    def _has_sums(self) -> bool:
        return self.body.has(sp.Sum)

    def but(self, **changes: Any) -> Self:
        other = copy.copy(self)
        for name, value in changes.items():
            setattr(other, name, value)
        return other

    def written(self, values: Values, terms: int = 0, named: bool = False) -> sp.Expr:
        """The plain expression at `values`."""
        body = self.body if self.case is None else self.body.args[self.case].expr
        changes = {x: value for x, value in zip(self.variables, values, strict=True) if x != value}
        return substituted(body, changes, terms, named)

    def exact(self, values: Values) -> sp.Expr:
        """The plain expression at exact numbers, which is a fraction if they are small enough."""
        return self.but(case=None).written(values, _SUMMED)

    def value(self, point: Point) -> Real:
        """A ball at the working precision, or a float that is not finite."""
        values = dict(zip(self.variables, point, strict=True))
        if self.way_out is not None:
            with contextlib.suppress(NotEnclosed, ZeroDivisionError):
                found = PointEvaluator(values, quick=self._has_sums)(self.body)
                if isinstance(found, fmpq) or found == math.inf or arb(found).is_finite():
                    return found
            with contextlib.suppress(NotEnclosed):
                return self.way_out(values)
        try:
            return PointEvaluator(values)(self.body)
        except ZeroDivisionError:
            return math.nan


class Slope(Recipe):
    """The derivative of the recipe `body` in its variable at `place`."""

    place: int

    def __new__(cls, body: Recipe, place: int) -> Self:
        self = super().__new__(cls, body, body.variables)
        self.place, self.precision = place, body.precision
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.body, self.place

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.body, self.place, self.precision

    def _moved(self, values: tuple[Any, ...], to: Any) -> tuple[Any, ...]:
        return *values[: self.place], to, *values[self.place + 1 :]

    def written(self, values: Values, terms: int = 0, named: bool = False) -> sp.Expr:
        at = values[self.place]
        alone = at.is_symbol and sum(value.has(at) for value in values) == 1
        x = at if alone else sp.Dummy("x")
        around = self.body.written(self._moved(values, x), terms)
        general = away_from_points(around, x)
        if terms and at.is_number and general.is_rational_function(x):
            # In lowest terms, the general case holds at the special points too.
            field = Field()
            slope = (around if general == around else field.expr(field(general))).diff(x)
        elif is_small(around, _DIFFERENTIATED) and not around.has(sp.Sum, sp.Product):
            slope = around.diff(x)
        else:
            slope = sp.Derivative(around, x)
        return substituted(slope, {} if alone else {x: at})

    @cached_property
    def _by_rules(self) -> Recipe | None:
        """The derivative by the rules of calculus, if the body is short and elementary."""
        recipe = self.body._by_rules if isinstance(self.body, Slope) else self.body
        if recipe is None or not is_small(recipe.body, _DIFFERENTIATED):
            return None
        if any(
            isinstance(x, _NOT_ELEMENTARY) and not isinstance(x, Held) for x in distinct_parts([recipe.body])
        ):
            return None
        return Recipe(recipe.body.diff(self.variables[self.place]), self.variables)

    def value(self, point: Point) -> Real:
        found = math.nan if self._by_rules is None else self._by_rules.value(point)
        return self._by_differences(point) if isinstance(found, float) else found

    def _by_differences(self, point: Point) -> Real:
        """A difference quotient, whose step is below the working precision on the scale of every value.

        Its error is taken to be its distance from the quotient with a far longer step.
        """
        x, bits = point[self.place], ctx.prec
        sizes = (abs(arb(value)).log_base(2) for value in point if value != 0)
        shift = bits + sum(math.ceil(abs(float(size))) for size in sizes if size.is_finite())
        with ctx.workprec(bits + shift):
            here = refined(partial(self.body.value, point), ctx.prec)
            quotients = []
            for halvings in (shift - 16, shift):
                # A probability has no neighbours above 1.
                step = fmpq(-1 if x == 1 else 1, 2**halvings)
                there = refined(partial(self.body.value, self._moved(point, x + step)), ctx.prec)
                if isinstance(here, float) or isinstance(there, float):
                    return math.nan if isinstance(there, float) else -here if step > 0 else here
                quotients.append(arb((there - here) / step))
        return quotients[1] + plus_minus(quotients[1] - quotients[0])
