"""Rates seeds against truth, with the code of `hepcl score`."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np

from ._arrays import Array, Columns, view
from ._errors import ArgumentError, InputError, warn
from ._files import FilePart, Reader, Selection, files_in, read, volumes_of
from ._foreign import exactly, take_apart
from ._inputs import InputSpec
from ._native import Handle, c_text, call, ffi, lib, make, text, whole
from ._table import Table, table_of

SEEDS, HITS, TRUTH, PARTICLES = (
    InputSpec(lib.hepcl_binding_spec(name)) for name in (b"seeds", b"hits", b"truth", b"particles")
)
TRIPLET_HITS = ("bottom", "middle", "top")


def hit_lists(seeds: Any) -> Table:
    """The seeds of either seeder, with the columns hits and hits_count."""
    if not isinstance(seeds, Table):
        wanted = {*SEEDS.columns, *TRIPLET_HITS}
        seeds = read(seeds) if files_in(seeds) else table_of(*take_apart(seeds, wanted))
    columns = seeds._columns
    if "hits" in columns and "hits_count" in columns:
        hits, counts = columns["hits"], columns["hits_count"]
    elif all(name in columns for name in TRIPLET_HITS):
        hits = np.column_stack([columns[name] for name in TRIPLET_HITS])
        counts = np.full(len(hits), len(TRIPLET_HITS))
    else:
        raise InputError("seeds need bottom, middle and top, or else hits and hits_count")
    if hits.ndim != 2 or counts.max(initial=0) > min(hits.shape[1], SEEDS.columns["hits"].width):
        raise InputError("hits_count is past the width of hits")
    lists = {"hits": hits, "hits_count": counts}
    lists = {name: exactly(name, own, SEEDS.columns[name].dtype) for name, own in lists.items()}
    return table_of(lists, seeds.offsets, seeds._ids)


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
        typed[name] = np.ascontiguousarray(exactly(name, array, own.dtype) if own else array)
    return view(typed, rows)


def _companion(given: Any, spec: InputSpec, hits: Any) -> Iterator[Table]:
    name = text(spec.handle.name)
    if given is None and isinstance(hits, FilePart):
        path = ffi.gc(lib.hepcl_binding_file_beside(c_text(hits.path), spec.handle), lib.free)
        given = FilePart(text(path), hits.place) if path else None
    if given is None:
        place = f"{hits.path}: no file lies beside it, so " if isinstance(hits, FilePart) else ""
        raise InputError(f"{place}the score needs the argument {name}")
    yield from events_in(given, spec, Selection())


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
        links, listed = _companion(truth, TRUTH, source), _companion(particles, PARTICLES, source)
        for event in events_in(source, HITS, selection):
            is_labelled = truth is None and "particle_id" in event._columns
            own_links = None if is_labelled else _next_for(event, links, "truth")
            yield event, own_links, _next_for(event, listed, "particles")


class _SeededEvents:
    """Finds an event's seeds by the ids that both have, or else by its place."""

    def __init__(self, seeds: Table) -> None:
        self._seeds = seeds
        self._places: dict[tuple[int, ...], int] = {}
        self._scored: set[tuple[int, ...]] = set()
        self._names = list(seeds._ids) if "event" in seeds._ids else []
        columns = [seeds._ids[name].tolist() for name in self._names]
        for place in range(len(seeds.offsets) - 1):
            key = tuple(own[place] for own in columns) or (place,)
            if self._places.setdefault(key, place) != place:
                raise InputError(f"the seeds have event {key[0]} twice; give each its own number")

    def take(self, hits: Table, place: int) -> Table | None:
        ids = {"event": place, "run": 0, "lumi": 0}
        ids |= {name: int(own[0]) for name, own in hits._ids.items()}
        key = tuple(ids[name] for name in self._names) or (place,)
        if key in self._scored:
            raise InputError(f"the hits have event {key[0]} twice; give each its own number")
        self._scored.add(key)
        return self._seeds.event(self._places[key]) if key in self._places else None

    def check_all_taken(self) -> None:
        for key in self._places:
            if key not in self._scored:
                raise InputError(f"the seeds' event {key[0]} is not among the hits")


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
    field: float = 2,
) -> dict[str, Any]:
    """Efficiency, fakes and duplicates, in total and by pT and eta, as `hepcl score --json`.

    Args:
        seeds: The result of either seeder.
        hits: What the seeder had. Each of the first four arguments may be in memory or files.
        truth: hit_id and particle_id. Default: the hits' own, or the file beside them.
        particles: particle_id, vx, vy, vz, px, py and pz. Default: the file beside the hits.
        volumes: As the seeder had.
        id_column: As the seeder had.
        min_pt: Count only particles above this, in GeV,
        max_vertex_r: that start this near the beam, in mm,
        min_layers: and have hits on so many layers.
        field: In tesla, to bin the seeds by pT.
    """
    choice = (min_pt, max_vertex_r, whole("min_layers", min_layers), field)
    total = make("seed_score", lib.free, lib.hepcl_binding_score_create, *choice)
    seeded, selection = _SeededEvents(hit_lists(seeds)), Selection(volumes_of(volumes), id_column)
    lacks_layers = False
    for place, event in enumerate(_true_events(hits, truth, particles, selection)):
        lacks_layers |= not {"volume_id", "layer_id"} <= event[0]._columns.keys()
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
    if lacks_layers:
        warn("the hits have no layers, so min_layers counts a particle's hits")
    if unknown := lib.hepcl_binding_seeds_without_truth(total):
        warn(f"{unknown} seeds have hits that the truth lacks, which count as noise")
    return dict(json.loads(text(make("char", lib.free, lib.hepcl_binding_score_json, total))))
