"""Cuts events into batches, and keeps enough of them on the device to fill it."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from ._arrays import Array, NativeColumns, view
from ._errors import ConditionsError, Error, InputError, LostError, OutOfMemoryError, Warn
from ._gathering import Gathering
from ._native import Handle, call, ffi, lib, make, text
from ._processor import Processor, Request
from ._review import Outcome, Yield, name_of
from ._table import Table, concat, events_between, layout_of, table_of
from ._workers import Workers, at_once

MOST_WARNINGS = 10
JOB_OPTIONS, JOB_OPTIONS_SIZE = ffi.typeof("hepcl_job_options *"), ffi.sizeof("hepcl_job_options")


class Options(NamedTuple):
    request: Request
    row_type: type[np.uint32] | type[np.uint64]
    strict: bool
    max_rows: int
    max_work: int
    bad_row: str  # such as "row left out"
    warn: Warn
    doubt: Warn  # warns too, or in a strict run raises

    def for_job(self, conditions: Handle, key: int) -> Handle:
        own = ffi.new(JOB_OPTIONS)
        own.size, own.outputs, own.output_count = JOB_OPTIONS_SIZE, self.request.output, 1
        own.conditions, own.key = conditions, key
        own.max_rows, own.max_work = self.max_rows, self.max_work
        return own


class Batch(NamedTuple):
    table: Table
    key: int
    path: str | None


class BadRows:
    """What the jobs of a run have reported, for one warning."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self._texts: list[str] = []
        self._count = 0

    def take(self, batch: Batch, job: Handle) -> None:
        count, table = ffi.new("size_t *"), batch.table
        log = lib.hepcl_job_log(job, count)
        for index in range(min(count[0], MOST_WARNINGS - len(self._texts))):
            entry, lines = log[index], table._columns.get("row_line")
            line = entry.row if lines is None else lines[table.offsets[entry.event] + entry.row]
            event = table.events["event"][entry.event]
            place = f"{batch.path}:{line}" if batch.path else f"event {event}, row {line}"
            if self.options.strict:
                raise InputError(f"{place}: {text(entry.text)}")
            self._texts.append(f"{place}: {self.options.bad_row}: {text(entry.text)}")
        self._count += count[0]

    def warn(self) -> None:
        if self._count > len(self._texts):
            self._texts.append(f"and {self._count - len(self._texts)} more")
        if self._texts:
            self.options.warn("\n".join(self._texts))


def join_small(events: Iterable[Table], load: Handle) -> Iterator[Table]:
    """A file's events, as many at a time as make a batch."""
    waiting: list[Table] = []
    rows = 0
    for event in events:
        is_full = len(waiting) == load.batch_events or rows + len(event) > load.batch_rows
        if waiting and (is_full or layout_of(event) != layout_of(waiting[0])):
            yield concat(waiting)
            waiting, rows = [], 0
        waiting.append(event)
        rows += len(event)
    if waiting:
        yield concat(waiting)


class Run:
    def __init__(self, processor: Processor, options: Options) -> None:
        self.processor, self.options = processor, options
        self._workers = Workers(processor.context.copying_threads)
        self._running: deque[tuple[Batch, Future[Handle]]] = deque()
        self._results = Gathering(self._workers)
        self._rows_done = self._rows_in_all = 0
        self._bad_rows = BadRows(options)
        self._has_warned_of_ids = False
        self._outcome = Outcome(processor.setup)
        self._used_starts: set[int] = set()

    def _keys(self, table: Table, path: str | None) -> list[int]:
        """Where each event's conditions are looked up."""
        events, ids, starts = len(table.offsets) - 1, table._ids, self.processor.starts
        if not starts or starts == [0]:
            return [0] * events
        lacking = "run" if "run" not in ids else "lumi" if "lumi" not in ids else ""
        matters = lacking == "run" or any(since & 0xFFFFFFFF for since in starts)
        if lacking and matters and not self._has_warned_of_ids:
            self.options.doubt(
                f"{path or 'the input'} has no column {lacking}, so that counts as 0"
            )
            self._has_warned_of_ids = True
        run, lumi = (ids.get(own, np.zeros(events)).astype(np.uint64) for own in ("run", "lumi"))
        keys = run << np.uint64(32) | lumi
        places = np.searchsorted(np.array(starts, np.uint64), keys, "right") - 1
        if (places < 0).any():
            early = np.argmin(places)
            raise ConditionsError(
                f"{f'{path}: ' if path else ''}event {table.events['event'][early]} is of "
                f"{name_of(int(keys[early]))}, and the conditions start at {name_of(starts[0])}"
            )
        return [starts[place] for place in places]

    def _batches(self, table: Table, path: str | None) -> Iterator[Batch]:
        keys = self._keys(table, path)
        if len(keys) == 1:
            yield Batch(table, keys[0], path)
            return
        offsets, load, first = table.offsets.tolist(), self.processor.load, 0
        for end in range(1, len(keys) + 1):
            if (
                end == len(keys)
                or keys[end] != keys[first]
                or end - first == load.batch_events
                or offsets[end + 1] - offsets[first] > load.batch_rows
            ):
                yield Batch(events_between(table, first, end), keys[first], path)
                first = end

    def _submit(self, batch: Batch, queue: Handle) -> Handle:
        table, processor = batch.table, self.processor
        wanted = self.options.for_job(processor.conditions, batch.key)
        with view(table._columns, len(table)) as rows:
            if len(table.offsets) > 2:
                offsets = ffi.from_buffer("uint32_t[]", table.offsets.astype(np.uint32))
                call(lib.hepcl_table_set_events, rows, offsets, len(offsets) - 1)
            arguments = (queue, processor.handle, rows, wanted)
            return make("hepcl_job", lib.hepcl_job_release, lib.hepcl_job_submit, *arguments)

    def _named(self, result: Table, source: Table) -> dict[str, Array]:
        """The result's columns, with the names that the source gives its rows."""
        names, columns = source._columns["row_name"], dict(result._columns)
        firsts = np.repeat(source.offsets[:-1], np.diff(result.offsets))
        for name, spec in self.options.request.columns.items():
            rows = columns[name]
            if name == "id":
                columns[name] = names
            elif spec.names_rows and rows.ndim == 1:
                columns[name] = names[firsts + rows].astype(self.options.row_type)
            elif spec.names_rows:
                used = np.arange(spec.width) < columns[f"{name}_count"][:, None]
                columns[name] = (names[firsts[:, None] + rows] * used).astype(self.options.row_type)
        return columns

    def _result_of(self, batch: Batch, job: Handle) -> Table:
        source = batch.table
        table = make("hepcl_table", lib.hepcl_table_release, lib.hepcl_job_result, job, ffi.NULL)
        columns = NativeColumns(table, table, self.options.request.adapt)
        offsets = np.array(ffi.unpack(lib.hepcl_table_offsets(table), len(source.offsets)))
        result = table_of(columns, offsets, source._ids)
        if "row_name" in source._columns:
            result._columns = self._named(result, source)
        value, counters = ffi.new("uint64_t *"), {}
        for index, name in enumerate(self.processor.counters):
            lib.hepcl_job_counter(job, index, value)
            counters[name] = value[0]
        result.counters = counters
        return result

    def _keep(self, batch: Batch, result: Table, job: Handle) -> None:
        self._bad_rows.take(batch, job)
        self._used_starts.add(batch.key)
        if self._outcome.is_due(Yield(len(batch.table), len(result), result.counters)):
            with view(batch.table._columns, len(batch.table)) as rows:
                self._outcome.survey(batch.key, rows)
        self._rows_done += len(batch.table)
        self._results.add(result, self._rows_done / (self._rows_in_all or 2 * self._rows_done + 1))

    def _abandon_running(self) -> list[Batch]:
        """Frees their memory here, since the collector might do it while a queue is in use."""
        running, self._running = self._running, deque()
        for job in [job.result() for _, job in running if not job.exception()]:
            lib.hepcl_job_wait(job, ffi.NULL)
            ffi.release(job)
        return [batch for batch, _ in running]

    def _run_singly(self, batch: Batch, error: Error) -> None:
        """After a failure: one event may fit where a batch did not, or else can be named."""
        events = len(batch.table.offsets) - 1
        if isinstance(error, LostError):
            raise error
        later = self._abandon_running()
        for place in range(events):
            single = batch._replace(table=events_between(batch.table, place, place + 1))
            try:
                if events == 1 and not isinstance(error, OutOfMemoryError):
                    raise error
                job = self._submit(single, self.processor.context.queue(0))
                result = self._result_of(single, job)
            except Error as own:
                if not (batch.path or batch.table._ids):
                    raise
                place_text = f"{batch.path}: " if batch.path else ""
                number = single.table.events["event"][0]
                raise type(own)(f"{place_text}in event {number}: {own}") from None
            with job:
                self._keep(single, result, job)
        for each in later:
            self._start(each, 0)
            self._finish_oldest()

    def _finish_oldest(self) -> None:
        batch, submitting = self._running.popleft()
        with ExitStack() as releases:
            try:
                job = releases.enter_context(submitting.result())
                result = self._result_of(batch, job)
            except Error as error:
                failure = error
            else:
                return self._keep(batch, result, job)
        self._run_singly(batch, failure)

    def _start(self, batch: Batch, number: int) -> None:
        load = self.processor.load
        while self._running and (
            len(self._running) == load.queues
            or len(batch.table) + sum(len(own.table) for own, _ in self._running)
            > load.rows_in_flight
        ):
            self._finish_oldest()
        queue = self.processor.context.queue(number % load.queues)
        # Submitting copies the input. The first batch, often the only one, is not worth a thread.
        submit = self._workers.submit if number else at_once
        self._running.append((batch, submit(self._submit, batch, queue)))

    def _no_events(self) -> Table:
        columns = {}
        for name, spec in self.options.request.columns.items():
            dtype = np.dtype(self.options.row_type) if spec.names_rows else spec.dtype
            empty = np.zeros((0, spec.width) if spec.width > 1 else 0, dtype)
            columns[name] = self.options.request.adapt(name, empty)
        result = table_of(columns, np.zeros(1, np.int64), {})
        result.counters = dict.fromkeys(self.processor.counters, 0)
        return result

    def over(self, tables: Iterable[tuple[Table, str | None]], rows: int = 0) -> Table:
        """The result of tables, each with the path of its file or None, and their rows if known."""
        number, self._rows_in_all = 0, rows
        try:
            for table, path in tables:
                for batch in self._batches(table, path):
                    self._start(batch, number)
                    number += 1
            while self._running:
                self._finish_oldest()
            result = self._results.table()
        except LostError:
            self.processor.context.is_lost = True
            raise
        finally:
            self._abandon_running()
            self._workers.stop()
        self._bad_rows.warn()
        result = self._no_events() if result is None else result
        whole_run = Yield(self._rows_done, len(result), result.counters)
        if self._outcome.is_due(whole_run):
            self._outcome.tell(whole_run, self.options.doubt, self.options.warn)
        result.attributes = self.processor.setup.attributes(frozenset(self._used_starts)).copy()
        return result
