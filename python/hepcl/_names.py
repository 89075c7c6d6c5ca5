"""Finds columns by their names. It asks the C library's matcher, which serves files too.

The answers are cached by the tuple of names, so that a loop over events asks only once.
"""

import functools
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from ._errors import InputError
from ._native import Handle, c_text, call, ffi, lib, make, text

SERIES = "event_series"
DOUBTFUL = "doubtful"
# In the order of event_role.
ROLES = ("event", "run", "lumi", SERIES, DOUBTFUL)


class Alias(NamedTuple):
    """How a column is made from other fields; see src/model/column_names.h."""

    kind: int
    mask: int
    shift: int


class MatchedColumn(NamedTuple):
    name: str
    fields: tuple[str, ...]
    alias: Alias | None
    width: int
    is_list: bool  # the next column is its count
    is_count: bool
    scale: float = 0  # turns its values into the declared unit; 0 if they have that


class Match(NamedTuple):
    """Where a table has the declared columns, the names of its rows, and their layers."""

    columns: tuple[MatchedColumn, ...]
    row_names: str | None
    volumes: MatchedColumn | None
    layers: MatchedColumn | None
    used: frozenset[str]

    @property
    def lists(self) -> dict[str, int]:
        """The width for each field that gives a list."""
        return {column.fields[0]: column.width for column in self.columns if column.is_list}


def _call_on_fields(function: Handle, names: Sequence[str | Handle], *arguments: object) -> None:
    # The shapes are left unknown, since a column is not loaded before it is known to be needed.
    texts = [c_text(name) if isinstance(name, str) else name for name in names]
    holder = c_text("input")
    listing, shapes = ffi.new("char *[]", texts), ffi.new("field_shape[]", len(names) + 1)
    fields = {"names": listing, "shapes": shapes, "count": len(names), "holder": holder}
    call(function, ffi.new("field_set *", fields), *arguments)


@functools.lru_cache(maxsize=256)
def renamed(names: tuple[str, ...], rename: str | None) -> Mapping[str, str]:
    """For the name of each column after the renaming, the name that it has in the input."""
    if rename is None:
        return MappingProxyType(dict(zip(names, names, strict=True)))
    found, texts = ffi.new("char ***"), [c_text(name) for name in names]
    try:
        _call_on_fields(lib.hepcl_binding_rename_fields, texts, c_text(rename), found)
        pairs = [(text(found[0][i]), name) for i, name in enumerate(names) if found[0][i]]
    finally:
        lib.free(found[0])
    given: dict[str, str] = {}
    for ours, theirs in pairs:
        if given.setdefault(ours, theirs) != theirs:
            raise InputError(f"the columns {given[ours]} and {theirs} could both be {ours}")
    return MappingProxyType(given)


def width_of_list(names: Iterable[str], name: str) -> int:
    """For a list of a table without a declaration: that in the result which it most resembles."""
    texts = [c_text(other) for other in names]
    return int(lib.hepcl_binding_width_of_list(texts, len(texts), c_text(name)))


def match_table(
    spec: Handle,
    names: tuple[str, ...],
    id_column: str | None = None,
    wants_volumes: bool = False,
    wants_layers: bool = False,
    rename: str | None = None,
    units: str | None = None,
) -> Match:
    """Raises InputError if a required column is lacking. The caller caches the answer.

    The names are those after the renaming.
    """
    found = ffi.new("hepcl_binding_match *")

    def matched(column: Handle) -> MatchedColumn:
        values = (found.table.values[column.first_value + i] for i in range(column.value_count))
        alias = column.made_from
        return MatchedColumn(
            text(column.name),
            tuple(names[value.field] for value in values),
            Alias(alias.kind, alias.mask, alias.shift) if alias else None,
            column.width,
            column.is_list,
            column.is_count,
            column.scale,
        )

    def selecting(name: str, value: Handle, bits: Handle) -> MatchedColumn:
        alias = Alias(lib.ALIAS_BITS, bits.mask, bits.shift) if bits.shift else None
        return MatchedColumn(name, (names[value.field],), alias, 1, False, False)

    try:
        arguments = (
            spec,
            c_text(id_column),
            wants_volumes,
            wants_layers,
            c_text(rename),
            c_text(units),
            found,
        )
        _call_on_fields(lib.hepcl_binding_match_table, names, *arguments)
        columns = tuple(map(matched, found.table.columns[0 : found.table.column_count]))
    finally:
        lib.free(found.table.values)
    row_names = None if id_column is None else names[found.row_names.field]
    volumes = selecting("volume_id", found.volumes, found.volume_bits) if wants_volumes else None
    layers = selecting("layer_id", found.layers, found.layer_bits) if wants_layers else None
    used = {field for column in (*columns, volumes, layers) if column for field in column.fields}
    used |= set() if row_names is None else {row_names}
    return Match(columns, row_names, volumes, layers, frozenset(used))


@functools.lru_cache(maxsize=1024)
def _spelling_among(names: tuple[str, ...], name: str) -> str | None:
    place = ffi.new("size_t *")
    _call_on_fields(lib.hepcl_binding_find_field, names, c_text(name), place)
    return names[place[0]] if place[0] < len(names) else None


def spelling_among(names: Iterable[str], name: str) -> str | None:
    """The name itself if it is there, else one that differs in case, else any other spelling."""
    return _spelling_among(tuple(names), name)


@functools.lru_cache(maxsize=1024)
def _values_among(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    c_name, whole_column = c_text(name), _spelling_among(names, name)
    column = ffi.new("hepcl_column_spec *", {"name": c_name, "type": lib.HEPCL_F64})
    column.numbered, column.presence = True, lib.HEPCL_OPTIONAL
    spec = ffi.new("hepcl_table_spec *", (c_name, column, 1))
    found = match_table(spec, tuple(other for other in names if other != whole_column)).columns
    return found[0].fields if found else ()


def values_among(names: Iterable[str], name: str) -> tuple[str, ...]:
    """The names of a numbered column's values in order; none if it has none."""
    return _values_among(tuple(names), name)


def names_for(names: Iterable[str], columns: Iterable[str]) -> list[str]:
    """Those of the names that give the columns: in any spelling, or else as numbered values."""
    present = tuple(names)
    found: list[str] = []
    for column in columns:
        spelling = _spelling_among(present, column)
        found += _values_among(present, column) if spelling is None else [spelling]
    return found


def value_names(name: str, width: int) -> list[str]:
    """What files call the values of a numbered column."""
    return [f"{name}{i}" for i in range(width)]


def square_names(name: str) -> list[str]:
    """What tables of conditions call sixteen values."""
    return [f"{name}{i // 4}{i % 4}" for i in range(16)]


class EventColumn(NamedTuple):
    name: str
    is_guess: bool  # it has its role only if it holds whole numbers


@functools.lru_cache(maxsize=256)
def event_columns(
    names: tuple[str, ...], chosen: str | None = None, in_use: frozenset[str] = frozenset()
) -> Mapping[str, EventColumn]:
    """The columns that say which event a row belongs to, by their roles.

    `in_use` has the names of those that are read for their own sake.
    """
    texts, found = [c_text(name) for name in names], ffi.new("event_columns *")
    flags = [name in in_use for name in names]
    call(lib.hepcl_binding_event_columns, texts, flags, len(texts), c_text(chosen), found)
    places = zip(ROLES, found.place, found.is_guess, strict=True)
    return MappingProxyType(
        {role: EventColumn(names[at], guess) for role, at, guess in places if at < len(names)}
    )


def doubt_about_events(name: str, row: int) -> InputError:
    error = ffi.new("hepcl_error *")
    lib.hepcl_binding_fail_doubt(c_text(name), error)
    return InputError(f"row {row}: {text(error.message)}")


def names_a_result(names: Iterable[str]) -> bool:
    texts = [c_text(name) for name in names]
    return bool(lib.hepcl_binding_names_a_result(texts, len(texts)))


class SeriesCounter:
    """Tells apart the events of a sequence that have the same number, run and lumi."""

    def __init__(self) -> None:
        release = lib.hepcl_binding_series_release
        self._counter = make("struct series_counter", release, lib.hepcl_binding_series_create)
        self._series = ffi.new("uint64_t *")

    def next(self, event: int, run: int = 0, lumi: int = 0) -> int:
        call(lib.hepcl_binding_series_next, self._counter, event, run, lumi, self._series)
        return int(self._series[0])
