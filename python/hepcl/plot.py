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
from ._inputs import InputSpec
from ._pulses import reconstruct
from ._score import HITS, events_in, hit_lists, seeded_events
from ._table import Table, events_between

__all__ = ["digi", "efficiency", "event"]

GEV_PER_TESLA_MM = 0.000299792458
MASKED = 5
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
    """The seeds' own, or else that of the circle through their first, middle and last hit."""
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
    """An event's hits in x-y and r-z, with its seeds coloured by their pT.

    Args:
        hits: What the seeder had.
        seeds: The result of either seeder.
        place: Of the event among the hits' events, from 0.
        volumes: Draw only the hits of these volumes.
        id_column: As the seeder had. Default: the one that the seeds record.
        min_pt: Draw only seeds above this, in GeV.
        field: In tesla, for the pT of seeds without qop. Default: as they record, else 2.
        event_column: As the seeder had.
    """
    lists = None if seeds is None else hit_lists(seeds, event_column)
    if lists is not None:
        id_column, seeded = id_column or lists.attributes.get("id_column"), seeded_events(lists)
    selection = Selection(volumes_of(volumes), id_column, 0, event_column)
    for earlier, own in enumerate(_events_up_to(hits, HITS, selection, place)):
        its_seeds = None if lists is None else seeded.take(own, earlier)
    x, y, z = (own[name] for name in "xyz")
    figure, axes = pyplot.subplots(
        1, 2, figsize=(13, 4.6), width_ratios=(1, 2), layout="constrained"
    )
    views = [(x, y, "x", "y"), (z, np.hypot(x, y), "z", "r")]
    for ax, (across, up, across_name, up_name) in zip(axes, views, strict=True):
        ax.plot(
            across, up, ".", markersize=1.5 if len(x) > 5000 else 4, mew=0, color="0.55", zorder=1
        )
        ax.set(xlabel=f"{across_name} [mm]", ylabel=f"{up_name} [mm]")
    axes[0].set_aspect("equal")
    title = f"Event {own._ids.get('event', [place])[0]}: {len(own):,} hits"
    if lists is not None:
        its_seeds = events_between(lists, 0, 0) if its_seeds is None else its_seeds
        rows, counts = _rows_of_seeds(its_seeds, own)
        pt = _pt_of(its_seeds, x[rows], y[rows], counts, field)
        # The hardest are drawn last, on top.
        drawn = np.argsort(pt)[np.count_nonzero(pt < min_pt) :]
        title += f", {len(drawn):,} seeds" + (f" above {min_pt:g} GeV" if min_pt else "")
        least = max(min_pt, 0.5)
        for ax, (across, up, _, _) in zip(axes, views, strict=True):
            paths = np.stack([across[rows[drawn]], up[rows[drawn]]], axis=-1)
            width = float(np.clip(15 / np.sqrt(len(drawn) + 1), 0.15, 1.5))
            lines = LineCollection(list(paths), linewidths=width, norm=LogNorm(least, 10 * least))
            lines.set_array(np.minimum(pt[drawn], 10 * least))
            ax.add_collection(lines)
        ticks = [least * step for step in (1, 2, 5, 10)]
        bar = figure.colorbar(lines, label="$p_T$ [GeV]", ticks=ticks, format="%g", extend="max")
        bar.minorticks_off()
    figure.suptitle(title)
    return figure


def _draw_shares(
    ax: Axes, bins: list[dict[str, Any]], part: str, whole: str, marker: str
) -> list[float]:
    """Draws them with Wilson's intervals of one sigma, and returns them."""
    low, high = (np.array([own[side] for own in bins], float) for side in ("from", "to"))
    # Bins without an end, and that from pT = 0, need one to be drawn.
    if ax.get_xscale() == "log":
        low[0], high[-1] = high[0] / 2, low[-1] * 2
    else:
        low[0], high[-1] = high[0] - 1, low[-1] + 1
    passed, total = (np.array([own[name] for own in bins], float) for name in (part, whole))
    low, high, passed, total = (own[total > 0] for own in (low, high, passed, total))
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
    axes[1, 0].set(xlabel="$p_T$ [GeV]", xscale="log")
    axes[1, 0].xaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:g}")
    axes[1, 0].xaxis.set_minor_formatter("")
    axes[1, 1].set_xlabel(r"$\eta$")
    measures = [("found", "particles", "Efficiency"), ("fakes", "seeds", "Fake rate")]
    for row, (part, whole, name) in zip(axes, measures, strict=True):
        shares = []
        for ax, binning in zip(row, ("by_pt", "by_eta"), strict=True):
            for score, marker in zip(labelled.values(), itertools.cycle("os^vD")):
                shares += _draw_shares(ax, score[binning], part, whole, marker)
            ax.grid(alpha=0.3)
        # Else the error of a bin with one entry would set the scale.
        least, most = min(shares, default=0), max(shares, default=100)
        margin = 0.5 + (most - least) / 10
        row[0].set(ylabel=f"{name} [%]", ylim=(least - margin, most + margin))
    if labelled is scores:
        names = [str(label) for label in labelled]
        legend = axes[0, 1].legend(axes[0, 1].containers, names, **BESIDE)
        for entry in legend.get_texts():
            entry.set_parse_math(False)
    return figure


def digi(fitter: Algorithm, digis: Any, row: int, *, place: int = 0) -> Figure:
    """Fits one digi, and draws its charges with the pulses stacked under them.

    Args:
        fitter: With its conditions.
        digis: Any input that it takes.
        row: Of the digi within its event.
        place: Of that event, from 0.
    """
    spec = fitter._compiled().first_input
    own = deque(_events_up_to(digis, spec, Selection(), place), maxlen=1).pop()
    if not 0 <= row < len(own):
        raise ArgumentError(f"the event has {len(own)} digis, so no row {row}")
    ids = {name: int(values[0]) for name, values in own._ids.items()}
    one = {name: own[name][row : row + 1] for name in spec.columns if name in own._columns}
    names = ["status", "energy", "time", "chi2", "fit", "amp", "ampPedestal"]
    messages: list[str] = []
    result = fitter._run(one | ids, messages.append, columns=names)
    hit = {name: result[name][0] for name in names}
    if hit["status"]:
        masked = f"the conditions mask channel {one['id'][0]}, so it has no fit"
        raise InputError(masked if hit["status"] == MASKED else messages[-1])
    values = {name: column[0] for name, column in one.items()}
    fit = reconstruct(fitter, values, hit, ids.get("run", 0), ids.get("lumi", 0))

    figure, ax = pyplot.subplots(figsize=(9, 4.5), layout="constrained")
    ax.use_sticky_edges = False
    total = np.full(len(fit.samples), fit.baseline)
    if fit.baseline:
        ax.bar(fit.samples, total, 1, color="0.8", label=f"Baseline: {fit.baseline:.3g} GeV")
    for index, (offset, pulse) in enumerate(
        sorted(fit.pulses.items(), key=lambda own: abs(own[0]))
    ):
        if pulse.any():
            name = f"Offset {offset:+d}" if offset else "In time"
            label = f"{name}: {hit['amp'][offset - min(fit.pulses)]:.3g} GeV"
            ax.bar(fit.samples, pulse, 1, total, color=f"C{index}", alpha=0.8, label=label)
            total = total + pulse
    ax.plot(fit.samples, fit.charges, "ko", label="Charge above the pedestal")
    outcome = (
        rf"{hit['energy']:.3g} GeV, $\chi^2$ = {hit['chi2']:.2f}" if hit["fit"] else "not fitted"
    )
    outcome += (
        f", time {round(float(hit['time']), 1) + 0:.1f} ns"
        if hit["energy"] and hit["time"] > -999
        else ""
    )
    ax.set(xlabel="Sample of 25 ns", ylabel="Energy [GeV]", xticks=fit.samples)
    ax.set_title(f"Channel {values['id']}: {outcome}")
    ax.legend(**BESIDE)
    return figure
