"""Compiling LaTeX in tests."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

needs_tex = pytest.mark.skipif(shutil.which("pdflatex") is None, reason="pdflatex is not installed")


def compile_tex(document: str, folder: Path) -> None:
    """Make `folder`/document.pdf. Fails on a TeX error, an overfull box or a missing glyph."""
    (folder / "document.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "document.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, timeout=120, check=False)
    log = (folder / "document.log").read_text(encoding="latin-1")
    assert run.returncode == 0, log[-2000:]
    faults = re.findall(r"^(?:Overfull|Missing character).*\n.*", log, re.MULTILINE)
    assert not faults, "\n".join(faults)
