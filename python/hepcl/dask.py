"""Runs on Dask's workers, each of which opens a device once and uploads conditions once."""

import inspect
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

import dask.bag
import distributed
import numpy as np
from dask.base import is_dask_collection
from dask.callbacks import Callback
from dask.delayed import delayed
from dask.sizeof import sizeof

from . import _writing
from ._blocks import BlockReader
from ._errors import ArgumentError, DataWarning, printable
from ._files import Reader
from ._foreign import NamedColumns, starts_of
from ._inputs import InputSpec
from ._names import DOUBTFUL, renamed
from ._native import FilePath, ffi, lib
from ._paths import FilePart, files_in
from ._progress import Progress, silence
from ._runner import Runner
from ._selection import Selection
from ._table import Table

__all__ = ["run", "write"]
FIRST_TASKS_NOTE = "each worker first compiles its kernels"


@sizeof.register(Table)  # type: ignore[untyped-decorator]
def _bytes_of(table: Table) -> int:
    return sum(values.nbytes for values in table._columns.values())


def _warn_client(message: str) -> None:
    distributed.warn(printable(message), DataWarning)


def _run_each(algorithm: Runner, inputs: Any, options: dict[str, Any]) -> list[Any]:
    with silence():
        return [algorithm._run(data, _warn_client, **options) for data in inputs]


def _run_one(algorithm: Runner, data: Any, options: dict[str, Any]) -> list[Any]:
    return _run_each(algorithm, [data], options)


def _split(part: FilePart, events: int, algorithm: Runner, selection: Selection) -> list[FilePart]:
    """Cuts a file into tasks, unless it is CSV, which cannot be entered in the middle."""
    if part.format:
        # A chain knows its columns only once it is compiled, and the client may have no device.
        chain = algorithm._build_chain()
        spec = InputSpec(
            lib.hepcl_settings_algorithm(lib.hepcl_chain_step(chain, 0).settings).inputs
        )
        tasks = BlockReader(part, spec, selection).tasks(events)
    elif part.path.lower().endswith((".h5", ".hdf5")):
        reader = Reader(part, ffi.NULL, selection)
        with reader.handle:
            places = range(lib.hepcl_reader_events(reader.handle))
        tasks = [places[i : i + events] for i in places[::events]]
    else:
        tasks = []
    return [replace(part, entries=entries) for entries in tasks] or [part]


def _last_event(frame: Any, names: list[str]) -> int:
    """The first row of the frame's last event."""
    starts = starts_of(np.asarray(NamedColumns(frame)[name]) for name in names)
    return int(starts[-1]) if len(starts) else 0


def _joined(tail: Any, frame: Any) -> Any:
    import pandas

    return frame if tail is None or tail.empty else pandas.concat([tail, frame])


def _tail(before: Any, frame: Any, names: list[str]) -> Any:
    """The last event so far, which may have begun in the tail of the partition before."""
    start = _last_event(frame, names)
    frame = frame.iloc[start:] if start else _joined(before, frame)
    return frame.iloc[_last_event(frame, names) :].copy()


def _body(before: Any, frame: Any, names: list[str], is_last: bool) -> Any:
    frame = _joined(before, frame)
    return frame if is_last else frame.iloc[: _last_event(frame, names)]


def _whole_events(frame: Any, selection: Selection) -> list[Any]:
    """The partitions, each of which leaves its last event to the next, where that may go on."""
    roles = NamedColumns(frame._meta, selection.rename).event_columns(selection.event_column)
    given_name = renamed(tuple(NamedColumns(frame._meta)), selection.rename)
    names = [given_name[column.name] for role, column in roles.items() if role != DOUBTFUL]
    if "event" not in roles:
        raise ArgumentError("a Dask frame needs a column event, since partitions cut anywhere")
    parts, tail, bodies = frame.to_delayed(), None, []
    for place, part in enumerate(parts):
        bodies.append(delayed(_body)(tail, part, names, place == len(parts) - 1))
        tail = delayed(_tail)(tail, part, names)
    return bodies


def _client() -> Any:
    try:
        return distributed.get_client()
    except ValueError:
        return None


def _in_order(results: Any) -> Iterator[Any]:
    """The items of a bag, each fetched from its worker when its turn comes."""
    client = _client()
    if client is None:
        yield from results.compute()
        return
    futures = deque(client.compute(results.to_delayed()))
    with closing(Progress("on Dask", "tasks", len(futures))) as progress:
        progress.advance(0, FIRST_TASKS_NOTE)
        while futures:
            try:
                distributed.wait(futures[0], timeout=1)
            except distributed.TimeoutError:
                progress.advance(0)
                continue
            progress.advance(1, "")
            yield from futures.popleft().result()


class _Results(dask.bag.Bag):
    """A bag that shows the progress of its computation."""

    def compute(self, **options: Any) -> Any:
        if _client() and not options:
            return list(_in_order(self))
        with Progress("on Dask", "tasks") as progress:

            def count(_key: Any, _result: Any, _graph: Any, state: Any, _worker: Any) -> None:
                waiting = sum(len(state[stage]) for stage in ("ready", "waiting", "running"))
                progress.total = len(state["finished"]) + waiting
                progress.advance()

            with Callback(posttask=count):
                return super().compute(**options)  # type: ignore[no-untyped-call]


def run(algorithm: Runner, data: Any, *, events_per_task: int = 100, **options: Any) -> Any:
    """A lazy Dask bag of Tables, whose events are those of one run, in order.

    Args:
        algorithm: An algorithm or a chain. It travels with its conditions. Workers must find a
            plugin under the path that it has here.
        data: Paths that all workers can read; a Dask frame with a column event; a bag, or a list
            of delayed objects, of anything that `Algorithm.run` takes; or another collection
            whose partitions are such, as dask-awkward's are.
        events_per_task: For HDF5, Parquet and ROOT, where a task has at least a sixteenth of a row
            group or basket. A CSV file is one task.
        **options: Those of `Algorithm.run`, but for `inputs`. With `outputs`, the bag has dicts of
            Tables, from which its `pluck` takes one output.
    """
    inspect.signature(algorithm.run).bind(data, **options)
    if options.get("inputs"):
        raise ArgumentError(
            "on Dask there is only one input; let a step of a chain make the others"
        )
    if events_per_task < 1:
        raise ArgumentError(f"events_per_task must be 1 or more, not {events_per_task}")
    selection = Selection(event_column=options.get("event_column"))
    selection = selection.mapped(options.get("rename"), options.get("units"))
    task = _run_each if isinstance(data, dask.bag.Bag) else _run_one
    if hasattr(data, "to_delayed"):
        parts = _whole_events(data, selection) if hasattr(data, "iloc") else data.to_delayed()
    elif isinstance(data, list | tuple) and data and all(map(is_dask_collection, data)):
        parts = data
    elif files := files_in(data):
        parts = [
            part for file in files for part in _split(file, events_per_task, algorithm, selection)
        ]
    else:
        raise ArgumentError(f"{type(data).__name__} is neither paths nor a Dask collection")
    # As one node of the graph, it goes to each worker only once.
    shared = delayed(algorithm, traverse=False)
    bag = dask.bag.from_delayed([delayed(task)(shared, part, options) for part in parts])
    return _Results(bag.dask, bag.name, bag.npartitions)


def write(results: Any, path: FilePath, *, per_event: bool = False) -> None:
    """Computes a bag of Tables, and writes them in order, here, into the file of a single run."""
    _writing.write(_in_order(results), path, per_event=per_event)
