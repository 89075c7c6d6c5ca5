"""Pictures of events, scores and fits. Each function returns a matplotlib figure."""

import itertools
import json
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from ._algorithm import Algorithm
from ._arrays import Array
from ._errors import ArgumentError, InputError
from ._files import Selection, volumes_of
from ._helix import GEV_PER_TESLA_MM, PARAMETERS, curves_of, field_of
from ._inputs import InputSpec
from ._score import hit_lists, seeded_events
from ._table import Table, events_between
from ._truth import HITS, events_in

__all__ = ["digi", "efficiency", "event", "resolution"]

MASKED = 5  # the status of a digi whose channel the conditions mask
MARKERS = "os^vD"
# The name, the unit and the factor to that unit of each parameter's width.
WIDTHS = {
    "d0": ("$d_0$", "µm", 1e3),
    "z0": ("$z_0$", "µm", 1e3),
    "phi": (r"$\phi$", "mrad", 1e3),
    "theta": (r"$\theta$", "mrad", 1e3),
    "qop": ("$q/p$", "%", 100),
}
BESIDE: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}


def _events_up_to(data: Any, spec: InputSpec, selection: Selection, place: int) -> Iterator[Table]:
    count = 0
    for count, found in enumerate(events_in(data, spec, selection), 1):
        yield found
        if count == place + 1:
            return
    raise ArgumentError(f"the input has {count} events, so none at place {place}")


def _rows_of_seeds(lists: Table, hits: Table) -> tuple[Array, Array]:
    """Each seed's rows in `hits`, with the last repeated to fill the width, and their numbers."""
    counts = lists["hits_count"].astype(int)
    filled = np.minimum(np.arange(lists["hits"].shape[1]), counts[:, None] - 1)
    named = np.take_along_axis(lists["hits"], filled, axis=1)
    names = hits._columns.get("row_name", np.arange(len(hits), dtype=np.uint64))
    if not np.isin(named, names).all():
        raise InputError(
            "a seed names a hit that is not there; give the seeder's input and options"
        )
    order = np.argsort(names)
    return order[np.searchsorted(names, named, sorter=order)], counts


def _pt_of(seeds: Table, x: Array, y: Array, counts: Array, field: float | None) -> Array:
    """The seeds' pT from theta and qop, or else from the circle through three of their hits."""
    if {"theta", "qop"} <= seeds._columns.keys():
        with np.errstate(divide="ignore"):
            return np.array(np.abs(np.sin(seeds["theta"]) / seeds["qop"]))
    if field is None:
        field = json.loads(seeds.attributes.get("settings", "{}")).get("bFieldInZ", 2)
    points = x + 1j * y
    a, b, c = points[:, 0], points[np.arange(len(counts)), counts // 2], points[:, -1]
    with np.errstate(divide="ignore", invalid="ignore"):
        radius = np.abs((b - a) * (c - b) * (c - a) / (2 * ((b - a).conj() * (c - a)).imag))
    return np.array(GEV_PER_TESLA_MM * abs(field) * radius)


def _views(points: Array, z: Array) -> list[tuple[Array, Array]]:
    """The coordinates across and up, in x-y and in r-z."""
    return [(points.real, points.imag), (z, np.abs(points))]


def _draw_paths(figure: Figure, points: Array, z: Array, pt: Array, min_pt: float) -> int:
    """Draws a line through each row of points in both views, and returns how many it drew."""
    # Those with the highest pT are drawn last, so that they lie on top.
    drawn = np.argsort(pt)[np.count_nonzero(pt < min_pt) :]
    least = max(min_pt, 0.5)
    width = float(np.clip(15 / np.sqrt(len(drawn) + 1), 0.15, 1.5))
    for ax, view in zip(figure.axes, _views(points[drawn], z[drawn]), strict=True):
        paths = list(np.stack(view, axis=-1))
        lines = LineCollection(paths, linewidths=width, norm=LogNorm(least, 10 * least))
        lines.set_array(np.minimum(pt[drawn], 10 * least))
        ax.add_collection(lines)
    ticks = [least * step for step in (1, 2, 5, 10)]
    bar = figure.colorbar(lines, label="$p_T$ [GeV]", ticks=ticks, format="%g", extend="max")
    bar.minorticks_off()
    return len(drawn)


def _draw_result(
    figure: Figure, result: Table, hits: Table, min_pt: float, field: float | None
) -> str:
    """Draws an event's seeds or tracks, and returns their part of the title."""
    rows, counts = _rows_of_seeds(result, hits)
    x, y, z = (hits[name][rows] for name in "xyz")
    points, pt = x + 1j * y, _pt_of(result, x, y, counts, field)
    has_tracks = set(PARAMETERS) <= result._columns.keys()
    if has_tracks:
        field = field_of(result, points) if field is None else field
        points, z = curves_of(result, points, z, field)
    count = _draw_paths(figure, points, z, pt, min_pt)
    above = f" above {min_pt:g} GeV" if min_pt else ""
    return f", {count:,} {'tracks' if has_tracks else 'seeds'}{above}"


def event(
    hits: Any,
    seeds: Any = None,
    *,
    place: int = 0,
    volumes: Iterable[int] | None = None,
    id_column: str | None = None,
    min_pt: float = 0,
    field: float | None = None,
    event_column: str | None = None,
) -> Figure:
    """An event's hits in x-y and r-z, with its tracks or seeds coloured by their pT.

    Args:
        hits: What the seeder had.
        seeds: Tracks, which are drawn as their helices, or seeds.
        place: Of the event among the hits' events, from 0.
        volumes: Draw only the hits of these volumes.
        id_column: As the seeder had. Default: the one that the seeds record.
        min_pt: Draw only tracks or seeds above this, in GeV.
        field: In tesla. Default: the one that takes the tracks through their hits. For the pT of
            seeds without qop, it is the one that they record, else 2.
        event_column: As the seeder had.
    """
    lists = None if seeds is None else hit_lists(seeds, event_column)
    if lists is not None:
        id_column, seeded = id_column or lists.attributes.get("id_column"), seeded_events(lists)
    selection = Selection(volumes_of(volumes), id_column, 0, event_column)
    for earlier, shown in enumerate(_events_up_to(hits, HITS, selection, place)):
        shown_seeds = None if lists is None else seeded.take(shown, earlier)
    x, y, z = (shown[name] for name in "xyz")
    figure, axes = pyplot.subplots(
        1, 2, figsize=(13, 4.6), width_ratios=(1, 2), layout="constrained"
    )
    labels = [("x", "y"), ("z", "r")]
    for ax, (across, up), (across_name, up_name) in zip(
        axes, _views(x + 1j * y, z), labels, strict=True
    ):
        ax.plot(
            across, up, ".", markersize=1.5 if len(x) > 5000 else 4, mew=0, color="0.55", zorder=1
        )
        ax.set(xlabel=f"{across_name} [mm]", ylabel=f"{up_name} [mm]")
    axes[0].set_aspect("equal")
    title = f"Event {shown._ids.get('event', [place])[0]}: {len(shown):,} hits"
    if lists is not None:
        shown_seeds = events_between(lists, 0, 0) if shown_seeds is None else shown_seeds
        title += _draw_result(figure, shown_seeds, shown, min_pt, field)
    figure.suptitle(title)
    return figure


def _edges_of(ax: Axes, bins: list[dict[str, Any]]) -> tuple[Array, Array]:
    """The outer bins are open, or start at 0 on a logarithmic axis, so they get finite ends."""
    low, high = (np.array([entry[side] for entry in bins], float) for side in ("from", "to"))
    if ax.get_xscale() == "log":
        low[0], high[-1] = high[0] / 2, low[-1] * 2
    else:
        low[0], high[-1] = high[0] - 1, low[-1] + 1
    return low, high


def _label_pt_axis(ax: Axes) -> None:
    ax.set(xlabel="$p_T$ [GeV]", xscale="log")
    ax.xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}")
    ax.xaxis.set_minor_formatter("")


def _add_legend(ax: Axes, labels: Iterable[Any]) -> None:
    legend = ax.legend(ax.containers, [str(label) for label in labels], **BESIDE)
    for entry in legend.get_texts():
        entry.set_parse_math(False)


def _draw_shares(
    ax: Axes, bins: list[dict[str, Any]], part: str, whole: str, marker: str
) -> list[float]:
    """Draws part / whole of each bin in percent, with Wilson's intervals, and returns them."""
    low, high = _edges_of(ax, bins)
    passed, total = (np.array([entry[name] for entry in bins], float) for name in (part, whole))
    low, high, passed, total = (values[total > 0] for values in (low, high, passed, total))
    share, centre = 100 * passed / total, 100 * (passed + 0.5) / (total + 1)
    reach = 100 * np.sqrt(passed * (1 - passed / total) + 0.25) / (total + 1)
    errors = np.maximum([share - centre + reach, centre + reach - share], 0)
    ax.errorbar((low + high) / 2, share, errors, (high - low) / 2, marker, ms=6, lw=1, mfc="none")
    return list(share)


def efficiency(scores: Mapping[str, Any]) -> Figure:
    """Efficiency and fake rate against pT and eta.

    Args:
        scores: What `hepcl.score` gave, or a dict from labels to several such.
    """
    labelled = {"": scores} if "by_pt" in scores else scores
    figure, axes = pyplot.subplots(
        2, 2, figsize=(10, 6), sharex="col", sharey="row", layout="constrained"
    )
    _label_pt_axis(axes[1, 0])
    axes[1, 1].set_xlabel(r"$\eta$")
    measures = [("found", "particles", "Efficiency"), ("fakes", "seeds", "Fake rate")]
    for row, (part, whole, name) in zip(axes, measures, strict=True):
        shares = []
        for ax, binning in zip(row, ("by_pt", "by_eta"), strict=True):
            for score, marker in zip(labelled.values(), itertools.cycle(MARKERS)):
                counted = whole if whole in score else "tracks"
                shares += _draw_shares(ax, score[binning], part, counted, marker)
            ax.grid(alpha=0.3)
        # The limits follow the shares, or the error of a bin with one entry would set the scale.
        least, most = min(shares, default=0), max(shares, default=100)
        margin = 0.5 + (most - least) / 10
        row[0].set(ylabel=f"{name} [%]", ylim=(least - margin, most + margin))
    if labelled is scores:
        _add_legend(axes[0, 1], labelled)
    return figure


def _draw_widths(ax: Axes, bins: list[dict[str, Any]], widths: Array, marker: str) -> None:
    low, high = _edges_of(ax, bins)
    tracks = np.array([entry["tracks"] for entry in bins])
    low, high, tracks, widths = (values[widths > 0] for values in (low, high, tracks, widths))
    # This is the error of half the central 68 % of a normal distribution.
    errors = 0.96 * widths / np.sqrt(tracks)
    ax.errorbar((low + high) / 2, widths, errors, (high - low) / 2, marker, ms=5, lw=1, mfc="none")


def resolution(scores: Mapping[str, Any], *, pulls: bool = False) -> Figure:
    """The widths of the five parameters of tracks, against pT and |eta|.

    Args:
        scores: What `hepcl.score` gave for tracks, or a dict from labels to several such.
        pulls: Draw the widths of the pulls, which are 1 if the tracks' errors are right.
    """
    labelled = {"": scores} if "by_pt" in scores else scores
    if not all("resolutions" in score for score in labelled.values()):
        raise ArgumentError("only a score of tracks has resolutions, and this is one of seeds")
    figure, axes = pyplot.subplots(
        2, len(WIDTHS), figsize=(13, 5.2), sharex="row", sharey=pulls, layout="constrained"
    )
    for column, (parameter, (name, unit, factor)) in zip(axes.T, WIDTHS.items(), strict=True):
        _label_pt_axis(column[0])
        column[0].set_title(f"Pull of {name}" if pulls else f"{name} [{unit}]")
        column[1].set_xlabel(r"$|\eta|$")
        measure, scale = ("pull_width", 1) if pulls else ("width", factor)
        for ax, binning in zip(column, ("by_pt", "by_abs_eta"), strict=True):
            for score, marker in zip(labelled.values(), itertools.cycle(MARKERS)):
                bins = score["resolutions"][binning]
                widths = scale * np.array([entry[parameter][measure] for entry in bins], float)
                _draw_widths(ax, bins, widths, marker)
            ax.grid(alpha=0.3)
            ax.axhline(1 if pulls else 0, color="0.4", lw=0.8)
    figure.supylabel("Half the central 68 %", fontsize="medium")
    if labelled is scores:
        _add_legend(axes[0, -1], labelled)
    return figure


def _fit_of(
    fitter: Algorithm, digis: Any, row: int, place: int
) -> tuple[dict[str, Any], dict[str, Any]]:
    """One digi's rows of the outputs rechits and samples."""
    spec = fitter._compiled().first_input
    found = deque(_events_up_to(digis, spec, Selection(), place), maxlen=1).pop()
    if not 0 <= row < len(found):
        raise ArgumentError(f"the event has {len(found)} digis, so no row {row}")
    # The event's run and luminosity block choose its conditions.
    ids = {name: int(values[0]) for name, values in found._ids.items()}
    alone = {name: found[name][row : row + 1] for name in spec.columns if name in found._columns}
    outputs = {
        "rechits": ["id", "status", "energy", "time", "chi2", "fit", "amp", "ampPedestal"],
        "samples": ["windowStart", "windowLength", "firstOffset", "gain", "charge", "pulse"],
    }
    messages: list[str] = []
    tables = fitter._run(alone | ids, messages.append, outputs=outputs)
    hit, samples = (
        {name: tables[output][name][0] for name in columns} for output, columns in outputs.items()
    )
    if hit["status"]:
        masked = f"the conditions mask channel {hit['id']}, so it has no fit"
        raise InputError(masked if hit["status"] == MASKED else messages[-1])
    return hit, samples


def _title_of(hit: dict[str, Any]) -> str:
    if not hit["fit"]:
        return f"Channel {hit['id']}: not fitted"
    title = rf"Channel {hit['id']}: {hit['energy']:.3g} GeV, $\chi^2$ = {hit['chi2']:.2f}"
    if hit["energy"] and hit["time"] > -999:
        # Adding 0 turns -0.0 into 0.0.
        title += f", time {round(float(hit['time']), 1) + 0:.1f} ns"
    return title


def digi(fitter: Algorithm, digis: Any, row: int, *, place: int = 0) -> Figure:
    """Fits one digi, and draws its charges with the pulses stacked under them.

    Args:
        fitter: With its conditions.
        digis: Any input that it takes.
        row: Of the digi within its event.
        place: Of that event, from 0.
    """
    hit, samples = _fit_of(fitter, digis, row, place)
    window = int(samples["windowStart"]) + np.arange(int(samples["windowLength"]))
    pulses = samples["gain"] * samples["pulse"].reshape(-1, len(samples["charge"]))[:, window]
    offsets = samples["firstOffset"] + np.arange(len(pulses))

    figure, ax = pyplot.subplots(figsize=(9, 4.5), layout="constrained")
    ax.use_sticky_edges = False
    baseline = float(hit["ampPedestal"])
    total = np.full(len(window), baseline)
    if baseline:
        ax.bar(window, total, 1, color="0.8", label=f"Baseline: {baseline:.3g} GeV")
    # The pulse in time lies at the bottom, and the others on it by their distance in time.
    for level, index in enumerate(np.argsort(np.abs(offsets), kind="stable")):
        if pulses[index].any():
            name = f"Offset {offsets[index]:+d}" if offsets[index] else "In time"
            label = f"{name}: {np.ravel(hit['amp'])[index]:.3g} GeV"
            ax.bar(window, pulses[index], 1, total, color=f"C{level}", alpha=0.8, label=label)
            total = total + pulses[index]
    charges = samples["gain"] * samples["charge"][window]
    ax.plot(window, charges, "ko", label="Charge above the pedestal")
    ax.set(xlabel="Sample of 25 ns", ylabel="Energy [GeV]", xticks=window, title=_title_of(hit))
    ax.legend(**BESIDE)
    return figure
