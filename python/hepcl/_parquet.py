"""Parquet files, through pyarrow."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO

from ._arrays import Array
from ._arrow import ArrowEntries
from ._entries import CHUNK_VALUES, Chunk, note_from
from ._errors import InputError, imported
from ._paths import FilePart
from ._table import lists_flattened

NOTE_KEY = b"hepcl"
# With a buffer, pyarrow reads a large row group a page at a time.
BUFFER_BYTES = 1 << 20


class ParquetEntries(ArrowEntries):
    def __init__(self, source: BinaryIO) -> None:
        parquet = imported("pyarrow.parquet", "parquet")
        try:
            self._file = parquet.ParquetFile(source, buffer_size=BUFFER_BYTES, pre_buffer=False)
        except ValueError as error:
            raise InputError(f"not a whole Parquet file: {error}") from None
        about = self._file.metadata
        self._groups = [about.row_group(i) for i in range(about.num_row_groups)]
        self._find_columns(self._file.schema_arrow)
        self.count = about.num_rows
        self.largest_group = max((group.num_rows for group in self._groups), default=0)
        self.note = note_from((about.metadata or {}).get(NOTE_KEY), about.num_rows)

    def _batches(self, columns: list[str], wanted: range) -> Iterator[Any]:
        end = 0
        for index, group in enumerate(self._groups):
            first, end = end, end + group.num_rows
            if max(first, wanted.start) >= min(end, wanted.stop):
                continue
            values = max(group.column(i).num_values for i in range(group.num_columns))
            size = max(CHUNK_VALUES * group.num_rows // max(values, 1), 1)
            for batch in self._file.iter_batches(size, [index], columns, use_threads=False):
                if first + len(batch) > wanted.start:
                    yield batch[max(wanted.start - first, 0) : wanted.stop - first]
                first += len(batch)
                if first >= wanted.stop:
                    return

    def chunks(self, names: Sequence[str], entries: range | None) -> Iterator[Chunk]:
        wanted = range(self.count or 0) if entries is None else entries
        if not wanted:
            yield self._chunk(self._file.schema_arrow.empty_table(), names)
        columns = list(dict.fromkeys(self._leaves[name][0][0] for name in names))
        for batch in self._batches(columns, wanted):
            yield self._chunk(batch, names)


class ParquetOutput:
    """Each call of `add` makes a row group."""

    def __init__(self, part: FilePart, temporary: str) -> None:
        self._parquet = imported("pyarrow.parquet", "parquet")
        self._sink = open(temporary, "wb")  # noqa: SIM115
        self._writer: Any = None

    def add(
        self, ids: Mapping[str, Array], rows: Mapping[str, Array], offsets: Array | None
    ) -> None:
        """With `offsets` an entry is an event, and has the `ids`. Else `rows` has all columns."""
        import pyarrow

        def lists(starts: Array, values: Any) -> Any:
            return pyarrow.ListArray.from_arrays(pyarrow.array(starts, pyarrow.int32()), values)

        columns: dict[str, Any] = dict(ids)
        for name, values, starts in lists_flattened(rows):
            if starts is not None:
                column = lists(starts, values)
            elif values.ndim == 2:
                column = pyarrow.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])
            else:
                column = pyarrow.array(values)
            columns[name] = column if offsets is None else lists(offsets, column)
        table = pyarrow.table(columns)
        if self._writer is None:
            self._writer = self._parquet.ParquetWriter(self._sink, table.schema)
        self._writer.write_table(table)

    def finish(self, note: Mapping[str, Any]) -> None:
        self._writer.add_key_value_metadata({NOTE_KEY: json.dumps(note)})
        self.close()

    def close(self) -> None:
        with self._sink:
            if self._writer is not None:
                self._writer.close()
