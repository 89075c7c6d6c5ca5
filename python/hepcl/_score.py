"""Rates seeds against truth, with the code of `hepcl score`."""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

from ._arrays import Array, Columns, view
from ._errors import ArgumentError, InputError, warn
from ._files import FilePart, Reader, Selection, files_in, read_parts, volumes_of
from ._foreign import ID_TYPES, take_apart
from ._inputs import InputSpec
from ._names import bare
from ._native import Handle, c_text, call, ffi, lib, make, text, whole
from ._numbers import exactly, labels, of_one_type
from ._review import handler_for
from ._table import Table, table_of

SEEDS, HITS, TRUTH, PARTICLES = (
    InputSpec(lib.hepcl_binding_spec(name)) for name in (b"seeds", b"hits", b"truth", b"particles")
)
T = TypeVar("T")
TRIPLET_HITS = ("bottom", "middle", "top")


def _with_optional_event_column(load: Callable[[str | None], T], event_column: str | None) -> T:
    """Of the tables that belong together, only the hits may have the user's event column."""
    if event_column is not None:
        with suppress(InputError):
            return load(event_column)
    return load(None)


def hit_lists(seeds: Any, event_column: str | None = None) -> Table:
    """The seeds of either seeder, with hits and hits_count, and what they have of theta and qop."""

    def load(chosen: str | None) -> Table:
        if files := files_in(seeds):
            return read_parts(files, chosen)
        wanted = set(map(bare, (*SEEDS.columns, *TRIPLET_HITS)))
        return table_of(*take_apart(seeds, wanted, chosen))

    table = seeds if isinstance(seeds, Table) else _with_optional_event_column(load, event_column)
    columns = table._columns
    if "hits" in columns and "hits_count" in columns:
        hits, counts = columns["hits"], columns["hits_count"]
    elif all(name in columns for name in TRIPLET_HITS):
        hits = np.column_stack(of_one_type("hits", [columns[name] for name in TRIPLET_HITS]))
        counts = np.full(len(hits), len(TRIPLET_HITS))
    else:
        raise InputError("seeds need bottom, middle and top, or else hits and hits_count")
    if hits.ndim != 2 or counts.max(initial=0) > min(hits.shape[1], SEEDS.columns["hits"].width):
        raise InputError("hits_count is past the width of hits")
    lists = {name: columns[name] for name in SEEDS.columns if name in columns}
    lists |= {"hits": hits, "hits_count": counts}
    lists = {name: exactly(name, own, SEEDS.columns[name].dtype) for name, own in lists.items()}
    found = table_of(lists, table.offsets, table._ids)
    found.attributes = table.attributes
    return found


def events_in(data: Any, spec: InputSpec, selection: Selection) -> Iterator[Table]:
    files = files_in(data)
    for part in files or ():
        yield from Reader(part, spec.handle, selection).events(warn)
    if files is None:
        table = spec.take(data, selection, warn)
        for place in range(len(table.offsets) - 1):
            event = table.event(place)
            event._ids = {name: event._ids[name] for name in table._ids}
            yield event


def _as_read(columns: Columns, spec: InputSpec) -> Handle:
    """A view with the exact types, packing and row names that the C reader would give."""
    rows = len(next(iter(columns.values())))
    typed: dict[str, Array] = dict.fromkeys(("row_name", "row_line"), np.arange(rows, dtype="u8"))
    for name, array in columns.items():
        own = spec.columns.get(name)
        if own and own.width > 1:
            array = np.pad(array[:, : own.width], ((0, 0), (0, max(own.width - array.shape[1], 0))))
        elif array.ndim > 1:
            raise InputError(f"column {name} has {array.shape[1]} values in a row, not 1")
        if name == "particle_id":
            array = labels(name, array)
        typed[name] = np.ascontiguousarray(exactly(name, array, own.dtype) if own else array)
    return view(typed, rows)


def _companion(given: Any, spec: InputSpec, hits: Any, event_column: str | None) -> Iterator[Table]:
    name = text(spec.handle.name)
    if given is None and isinstance(hits, FilePart):
        path = ffi.gc(lib.hepcl_binding_file_beside(c_text(hits.path), spec.handle), lib.free)
        given = FilePart(text(path), hits.place) if path else None
    if given is None:
        place = f"{hits.path}: no file lies beside it, so " if isinstance(hits, FilePart) else ""
        raise InputError(f"{place}the score needs the argument {name}")

    def start(chosen: str | None) -> Iterator[Table]:
        events = events_in(given, spec, Selection(event_column=chosen))
        return chain(list(islice(events, 1)), events)

    yield from _with_optional_event_column(start, event_column)


def _next_for(hits: Table, companion: Iterator[Table], name: str) -> Table:
    event = next(companion, None)
    number = hits._ids.get("event")
    if event is None or number is not None and event._ids.get("event", number) != number:
        raise InputError(f"the hits and the {name} need the same events in the same order")
    return event


def _true_events(
    hits: Any, truth: Any, particles: Any, selection: Selection
) -> Iterator[tuple[Table, Table | None, Table]]:
    files = files_in(hits)
    if files and len(files) > 1 and (truth is not None or particles is not None):
        raise ArgumentError(
            "of several files of hits, each needs its truth and particles beside it"
        )
    for source in files or [hits]:
        links = _companion(truth, TRUTH, source, selection.event_column)
        listed = _companion(particles, PARTICLES, source, selection.event_column)
        for event in events_in(source, HITS, selection):
            is_labelled = truth is None and "particle_id" in event._columns
            own_links = None if is_labelled else _next_for(event, links, "truth")
            yield event, own_links, _next_for(event, listed, "particles")


class SeededEvents:
    """Finds an event's seeds by the ids that both have, or else by its place."""

    def __init__(self, seeds: Table) -> None:
        self._seeds = seeds
        self._names = list(seeds._ids) if "event" in seeds._ids else []
        ids = {name: seeds._ids[name].tolist() for name in self._names}
        # Files may repeat each other's numbers. Events of one number are paired in their order.
        self._places: dict[tuple[int, ...], list[int]] = {}
        for place in reversed(range(len(seeds.offsets) - 1)):
            key = self._key({name: values[place] for name, values in ids.items()}, place)
            self._places.setdefault(key, []).append(place)

    def _key(self, ids: dict[str, int], place: int) -> tuple[int, ...]:
        known = {name: ids[name] for name in self._names if name in ids}
        return tuple(known.get(name, place if name == "event" else 0) for name in ID_TYPES)

    def take(self, hits: Table, place: int) -> Table | None:
        """It must be given the events of the hits in order."""
        key = self._key({name: int(values[0]) for name, values in hits._ids.items()}, place)
        places = self._places.get(key)
        if places == []:
            raise InputError(
                f"the hits have event {key[0]} twice, or more often than the seeds; give each its "
                "own number, or use a Table or HDF5, which keep the events without seeds"
            )
        return self._seeds.event(places.pop()) if places else None

    def check_all_taken(self) -> None:
        for key, places in reversed(self._places.items()):
            if places:
                raise InputError(f"the seeds' event {key[0]} is not among the hits")


def _beam_position(beam: Iterable[float]) -> list[float]:
    place = [float(each) for each in beam]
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
    min_pt: float = 1,
    max_vertex_r: float = 1,
    min_layers: int = 3,
    field: float | None = None,
    beam: tuple[float, float] | None = None,
    event_column: str | None = None,
) -> dict[str, Any]:
    """Efficiency, fakes and duplicates, in total and by pT and eta, as `hepcl score --json`.

    Args:
        seeds: The result of either seeder.
        hits: What the seeder had. Each of the first four arguments may be in memory or files.
        truth: hit_id and particle_id. Default: the hits' own, or the file beside them.
        particles: particle_id, vx, vy, vz, px, py and pz. Default: the file beside the hits.
        volumes: As the seeder had.
        id_column: As the seeder had. Default: the one that the seeds record.
        min_pt: Count only particles above this, in GeV,
        max_vertex_r: that start this near the beam, in mm,
        min_layers: and have hits on so many layers.
        field: In tesla, to bin seeds without qop by pT. Default: as the seeds record, else 2.
        beam: Its x and y in mm. Default: where most of an event's particles start.
        event_column: As the seeder had.
    """
    lists = hit_lists(seeds, event_column)
    total = make(
        "seed_score",
        lib.free,
        lib.hepcl_binding_score_create,
        *(min_pt, max_vertex_r, whole("min_layers", min_layers)),
        ffi.NULL if beam is None else ffi.new("double[2]", _beam_position(beam)),
        math.nan if field is None else field,
        c_text(lists.attributes.get("settings")),
    )
    id_column = id_column or lists.attributes.get("id_column")
    seeded, selection = (
        SeededEvents(lists),
        Selection(volumes_of(volumes), id_column, 0, event_column),
    )
    for place, event in enumerate(_true_events(hits, truth, particles, selection)):
        tables = zip(
            (*event, seeded.take(event[0], place)), (HITS, TRUTH, PARTICLES, SEEDS), strict=True
        )
        with ExitStack() as stack:
            views = [
                ffi.NULL if own is None else stack.enter_context(_as_read(own._columns, spec))
                for own, spec in tables
            ]
            call(lib.hepcl_binding_score_add, total, *views)
    seeded.check_all_taken()
    messages: list[str] = []
    call(lib.hepcl_binding_score_review, total, handler_for(messages))
    for message in messages:
        warn(message)
    return dict(json.loads(text(make("char", lib.free, lib.hepcl_binding_score_json, total))))
