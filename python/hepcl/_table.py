"""Named columns whose rows are divided into events."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ._arrays import Array, Columns, width_of
from ._errors import ArgumentError, InputError
from ._foreign import DIGITS, ID_TYPES, take_apart


def value_names(name: str, width: int) -> list[str]:
    """What files call the values of a numbered column. Sixteen are a square."""
    return [f"{name}{i // 4}{i % 4}" if width == 16 else f"{name}{i}" for i in range(width)]


def stacked(columns: Columns, name: str) -> Array | None:
    """The columns name0, name1 and so on as one, or None if there are none."""
    present = {own for own in columns if own != name and own.rstrip(DIGITS) == name}
    names = value_names(name, len(present))
    for own in names:
        if own not in present:
            raise InputError(f"there is no column {own}, only {', '.join(sorted(present))}")
    return np.column_stack([columns[own] for own in names]) if names else None


class Table:
    """Named numpy arrays, with their rows divided into events.

    `data` is any input that an algorithm takes. `table["phi"]` is a column, with the rows of all
    events, and `len(table)` counts those. `event`, `run` and `lumi` are repeated for each row.

    Attributes:
        offsets: Event i has the rows from offsets[i] to before offsets[i + 1].
        counters: Of a result, the algorithm's cut flow, summed over the events.
        attributes: Of a result, the texts `algorithm` and `settings`, as in an HDF5 file.
    """

    offsets: Array
    counters: Mapping[str, int]
    attributes: Mapping[str, str]
    _columns: Columns
    _ids: dict[str, Array]

    def __init__(self, data: Any) -> None:
        if isinstance(data, Table):
            vars(self).update(vars(data))
        else:
            vars(self).update(vars(table_of(*take_apart(data, None))))

    @property
    def events(self) -> dict[str, Array]:
        """`event`, and `run` and `lumi` if known, with one value for each event."""
        return {"event": np.arange(len(self.offsets) - 1, dtype=np.uint64), **self._ids}

    def event(self, place: int) -> "Table":
        """The event at that place, from 0, without a copy."""
        place = range(len(self.offsets) - 1)[place]
        return events_between(self, place, place + 1)

    def keys(self) -> list[str]:
        """The names of the columns, beginning with those of `events`."""
        return [*self.events, *self._columns]

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __len__(self) -> int:
        return int(self.offsets[-1])

    def __getitem__(self, name: str) -> Array:
        if not isinstance(name, str):
            raise TypeError(f"a Table takes the name of a column, not {name!r}; see Table.event")
        found = self._columns.get(name)
        if found is None and name in self.events:
            found = np.repeat(self.events[name], np.diff(self.offsets))
        if found is None:
            found = spread(self).get(name)
        if found is None:
            found = stacked(self._columns, name)
        if found is None:
            raise KeyError(f"there is no column {name}, only {', '.join(self)}")
        return found

    def __repr__(self) -> str:
        events = len(self.offsets) - 1
        return (
            f"<Table of {len(self)} rows in {events} event{'s' * (events != 1)}: {', '.join(self)}>"
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_columns": dict(self._columns)}

    def _as_in_files(self) -> Iterator[tuple[str, Array, Array | None]]:
        """Each column's name and values, and for a list the offsets of its rows."""
        yield from ((name, self[name], None) for name in self.events)
        yield from _lists_flattened(spread(self))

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
    """Without "event" among the ids, the events count as numbered by their places."""
    table = Table.__new__(Table)
    table._columns, table.offsets, table._ids = columns, offsets, ids
    table.counters, table.attributes = {}, {}
    return table


def _lists_flattened(columns: Columns) -> Iterator[tuple[str, Array, Array | None]]:
    for name, values in columns.items():
        counts = columns.get(f"{name}_count")
        if counts is not None and values.ndim == 2:
            used = np.arange(values.shape[1]) < counts[:, None]
            yield name, values[used], np.r_[0, np.cumsum(counts, dtype=np.int64)]
        elif not (name.endswith("_count") and np.ndim(columns.get(name[:-6], 0)) == 2):
            yield name, values, None


def spread(table: Table) -> dict[str, Array]:
    """The columns, with one for each value of a numbered one."""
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
        {name: values[first:end] for name, values in table.events.items()},
    )
    part.attributes = table.attributes
    return part


def layout_of(table: Table) -> dict[str, int]:
    widths = {name: width_of(values) for name, values in table._columns.items()}
    return dict.fromkeys(table._ids, 1) | widths


def check_alike(first: Table, other: Table) -> None:
    ours, theirs = layout_of(first), layout_of(other)
    differing = sorted({name for name, _ in ours.items() ^ theirs.items()})
    differing += [
        name
        for name in sorted({*first.attributes, *other.attributes})
        if first.attributes.get(name) != other.attributes.get(name)
    ]
    if differing:
        raise InputError(
            f"the tables cannot be joined, since they differ in {', '.join(differing)}"
        )


def concat(tables: Iterable[Any]) -> Table:
    """The events of tables with equal columns and attributes, one after another."""
    parts = [Table(each) for each in tables]
    if not parts:
        raise ArgumentError("there are no tables to join")
    first = parts[0]
    if len(parts) == 1:
        return first
    for part in parts:
        check_alike(first, part)
    counts = np.concatenate([np.diff(part.offsets) for part in parts])
    joined = table_of(
        {name: np.concatenate([part._columns[name] for part in parts]) for name in first._columns},
        np.r_[0, np.cumsum(counts)],
        {
            name: np.concatenate([part._ids[name] for part in parts])
            for name in ID_TYPES
            if name in first._ids
        },
    )
    joined.attributes = first.attributes
    joined.counters = {
        name: sum(part.counters[name] for part in parts)
        for name in first.counters
        if all(name in part.counters for part in parts)
    }
    return joined
