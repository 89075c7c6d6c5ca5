"""Loads any input with all its columns of numbers, for a join that passes them on."""

from contextlib import suppress
from typing import Any

import numpy as np

from ._arrays import Array
from ._errors import InputError
from ._files import read_parts
from ._foreign import NamedColumns, take_apart
from ._inputs import in_millimetres
from ._names import DOUBTFUL, spelling_among
from ._paths import files_in
from ._selection import Selection
from ._table import Table, table_of


def whole_table(data: Any, selection: Selection, anchor: str) -> Table:
    """All rows, with the selection's names, units and events; see `_as_given` for the rest."""
    if files := files_in(data):
        return read_parts(files, selection.of_companions())
    table = _as_given(data, selection.event_column, selection.rename, anchor)
    table._columns = in_millimetres(table._columns, selection.units)
    return table


def _as_given(data: Any, event_column: str | None, rename: str | None, anchor: str) -> Table:
    """Leaves out what an algorithm would pass over too: text, and values that have other rows.

    The column `anchor`, or else the first, shows what the rows are.
    """
    if isinstance(data, Table):
        table = Table(data, event_column=event_column)
        table._columns = dict(NamedColumns(table._columns, rename))
        return table
    named = NamedColumns(data, rename)
    with suppress(InputError):
        return table_of(*take_apart(named, None, event_column))
    roles = named.event_columns(event_column)
    placing = {column.name for role, column in roles.items() if role != DOUBTFUL}
    names = [name for name in named if name not in placing and name not in named.levels]
    anchor = spelling_among(names, anchor) or next(iter(names), anchor)
    _, offsets, ids = take_apart(named, frozenset([anchor]), event_column)
    columns: dict[str, Array] = {}
    for name in names:
        with suppress(InputError):
            found, found_offsets, _ = take_apart(named, frozenset([anchor, name]), event_column)
            if np.array_equal(found_offsets, offsets):
                columns |= found
    return table_of(columns, offsets, ids)
