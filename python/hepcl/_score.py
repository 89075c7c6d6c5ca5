"""Rates seeds and tracks against truth, with the code of `hepcl score`."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

from ._arrays import Array, Columns, view
from ._errors import ArgumentError, InputError, warn
from ._files import FilePart, Reader, Selection, files_in, read_parts, volumes_of
from ._foreign import take_apart
from ._inputs import InputSpec
from ._matching import UNNUMBERED, MatchedEvents, events_of
from ._native import Handle, c_text, call, ffi, handler_for, lib, make, text, whole
from ._numbers import exactly, labels, of_one_type
from ._table import Table, table_of

SEEDS, HITS, TRUTH, PARTICLES = (
    InputSpec(lib.hepcl_binding_spec(name)) for name in (b"seeds", b"hits", b"truth", b"particles")
)
T = TypeVar("T")
THREE_HITS = ("bottom", "middle", "top")


def _with_optional_event_column(load: Callable[[str | None], T], event_column: str | None) -> T:
    """Loads with the user's event column, or else without, since only the hits must have it."""
    if event_column is not None:
        with suppress(InputError):
            return load(event_column)
    return load(None)


def hit_lists(seeds: Any, event_column: str | None = None) -> Table:
    """Seeds or tracks as hits and hits_count, with the parameters and errors that they have."""

    def load(chosen: str | None) -> Table:
        if files := files_in(seeds):
            return read_parts(files, chosen)
        wanted = frozenset((*SEEDS.columns, *THREE_HITS))
        return table_of(*take_apart(seeds, wanted, chosen))

    table = seeds if isinstance(seeds, Table) else _with_optional_event_column(load, event_column)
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


def events_in(data: Any, spec: InputSpec, selection: Selection) -> Iterator[Table]:
    files = files_in(data)
    for part in files or ():
        yield from Reader(part, spec.handle, selection).events(warn)
    if files is None:
        yield from events_of(spec.take(data, selection, warn))


def _as_read(columns: Columns, spec: InputSpec) -> Handle:
    """A view with the exact types, packing and row names that the C reader would give."""
    rows = len(next(iter(columns.values())))
    typed: dict[str, Array] = dict.fromkeys(("row_name", "row_line"), np.arange(rows, dtype="u8"))
    for name, array in columns.items():
        declared = spec.columns.get(name)
        if declared and declared.width > 1:
            array = np.pad(
                array[:, : declared.width], ((0, 0), (0, max(declared.width - array.shape[1], 0)))
            )
        elif array.ndim > 1:
            raise InputError(f"column {name} has {array.shape[1]} values in a row, not 1")
        if name == "particle_id":
            array = labels(name, array)
        typed[name] = np.ascontiguousarray(
            exactly(name, array, declared.dtype) if declared else array
        )
    return view(typed, rows)


def _companion_events(
    given: Any, spec: InputSpec, hits: Any, event_column: str | None
) -> Iterator[Table]:
    """The events of the truth or the particles, by default from the file beside the hits."""
    if given is None and isinstance(hits, FilePart):
        path = ffi.gc(lib.hepcl_binding_file_beside(c_text(hits.path), spec.handle), lib.free)
        given = text(path) if path else None
    if given is None:
        place = f"{hits.path}: no file lies beside it, so " if isinstance(hits, FilePart) else ""
        raise InputError(f"{place}the score needs the argument {text(spec.handle.name)}")
    if (files := files_in(given)) and len(files) == 1:
        given = replace(files[0], place=UNNUMBERED)

    def start(chosen: str | None) -> Iterator[Table]:
        events = events_in(given, spec, Selection(event_column=chosen))
        # Reading the first event here shows whether the table has the chosen column.
        return chain(list(islice(events, 1)), events)

    yield from _with_optional_event_column(start, event_column)


def _companion(
    given: Any, spec: InputSpec, hits: Any, event_column: str | None
) -> Callable[[Table, int], Table]:
    """A function that finds the truth or the particles of an event of the hits."""
    name = text(spec.handle.name)
    events = MatchedEvents(name, _companion_events(given, spec, hits, event_column))

    def find(event: Table, place: int) -> Table:
        found = events.find(event, place)
        if found is None:
            number = event._ids.get("event", [place])[0]
            raise InputError(f"the hits and the {name} need the same events, such as {number}")
        return found

    return find


def _true_events(
    hits: Any, truth: Any, particles: Any, selection: Selection
) -> Iterator[tuple[Table, Table | None, Table]]:
    """The hits, truth and particles of each event. Hits with a particle_id need no truth."""
    files = files_in(hits)
    if files and len(files) > 1 and (truth is not None or particles is not None):
        raise ArgumentError(
            "of several files of hits, each needs its truth and particles beside it"
        )
    for source in files or [hits]:
        truth_of = _companion(truth, TRUTH, source, selection.event_column)
        particles_of = _companion(particles, PARTICLES, source, selection.event_column)
        for place, event in enumerate(events_in(source, HITS, selection)):
            is_labelled = truth is None and "particle_id" in event._columns
            yield event, None if is_labelled else truth_of(event, place), particles_of(event, place)


def seeded_events(seeds: Table) -> MatchedEvents:
    return MatchedEvents("the table of seeds", events_of(seeds))


def _beam_position(beam: Iterable[float]) -> list[float]:
    place = [float(coordinate) for coordinate in beam]
    if len(place) != 2 or not all(map(math.isfinite, place)):
        raise ArgumentError(f"beam takes x and y in mm, not {beam}")
    return place


def score(
    seeds: Any,
    hits: Any,
    truth: Any = None,
    particles: Any = None,
    *,
    volumes: Iterable[int] | None = None,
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
    with _as_read(no_rows, SEEDS) as columns:
        total = make(
            "score_sheet",
            lib.hepcl_binding_score_release,
            lib.hepcl_binding_score_create,
            *(math.nan if cut is None else cut for cut in (min_pt, max_vertex_r)),
            0 if min_layers is None else max(whole("min_layers", min_layers), 1),
            ffi.NULL if beam is None else ffi.new("double[2]", _beam_position(beam)),
            math.nan if field is None else field,
            columns,
            c_text(lists.attributes.get("settings")),
        )
    id_column = id_column or lists.attributes.get("id_column")
    seeded = seeded_events(lists)
    selection = Selection(volumes_of(volumes), id_column, 0, event_column)
    for place, event in enumerate(_true_events(hits, truth, particles, selection)):
        tables = zip(
            (*event, seeded.take(event[0], place)), (HITS, TRUTH, PARTICLES, SEEDS), strict=True
        )
        with ExitStack() as stack:
            views = [
                ffi.NULL if table is None else stack.enter_context(_as_read(table._columns, spec))
                for table, spec in tables
            ]
            call(lib.hepcl_binding_score_add, total, *views)
    seeded.check_all_taken()
    messages: list[str] = []
    call(lib.hepcl_binding_score_finish, total, handler_for(messages))
    for message in messages:
        warn(message)
    return dict(json.loads(text(make("char", lib.free, lib.hepcl_binding_score_json, total))))
