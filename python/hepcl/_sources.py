"""Turns the user's data into the inputs of a C stream, and its events' ids back into arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import Array, view
from ._errors import ArgumentError, Warn
from ._files import Selection, files_in
from ._foreign import ID_TYPES
from ._inputs import InputSpec
from ._native import Handle, c_text, call, ffi, lib
from ._table import Table

_MEMBERS = {
    "event": "number",
    "run": "run",
    "lumi": "lumi",
    "has_run": "has_run",
    "has_lumi": "has_lumi",
}
EVENT_ID = np.dtype(
    {
        "names": list(_MEMBERS),
        "formats": [np.uint64, np.uint32, np.uint32, np.bool_, np.bool_],
        "offsets": [ffi.offsetof("hepcl_event_id", member) for member in _MEMBERS.values()],
        "itemsize": ffi.sizeof("hepcl_event_id"),
    }
)


def ids_from(events: Handle, count: int) -> dict[str, Array]:
    """Copies an array of hepcl_event_id. There is a run or lumi if any event has one."""
    if not count:
        return {}
    ids = np.frombuffer(ffi.buffer(events, count * EVENT_ID.itemsize), EVENT_ID)
    known = [name for name in ID_TYPES if name == "event" or ids[f"has_{name}"].any()]
    return {name: ids[name].astype(ID_TYPES[name]) for name in known}


def _event_ids(table: Table) -> Handle:
    if not table._ids:
        return ffi.NULL
    ids = np.zeros(len(table.offsets) - 1, EVENT_ID)
    for name, values in table.events.items():
        ids[name] = values
        if name != "event":
            ids[f"has_{name}"] = True
    return ffi.from_buffer("hepcl_event_id[]", ids.view(np.uint8))


class Sources:
    """The inputs of one run. It keeps alive all that the stream reads.

    Attributes:
        leading: The first input if it is in memory, and else None.
        piece: The members of the first input's input_piece.
    """

    def __init__(
        self,
        specs: Mapping[str, InputSpec],
        data: Any,
        further: Mapping[str, Any],
        selection: Selection,
        doubt: Warn,
    ) -> None:
        first, *others = specs
        if unknown := further.keys() - others:
            known = f"only {', '.join(others)}" if others else f"since {first} is the only one"
            raise ArgumentError(f"there is no further input {min(unknown)}, {known}")
        if lacking := [name for name in others if name not in further]:
            raise ArgumentError(f"nothing is given for the input {lacking[0]}; name it in `inputs`")
        self.piece = [0, 0, 0]
        self._fields: list[dict[str, Any]] = []
        self._paths: list[Handle] = []
        self.leading = self._add(first, specs[first], data, selection, doubt)
        for name in others:
            unselected = Selection(max_rows=selection.max_rows, event_column=selection.event_column)
            self._add(name, specs[name], further[name], unselected, doubt)
        self.array = ffi.new("hepcl_stream_input[]", self._fields)

    def _add(
        self, name: str, spec: InputSpec, data: Any, selection: Selection, doubt: Warn
    ) -> Table | None:
        if parts := files_in(data):
            paths = [c_text(part.path) for part in parts]
            self._paths += paths
            if not self._fields:
                events = parts[0].events or range(0)
                self.piece = [parts[0].place, events.start, events.stop]
            self._fields.append(
                {
                    "name": c_text(name),
                    "files": ffi.new("char *[]", paths),
                    "file_count": len(paths),
                }
            )
            return None
        table = spec.take(data, selection, doubt)
        rows = view(table._columns, len(table))
        if len(table.offsets) > 2:
            offsets = ffi.from_buffer("uint32_t[]", table.offsets.astype(np.uint32))
            call(lib.hepcl_table_set_events, rows, offsets, len(offsets) - 1)
        self._fields.append({"name": c_text(name), "table": rows, "events": _event_ids(table)})
        return table

    def has_no_event(self) -> bool:
        """A C table cannot say so, since it always has an event."""
        return self.leading is not None and len(self.leading.offsets) == 1
