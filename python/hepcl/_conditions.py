"""Conditions from folders, files and tables. They are held as arrays, so that they can travel."""

import os
from collections.abc import Container, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array, column_specs, payload_columns, view
from ._errors import ArgumentError, ConditionsError, InputError, Warn
from ._files import read_parts
from ._foreign import NamedColumns, flat_columns
from ._names import names_for, spelling_among
from ._native import Handle, c_text, call, ffi, handler_for, items, lib, listed, make, text, whole
from ._numbers import exactly
from ._paths import files_in
from ._selection import Selection
from ._settings import create as create_settings
from ._settings import key_named, keys_of
from ._table import stacked

UNTIL_NEXT = 2**64 - 1


class Interval(NamedTuple):
    record: str
    since: int
    origin: str
    columns: dict[str, Array]


class Source(NamedTuple):
    since: int
    record: str | None  # None for a folder
    data: Any  # a path or a table


def key_of(start: Any) -> int:
    run, lumi = start if isinstance(start, tuple) else (start, 0)
    return whole("run", run, 2**32 - 1) << 32 | whole("lumi", lumi, 2**32 - 1)


def records_of(algorithm: Handle) -> dict[str, Handle]:
    return {
        text(record.name): record for record in items(algorithm.records, algorithm.record_count)
    }


def find(conditions: Handle, record: str, key: int) -> Handle:
    release = lib.hepcl_payload_release
    return make(
        "hepcl_payload", release, lib.hepcl_conditions_find, conditions, c_text(record), key
    )


def _starts_of(conditions: Handle, record: str) -> Iterator[int]:
    key, start = 0, ffi.new("uint64_t *")
    while key < UNTIL_NEXT and lib.hepcl_conditions_next_start(
        conditions, c_text(record), key, start
    ):
        yield start[0]
        key = start[0] + 1


def intervals_in(conditions: Handle, algorithm: Handle) -> list[Interval]:
    intervals = []
    for record in records_of(algorithm):
        for since in _starts_of(conditions, record):
            payload = find(conditions, record, since)
            origin = text(lib.hepcl_payload_origin(payload))
            intervals.append(Interval(record, since, origin, payload_columns(payload)))
    return intervals


def _by_start(given: Any) -> dict[Any, Any]:
    has_starts = isinstance(given, Mapping) and not any(isinstance(start, str) for start in given)
    return dict(given) if has_starts else {0: given}


def with_records(given: Any, records: dict[str, Any]) -> Any:
    """The conditions, which may be None, with these records for all runs."""
    if not records:
        return given
    by_start = {} if given is None else _by_start(given)
    first = by_start.get(0, [])
    return by_start | {0: [*(first if isinstance(first, list) else [first]), records]}


def _loaded(data: Any) -> Any:
    """A record in Parquet or ROOT becomes a table. The C library reads any other file."""
    files = files_in(data) if isinstance(data, str | os.PathLike) else None
    return read_parts(files, Selection()) if files and files[0].format else data


def declared_part(record: Handle, data: Any) -> Any:
    """A table without the columns that the record lacks, as TrackML's detectors.csv has them."""
    if data is None or isinstance(data, str | os.PathLike):
        return data
    named = NamedColumns(data)
    return {name: named[name] for name in names_for(named, column_specs(record))}


def take_records(
    algorithm: Handle, keywords: dict[str, Any], keys: Container[str]
) -> dict[str, Any]:
    """Removes the keywords that name no key but a record of rows, and returns those records."""
    records = {}
    for name, record in records_of(algorithm).items():
        data = None if name in keys or has_keys(record) else keywords.pop(name, None)
        # Only an optional column can be misspelt unnoticed, and calls for the warning.
        columns = items(record.columns, record.column_count)
        is_checked = all(column.presence == lib.HEPCL_REQUIRED for column in columns)
        if data is not None:
            records[name] = declared_part(record, data) if is_checked else data
    return records


def _sources(given: Any) -> Iterator[Source]:
    for start, sources in _by_start(given).items():
        for source in sources if isinstance(sources, list) else [sources]:
            if isinstance(source, str | os.PathLike):
                yield Source(key_of(start), None, source)
            elif isinstance(source, Mapping) and all(isinstance(name, str) for name in source):
                yield from (
                    Source(key_of(start), record, _loaded(data)) for record, data in source.items()
                )
            elif source is not sources and not key_of(start) and isinstance(source, Mapping):
                yield from _sources(source)
            else:
                raise ArgumentError(
                    "conditions are a folder, a dict of records, a dict from a run or (run, lumi) "
                    "to those, or a list of any of these"
                )


def _read(algorithm: Handle, files: list[Source], doubt: Warn) -> list[Interval]:
    messages: list[str] = []
    handler = handler_for(messages)
    sources = [(c_text(path), since, c_text(record)) for since, record, path in files]
    arguments = (algorithm, sources, len(sources), handler, ffi.NULL)
    release = lib.hepcl_conditions_release
    conditions = make("hepcl_conditions", release, lib.hepcl_conditions_read, *arguments)
    for message in messages:
        doubt(message)
    return intervals_in(conditions, algorithm)


def has_keys(record: Handle) -> bool:
    return record.role not in (lib.HEPCL_RECORD_REQUIRED, lib.HEPCL_RECORD_OPTIONAL)


def _keys_of_record(algorithm: Handle, record: str) -> set[str]:
    keys = items(algorithm.keys, algorithm.key_count)
    return {text(key.name) for key in keys if text(key.record) == record}


def _without_sharers_keys(algorithm: Handle, record: str, data: Any) -> dict[str, Any]:
    """As in a folder, a record may have keys that only other algorithms take from it."""
    theirs = set().union(
        *(_keys_of_record(other, record) for other in listed(lib.hepcl_catalog_at))
    )
    passed_over = theirs - keys_of(algorithm).keys()
    return {name: data[name] for name in data if name not in passed_over}


def _key_columns(algorithm: Handle, data: Any, earlier: Interval | None) -> dict[str, Array]:
    """As in conditions.json, a key that is left out stays as it was. None gives the default."""
    settings, keys = create_settings(algorithm), keys_of(algorithm)
    given: dict[str, Any] = {}
    for name in (name for name in data if name != "event"):
        members = data[name] if isinstance(data[name], Mapping) else None
        given |= (
            {f"{name}.{member}": members[member] for member in members}
            if members
            else {name: data[name]}
        )
    columns = dict(earlier.columns) if earlier else {}
    for name, value in given.items():
        key = keys[key_named(settings, name)]
        columns[key.name] = np.array(key.default if value is None else value, np.float64).reshape(
            1, -1
        )
    # In the order of a file's, so that equal keys make equal payloads.
    return {name: columns[name] for name in keys if name in columns}


def _row_columns(record: Handle, data: Any, origin: str, doubt: Warn) -> dict[str, Array]:
    specs, named = column_specs(record), NamedColumns(data)
    given, _ = flat_columns({name: named[name] for name in names_for(named, specs)})
    # A misspelt column would otherwise count as absent unnoticed. Every Table has an event.
    if unused := [name for name in named if name not in {*given, *named.levels, "event"}]:
        doubt(f"{origin}: columns not used: {', '.join(unused)}")
    columns = {}
    for name, spec in specs.items():
        spelling = spelling_among(given, name)
        values = stacked(given, name) if spelling is None else given[spelling]
        if values is not None:
            columns[name] = exactly(name, values, spec.dtype).copy()
    return columns


def gather(algorithm: Handle, given: Any, doubt: Warn) -> list[Interval]:
    sources, records = list(_sources(given)), records_of(algorithm)
    files = [source for source in sources if isinstance(source.data, str | os.PathLike)]
    tables = [source for source in sources if not isinstance(source.data, str | os.PathLike)]
    intervals = {
        (interval.record, interval.since): interval
        for interval in (_read(algorithm, files, doubt) if files else [])
    }
    latest = {interval.record: interval for interval in intervals.values()}
    # A folder's subfolders start later than it does, and may be all that it has.
    read_starts = [since for _, since in intervals]
    last_file = max([0, *read_starts, *(file.since for file in files)])
    if any(table.record in latest and table.since < last_file for table in tables):
        # A file's record that equals the last file's gets no interval, which would end a table's.
        raise ArgumentError("conditions in memory may not start before the last folder or file")
    first = min([*read_starts, *(table.since for table in tables)], default=0)
    for since, name, data in sorted(tables, key=lambda table: table.since):
        if name not in records:
            raise ConditionsError(f"there is no record {name}, only {', '.join(records)}")
        origin = f"the table {name} from run {since >> 32}, block {since & 0xFFFFFFFF}"
        try:
            if has_keys(records[name]):
                taken = _without_sharers_keys(algorithm, name, data)
                columns = _key_columns(algorithm, taken, latest.get(name))
            else:
                columns = _row_columns(records[name], data, origin, doubt)
        except InputError as error:
            raise ConditionsError(f"{origin}: {error}") from None
        latest[name] = intervals[name, since] = Interval(name, since, origin, columns)
        # An optional record that only a later table gives has no rows until then.
        if (name, first) not in intervals and records[name].role != lib.HEPCL_RECORD_REQUIRED:
            empty = {
                column: columns[column][:0]
                for column in column_specs(records[name])
                if column in columns
            }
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
