"""Gives data in memory the form that the C reader gives a file: a declaration's columns."""

from typing import Any

import numpy as np

from ._arrays import Array, Columns, ColumnSpec, column_specs
from ._errors import InputError, Warn
from ._files import Selection
from ._foreign import cast, exactly, names_of, take_apart
from ._native import Handle
from ._table import Table, stacked, table_of

# The names that docs/files.md accepts in files.
POSITION = ("x", "y", "z", "var_r", "var_z")
DIALECTS = (("sp_x", "sp_y", "sp_z", "sp_covr", "sp_covz"), ("tx", "ty", "tz", "var_r", "var_z"))
GEOMETRY_IDS = ("geometry_id", "geometry_id_1")
GEOMETRY_PARTS = {"volume_id": (56, 0xFF), "layer_id": (36, 0xFFF), "geometry_id": (0, 2**64 - 1)}


def _geometry_part(columns: Columns, name: str) -> Array | None:
    shift, mask = map(np.uint64, GEOMETRY_PARTS[name])
    for source in GEOMETRY_IDS:
        if source in columns:
            part: Array = exactly(source, columns[source], np.dtype(np.uint64)) >> shift & mask
            return part
    return None


def _in_plain_names(columns: Columns) -> Columns:
    for dialect in DIALECTS:
        if dialect[0] in columns:
            kept = {name: own for name, own in columns.items() if name not in POSITION}
            pairs = zip(POSITION, dialect, strict=True)
            return kept | {plain: columns[name] for plain, name in pairs if name in columns}
    return columns


def _lacks(data: Any, name: str) -> InputError:
    present = ", ".join(map(str, names_of(data))) or "none"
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


class InputSpec:
    """The columns that a processor, or the score, takes."""

    def __init__(self, handle: Handle) -> None:
        self.handle = handle
        self.columns = column_specs(handle)
        self._wanted = {*self.columns}
        if "x" in self.columns:
            self._wanted.update(*DIALECTS)
        if self.columns.keys() & GEOMETRY_PARTS:
            self._wanted.update(GEOMETRY_IDS)

    def _declared_columns(self, data: Any, given: Columns) -> dict[str, Array]:
        if "x" in self.columns and "x" not in given:
            given = _in_plain_names(given)
        columns = {}
        for name, spec in self.columns.items():
            found = given.get(name)
            if found is None and spec.is_numbered:
                found = stacked(given, name)
            if found is None and name in GEOMETRY_PARTS:
                found = _geometry_part(given, name)
            if found is not None:
                columns[name] = found
            elif spec.is_required:
                raise _lacks(data, name)
        if "malformed" in self.columns:
            _mark_malformed(columns, self.columns)
        return columns

    def take(self, data: Any, selection: Selection, warn: Warn) -> Table:
        """If the selection renames the rows, row_name has their names and row_line their places."""
        volumes, id_column, _ = selection
        wanted = self._wanted
        if volumes or id_column:
            wanted = wanted | {id_column or "", *(["volume_id", *GEOMETRY_IDS] if volumes else [])}
        given: Columns
        if isinstance(data, Table):
            given, offsets, ids = data._columns, data.offsets, data._ids
        else:
            given, offsets, ids = take_apart(data, wanted)
        columns = self._declared_columns(data, given)
        if not (volumes or id_column):
            return table_of(columns, offsets, ids)

        columns["row_name"] = columns["row_line"] = places_in_events(offsets)
        if id_column and id_column not in given:
            raise _lacks(data, f"{id_column} to name the rows by")
        if id_column:
            columns["row_name"] = exactly(id_column, given[id_column], np.dtype(np.uint64))
        if not volumes:
            return table_of(columns, offsets, ids)
        volume = given["volume_id"] if "volume_id" in given else _geometry_part(given, "volume_id")
        if volume is None:
            raise _lacks(data, "volume_id or geometry_id to select volumes by")
        kept = np.flatnonzero(np.isin(exactly("volume_id", volume, np.dtype(np.uint32)), volumes))
        if len(volume) and not len(kept):
            warn(f"none of the {len(volume)} rows is in the volumes selected")
        columns = {name: own[kept] for name, own in columns.items()}
        return table_of(columns, np.searchsorted(kept, offsets), ids)
