"""Gives data in memory the form that the C reader gives a file: a declaration's columns."""

import functools
from typing import Any

import numpy as np

from ._arrays import TYPES, Array, Columns, ColumnSpec, column_specs
from ._errors import InputError, Warn
from ._foreign import ID_TYPES, NamedColumns, check_one_value_an_event, take_apart
from ._names import Match, MatchedColumn, event_columns, match_table
from ._native import Handle, c_text, ffi, lib
from ._numbers import adopted, cast, exactly, library_of, of_one_type
from ._selection import Selection
from ._table import Table, table_of
from ._volumes import chosen_rows, has_single_layers

UINT32, UINT64 = np.dtype(np.uint32), np.dtype(np.uint64)


def _values_of(column: MatchedColumn, given: Columns) -> Array:
    """Makes a column from its fields, which may be its numbered values or those of an alias."""
    parts, alias = [given[field] for field in column.fields], column.alias
    if alias and alias.kind == lib.ALIAS_PRODUCT:
        return functools.reduce(np.multiply, (part.astype(np.float64) for part in parts))
    if alias and alias.kind == lib.ALIAS_BITS:
        hashed = np.zeros(len(parts[0]), UINT64)
        for field, part in zip(column.fields, parts, strict=True):
            bits = exactly(field, part, UINT64) >> np.uint64(alias.shift) & np.uint64(alias.mask)
            hashed = hashed * np.uint64(lib.hepcl_binding_hash_factor()) + bits
        return hashed
    return parts[0] if len(parts) == 1 else np.column_stack(of_one_type(column.name, parts))


def _list_columns(
    column: MatchedColumn, count: MatchedColumn, spec: ColumnSpec, given: Columns
) -> dict[str, Array]:
    """A list in its declared type and width, and its count."""
    values = _values_of(column, given)
    values = values[:, None] if values.ndim == 1 else values
    counts: Array | None
    if column.alias and column.alias.kind == lib.ALIAS_LIST:
        counts = np.full(len(values), len(column.fields), np.uint8)
    else:
        # Lists of varying length have got their counts from take_apart.
        counts = given.get(count.fields[0] if count.fields else f"{column.fields[0]}_count")
    if counts is None:
        raise InputError(f"no column {count.name} to count the values of {column.name}")
    counts, width = exactly(count.name, counts, np.dtype(np.uint8)), spec.width or values.shape[1]
    if counts.max(initial=0) > min(width, values.shape[1]):
        raise InputError(f"{count.name} is past the width of {column.name}")
    values = exactly(column.name, values[:, :width], spec.dtype)
    if values.shape[1] < width:
        values = np.pad(values, ((0, 0), (0, width - values.shape[1])))
    return {column.name: values, count.name: counts}


def _mark_malformed(columns: dict[str, Array], specs: dict[str, ColumnSpec]) -> None:
    """Marks each row with a value that does not fit its column, so that it spoils no other row."""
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


def _scaled(values: Array, dtype: np.dtype[Any], scale: float) -> Array:
    """The values are first rounded to the type, as a file's are."""
    with np.errstate(over="ignore"):
        scaled = np.array(values, dtype, order="C")
    lib.hepcl_binding_scale_values(ffi.from_buffer(scaled), scaled.size, TYPES[dtype], scale)
    return scaled


def in_millimetres(columns: Columns, units: str | None) -> dict[str, Array]:
    """For a table without a declaration, whose lengths are known by their names."""
    converted = dict(columns)
    for name, values in columns.items() if units else ():
        scale = lib.hepcl_binding_scale_by_name(c_text(units), c_text(name))
        if scale != 1:
            dtype = values.dtype if values.dtype.kind == "f" else np.dtype(np.float64)
            converted[name] = _scaled(values, dtype, scale)
    return converted


def places_in_events(offsets: Array) -> Array:
    places: Array = np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))
    return places.astype(UINT64)


def _check_offsets_give_events(table: Table, names: tuple[str, ...], match: Match) -> None:
    """A file can give a table both its offsets and a column that seems to number other events."""
    rival = event_columns(names, None, match.used).get("event")
    if rival and table._columns[rival.name].ndim == 1:
        check_one_value_an_event(rival.name, table._columns[rival.name], table.offsets)


class InputSpec:
    """The columns that a processor, or the score, takes."""

    def __init__(self, handle: Handle) -> None:
        self.handle = handle
        self.columns = column_specs(handle)
        self._match = functools.lru_cache(maxsize=64)(functools.partial(match_table, handle))
        self.has_only_our_names = functools.lru_cache(maxsize=64)(self._has_only_our_names)

    def _has_only_our_names(self, keys: tuple[Any, ...]) -> bool:
        """Whether the arrays can be used as they are: each has the declared name, or an id's."""
        names = tuple(map(str, keys))
        try:
            match = match_table(self.handle, names)
        except InputError:
            return False
        if any(
            column.is_list or column.fields not in ((), (column.name,)) for column in match.columns
        ):
            return False
        roles = event_columns(names, None, match.used).items()
        return all(role in ID_TYPES and column.name == role for role, column in roles)

    def _declared_columns(self, match: Match, given: Columns) -> dict[str, Array]:
        columns: dict[str, Array] = {}
        for place, column in enumerate(match.columns):
            if column.is_list:
                spec = self.columns[column.name]
                columns |= _list_columns(column, match.columns[place + 1], spec, given)
            elif column.fields and not column.is_count:
                columns[column.name] = _values_of(column, given)
            if column.scale:
                dtype = self.columns[column.name].dtype
                columns[column.name] = _scaled(columns[column.name], dtype, column.scale)
        if "malformed" in self.columns:
            _mark_malformed(columns, self.columns)
        return columns

    def match(self, names: tuple[str, ...], selection: Selection) -> Match:
        """The names are those after the renaming."""
        volumes = selection.volumes
        return self._match(
            names,
            selection.id_column or None,
            bool(volumes),
            has_single_layers(volumes),
            selection.rename,
            selection.units,
        )

    def _named(self, data: Any) -> Any:
        """The columns of a bare array or tensor are the required ones, in their order."""
        if library_of(data) not in ("", "numpy") or not hasattr(data, "__dlpack_device__"):
            return data
        matrix = adopted("of the input", data)
        names = [name for name, column in self.columns.items() if column.is_required]
        fits = matrix.shape[1:] == (len(names),) and not matrix.dtype.names
        return dict(zip(names, matrix.T, strict=True)) if fits else data

    def take(self, data: Any, selection: Selection, doubt: Warn) -> Table:
        """The declared columns of the selected rows.

        With volumes or an id column, row_name has the rows' names and row_line their places.
        """
        if isinstance(data, Table) and selection.event_column in (None, "none"):
            given = data._columns
            if selection.rename:
                given = NamedColumns(given, selection.rename)
            match = self.match(("event", *given), selection)
            fields = table_of(given, data.offsets, data._ids)
            if selection.event_column is None:
                _check_offsets_give_events(fields, tuple(given), match)
        else:
            given = NamedColumns(self._named(data), selection.rename)
            match = self.match(tuple(given), selection)
            fields = table_of(*take_apart(given, match.used, selection.event_column, match.lists))
        table = self.declared(fields, match, selection)
        if len(fields) and not len(table):
            doubt(f"none of the {len(fields)} rows is in the volumes selected")
        return table

    def declared(
        self, fields: Table, match: Match, selection: Selection, first_line: int | None = None
    ) -> Table:
        """As `take`, from the matched fields. A file's rows always get names and lines."""
        given, offsets, ids = fields._columns, fields.offsets, fields._ids
        columns = self._declared_columns(match, given)
        if match.row_names is None and match.volumes is None and first_line is None:
            return table_of(columns, offsets, ids)

        columns["row_name"] = columns["row_line"] = places_in_events(offsets)
        if first_line is not None:
            columns["row_line"] = np.arange(first_line, first_line + len(fields), dtype=UINT64)
        if match.row_names is not None:
            # A row that is marked as malformed may have a negative id.
            dtype = np.dtype(np.int64) if "malformed" in self.columns else UINT64
            columns["row_name"] = exactly(match.row_names, given[match.row_names], dtype)
        if match.volumes is None:
            return table_of(columns, offsets, ids)
        volumes = exactly("volume_id", _values_of(match.volumes, given), UINT32)
        layers = match.layers and exactly("layer_id", _values_of(match.layers, given), UINT32)
        kept = chosen_rows(selection.volumes, volumes, layers)
        columns = {name: values[kept] for name, values in columns.items()}
        return table_of(columns, np.searchsorted(kept, offsets), ids)
