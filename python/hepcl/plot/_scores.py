"""The pictures of a score: efficiency, fake rate and resolutions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.container import ErrorbarContainer
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from .._arrays import Array
from .._errors import ArgumentError
from ._panels import MARKERS, add_legend, panels

# The name, the unit and the factor to that unit of each parameter's width.
WIDTHS = {
    "d0": ("$d_0$", "µm", 1e3),
    "z0": ("$z_0$", "µm", 1e3),
    "phi": (r"$\phi$", "mrad", 1e3),
    "theta": (r"$\theta$", "mrad", 1e3),
    "qop": ("$q/p$", "%", 100),
}
WIDTH_LABEL = "Half the central 68 %"
LONGEST_WHOLE_BAR = 20  # in percent


def _edges_of(ax: Axes, bins: list[dict[str, Any]]) -> tuple[Array, Array]:
    """Outer bins that are open, or start at 0 on a logarithmic axis, get finite ends."""
    edges = np.array([bins[0]["from"], *(entry["to"] for entry in bins)], float)
    is_log = ax.get_xscale() == "log"
    is_open = ~(edges > 0) if is_log else np.isnan(edges)
    known = edges[~is_open] if (~is_open).any() else np.array([float(is_log)])
    below, above = (known[0] / 2, known[-1] * 2) if is_log else (known[0] - 1, known[-1] + 1)
    edges[is_open] = below
    edges[-1] = above if is_open[-1] else edges[-1]
    return edges[:-1], edges[1:]


def _label_pt_axis(ax: Axes) -> None:
    ax.set(xlabel="$p_T$ [GeV]", xscale="log")
    ax.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}")
    ax.xaxis.set_minor_formatter("")


def _series_in(ax: Axes) -> list[Any]:
    return [
        series
        for series in ax.containers
        if isinstance(series, ErrorbarContainer) and series.has_xerr and series.has_yerr
    ]


def _draw_bins(ax: Axes, low: Array, high: Array, values: Array, errors: Array, label: Any) -> None:
    """The marker differs from those of the series that the axes already have."""
    marker = MARKERS[len(_series_in(ax)) % len(MARKERS)]
    series = ax.errorbar(
        (low + high) / 2, values, errors, (high - low) / 2, marker, ms=5.5, lw=1, mfc="none"
    )
    series.set_label("" if label is None else str(label))


def _name_series(ax: Axes, beside: bool) -> None:
    named = [series for series in _series_in(ax) if series.get_label()]
    add_legend(ax, named, (series.get_label() for series in named), beside=beside)


def _draw_shares(ax: Axes, bins: list[dict[str, Any]], part: str, whole: str, label: Any) -> None:
    """Draws part / whole of each bin in percent, with Wilson's intervals."""
    low, high = _edges_of(ax, bins)
    passed, total = (np.array([entry[name] for entry in bins], float) for name in (part, whole))
    low, high, passed, total = (values[total > 0] for values in (low, high, passed, total))
    share, centre = 100 * passed / total, 100 * (passed + 0.5) / (total + 1)
    reach = 100 * np.sqrt(passed * (1 - passed / total) + 0.25) / (total + 1)
    errors = np.maximum([share - centre + reach, centre + reach - share], 0)
    _draw_bins(ax, low, high, share, errors, label)


def _fit_limits(ax: Axes) -> None:
    """Shows all shares of these axes and of those with their scale, from earlier calls too.

    Long bars are cut off, or a bin with one entry would set the scale.
    """
    shown: list[float] = []
    for series in (
        each for row in ax.get_shared_y_axes().get_siblings(ax) for each in _series_in(row)
    ):
        shown += list(np.asarray(series.lines[0].get_ydata()))
        bars = [bar[:, 1] for bar in series.lines[2][1].get_segments()]
        shown += [end for ends in bars if np.ptp(ends) < LONGEST_WHOLE_BAR for end in ends]
    least, most = min(shown, default=0), max(shown, default=100)
    margin = 0.5 + (most - least) / 20
    ax.set_ylim(least - margin, most + margin)


def _draw_rate(ax: Axes, labelled: Mapping[Any, Any], panel: int) -> None:
    """Draws one of the four panels of `efficiency`."""
    is_fake_rate, is_by_eta = divmod(panel, 2)
    if is_by_eta:
        ax.set_xlabel(r"$\eta$")
    else:
        _label_pt_axis(ax)
    ax.set_ylabel("Fake rate [%]" if is_fake_rate else "Efficiency [%]")
    ax.grid(alpha=0.3)
    for label, score in labelled.items():
        made = "seeds" if "seeds" in score else "tracks"
        part, whole = ("fakes", made) if is_fake_rate else ("found", "particles")
        _draw_shares(ax, score["by_eta" if is_by_eta else "by_pt"], part, whole, label)


def efficiency(scores: Mapping[str, Any], *, ax: Any = None) -> Figure:
    """Efficiency and fake rate against pT and eta.

    Args:
        scores: What `hepcl.score` gave, or a dict from labels to several such.
        ax: Axes for the efficiency against pT and eta, and then for the fake rate.
    """
    labelled: Mapping[Any, Any] = {None: scores} if "by_pt" in scores else scores
    figure, axes = panels(ax, 2, 2, figsize=(10, 6), sharex="col", sharey="row")
    for panel, drawn in axes.items():
        _draw_rate(drawn, labelled, panel)
        _fit_limits(drawn)
        if ax is None:
            drawn.label_outer()
    if labelled is scores:
        _name_series(axes[1 if ax is None else max(axes)], beside=ax is None)
    return figure


def _draw_widths(ax: Axes, bins: list[dict[str, Any]], widths: Array, label: Any) -> None:
    low, high = _edges_of(ax, bins)
    tracks = np.array([entry["tracks"] for entry in bins])
    low, high, tracks, widths = (values[widths > 0] for values in (low, high, tracks, widths))
    # This is the error of half the central 68 % of a normal distribution.
    errors = 0.96 * widths / np.sqrt(tracks)
    _draw_bins(ax, low, high, widths, errors, label)


def resolution(scores: Mapping[str, Any], *, pulls: bool = False, ax: Any = None) -> Figure:
    """The widths of the five parameters of tracks, against pT and |eta|.

    Args:
        scores: What `hepcl.score` gave for tracks, or a dict from labels to several such.
        pulls: Draw the widths of the pulls, which are 1 if the tracks' errors are right.
        ax: Axes for d0, z0, phi, theta and q/p against pT, and then against |eta|.
    """
    labelled: Mapping[Any, Any] = {None: scores} if "by_pt" in scores else scores
    if not all("resolutions" in score for score in labelled.values()):
        raise ArgumentError("only a score of tracks has resolutions, and this is one of seeds")
    figure, axes = panels(ax, 2, len(WIDTHS), figsize=(13, 5.2), sharex="row", sharey=pulls)
    for panel, drawn in axes.items():
        is_by_eta, column = divmod(panel, len(WIDTHS))
        parameter, (name, unit, factor) = list(WIDTHS.items())[column]
        if is_by_eta:
            drawn.set_xlabel(r"$|\eta|$")
        else:
            _label_pt_axis(drawn)
        if ax is not None or not is_by_eta:
            drawn.set_title(f"Pull of {name}" if pulls else f"{name} [{unit}]")
        measure, scale = ("pull_width", 1) if pulls else ("width", factor)
        for label, score in labelled.items():
            bins = score["resolutions"]["by_abs_eta" if is_by_eta else "by_pt"]
            widths = scale * np.array([entry[parameter][measure] for entry in bins], float)
            _draw_widths(drawn, bins, widths, label)
        drawn.grid(alpha=0.3)
        drawn.axhline(1 if pulls else 0, color="0.4", lw=0.8)
    if ax is None:
        figure.supylabel(WIDTH_LABEL, fontsize="medium")
    else:
        axes[min(axes)].set_ylabel(WIDTH_LABEL)
    if labelled is scores:
        _name_series(axes[len(WIDTHS) - 1 if ax is None else max(axes)], beside=ax is None)
    return figure
