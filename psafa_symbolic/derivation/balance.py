"""The first half of an appendix: from the rules to the solved balance equations, for any θ_d."""

from collections.abc import Mapping

import sympy as sp

from ..closed_form.equation import Equation
from ..model.environment import penalties
from ..report.typeset.blocks import Math
from ..solve.in_depth import require_simple_recurrence
from ..symbols import C, D, d, pi
from .chapter import EXACT, Chapter, general_case, same
from .subject import Subject

c = sp.Symbol("c")
tau, K = sp.IndexedBase("tau"), sp.IndexedBase("K")
_DEPTHS = range(2, 6)


class Branch:
    """The rates of one branch with the penalty c, as formulas in d."""

    def __init__(self, automaton: Subject) -> None:
        self.automaton = automaton
        self.equation = equation = Equation(require_simple_recurrence(automaton.design), {C: c})
        self.up, self.down, self.switch = map(equation.expr, equation.rates.birth_death)
        self.leave, self.last_leave = equation.expr(equation.rates.total), equation.expr(equation.last.total)
        self.stay = equation.expr(1 - equation.rates.total)

    def exact_visits(self, depth: int) -> list[sp.Expr]:
        """τ_1..τ_D, by eliminating the chain."""
        return list(self.automaton.stationary([c], depth) * self.automaton.sojourn(c, depth))


def at(expr: sp.Expr, position: sp.Expr | int) -> sp.Expr:
    return expr.xreplace({d: sp.S(position)})


def transitions(chapter: Chapter, branch: Branch, tags: Mapping[str, str]) -> None:
    chapter.section("The transition matrix")
    chapter.say(
        r"""A state $(i,d)$ is an action and a depth, and rows of $P$ are the states moved from. Within one
        branch we write $c$ for $c_i$. Weighting each rule by the chance of its response gives, for
        $1<d<D$,"""
    )
    moves = {"i,d+1": branch.up, "i,d": branch.stay, "i,d-1": branch.down, "i+1,1": branch.switch}
    shown = [(target, rate) for target, rate in moves.items() if rate != 0]
    for target, rate in shown:
        chapter.show(f"P_{{(i,d),({target})}}", rate, tag=tags["entries"] if target == shown[-1][0] else None)
    down = " At $d=1$ the step down is a switch too." if branch.down != 0 else ""
    chapter.say(f"At $d=D$ the step up is a stay.{down} With two actions and $D=2$,")
    chapter.show("P", branch.automaton.transition_matrix(penalties(2), 2))
    matrix = branch.automaton.transition_matrix((c, c), 5)
    columns = {"i,d+1": 3, "i,d": 2, "i,d-1": 1, "i+1,1": 5}
    chapter.check(
        EXACT,
        [
            *(same(matrix[2, columns[target]], at(rate, 3)) for target, rate in moves.items()),
            *(same(sum(matrix.row(row)), 1) for row in range(matrix.rows)),
            branch.automaton.structure(penalties(3), 5).ergodic,
        ],
        r"""at $D=5$, with $c$ and every $\theta_d$ symbolic, these are the entries of the full matrix, its
        rows sum to 1, and the chain is irreducible and aperiodic.""",
    )


def balance(chapter: Chapter, branch: Branch, tags: Mapping[str, str]) -> None:
    chapter.section("The balance equations")
    chapter.say(
        r"""In equilibrium the flow $\xi$ out of a branch equals the flow into it, so it is the same all round
        the circle; this is the paper's (6). Put $\tau_d=\pi_{i,d}/\xi$, the mean number of steps spent at
        depth $d$ in one stay. The columns of $P$ then give, for $1<d<D$ in the middle line,"""
    )

    def inflow(position: sp.Expr) -> sp.Expr:
        below = 1 if position == 1 else at(branch.up, position - 1) * tau[position - 1]
        return below + (0 if position == D else at(branch.down, position + 1) * tau[position + 1])

    rows = [(at(branch.leave, 1), sp.S.One), (branch.leave, d), (branch.last_leave, D)]
    for leave, position in rows:
        chapter.show(leave * tau[position], inflow(position), tag=tags["balance"] if position == D else None)
    visits = branch.exact_visits(5)
    known = {tau[k + 1]: value for k, value in enumerate(visits)}
    ours = [
        (leave * tau[k] - inflow(k)).xreplace({d: sp.S(3), D: sp.S(5)}).xreplace(known) for leave, k in rows
    ]
    two = branch.automaton.stationary(penalties(2), 3)
    solved = {
        pi[label]: mass for label, mass in zip(branch.automaton.states(penalties(2), 3), two, strict=True)
    }
    whole = [
        (each.lhs - each.rhs).xreplace(solved) for each in branch.automaton.balance_equations(penalties(2), 3)
    ]
    chapter.check(
        EXACT,
        (branch.equation.field(residual) == 0 for residual in (*ours, *whole)),
        r"""with symbolic $c$ and $\theta_d$, the eliminated chain satisfies these at $D=5$, and the $\pi$
        built from one branch at a time satisfies $\pi=\pi P$ for two actions at $D=3$.""",
    )


def solution(chapter: Chapter, branch: Branch, tags: Mapping[str, str]) -> None:
    chapter.section("Their solution for any schedule")
    if branch.down == 0:
        _products(chapter, branch, tags)
    else:
        _minors(chapter, branch, tags)
    chapter.say(
        r"""The mean stay in a branch, its sojourn, is $T(c)=\sum_d\tau_d$. Each action's probability is
        $p_i=\xi\,T(c_i)$, so $\xi$ drops out of the ratio for two actions $u$ and $v$:"""
    )
    chapter.show(
        r"\Omega_D", Math(r"\frac{p_u}{p_v} = \frac{T(c_u)}{T(c_v)}", "T(c_u)/T(c_v)"), tag=tags.get("ratio")
    )


def _products(chapter: Chapter, branch: Branch, tags: Mapping[str, str]) -> None:
    formula = branch.automaton.visits(c)
    chapter.say("Each equation ties one depth to the one before, so the solution is a product.")
    chapter.show(r"\tau_d", general_case(formula), condition=Math("d<D", "d < D"))
    chapter.show(r"\tau_D", general_case(branch.automaton.visits(c, D, D)), tag=tags["solution"])
    chapter.check(
        EXACT,
        (
            same(general_case(branch.automaton.visits(c, depth, k)), value)
            for depth in _DEPTHS
            for k, value in enumerate(branch.exact_visits(depth), start=1)
        ),
        r"""for $2\le D\le 5$ these equal the eliminated chain, as rational functions of $c$ and every
        $\theta_d$.""",
    )


def _minors(chapter: Chapter, branch: Branch, tags: Mapping[str, str]) -> None:
    chapter.say(
        r"""The system is tridiagonal. Let $K_d$ be the determinant of its first $d$ rows; expanding along the
        last of them gives $K_0=K_1=1$ and"""
    )
    recurrence = branch.leave * K[d - 1] - at(branch.up, d - 1) * branch.down * K[d - 2]
    chapter.show(K[d], recurrence)
    chapter.say(r"Eliminating from the shallow end leaves $\tau_d=a_d+\gamma_d\tau_{d+1}$ for $d<D$, with")
    arrival = branch.up ** (d - 1)
    a, gamma = arrival / K[d], at(branch.down, d + 1) * K[d - 1] / K[d]
    last = at(arrival, D) / sp.factor_terms(
        branch.last_leave * K[D - 1] - branch.up * at(branch.down, D) * K[D - 2]
    )
    chapter.show("a_d", a)
    chapter.show(r"\gamma_d", gamma)
    chapter.show(r"\tau_D", last, tag=tags["solution"])
    minors = {K[k]: general_case(branch.automaton.minor(c, k)) for k in range(max(_DEPTHS) + 1)}
    outcomes = [minors[K[1]] == 1, *(same(minors[K[k]], at(recurrence, k).xreplace(minors)) for k in _DEPTHS)]
    for depth in _DEPTHS:
        visits = branch.exact_visits(depth)
        outcomes.append(same(last.xreplace({D: sp.S(depth)}).xreplace(minors), visits[-1]))
        outcomes += [
            same(at(a + gamma * visits[k], k).xreplace(minors), visits[k - 1]) for k in range(1, depth)
        ]
    chapter.check(
        EXACT,
        outcomes,
        r"""for $2\le D\le 5$ these equal the eliminated chain, as rational functions of $c$ and every
        $\theta_d$.""",
    )
