"""The short way for an event loop: describes one event of plain numpy arrays, without a Table."""

from typing import Any, NamedTuple

import numpy as np

from ._arrays import TYPES, Array, values_and_stride
from ._foreign import ID_TYPES
from ._inputs import InputSpec
from ._native import Handle, c_text, ffi
from ._table import Table

EVENT_ID_POINTER = ffi.typeof("hepcl_event_id *")


class OneEvent(NamedTuple):
    columns: list[tuple[Any, ...]]  # each has the members of a hepcl_column
    rows: int
    ids: dict[str, Array]
    c_id: Handle


def _scalar_ids(data: dict[Any, Any]) -> dict[str, Array] | None:
    ids = {}
    for name, dtype in ID_TYPES.items():
        if name in data:
            value = data[name]
            if not isinstance(value, int | np.integer) or not 0 <= value < 2**32:
                return None
            ids[name] = np.array((value,), dtype)
    return ids


def _c_id(ids: dict[str, Array]) -> Handle:
    event = ffi.new(EVENT_ID_POINTER)
    if "event" in ids:
        event.number = ids["event"].item()
    if "run" in ids:
        event.run, event.has_run = ids["run"].item(), True
    if "lumi" in ids:
        event.lumi, event.has_lumi = ids["lumi"].item(), True
    return event


class OneEventReader:
    """Recognises input that C can take as it is, for one declared table."""

    def __init__(self, spec: InputSpec) -> None:
        self._spec = spec
        # A value that does not fit must then be marked, which C's conversion would not do.
        needs_exact_types = "malformed" in spec.columns
        self._columns = [
            (
                name,
                c_text(name),
                1 + column.is_numbered,
                {column.dtype} if needs_exact_types else TYPES,
                column.is_required,
            )
            for name, column in spec.columns.items()
        ]

    def describe(self, data: Any) -> OneEvent | None:
        """None for input that needs more: a conversion, a warning or a message."""
        ids: dict[str, Array] | None
        if type(data) is np.ndarray and data.dtype.names and data.ndim == 1:
            data = {name: data[name] for name in data.dtype.names}
        if type(data) is dict:
            ids = {} if ID_TYPES.keys().isdisjoint(data) else _scalar_ids(data)
        elif type(data) is Table and len(data.offsets) == 2:
            data, ids = data._columns, data._ids
        else:
            return None
        if ids is None or not self._spec.has_only_our_names(tuple(data)):
            return None
        described, rows = [], -1
        for name, c_name, dimensions, types, is_required in self._columns:
            array = data.get(name)
            if array is None and not is_required:
                continue
            if (
                type(array) is not np.ndarray
                or array.ndim != dimensions
                or array.dtype not in types
            ):
                return None
            if -1 != rows != len(array):
                return None
            rows, width = len(array), array.shape[1] if dimensions == 2 else 1
            values, stride = (
                (ffi.from_buffer(array), 0)
                if array.flags.c_contiguous
                else values_and_stride(array)
            )
            described.append((c_name, TYPES[array.dtype], values, stride, width))
        return (
            OneEvent(described, rows, ids, _c_id(ids) if ids else ffi.NULL) if described else None
        )
