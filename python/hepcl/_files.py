"""Reads and writes files. CSV and HDF5 go through the C library, and the others through blocks."""

import itertools
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from ._arrays import Array, NativeColumns, view
from ._block_writing import write_blocks
from ._blocks import BlockReader
from ._entries import CHUNK_VALUES
from ._errors import ArgumentError, InputError, OutputError, Warn, warn
from ._foreign import ID_TYPES
from ._inputs import InputSpec
from ._names import SERIES
from ._native import FilePath, Handle, c_text, call, ffi, lib, listed, make, sized, text
from ._paths import FilePart, files_in, part_by_name, streamed_parts
from ._progress import Progress
from ._selection import Rename, Selection
from ._table import Table, attributes_with, concat, id_columns_in_files, series_of, spread, table_of

ATTRIBUTES = ("algorithm", "settings", "conditions", "id_column", "rename", "units")
# The limit of a file, less the four columns that may name the event.
MOST_SPREAD_COLUMNS = 56


class Reader:
    """A part of a CSV or HDF5 file, opened for a declaration's columns, or with null for all."""

    def __init__(self, part: FilePart, spec: Handle, selection: Selection) -> None:
        volumes, id_column = ffi.new("uint32_t[]", selection.volumes), c_text(selection.id_column)
        event_column, rename, units = map(
            c_text, (selection.event_column, selection.rename, selection.units)
        )
        options = sized(
            "hepcl_reader_options",
            volumes=volumes,
            volume_count=len(volumes),
            id_column=id_column,
            event=part.place,
            event_column=event_column,
            rename=rename,
            units=units,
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
            if self.part.entries is None:
                yield from iter(lambda: self._event(lib.hepcl_reader_next), None)
            for place in self.part.entries or ():
                event = self._event(lib.hepcl_reader_at, place)
                assert event is not None
                yield event
            for message in listed(lib.hepcl_reader_warning, self.handle):
                warn(text(message))

    def blocks(self, warn: Warn) -> Iterator[Table]:
        """Several events at a time, since each takes some KB until it is joined with others."""
        none = self.no_events()
        block: list[Table] = []
        rows = 0
        for event in self.events(warn):
            if len(block) == 1024 or rows >= CHUNK_VALUES:
                yield concat(block)
                block, rows = [], 0
            block.append(event)
            rows += len(event)
        yield concat(block or [none])


def open_reader(
    part: FilePart, spec: InputSpec | None, selection: Selection
) -> Reader | BlockReader:
    """A reader for the part's format. Without a declaration it takes all columns of numbers."""
    if part.format:
        return BlockReader(part, spec, selection)
    return Reader(part, spec.handle if spec else ffi.NULL, selection)


def read(
    files: FilePath | Sequence[FilePath],
    *,
    event_column: str | None = None,
    rename: Rename | None = None,
    units: str | None = None,
) -> Table:
    """All events of one or more files of hits, digis or results, with all columns of numbers.

    They may be CSV, HDF5, Parquet or ROOT, whose tree is chosen as in "file.root:tree". The other
    arguments are as in `Algorithm.run`; `units` converts the columns that hepcl knows as lengths.
    """
    parts = files_in(files)
    if parts is None:
        raise ArgumentError(f"read takes a path or a list of paths, not {type(files).__name__}")
    return read_parts(parts, Selection(event_column=event_column).mapped(rename, units))


def _blocks_in(parts: list[FilePart], selection: Selection) -> Iterator[Table]:
    """The files' own columns, with their attributes."""
    for part in parts:
        reader = open_reader(part, None, selection)
        attributes = reader.attributes()
        for block in reader.blocks(warn):
            columns, added = block._columns, ("row_name", "row_line", SERIES)
            block._columns = {name: columns[name] for name in columns if name not in added}
            block.attributes = attributes
            yield block


def read_parts(parts: list[FilePart], selection: Selection) -> Table:
    tables = []
    with Progress("reading", "events") as progress:
        for block in _blocks_in(parts, selection):
            tables.append(block)
            progress.advance(len(block.offsets) - 1)
    joined = concat([table for table in tables if len(table.offsets) > 1] or tables[:1])
    # Arrow lends its memory only for reading.
    joined._columns = {
        name: values if values.flags.writeable else values.copy()
        for name, values in joined._columns.items()
    }
    return joined


def _columns_in_files(table: Table) -> dict[str, Array]:
    """A result has a column for each of its numbered values, if a file has room for so many."""
    columns = spread(table) if table.attributes else dict(table._columns)
    return columns if len(columns) <= MOST_SPREAD_COLUMNS else dict(table._columns)


def _write_table(writer: Handle, table: Table, progress: Progress) -> None:
    ids = {name: values.tolist() for name, values in table._ids.items()}
    columns, offsets = table._columns, table.offsets.tolist()
    for place, (first, end) in enumerate(itertools.pairwise(offsets)):
        event = {"number": ids["event"][place]}
        for name in ids.keys() - {"event"}:
            event |= {name: ids[name][place], f"has_{name}": True}
        with view(
            {name: values[first:end] for name, values in columns.items()}, end - first
        ) as rows:
            call(lib.hepcl_writer_write, writer, rows, ffi.new("hepcl_event_id *", event))
        progress.advance()
    with view({name: values[:0] for name, values in columns.items()}, 0) as no_rows:
        call(lib.hepcl_writer_write, writer, no_rows, ffi.NULL)


def _open_writer(path: FilePath, table: Table) -> Handle:
    columns = table._columns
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


def _as_in_one_file(parts: Iterator[Table], attributes: dict[str, str]) -> Iterator[Table]:
    """The tables with a file's columns and numbered events. Joins their attributes meanwhile."""
    # A table without events may not know of run and lumi.
    first = next(parts, None)
    while (
        first is not None and len(first.offsets) == 1 and (later := next(parts, None)) is not None
    ):
        first = later
    if first is None:
        raise InputError("there are no tables to write")
    attributes.update(first.attributes)
    events = 0
    for table in itertools.chain([first], (part for part in parts if len(part.offsets) > 1)):
        attributes.update(attributes_with(first, attributes, table))
        end = events + len(table.offsets) - 1
        ids = {"event": np.arange(events, end, dtype=np.uint64)} | table._ids
        yield table_of(_columns_in_files(table), table.offsets, ids)
        events = end


def _tables_in(data: Any, target: FilePart) -> Iterator[Table]:
    is_list = isinstance(data, list | tuple)
    if is_list and not (data and all(isinstance(item, str | os.PathLike) for item in data)):
        return map(Table, data)
    if parts := streamed_parts(data):
        for part in parts if os.path.exists(target.path) and not target.tree else ():
            if os.path.exists(part.path) and os.path.samefile(part.path, target.path):
                raise OutputError(f"{target.path} is also an input; choose another name")
        return _blocks_in(parts, Selection())
    return map(Table, data if isinstance(data, Iterator) else [data])


def write(tables: Any, path: FilePath, *, per_event: bool = False) -> None:
    """Writes CSV, gzipped CSV, HDF5, Parquet or ROOT, as the name's ending says.

    The file appears whole or not at all.

    Args:
        tables: A table, those of a list or iterator in turn, or files to convert in flat memory.
        path: As "file.root:tree" it names the tree, and keeps what else an existing file has.
        per_event: Gives Parquet or ROOT a row for each event, with a list in each column.
    """
    target, attributes = part_by_name(path), dict[str, str]()
    if per_event and not target.format:
        raise ArgumentError(f"per_event is for Parquet and ROOT, and {target.path} is neither")
    parts = _as_in_one_file(_tables_in(tables, target), attributes)
    progress = Progress("writing", "events")
    # An iterator's source shows its own progress.
    progress.may_show &= not isinstance(tables, Iterator)
    progress.total = len(tables.offsets) - 1 if isinstance(tables, Table) else None
    with closing(progress):
        if target.format:
            write_blocks(parts, target, per_event, attributes, progress)
            return
        first = next(parts)
        with _open_writer(path, first) as writer:
            for table in itertools.chain([first], parts):
                _write_table(writer, table, progress)
            for name in ATTRIBUTES:
                value = c_text(attributes.get(name))
                call(lib.hepcl_writer_attribute, writer, c_text(name), value)
            call(lib.hepcl_writer_finish, writer)
