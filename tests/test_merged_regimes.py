"""Merged regimes, against the rows that they join and against true values."""

import pickle
from functools import cache
from itertools import combinations

import pytest
import sympy as sp

import psafa_symbolic as ps
from psafa_symbolic.asymptotics.grid import Grid
from psafa_symbolic.asymptotics.spans import Span
from psafa_symbolic.model.domain import Domain

R = sp.Rational
PROBES = [R(1, 10), R(1, 5), R(1, 3), R(2, 5), R(9, 20), R(1, 2), R(3, 5), R(4, 5)]
FAN_PROBES = [R(1, 10), R(1, 5), R(5, 12), R(1, 2), R(3, 5), R(5, 7), R(4, 5), R(9, 10)]
PESSIMISTIC, FAN = ps.pessimistic(), ps.fan(0.2, 0.6)


@cache
def table(automaton):
    return automaton.regimes()


def test_the_pessimistic_table_has_a_row_for_each_leading_term():
    whole = table(PESSIMISTIC)
    u, v = whole.penalties
    third = R(1, 3)
    assert len(whole) == 13
    assert [row.condition for row in whole.merged()] == [
        sp.And(sp.Lt(0, u), u < v, v < third),
        sp.And(sp.Lt(0, u), u < third, sp.Eq(v, third)),
        sp.And(sp.Lt(0, u), u < third, sp.Lt(third, v), v < 1),
        sp.And(sp.Eq(u, third), sp.Lt(third, v), v < 1),
        sp.And(sp.Lt(third, u), u < v, v < 1),
    ]
    assert str(whole) == str(whole.merged())
    assert pickle.loads(pickle.dumps(whole)).merged() == whole.merged()
    assert "Piecewise" not in str(whole)


@pytest.mark.parametrize(
    ("automaton", "probes"), [(PESSIMISTIC, PROBES), (FAN, FAN_PROBES)], ids=["pessimistic", "fan"]
)
def test_a_merged_row_keeps_to_its_remainder_in_every_regime(automaton, probes):
    whole, merged = table(automaton), table(automaton).merged()
    points = {whole.at(*point): point for point in combinations(probes, 2)}
    assert len(merged) < len(whole) == len(points)
    for point in points.values():
        values = dict(zip(whole.penalties, point, strict=True))
        (row,) = [x for x in merged if x.condition.xreplace(values) == sp.true]
        ratios = []
        for depth in (1600, 3200):
            at = values | {ps.D: depth}
            terms, size = sp.Add(*row.terms), row.remainder.xreplace(values).evalf(20, subs=at)
            lost = int(sp.log(abs(terms.evalf(20, subs=at) / size), 10).evalf())
            assert lost >= 0, "a remainder is smaller than the terms"
            true = automaton.omega(point, depth, digits=30 + lost)
            ratios.append((true - terms.evalf(30 + lost, subs=at)) / size)
        assert 0.9 < ratios[1] / ratios[0] < 1.1, (point, ratios)


def test_different_terms_stay_apart():
    whole = ps.ambivalent().regimes(2, of="sojourn")
    assert whole.merged() == whole


def test_a_condition_holds_just_in_its_box():
    domain, symbols = Domain(), sp.symbols("u v")
    ends = [domain(x) for x in (R(0), R(1, 3), R(1, 3), R(1, 2), R(1, 2), R(1))]
    grid = Grid(domain, list(map(Span, ends, ends[1:])), symbols)
    span_of = dict(zip(PROBES, [0, 0, 1, 2, 2, 3, 4, 4], strict=True))
    ranges = [(first, last) for first in range(5) for last in range(first, 5)]
    for box in [(x, y) for x in ranges for y in ranges][::3]:
        condition, places = grid.condition(box), grid.places(box)
        for point in combinations(PROBES, 2) if places else ():
            inside = tuple(map(span_of.get, point)) in places
            assert bool(condition.xreplace(dict(zip(symbols, point, strict=True)))) == inside, (box, point)
