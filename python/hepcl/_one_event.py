"""The short way for an event loop: one event of plain numpy arrays, in one call into C."""

from bisect import bisect
from typing import Any

import numpy as np

from ._arrays import TYPES, Array, NativeColumns, view
from ._errors import BY_STATUS, LostError
from ._foreign import ID_TYPES
from ._jobs import BadRows, Batch, Options
from ._native import ffi, lib, text
from ._processor import Processor
from ._review import Outcome, Yield
from ._table import Table, table_of

OUTCOME = ffi.typeof("hepcl_binding_outcome *")


def _scalar_ids(data: dict[Any, Any]) -> dict[str, Array] | None:
    ids = {}
    for name, dtype in ID_TYPES.items():
        if name in data:
            value = data[name]
            if not isinstance(value, int | np.integer) or not 0 <= value < 2**32:
                return None
            ids[name] = np.array((value,), dtype)
    return ids


def _key_for(ids: dict[str, Array], starts: list[int]) -> int | None:
    """The start of the event's interval."""
    if not starts or not starts[-1]:
        return 0
    if "run" not in ids or "lumi" not in ids and any(since & 0xFFFFFFFF for since in starts):
        return None
    key = int(ids["run"][0]) << 32 | (int(ids["lumi"][0]) if "lumi" in ids else 0)
    return starts[bisect(starts, key) - 1] if key >= starts[0] else None


def run_one_event(processor: Processor, data: Any, options: Options) -> Table | None:
    """None for input that needs more: a conversion, a warning or a message."""
    ids: dict[str, Array] | None
    if type(data) is dict:
        ids = {} if ID_TYPES.keys().isdisjoint(data) else _scalar_ids(data)
    elif type(data) is Table and len(data.offsets) == 2:
        data, ids = data._columns, data._ids
    else:
        return None
    if not processor.input.has_only_our_names(tuple(data)):
        return None
    if ids is None or (key := _key_for(ids, processor.starts)) is None:
        return None

    described, rows = [], -1
    for name, c_name, dimensions, types, is_required in processor.plain_columns:
        array = data.get(name)
        if array is None and not is_required:
            continue
        if type(array) is not np.ndarray or array.ndim != dimensions or array.dtype not in types:
            return None
        if not array.flags.c_contiguous or -1 != rows != len(array):
            return None
        rows, width = len(array), array.shape[1] if dimensions == 2 else 1
        described.append((c_name, TYPES[array.dtype], ffi.from_buffer(array), 0, width))

    outcome, request = ffi.new(OUTCOME), options.request
    status = lib.hepcl_binding_run(
        processor.algorithm,
        processor.context.queue(0),
        processor.handle,
        described,
        len(described),
        rows,
        options.for_job(processor.conditions, key),
        outcome,
    )
    if status:
        processor.context.is_lost |= BY_STATUS[status] is LostError
        raise BY_STATUS[status](text(outcome.error.message))
    table = ffi.gc(outcome.result, lib.hepcl_table_release)
    if outcome.job_with_log:
        with ffi.gc(outcome.job_with_log, lib.hepcl_job_release) as job:
            bad_rows = BadRows(options)
            bad_rows.take(Batch(table_of({}, np.array((0, rows)), ids), key, None), job)
            bad_rows.warn()
    columns = NativeColumns(table, table, request.adapt)
    result = table_of(columns, np.array((0, columns.rows)), ids)
    result.counters = dict(zip(processor.counters, outcome.counters, strict=False))
    result.attributes = processor.setup.attributes(frozenset((key,))).copy()
    if outcome.is_review_due:
        review = Outcome(processor.setup)
        with view(
            {name: data[name] for name in processor.input.columns if name in data}, rows
        ) as given:
            review.survey(key, given)
        review.tell(Yield(rows, len(result), result.counters), options.doubt, options.warn)
    return result
