"""Numbers, references, punctuation and notes, in a chapter and in `ps.latex`."""

import re

import pytest
import sympy as sp
from tex import compile_tex, needs_tex
from typeset_samples import ambivalent, c, polynomial

import psafa_symbolic as ps
from psafa_symbolic.derivation.page.chapter import EXACT, Chapter
from psafa_symbolic.errors import CheckFailed, InvalidInput
from psafa_symbolic.report.typeset.blocks import SOJOURN, Cases, Table, notation, say


@pytest.fixture
def chapter():
    page = Chapter("a b%", "A page", letter="C", marks={"sojourn": "36", "long": "A1.9"})
    page.say("As in @ and again @, the mean is", page.cite("A first work."), page.cite("A first  work."))
    page.footnote(r"With $\theta_d=1/d$; see @.", page.cite("A second work."))
    first = page.show("T", ambivalent(c), "sojourn", end=",")
    page.say("and so")
    page.show("S", polynomial(12, 9), "long")
    page.add(Cases(SOJOURN, ((c, c < 1), (1 / c, c > 1))), "long")
    table = page.add(Table(("D",), tuple((sp.S(n),) for n in range(40)), say("Depths.")))
    page.section("Last")
    page.say("See @, @ and @.", first, page.ref("long"), table)
    page.check(EXACT, [True], "@ holds for $D=2$.", first)
    return page.finish().finish()


def test_a_chapter_in_a_terminal_and_a_notebook(chapter):
    for text in (repr(chapter), chapter._repr_markdown_().replace("\\[", "[").replace("\\]", "]")):
        assert "As in [1] and again [1], the mean is¹" in text
        assert "See (C.1), (C.3) and Table C.1." in text
        assert "the paper's (36)" in text
        assert text.index("Table C.2") < text.index("(C.1) holds") < text.index("[2] A second work.")
        assert text.count("References") == 1
    assert "¹ With θ_d=1/d; see [2]." in repr(chapter)


@needs_tex
def test_latex_counts_as_the_other_formats_do(chapter, tmp_path):
    document = ps.latex(chapter, document=True)
    compile_tex(document, tmp_path)
    counted = dict(re.findall(r"\\newlabel\{(.*?)\}\{\{(.*?)\}", (tmp_path / "document.aux").read_text()))
    numbers = [block.number for block in chapter.blocks if getattr(block, "number", None)]
    assert counted == {number.label: number.text for number in numbers}
    assert list(counted.values()) == ["C.1", "C.2", "C.3", "C.1", "C.2"]
    assert set(re.findall(r"ref\{(.*?)\}", document)) < set(counted)
    assert r"the mean is\footnote{With" in document


def test_displays_are_punctuated(chapter):
    latex = ps.latex(chapter)
    assert r"- 1\right), \qquad" in latex
    assert "$,\nand so\n\\begin" in latex
    assert r"c > 1. \end{cases}" in latex
    assert re.search(r", \\\]\nwhere .*\$\.$", ps.latex(ambivalent(c)))


@pytest.mark.parametrize("outcomes", [[], [True, False]])
def test_a_failed_check_is_not_recorded(outcomes):
    with pytest.raises(CheckFailed):
        Chapter("x", "X").check(EXACT, outcomes, "nothing")


def test_a_number_and_a_label():
    assert ps.latex(c, number=True) == "\\begin{equation}\nc\n\\end{equation}"
    assert ps.latex(c, label="eq:c_1") == "\\begin{equation}\nc \\label{eq:c_1}\n\\end{equation}"
    assert r"c \tag{7} \label{x}" in ps.latex(c, number=7, label="x")
    assert r"\input" not in ps.latex(c, number=r"\input{x}")
    assert ps.latex(c, number=False) == ps.latex(c)


@needs_tex
def test_any_result_can_be_referred_to(tmp_path):
    table = ps.report.presenter.Shown((Table(("D",), ((c,),)),))
    asked = [(polynomial(12, 9), None), (sp.eye(30), "S1"), (table, "S2"), (table, True), (1 / c, True)]
    body = "\n".join(ps.latex(x, number=number, label=f"x:{at}") for at, (x, number) in enumerate(asked))
    compile_tex(ps.report.typeset.latex.latex_document(body), tmp_path)
    found = re.findall(r"\\newlabel\{x:\d\}\{\{+(.*?)\}", (tmp_path / "document.aux").read_text())
    assert found == ["1", "S1", "S2", "1", "2"]


@pytest.mark.parametrize(
    "options",
    [{"label": x} for x in (r"a}\input{b", "a%", "a b", "", "a\n", "^^5c", 3)]
    + [{"number": 1.5}, {"number": ""}, {"number": False, "label": "x"}],
)
def test_bad_numbers_and_labels_are_refused(options):
    with pytest.raises(InvalidInput):
        ps.latex(c, **options)


def test_a_chapter_keeps_its_own_numbers(chapter):
    with pytest.raises(InvalidInput, match="leave out"):
        ps.latex(chapter, label="x")


def test_notation_is_spelled_out_for_a_terminal():
    latex = r"\sum_{d=1}^D \frac{\tau_{d+1}}{1-c} \le \sqrt{\pi e}\,\mathrm{E}"
    assert notation(latex).text == "Σ_(d=1)^D ((τ_(d+1))/(1-c)) ≤ √(π e) E"
