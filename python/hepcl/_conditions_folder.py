"""Saves conditions as a folder, with a subfolder for each later interval."""

import json
import math
import os
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from . import _conditions
from ._arrays import Array, column_specs, view
from ._conditions import Interval
from ._errors import ConditionsError, Error, OutputError
from ._names import square_names, value_names
from ._native import FilePath, Handle, items, lib, text


def _rows(columns: dict[str, Array]) -> int:
    return len(next(iter(columns.values()), ()))


def _are_equal(first: dict[str, Array], second: dict[str, Array]) -> bool:
    return first.keys() == second.keys() and all(
        np.array_equal(first[name], second[name], equal_nan=True) for name in first
    )


def _changes(
    algorithm: Handle, intervals: list[Interval]
) -> dict[tuple[int, str], dict[str, Array]]:
    """The columns for each start and record, where they differ from the record's before."""
    # Payloads give every column one form, whatever it came from.
    found = _conditions.intervals_in(_conditions.create(intervals), algorithm)
    changes, latest = {}, dict[str, dict[str, Array]]()
    for record, since, _, columns in found:
        contents = columns if _rows(columns) else {}
        if not _are_equal(contents, latest.get(record, {})):
            changes[since, record] = latest[record] = contents
    return changes


def _write_csv(path: Path, record: Handle, columns: dict[str, Array]) -> None:
    names, texts = [], []
    for name, spec in column_specs(record).items():
        if name in columns:
            numbered = square_names(name) if spec.width == 16 else value_names(name, spec.width)
            names += numbered if spec.is_numbered else [name]
            # These are the shortest texts that give the same bits when they are read.
            texts.append(columns[name].astype(str))
    lines = [names, *np.column_stack(texts).tolist()]
    path.write_text("".join(",".join(line) + "\n" for line in lines))


def _fits_csv(algorithm: Handle, record: Handle, columns: dict[str, Array]) -> bool:
    specs = column_specs(record).values()
    if not columns or any(
        spec.width != 1 and not (spec.is_numbered and 0 < spec.width <= 16) for spec in specs
    ):
        return False
    with view(columns, _rows(columns)) as table:
        return not lib.hepcl_binding_needs_json(algorithm, record.name, table)


def _json_rows(record: Handle, columns: dict[str, Array]) -> list[dict[str, Any]]:
    cells = {}
    for name, spec in column_specs(record).items():
        if name in columns:
            values = columns[name]
            is_list = spec.is_numbered or spec.width > 1
            cells[name] = (values.reshape(len(values), -1) if is_list else values).tolist()
    return [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]


def _json_keys(algorithm: Handle, columns: dict[str, Array]) -> dict[str, Any]:
    widths = {text(key.name): key.list_width for key in items(algorithm.keys, algorithm.key_count)}
    keys: dict[str, Any] = {}
    for name, values in columns.items():
        # JSON has no number for infinity.
        numbers = [
            value if math.isfinite(value) else str(value) for value in values.ravel().tolist()
        ]
        width = widths[name]
        pairs = [numbers[i : i + width] for i in range(0, len(numbers), width or 1)]
        keys[name] = numbers[0] if not width else numbers if width == 1 else pairs
    return keys


def _write_json(path: Path, members: dict[str, Any]) -> None:
    lines = (f"\n  {json.dumps(name)}: {json.dumps(value)}" for name, value in members.items())
    path.write_text("{" + ",".join(lines) + "\n}\n")


def _write_interval(folder: Path, algorithm: Handle, given: dict[str, dict[str, Array]]) -> None:
    folder.mkdir(exist_ok=True)
    records = _conditions.records_of(algorithm)
    members: dict[str, Any] = {}
    for name, columns in given.items():
        if records[name].role == lib.HEPCL_RECORD_STARTING_KEYS:
            _write_json(folder / f"{name}.json", _json_keys(algorithm, columns))
        elif _conditions.has_keys(records[name]):
            members |= _json_keys(algorithm, columns)
        elif _fits_csv(algorithm, records[name], columns):
            _write_csv(folder / f"{name}.csv", records[name], columns)
        else:
            members[name] = _json_rows(records[name], columns)
    # Even an empty one lets an algorithm share the folder that takes none of the other files.
    _write_json(folder / "conditions.json", members)


def _subfolder_of(since: int) -> str:
    run, lumi = divmod(since, 2**32)
    return f"from-run-{run}-lumi-{lumi}" if lumi else f"from-run-{run}" if run else ""


def _write(folder: Path, algorithm: Handle, intervals: list[Interval]) -> None:
    """Fills the folder, and makes sure that it gives the same conditions when it is read."""
    changes = _changes(algorithm, intervals)
    by_start: dict[int, dict[str, dict[str, Array]]] = defaultdict(dict)
    by_start[min(interval.since for interval in intervals)] = {}
    for (since, record), columns in changes.items():
        by_start[since][record] = columns
    folder.mkdir()
    for since, given in by_start.items():
        _write_interval(folder / _subfolder_of(since), algorithm, given)
    try:
        read = _changes(algorithm, _conditions.gather(algorithm, folder, lambda _: None))
    except Error as error:
        raise ConditionsError(f"no folder can hold these conditions: {error}") from None
    for place in sorted(changes.keys() | read.keys()):
        if not _are_equal(changes.get(place, {}), read.get(place, {})):
            raise ConditionsError(f"no folder can hold the record {place[1]} as it is here")


def save(algorithm: Handle, intervals: list[Interval], path: FilePath) -> None:
    folder = Path(os.path.realpath(path))
    try:
        exists = folder.exists()
        if exists and any(folder.iterdir()):
            raise OutputError(f"{path}: the folder is not empty; name a new one")
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(
            prefix=".", dir=folder if exists else folder.parent
        ) as aside:
            whole = Path(aside, folder.name)
            _write(whole, algorithm, intervals)
            # A folder that exists is kept, since it may be mounted, or be somebody's current one.
            for entry in list(whole.iterdir()) if exists else [whole]:
                entry.rename(folder / entry.name if exists else folder)
    except Error:
        raise
    except OSError as error:
        raise OutputError(f"{path}: cannot write the folder: {error.strerror}") from None
