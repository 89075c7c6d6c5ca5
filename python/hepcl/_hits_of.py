"""Joins seeds or tracks with the hits that they name, over any number of events."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ._arrays import Array
from ._candidates import hit_lists, seeded_events
from ._directions import check_directions
from ._errors import InputError, warn
from ._inputs import places_in_events
from ._matching import events_of
from ._names import spelling_among
from ._selection import Rename, Selection
from ._table import Table, spread, table_of
from ._truth import HITS
from ._volumes import Volumes, volumes_of
from ._whole_tables import whole_table

ADVICE = "give the hits, the volumes and the id_column that the result was made with"


def _named_points(hits: Table, selection: Selection) -> Table:
    """The selected hits, with their row_name, their hit_row in the table, and any x, y and z."""
    points = hits
    if not all(spelling_among(hits._columns, name) for name in "xyz"):
        try:
            HITS.take(hits.event(slice(0)), Selection(event_column="none"), warn)
        except InputError:
            # A table such as the truth has the hits' rows or ids, but not their positions.
            points = Table(hits)
            for name in "xyz":
                points[name] = np.nan
    points = HITS.take(points, selection._replace(event_column="none"), warn)
    places = points._columns.get("row_line", places_in_events(points.offsets))
    return table_of(
        {
            **{name: points[name] for name in "xyz"},
            "row_name": points._columns.get("row_name", places),
            "hit_row": np.repeat(hits.offsets[:-1], np.diff(points.offsets)) + places.astype(int),
        },
        points.offsets,
        points._ids,
    )


def places_of_names(named: Array, names: Array, event: int) -> Array:
    """Where in `names`, which are those of one event's hits, each value of `named` is."""
    order = np.argsort(names, kind="stable")
    ordered = names[order]
    if len(repeated := ordered[1:][ordered[1:] == ordered[:-1]]):
        raise InputError(f"event {event}: two hits are named {repeated[0]}; {ADVICE}")
    places = np.searchsorted(ordered, named)
    is_there = places < len(names)
    is_there[is_there] = ordered[places[is_there]] == named[is_there]
    if len(lacking := named[~is_there]):
        raise InputError(
            f"event {event}: a seed or track names a hit that is not there, {lacking[0]}; {ADVICE}"
        )
    found: Array = order[places]
    return found


def _places_of_hits(lists: Table, is_used: Array, points: Table) -> Array:
    """For each hit that the lists name, its row in `points`."""
    places = np.zeros(is_used.shape, np.int64)
    numbered = table_of({"row": np.arange(len(lists))}, lists.offsets, lists._ids)
    seeded, names, numbers = seeded_events(numbered), points["row_name"], points.events["event"]
    for place, event in enumerate(events_of(table_of({}, points.offsets, points._ids))):
        of_event = seeded.take(event, place)
        if not of_event:
            continue
        rows = slice(of_event["row"][0], of_event["row"][-1] + 1)
        first, end = points.offsets[place : place + 2]
        named = lists["hits"][rows][is_used[rows]]
        found = places_of_names(named, names[first:end], numbers[place])
        places[rows][is_used[rows]] = first + found
    seeded.check_all_taken()
    return places


def _as_lists(columns: dict[str, Array], is_used: Array, counts: Array) -> dict[str, Array]:
    lists = {}
    for name, values in columns.items():
        if values.ndim > 1:
            raise InputError(
                f"column {name} has a list for each hit; leave it out, or give flat=True"
            )
        lists[name] = np.full(
            is_used.shape, np.nan if values.dtype.kind == "f" else 0, values.dtype
        )
        lists[name][is_used] = values
        lists[f"{name}_count"] = counts
    return lists


def hits_of(
    seeds: Any,
    hits: Any,
    columns: Iterable[str] | None = None,
    *,
    flat: bool = False,
    volumes: Volumes | None = None,
    id_column: str | None = None,
    event_column: str | None = None,
    rename: Rename | None = None,
    units: str | None = None,
) -> Table:
    """The hits of each seed or track, as a Table with the events and rows of the seeds.

    Each column of the hits becomes a list, so `hits_of(seeds, hits)["z"][:, 0]` is the z of each
    seed's first hit. Past its `z_count` values, a list has NaN, or 0 for whole numbers. The further
    column hit_row has each hit's row in the whole table of hits.

    It is an error if the seeds name a hit or an event that is not there, or if those of an event do
    not point along the hits that they name.

    Args:
        seeds: Seeds or tracks, or any selection of them.
        hits: What the seeder had, or another table with the same rows or ids, such as the truth.
            Both arguments may be in memory or files.
        columns: Only these of the hits. Default: all columns of numbers.
        flat: Give a row for each hit instead. result_row then has the row of its seed in the
            whole table of seeds, and hit_place its place in that seed.
        volumes: As the seeder had. It is needed only if ids repeat in other volumes.
        id_column: As the seeder had. Default: the one that the seeds record.
        event_column: As the seeder had.
        rename: As in `score`.
        units: As in `score`. The result is in mm.
    """
    lists = hit_lists(seeds, event_column)
    reading = Selection(volumes_of(volumes), id_column, 0, event_column).mapped(rename, units)
    reading = reading.as_in_run(lists.attributes)
    table = whole_table(hits, reading, "x")
    selection = Selection(reading.volumes, reading.id_column)
    points, counts = _named_points(table, selection), lists["hits_count"]
    is_used = np.arange(lists["hits"].shape[1]) < counts[:, None]
    places = _places_of_hits(lists, is_used, points)
    check_directions(lists, places, points, ADVICE)

    rows = points["hit_row"][places[is_used]]
    if columns is not None:
        table = table[columns.split(",") if isinstance(columns, str) else list(columns)]
    given = table._columns if flat else spread(table)
    joined = {name: values[rows] for name, values in given.items()} | {"hit_row": rows}
    if not flat:
        return table_of(_as_lists(joined, is_used, counts), lists.offsets, lists._ids)
    owners, hit_places = np.nonzero(is_used)
    offsets = np.searchsorted(owners, lists.offsets)
    return table_of({"result_row": owners, "hit_place": hit_places} | joined, offsets, lists._ids)
