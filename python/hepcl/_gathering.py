"""Joins the results of batches as they come, so that their pinned memory serves the next ones."""

from collections import deque
from concurrent.futures import Future

import numpy as np

from ._arrays import Array
from ._table import Table, concat, table_of
from ._workers import Workers

MOST_GROWTH = 32


class Gathering:
    """The workers copy, since the first touch of new memory is slower than a GPU makes seeds."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._first: Table | None = None
        self._columns: dict[str, Array] = {}
        self._outlines: list[Table] = []
        self._copies: deque[Future[None]] = deque()
        self._rows = self._room = 0

    def add(self, result: Table, share_done: float) -> None:
        """share_done, of the input and with this result, is only for a guess at the room needed."""
        if self._first is None and not self._outlines:
            self._first = result
            return
        first, self._first = self._first, None
        for part in [result] if first is None else [first, result]:
            self._append(part, share_done)

    def _await_copies(self, leaving: int = 0) -> None:
        while len(self._copies) > leaving:
            self._copies.popleft().result()

    def _grow(self, part: Table, room: int) -> None:
        self._await_copies()
        for name, values in part._columns.items():
            larger = np.empty((room, *values.shape[1:]), values.dtype)
            larger[: self._rows] = self._columns.get(name, values)[: self._rows]
            self._columns[name] = larger
        self._room = room

    def _copy(self, part: Table, name: str, first: int) -> None:
        self._columns[name][first : first + len(part)] = part._columns[name]

    def _append(self, part: Table, share_done: float) -> None:
        end = self._rows + len(part)
        if end > self._room or not self._outlines:
            self._grow(part, int(end * 1.25 / max(share_done, 1 / MOST_GROWTH)))
        for name in self._columns:
            self._copies.append(self._workers.submit(self._copy, part, name, self._rows))
        self._await_copies(leaving=2 * len(self._columns))
        outline = table_of({}, part.offsets, part._ids)
        outline.counters = part.counters
        self._outlines.append(outline)
        self._rows = end

    def table(self) -> Table | None:
        """A single result is not copied."""
        if not self._outlines:
            return self._first
        self._await_copies()
        joined = concat(self._outlines)
        joined._columns = {name: values[: self._rows] for name, values in self._columns.items()}
        return joined
