"""The audit: each claim of the paper, with a verdict that is computed."""

from functools import cache
from typing import Any

from ..derivation.page.chapter import Chapter
from ..report.typeset.blocks import Code, Paragraph, Table, say
from .chosen_schedule import psafas, schedule_in_words
from .claims_on_chains import claims_on_chains
from .claims_on_limits import claims_on_limits
from .claims_on_rivals import claims_on_rivals
from .finding import Finding
from .trial import Trial


def findings(theta: Any = None, theta_last: Any = None) -> tuple[Finding, ...]:
    """None stands for the inferred θ_d = 1/d, and for no θ_D of its own."""
    psafas(theta, theta_last)  # refuses what is no schedule, before any claim is tried
    return _findings(Trial.of(theta, theta_last))


@cache
def _findings(trial: Trial) -> tuple[Finding, ...]:
    return (*claims_on_chains(trial), *claims_on_limits(trial), *claims_on_rivals(trial))


def audit_chapter(theta: Any = None, theta_last: Any = None) -> Chapter:
    found = findings(theta, theta_last)
    chapter = Chapter("audit", "An audit of the paper's claims")
    opening = say(
        """Each claim is put in our own words, with the paper's equation numbers, and is tested against
        results derived from the transition rules. Where a verdict depends on the schedule, it is for"""
    )
    chapter.blocks.append(Paragraph((*opening.parts, " ", *schedule_in_words(theta, theta_last).parts, ".")))
    if theta is None:
        chapter.footnote(
            """The paper's (19), which gives its schedule, is blank in our copy. The footnote to Appendix A
            has the evidence for the one that we infer."""
        )
    chapter.say(
        r"""There are $r$ actions, each with a branch of $D$ states. The state $(i,d)$ is depth $d$ of action
        $i$, and $P$ is the transition matrix. An action is penalised with a probability $c$, and a penalty at
        depth $d$ switches to the next action with probability $\theta_d$. The sojourn $T$ is the mean length
        of a stay in a branch. For two penalties $c_u<c_v$, the ratio of the two actions' shares is
        $\Omega_D=T(c_u)/T(c_v)$, and the automaton is $\varepsilon$-optimal there if $\Omega_D\to\infty$ with
        $D$. Its threshold is the greatest number such that this is so whenever $c_u$ is below it."""
    )
    chapter.say(
        """What the paper asserts holds or fails. What it offers only as a belief is supported or not
        supported, under a model that we name. Each piece of code was run, after import psafa_symbolic as ps,
        and is followed by what it printed."""
    )
    source = "inferred" if theta is None else "given"
    rows = tuple((each.topic, each.verdict, source if each.on_schedule else "any") for each in found)
    caption = say("The verdicts, and the schedule for which each is reached.")
    chapter.add(Table(("claim", "verdict", "schedule"), rows, caption))
    for each in found:
        chapter.section(f"{each.topic}: {each.verdict}")
        chapter.blocks += [Paragraph(("Claim. ", *each.claim.parts)), each.evidence, Code(each.code)]
        chapter.blocks += [say("This prints:"), Code(each.output, "text")]
        if each.check:
            chapter.check(*each.check)
    return chapter.finish()
