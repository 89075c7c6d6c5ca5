"""Hits with their truth and particles, from files or memory, as scoring and training take them."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any, TypeVar

import numpy as np

from ._arrays import Array, Columns, view
from ._errors import ArgumentError, InputError, warn
from ._files import open_reader
from ._foreign import held_in_memory
from ._inputs import InputSpec
from ._matching import UNNUMBERED, MatchedEvents, events_of
from ._native import Handle, c_text, ffi, lib, text
from ._numbers import exactly, labels
from ._paths import FilePart, files_in
from ._progress import Progress
from ._selection import Selection
from ._table import Table
from ._whole_tables import whole_table

HITS, TRUTH, PARTICLES = (
    InputSpec(lib.hepcl_binding_spec(name)) for name in (b"hits", b"truth", b"particles")
)
T = TypeVar("T")


def with_optional_event_column(load: Callable[[str | None], T], event_column: str | None) -> T:
    """Loads with the user's event column, or else without, since only the hits must have it."""
    if event_column is not None:
        with suppress(InputError):
            return load(event_column)
    return load(None)


class WithOtherColumns(InputSpec):
    """A declaration whose events also keep the other columns of numbers that their table has."""


def events_in(data: Any, spec: InputSpec, selection: Selection) -> Iterator[Table]:
    events = _declared_events(data, spec, selection)
    if not isinstance(spec, WithOtherColumns):
        yield from events
        return
    whole = whole_table(data, selection, next(iter(spec.columns)))
    for event, others in zip(events, events_of(whole), strict=True):
        # Ids keep the type that the user knows them in, so that they can be joined exactly.
        exact = {
            name: values for name, values in others._columns.items() if values.dtype.kind != "f"
        }
        event._columns = {**others._columns, **event._columns, **exact}
        yield event


def _declared_events(data: Any, spec: InputSpec, selection: Selection) -> Iterator[Table]:
    files = files_in(data)
    for part in files or ():
        yield from open_reader(part, spec, selection).events(warn)
    if files is None:
        yield from events_of(spec.take(data, selection, warn))


def as_read(columns: Columns, spec: InputSpec) -> Handle:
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


@contextmanager
def views_of(tables: Iterable[Table | None], specs: Iterable[InputSpec]) -> Iterator[list[Handle]]:
    """Each table `as_read` for its declaration, and null for None."""
    with ExitStack() as stack:
        yield [
            ffi.NULL if table is None else stack.enter_context(as_read(table._columns, spec))
            for table, spec in zip(tables, specs, strict=True)
        ]


def _given_or_beside(given: Any, spec: InputSpec, hits: Any) -> Any:
    if given is not None or not isinstance(hits, FilePart):
        return given
    path = ffi.gc(lib.hepcl_binding_file_beside(c_text(hits.path), spec.handle), lib.free)
    return text(path) if path else None


def companion_events(
    given: Any, spec: InputSpec, hits: Any, selection: Selection
) -> Iterator[Table]:
    """The events of the truth or the particles, by default from the file beside the hits."""
    given = held_in_memory(_given_or_beside(given, spec, hits))
    if given is None:
        place = f"{hits.path}: no file lies beside it, so " if isinstance(hits, FilePart) else ""
        raise InputError(f"{place}the argument {text(spec.handle.name)} is needed")
    if (files := files_in(given)) and len(files) == 1:
        given = replace(files[0], place=UNNUMBERED)

    def start(chosen: str | None) -> Iterator[Table]:
        events = events_in(given, spec, selection.of_companions()._replace(event_column=chosen))
        # Reading the first event here shows whether the table has the chosen column.
        return chain(list(islice(events, 1)), events)

    yield from with_optional_event_column(start, selection.event_column)


def companion(
    given: Any, spec: InputSpec, hits: Any, selection: Selection
) -> Callable[[Table, int], Table]:
    """A function that finds the truth or the particles of an event of the hits."""
    name = text(spec.handle.name)
    events = MatchedEvents(name, companion_events(given, spec, hits, selection))

    def find(event: Table, place: int) -> Table:
        found = events.find(event, place)
        if found is None:
            number = event._ids.get("event", [place])[0]
            raise InputError(f"the hits and the {name} need the same events, such as {number}")
        return found

    return find


def true_events(
    hits: Any,
    truth: Any,
    particles: Any,
    selection: Selection,
    hits_spec: InputSpec,
    particles_spec: InputSpec,
    needs_particles: bool = True,
) -> Iterator[tuple[Table, Table | None, Table | None]]:
    """The hits, truth and particles of each event. Hits with a particle_id need no truth."""
    files = files_in(hits)
    if files and len(files) > 1 and (truth is not None or particles is not None):
        raise ArgumentError(
            "of several files of hits, each needs its truth and particles beside it"
        )
    total = len(hits.offsets) - 1 if isinstance(hits, Table) else None
    with closing(Progress("with truth", "events", total)) as progress:
        for source in files or [hits]:
            truth_of = companion(truth, TRUTH, source, selection)
            particles_of = companion(particles, particles_spec, source, selection)
            has_particles = (
                needs_particles or _given_or_beside(particles, particles_spec, source) is not None
            )
            for place, event in enumerate(events_in(source, hits_spec, selection)):
                is_labelled = truth is None and "particle_id" in event._columns
                yield (
                    event,
                    None if is_labelled else truth_of(event, place),
                    particles_of(event, place) if has_particles else None,
                )
                progress.advance()


def beam_position(beam: Iterable[float] | None) -> Handle:
    """The argument `beam` as two doubles, or null."""
    if beam is None:
        return ffi.NULL
    place = [float(coordinate) for coordinate in beam]
    if len(place) != 2 or not all(map(math.isfinite, place)):
        raise ArgumentError(f"beam takes x and y in mm, not {beam}")
    return ffi.new("double[2]", place)
