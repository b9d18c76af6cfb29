"""The paper's claims about the chain itself. The formulas typed here are the claims under test."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import sympy as sp
from flint import fmpq

from ..algebra.field import Field
from ..algebra.linear import solve_linear
from ..automata.catalogue import PSAFA, ambivalent, optimistic, pessimistic, tsetlin
from ..derivation.chapter import general_case, same
from ..model.environment import penalties
from ..report.typeset.blocks import say
from ..symbols import D, d, theta
from .finding import Finding, verdict

c = sp.Symbol("c")


def claims_on_chains() -> Iterator[Finding]:
    for claim in (_equal_flows, _entries, _diagonal, _mixing, _constant_theta, _extreme_theta):
        yield claim()


def flows_are_equal(matrix: sp.MatrixBase, depth: int) -> bool:
    """Whether each branch sends the next the same flow. π is solved from the whole of P, since the package's
    own π takes the equal flows for granted."""
    field, size = Field(), matrix.rows
    chances = [list(map(field, row)) for row in matrix.tolist()]
    balance = [[*(chances[i][j] - int(i == j) for i in range(size)), fmpq(0)] for j in range(size)]
    masses = solve_linear([*balance, [fmpq(1)] * (size + 1)], size) or []
    flows = [
        sum(
            masses[start + i] * chances[start + i][(start + depth + j) % size]
            for i, j in product(range(depth), repeat=2)
        )
        for start in range(0, size, depth)
    ]
    return all(flow == flows[0] != 0 for flow in flows)


def _equal_flows() -> Finding:
    equal = all(
        flows_are_equal(make(theta[d]).transition_matrix(penalties(3), 2), 2) for make in PSAFA.values()
    )
    return Finding(
        "Equal flows",
        say("The flow from one branch to the next is the same all round the circle, equation (6)."),
        verdict(equal),
        say(
            r"""A branch has one way in and one way out, so the two flows balance. Checked exactly for three
            actions at $D=2$, with symbolic penalties and $\theta_d$, and with $\pi$ solved from the whole
            of $P$."""
        ),
        "P = ps.pessimistic().transition_matrix((0.2, 0.4, 0.6), 2)\n"
        "(pi,) = (P.T - P**0).nullspace()\n"
        "for i in (0, 2, 4):\n"
        "    print(sum(pi[k] * P[k, (i + 2) % 6] for k in (i, i + 1)) / sum(pi))",
    )


def _entries() -> Finding:
    t1, t2, t3 = theta[1], theta[2], theta[3]
    claimed = {  # from (1, d) to (1, 1), (1, 2), (1, 3) and (2, 1), for d = 1, 2, 3
        ambivalent: [
            (c * (1 - t1), 1 - c, 0, c * t1),
            (0, c * (1 - t2), 1 - c, c * t2),
            (0, 0, 1 - c * t3, c * t3),
        ],
        optimistic: [(0, 1 - c * t1, 0, c * t1), (0, 0, 1 - c * t2, c * t2), (0, 0, 1 - c * t3, c * t3)],
        pessimistic: [(0, 1 - c, 0, c), (c * (1 - t2), 0, 1 - c, c * t2), (0, c * (1 - t3), 1 - c, c * t3)],
    }
    matches = all(
        same(entry, x)
        for make, rows in claimed.items()
        for found, row in zip(make(theta[d]).transition_matrix((c, c), 3).tolist(), rows, strict=False)
        for entry, x in zip(found, (*row, 0, 0), strict=True)
    )
    return Finding(
        "The entries of P",
        say("The nonzero entries of $P$ are those listed in (14), (25) and (34)."),
        verdict(matches),
        say(
            r"""Checked exactly at $D=3$ in symbols, with rows as the states moved from. The text after (3)
            orders the two indices the other way."""
        ),
        "a = ps.pessimistic(ps.theta[ps.d])\nprint(a.transition_matrix(ps.penalties(2), 3))",
    )


def _diagonal() -> Finding:
    half = (sp.S.Half,) * 2
    generic = optimistic(theta[d]).transition_matrix(half, 3)[1, 1]
    first = ambivalent().transition_matrix(half, 3)[0, 0]
    ergodic = all(make().structure(half, 3).ergodic for make in (ambivalent, optimistic))
    return Finding(
        "A positive diagonal",
        say("Every diagonal entry of $P$ is positive for the Ambivalent and the Optimistic automaton."),
        verdict(generic != 0 and first != 0),
        say(
            r"""Below the last depth the Optimistic entry is @, whatever the schedule. The Ambivalent entry at
            depth 1 is @ when $\theta_1=1$. The conclusion drawn from the claim @: the loop at depth $D$ is
            enough to make the chain aperiodic.""",
            generic,
            first,
            "stands" if ergodic else "falls with it",
        ),
        "P = ps.optimistic().transition_matrix((0.5, 0.5), 3)\nprint(P.diagonal())",
    )


def _mixing() -> Finding:
    positive = True
    for make, actions, depth in product(PSAFA.values(), range(2, 5), range(1, 8)):
        moves = (make().to_scipy((0.5,) * actions, depth).toarray() > 0).astype(float)
        positive &= bool(np.linalg.matrix_power(moves, depth + actions - 1).all())
        positive &= make is not pessimistic or bool((moves @ moves).diagonal().all())
    return Finding(
        "Mixing",
        say("Every entry of $P^{D+r-1}$ is positive, and so is the diagonal of the Pessimistic $P^2$."),
        verdict(positive),
        say(r"Checked on the graph of $P$ for $2\le r\le 4$ and $D\le 7$; not proved beyond that."),
        "P = ps.pessimistic().transition_matrix((0.5,) * 3, 4)\nprint(min(P**6) > 0)",
        inferred=True,
    )


def _constant_theta() -> Finding:
    t = sp.Symbol("theta")
    forms = {make().name: general_case(make(t).sojourn(c, D)) for make in PSAFA.values()}
    free = [name for name, form in forms.items() if not form.has(D)]
    shallow, deeper = (pessimistic("1/4").sojourn("1/5", depth) for depth in (1, 2))
    return Finding(
        "A constant schedule",
        say(r"If $\theta$ does not depend on $d$, the depth $D$ makes no difference."),
        verdict(len(free) == len(forms)),
        say(
            r"""It is proved for the @ automata, whose sojourn is @. For the Pessimistic one at $\theta=1/4$
            and $c=1/5$, the sojourn is @ at $D=1$ and @ at $D=2$, because depth 1 always switches.""",
            " and ".join(free),
            forms[free[0]],
            shallow,
            deeper,
        ),
        'a = ps.pessimistic(theta="1/4")\nprint(a.sojourn(0.2, 1), a.sojourn(0.2, 2))',
    )


def _extreme_theta() -> Finding:
    each = penalties(2)
    never = all(
        pessimistic(0).transition_matrix(each, n) == tsetlin().transition_matrix(each, n) for n in range(1, 7)
    )
    always = {general_case(make(1).sojourn(c, D)) for make in PSAFA.values()}
    return Finding(
        "The two extremes",
        say(
            r"""With $\theta=0$ the Pessimistic automaton is Tsetlin's; with $\theta=1$ one state an action is
            left."""
        ),
        verdict(never and always == {tsetlin().sojourn(c, 1)}),
        say(
            r"""The matrices are identical in symbols for $D\le 6$. With $\theta=1$ the sojourn of all three
            is @ for every $D$, which is that of a single state.""",
            sp.Add(*always),
        ),
        "c = ps.penalties(2)\nprint(ps.pessimistic(0).omega(c, 4) == ps.tsetlin().omega(c, 4))",
    )
