"""Pairs the events of a table or file with those of the hits, by the rules of the command."""

from collections.abc import Iterable, Iterator

from ._native import Handle, c_text, call, ffi, lib, make
from ._table import Table

# As an event's number, this and any larger one say that its source has no numbers.
UNNUMBERED: int = lib.hepcl_binding_unnumbered()


def id_of(event: Table, default_number: int) -> Handle:
    ids = {name: int(values[0]) for name, values in event._ids.items()}
    fields = {"number": ids.pop("event", default_number), **ids}
    return ffi.new("hepcl_event_id *", fields | {f"has_{name}": True for name in ids})


class MatchedEvents:
    """Reads ahead in `events` until the one turns up that the hits ask for.

    The C library decides which events match. It knows each by a ticket, and the tables stay here.
    """

    def __init__(self, name: str, events: Iterable[Table], skips_empty: bool = False) -> None:
        """With `skips_empty`, an event without rows only uses up a place, as CSV would lack it."""
        self.count, self._skips_empty = 0, skips_empty
        self._name = c_text(name)
        self._events = enumerate(events, 1)
        self._waiting: dict[int, Table] = {}
        release, create = lib.hepcl_binding_queue_release, lib.hepcl_binding_queue_create
        self._queue = make("struct event_queue", release, create, self._name)

    def _queue_next(self) -> bool:
        """Returns False after the last event."""
        ticket, event = next(self._events, (0, None))
        if event is not None:
            self.count, item = ticket, ffi.NULL
            if len(event) or not self._skips_empty:
                self._waiting[ticket], item = event, ffi.cast("void *", ticket)
            call(lib.hepcl_binding_queue_add, self._queue, id_of(event, UNNUMBERED), item)
        return event is not None

    def _find(self, leading: Handle, place: int) -> Table | None:
        item = ffi.new("void **")
        while True:
            call(lib.hepcl_binding_queue_take, self._queue, leading, place, item)
            if item[0]:
                return self._waiting.pop(int(ffi.cast("uintptr_t", item[0])))
            if not self._queue_next():
                return None

    def find(self, hits: Table, place: int) -> Table | None:
        """The event that goes with the hits at `place`, or None. Hits without ids go by place."""
        return self._find(id_of(hits, UNNUMBERED), place)

    def take(self, hits: Table, place: int) -> Table | None:
        """As `find`, for results, which may lack the events without rows.

        Hits without ids have their place as their number, as in a run. It is an error if an
        earlier event's rows could as well have been this one's.
        """
        leading = id_of(hits, place)
        event = self._find(leading, place)
        if event is None:
            call(lib.hepcl_binding_queue_check_lacking, self._queue, leading, place)
        return event

    def rest(self) -> Iterator[tuple[int, Table]]:
        """The events that have not been taken, with their places. Take none afterwards."""
        yield from ((ticket - 1, event) for ticket, event in self._waiting.items())
        for ticket, event in self._events:
            self.count = ticket
            yield ticket - 1, event

    def check_all_taken(self) -> None:
        self._queue_next()
        call(lib.hepcl_binding_queue_check_empty, self._queue)


def events_of(table: Table) -> Iterable[Table]:
    """The table's events, each with only those ids that the table has."""
    for place in range(len(table.offsets) - 1):
        event = table.event(place)
        event._ids = {name: event._ids[name] for name in table._ids}
        yield event
