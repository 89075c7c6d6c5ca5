"""Reads files. CSV and HDF5 go through the C library, and the others through blocks."""

import os
from collections.abc import Iterator, Sequence

import numpy as np

from ._arrays import NativeColumns
from ._blocks import BlockReader
from ._entries import CHUNK_VALUES
from ._errors import ArgumentError, Warn, warn
from ._foreign import ID_TYPES
from ._inputs import InputSpec
from ._names import SERIES
from ._native import FilePath, Handle, c_text, call, ffi, lib, listed, make, sized, text
from ._paths import FilePart, files_in
from ._progress import Progress
from ._selection import Rename, Selection
from ._table import Table, concat, table_of

ATTRIBUTES = ("algorithm", "settings", "conditions", "id_column", "rename", "units")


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


def blocks_in(parts: list[FilePart], selection: Selection) -> Iterator[Table]:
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
        for block in blocks_in(parts, selection):
            tables.append(block)
            progress.advance(len(block.offsets) - 1)
    joined = concat([table for table in tables if len(table.offsets) > 1] or tables[:1])
    # Arrow lends its memory only for reading.
    joined._columns = {
        name: values if values.flags.writeable else values.copy()
        for name, values in joined._columns.items()
    }
    return joined
