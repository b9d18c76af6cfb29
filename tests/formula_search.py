"""A seeded search over automata, formulas, points and ways of evaluating, against the oracle.

`python tests/formula_search.py FIRST LAST` runs a range of seeds; the tests run a few.
"""

import pickle
import random
import sys
from functools import cache
from typing import NamedTuple

import numpy as np
import oracle
import sympy as sp
from sympy import Rational as R

import psafa_symbolic as ps
from psafa_symbolic import D, d
from psafa_symbolic.algebra.special.formula import Formula

u, v = ps.penalties(2)
lam, delta = sp.symbols("lambda delta")
MIXES = [(0, 0), (1, 0), (0, 1), (0, 1), (R(1, 5), R(3, 5)), (R(1, 3), 0)]
SCHEDULES = [
    1 / d,
    1 / d,
    1 / (2 * d),
    2 / (d + 3),
    lam / (d + 1),
    R(1, 10),
    1 / d**2,
    d / (d**2 + 1),
    1 / (D + d),
]
CLASSICAL = [ps.tsetlin, ps.tsetlin_g, ps.krinsky, ps.krylov]
SPECIAL = [1 / 3, 0.5, 0.4, 0.25, 2 / 3, 1.0]
STEP = R(1, 10**110)
QUANTITIES = ["omega", "sojourn", "share", "penalty", "flow", "state", "visits", "minor"]


class Problem(NamedTuple):
    name: str
    automaton: ps.Automaton
    matrix: object  # P at a point
    has_minors: bool  # in d alone


def draw_automaton(draw):
    if draw.random() < 0.25:
        make = draw.choice(CLASSICAL)
        a = make()
        return Problem(
            a.name,
            a,
            lambda at: sp.Matrix(a.transition_matrix((at[u], at[v]), at[D])),
            make is not ps.krinsky,
        )
    mix, schedule = draw.choice(MIXES), draw.choice(SCHEDULES)
    last = draw.choice([None, None, None, 1 / D**2])

    def matrix(at):
        thetas = [schedule.subs({**at, d: k}) for k in range(1, at[D] + 1)]
        thetas[-1] = thetas[-1] if last is None else last.subs(at)
        return oracle.fan_matrix(*mix, thetas, (at[u], at[v]))

    a = ps.fan(*mix, theta=schedule, theta_last=last)
    return Problem(f"fan{mix} {schedule} {last}", a, matrix, not schedule.has(D))


def draw_penalty(draw):
    special = draw.choice(SPECIAL)
    near = [special, float(np.nextafter(special, 0)), special - 10.0 ** -draw.randint(5, 13)]
    return draw.choice([*near, draw.randint(1, 99) / 100, draw.uniform(0.01, 0.99), 1e-9])


def true_value(problem, quantity, at):
    matrix, depth, position = problem.matrix(at), int(at[D]), int(at[d])
    if quantity == "minor":
        deeper = problem.matrix({**at, D: at[D] + 1})
        rows = (sp.eye(position) - deeper[:position, :position]).to_DM()
        return rows.domain.to_sympy(rows.det())
    masses = oracle.stationary(matrix)
    p = oracle.shares(masses, 2)
    flow = sum(masses[k] * sum(matrix[k, depth:]) for k in range(depth))
    return {
        "omega": p[0] / p[1],
        "sojourn": p[0] / flow,
        "share": p[1],
        "penalty": p[0] * at[u] + p[1] * at[v],
        "flow": flow,
        "state": masses[position - 1],
        "visits": masses[position - 1] / flow,
    }[quantity]


def formula_of(a, quantity, c, depth, position):
    return {
        "omega": lambda: a.omega(c, depth),
        "sojourn": lambda: a.sojourn(c[0], depth),
        "share": lambda: a.action_probabilities(c, depth)[1],
        "penalty": lambda: a.expected_penalty(c, depth),
        "flow": lambda: a.flow(c, depth),
        "state": lambda: a.stationary(c, depth)[0 if depth == D else position - 1],
        "visits": lambda: a.visits(c[0], depth),
        "minor": lambda: a.minor(c[0]),
    }[quantity]()


def ways(formula, floats, exact, draw):
    """Each way of evaluating, with the digits that it must get right."""
    symbols = draw.sample(list(floats), len(floats))
    ordered = [(x, floats[x]) for x in symbols]
    function = cache(lambda: sp.lambdify(symbols, formula))
    partly = cache(lambda: formula.subs(ordered[:2]))
    yield "subs", lambda: formula.subs(ordered).n(), 12
    yield "subs at once", lambda: formula.subs(floats, simultaneous=True).n(), 12
    yield "evalf", lambda: formula.evalf(subs=floats), 12
    yield "N first", lambda: sp.N(formula).subs(ordered), 12
    yield "exact", lambda: sp.N(formula.subs([(x, exact[x]) for x in symbols]), 30), 28
    yield "pickled", lambda: pickle.loads(pickle.dumps(partly())).subs(ordered).n(), 12
    yield "lambdify", lambda: function()(*(floats[x] for x in symbols)), 12
    yield "arrays", lambda: np.ravel(function()(*(np.array([floats[x]] * 2) for x in symbols)))[-1], 12
    yield "partly", lambda: sp.lambdify(symbols[2:], partly())(*(floats[x] for x in symbols[2:])), 12


def faults(seed, deepest=14):
    """What is wrong in one random case."""
    draw = random.Random(seed)
    problem, quantity = draw_automaton(draw), draw.choice(QUANTITIES)
    depth = draw.choice([1, 2, 3, draw.randint(4, deepest), draw.randint(4, deepest)])
    floats = {u: draw_penalty(draw), v: draw_penalty(draw), lam: draw.choice([0.5, 1.0, 1.3, 2.0])}
    floats |= {D: depth, d: draw.choice([depth, draw.randint(1, depth)])}
    exact = {x: R(repr(value)) for x, value in floats.items()}
    c, size = (u, draw.choice([v, v, exact[v]])), draw.choice([D, D, depth])
    if quantity == "minor" and not problem.has_minors:
        quantity = "visits"
    formula = formula_of(problem.automaton, quantity, c, size, floats[d])
    if draw.random() < 0.25:
        formula = formula.subs(D, depth)
    variable = draw.choice([None, None, u, u, c[1] if c[1] == v else lam])

    def truth(at):
        value = true_value(problem, quantity, at)
        if variable is None:
            return value
        return (value - true_value(problem, quantity, {**at, variable: at[variable] - STEP})) / STEP

    expected = truth(exact)
    slack = 0 if variable is None else STEP * 10**30 * (1 + true_value(problem, quantity, exact))
    if not formula.atoms(Formula) or isinstance(formula, sp.Piecewise):
        # Where ordinary SymPy does the work, a float has its binary value.
        slack += 2 * abs(truth({x: R(value) for x, value in floats.items()}) - expected)
    if variable is not None and not formula.atoms(Formula):
        # The slope of a short rational function is right on the scale of its value.
        slack += true_value(problem, quantity, exact) / exact[variable] / 10**13
    formula = formula if variable is None else formula.diff(variable)
    case = f"seed {seed}: {problem.name}, {quantity}{c, size}, d/d{variable}, at {floats}"
    for way, evaluate, digits in ways(formula, floats, exact, draw):
        value = sp.sympify(evaluate())
        allowed = abs(expected) / 10**digits + (0 if way == "exact" and variable is None else slack)
        if not (value.is_finite and abs(value - expected) <= allowed):
            yield f"{case}: {way} gives {value}, not {sp.N(expected)}"


if __name__ == "__main__":
    for seed in range(*map(int, sys.argv[1:3])):
        for fault in faults(seed, deepest=40):
            print(fault, flush=True)
