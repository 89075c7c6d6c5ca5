"""Loads any input with all its columns of numbers, for a join that passes them on."""

from contextlib import suppress
from typing import Any

import numpy as np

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

    The column `anchor`, or else the longest, shows what the rows are.
    """
    if isinstance(data, Table):
        table = Table(data, event_column=event_column)
        table._columns = dict(NamedColumns(table._columns, rename))
        return table
    named = NamedColumns(data, rename)
    roles = named.event_columns(event_column)
    placing = {column.name for role, column in roles.items() if role != DOUBTFUL}
    alone: dict[str, Table] = {}
    for name in (name for name in named if name not in placing and name not in named.levels):
        with suppress(InputError):
            alone[name] = table_of(*take_apart(named, frozenset([name]), event_column))
    if not alone:
        # This raises the error that every column had.
        return table_of(*take_apart(named, None, event_column))
    spelling = spelling_among(named, anchor)
    model = alone.get(spelling or "") or max(alone.values(), key=len)
    fitting = (part for part in alone.values() if np.array_equal(part.offsets, model.offsets))
    columns = {name: values for part in fitting for name, values in part._columns.items()}
    return table_of(columns, model.offsets, model._ids)
