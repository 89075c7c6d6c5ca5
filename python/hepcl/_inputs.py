"""Gives data in memory the form that the C reader gives a file: a declaration's columns."""

import functools
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array, Columns, ColumnSpec, column_specs
from ._errors import InputError, Warn
from ._files import Selection
from ._foreign import ID_TYPES, NamedColumns, check_one_value_an_event, is_wanted, take_apart
from ._names import bare, event_columns, name_in_dialect, spelling_among
from ._native import Handle, c_text, lib, listed, text
from ._numbers import cast, exactly
from ._table import Table, stacked, table_of


class StandIn(NamedTuple):
    """Columns that another is made from when a table lacks it."""

    fields: tuple[str, ...]
    is_product: bool
    mask: int
    shift: int

    def values(self, parts: list[Array]) -> Array:
        if self.is_product:
            return functools.reduce(np.multiply, (part.astype(np.float64) for part in parts))
        hashed = np.zeros(len(parts[0]), np.uint64)
        for name, part in zip(self.fields, parts, strict=True):
            bits = exactly(name, part, hashed.dtype) >> np.uint64(self.shift) & np.uint64(self.mask)
            hashed = hashed * np.uint64(lib.hepcl_binding_hash_factor()) + bits
        return hashed


@functools.cache
def _aliases(name: str) -> list[StandIn]:
    return [
        StandIn(
            tuple(text(field) for field in each.fields if field),
            each.kind == lib.ALIAS_PRODUCT,
            each.mask,
            each.shift,
        )
        for each in listed(lib.hepcl_binding_alias, c_text(name))
    ]


@functools.cache
def _sources_of(name: str) -> frozenset[str]:
    """The bare names of all columns that may give this one."""
    spellings = [name_in_dialect(dialect, name) for dialect in range(lib.DIALECTS)]
    spellings += [field for alias in _aliases(name) for field in alias.fields]
    return frozenset(map(bare, spellings))


def _find(columns: Columns, name: str) -> Array | None:
    """In any spelling, or made from its stand-ins."""
    if (spelling := spelling_among(columns, name)) is not None:
        return columns[spelling]
    for alias in _aliases(name):
        fields = [spelling_among(columns, field) for field in alias.fields]
        if None not in fields:
            return alias.values([columns[str(field)] for field in fields])
    return None


@functools.cache
def _names_in(dialect: int, names: tuple[str, ...]) -> dict[str, str]:
    return {name: name_in_dialect(dialect, name) for name in names}


def _lacks(data: Any, name: str) -> InputError:
    present = ", ".join(NamedColumns(data)) or "none"
    return InputError(f"there is no column {name}; the input has {present}")


def _mark_malformed(columns: dict[str, Array], specs: dict[str, ColumnSpec]) -> None:
    """A value that does not fit its column spoils only its own digi."""
    marks = []
    for name, array in list(columns.items()):
        if array.dtype == specs[name].dtype:
            continue
        columns[name], lost = cast(array, specs[name].dtype)
        if not lost.any():
            continue
        if name == "id":
            columns["row_name"] = exactly(name, array, np.dtype(np.int64))
        columns[name][lost] = 0
        marks.append(lost if lost.ndim == 1 else lost.any(axis=1))
    if marks:
        marks += [columns["malformed"] != 0] if "malformed" in columns else []
        columns["malformed"] = np.logical_or.reduce(marks).astype(np.uint8)


def places_in_events(offsets: Array) -> Array:
    places: Array = np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))
    return places.astype(np.uint64)


def _id_columns(id_column: str | None) -> list[str]:
    """The names to try in turn."""
    other = text(lib.hepcl_binding_other_id_column(c_text(id_column))) if id_column else ""
    return [name for name in (id_column, other) if name]


def _columns_of_table(table: Table, wanted: frozenset[str]) -> Columns:
    """A file can give a table both its offsets and a column that seems to number other events."""
    rival = event_columns(tuple(name for name in table._columns if bare(name) not in wanted)).get(
        "event"
    )
    if rival and table._columns[rival.name].ndim == 1:
        check_one_value_an_event(rival.name, table._columns[rival.name], table.offsets)
    return {name: table._columns[name] for name in table._columns if is_wanted(name, wanted)}


class InputSpec:
    """The columns that a processor, or the score, takes."""

    def __init__(self, handle: Handle) -> None:
        self.handle = handle
        self.columns = column_specs(handle)
        self._wanted = frozenset[str]().union(*map(_sources_of, self.columns))
        self.has_only_our_names = functools.lru_cache(maxsize=64)(self._has_only_our_names)

    def _has_only_our_names(self, keys: tuple[Any, ...]) -> bool:
        """Whether each column that matters has the very name that is declared, or that of an id."""
        names = tuple(map(str, keys))
        declared = set(map(bare, self.columns))
        if any(is_wanted(name, declared) and name not in self.columns for name in names):
            return False
        roles = event_columns(names).items()
        return all(role in ID_TYPES and column.name == role for role, column in roles)

    def _dialect_of(self, names: Iterable[str]) -> dict[str, str]:
        """Its name for each declared column."""
        present = set(map(bare, names))
        dialects = [_names_in(dialect, tuple(self.columns)) for dialect in range(lib.DIALECTS)]
        return next((each for each in dialects if bare(each.get("x", "")) in present), dialects[0])

    def _declared_columns(self, data: Any, given: Columns) -> dict[str, Array]:
        columns = {}
        for name, name_there in self._dialect_of(given).items():
            spec, found = self.columns[name], _find(given, name_there)
            if found is None and spec.is_numbered:
                found = stacked(given, name)
            if found is not None:
                columns[name] = found
            elif spec.is_required:
                raise _lacks(data, name_there)
        if "malformed" in self.columns:
            _mark_malformed(columns, self.columns)
        return columns

    def take(self, data: Any, selection: Selection, doubt: Warn) -> Table:
        """If the selection renames the rows, row_name has their names and row_line their places."""
        volumes, id_columns = selection.volumes, _id_columns(selection.id_column)
        wanted = self._wanted.union(
            map(bare, id_columns), _sources_of("volume_id") if volumes else ()
        )
        given: Columns
        if not isinstance(data, Table) or selection.event_column not in (None, "none"):
            given, offsets, ids = take_apart(data, wanted, selection.event_column)
        else:
            given = data._columns if selection.event_column else _columns_of_table(data, wanted)
            offsets, ids = data.offsets, data._ids
        columns = self._declared_columns(data, given)
        if not (volumes or id_columns):
            return table_of(columns, offsets, ids)

        columns["row_name"] = columns["row_line"] = places_in_events(offsets)
        if id_columns:
            spelling = next(
                filter(None, (spelling_among(given, name) for name in id_columns)), None
            )
            if spelling is None:
                raise _lacks(data, f"{id_columns[0]} to name the rows by")
            columns["row_name"] = exactly(spelling, given[spelling], np.dtype(np.uint64))
        if not volumes:
            return table_of(columns, offsets, ids)
        volume = _find(given, "volume_id")
        if volume is None:
            raise _lacks(data, "volume_id or geometry_id to select volumes by")
        kept = np.flatnonzero(np.isin(exactly("volume_id", volume, np.dtype(np.uint32)), volumes))
        if len(volume) and not len(kept):
            doubt(f"none of the {len(volume)} rows is in the volumes selected")
        columns = {name: values[kept] for name, values in columns.items()}
        return table_of(columns, np.searchsorted(kept, offsets), ids)
