"""The notebooks run, are committed with their outputs, and use only the public interface."""

import ast
import json
import os
import re
import sys
import tempfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from traitlets.config import Config

import psafa_symbolic as ps

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))
LIBRARIES = {"psafa_symbolic", "sympy", "numpy", "matplotlib.pyplot", "ipywidgets", "IPython.display"}
PUBLIC = {*ps.__all__, "plot"}
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)

# A widget swallows the errors of its callback, so the explorer's function is also called directly.
EXPLORER_CHECK = """
from IPython.utils.capture import capture_output

for bad, message in [("2/d", "between 0 and 1"), ("1/(", "cannot read"), ("1/(d+a)", "needs numbers")]:
    with capture_output() as shown:
        explore(theta=bad)
    assert message in shown.stdout and not shown.outputs, shown.stdout

explorer.children[3].value = 100
with capture_output() as shown:
    explore(**explorer.kwargs)
assert "61.6428671825" in shown.outputs[0].data["text/plain"]
assert "image/png" in shown.outputs[-1].data
"""


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def complaints(notebook):
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    return [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]


@pytest.fixture
def execute(tmp_path, monkeypatch):
    """Runs a notebook in this interpreter, whatever kernels and profiles the user has."""
    kernel = tmp_path / "kernels" / "under-test"
    kernel.mkdir(parents=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (kernel / "kernel.json").write_text(json.dumps({"argv": argv, "display_name": "", "language": "python"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    # Parallel kernels can race for a TCP port. A socket file cannot, but needs a short path.
    with tempfile.TemporaryDirectory() as folder:
        sockets = {"transport": "ipc", "ip": f"{folder}/kernel"} if os.name == "posix" else {}
        yield lambda notebook: NotebookClient(
            notebook,
            kernel_name=kernel.name,
            timeout=300,
            config=Config({"KernelManager": sockets}),
            resources={"metadata": {"path": str(tmp_path)}},
        ).execute()


def test_the_notebooks_are_numbered_in_order():
    assert [path.name[0] for path in NOTEBOOKS] == list("12345")


@each_notebook
def test_it_runs_and_prints_what_is_committed(path, execute):
    def printed(notebook):
        return "".join(output.get("text", "") for cell in code_cells(notebook) for output in cell.outputs)

    committed, fresh = nbformat.read(path, 4), nbformat.read(path, 4)
    if path.stem == "3-asymptotics":
        fresh.cells.append(nbformat.v4.new_code_cell(EXPLORER_CHECK))
    execute(fresh)
    assert not complaints(fresh)
    assert printed(fresh) == printed(committed)


@each_notebook
def test_it_is_committed_with_clean_outputs(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert all(cell.outputs or cell.source.startswith("import") for cell in cells)
    assert not complaints(notebook)
    assert not any("execution" in cell.metadata for cell in cells)
    assert not re.search(r"site-packages|ipykernel_\d| at 0x", path.read_text(encoding="utf-8"))
    assert path.stat().st_size < 400_000


@each_notebook
def test_it_uses_nothing_private(path):
    source = "\n".join(cell.source for cell in code_cells(nbformat.read(path, 4)))
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names):
                assert {name.name for name in names} <= LIBRARIES
            case ast.ImportFrom("psafa_symbolic", names):
                assert {name.name for name in names} <= PUBLIC
            case ast.ImportFrom(module):
                assert module in LIBRARIES
            case ast.Attribute(ast.Name("ps"), name):
                assert name in PUBLIC
            case ast.Attribute(_, name):
                assert not name.startswith("_")
