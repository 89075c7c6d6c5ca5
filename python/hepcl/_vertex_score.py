"""Rates primary vertices against the true collisions, with the code of `hepcl score --links`."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ._arrays import Array
from ._candidates import SEEDS, hit_lists, seeded_events
from ._errors import ArgumentError, InputError
from ._inputs import InputSpec
from ._matching import MatchedEvents
from ._native import call, ffi, lib, listed, make, text
from ._paths import files_in
from ._score_sums import SUMMARISERS, Rules, Score, Tally, score_of
from ._selection import Selection
from ._table import Table
from ._truth import (
    HITS,
    TRUTH,
    beam_position,
    companion,
    companion_events,
    events_in,
    true_events,
    views_of,
)

VERTICES, LINKS, LABELLED_TRACKS, COLLISIONS, PARTICLES = map(
    InputSpec, listed(lib.hepcl_binding_vertex_spec)
)
# The members of hepcl_binding_vertex_event, each with its table and that table's declaration.
EventTables = dict[str, tuple[Table | None, InputSpec]]


class LinkRows:
    """Deals the links out in order. They have a table for each event, or one for all."""

    def __init__(self, events: Iterable[Table]) -> None:
        self._events = (event for event in events if len(event))
        self._left: Table | None = None
        self._is_flat = False

    def take(self, count: int) -> Table | None:
        if not count:
            return None
        table = self._left or (None if self._is_flat else next(self._events, None))
        if table is None or len(table) < count:
            raise InputError(text(lib.hepcl_binding_unequal_links()))
        self._is_flat |= len(table) > count
        self._left = Table({name: table[name][count:] for name in table._columns})
        return Table({name: table[name][:count] for name in table._columns})

    def check_all_taken(self) -> None:
        if self._left or next(self._events, None):
            raise InputError(text(lib.hepcl_binding_unequal_links()))


def _labelled_events(
    tracks: Any, truth: Any, selection: Selection
) -> Iterator[tuple[Table, EventTables]]:
    files = files_in(tracks)
    if files and len(files) > 1 and truth is not None:
        raise ArgumentError("of several files of tracks, each needs its truth beside it")
    for source in files or [tracks]:
        collisions_of = companion(truth, COLLISIONS, source, selection)
        for place, event in enumerate(events_in(source, LABELLED_TRACKS, selection)):
            collisions = collisions_of(event, place)
            yield event, {"tracks": (event, LABELLED_TRACKS), "truth": (collisions, COLLISIONS)}


def _events_of_hits(
    tracks: Any, hits: Any, truth: Any, particles: Any, selection: Selection
) -> Iterator[tuple[Table, EventTables]]:
    lists = hit_lists(tracks, selection.event_column)
    found = seeded_events(lists)
    selection = selection.as_in_run(lists.attributes)
    events = true_events(hits, truth, particles, selection, HITS, PARTICLES)
    for place, (event, labels, listed_particles) in enumerate(events):
        yield (
            event,
            {
                "tracks": (found.take(event, place), SEEDS),
                "hits": (event, HITS),
                "truth": (labels, TRUTH),
                "particles": (listed_particles, PARTICLES),
            },
        )
    found.check_all_taken()


def _summarise(_: Rules, counters: Array, samples: Sequence[bytes]) -> dict[str, Any]:
    deviations = b"".join(samples)
    counts = ffi.from_buffer("uint64_t[]", counters)
    arguments = (counts, len(counters), ffi.from_buffer(deviations), len(deviations))
    return dict(
        json.loads(text(make("char", lib.free, lib.hepcl_binding_vertex_score_json, *arguments)))
    )


SUMMARISERS.update(vertices=_summarise)


def score_vertices(
    vertices: Any,
    links: Any,
    tracks: Any,
    sources: tuple[Any, Any, Any],
    selection: Selection,
    max_vertex_r: float | None,
    beam: Iterable[float] | None,
) -> Score:
    """`sources` are the arguments hits, truth and particles of `score`."""
    leading, truth, _ = sources
    events = (
        _labelled_events(leading, truth, selection)
        if tracks is None
        else _events_of_hits(tracks, *sources, selection)
    )
    of_results = Selection(event_column=selection.event_column)
    found = MatchedEvents(
        "the table of vertices", companion_events(vertices, VERTICES, None, of_results)
    )
    link_rows = LinkRows(companion_events(links, LINKS, None, of_results))
    choice = {
        "most_vertex_r": math.nan if max_vertex_r is None else max_vertex_r,
        "beam": beam_position(beam),
    }
    release, create = lib.hepcl_binding_vertex_score_release, lib.hepcl_binding_vertex_score_create
    with make("struct vertex_sheet", release, create) as sheet:
        for place, (leader, tables) in enumerate(events):
            tables |= dict(
                vertices=(found.take(leader, place), VERTICES),
                links=(link_rows.take(len(tables["tracks"][0] or ())), LINKS),
            )
            with views_of(*zip(*tables.values(), strict=True)) as views:
                members = choice | dict(zip(tables, views, strict=True))
                event = ffi.new("hepcl_binding_vertex_event *", members)
                call(lib.hepcl_binding_vertex_score_add, sheet, event)
        found.check_all_taken()
        link_rows.check_all_taken()
        size = ffi.new("size_t *")
        counts = lib.hepcl_binding_vertex_score_counts(sheet, size)
        counters = np.array(ffi.unpack(counts, size[0]), np.uint64)
        start = lib.hepcl_binding_vertex_score_deviations(sheet, size)
        deviations = bytes(ffi.buffer(start, size[0])) if size[0] else b""
    rules = dict(kind="vertices", max_vertex_r=max_vertex_r)
    tally = Tally(rules, counters, [(deviations,)])
    return score_of(_summarise(rules, counters, [deviations]), tally)
