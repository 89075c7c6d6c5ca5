"""The axes that a picture is drawn in, new or the user's, and its legend."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .._errors import ArgumentError

MARKERS = "os^vD"
BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}


def panels(
    ax: Any, rows: int = 1, columns: int = 1, **options: Any
) -> tuple[Figure, dict[int, Axes]]:
    """The figure, and the axes of each panel to draw, by its place from 0, row by row.

    Without the user's `ax` they are new, made by `pyplot.subplots` with the options.
    """
    if ax is None:
        ax = pyplot.subplots(rows, columns, layout="constrained", **options)[1]
    given = np.ravel(np.array(ax, object))
    drawn = {place: axes for place, axes in enumerate(given) if axes is not None}
    if not drawn or not all(isinstance(axes, Axes) for axes in drawn.values()):
        raise ArgumentError("ax must be matplotlib's Axes, or a list or an array of them")
    if len(given) > rows * columns:
        raise ArgumentError(f"ax has {len(given)} axes, and the picture takes {rows * columns}")
    # The figure of axes in a subfigure is that subfigure, whose own is the whole.
    return next(iter(drawn.values())).figure.figure, drawn


def add_legend(ax: Axes, handles: Iterable[Any], labels: Iterable[Any], *, beside: bool) -> None:
    """Shows the labels as they are. Only a new figure is sure to have room beside the axes."""
    legend = ax.legend(list(handles), [str(label) for label in labels], **BESIDE if beside else {})
    for entry in legend.get_texts():
        entry.set_parse_math(False)
