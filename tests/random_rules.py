"""Random rules of every kind that expansions cover, and a solve of one branch that uses none of our code."""

import sympy as sp
from flint import arb, ctx
from sympy import Rational as R

import psafa_symbolic as ps
from psafa_symbolic import D, d

SCHEDULES = [
    1 / d, 1 / (2 * d), 2 / (d + 3), 1 / d**2, 1 / d**3, d / (d**2 + 1), 1 / (d * (d + 1)), 1 / sp.sqrt(d),
    d ** R(-3, 2), 1 / (d + sp.sqrt(d)), R(1, 4) + 1 / (2 * d), sp.Min(1, 2 / d), sp.Max(1 / d, R(1, 5)),
    sp.Min(R(1, 3), 3 / d**2), R(1, 3), sp.S.Zero,
]  # fmt: skip
LAST = [None, None, None, 1 / D**2, R(1, 2), 1 / sp.sqrt(D), 1 / D]
PENALTIES = [R(1, 10), R(1, 5), R(1, 3), R(2, 5), R(1, 2), R(3, 5), R(2, 3), R(4, 5), sp.S.One]


def random_rules(draw):
    """Moves on a reward and on a penalty, in theta[d], and the other arguments of `by_depth`."""
    theta = ps.theta[d]
    longest = draw.choice([1, 1, 1, 2, 3])
    steps = [d + k for k in range(-longest, longest + 1)]
    up = draw.choice([d + 1, d + 1, d + longest])

    def mixed(*parts):
        moves = {}
        for target, chance in parts:
            moves[target] = moves.get(target, 0) + chance
        return moves

    slip = draw.choice([0, 0, 0, R(1, 4), theta / 2, 1 / (d + 1)])
    reward = mixed((up, 1 - slip), (draw.choice([*steps, "last", "first", "switch"]), slip))
    share = draw.choice([1, 1, R(1, 2)])
    first, second = draw.choice([d - 1, d - longest, *steps]), draw.choice([*steps, "first", "last"])
    penalty = mixed(("switch", theta), (first, (1 - theta) * share), (second, (1 - theta) * (1 - share)))
    options = {"theta": draw.choice(SCHEDULES), "theta_last": draw.choice(LAST)}
    return reward, penalty, {**options, "entry": draw.choice(["first", "first", "first", "last"])}


def branch_sojourn(reward, penalty, options, c, depth, bits):
    """T by Gaussian elimination from the deep end, with subtraction, at a precision to spare."""
    named = {"first": 1, "last": D, "switch": 0}
    moves = [
        (sp.lambdify((d, D), named.get(target, target), "math"), sp.S(chance) * weight)
        for weight, response in ((1 - c, reward), (c, penalty))
        for target, chance in response.items()
    ]
    with ctx.workprec(bits):
        rows, times = [{} for _ in range(depth + 1)], [arb(1)] * (depth + 1)
        for level in range(1, depth + 1):
            own = (
                options["theta_last"]
                if level == depth and options["theta_last"] is not None
                else options["theta"]
            )
            for target, chance in moves:
                to = min(target(level, depth), depth)
                value = chance.xreplace({ps.theta[d]: own}).xreplace({d: sp.S(level), D: sp.S(depth)})
                if to >= 1 and value != 0:
                    number = arb(value.p) / value.q if value.is_Rational else arb(str(value.evalf(bits // 3)))
                    rows[level][to] = rows[level].get(to, 0) + number.mid()
        kept = depth if options["entry"] == "last" else 1
        for level in sorted(set(range(1, depth + 1)) - {kept, depth, 1}, reverse=True) + list(
            {1, depth} - {kept}
        ):
            row = rows[level]
            leave = 1 - row.pop(level, 0)
            for other in {1, depth, *range(max(1, level - 3), min(depth, level + 3) + 1)} - {level}:
                if level in rows[other]:
                    weight = rows[other].pop(level) / leave
                    times[other] = (times[other] + weight * times[level]).mid()
                    for to, chance in row.items():
                        rows[other][to] = (rows[other].get(to, 0) + weight * chance).mid()
            rows[level] = {}
        return sp.Float((times[kept] / (1 - rows[kept].get(kept, 0))).mid().str(40, radius=False), 40)
