"""The audit: each claim of the paper, with a verdict that is computed."""

from functools import cache
from typing import Any

from ..derivation.chapter import Chapter
from ..report.typeset.blocks import Code, Paragraph, Table
from .claims_on_chains import claims_on_chains
from .claims_on_limits import claims_on_limits
from .finding import Finding


@cache
def findings(theta: Any = None, theta_last: Any = None) -> tuple[Finding, ...]:
    return (*claims_on_chains(), *claims_on_limits())


def audit_chapter(theta: Any = None, theta_last: Any = None) -> Chapter:
    chapter = Chapter("audit", "An audit of the paper's claims")
    chapter.say(
        r"""Each claim is put in our own words and tested against results derived from the transition rules. A
        verdict marked as inferred rests on $\theta_d=1/d$, which we infer because the paper's (19) is missing
        from our copy. The code after each runs as it stands, after import psafa_symbolic as ps."""
    )
    rows = tuple(
        (each.topic, each.verdict, "inferred" if each.inferred else "")
        for each in findings(theta, theta_last)
    )
    chapter.blocks.append(Table(("claim", "verdict", "schedule"), rows))
    for each in findings(theta, theta_last):
        chapter.section(f"{each.topic}: {each.verdict}")
        chapter.blocks += [Paragraph(("Claim. ", *each.claim.parts)), each.evidence, Code(each.code)]
    return chapter
