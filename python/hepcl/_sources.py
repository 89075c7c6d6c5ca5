"""Turns the user's data into the inputs of a C stream."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import view
from ._errors import ArgumentError, Warn
from ._event_ids import c_ids_of
from ._inputs import InputSpec
from ._native import Handle, c_text, call, ffi, lib
from ._paths import streamed_parts
from ._selection import Selection
from ._supplier import Supplier
from ._table import Table


class Sources:
    """The inputs of one run. It keeps alive all that the stream reads.

    Attributes:
        leading: The first input if it is in memory, and else None.
        piece: The members of the first input's input_piece.
        suppliers: For each input its event_supplier, or null.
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
        self._suppliers: list[Supplier] = []
        self.suppliers = ffi.new("event_supplier *[]", len(specs))
        self.leading = self._add(first, specs[first], data, selection, doubt)
        for name in others:
            unselected = selection.of_companions()
            if not lib.hepcl_binding_further_input_takes_units(specs[name].handle):
                unselected = unselected._replace(units=None)
            self._add(name, specs[name], further[name], unselected, doubt)
        self.array = ffi.new("hepcl_stream_input[]", self._fields)

    def _add(
        self, name: str, spec: InputSpec, data: Any, selection: Selection, doubt: Warn
    ) -> Table | None:
        if parts := streamed_parts(data):
            paths = [c_text(part.path) for part in parts]
            self._paths += paths
            if not self._fields:
                events = range(0) if parts[0].format else parts[0].entries or range(0)
                self.piece = [parts[0].place, events.start, events.stop]
            if any(part.format for part in parts):
                self._suppliers.append(Supplier(parts, spec, doubt))
                self.suppliers[len(self._fields)] = self._suppliers[-1].handle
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
        self._fields.append({"name": c_text(name), "table": rows, "events": c_ids_of(table)})
        return table

    def raise_interruption(self) -> None:
        for supplier in self._suppliers:
            if supplier.interruption is not None:
                raise supplier.interruption

    def close(self) -> None:
        for supplier in self._suppliers:
            supplier.close()

    def has_no_event(self) -> bool:
        """A C table cannot say so, since it always has an event."""
        return self.leading is not None and len(self.leading.offsets) == 1
