"""The picture of an event's tracks and primary vertices along the beam."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from .._arrays import Array
from .._beam_training import TRACKS
from .._errors import InputError
from .._matching import MatchedEvents
from .._selection import Rename, Selection
from .._table import Table
from .._truth import companion_events
from .._vertex_score import LINKS, VERTICES, LinkRows
from ._panels import panels
from ._places import events_up_to

# Matplotlib's usual colours, without the grey that marks a track of no vertex.
COLOURS = np.delete(colormaps["tab10"](np.arange(10)), 7, axis=0)


def _homes(links: Table | None, tracks: int, found: int) -> Array:
    """The vertex that each track belongs to, or -1."""
    if links is None:
        return np.full(tracks, -1)
    if links["vertex"].max() >= found:
        raise InputError("a link names a vertex that its event lacks; give those of one run")
    belongs = links._columns.get("weight", 1) >= 0.5
    return np.where(belongs & (links["vertex"] >= 0), links["vertex"], -1)


def _z_at_beam(tracks: Table, places: Array) -> Array:
    """z0 is taken at the z axis, so a beam beside that axis would smear it."""
    x, y = np.median(places[:2], axis=1) if places.size else (0, 0)
    ahead = x * np.cos(tracks["phi"]) + y * np.sin(tracks["phi"])
    return np.asarray(tracks["z0"] + ahead / np.tan(tracks["theta"]))


def vertices(
    tracks: Any,
    vertices: Any,
    links: Any = None,
    *,
    place: int = 0,
    z_range: tuple[float, float] | None = None,
    event_column: str | None = None,
    rename: Rename | None = None,
    units: str | None = None,
    ax: Any = None,
) -> Figure:
    """An event's tracks by z and pT, with their errors in z, and a line at each vertex.

    Args:
        tracks: What the finder had.
        vertices: What it found. The first has a bold line.
        links: With them, a track has the colour of the vertex that it belongs to, or else grey.
        place: Of the event among the tracks' events, from 0.
        z_range: The part of the beam to show, in mm.
        event_column: As the finder had.
        rename: As in `Algorithm.run`.
        units: As in `Algorithm.run`.
        ax: Axes to draw in.
    """
    of_results = Selection(event_column=event_column)
    all_found = MatchedEvents(
        "the table of vertices", companion_events(vertices, VERTICES, None, of_results)
    )
    link_rows = LinkRows(companion_events(links, LINKS, None, of_results))
    for earlier, shown in enumerate(
        events_up_to(
            tracks, TRACKS, Selection(event_column=event_column).mapped(rename, units), place
        )
    ):
        found = all_found.take(shown, earlier)
        shown_links = None if links is None else link_rows.take(len(shown))
    places = np.array([found[axis] if found else [] for axis in "xyz"])
    count = places.shape[1]
    # Neighbours along z get different colours.
    colours = COLOURS[np.argsort(np.argsort(places[2])) % len(COLOURS)]
    of_tracks = np.vstack([colours, to_rgba("0.6")])[_homes(shown_links, len(shown), count)]
    with np.errstate(divide="ignore", invalid="ignore"):
        z, error = _z_at_beam(shown, places), np.sqrt(shown["var_z0"])
        pt = np.sin(shown["theta"]) / np.abs(shown["qop"])

    figure, axes = panels(ax, figsize=(13, 4))
    view = axes[0]
    widths = np.where(np.arange(count) == 0, 2.5, 0.7)
    view.vlines(
        places[2],
        0,
        1,
        list(colours),
        linewidths=widths,
        alpha=0.6,
        transform=view.get_xaxis_transform(),
    )
    view.hlines(pt, z - error, z + error, list(of_tracks), linewidths=0.6)
    view.scatter(z, pt, 7, of_tracks, linewidths=0)
    number = shown._ids.get("event", [place])[0]
    view.set(xlabel="z [mm]", ylabel="$p_T$ [GeV]", yscale="log", xlim=z_range)
    view.set_title(f"Event {number}: {len(shown):,} tracks, {count:,} vertices")
    return figure
