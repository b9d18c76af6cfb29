"""The middle of an appendix: the sojourn in closed form, for θ_d = 1/d."""

import sympy as sp

from ..closed_form.minor_series import minor_series
from ..report.typeset.blocks import SOJOURN, Cases, Math
from ..symbols import D, d
from .balance import Branch, at, c, tau
from .chapter import NUMERICAL, PROVED, Chapter, general_case, same
from .subject import Subject

z = sp.Symbol("z")
_SAMPLES = [
    sp.Rational(1, 5),
    sp.Rational(1, 3),
    sp.Rational(2, 5),
    sp.Rational(1, 2),
    sp.Rational(4, 5),
    sp.S.One,
]
_DEPTHS = (7, 30)


def drift_and_shift(branch: Branch) -> tuple[sp.Expr, sp.Expr]:
    """κ and s, where f = d + s, taken as 0 after a switch, gains κ a step on average."""
    equation = branch.equation
    assert equation.particular is not None
    return equation.expr(equation.drift), equation.expr(-equation.particular * equation.drift - equation.d)


def mean_change(branch: Branch, shift: sp.Expr) -> sp.Expr:
    return branch.up - branch.down - branch.switch * (d + shift)


def constant_drift(chapter: Chapter, branch: Branch) -> None:
    chapter.section("The sojourn in closed form")
    drift, shift = drift_and_shift(branch)
    chapter.say(
        r"""From here on $\theta_d=1/d$. We look for a function $f=d+s$ of the state, set to 0 by a switch,
        whose mean change in one step is the same at every depth below $D$. Matching coefficients gives $f$ =
        @, with the mean change""",
        d + shift,
    )
    chapter.show(r"\kappa", drift)
    chapter.say(
        r"""Over one stay $f$ falls from $f(1)$ to 0. Each step adds $\kappa$ on average, except that at depth
        $D$ the step up is lost. So the whole sum follows from its last term:"""
    )
    from_last = (at(branch.up, D) * tau[D] - at(d + shift, 1)) / drift
    chapter.show(SOJOURN, from_last)
    exact = {depth: branch.exact_visits(depth) for depth in range(1, 6)}
    chapter.check(
        PROVED,
        [
            same(mean_change(branch, shift), drift),
            same(at(branch.down, 1) * shift, 0),
            *(same(from_last.xreplace({tau[D]: v[-1], D: sp.S(n)}), sum(v)) for n, v in exact.items()),
        ],
        r"""the mean change is $\kappa$ identically in $d$ and $c$, depth 1 included. The sum was also
        compared exactly for $D\le 5$.""",
    )


def generating_function(chapter: Chapter, branch: Branch) -> None:
    series = minor_series(branch.equation, z)
    chapter.say(
        r"""It remains to find $\tau_D$, and so $K_d$. Multiplied by $d$, the recurrence has coefficients that
        are linear in $d$, so $G(z)=\sum_d K_d z^d$ solves a first-order equation,"""
    )
    chapter.show(r"\frac{G'(z)}{G(z)}", series.trailing / series.leading)
    chapter.say("Its residues at the two poles are the exponents of the solution,")
    chapter.show("G(z)", series.solution)
    chapter.say("Cauchy's formula for a coefficient is then Euler's integral, and the series terminates:")
    minor = branch.automaton.minor(c)
    chapter.show("K_d", general_case(minor))
    derivatives = [series.solution]
    for _ in range(4):
        derivatives.append(derivatives[-1].diff(z))
    chapter.check(
        PROVED,
        [
            same(
                sp.expand_log(sp.log(series.solution), force=True).diff(z), series.trailing / series.leading
            ),
            *(
                same(g.subs(z, 0) / sp.factorial(k), at(general_case(minor), k))
                for k, g in enumerate(derivatives)
            ),
        ],
        r"""$G$ solves its equation identically in $z$ and $c$. Its coefficients were compared exactly with
        $K_d$ for $d\le 4$.""",
    )


def closed_sojourn(chapter: Chapter, branch: Branch) -> None:
    automaton = branch.automaton
    formula = automaton.sojourn(c, D)
    if branch.down == 0:
        chapter.say(
            r"The product in $\tau_D$ is a ratio of rising factorials $(x)_n=\Gamma(x+n)/\Gamma(x)$, and"
        )
    else:
        generating_function(chapter, branch)
        chapter.say(
            r"The denominator of $\tau_D$ is a difference of two such series, which is again one. Hence"
        )
    chapter.show(SOJOURN, general_case(formula))
    special = [(value, when) for value, when in formula.args[:-1] if value is not sp.oo]
    if special:
        harmonic = ", with $H_D$ for the harmonic number," if formula.has(sp.harmonic) else ""
        chapter.say(f"Where this formula is singular, the same methods applied at that value give{harmonic}")
        chapter.blocks.append(Cases(Math("T", "T"), tuple(special)))
    chapter.check(
        NUMERICAL,
        (
            automaton.cross_check((value, sp.Rational(3, 5)), depth).agrees
            for value in _SAMPLES
            for depth in _DEPTHS
        ),
        r"""these formulas agree to 50 digits with an mpmath solve of the whole of $P$, for
        $c=1/5,\,1/3,\,2/5,\,1/2,\,4/5$ and $1$ beside $3/5$, at $D=7$ and $30$. Each was also compared
        with an elimination at small depths as it was derived.""",
    )


def closed_forms(chapter: Chapter, automaton: Subject) -> None:
    branch = Branch(automaton)
    constant_drift(chapter, branch)
    closed_sojourn(chapter, branch)
