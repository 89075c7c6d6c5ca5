"""Gives a C stream the events of the files that Python reads; see src/io/supplier.h."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ._arrays import Array, ColumnSpec, view, width_of
from ._blocks import BlockReader
from ._entries import failing_as
from ._errors import BY_STATUS, InputError, Warn
from ._event_ids import c_ids_of
from ._inputs import InputSpec
from ._native import Handle, call, ffi, items, lib, text
from ._numbers import exactly, labels
from ._paths import FilePart
from ._selection import Selection
from ._table import Table

STATUS_OF: dict[type, int] = {kind: status for status, kind in BY_STATUS.items()}


def _as_declared(values: Array, column: ColumnSpec) -> Array:
    """The stream relies on a reader's tables having the declared types and widths."""
    width = column.width or (width_of(values) if column.is_numbered or values.ndim > 1 else 1)
    if width_of(values) < width or width_of(values) > width == 1:
        raise InputError(
            f"column {column.name} has {width_of(values)} values in a row, not {width}"
        )
    if column.name == "particle_id" and column.dtype == np.uint64:
        values = labels(column.name, values)
    return exactly(column.name, values[:, :width] if values.ndim > 1 else values, column.dtype)


def _packed_view(block: Table, spec: InputSpec) -> Handle:
    columns = {
        name: np.ascontiguousarray(
            _as_declared(values, spec.columns[name]) if name in spec.columns else values
        )
        for name, values in block._columns.items()
    }
    rows = view(columns, len(block))
    if len(block.offsets) > 2:
        offsets = ffi.from_buffer("uint32_t[]", block.offsets.astype(np.uint32))
        call(lib.hepcl_table_set_events, rows, offsets, len(offsets) - 1)
    return rows


def _supplied(reader: BlockReader, spec: InputSpec, doubt: Warn) -> Iterator[dict[str, Any]]:
    """The members of each supplied_block, which live until the next is asked for."""
    for block in reader.blocks(doubt):
        with failing_as(InputError, reader.place_of_block):
            table = _packed_view(block, spec)
        members = {
            "table": table,
            "ids": c_ids_of(block),
            "count": len(block.offsets) - 1,
            "expected_events": reader.expected_events,
        }
        yield members


class Supplier:
    """Serves one input for one run.

    Attributes:
        handle: The event_supplier.
        interruption: An exception that no status stands for, such as KeyboardInterrupt. The stream
            then fails, and this is raised in place of its error.
    """

    def __init__(self, parts: Sequence[FilePart], spec: InputSpec, doubt: Warn) -> None:
        self._parts, self._spec, self._doubt = parts, spec, doubt
        self._files: list[Any] = []
        self.interruption: BaseException | None = None
        self._callbacks = [
            ffi.callback(member.type, self._guarded(getattr(self, f"_{name}")))
            for name, member in ffi.typeof("event_supplier").fields
        ]
        self.handle = ffi.new("event_supplier *", self._callbacks)

    def _guarded(self, method: Callable[..., None]) -> Callable[..., int]:
        def guarded(*arguments: Handle) -> int:
            *given, error = arguments
            try:
                if self.interruption is not None:
                    raise self.interruption
                method(*given)
            except BaseException as raised:
                if type(raised) not in STATUS_OF:
                    self.interruption = raised
                status = STATUS_OF.get(type(raised), STATUS_OF[InputError])
                if error:
                    message = str(raised).encode(errors="replace")[: len(error.message) - 1]
                    error.status, error.message = status, message
                return status
            return 0

        return guarded

    def _open(self, file: int, options: Handle, ticket: Handle) -> None:
        part = self._parts[file]
        if part.format is None:
            return
        selection = Selection(
            tuple(items(options.volumes, options.volume_count)),
            text(options.id_column) or None,
            options.max_rows,
            text(options.event_column) or None,
            text(options.rename) or None,
            text(options.units) or None,
        )
        reader = BlockReader(replace(part, place=options.event), self._spec, selection)
        self._files.append(_supplied(reader, self._spec, self._doubt))
        ticket[0] = len(self._files)

    def _next(self, ticket: int, block: Handle) -> None:
        block[0] = next(self._files[ticket - 1], {})

    def close(self) -> None:
        """Call it once the stream has stopped."""
        for file in self._files:
            file.close()
        self._callbacks.clear()
