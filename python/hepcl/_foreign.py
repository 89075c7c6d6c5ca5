"""Takes dicts, frames, Arrow tables and awkward arrays apart, into flat columns and events."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ._arrays import TYPES, Array
from ._arrow import TableEntries
from ._errors import ArgumentError, InputError
from ._names import (
    DOUBTFUL,
    SERIES,
    EventColumn,
    doubt_about_events,
    event_columns,
    renamed,
    width_of_list,
)
from ._numbers import adopted, arrow_storage, as_array, exactly, library_of, numbers, of_one_type
from ._paths import is_arrow_stream

ID_TYPES: dict[str, np.dtype[Any]] = {
    "event": np.dtype(np.uint64),
    "run": np.dtype(np.uint32),
    "lumi": np.dtype(np.uint32),
}
ROLE_TYPES = ID_TYPES | {SERIES: np.dtype(np.uint64), DOUBTFUL: np.dtype(np.uint64)}
# What pandas calls the keys that pandas.concat was given for its parts.
UNNAMED_LEVEL = "level_0"


def list_widths(names: Iterable[str]) -> dict[str, int]:
    """Without a declaration, only this column may have lists of varying length in its rows."""
    names = tuple(names)
    return {"hits": width_of_list(names, "hits")} if "hits" in names else {}


def _is_arrow_table(data: Any) -> bool:
    """pandas and awkward may offer Arrow's stream too, but would lose an index or be copied."""
    is_offered = hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__")
    return is_offered and library_of(data) in ("", "pyarrow") and not hasattr(data, "keys")


def held_in_memory(data: Any) -> Any:
    """Data that can be read more than once, which an Arrow stream cannot."""
    return TableEntries(data) if is_arrow_stream(data) else data


def _keys_of(data: Any) -> list[Any]:
    library = "" if isinstance(data, Mapping) else library_of(data)
    if library == "awkward" and data.fields:
        return list(data.fields)
    if library == "numpy" and data.dtype.names:
        return list(data.dtype.names)
    if library == "dask":
        raise ArgumentError("this is a Dask collection; give it to hepcl.dask.run")
    if hasattr(data, "keys"):
        return list(data.keys())
    raise ArgumentError(
        f"{type(data).__name__} has no named columns; give a dict of arrays, a frame, "
        "an Arrow table or an awkward array of records"
    )


class NamedColumns(Mapping[str, Any]):
    """The columns of any table, each fetched only when it is used. A frame's index has some too."""

    def __init__(self, data: Any, rename: str | None = None) -> None:
        if type(data) is not dict and _is_arrow_table(data):
            data = TableEntries(data)
        self._data = data
        self._keys: dict[str, Any] = {}
        self._repeated: set[str] = set()
        for key in _keys_of(data):
            if str(key) in self._keys:
                self._repeated.add(str(key))
            self._keys[str(key)] = key
        self.levels: dict[str, int] = {}
        names = list(data.index.names) if library_of(data) == "pandas" else []
        if len(names) > 1 and names[0] is None:
            names[0] = UNNAMED_LEVEL
        for level, name in enumerate(names):
            if name is not None and str(name) not in self._keys:
                self.levels[str(name)] = level
        if rename is not None:
            pairs = renamed(tuple(self), rename).items()
            self._repeated = {ours for ours, theirs in pairs if theirs in self._repeated}
            self._keys = {
                ours: self._keys[theirs] for ours, theirs in pairs if theirs in self._keys
            }
            self.levels = {
                ours: self.levels[theirs] for ours, theirs in pairs if theirs in self.levels
            }

    def __getitem__(self, name: str) -> Any:
        if name in self._repeated:
            raise InputError(f"two columns are named {name}")
        if name in self.levels:
            return self._data.index.get_level_values(self.levels[name])
        return adopted(name, self._data[self._keys[name]])

    def __iter__(self) -> Iterator[str]:
        return iter([*self._keys, *self.levels])

    def __len__(self) -> int:
        return len(self._keys) + len(self.levels)

    def event_columns(
        self, chosen: str | None, in_use: frozenset[str] = frozenset()
    ) -> dict[str, EventColumn]:
        """As the function of this name. The unnamed first level of an index is doubtful too."""
        roles = dict(event_columns(tuple(self), chosen, in_use))
        if UNNAMED_LEVEL in self.levels and chosen is None and "event" not in roles:
            roles.setdefault(DOUBTFUL, EventColumn(UNNAMED_LEVEL, True))
        return roles


def _unnest(name: str, column: Any) -> tuple[Array, Any] | None:
    """If the entries are lists: their lengths, and all their values one after another."""
    if type(column) is np.ndarray and column.dtype in TYPES:
        return None
    library = library_of(column)
    if library == "awkward":
        import awkward

        if column.ndim == 1:
            return None
        return np.asarray(awkward.fill_none(awkward.num(column), 0)), awkward.flatten(column)
    if library == "pyarrow":
        import pyarrow.compute

        lists = arrow_storage(column)
        if not hasattr(lists.type, "value_field"):
            return None
        return np.asarray(pyarrow.compute.list_value_length(lists).fill_null(0)), lists.flatten()
    if library == "pandas":
        column = np.asarray(column)
    is_nested = isinstance(column, list | tuple) or getattr(column, "dtype", None) == "O"
    is_scalar = getattr(column, "ndim", 1) == 0
    if not is_nested or is_scalar or not len(column) or not np.ndim(adopted(name, column[0])):
        return None
    parts = [part if type(part) is np.ndarray else as_array(name, part) for part in column]
    filled = [part for part in parts if len(part)] or parts
    return np.array([len(part) for part in parts]), np.concatenate(of_one_type(name, filled))


def _pad(name: str, counts: Array, values: Array, width: int | None) -> dict[str, Array]:
    """Makes a wide column of lists. Without a width, they must be equally long."""
    if width is None:
        if len(counts) and counts.min() != counts.max():
            raise InputError(
                f"column {name} has from {counts.min()} to {counts.max()} values in a row"
            )
        return {name: values.reshape(len(counts), counts[0] if len(counts) else 1)}
    if counts.max(initial=0) > width:
        raise InputError(f"column {name} has a list of {counts.max()}, past the limit of {width}")
    padded = np.zeros((len(counts), width), values.dtype)
    padded[np.arange(width) < counts[:, None]] = values
    return {name: padded, f"{name}_count": counts.astype(np.uint8)}


def starts_of(ids: Iterable[Array]) -> Array:
    """The rows at which any of the columns takes a new value, and the first."""
    changes = [np.r_[len(values) > 0, values[1:] != values[:-1]] for values in ids]
    return np.flatnonzero(np.logical_or.reduce(changes))


def check_one_value_an_event(name: str, values: Array, offsets: Array) -> None:
    """Refuses a second value within an event, in a column that might be the true event number."""
    within = np.setdiff1d(starts_of([values]), offsets)
    if len(within):
        raise doubt_about_events(name, int(within[0]))


def event_comes_back(ids: Mapping[str, int], row: int) -> InputError:
    named = ", ".join(f"{name} {value}" for name, value in ids.items())
    return InputError(
        f"row {row}: {named} comes back after other events; "
        "sort the rows by event, with a stable sort"
    )


def _split_events(ids: dict[str, Array]) -> tuple[Array, dict[str, Array]]:
    starts = starts_of(ids.values())
    ids = {name: values[starts] for name, values in ids.items()}
    seen = set()
    for place, key in enumerate(zip(*(values.tolist() for values in ids.values()), strict=True)):
        if key in seen:
            raise event_comes_back(dict(zip(ids, key, strict=True)), starts[place])
        seen.add(key)
    return starts, ids


def _id_of_events(name: str, column: Any, offsets: Array) -> Array:
    """Gives one value for each event, even if awkward.zip has repeated it in each row."""
    nested = _unnest(name, column)
    if nested is None:
        return numbers(name, column)
    values, counts = numbers(name, nested[1]), np.diff(offsets)
    # podio has the ids in a collection of one header.
    if (nested[0] == 1).all():
        return values
    if not len(values):
        values = np.zeros(1)
    # An event without rows has no value left, and takes its neighbour's.
    firsts: Array = values[np.minimum(offsets[:-1], len(values) - 1)]
    if not np.array_equal(nested[0], counts) or (np.repeat(firsts, counts) != values).any():
        raise InputError(f"column {name} needs one value for each event")
    return firsts


def _rows_of_events(name: str, column: Any, lists: Mapping[str, int]) -> tuple[Array, Any] | None:
    """As `_unnest`, but None too if the column is one of the `lists` and has only that depth."""
    nested = _unnest(name, column)
    return None if nested is None or name in lists and _unnest(name, nested[1]) is None else nested


def _fixed_width(column: Any) -> int | None:
    """That of lists whose type says that they are equally long."""
    library = library_of(column)
    if library == "awkward":
        return getattr(column.type.content, "size", None)
    return getattr(arrow_storage(column).type, "list_size", None) if library == "pyarrow" else None


def lists_of_rows(columns: Mapping[str, Any], lists: Mapping[str, int]) -> dict[str, Array]:
    """The lengths of the lists in each column that could have a list of rows for each event."""
    nested = {name: _rows_of_events(name, column, lists) for name, column in columns.items()}
    return {name: found[0] for name, found in nested.items() if found}


def _offsets_of_jagged(columns: dict[str, Any], lists: Mapping[str, int]) -> Array | None:
    """If every column has a list for each event, flattens them in place and gives the offsets."""
    flattened, counts = {}, None
    for name, column in columns.items():
        nested = _rows_of_events(name, column, lists)
        if nested is None:
            return None
        if counts is not None and not np.array_equal(counts, nested[0]):
            first = next(iter(columns))
            raise InputError(f"columns {first} and {name} differ in the rows of an event")
        counts, flattened[name] = nested
    columns.update(flattened)
    return None if counts is None else np.r_[0, np.cumsum(counts, dtype=np.int64)]


def flat_columns(
    given: Mapping[str, Any], lists: Mapping[str, int] | None = None
) -> tuple[dict[str, Array], int]:
    """The columns as arrays, and their number of rows. `lists` has the width of each list."""
    columns, lists = {}, list_widths(given) if lists is None else lists
    for name, column in given.items():
        nested = _unnest(name, column)
        if nested is None:
            columns[name] = numbers(name, column)
            continue
        counts, values, width = nested[0], numbers(name, nested[1]), _fixed_width(column)
        # A list that is filled up has its own count.
        is_padded = name not in lists or f"{name}_count" in given
        if width and is_padded and len(values) == width * len(counts):
            columns[name] = values.reshape(len(counts), width)
        else:
            columns.update(_pad(name, counts, values, lists.get(name)))
    lengths = {name: len(array) if array.ndim else None for name, array in columns.items()}
    distinct = set(lengths.values())
    if len(distinct) > 1 or None in distinct:
        listing = ", ".join(f"{name} {'none' if n is None else n}" for name, n in lengths.items())
        raise InputError(f"the columns differ in their rows: {listing}")
    return columns, next(iter(distinct), 0) or 0


def _values_in_role(role: str, name: str, column: Any, offsets: Array | None, rows: int) -> Array:
    """A single number, or one for each row, or with offsets one for each event."""
    values = numbers(name, column) if offsets is None else _id_of_events(name, column, offsets)
    expected = rows if offsets is None else len(offsets) - 1
    if values.shape not in ((), (expected,)):
        raise InputError(f"column {name} has {values.size} values, not {expected}")
    return exactly(name, values, ROLE_TYPES[role])


def take_apart(
    data: Any,
    wanted: frozenset[str] | None,
    event_column: str | None = None,
    lists: Mapping[str, int] | None = None,
) -> tuple[dict[str, Array], Array, dict[str, Array]]:
    """The wanted columns, the offsets of the events, and their numbers and runs if given.

    `wanted` has exact names, or is None for all columns. No other column is touched.
    """
    named = data if isinstance(data, NamedColumns) else NamedColumns(data)
    roles = named.event_columns(event_column, wanted or frozenset())
    placing = {column.name for role, column in roles.items() if role != DOUBTFUL}
    given = {
        name: named[name]
        for name in named
        if (name not in placing and name not in named.levels if wanted is None else name in wanted)
    }
    lists = list_widths(given) if lists is None else lists
    offsets = _offsets_of_jagged(given, lists)
    columns, rows = flat_columns(given, lists)
    ids = {}
    for role, (name, is_guess) in roles.items() if columns else ():
        try:
            ids[role] = _values_in_role(role, name, named[name], offsets, rows)
        except InputError:
            # A column is ordinary data if its role was a guess, or if the lists already give
            # the events and its name is not ours.
            if not (is_guess or offsets is not None and name not in ID_TYPES):
                raise
            if wanted is None and name not in columns and name not in named.levels:
                nested = None if offsets is None else _unnest(name, named[name])
                values = nested[1] if nested else named[name]
                if offsets is not None and (not nested or (nested[0] == 1).all()):
                    values = np.repeat(numbers(name, values), np.diff(offsets))
                columns, _ = flat_columns(columns | {name: values})
    doubtful = ids.pop(DOUBTFUL, None)
    if offsets is None:
        by_row = {role: values for role, values in ids.items() if values.ndim}
        starts, by_event = _split_events(by_row) if by_row else (np.zeros(1, np.int64), {})
        offsets = np.append(starts, rows)
        ids.update(by_event)
        if doubtful is not None and doubtful.ndim:
            check_one_value_an_event(roles[DOUBTFUL].name, doubtful, offsets)
    events = len(offsets) - 1
    return columns, offsets, {name: np.full(events, ids[name]) for name in ID_TYPES if name in ids}
