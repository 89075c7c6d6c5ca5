"""Defines Table, named columns whose rows are divided into events, and slices and joins tables."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, overload

import numpy as np

from ._arrays import Array, Columns, width_of
from ._errors import ArgumentError, InputError, printable
from ._foreign import ID_TYPES, take_apart
from ._names import SERIES, SeriesCounter, names_a_result, square_names, value_names, values_among
from ._numbers import as_array, exactly, library_of, numbers, of_one_type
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

    `table[mask]` has the rows whose boolean is true, and all events. `table[2:5]` has those events,
    and `table[["phi", "theta"]]` those columns. `table["pt"] = values` sets a column, and `del`
    removes one. pandas, Polars and Arrow take a Table as it is.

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

    def event(self, place: Any) -> "Table":
        """The event at that place, from 0, or those of a slice, a list of places or a mask.

        One event, or a slice of adjacent ones, is no copy.
        """
        places = range(len(self.offsets) - 1)
        if isinstance(place, slice):
            places = places[place]
            if places.step == 1:
                return events_between(self, places.start, places.start + len(places))
        elif np.ndim(place) == 0:
            return events_between(self, places[place], places[place] + 1)
        chosen = np.asarray(places if isinstance(place, slice) else place)
        return _events_at(self, np.arange(len(self.offsets) - 1)[chosen if chosen.size else []])

    def keys(self) -> list[str]:
        """The names of the columns, beginning with those of `events`."""
        return [*({"event": None} | self._ids), *self._columns]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __len__(self) -> int:
        return int(self.offsets[-1])

    @overload
    def __getitem__(self, key: str) -> Array: ...

    @overload
    def __getitem__(self, key: slice | Array | list[str] | list[bool]) -> "Table": ...

    def __getitem__(self, key: Any) -> "Array | Table":
        if isinstance(key, str):
            return self._column(key)
        if isinstance(key, slice):
            return self.event(key)
        if isinstance(key, list) and key and all(isinstance(name, str) for name in key):
            return _with_columns(self, key)
        mask = _by_row(self, "of the mask", key)
        if mask.dtype != bool and mask.size or mask.ndim != 1:
            raise TypeError(
                "a Table takes the names of columns, a slice of events, or a boolean for each "
                f"row, not {mask.dtype} of the shape {mask.shape}; see Table.event"
            )
        if len(mask) != len(self):
            raise ArgumentError(f"the mask has {len(mask)} values, and the table {len(self)} rows")
        rows = np.flatnonzero(mask)
        return _rows_at(self, rows, np.searchsorted(rows, self.offsets), self._ids)

    def __setitem__(self, name: str, values: Any) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a column's name is a string, not {type(name).__name__}")
        array = _by_row(self, name, values)
        # Other tables may share the two dicts, so these are replaced.
        if name in ID_TYPES:
            self._ids = self._ids | {name: _by_event(self, name, numbers(name, array))}
            return
        if name not in self._columns and name in spread(self):
            raise ArgumentError(f"{name} is part of a wide column; change it with [...] = values")
        array = array if array.dtype == bool and array.ndim <= 2 else numbers(name, array)
        if array.ndim and len(array) != len(self):
            raise ArgumentError(f"column {name} has {len(array)} rows, and the table {len(self)}")
        self._columns = {**self._columns, name: array if array.ndim else np.full(len(self), array)}

    def __delitem__(self, name: str) -> None:
        if name not in self._columns:
            raise KeyError(f"{name} is none of the columns {', '.join(self._columns)}")
        gone = {name, *_count_of(self._columns, name)}
        self._columns = {kept: self._columns[kept] for kept in self._columns if kept not in gone}

    def _column(self, name: str) -> Array:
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
        size = f"{len(self)} rows in {events} event{'s' * (events != 1)}"
        names_hits = events > 1 and not {"bottom", "hits_count"}.isdisjoint(self._columns)
        hint = "; hits are named within their event, see hepcl.hits_of" * names_hits
        return printable(f"<Table of {size}: {', '.join(self)}{hint}>")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_columns": dict(self._columns)}

    def _as_in_files(self) -> Iterator[tuple[str, Array, Array | None]]:
        """Yields the columns of a CSV file in order: name, values, and for a list its offsets."""
        columns = spread(self)
        first, last = id_columns_in_files(self, columns)
        yield from ((name, self[name], None) for name in first)
        yield from lists_flattened(columns)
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

    # pandas.DataFrame has no protocol for tables. It would make a frame of the names that __iter__
    # gives, and it refuses a dict with wide columns. It does copy another frame, by its `_mgr`, so
    # a Table passes for a frame there, and only there.
    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        frame = getattr(sys.modules.get("pandas"), "DataFrame", None)
        is_asked_by_pandas = frame and sys._getframe(1).f_code is frame.__init__.__code__
        return frame if is_asked_by_pandas else type(self)

    @property
    def _mgr(self) -> Any:
        return self.to_pandas()._mgr

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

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
            for name, values, offsets in lists_flattened(self._columns)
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


def lists_flattened(columns: Columns) -> Iterator[tuple[str, Array, Array | None]]:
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


def _rows_at(table: Table, rows: Array, offsets: Array, ids: dict[str, Array]) -> Table:
    part = table_of({name: values[rows] for name, values in table._columns.items()}, offsets, ids)
    part.attributes = table.attributes
    return part


def _events_at(table: Table, places: Array) -> Table:
    counts = np.diff(table.offsets)[places]
    offsets = np.r_[0, np.cumsum(counts)]
    rows = np.arange(offsets[-1]) + np.repeat(table.offsets[places] - offsets[:-1], counts)
    return _rows_at(table, rows, offsets, {name: ids[places] for name, ids in table.events.items()})


def _count_of(columns: Columns, name: str) -> list[str]:
    """The name of the column that counts a list's values; none if the column is no list."""
    is_list = f"{name}_count" in columns and np.ndim(columns.get(name, 0)) == 2
    return [f"{name}_count"] * is_list


def _with_columns(table: Table, names: list[str]) -> Table:
    kept = [
        kept
        for name in names
        if name != "event" and name not in table._ids
        for kept in (name, *_count_of(table._columns, name))
    ]
    part = Table(table)
    part._columns = {name: table[name] for name in kept}
    return part


def _by_row(table: Table, name: str, values: Any) -> Array:
    """The values as an array. Those of an awkward array may come in a list for each event."""
    if library_of(values) == "awkward" and values.ndim > 1:
        import awkward

        if not np.array_equal(awkward.num(values), np.diff(table.offsets)):
            raise ArgumentError(f"the lists {name} differ from the table in the rows of an event")
        values = awkward.flatten(values)
    return as_array(name, values)


def _by_event(table: Table, name: str, values: Array) -> Array:
    """One of event, run and lumi, from a single number or from one for each row."""
    values, counts = exactly(name, values, ID_TYPES[name]), np.diff(table.offsets)
    if not values.ndim:
        return np.full(len(counts), values)
    if values.shape == (len(table),) and counts.all():
        firsts: Array = values[table.offsets[:-1]]
        if np.array_equal(np.repeat(firsts, counts), values):
            return firsts
    raise ArgumentError(
        f"{name} takes a single number, or, if every event has rows, one for each row that is "
        "the same within an event"
    )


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
