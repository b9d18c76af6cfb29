"""The docs' examples run, and imports run one way."""

import ast
import doctest
import re
from pathlib import Path

import pytest
from command import psafa

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def fenced(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if fenced(p, "python") + fenced(p, "pycon")], ids=lambda p: p.name
)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in fenced(page, "python"):
        exec(block, names)
    session = doctest.DocTestParser().get_doctest("\n".join(fenced(page, "pycon")), names, page.name, None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(session).failed == 0


COMMANDS = [
    entry for page in PAGES for block in fenced(page, "console") for entry in block.split("$ psafa ")[1:]
]


@pytest.mark.parametrize("entry", COMMANDS, ids=lambda entry: entry.splitlines()[0])
def test_command_examples(entry):
    command, _, output = entry.partition("\n")
    assert psafa(command).out.split() == output.split() != []


def test_imports_follow_the_map_of_the_code():
    layers = re.findall(
        r"^\| `(\w+)(?:/|\.py)` \|", (ROOT / "docs" / "code-map.md").read_text(encoding="utf-8"), re.M
    )
    package = ROOT / "psafa_symbolic"
    for path in package.rglob("*.py"):
        parts = path.relative_to(package).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if (
                isinstance(node, ast.ImportFrom)
                and node.level == len(parts)
                and not parts[0].startswith("__")
            ):
                for name in [node.module] if node.module else [alias.name for alias in node.names]:
                    assert layers.index(name.split(".")[0]) <= layers.index(parts[0]), (path, name)
