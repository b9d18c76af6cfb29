"""Appendix D and the audit."""

import json

from command import psafa

import psafa_symbolic as ps
from psafa_symbolic.paper.audit import findings


def test_the_audit(capsys):
    claims = json.loads(psafa("audit --format json").out)["claims"]
    verdicts = {claim["topic"]: claim["verdict"] for claim in claims}
    exceptions = {topic: verdict for topic, verdict in verdicts.items() if verdict != "holds"}
    assert exceptions == {
        "A positive diagonal": "fails",
        "A constant schedule": "fails",
        "Ambivalent threshold": "holds except on the boundary",
        "Pessimistic threshold": "holds except on the boundary",
        "Novelty": "fails",
        "Adaptivity": "fails",
    }
    for finding in findings():
        exec(finding.code, {"ps": ps})
        assert capsys.readouterr().out.strip()
