"""Writing the chapters to a folder: all of a file or none of it, and no other file touched."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ..derivation.page.chapter import Chapter
from ..errors import PsafaError
from ..report.typeset.latex import latex_document, to_latex
from ..report.typeset.markdown import to_markdown
from .appendices import OUTLINES, appendix
from .audit import audit_chapter
from .changing import changing
from .chosen_schedule import psafas
from .spectrum import spectrum

CHAPTERS: dict[str, Callable[..., Chapter]] = {
    **{f"Appendix {outline.letter}": partial(appendix, outline) for outline in OUTLINES},
    "Appendix D": spectrum,
    "Appendix E": changing,
    "The audit": audit_chapter,
}
_NO_TEX = (
    "the LaTeX and Markdown are written, but a PDF needs pdflatex, which is not on the PATH; install TeX "
    "Live (on Debian: texlive-latex-recommended, texlive-fonts-recommended, texlive-pictures and lmodern)"
)


def sources(chapter: Chapter) -> dict[str, str]:
    return {
        f"{chapter.stem}.tex": latex_document(to_latex(chapter.finish().blocks)),
        f"{chapter.stem}.md": to_markdown(chapter.blocks),
    }


def publish(
    folder: Path, pdf: bool, report: Callable[[str], None], theta: Any = None, theta_last: Any = None
) -> Iterator[Path]:
    """Derive each chapter for the schedule, and yield its documents' paths as they are written."""
    psafas(theta, theta_last)  # a schedule that will not do is refused before anything is written
    compiler = shutil.which("pdflatex") if pdf else None
    for number, (name, derive) in enumerate(CHAPTERS.items(), start=1):
        report(f"[{number}/{len(CHAPTERS)}] {name}: deriving")
        chapter = derive(theta=theta, theta_last=theta_last)
        written = _written(chapter, folder, compiler)
        report(f"      checks passed: {chapter.checks}" if chapter.checks else "      every verdict computed")
        yield from written
    if pdf and compiler is None:
        raise PsafaError(_NO_TEX)


def write(chapter: Chapter, folder: Path, pdf: bool) -> list[Path]:
    """Write one chapter as LaTeX and Markdown, and as a PDF if asked. Gives the paths of those documents."""
    compiler = shutil.which("pdflatex") if pdf else None
    written = _written(chapter, folder, compiler)
    if pdf and compiler is None:
        raise PsafaError(_NO_TEX)
    return written


def _written(chapter: Chapter, folder: Path, compiler: str | None) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".psafa-", dir=folder) as scratch:
        staging, documents = Path(scratch), sources(chapter)
        for file, text in documents.items():
            (staging / file).write_text(text, encoding="utf-8", newline="\n")
        pictures = [file for stem, draw in chapter.figures.items() for file in _draw(staging, stem, draw)]
        written = [*documents, *([_compile(compiler, staging, chapter.stem)] if compiler else [])]
        for file in (*pictures, *written):
            (folder / file).parent.mkdir(exist_ok=True)
            os.replace(staging / file, folder / file)
    return [folder / file for file in written]


def _draw(folder: Path, stem: str, draw: Callable[[Any], Any]) -> list[str]:
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.5, 3.2), layout="constrained")
    draw(figure.subplots())
    (folder / stem).parent.mkdir(exist_ok=True)
    # With no date and fixed ids, an unchanged figure is an unchanged file.
    with matplotlib.rc_context({"svg.hashsalt": stem, "pdf.fonttype": 42}):
        figure.savefig(folder / f"{stem}.pdf", metadata={"CreationDate": None})
        figure.savefig(folder / f"{stem}.svg", metadata={"Date": None})
    return [f"{stem}.pdf", f"{stem}.svg"]


def _compile(compiler: str, folder: Path, stem: str) -> str:
    # With no date and no id, the same source gives the same file.
    undated = rf"\pdfinfoomitdate=1\pdftrailerid{{}}\input{{{stem}.tex}}"
    options = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", f"-jobname={stem}"]
    command = [compiler, *options, undated]
    # The first run records the labels, and the second fills in the references to them.
    for _ in range(2):
        run = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
        )
        if run.returncode:
            causes = [line for line in run.stdout.splitlines() if line.startswith("!")]
            raise PsafaError(f"pdflatex failed on {stem}.tex: {causes[0] if causes else run.stderr.strip()}")
    return f"{stem}.pdf"
