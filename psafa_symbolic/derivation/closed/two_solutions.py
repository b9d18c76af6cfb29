"""Steps both ways, with one down from depth 1: τ_1 and τ_D from two solutions of the recurrence."""

import sympy as sp

from ...algebra.special.cases import Piecewise
from ...closed_form.generating import Kernel
from ...closed_form.two_sided import drift_directions
from ...report.typeset.blocks import Cases
from ...symbols import D, d
from ..page.chapter import notation
from ..page.letters import listing, tau
from .generating_function import Y, eta, mu, nu, zeta
from .page import Page, times, w

Z = sp.IndexedBase("Z")
q, rho, E_Y, E_Z = map(sp.Dummy, ("q", "rho", "E_Y", "E_Z"))


def integrals(page: Page, kernel: Kernel) -> None:
    """Laplace's method: the two solutions as Euler integrals."""
    values = (kernel.offset, kernel.total, kernel.ratio, kernel.switch / kernel.up)
    names = [page.define(a, page.expr(b)) for a, b in zip((q, eta, rho, zeta), values, strict=True)]
    page.say(
        r"""It remains to find $\tau_1$ and $\tau_D$. The same identity gives them, if $f$ is replaced by a
        sequence $y_d$ whose mean change is 0. Cleared of denominators, $m_d=0$ is the recurrence"""
    )
    page.state(r"(d+q+\eta)(y_{d+1}-y_d)", r"\rho\,(d+q)(y_d-y_{d-1})+\zeta y_d", "recurrence", ",")
    page.say(
        rf"""with {listing(4)}. Its coefficients are linear in $d$, so we try an integral of powers. Suppose
        that $\rho\ne1$, and put $\nu=\zeta/(\rho-1)$, $\mu=\eta-\nu$ and""",
        *names,
    )
    page.state("y_d", r"\int t^{d+q}\,(1-t)^{\nu-1}(t-\rho)^{\mu-1}\,dt", "integral")
    page.say("The left side of @ less its right side is then the integral of", page.references["recurrence"])
    page.state(
        None, r"t^{d+q-1}(1-t)^{\nu-1}(t-\rho)^{\mu-1}\left((d+q)(t-1)(t-\rho)+\eta\,t(t-1)-\zeta t\right)"
    )
    page.say(
        r"""By the product rule this is the derivative of $-t^{d+q}(1-t)^\nu(t-\rho)^\mu$. So a path between
        any two of $0$, $\rho$ and $1$ gives a solution if the exponents are positive, and by analytic
        continuation for other exponents. Each such integral is Euler's, which gives Gauss's hypergeometric
        function:"""
    )
    page.state(
        r"\int_0^1x^{B-1}(1-x)^{C-B-1}(1-zx)^{-A}\,dx",
        r"\frac{\Gamma(B)\Gamma(C-B)}{\Gamma(C)}\,{}_2F_1(A,B;C;z)",
    )
    page.say(
        r"""Between $1$ and $\rho$ put $t=1-(1-\rho)x$. Up to a constant factor this gives the solution that
        is the larger at great depths,"""
    )
    page.meanings.update({nu: page.expr(kernel.at_one), mu: page.expr(kernel.at_ratio)})
    page.claim(nu, zeta / (rho - 1))
    _dominant(page, kernel)
    page.say(
        r"""From $0$ to the nearer of $\rho$ and $1$, put $t=\rho(1-x)$ or $t=1-x$. With $(x)_n$ for
        $\Gamma(x+n)/\Gamma(x)$, this gives the smaller solution,"""
    )
    _minimal(page, kernel)


def confluent_solutions(general: Page, page: Page, kernel: Kernel) -> None:
    values = (kernel.offset, kernel.total, kernel.switch / kernel.up)
    names = [page.define(a, page.expr(b)) for a, b in zip((q, eta, zeta), values, strict=True)]
    page.meanings[rho] = sp.S.One
    page.say(
        rf"""Here $\rho=1$, with {listing(3)}. As $\rho\to1$, $\nu$ grows without bound, and
        $(\nu)_j(1-\rho)^j$ tends to $(-\zeta)^j$. Term by term, the series @ becomes Kummer's, which is a
        multiple of a Laguerre polynomial when it terminates:""",
        *names,
        general.references["dominant"],
    )
    _dominant(page, kernel)
    page.say(
        r"""The integrand of @ tends to a multiple of $t^{d+q}(1-t)^{\eta-2}e^{-\zeta/(1-t)}$. From $0$ to
        $1$, with $t=x/(1+x)$, this is the integral that defines Tricomi's function,
        $\Gamma(A)\,U(A,B,z)=\int_0^\infty x^{A-1}(1+x)^{B-A-1}e^{-zx}\,dx$. So""",
        general.references["integral"],
    )
    _minimal(page, kernel)


def name_solutions(page: Page, kernel: Kernel) -> None:
    """Give Y, Z, E_Y and E_Z their meanings."""
    last, expr = page.equation.last, page.expr
    minimal = [(kernel.minimal(outward), when) for outward, when in drift_directions(kernel).items()]
    page.meanings[Y] = kernel.dominant().value
    page.meanings[Z] = lambda k: Piecewise(*((each.value(k), when) for each, when in minimal))
    for name, each in ((E_Y, Y), (E_Z, Z)):
        page.meanings[name] = expr(last.switch) * each[D] + times(expr(last.down), each[D] - each[D - 1])


def _solves(page: Page, each: sp.IndexedBase, when: sp.Basic = sp.true) -> None:
    ahead, behind = each[d + 1] - each[d], each[d] - each[d - 1]
    page.claim((d + q + eta) * ahead, rho * (d + q) * behind + zeta * each[d], when=when)


def _dominant(page: Page, kernel: Kernel) -> None:
    name_solutions(page, kernel)
    page.state(Y[d], kernel.dominant().value(d), "dominant")
    _solves(page, Y)


def _minimal(page: Page, kernel: Kernel) -> None:
    sides = {outward: when for outward, when in drift_directions(kernel).items() if when != sp.false}
    rows = tuple((kernel.minimal(outward).value(d), when) for outward, when in sides.items())
    if len(rows) == 1:
        page.state(Z[d], rows[0][0])
    else:
        page.chapter.add(Cases(notation("Z_d"), rows))
    for when in sides.values():
        _solves(page, Z, when)
    page.confirm("The two solutions of the recurrence")


def end_visits() -> tuple[sp.Expr, sp.Expr]:
    """w_1 τ_1 and τ_D."""
    determinant = Z[0] * E_Y - Y[0] * E_Z
    return (Z[1] * E_Y - Y[1] * E_Z) / determinant, (Y[1] * Z[0] - Y[0] * Z[1]) / determinant


def fit_to_ends(page: Page) -> None:
    down = page.expr(page.equation.first.down)
    page.say(
        r"""For either solution the mean change is 0 except at the ends. At depth 1 it is $-w_1Y_0$ or
        $-w_1Z_0$. At depth $D$ it is $-E_Y$ or $-E_Z$, where these losses at the deep end are"""
    )
    page.state(E_Y, page.meanings[E_Y], end=",")
    page.state(E_Z, page.meanings[E_Z])
    page.say("So @ becomes a pair of linear equations,", page.references["identity"])
    for each, loss, end in ((Y, E_Y, ","), (Z, E_Z, ".")):
        page.show(each[1], down * each[0] * tau[1] + loss * tau[D], end=end)
    first, last = end_visits()
    page.say(
        r"""The combination $Y_dZ_0-Y_0Z_d$ vanishes at depth 0. In the same way, on the depths up to $d$
        alone, it gives each of the other visits from the next:"""
    )

    def vanishing(k: sp.Expr) -> sp.Expr:
        return Y[k] * Z[0] - Y[0] * Z[k]

    inflow = vanishing(sp.S.One) + w[d + 1] * vanishing(d) * tau[d + 1]
    page.show(tau[d], inflow / (page.up * vanishing(d + 1)), first=1)
    page.say("By Cramer's rule for the pair, the result is three lines:")
    page.show(tau[1], first / down, "first-visits", ",")
    page.show(tau[D], last, "visits", ",")
