"""Writes tables. CSV and HDF5 go through the C library, and Parquet and ROOT through blocks."""

import itertools
import os
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np

from ._arrays import Array, view
from ._block_writing import write_blocks
from ._errors import ArgumentError, InputError, OutputError
from ._files import ATTRIBUTES, blocks_in
from ._names import SERIES
from ._native import FilePath, Handle, c_text, call, ffi, lib, make, sized
from ._paths import FilePart, part_by_name, streamed_parts
from ._progress import Progress
from ._selection import Selection
from ._table import Table, attributes_with, id_columns_in_files, series_of, spread, table_of

# The limit of a file, less the four columns that may name the event.
MOST_SPREAD_COLUMNS = 56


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
        return blocks_in(parts, Selection())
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
