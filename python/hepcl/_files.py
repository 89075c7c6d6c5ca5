"""CSV and HDF5 files, through the C library's reader and writer."""

import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array, NativeColumns, view
from ._errors import ArgumentError, InputError, Warn, warn
from ._foreign import ID_TYPES
from ._names import SERIES
from ._native import FilePath, Handle, c_text, call, ffi, lib, listed, make, sized, text
from ._table import Table, attributes_with, concat, id_columns_in_files, series_of, spread, table_of

ATTRIBUTES = ("algorithm", "settings", "conditions", "id_column")
# The limit of a file, less the four columns that may name the event.
MOST_SPREAD_COLUMNS = 56


class Selection(NamedTuple):
    """Which rows are read, and which columns name them and number their events."""

    volumes: tuple[int, ...] = ()
    id_column: str | None = None
    max_rows: int = 0
    event_column: str | None = None


@dataclass(frozen=True)
class FilePart:
    path: str
    place: int  # among the files, which numbers the event of a file that gives none
    events: range | None = None  # of an HDF5 file; None for all


def files_in(data: object) -> list[FilePart] | None:
    """None if the data is no path or list of paths."""
    if isinstance(data, FilePart):
        return [data]
    if isinstance(data, str | os.PathLike):
        data = [data]
    if not isinstance(data, list | tuple):
        return None
    if not data or not all(isinstance(path, str | os.PathLike) for path in data):
        raise ArgumentError(
            "a list must name one or more files; hepcl.concat joins tables that are in memory"
        )
    return [FilePart(os.fsdecode(path), place) for place, path in enumerate(data)]


class Reader:
    """A part of a file, opened for a declaration's columns, or with a null one for all."""

    def __init__(self, part: FilePart, spec: Handle, selection: Selection) -> None:
        volumes, id_column = ffi.new("uint32_t[]", selection.volumes), c_text(selection.id_column)
        event_column = c_text(selection.event_column)
        options = sized(
            "hepcl_reader_options",
            volumes=volumes,
            volume_count=len(volumes),
            id_column=id_column,
            event=part.place,
            event_column=event_column,
            max_rows=selection.max_rows,
            threads=len(os.sched_getaffinity(0)),
        )
        self.part = part
        self.handle = make(
            "hepcl_reader",
            lib.hepcl_reader_release,
            lib.hepcl_reader_open,
            c_text(part.path),
            spec,
            options,
        )

    def attributes(self) -> dict[str, str]:
        function = lib.hepcl_reader_attribute
        found = {
            name: make("char", lib.free, function, self.handle, c_text(name)) for name in ATTRIBUTES
        }
        return {name: text(value) for name, value in found.items() if value}

    def no_events(self) -> Table:
        table = make("hepcl_table", lib.hepcl_table_release, lib.hepcl_reader_columns, self.handle)
        ids = {"event": np.zeros(0, np.uint64)}
        return table_of(NativeColumns(table, table), np.zeros(1, np.int64), ids)

    def _event(self, function: Handle, *place: int) -> Table | None:
        out, event = ffi.new("hepcl_table **"), ffi.new("hepcl_event_id *")
        call(function, self.handle, *place, out, event)
        if not out[0]:
            return None
        table = ffi.gc(out[0], lib.hepcl_table_release)
        known = {"event": event.number}
        known |= {
            name: getattr(event, name) for name in ("run", "lumi") if getattr(event, f"has_{name}")
        }
        ids = {name: np.array([value], ID_TYPES[name]) for name, value in known.items()}
        columns = NativeColumns(table, table)
        return table_of(columns, np.array((0, columns.rows)), ids)

    def events(self, warn: Warn) -> Iterator[Table]:
        """Each event has the columns row_name and row_line. Closes the file at the end."""
        with self.handle:
            if self.part.events is None:
                yield from iter(lambda: self._event(lib.hepcl_reader_next), None)
            for place in self.part.events or ():
                event = self._event(lib.hepcl_reader_at, place)
                assert event is not None
                yield event
            for message in listed(lib.hepcl_reader_warning, self.handle):
                warn(text(message))


def read(files: FilePath | Sequence[FilePath], *, event_column: str | None = None) -> Table:
    """All events of one or more files of hits, digis or results, with all columns of numbers.

    `event_column` names the column that numbers the events, as in `Algorithm.run`.
    """
    parts = files_in(files)
    if parts is None:
        raise ArgumentError(f"read takes a path or a list of paths, not {type(files).__name__}")
    return read_parts(parts, event_column)


def read_parts(parts: list[FilePart], event_column: str | None) -> Table:
    tables = []
    for part in parts:
        reader = Reader(part, ffi.NULL, Selection(event_column=event_column))
        empty, attributes = reader.no_events(), reader.attributes()
        events, blocks = reader.events(warn), []
        # An event takes some KB until it is joined with others.
        while block := list(itertools.islice(events, 1024)):
            blocks.append(concat(block))
        table = concat(blocks or [empty])
        columns = table._columns
        table._columns = {
            name: columns[name] for name in columns if name not in ("row_name", "row_line", SERIES)
        }
        table.attributes = attributes
        tables.append(table)
    return concat([table for table in tables if len(table.offsets) > 1] or tables[:1])


def _columns_in_files(table: Table) -> dict[str, Array]:
    """A result has a column for each of its numbered values, if a file has room for so many."""
    columns = spread(table) if table.attributes else dict(table._columns)
    return columns if len(columns) <= MOST_SPREAD_COLUMNS else dict(table._columns)


def _write_table(writer: Handle, table: Table, first_number: int) -> None:
    ids = {name: values.tolist() for name, values in table._ids.items()}
    columns = _columns_in_files(table)
    offsets = table.offsets.tolist()
    for place, (first, end) in enumerate(zip(offsets, offsets[1:], strict=False)):
        event = {"number": ids["event"][place] if "event" in ids else first_number + place}
        for name in ids.keys() - {"event"}:
            event |= {name: ids[name][place], f"has_{name}": True}
        with view(
            {name: values[first:end] for name, values in columns.items()}, end - first
        ) as rows:
            call(lib.hepcl_writer_write, writer, rows, ffi.new("hepcl_event_id *", event))
    with view({name: values[:0] for name, values in columns.items()}, 0) as no_rows:
        call(lib.hepcl_writer_write, writer, no_rows, ffi.NULL)


def _open_writer(path: FilePath, table: Table) -> Handle:
    columns = _columns_in_files(table)
    # The writer adds a list's count by itself.
    counts = {
        f"{name}_count" for name in columns if f"{name}_count" in columns and columns[name].ndim > 1
    }
    first, last = id_columns_in_files(table, columns)
    # A stream cannot get this column late. HDF5 needs none, and passes over it.
    last += [SERIES] * bool(series_of(table).any())
    names = [c_text(name) for name in (*first, *columns, *last) if name not in counts]
    listing = ffi.new("char *[]", [*names, ffi.NULL])
    threads = len(os.sched_getaffinity(0))
    options = sized("hepcl_writer_options", columns=listing, threads=threads)
    release = lib.hepcl_writer_release
    return make("hepcl_writer", release, lib.hepcl_writer_open, c_text(path), options)


def write(tables: Any, path: FilePath) -> None:
    """Writes a table, or those of a list or iterator in turn, as CSV, gzipped CSV or HDF5.

    The name's ending decides, and the file appears whole or not at all.
    """
    parts = map(Table, tables if isinstance(tables, list | tuple | Iterator) else [tables])
    # A table without events may not know of run and lumi.
    first = next(parts, None)
    while (
        first is not None and len(first.offsets) == 1 and (later := next(parts, None)) is not None
    ):
        first = later
    if first is None:
        raise InputError("there are no tables to write")
    with _open_writer(path, first) as writer:
        _write_table(writer, first, 0)
        events, attributes = len(first.offsets) - 1, first.attributes
        for table in (part for part in parts if len(part.offsets) > 1):
            attributes = attributes_with(first, attributes, table)
            _write_table(writer, table, events)
            events += len(table.offsets) - 1
        for name in ATTRIBUTES:
            call(lib.hepcl_writer_attribute, writer, c_text(name), c_text(attributes.get(name)))
        call(lib.hepcl_writer_finish, writer)
