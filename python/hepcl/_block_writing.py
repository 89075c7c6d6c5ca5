"""Writes tables as Parquet or ROOT, a block of events at a time, flat or with an entry an event."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ._arrays import Array
from ._blocks import BlockReader
from ._entries import CHUNK_VALUES, NOTE_FORMAT, failing_as
from ._errors import InputError, OutputError, warn
from ._foreign import ID_TYPES
from ._names import SERIES, SeriesCounter
from ._native import c_text, call, lib, make, text
from ._numbers import exactly
from ._parquet import ParquetOutput
from ._paths import PARQUET, FilePart
from ._progress import Progress
from ._root import RootOutput
from ._selection import Selection
from ._table import Table, concat, events_between, id_columns_in_files

MOST_JOINED_TABLES = 4096


def _cut(table: Table) -> Iterator[Table]:
    """Parts of whole events, which start about CHUNK_VALUES rows apart."""
    cuts = np.flatnonzero(np.diff(table.offsets[:-1] // CHUNK_VALUES)) + 1
    for first, end in itertools.pairwise([0, *cuts.tolist(), len(table.offsets) - 1]):
        yield events_between(table, first, end)


def _blocks_of(tables: Iterable[Table]) -> Iterator[Table]:
    """Joins small tables and cuts large ones, since a block becomes a row group or a basket."""
    waiting: list[Table] = []
    rows = 0
    for part in itertools.chain.from_iterable(map(_cut, tables)):
        waiting.append(part)
        rows += len(part)
        if 2 * rows >= CHUNK_VALUES or len(waiting) == MOST_JOINED_TABLES:
            yield concat(waiting)
            waiting, rows = [], 0
    if waiting:
        yield concat(waiting)


def _in_type(name: str, values: Array, dtype: np.dtype[Any]) -> Array:
    """The first block has fixed the file's types."""
    converted = exactly(name, values, dtype)
    if converted is not values and not np.array_equal(converted, values, equal_nan=True):
        raise InputError(f"column {name} began as {dtype}, and a later {values.dtype} does not fit")
    return converted


class _BlockFile:
    """A file under its temporary name."""

    def __init__(self, part: FilePart, per_event: bool, has_series: bool, stack: ExitStack) -> None:
        self._part, self._per_event, self._has_series = part, per_event, has_series
        release, create = lib.hepcl_binding_output_release, lib.hepcl_binding_output_open
        self._file = stack.enter_context(
            make("struct atomic_file", release, create, c_text(part.path))
        )
        self.temporary = text(lib.hepcl_binding_output_temporary(self._file))
        with failing_as(OutputError, part.path):
            self._output = (ParquetOutput if part.format == PARQUET else RootOutput)(
                part, self.temporary
            )
        stack.callback(self._abandon)
        self._counter, self._entries = SeriesCounter(), 0
        self._types: dict[str, np.dtype[Any]] = {}
        self._lists: dict[str, int] = {}
        self._empty_events: dict[str, list[int]] = {}

    def _abandon(self) -> None:
        # The error that has stopped the writing says more than one in closing a broken file.
        with suppress(Exception):
            self._output.close()

    def _flat_rows(self, block: Table, columns: dict[str, Array]) -> dict[str, Array] | None:
        counts, ids = np.diff(block.offsets), block.events
        shown = counts > 0
        parts = (
            ids[name][shown].tolist() if name in ids else itertools.repeat(0) for name in ID_TYPES
        )
        series = np.array(list(map(self._counter.next, *parts)), np.uint64)
        if series.any() and not self._has_series:
            return None
        for name, values in {"row": block.offsets[:-1] + self._entries, **ids}.items():
            self._empty_events.setdefault(name, []).extend(values[~shown].tolist())
        before, behind = id_columns_in_files(block, columns)
        rows = {name: block[name] for name in before} | columns
        rows |= {name: block[name] for name in behind}
        return rows | ({SERIES: np.repeat(series, counts[shown])} if self._has_series else {})

    def add(self, block: Table) -> bool:
        """Returns False, and adds nothing, if a repeated event needs the column event_series."""
        columns = {
            name: _in_type(name, values, self._types.setdefault(name, values.dtype))
            for name, values in block._columns.items()
        }
        self._lists = {
            name: values.shape[1]
            for name, values in columns.items()
            if values.ndim == 2 and f"{name}_count" in columns
        }
        rows = columns if self._per_event else self._flat_rows(block, columns)
        if rows is None:
            return False
        with failing_as(OutputError, self._part.path):
            if self._per_event:
                self._output.add(block.events, rows, block.offsets)
            else:
                self._output.add({}, rows, None)
        self._entries += len(block.offsets) - 1 if self._per_event else len(block)
        return True

    def is_begun(self) -> bool:
        return bool(self._empty_events)

    def complete(self, attributes: dict[str, str]) -> None:
        note = {"format": NOTE_FORMAT, "entries": self._entries, "attributes": attributes}
        note["per_event"] = bool(self._per_event)
        note |= {"lists": self._lists} if self._lists else {}
        note |= {"empty_events": self._empty_events} if self._empty_events.get("row") else {}
        with failing_as(OutputError, self._part.path):
            self._output.finish(note)

    def take_name(self) -> None:
        call(lib.hepcl_binding_output_finish, self._file)


def write_blocks(
    tables: Iterable[Table],
    part: FilePart,
    per_event: bool,
    attributes: dict[str, str],
    progress: Progress,
) -> None:
    """The tables have equal columns and their events' numbers. `attributes` is read at the end."""
    with ExitStack() as stack:
        file = _BlockFile(part, per_event, False, stack)
        for block in _blocks_of(tables):
            progress.advance(len(block.offsets) - 1)
            if file.add(block):
                continue
            # Neither format can get a column late, so the rows so far go into a new file.
            earlier, file = file, _BlockFile(part, per_event, True, stack)
            if earlier.is_begun():
                earlier.complete({})

                written = replace(part, path=earlier.temporary)
                for old in BlockReader(written, None, Selection()).blocks(warn):
                    file.add(old)
            file.add(block)
        file.complete(attributes)
        file.take_name()
