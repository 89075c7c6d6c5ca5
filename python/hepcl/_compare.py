"""Tells how two sets of results differ, with the code of `hepcl compare`."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ._arrays import view
from ._errors import ArgumentError, warn
from ._files import open_reader
from ._foreign import NamedColumns, held_in_memory
from ._matching import UNNUMBERED, MatchedEvents, events_of, id_of
from ._native import Handle, c_text, call, ffi, lib, make
from ._paths import files_in
from ._progress import Progress
from ._report import Report
from ._selection import Rename, Selection
from ._table import Table
from ._truth import with_optional_event_column
from ._whole_tables import whole_table

Tolerance = float | str


class Side(NamedTuple):
    name: str
    columns: Table  # it has those of the events
    events: Iterable[Table]


def _side_of(data: Any, mapping: Selection, event_column: str | None) -> Side:
    files, selection = files_in(data), mapping._replace(event_column=event_column)
    if files is None:
        table = whole_table(data, selection, "")
        named = NamedColumns(data, selection.rename)
        taken = {
            *table,
            *named.levels,
            *(name for name, _ in named.event_columns(event_column).values()),
        }
        if left_out := [repr(name) for name in named if name not in taken]:
            warn(f"a table: left out, for being no column of numbers: {', '.join(left_out)}")
        return Side("a table", table, events_of(table))
    if len(files) > 1:
        raise ArgumentError("compare takes one file on each side; hepcl.read joins several")
    reader = open_reader(replace(files[0], place=UNNUMBERED), None, selection)
    return Side(files[0].path, reader.no_events(), reader.events(warn))


@contextmanager
def _views_of(*tables: Table | None) -> Iterator[list[Handle]]:
    def packed(table: Table) -> Handle:
        columns = {name: np.ascontiguousarray(array) for name, array in table._columns.items()}
        return view(columns, len(table))

    with ExitStack() as stack:
        yield [ffi.NULL if part is None else stack.enter_context(packed(part)) for part in tables]


def _tolerance_texts(tolerance: Tolerance | Mapping[str | None, Tolerance] | None) -> list[Handle]:
    """Each column, or null for all, and behind it its tolerance."""
    if tolerance is None:
        return []
    by_column = tolerance if isinstance(tolerance, Mapping) else {None: tolerance}
    return [c_text(word) for name, allowed in by_column.items() for word in (name, str(allowed))]


def compare(
    a: Any,
    b: Any,
    *,
    tolerance: Tolerance | Mapping[str | None, Tolerance] | None = None,
    min_overlap: float = 1,
    max_outliers: float = 0,
    columns: Iterable[str] | None = None,
    event_column: str | None = None,
    rename: Rename | None = None,
    units: str | None = None,
) -> Report:
    """Tells how two results differ. Rows are matched in any order, by what identifies them.

    The result prints as the text of `hepcl compare`, and has the entries of its --json. It is false
    if they differ by more than is allowed, which by default is nothing.

    Args:
        a: An algorithm's results, ours or a peer's, in memory or in a file.
        b: The same.
        tolerance: How far real numbers may differ: 0.01, "0.1%", "2sigma" or "0.01+0.1%". Or a
            dict from columns to those, with None for all other real numbers.
        min_overlap: Of all rows, the share that both must have.
        max_outliers: Of the common rows, the share that may be beyond the tolerance.
        columns: Compare only the values of these.
        event_column: The column that numbers the events. Default: one with a usual name.
        rename: As in `Algorithm.run`, but for `b` alone.
        units: Those of the lengths in `b`.
    """
    for name, share in (("min_overlap", min_overlap), ("max_outliers", max_outliers)):
        if not 0 <= share <= 1:
            raise ArgumentError(f"{name} takes a share from 0 to 1, not {share}")
    first, second = (
        with_optional_event_column(partial(_side_of, held_in_memory(data), mapping), event_column)
        for data, mapping in ((a, Selection()), (b, Selection().mapped(rename, units)))
    )
    texts = _tolerance_texts(tolerance)
    chosen = columns if columns is None or isinstance(columns, str) else ",".join(columns)
    # The struct does not keep alive what it points to.
    options = {
        "names": [c_text(first.name), c_text(second.name)],
        "columns": c_text(chosen),
        "tolerances": ffi.new("char *[]", texts),
        "tolerance_count": len(texts) // 2,
        "least_overlap": min_overlap,
        "most_outliers": max_outliers,
    }
    allowed = ffi.new("hepcl_binding_allowance *", options)
    create, release = lib.hepcl_binding_compare_create, lib.hepcl_binding_compare_release
    with _views_of(first.columns, second.columns) as views:
        task = make("hepcl_binding_comparison", release, create, allowed, views)

    def add(place: int, *pair: Table | None) -> None:
        ids = (id_of(event, UNNUMBERED) for event in pair if event is not None)
        numbered = min(ids, key=lambda known: known.number >= UNNUMBERED)
        with _views_of(*pair) as views:
            call(lib.hepcl_binding_compare_event, task, numbered, place, views)
        progress.advance()

    with task, Progress("comparing", "events") as progress:
        followers, count = MatchedEvents(second.name, second.events, skips_empty=True), 0
        for count, event in enumerate(first.events, 1):
            if len(event):
                add(count - 1, event, followers.find(event, count - 1))
        for place, event in followers.rest():
            add(place, None, event)
        report = ffi.new("hepcl_binding_report *")
        call(lib.hepcl_binding_compare_finish, task, [count, followers.count], report)
        return Report(report, "agree")
