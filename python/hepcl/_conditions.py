"""Conditions from folders, files and tables. They are held as arrays, so that they can travel."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array, column_specs, payload_columns, view
from ._errors import ArgumentError, ConditionsError, InputError, warn
from ._foreign import exactly, flat_columns, pick
from ._native import Handle, c_text, call, ffi, lib, make, text, whole
from ._table import stacked

UNTIL_NEXT = 2**64 - 1


class Interval(NamedTuple):
    record: str
    since: int
    origin: str
    columns: dict[str, Array]


def key_of(start: Any) -> int:
    run, lumi = start if isinstance(start, tuple) else (start, 0)
    return whole("run", run, 2**32 - 1) << 32 | whole("lumi", lumi, 2**32 - 1)


def name_of(key: int) -> str:
    return f"run {key >> 32}, block {key & 0xFFFFFFFF}"


def records_of(algorithm: Handle) -> dict[str, Handle]:
    return {text(own.name): own for own in algorithm.records[0 : algorithm.record_count]}


def find(conditions: Handle, record: str, key: int) -> Handle:
    release = lib.hepcl_payload_release
    return make(
        "hepcl_payload", release, lib.hepcl_conditions_find, conditions, c_text(record), key
    )


def intervals_in(conditions: Handle, algorithm: Handle, starts: list[int]) -> list[Interval]:
    intervals = []
    for record in records_of(algorithm):
        before = None
        for since in starts:
            try:
                payload = find(conditions, record, since)
            except ConditionsError:
                continue
            if before != payload:
                origin = text(lib.hepcl_payload_origin(payload))
                intervals.append(Interval(record, since, origin, payload_columns(payload)))
            before = payload
    return intervals


def _sources(given: Any) -> Iterator[tuple[int, str | None, Any]]:
    """The start, the record unless it is a folder, and the path or table."""
    has_starts = isinstance(given, Mapping) and not any(isinstance(each, str) for each in given)
    for start, sources in given.items() if has_starts else [(0, given)]:
        for source in sources if isinstance(sources, list) else [sources]:
            if isinstance(source, str | os.PathLike):
                yield key_of(start), None, source
            elif isinstance(source, Mapping) and all(isinstance(each, str) for each in source):
                yield from ((key_of(start), record, own) for record, own in source.items())
            else:
                raise ArgumentError(
                    "conditions are a folder, a dict of records, a list of those, or a dict from "
                    "a run or (run, lumi) to any of these"
                )


def _read(algorithm: Handle, files: list[tuple[int, str | None, Any]]) -> list[Interval]:
    messages: list[str] = []
    handler = ffi.callback("hepcl_warning_handler *", lambda own, _: messages.append(text(own)))
    sources = [(c_text(path), since, c_text(record)) for since, record, path in files]
    arguments = (algorithm, sources, len(sources), handler, ffi.NULL)
    release = lib.hepcl_conditions_release
    conditions = make("hepcl_conditions", release, lib.hepcl_conditions_read, *arguments)
    for message in messages:
        warn(message)
    return intervals_in(conditions, algorithm, sorted({since for since, _, _ in files}))


def _columns_for(record: Handle, data: Any) -> dict[str, Array]:
    if record.role in (lib.HEPCL_RECORD_SUGGESTED_KEYS, lib.HEPCL_RECORD_MEASURED_KEYS):
        keys = {name: np.array(data[name], np.float64).reshape(1, -1) for name in data}
        return {name: own for name, own in keys.items() if name != "event"}
    specs = column_specs(record)
    given, _ = flat_columns(pick(data, specs)[0])
    found = {name: given[name] if name in given else stacked(given, name) for name in specs}
    return {
        name: exactly(name, own, specs[name].dtype).copy()
        for name, own in found.items()
        if own is not None
    }


def gather(algorithm: Handle, given: Any) -> list[Interval]:
    sources, records = list(_sources(given)), records_of(algorithm)
    files = [each for each in sources if isinstance(each[2], str | os.PathLike)]
    tables = [each for each in sources if not isinstance(each[2], str | os.PathLike)]
    if files and tables and min(own[0] for own in tables) < max(own[0] for own in files):
        # A file's record that equals the last file's gets no interval, which would end a table's.
        raise ArgumentError("conditions in memory may not start before the last folder or file")
    intervals = {(own.record, own.since): own for own in (_read(algorithm, files) if files else [])}
    first = min((own[0] for own in sources), default=0)
    for since, name, data in sorted(tables, key=lambda own: own[0]):
        if name not in records:
            raise ConditionsError(f"there is no record {name}, only {', '.join(records)}")
        origin = f"the table {name} from {name_of(since)}"
        try:
            columns = _columns_for(records[name], data)
        except InputError as error:
            raise ConditionsError(f"{origin}: {error}") from None
        intervals[name, since] = Interval(name, since, origin, columns)
        if (name, first) not in intervals and records[name].role != lib.HEPCL_RECORD_REQUIRED:
            empty = {own: columns[own][:0] for own in column_specs(records[name]) if own in columns}
            intervals[name, first] = Interval(name, first, origin, empty)
    return list(intervals.values())


def create(intervals: list[Interval]) -> Handle:
    conditions = make("hepcl_conditions", lib.hepcl_conditions_release, lib.hepcl_conditions_create)
    for record, since, origin, columns in intervals:
        with view(columns, len(next(iter(columns.values()), ()))) as table:
            arguments = (table, c_text(origin or None), ffi.NULL)
            copy = lib.hepcl_payload_create_with_origin
            payload = make("hepcl_payload", lib.hepcl_payload_release, copy, *arguments)
        call(lib.hepcl_conditions_add, conditions, c_text(record), since, UNTIL_NEXT, payload)
    return conditions
