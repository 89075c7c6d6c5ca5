"""numpy's arrays as the C library's tables, and back, without copies."""

import os
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from ._native import Handle, c_text, ffi, lib, listed, make, text

Array = npt.NDArray[Any]
Columns = Mapping[str, Array]

DTYPES: dict[int, np.dtype[Any]] = {
    getattr(lib, f"HEPCL_{kind.upper()}{bits}"): np.dtype(f"{kind}{bits // 8}")
    for kind, sizes in {"f": (32, 64), "u": (8, 16, 32, 64), "i": (32, 64)}.items()
    for bits in sizes
}
TYPES = {dtype: code for code, dtype in DTYPES.items()}


class ColumnSpec(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    width: int
    is_required: bool
    is_numbered: bool
    names_rows: bool


def column_specs(spec: Handle) -> dict[str, ColumnSpec]:
    """The columns in use, of a table's or a record's declaration."""
    columns = (
        ColumnSpec(
            text(declared.name),
            DTYPES[declared.type],
            declared.width,
            declared.presence == lib.HEPCL_REQUIRED,
            declared.numbered,
            declared.names_input_row,
        )
        for declared in (spec.columns[i] for i in range(spec.column_count))
        if declared.presence != lib.HEPCL_UNUSED
    )
    return {column.name: column for column in columns}


def width_of(array: Array) -> int:
    return 1 if array.ndim == 1 else int(array.shape[1])


def values_and_stride(array: Array) -> tuple[Handle, int]:
    """Rows that lie apart, as the members of a structured array do, are left for C to pack."""
    width = width_of(array)
    is_row_packed = width == 1 or array.strides[1] == array.itemsize
    if is_row_packed and array.strides[0] > width * array.itemsize:
        return ffi.gc(ffi.cast("char *", array.ctypes.data), lambda _: array), array.strides[0]
    return ffi.from_buffer(np.ascontiguousarray(array)), 0


def _describe(name: str, array: Array) -> tuple[object, ...]:
    """The fields of a hepcl_column."""
    if array.dtype.kind == "b":
        array = array.view(np.uint8)
    return c_text(name), TYPES[array.dtype], *values_and_stride(array), width_of(array)


def view(columns: Columns, rows: int) -> Handle:
    described = [_describe(name, array) for name, array in columns.items()]

    def release(table: Handle) -> None:
        lib.hepcl_table_release(table)
        described.clear()

    return make("hepcl_table", release, lib.hepcl_table_view, described, len(described), rows)


class NativeColumns(Columns):
    """The columns of a C table. Each becomes an array when it is first used, through `adapt`."""

    def __init__(
        self, table: Handle, owner: Handle, adapt: Callable[[str, Array], Array] | None = None
    ) -> None:
        self.rows: int = lib.hepcl_table_rows(table)
        self._table, self._owner, self._adapt = table, owner, adapt
        self._arrays: dict[str, Array] = {}

    def __getitem__(self, name: str) -> Array:
        if name in self._arrays:
            return self._arrays[name]
        column = lib.hepcl_table_find(self._table, os.fsencode(name))
        if not column:
            raise KeyError(name)
        owner = self._owner
        memory = ffi.buffer(ffi.gc(column.data, lambda _: owner), self.rows * column.stride)
        shape = (self.rows, column.width) if column.width > 1 else (self.rows,)
        array: Array = np.ndarray(shape, DTYPES[column.type], memory)
        return self._arrays.setdefault(name, self._adapt(name, array) if self._adapt else array)

    def __iter__(self) -> Iterator[str]:
        return (text(column.name) for column in listed(lib.hepcl_table_column, self._table))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def payload_columns(payload: Handle) -> dict[str, Array]:
    """Copies, since a payload may not change."""
    columns = NativeColumns(lib.hepcl_payload_table(payload), payload)
    return {name: array.copy() for name, array in columns.items()}
