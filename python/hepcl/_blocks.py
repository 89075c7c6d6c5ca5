"""Reads Parquet, ROOT and Arrow streams in blocks of whole events, by the rules of any table."""

import itertools
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack

import numpy as np

from ._arrays import Array
from ._arrow import StreamEntries, arrow_reader
from ._entries import Chunk, Entries, failing_as
from ._errors import InputError, LimitError, Warn
from ._foreign import (
    ID_TYPES,
    ROLE_TYPES,
    event_comes_back,
    flat_columns,
    list_widths,
    lists_of_rows,
    starts_of,
    take_apart,
)
from ._inputs import InputSpec, in_millimetres
from ._matching import events_of
from ._names import DOUBTFUL, SERIES, SeriesCounter, event_columns, renamed
from ._native import c_text, lib
from ._numbers import exactly, numbers
from ._parquet import ParquetEntries
from ._paths import ARROW_STREAM, PARQUET, FilePart
from ._root import RootEntries
from ._selection import Selection
from ._table import Table, events_between, table_of

DEFAULT_MAX_ROWS = 16_000_000
# A task that starts within a row group unpacks it from its start.
MOST_TASKS_IN_A_GROUP = 16


def _open(part: FilePart, stack: ExitStack) -> Entries:
    if part.format == ARROW_STREAM:
        return StreamEntries(stack.enter_context(arrow_reader(part.stream)))
    if os.path.isdir(part.path):
        raise InputError("this is a folder; give the list of its files, in their order")
    source = stack.enter_context(open(part.path, "rb"))  # noqa: SIM115
    return ParquetEntries(source) if part.format == PARQUET else RootEntries(source, part.tree)


def _length(chunk: Chunk) -> int:
    return len(next(iter(chunk.values())))


def _sliced(chunk: Chunk, rows: slice) -> Chunk:
    return {name: column[rows] for name, column in chunk.items()}


class EventStarts:
    """Finds where events start in a flat file's successive chunks, and that none comes back."""

    def __init__(self, roles: Mapping[str, tuple[str, bool]]) -> None:
        self._roles = {role: column for role, column in roles.items() if role != DOUBTFUL}
        self._latest: dict[str, int] | None = None
        self._seen: dict[int, SeriesCounter] = defaultdict(SeriesCounter)

    def _ids(self, chunk: Chunk) -> dict[str, Array]:
        ids = {}
        for role, (name, is_guess) in list(self._roles.items()):
            try:
                ids[role] = exactly(name, numbers(name, chunk[name]), ROLE_TYPES[role])
            except InputError:
                if not is_guess or self._latest is not None:
                    raise
                del self._roles[role]
        return ids

    def within(self, chunk: Chunk) -> list[int]:
        ids = self._ids(chunk)
        starts = starts_of(ids.values()).tolist() if ids else [0][: _length(chunk)]
        new = []
        for start in starts:
            event = {role: int(values[start]) for role, values in ids.items()}
            if event == self._latest:
                continue
            self._latest = event
            new.append(start)
            if self._seen[event.get(SERIES, 0)].next(*(event.get(role, 0) for role in ID_TYPES)):
                raise event_comes_back(event, start)
        return new


class BlockReader:
    """A part of a file, opened for a declaration's columns, or with None for all.

    It has the methods of the C library's Reader.

    Attributes:
        expected_events: In the whole file, by estimate from the blocks so far; 0 if unknown.
        place_of_block: What to put before an error about a row of the latest block.
    """

    def __init__(self, part: FilePart, spec: InputSpec | None, selection: Selection) -> None:
        self._part, self._spec, self._selection = part, spec, selection
        self._label = part.path + (f":{part.tree}" if part.tree else "")
        self._first_number = lib.hepcl_binding_event_in_file_name(c_text(part.path), part.place)
        self._left_out: list[str] = []
        self._of_events: list[str] = []
        self._empty_events: dict[str, Array] = {}
        self.expected_events, self.place_of_block = 0, self._label
        with failing_as(InputError, self._label), ExitStack() as stack:
            self._entries = _open(part, stack)
            self._choose_columns()
            self._open_file = stack.pop_all()

    def _choose_columns(self) -> None:
        entries, selection = self._entries, self._selection
        self._given_name = renamed(tuple(entries.names), selection.rename)
        names = tuple(self._given_name)
        if self._spec:
            self._match = self._spec.match(names, selection)
            in_use, self._lists = self._match.used, self._match.lists
            self._rows = [name for name in names if name in in_use]
        else:
            listed = set(entries.listed)
            wanted = [name for name in names if self._given_name[name] in listed]
            self._rows = [name for name in wanted if entries.has_numbers(self._given_name[name])]
            self._left_out = [name for name in wanted if name not in self._rows]
            in_use, self._lists = frozenset(), list_widths(wanted) | entries.note.get("lists", {})
        self._roles = event_columns(names, selection.event_column, in_use)
        placing = [name for name, _ in self._roles.values()]
        # The column entry numbers the events only beside this one.
        placing += [name for name in names if name.lower() == "subentry"]
        self._fetched = list(dict.fromkeys([*self._rows, *placing]))
        if reserved := {"row_name", "row_line"} & {*self._rows}:
            raise InputError(f"the name {min(reserved)} is reserved; rename that column")
        if not self._rows:
            raise InputError("there is no column of numbers")

    def _chunks(self, names: list[str], entries: range | None) -> Iterator[Chunk]:
        given = [self._given_name[name] for name in names]
        chunks = self._entries.chunks(given, entries)
        while True:
            with failing_as(InputError, self._label):
                chunk = next(chunks, None)
            if chunk is None:
                return
            yield dict(zip(names, chunk.values(), strict=True))

    def _place(self, entry: int) -> str:
        """For an error that counts rows within a block."""
        return f"{self._label}, counting from entry {entry}" if entry else self._label

    def _is_jagged(self, chunk: Chunk) -> bool:
        """Whether each entry is an event. Notes the columns that then have one value for it.

        Beside lists, a single value may be an event's, such as its weight, or a row's, such as a
        digi's id beside its samples. In a file that is read whole, lists of varying length decide.
        """
        if self._entries.note.get("per_event") is False:
            return False
        placing = {name for role, (name, _) in self._roles.items() if role != DOUBTFUL}
        rows = {name: chunk[name] for name in self._rows if self._spec or name not in placing}
        with failing_as(InputError, self._label):
            lengths = lists_of_rows(rows, self._lists)
        singles = [name for name in rows if name not in lengths]
        if not singles or self._spec:
            return not singles and bool(rows)
        varies = any((counts[1:] != counts[:1]).any() for counts in lengths.values())
        if varies or _length(chunk) == 1 and len(lengths) > len(singles):
            self._of_events = singles
        return bool(self._of_events)

    def _joined(self, pieces: list[Chunk]) -> Chunk:
        if len(pieces) == 1:
            return pieces[0]
        return {name: self._entries.join([piece[name] for piece in pieces]) for name in pieces[0]}

    def _whole_events(self, chunks: Iterable[Chunk], first: int) -> Iterator[Chunk]:
        """Holds the last event of each flat chunk back, since the next chunk may continue it."""
        finder, limit = EventStarts(self._roles), self._selection.max_rows or DEFAULT_MAX_ROWS
        held: list[Chunk] = []
        held_rows = 0
        for chunk in chunks:
            with failing_as(InputError, self._place(first)):
                starts = finder.within(chunk)
            if starts and held_rows + starts[-1]:
                yield self._joined([*held, _sliced(chunk, slice(starts[-1]))])
                held, held_rows, first = [], 0, first + starts[-1]
                chunk = _sliced(chunk, slice(starts[-1], None))
            held.append(chunk)
            held_rows, first = held_rows + _length(chunk), first + _length(chunk)
            if held_rows > limit:
                raise LimitError(
                    f"{self._label}:{first - held_rows + limit + 1}: an event is past the "
                    f"max-rows limit of {limit}"
                )
        yield self._joined(held)

    def _with_empty_events(self, table: Table, first: int) -> Table:
        """Puts back the events that a flat file of ours has only in its note."""
        empty = self._empty_events
        if not empty or empty.keys() != {"row", *table._ids}:
            return table
        is_last = first + len(table) == self._entries.count
        noted = slice(*np.searchsorted(empty["row"], [first, first + len(table) + is_last]))
        rows = empty["row"][noted].astype(np.int64) - first
        places = np.searchsorted(table.offsets, rows)
        ids = {
            name: np.insert(values, places, empty[name][noted].astype(values.dtype))
            for name, values in table._ids.items()
        }
        return table_of(
            table._columns, np.insert(table.offsets, places, table.offsets[places]), ids
        )

    def _table(self, chunk: Chunk, first: int, is_jagged: bool) -> Table:
        wanted = self._match.used if self._spec else None
        rows = {name: chunk[name] for name in chunk if name not in self._of_events}
        if not is_jagged:
            # Wide columns alone would look like a list for each event.
            wide = {name: rows[name] for name in self._rows if name not in self._lists}
            rows |= flat_columns(wide, {})[0]
        table = table_of(*take_apart(rows, wanted, self._selection.event_column, self._lists))
        for name in self._of_events:
            table[name] = np.repeat(numbers(name, chunk[name]), np.diff(table.offsets))
        if not is_jagged:
            table = self._with_empty_events(table, first)
        if "event" not in table._ids:
            places = np.arange(len(table.offsets) - 1, dtype=np.uint64) + np.uint64(first)
            event = places * np.uint64(is_jagged) + np.uint64(self._first_number)
            table._ids = {"event": event, **table._ids}
        return table

    def blocks(self, warn: Warn) -> Iterator[Table]:
        """There is at least one, if only for the columns. Closes the file at the end.

        With a declaration they have row_name and row_line.
        """
        noted = self._entries.note.get("empty_events", {})
        self._empty_events = {name: np.array(noted[name], np.uint64) for name in noted}
        start = first = self._part.entries.start if self._part.entries else 0
        events = file_rows = selected_rows = 0
        if self._left_out:
            names = ", ".join(f"'{name}'" for name in self._left_out)
            warn(f"{self._label}: left out, for being no column of numbers: {names}")
        with self._open_file:
            chunks = self._chunks(self._fetched, self._part.entries)
            chunk = next(chunks)
            is_jagged, chunks = self._is_jagged(chunk), itertools.chain([chunk], chunks)
            for chunk in chunks if is_jagged else self._whole_events(chunks, first):
                self.place_of_block = self._place(first)
                with failing_as(InputError, self.place_of_block):
                    table = self._table(chunk, first, is_jagged)
                    lines = (file_rows if is_jagged else first) + 1
                    file_rows += len(table)
                    if self._spec:
                        table = self._spec.declared(table, self._match, self._selection, lines)
                    else:
                        table._columns = in_millimetres(table._columns, self._selection.units)
                first, events = first + _length(chunk), events + len(table.offsets) - 1
                selected_rows += len(table)
                self.expected_events = events * (self._entries.count or 0) // max(first - start, 1)
                yield table
        if file_rows and not selected_rows:
            warn(f"{self._label}: none of the {file_rows} rows is in the volumes selected")

    def events(self, warn: Warn) -> Iterator[Table]:
        for block in self.blocks(warn):
            yield from events_of(block)

    def no_events(self) -> Table:
        again = BlockReader(self._part, self._spec, self._selection)
        return events_between(next(again.blocks(lambda _: None)), 0, 0)

    def attributes(self) -> dict[str, str]:
        return dict(self._entries.note.get("attributes", {}))

    def tasks(self, events_per_task: int) -> list[range]:
        """Divides the entries, between events. Closes the file."""
        count, cuts, events = self._entries.count or 0, [0], 0
        least = self._entries.largest_group // MOST_TASKS_IN_A_GROUP
        with self._open_file:
            for start in self._event_starts():
                if events >= events_per_task and start - cuts[-1] >= least:
                    cuts.append(start)
                    events = 0
                events += 1
        return [range(first, end) for first, end in itertools.pairwise([*cuts, count])]

    def _event_starts(self) -> Iterator[int]:
        if self._is_jagged(next(self._chunks(self._fetched, range(0)))):
            yield from range(self._entries.count or 0)
            return
        finder, first = EventStarts(self._roles), 0
        names = [name for role, (name, _) in self._roles.items() if role != DOUBTFUL]
        for chunk in self._chunks(names, None) if names else ():
            with failing_as(InputError, self._place(first)):
                starts = finder.within(chunk)
            yield from (first + start for start in starts)
            first += _length(chunk)
