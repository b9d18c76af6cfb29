"""The commands. Results go to standard output, progress and errors to standard error."""

import io
import sys
from pathlib import Path
from typing import Annotated, Any

import sympy as sp
import typer

from ..algebra.long_numbers import unlimited_digits
from ..algebra.special.formula import plain
from ..asymptotics.expansion import Expansion
from ..automata.comparison import compare as compare_automata
from ..errors import InvalidInput, PsafaError, Unreachable
from ..model.environment import read_penalties
from ..model.reading.values import is_infinite, read_depth
from ..report.presenter import formula_blocks, present
from ..report.typeset.blocks import Equation, Math, say
from . import options as o
from .output import Format, emit

_DEFAULT_DIGITS = 15
_STRUCTURE_STATES = 10**5
# A negative number must reach our own message, and not be taken for an option.
_TAKES_NUMBERS = {"ignore_unknown_options": True}

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("psafa-symbolic"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Exact, symbolic and asymptotic analysis of learning automata."""


@app.command()
def reproduce(
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("derivations"),
    pdf: Annotated[bool, typer.Option("--pdf", help="Also compile PDFs; needs pdflatex.")] = False,
) -> None:
    """Derive the appendices and the audit, check each step, and write them as LaTeX and Markdown."""
    from ..paper.publish import publish

    for path in publish(out, pdf, lambda message: print(message, file=sys.stderr, flush=True)):
        print(path)


@app.command(context_settings=_TAKES_NUMBERS)
def solve(
    name: o.Name,
    penalties: o.Penalties,
    depth: Annotated[
        str | None, typer.Option(help="A whole number, a symbol such as D, or oo for the limit.")
    ] = None,
    digits: Annotated[str | None, typer.Option(help="Right digits to give. [default: 15]")] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Give fractions; symbols imply it.")] = False,
    switch: o.Switch = None,
    theta: o.Theta = None,
    theta_last: o.ThetaLast = None,
    up: o.Up = None,
    down: o.Down = None,
    ignore: o.Ignore = None,
    form: o.Output = Format.text,
) -> None:
    """Ω_D, the action probabilities and the expected penalty M."""
    automaton = o.automaton_from(name, theta=theta, theta_last=theta_last, up=up, down=down, ignore=ignore)
    environment = o.environment_from(penalties, switch)
    if exact and digits is not None:
        raise InvalidInput("give --digits or --exact, not both")
    size: Any = 1 if depth is None else sp.oo if is_infinite(depth) else read_depth(depth)
    symbolic = environment.free_symbols or automaton.design.parameters or sp.S(size).free_symbols
    places: Any = digits if digits is not None or exact or symbolic else _DEFAULT_DIGITS
    shares = automaton.action_probabilities(environment, depth, places)
    has_odds = len(shares) > 1 and not (shares[0].is_zero and shares[1].is_zero)
    record: dict[str, Any] = {
        "omega": automaton.omega(environment, depth, places) if has_odds else None,
        "action_probabilities": shares,
        "expected_penalty": automaton.expected_penalty(environment, depth, places),
    }
    blocks = list(formula_blocks({key: value for key, value in record.items() if value is not None}))
    certain = all(c in (0, 1) for phase in environment.phases for c in phase)
    if certain and isinstance(size, int) and size * environment.actions <= _STRUCTURE_STATES:
        record["period"] = automaton.structure(environment, depth).period
        if record["period"] > 1:
            blocks.append(
                say("The chain is periodic, with period @: these are means over time.", str(record["period"]))
            )
    emit(form, blocks, lambda: record)


@app.command(context_settings=_TAKES_NUMBERS)
def expand(
    name: o.Name,
    penalties: Annotated[list[str] | None, typer.Argument(help="Leave out for every regime.")] = None,
    terms: Annotated[str | None, typer.Option(help="[default: 4, and 1 for the regimes]")] = None,
    of: Annotated[str, typer.Option(help="omega, sojourn, action_probability or excess_penalty.")] = "omega",
    theta: o.Theta = None,
    theta_last: o.ThetaLast = None,
    up: o.Up = None,
    down: o.Down = None,
    ignore: o.Ignore = None,
    form: o.Output = Format.text,
) -> None:
    """The expansion as D → ∞, or the table of regimes."""
    automaton = o.automaton_from(name, theta=theta, theta_last=theta_last, up=up, down=down, ignore=ignore)
    quantity = of.lower().replace("-", "_")
    count: Any = terms if terms is not None else 4 if penalties else 1

    def record(row: Expansion) -> dict[str, Any]:
        return {"expansion": row.as_expr(), "terms": row.terms, "remainder": row.remainder}

    if penalties:
        expansion = automaton.expansion(o.environment_from(penalties), count, quantity)
        emit(form, present(expansion), lambda: record(expansion))
    else:
        table = automaton.regimes(count, quantity)
        emit(
            form,
            present(table),
            lambda: {"regimes": [{"condition": x.condition, **record(x)} for x in table]},
        )


@app.command(context_settings=_TAKES_NUMBERS)
def depth(
    name: o.Name,
    penalties: o.Penalties,
    accuracy: Annotated[
        str, typer.Option(help="The share that the best action must get, or 1-epsilon for a law.")
    ] = "0.95",
    theta: o.Theta = None,
    theta_last: o.ThetaLast = None,
    up: o.Up = None,
    down: o.Down = None,
    ignore: o.Ignore = None,
    form: o.Output = Format.text,
) -> None:
    """The least depth for an accuracy. Exits with 1 if no depth is enough."""
    automaton = o.automaton_from(name, theta=theta, theta_last=theta_last, up=up, down=down, ignore=ignore)
    try:
        least = automaton.min_depth(read_penalties(o.environment_from(penalties)), accuracy)
    except Unreachable as shortfall:
        if form is Format.json:
            record = {"depth": None, "best_share": shortfall.best_share, "best_share_depth": shortfall.depth}
            emit(form, [], lambda: record)
        raise
    relation = "=" if isinstance(least, int) else "~"
    emit(form, [Equation(Math("D", "D"), plain(sp.S(least)), relation)], lambda: {"depth": least})


@app.command(context_settings=_TAKES_NUMBERS)
def compare(
    penalties: o.Penalties,
    depth: Annotated[str, typer.Option(help="The depth at which all are compared.")] = "8",
    switch: o.Switch = None,
    plot: Annotated[Path | None, typer.Option(help="Also save M against depth, as PDF, SVG or PNG.")] = None,
    form: o.Output = Format.text,
) -> None:
    """Which automaton, and how deep: M for each at one depth and at its best depth."""
    environment = o.environment_from(penalties, switch)
    if plot is not None and plot.suffix.lower() not in (".pdf", ".svg", ".png"):
        raise InvalidInput(
            f"cannot tell the kind of picture from {plot.name!r}; end it in .pdf, .svg or .png"
        )
    result = compare_automata(environment, depth)
    if plot is not None:
        from matplotlib.figure import Figure

        from ..plot import penalty_by_depth

        figure = Figure(figsize=(7, 4.2), layout="constrained")
        penalty_by_depth([row.automaton for row in result], environment, ax=figure.subplots())
        figure.savefig(plot)
    rows = [
        {
            "place": place,
            "automaton": row.automaton.name,
            "expected_penalty": row.expected_penalty,
            "best_depth": row.best.depth,
            "best_expected_penalty": f"{row.best.expected_penalty:.11g}",
            "best_excess_penalty": row.best.excess_penalty.evalf(11),
            "deepest_searched": row.best.searched,
        }
        for place, group in enumerate(result.places, 1)
        for row in group
    ]
    emit(form, present(result), lambda: {"depth": result.depth, "automata": rows})


@app.command()
def audit(form: o.Output = Format.text) -> None:
    """The paper's claims, each with a computed verdict and its proof or counterexample."""
    from ..paper.audit import audit_chapter, findings

    emit(form, audit_chapter().blocks, lambda: {"claims": [finding.record() for finding in findings()]})


def main() -> None:
    """Exits with 2 for bad input, and 1 for a failed check or a question with no answer."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # a pipe on Windows cannot take Ω
    try:
        with unlimited_digits():
            app()
    except (PsafaError, OSError) as error:
        print(f"psafa: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InvalidInput | OSError) else 1)
