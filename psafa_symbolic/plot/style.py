"""The look that the figures share. It is set on each artist, so that rcParams stay as the user has them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

# Okabe and Ito's palette, without the yellow, which is too faint for a line on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#555555"
_DASHES = ("-", (0, (5, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (2.2, 1.2)))
_MARKERS = "os^DvPX<>*"
_FIGURE_SIZE = (5.5, 3.2)
_LEGEND: dict[str, Any] = {
    "fontsize": "x-small",
    "frameon": False,
    "handlelength": 2.6,
    "handletextpad": 0.5,
    "labelspacing": 0.3,
    "columnspacing": 1.0,
}


def axes_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=_FIGURE_SIZE, layout="constrained")[1]


def line_style(index: int, **changes: Any) -> dict[str, Any]:
    """Curves differ in marker and dash as well as in colour, so they can be told apart in grey."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "linewidth": 1.2,
        "marker": _MARKERS[index % len(_MARKERS)],
        "markersize": 3.2,
        **changes,
    }


def spaced_markers(index: int, count: int) -> tuple[float, float]:
    """A `markevery` that staggers the markers of `count` curves, which may lie on top of each other."""
    spacing = 0.15
    return spacing * (index + 0.5) / count, spacing


def label_axes(ax: Axes, x: str, y: str, title: str = "") -> None:
    ax.set_xlabel(x, fontsize="small")
    ax.set_ylabel(y, fontsize="small")
    ax.set_title(title, fontsize="small")
    ax.tick_params(which="both", labelsize="small")
    ax.spines[["top", "right"]].set_visible(False)


def legend_key(label: str, **style: Any) -> Line2D:
    """An entry of a legend that stands for several artists."""
    from matplotlib.lines import Line2D

    return Line2D([], [], label=label, **style)


def legend(ax: Axes, handles: list[Any], **options: Any) -> Any:
    return ax.legend(handles=handles, **(_LEGEND | options))


def legend_above_data(ax: Axes, handles: list[Any]) -> None:
    """Raise the top of the axes to make room for the legend, so that it hides nothing."""
    for columns in range(min(len(handles), 5), 0, -1):
        box = legend(ax, handles, loc="upper center", ncols=columns, borderaxespad=0.1).get_window_extent()
        if box.width <= ax.bbox.width:
            break
    share = min(box.height / ax.bbox.height + 0.02, 0.6)
    scale = ax.yaxis.get_transform()
    low, high = scale.transform(ax.get_ylim())
    low, high = scale.inverted().transform([low, low + (high - low) / (1 - share)])
    # Autoscaling stays on, so that a later curve, or a panel that shares this axis, is not cut off.
    ax.set_ylim(low, high, auto=None)


def depth_axis(ax: Axes, deepest: int) -> None:
    """A logarithmic axis, with plain numbers while they are short."""
    ax.set_xscale("log", base=2 if deepest <= 512 else 10)
    ax.set_xlim(left=max(ax.get_xlim()[0], 0.6), auto=None)
    if deepest <= 512:
        ax.xaxis.set_major_formatter("{x:g}")
