"""One claim of the paper, and what became of it."""

from dataclasses import dataclass
from typing import Any

from ..report.typeset.blocks import Paragraph
from ..report.typeset.text import to_text

HOLDS, BOUNDARY, FAILS = "holds", "holds except on the boundary", "fails"


@dataclass(frozen=True)
class Finding:
    """`code` lets a reader see the evidence; `inferred` marks a verdict that rests on θ_d = 1/d."""

    topic: str
    claim: Paragraph
    verdict: str
    evidence: Paragraph
    code: str
    inferred: bool = False

    def record(self) -> dict[str, Any]:
        claim, evidence = (" ".join(to_text([part]).split()) for part in (self.claim, self.evidence))
        return {
            "topic": self.topic,
            "claim": claim,
            "verdict": self.verdict,
            "rests_on_inferred_theta": self.inferred,
            "evidence": evidence,
            "code": self.code,
        }


def verdict(inside: Any, on_boundary: Any = True) -> str:
    return FAILS if not inside else HOLDS if on_boundary else BOUNDARY
