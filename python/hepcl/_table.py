"""Defines Table, named columns whose rows are divided into events, and slices and joins tables."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ._arrays import Array, Columns, width_of
from ._errors import ArgumentError, InputError, printable
from ._foreign import ID_TYPES, take_apart
from ._names import SERIES, SeriesCounter, names_a_result, square_names, value_names, values_among
from ._numbers import of_one_type
from ._provenance import joined_attributes


def stacked(columns: Columns, name: str) -> Array | None:
    """Returns the columns name0, name1 and so on as one 2-D array, or None if there are none."""
    parts = [columns[value] for value in values_among(columns, name)]
    return np.column_stack(of_one_type(name, parts)) if parts else None


class Table:
    """Named numpy arrays, with their rows divided into events.

    `data` is any input that an algorithm takes. `table["phi"]` is a column, with the rows of all
    events, and `len(table)` counts those. `event`, `run` and `lumi` are repeated for each row.
    `event_column` names the column that numbers the events, as in `Algorithm.run`.

    Attributes:
        offsets: Event i has the rows from offsets[i] to before offsets[i + 1].
        counters: If the table is a result, the algorithm's cut flow, summed over the events.
        attributes: If it is a result, the attributes of its HDF5 file, such as `settings`.
    """

    offsets: Array
    counters: Mapping[str, int]
    attributes: Mapping[str, str]
    _columns: Columns
    _ids: dict[str, Array]  # those of event, run and lumi that are known, with a value an event

    def __init__(self, data: Any, *, event_column: str | None = None) -> None:
        if isinstance(data, Table) and event_column in (None, "none"):
            vars(self).update(vars(data))
        else:
            vars(self).update(vars(table_of(*take_apart(data, None, event_column))))

    @property
    def events(self) -> dict[str, Array]:
        """`event`, and `run` and `lumi` if known, with one value for each event."""
        return ids_between(self, 0, len(self.offsets) - 1)

    def event(self, place: int) -> "Table":
        """The event at that place, from 0, without a copy."""
        place = range(len(self.offsets) - 1)[place]
        return events_between(self, place, place + 1)

    def keys(self) -> list[str]:
        """The names of the columns, beginning with those of `events`."""
        return [*({"event": None} | self._ids), *self._columns]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __len__(self) -> int:
        return int(self.offsets[-1])

    def __getitem__(self, name: str) -> Array:
        if not isinstance(name, str):
            raise TypeError(f"a Table takes the name of a column, not {name!r}; see Table.event")
        found = self._columns.get(name)
        if found is None and (name == "event" or name in self._ids):
            found = np.repeat(self.events[name], np.diff(self.offsets))
        if found is None:
            found = spread(self).get(name)
        if found is None:
            found = _value_of_square(self._columns, name)
        if found is None:
            found = stacked(self._columns, name)
        if found is None:
            raise KeyError(f"there is no column {name}, only {', '.join(self)}")
        return found

    def __repr__(self) -> str:
        events = len(self.offsets) - 1
        return printable(
            f"<Table of {len(self)} rows in {events} event{'s' * (events != 1)}: {', '.join(self)}>"
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_columns": dict(self._columns)}

    def _as_in_files(self) -> Iterator[tuple[str, Array, Array | None]]:
        """Yields the columns of a CSV file in order: name, values, and for a list its offsets."""
        columns = spread(self)
        first, last = id_columns_in_files(self, columns)
        yield from ((name, self[name], None) for name in first)
        yield from _lists_flattened(columns)
        yield from ((name, self[name], None) for name in last)
        series = series_of(self)
        if series.any():
            yield SERIES, np.repeat(series, np.diff(self.offsets)), None

    def to_pandas(self) -> Any:
        """A pandas frame with the columns of a CSV file. A list of hits is an array in a cell."""
        import pandas

        def cells(values: Array, offsets: Array) -> Any:
            return pandas.Series(np.split(values, offsets[1:])[:-1], dtype=object)

        return pandas.DataFrame(
            {
                name: values if offsets is None else cells(values, offsets)
                for name, values, offsets in self._as_in_files()
            }
        )

    def to_arrow(self) -> Any:
        """An Arrow table with the columns of a CSV file."""
        import pyarrow

        lists = pyarrow.LargeListArray.from_arrays
        return pyarrow.table(
            {
                name: values if offsets is None else lists(offsets, values)
                for name, values, offsets in self._as_in_files()
            }
        )

    def to_awkward(self) -> Any:
        """An awkward array with a list of records for each event. `events` has their numbers."""
        import awkward

        fields = {
            name: values if offsets is None else awkward.unflatten(values, np.diff(offsets))
            for name, values, offsets in _lists_flattened(self._columns)
        }
        return awkward.unflatten(awkward.zip(fields, depth_limit=1), np.diff(self.offsets))


def table_of(columns: Columns, offsets: Array, ids: dict[str, Array]) -> Table:
    """Makes a Table without checks or copies. If `ids` lacks "event", events count from 0."""
    table = Table.__new__(Table)
    table._columns, table.offsets, table._ids = columns, offsets, ids
    table.counters, table.attributes = {}, {}
    return table


def ids_between(table: Table, first: int, end: int) -> dict[str, Array]:
    ids = {name: values[first:end] for name, values in table._ids.items()}
    return ids if "event" in ids else {"event": np.arange(first, end, dtype=np.uint64), **ids}


def id_columns_in_files(table: Table, columns: Columns) -> tuple[list[str], list[str]]:
    """Returns which of event, run and lumi a file has before the other columns, and which behind.

    In an algorithm's result, run and lumi come last; in any other table they follow event.
    """
    parts: list[str] = [name for name in ("run", "lumi") if name in table._ids]
    return (["event"], parts) if parts and names_a_result(columns) else (["event", *parts], [])


def series_of(table: Table) -> Array:
    """Returns each event's `event_series`, which tells apart equal numbers, runs and lumis."""
    ids = table.events
    if (ids["event"][1:] > ids["event"][:-1]).all():
        return np.zeros(len(ids["event"]), np.uint64)
    counter, series = SeriesCounter(), np.zeros(len(ids["event"]), np.uint64)
    # Events without rows do not appear in a frame or in CSV, so they must not start a series.
    shown = np.flatnonzero(np.diff(table.offsets))
    parts = (ids.get(name, series)[shown].tolist() for name in ID_TYPES)
    series[shown] = list(map(counter.next, *parts))
    return series


def _value_of_square(columns: Columns, name: str) -> Array | None:
    """Looks up a name such as slope12: row 1, column 2 of the 4 by 4 values of a column slope."""
    values, names = columns.get(name[:-2]), square_names(name[:-2])
    if values is None or values.shape[1:] != (len(names),) or name not in names:
        return None
    return values[:, names.index(name)]


def _lists_flattened(columns: Columns) -> Iterator[tuple[str, Array, Array | None]]:
    """Yields each column's name and values, and None.

    A list is stored as a wide column NAME and a column NAME_count. It is yielded as one column,
    with only the values that count, and with the offsets of its rows in place of None.
    """
    for name, values in columns.items():
        counts = columns.get(f"{name}_count")
        if counts is not None and values.ndim == 2:
            used = np.arange(values.shape[1]) < counts[:, None]
            yield name, values[used], np.r_[0, np.cumsum(counts, dtype=np.int64)]
        elif not (name.endswith("_count") and np.ndim(columns.get(name[:-6], 0)) == 2):
            yield name, values, None


def spread(table: Table) -> dict[str, Array]:
    """Returns the columns, with each wide one but a list split up, as amp is into amp0, amp1…"""
    columns = {}
    for name, values in table._columns.items():
        if values.ndim == 1 or f"{name}_count" in table._columns:
            columns[name] = values
        else:
            columns.update(zip(value_names(name, values.shape[1]), values.T, strict=True))
    return columns


def events_between(table: Table, first: int, end: int) -> Table:
    offsets = table.offsets[first : end + 1]
    rows = slice(offsets[0], offsets[-1])
    part = table_of(
        {name: values[rows] for name, values in table._columns.items()},
        offsets - offsets[0],
        ids_between(table, first, end),
    )
    part.attributes = table.attributes
    return part


def layout_of(table: Table) -> dict[str, int]:
    widths = {name: width_of(values) for name, values in table._columns.items()}
    return dict.fromkeys(table._ids, 1) | widths


def attributes_with(first: Table, attributes: Mapping[str, str], other: Table) -> dict[str, str]:
    """Returns the `attributes` of the tables joined so far, merged with those of `other`.

    Raises InputError if `other` differs from the first table in its columns or its settings.
    """
    differing = sorted({name for name, _ in layout_of(first).items() ^ layout_of(other).items()})
    joined, misfits = joined_attributes(attributes, other.attributes)
    if differing or misfits:
        names = ", ".join(differing + misfits)
        raise InputError(f"the tables cannot be joined, since they differ in {names}")
    return joined


def concat(tables: Iterable[Any]) -> Table:
    """The events of tables with equal columns and settings, one after another."""
    parts = [Table(table) for table in tables]
    if not parts:
        raise ArgumentError("there are no tables to join")
    first = parts[0]
    if len(parts) == 1:
        return first
    attributes = first.attributes
    for part in parts:
        attributes = attributes_with(first, attributes, part)
    counts = np.concatenate([np.diff(part.offsets) for part in parts])
    joined = table_of(
        {
            name: np.concatenate(of_one_type(name, [part._columns[name] for part in parts]))
            for name in first._columns
        },
        np.r_[0, np.cumsum(counts)],
        {
            name: np.concatenate([part._ids[name] for part in parts])
            for name in ID_TYPES
            if name in first._ids
        },
    )
    joined.attributes = attributes
    joined.counters = {
        name: sum(part.counters[name] for part in parts)
        for name in first.counters
        if all(name in part.counters for part in parts)
    }
    return joined
