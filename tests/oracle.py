"""An independent solve of the whole chain, from rules written out again here. It imports nothing of ours."""

import sympy as sp
from flint import fmpq, fmpq_mat


def fan_matrix(up, down, thetas, c):
    depth, r = len(thetas), len(c)
    matrix = sp.zeros(r * depth, r * depth)
    for i in range(r):
        start, following = i * depth, (i + 1) % r * depth
        for k, theta in enumerate(thetas):
            deeper, kept = start + min(k + 1, depth - 1), c[i] * (1 - theta)
            matrix[start + k, deeper] += 1 - c[i] + kept * up
            matrix[start + k, start + k] += kept * (1 - up - down)
            matrix[start + k, start + k - 1 if k else following] += kept * down
            matrix[start + k, following] += c[i] * theta
    return matrix


def stationary(matrix):
    size = matrix.rows
    system = (matrix - sp.eye(size)).T
    system[0, :] = sp.ones(1, size)
    exact = fmpq_mat([[fmpq(x.p, x.q) for x in row] for row in system.tolist()])
    solution = exact.solve(fmpq_mat([[int(k == 0)] for k in range(size)]))
    return [sp.Rational(int(x.p), int(x.q)) for x in solution.entries()]


def shares(masses, r):
    depth = len(masses) // r
    return [sum(masses[i * depth : (i + 1) * depth]) for i in range(r)]


def close(value, expected, digits):
    value, expected = sp.N(value, digits + 10), sp.N(expected, digits + 10)
    return bool(abs(value - expected) <= abs(expected) * sp.Rational(1, 10**digits))


def branch_matrix(reward, penalty, c, depth):
    """I - Q of one branch. `reward(k)` and `penalty(k)` map moves to their probabilities at depth k."""
    matrix = sp.eye(depth)
    for k in range(1, depth + 1):
        targets = {"up": min(k + 1, depth), "down": k - 1, "stay": k, "last": depth, "switch": 0}
        for chance, moves in ((1 - c, reward(k)), (c, penalty(k))):
            for move, probability in moves.items():
                if targets[move]:
                    matrix[k - 1, targets[move] - 1] -= chance * probability
    return matrix


def visits(matrix, entry):
    """Row `entry` of the inverse: the mean time at each depth. None if the branch has a trap."""
    exact = fmpq_mat([[fmpq(x.p, x.q) for x in row] for row in matrix.tolist()])
    if exact.det() == 0:
        return None
    return [sp.Rational(int(x.p), int(x.q)) for x in exact.inv().tolist()[entry]]
