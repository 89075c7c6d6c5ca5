"""Takes dicts, frames, Arrow tables and awkward arrays apart, into flat columns and events."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

import numpy as np

from ._arrays import TYPES, Array
from ._errors import ArgumentError, InputError

ID_NAMES = {
    "event": "event",
    "event_id": "event",
    "run": "run",
    "lumi": "lumi",
    "luminosityBlock": "lumi",
}
ID_TYPES: dict[str, np.dtype[Any]] = {
    "event": np.dtype(np.uint64),
    "run": np.dtype(np.uint32),
    "lumi": np.dtype(np.uint32),
}
LIST_WIDTHS = {"hits": 17}
DIGITS = "0123456789"


def library_of(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def names_of(data: Any) -> list[Any]:
    library = "" if isinstance(data, Mapping) else library_of(data)
    if library == "awkward" and data.fields:
        return list(data.fields)
    if library == "pyarrow" and hasattr(data, "column_names"):
        return list(data.column_names)
    if library == "numpy" and data.dtype.names:
        return list(data.dtype.names)
    if library == "dask":
        raise ArgumentError("this is a Dask collection; give it to hepcl.dask.run")
    if hasattr(data, "keys"):
        return list(data.keys())
    raise ArgumentError(
        f"{type(data).__name__} has no named columns; give a dict of arrays, a pandas frame, "
        "an Arrow table or an awkward array of records"
    )


def _unnest(column: Any) -> tuple[Array, Any] | None:
    """If the entries are lists: their lengths, and all their values one after another."""
    library = library_of(column)
    if library == "awkward":
        import awkward

        if column.ndim == 1:
            return None
        return np.asarray(awkward.fill_none(awkward.num(column), 0)), awkward.flatten(column)
    if library == "pyarrow":
        joined = column.combine_chunks() if hasattr(column, "chunks") else column
        if not hasattr(joined, "value_lengths"):
            return None
        return np.asarray(joined.value_lengths().fill_null(0)), joined.flatten()
    if library == "pandas":
        column = np.asarray(column)
    is_nested = isinstance(column, list | tuple) or getattr(column, "dtype", None) == "O"
    if not (is_nested and len(column) and np.ndim(column[0])):
        return None
    parts = [np.asarray(part) for part in column]
    filled = [part for part in parts if len(part)] or parts
    return np.array([len(part) for part in parts]), np.concatenate(filled)


def _pad(name: str, counts: Array, values: Array) -> dict[str, Array]:
    """A column with a list in each row."""
    width = LIST_WIDTHS.get(name)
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


def _numbers(name: str, column: Any) -> Array:
    """An array of a type that the library knows, with NaN for what is missing."""
    if type(column) is np.ndarray and column.dtype in TYPES and column.ndim <= 2:
        return column
    array: Array = column.to_numpy() if library_of(column) == "awkward" else np.asanyarray(column)
    if np.ma.is_masked(array):
        array = np.ma.filled(array.astype(np.float64), np.nan)
    array = np.asarray(array)
    if array.dtype.kind == "O" and not any(isinstance(value, str) for value in array.flat):
        known = [value if np.isscalar(value) else np.nan for value in array.flat]
        array = np.array(known).reshape(array.shape)
    if array.dtype.kind not in "biuf" or array.ndim > 2:
        raise InputError(f"column {name} is not of numbers, or has more than two dimensions")
    dtype = array.dtype.newbyteorder("=")
    if dtype not in TYPES:
        dtype = np.dtype({"b": np.uint8, "i": np.int32, "f": np.float64}[dtype.kind])
    return array.astype(dtype, copy=False)


def cast(array: Array, dtype: np.dtype[Any]) -> tuple[Array, Array]:
    """The array in that type, and where a whole number was lost."""
    with np.errstate(invalid="ignore", over="ignore"):
        converted = array.astype(dtype, copy=False)
    if converted is array or dtype.kind == "f":
        return converted, np.zeros(array.shape, bool)
    return converted, (converted != array) | ((converted < 0) != (array < 0))


def exactly(name: str, array: Array, dtype: np.dtype[Any]) -> Array:
    converted, lost = cast(array, dtype)
    if lost.any():
        place = tuple(np.argwhere(np.atleast_1d(lost))[0])
        value = np.atleast_1d(array)[place]
        raise InputError(f"column {name}, row {place[0]}: {value} does not fit {dtype}")
    return converted


def starts_of(ids: Iterable[Array]) -> Array:
    """The rows at which any of the columns takes a new value, and the first."""
    changes = [np.r_[len(own) > 0, own[1:] != own[:-1]] for own in ids]
    return np.flatnonzero(np.logical_or.reduce(changes))


def _split_events(ids: dict[str, Array]) -> tuple[Array, dict[str, Array]]:
    starts = starts_of(ids.values())
    ids = {name: own[starts] for name, own in ids.items()}
    seen = set()
    for place, key in enumerate(zip(*(own.tolist() for own in ids.values()), strict=True)):
        if key in seen:
            named = ", ".join(f"{name} {own[place]}" for name, own in ids.items())
            raise InputError(
                f"row {starts[place]}: {named} comes back after other events; "
                "sort the rows by event, with a stable sort"
            )
        seen.add(key)
    return starts, ids


def _id_of_events(name: str, column: Any, offsets: Array) -> Array:
    """One value an event, though awkward.zip repeats it in each row."""
    nested = _unnest(column)
    if nested is None:
        return _numbers(name, column)
    values, counts = _numbers(name, nested[1]), np.diff(offsets)
    if not len(values):
        values = np.zeros(1)
    # An event without rows has no value left, and takes its neighbour's.
    firsts: Array = values[np.minimum(offsets[:-1], len(values) - 1)]
    if not np.array_equal(nested[0], counts) or (np.repeat(firsts, counts) != values).any():
        raise InputError(f"column {name} needs one value for each event")
    return firsts


def _offsets_of_jagged(columns: dict[str, Any]) -> Array | None:
    """If every column is a list for each event, flattens them."""
    flattened, counts = {}, None
    for name, column in columns.items():
        is_plain = type(column) is np.ndarray and column.dtype in TYPES
        nested = None if is_plain else _unnest(column)
        if nested is None or name in LIST_WIDTHS and _unnest(nested[1]) is None:
            return None
        if counts is not None and not np.array_equal(counts, nested[0]):
            first = next(iter(columns))
            raise InputError(f"columns {first} and {name} differ in the rows of an event")
        counts, flattened[name] = nested
    columns.update(flattened)
    return None if counts is None else np.r_[0, np.cumsum(counts, dtype=np.int64)]


def flat_columns(given: Mapping[str, Any]) -> tuple[dict[str, Array], int]:
    """The columns as arrays, and their rows."""
    columns = {}
    for name, column in given.items():
        is_plain = type(column) is np.ndarray and column.dtype in TYPES
        nested = None if is_plain else _unnest(column)
        if nested is None:
            columns[name] = _numbers(name, column)
        else:
            columns.update(_pad(name, nested[0], _numbers(name, nested[1])))
    lengths = {name: len(array) if array.ndim else None for name, array in columns.items()}
    distinct = set(lengths.values())
    if len(distinct) > 1 or None in distinct:
        listing = ", ".join(f"{name} {'none' if n is None else n}" for name, n in lengths.items())
        raise InputError(f"the columns differ in their rows: {listing}")
    return columns, next(iter(distinct), 0) or 0


def pick(data: Any, wanted: Container[str] | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The wanted columns, numbered or not, and those that name events. Nothing else is touched."""
    columns: dict[str, Any] = {}
    ids: dict[str, Any] = {}
    for key in names_of(data):
        name = str(key)
        if name in columns or name in ids:
            raise InputError(f"two columns are named {name}")
        if name in ID_NAMES:
            ids[name] = data[key]
        elif wanted is None or name in wanted or name.rstrip(DIGITS) in wanted:
            columns[name] = data[key]
    if ids:
        ids = {ID_NAMES[name]: ids[name] for name in reversed(ID_NAMES) if name in ids}
    return columns, ids


def take_apart(
    data: Any, wanted: Container[str] | None
) -> tuple[dict[str, Array], Array, dict[str, Array]]:
    """The columns, the offsets of the events, and what the data has of their numbers and runs."""
    given, given_ids = pick(data, wanted)
    offsets = _offsets_of_jagged(given)
    columns, rows = flat_columns(given)
    if not (given_ids and columns):
        return columns, np.array((0, rows)) if offsets is None else offsets, {}

    ids = {}
    for name in (name for name in ID_TYPES if name in given_ids):
        column = given_ids[name]
        own = _numbers(name, column) if offsets is None else _id_of_events(name, column, offsets)
        expected = rows if offsets is None else len(offsets) - 1
        if own.shape not in ((), (expected,)):
            raise InputError(f"column {name} has {own.size} values, not {expected}")
        ids[name] = exactly(name, own, ID_TYPES[name])
    if offsets is None:
        by_row = {name: own for name, own in ids.items() if own.ndim}
        starts, by_event = _split_events(by_row) if by_row else (np.zeros(1, np.int64), {})
        offsets = np.append(starts, rows)
        ids.update(by_event)
    events = len(offsets) - 1
    return columns, offsets, {name: np.full(events, own) for name, own in ids.items()}
