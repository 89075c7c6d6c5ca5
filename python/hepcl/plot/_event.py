"""The picture of an event: its hits, with its seeds or tracks."""

import json
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from .._arrays import Array
from .._candidates import hit_lists, seeded_events
from .._helix import GEV_PER_TESLA_MM, PARAMETERS, curves_of, field_of
from .._hits_of import places_of_names
from .._selection import Rename, Selection
from .._table import Table, events_between
from .._truth import HITS
from .._volumes import Volumes, volumes_of
from ._panels import panels
from ._places import events_up_to


def _rows_of_seeds(lists: Table, hits: Table) -> tuple[Array, Array]:
    """Each seed's rows in `hits`, with the last repeated to fill the width, and their numbers."""
    counts = lists["hits_count"].astype(int)
    filled = np.minimum(np.arange(lists["hits"].shape[1]), counts[:, None] - 1)
    named = np.take_along_axis(lists["hits"], filled, axis=1)
    names = hits._columns.get("row_name", np.arange(len(hits), dtype=np.uint64))
    return places_of_names(named, names, hits.events["event"][0]), counts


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


def _draw_paths(axes: dict[int, Axes], points: Array, z: Array, pt: Array, min_pt: float) -> int:
    """Draws a line through each row of points in both views, and returns how many it drew."""
    # Those with the highest pT are drawn last, so that they lie on top.
    drawn = np.argsort(pt)[np.count_nonzero(pt < min_pt) :]
    least = max(min_pt, 0.5)
    width = float(np.clip(15 / np.sqrt(len(drawn) + 1), 0.15, 1.5))
    views = _views(points[drawn], z[drawn])
    for panel, ax in axes.items():
        paths = list(np.stack(views[panel], axis=-1))
        lines = LineCollection(paths, linewidths=width, norm=LogNorm(least, 10 * least))
        lines.set_array(np.minimum(pt[drawn], 10 * least))
        ax.add_collection(lines)
    ticks = [least * step for step in (1, 2, 5, 10)]
    bar = ax.figure.colorbar(lines, label="$p_T$ [GeV]", ticks=ticks, format="%g", extend="max")
    bar.minorticks_off()
    return len(drawn)


def _draw_result(
    axes: dict[int, Axes], result: Table, hits: Table, min_pt: float, field: float | None
) -> str:
    """Draws an event's seeds or tracks, and returns their part of the title."""
    rows, counts = _rows_of_seeds(result, hits)
    x, y, z = (hits[name][rows] for name in "xyz")
    points, pt = x + 1j * y, _pt_of(result, x, y, counts, field)
    has_tracks = set(PARAMETERS) <= result._columns.keys()
    if has_tracks:
        field = field_of(result, points) if field is None else field
        points, z = curves_of(result, points, z, field)
    count = _draw_paths(axes, points, z, pt, min_pt)
    above = f" above {min_pt:g} GeV" if min_pt else ""
    return f", {count:,} {'tracks' if has_tracks else 'seeds'}{above}"


def event(
    hits: Any,
    seeds: Any = None,
    *,
    place: int = 0,
    volumes: Volumes | None = None,
    id_column: str | None = None,
    min_pt: float = 0,
    field: float | None = None,
    event_column: str | None = None,
    rename: Rename | None = None,
    units: str | None = None,
    ax: Any = None,
) -> Figure:
    """An event's hits in x-y and r-z, with its tracks or seeds coloured by their pT.

    Args:
        hits: What the seeder had.
        seeds: Tracks, which are drawn as their helices, or seeds.
        place: Of the event among the hits' events, from 0.
        volumes: Draw only the hits of these volumes or single layers, as in [7, (8, 2)].
        id_column: As the seeder had. Default: the one that the seeds record.
        min_pt: Draw only tracks or seeds above this, in GeV.
        field: In tesla. Default: the one that takes the tracks through their hits. For the pT of
            seeds without qop, it is the one that they record, else 2.
        event_column: As the seeder had.
        rename: As in `score`.
        units: As in `score`.
        ax: Axes for x-y and r-z.
    """
    lists = None if seeds is None else hit_lists(seeds, event_column)
    selection = Selection(volumes_of(volumes), id_column, 0, event_column).mapped(rename, units)
    if lists is not None:
        selection, seeded = selection.as_in_run(lists.attributes), seeded_events(lists)
    for earlier, shown in enumerate(events_up_to(hits, HITS, selection, place)):
        shown_seeds = None if lists is None else seeded.take(shown, earlier)
    x, y, z = (shown[name] for name in "xyz")
    figure, axes = panels(ax, 1, 2, figsize=(13, 4.6), width_ratios=(1, 2))
    views, size = _views(x + 1j * y, z), 1.5 if len(x) > 5000 else 4
    for panel, view in axes.items():
        view.plot(*views[panel], ".", markersize=size, mew=0, color="0.55", zorder=1)
        view.set(xlabel=f"{'xz'[panel]} [mm]", ylabel=f"{'yr'[panel]} [mm]")
    if 0 in axes:
        axes[0].set_aspect("equal")
    title = f"Event {shown._ids.get('event', [place])[0]}: {len(shown):,} hits"
    if lists is not None:
        shown_seeds = events_between(lists, 0, 0) if shown_seeds is None else shown_seeds
        title += _draw_result(axes, shown_seeds, shown, min_pt, field)
    if ax is None:
        figure.suptitle(title)
    else:
        axes[max(axes)].set_title(title)
    return figure
