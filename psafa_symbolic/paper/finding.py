"""One claim of the paper, and what became of it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from ..report.typeset.blocks import Paragraph
from ..report.typeset.text import to_text

HOLDS, BOUNDARY, FAILS, UNDECIDED = "holds", "holds except on the boundary", "fails", "undecided"
FORCED_SWITCH, AS_COPIED = "holds but for the forced switch", "fails as our copy reads"
SUPPORTED, NOT_SUPPORTED = "supported", "not supported"  # for what the paper only believes


class Check(NamedTuple):
    """A machine check of a proof on the page, for `Chapter.check`."""

    kind: str
    outcomes: tuple[bool, ...]
    text: str


class Judgement(NamedTuple):
    verdict: str
    evidence: Paragraph
    check: Check | None = None


@dataclass(frozen=True)
class Finding:
    """`code` lets a reader see the evidence, and printed `output`. A belief is judged under a `model`."""

    topic: str
    claim: Paragraph
    verdict: str
    evidence: Paragraph
    check: Check | None
    code: str
    output: str
    on_schedule: bool
    inferred: bool
    model: str | None

    def record(self) -> dict[str, Any]:
        claim, evidence = (" ".join(to_text([part]).split()) for part in (self.claim, self.evidence))
        return {
            "topic": self.topic,
            "claim": claim,
            "verdict": self.verdict,
            "rests_on_inferred_theta": self.inferred,
            "evidence": evidence,
            "code": self.code,
            "output": self.output,
            "depends_on_schedule": self.on_schedule,
            "model": self.model,
        }


def verdict(inside: Any, on_boundary: Any = True) -> str:
    return FAILS if not inside else HOLDS if on_boundary else BOUNDARY
