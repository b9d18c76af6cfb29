"""What a careful user of each general tool would write. Where one branch is enough, it solves only that."""

import tempfile
from pathlib import Path

import mpmath
import numpy as np
import sympy as sp
from flint import arb, ctx, fmpq, fmpz, fmpz_poly
from scipy.linalg import solve_banded
from scipy.sparse import csc_array, identity
from scipy.sparse.linalg import spsolve
from sympy.polys.matrices import DomainMatrix

# Where a penalty without a switch goes: (up, down).
MOVES = {"ambivalent": (0, 0), "optimistic": (1, 0), "pessimistic": (0, 1)}


def rates(name, c, theta):
    up, down = MOVES[name]
    switch = c * theta
    return (1 - switch if up else 1 - c), (c - switch if down else 0), switch


def domain_matrix(name, depth, generic):
    """Ω in symbols: one sparse solve, and a renaming for the second branch.

    Of LU, Gauss-Jordan, fraction-free and division-free solves, in either order of the rows, Gauss-Jordan
    is the fastest for c alone, and the division-free one for c and θ.
    """
    c, other = sp.symbols("c_1 c_2")
    ring = sp.ZZ.poly_ring(c, *sp.symbols(f"t1:{depth + 1}")) if generic else sp.ZZ.frac_field(c)
    rows = {}
    for k in range(depth):
        up, down, switch = rates(name, ring.gens[0], ring.gens[k + 1] if generic else ring.one / (k + 1))
        up = up if k < depth - 1 else 0
        row = {k: up + down + switch, k + 1: -up, k - 1: -down if k else 0}
        rows[k] = {column: entry for column, entry in row.items() if entry}
    matrix, ones = DomainMatrix(rows, (depth, depth), ring), DomainMatrix.ones((depth, 1), ring).to_sparse()
    if generic:
        times, determinant = matrix.solve_den(ones, method="charpoly")
        sojourn = ring.to_sympy(times[0, 0].element) / ring.to_sympy(determinant)
    else:
        sojourn = ring.to_sympy(matrix.hstack(ones).rref(method="GJ")[0][0, depth].element)
    return sojourn / sojourn.xreplace({c: other})


def recurrence(name, c, depth, one):
    """T by elimination from the deep end, in the number type of `one`."""
    _, down, switch = rates(name, c, one / depth)
    escape, time = switch / (switch + down), 1 / (switch + down)
    for k in range(depth - 1, 0, -1):
        up, down, switch = rates(name, c, one / k)
        if down:
            leave = switch + up * escape
            stay = 1 / (leave + down)
            escape, time = 1 - down * stay, (1 + up * time) * stay
        elif MOVES[name][1]:
            time = (1 + up * time) / (switch + up * escape)
        else:
            time = (1 + up * time) / (switch + up)
    return time


def flint_loop(name, c, depth):
    first, second = (recurrence(name, fmpq(x.p, x.q), depth, fmpq(1)) for x in c)
    return first / second


def _without_fractions(name, p, q, depth, ring):
    """The numerator and denominator of T at the penalty p/q."""
    escape, fall, time = ring(p), ring(p * (depth - 1) * MOVES[name][1]), ring(q * depth)
    for k in range(depth - 1, 0, -1):
        up, down = (q * k - p if MOVES[name][0] else (q - p) * k), p * (k - 1) * MOVES[name][1]
        total = escape + fall
        escape, fall, time = up * escape + p * total, down * total, q * k * total + up * time
    return time, escape + fall


def fraction_free_loop(name, c, depth):
    """The same elimination over integers, with one gcd for each branch."""
    first, second = (fmpq(*_without_fractions(name, x.p, x.q, depth, fmpz)) for x in c)
    return first / second


def polynomial_loop(name, c, depth):
    """The same over polynomials, once, and then Ω as a reduced SymPy expression."""
    above, below = _without_fractions(name, fmpz_poly([0, 1]), 1, depth, fmpz_poly)
    common = above.gcd(below)
    above, below = ([int(x) for x in (part // common).coeffs()] for part in (above, below))

    def written(coefficients, symbol):
        return sp.Add(*(x * symbol**k for k, x in enumerate(coefficients)))

    return written(above, c[0]) * written(below, c[1]) / (written(below, c[0]) * written(above, c[1]))


def ball_loop(name, c, depth, digits, schedule):
    """Ω from the deep end. `schedule` gives c θ_k. The steps up and down are kept apart from the switch, so
    that nothing is divided or subtracted, and the balls stay tight."""
    rises, falls = MOVES[name]

    def sojourn(c):
        one, rest = arb(1), 1 - c
        escape, time = schedule(c, depth), one
        total = c if falls else escape
        for k in range(depth - 1, 0, -1):
            switch = schedule(c, k)
            if falls:
                time, escape = total + rest * time, rest * escape + switch * total
                total = escape + (c - switch) * total
            elif rises:
                time = total + (one - switch) * time
            else:
                time, total = total + rest * time, (rest + switch) * total
        return time / total

    with ctx.workprec(int(3.33 * digits) + 40):
        first, second = (sojourn(arb(x.p) / x.q) for x in c)
        return sp.Float((first / second).str(digits + 2, radius=False), digits + 2)


def mpmath_loop(name, c, depth, digits):
    with mpmath.workdps(digits + 10):
        first, second = (recurrence(name, mpmath.mpf(x.p) / x.q, depth, mpmath.mpf(1)) for x in c)
        return first / second


def banded(name, penalties, depth):
    theta, ones, bands = 1 / np.arange(1, depth + 1), np.ones(depth), np.zeros((3, depth))
    sojourns = []
    for c in penalties:
        up, down, switch = rates(name, c, theta)
        up, down = up * ones, down * ones
        up[-1] = 0
        bands[0, 1:], bands[1], bands[2, :-1] = -up[:-1], up + down + switch, -down[1:]
        sojourns.append(solve_banded((1, 1), bands, ones, check_finite=False)[0])
    return np.array(sojourns)


def storm(name, c, depth):
    """T exactly, or as a rational function if `c` is None, from a guarded-command model of one branch."""
    import stormpy

    up, down = MOVES[name]
    moved = f"min(d+1,{depth})" if up else "d-1" if down else "d"
    model = f"""dtmc
        const double c{"" if c is None else f" = {c.p}.0/{c.q}.0"};
        module branch
          d : [0..{depth}] init 1;
          [] d>0 -> 1-c : (d'=min(d+1,{depth})) + c/d : (d'=0) + c-c/d : (d'={moved});
          [] d=0 -> true;
        endmodule
        rewards d>0 : 1; endrewards"""
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "branch.pm").write_text(model)
        program = stormpy.parse_prism_program(str(Path(folder) / "branch.pm"))
    question = stormpy.parse_property("R=? [F d=0]", program)
    chain = stormpy.build_model[stormpy.RationalFunction if c is None else stormpy.Rational](
        program, question
    )
    result = stormpy.model_checking(chain, question, only_initial_states=True)
    return result.get_value(chain.initial_states[0])


def quantecon_paths(matrix, steps, runs):
    import quantecon

    return quantecon.MarkovChain(matrix).simulate_indices(steps, init=0, num_reps=runs)


def warm_up():
    """Load and compile the peers, so that no timing pays for it."""
    for matrix in (np.eye(2), identity(2, format="csr")):
        quantecon_paths(matrix, 10, 2)
    storm("pessimistic", None, 2)


def sparse_switching(name, c, delta, depth):
    """M from the balance equations of the whole chain, with the last mass fixed.

    The deepest states come first: in SuperLU's own order the factors fill up and exhaust the memory.
    """
    size = 4 * depth
    states = np.arange(size)
    level, action, phase = depth - states // 4, states // 2 % 2, states % 2
    penalty = np.array(c, float)[action ^ phase]
    up, _, switch = rates(name, penalty, 1 / level)
    moves = [(np.where(level < depth, states - 4, states), up), (size - 4 + 2 * (1 - action) + phase, switch)]
    if not MOVES[name][0]:
        moves.append((np.minimum(states + 4 * MOVES[name][1], size - 1), penalty - switch))
    rows = [states, *(targets ^ flip for targets, _ in moves for flip in (0, 1))]
    values = [-np.ones(size), *(chance * kept for _, chance in moves for kept in (1 - delta, delta))]
    system = csc_array((np.concatenate(values), (np.concatenate(rows), np.tile(states, len(rows)))))
    masses = spsolve(system[:-1, :-1], -system[:-1, [-1]].toarray().ravel(), permc_spec="NATURAL")
    return (masses @ penalty[:-1] + penalty[-1]) / (masses.sum() + 1)
