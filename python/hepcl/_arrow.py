"""Finds the columns of Arrow's tables and streams, also within records, and reads such a stream."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ._entries import Chunk, Entries
from ._errors import InputError, imported
from ._numbers import arrow_storage

Route = tuple[str, ...]  # a column of the schema, and the fields of the records that lead on


def _innermost(kind: Any) -> Any:
    """The type within all lists, dictionaries and extensions."""
    while inner := getattr(kind, "storage_type", None) or getattr(kind, "value_type", None):
        kind = inner
    return kind


def _leaves(fields: Any, route: Route) -> Iterator[tuple[Route, Any]]:
    import pyarrow

    for field in fields:
        kind = _innermost(field.type)
        if pyarrow.types.is_struct(kind):
            yield from _leaves(kind, (*route, field.name))
        else:
            yield (*route, field.name), kind


def _member(column: Any, name: str) -> Any:
    """One field of a column of records, or of lists of them."""
    import pyarrow.compute

    column = arrow_storage(column)
    if not hasattr(column.type, "value_field"):
        return pyarrow.compute.struct_field(column, [name])
    counts = np.asarray(pyarrow.compute.list_value_length(column).fill_null(0))
    offsets = np.r_[0, np.cumsum(counts, dtype=np.int64)]
    return pyarrow.LargeListArray.from_arrays(offsets, _member(column.flatten(), name))


class ArrowEntries(Entries):
    """Names a field of a record as in hits.x, or just x if there is only one column of records."""

    def _find_columns(self, schema: Any) -> None:
        leaves = list(_leaves(schema, ()))
        records = {route[0] for route, _ in leaves if len(route) > 1}
        self.names = [".".join(route[len(route) > 1 :]) for route, _ in leaves]
        if len(records) > 1 or len(set(self.names)) < len(leaves):
            self.names = [".".join(route) for route, _ in leaves]
        self._leaves = dict(zip(self.names, leaves, strict=True))
        # pandas stores an index without a name under this one.
        self.listed = [name for name in self.names if not name.startswith("__index_level_")]

    def has_numbers(self, name: str) -> bool:
        from pyarrow import types

        kind = self._leaves[name][1]
        return bool(types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind))

    def _chunk(self, batch: Any, names: Sequence[str]) -> Chunk:
        chunk = {}
        for name in names:
            if self.names.count(name) > 1:
                raise InputError(f"two columns are named {name}")
            top, *fields = self._leaves[name][0]
            chunk[name] = arrow_storage(batch.column(top))
            for field in fields:
                chunk[name] = _member(chunk[name], field)
        return chunk

    def join(self, pieces: Sequence[Any]) -> Any:
        import pyarrow

        return pyarrow.chunked_array(pieces)


def arrow_reader(stream: Any) -> Any:
    return imported("pyarrow", "parquet").RecordBatchReader.from_stream(stream)


class StreamEntries(ArrowEntries):
    def __init__(self, reader: Any) -> None:
        self._reader = reader
        self._find_columns(self._reader.schema)
        self.count, self.note = None, {}

    def chunks(self, names: Sequence[str], entries: range | None) -> Iterator[Chunk]:
        is_empty = True
        for batch in filter(len, self._reader):
            is_empty = False
            yield self._chunk(batch, names)
        if is_empty:
            yield self._chunk(self._reader.schema.empty_table(), names)


class TableEntries(ArrowEntries):
    """Any table that offers the Arrow stream, such as a Polars frame. Nothing is copied."""

    def __init__(self, data: Any) -> None:
        self._table = imported("pyarrow", "parquet").table(data)
        self._find_columns(self._table.schema)

    def keys(self) -> Sequence[str]:
        return self.names

    def __getitem__(self, name: str) -> Any:
        return self._chunk(self._table, [name])[name]
