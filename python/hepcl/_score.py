"""Rates seeds and tracks against truth, with the code of `hepcl score`."""

import json
import math
from contextlib import ExitStack
from typing import Any

import numpy as np

from ._errors import InputError, warn
from ._files import Selection, files_in, read_parts
from ._foreign import take_apart
from ._inputs import InputSpec
from ._matching import MatchedEvents, events_of
from ._native import c_text, call, ffi, handler_for, lib, make, text, whole
from ._numbers import exactly, of_one_type
from ._table import Table, table_of
from ._truth import (
    HITS,
    TRUTH,
    as_read,
    beam_position,
    true_events,
    with_optional_event_column,
)
from ._volumes import Volumes, volumes_of

SEEDS = InputSpec(lib.hepcl_binding_spec(b"seeds"))
THREE_HITS = ("bottom", "middle", "top")


def hit_lists(seeds: Any, event_column: str | None = None) -> Table:
    """Seeds or tracks as hits and hits_count, with the parameters and errors that they have."""

    def load(chosen: str | None) -> Table:
        if files := files_in(seeds):
            return read_parts(files, chosen)
        wanted = frozenset((*SEEDS.columns, *THREE_HITS))
        return table_of(*take_apart(seeds, wanted, chosen))

    table = seeds if isinstance(seeds, Table) else with_optional_event_column(load, event_column)
    columns = table._columns
    if "hits" in columns and "hits_count" in columns:
        hits, counts = columns["hits"], columns["hits_count"]
    elif all(name in columns for name in THREE_HITS):
        hits = np.column_stack(of_one_type("hits", [columns[name] for name in THREE_HITS]))
        counts = np.full(len(hits), len(THREE_HITS))
    else:
        raise InputError("seeds need bottom, middle and top, or else hits and hits_count")
    if hits.ndim != 2 or counts.max(initial=0) > min(hits.shape[1], SEEDS.columns["hits"].width):
        raise InputError("hits_count is past the width of hits")
    lists = {name: columns[name] for name in SEEDS.columns if name in columns}
    lists |= {"hits": hits, "hits_count": counts}
    lists = {name: exactly(name, array, SEEDS.columns[name].dtype) for name, array in lists.items()}
    found = table_of(lists, table.offsets, table._ids)
    found.attributes = table.attributes
    return found


def seeded_events(seeds: Table) -> MatchedEvents:
    return MatchedEvents("the table of seeds", events_of(seeds))


def score(
    seeds: Any,
    hits: Any,
    truth: Any = None,
    particles: Any = None,
    *,
    volumes: Volumes | None = None,
    id_column: str | None = None,
    min_pt: float | None = None,
    max_vertex_r: float | None = None,
    min_layers: int | None = None,
    field: float | None = None,
    beam: tuple[float, float] | None = None,
    event_column: str | None = None,
) -> dict[str, Any]:
    """Efficiency, fakes and duplicates, in total and by pT and eta, as `hepcl score --json`.

    Tracks also get their scores, resolutions and pulls.

    Args:
        seeds: Seeds or tracks, ours or another program's.
        hits: What the seeder had. Each of the first four arguments may be in memory or files.
        truth: hit_id and particle_id. Default: the hits' own, or the file beside them.
        particles: particle_id, vx, vy, vz, px, py and pz. Default: the file beside the hits.
        volumes: As the seeder had.
        id_column: As the seeder had. Default: the one that the seeds record.
        min_pt: Count only particles above this, in GeV. Default: 1, for tracks 0.
        max_vertex_r: Count only those that start this near the beam, in mm. Default: 1.
        min_layers: Count only those with hits on so many layers. Default: 3, for tracks 7 hits.
        field: In tesla. Default: as the seeds record, else 2; for tracks, as the truth shows.
        beam: Its x and y in mm. Default: where most of an event's particles start.
        event_column: As the seeder had.
    """
    lists = hit_lists(seeds, event_column)
    no_rows = {name: array[:0] for name, array in lists._columns.items()}
    with as_read(no_rows, SEEDS) as columns:
        total = make(
            "score_sheet",
            lib.hepcl_binding_score_release,
            lib.hepcl_binding_score_create,
            *(math.nan if cut is None else cut for cut in (min_pt, max_vertex_r)),
            0 if min_layers is None else max(whole("min_layers", min_layers), 1),
            beam_position(beam),
            math.nan if field is None else field,
            columns,
            c_text(lists.attributes.get("settings")),
        )
    id_column = id_column or lists.attributes.get("id_column")
    seeded = seeded_events(lists)
    selection = Selection(volumes_of(volumes), id_column, 0, event_column)
    particles_spec = InputSpec(lib.hepcl_binding_score_particles(total))
    events = true_events(hits, truth, particles, selection, HITS, particles_spec)
    for place, event in enumerate(events):
        tables = zip(
            (*event, seeded.take(event[0], place)),
            (HITS, TRUTH, particles_spec, SEEDS),
            strict=True,
        )
        with ExitStack() as stack:
            views = [
                ffi.NULL if table is None else stack.enter_context(as_read(table._columns, spec))
                for table, spec in tables
            ]
            call(lib.hepcl_binding_score_add, total, *views)
    seeded.check_all_taken()
    messages: list[str] = []
    call(lib.hepcl_binding_score_finish, total, handler_for(messages))
    for message in messages:
        warn(message)
    return dict(json.loads(text(make("char", lib.free, lib.hepcl_binding_score_json, total))))
