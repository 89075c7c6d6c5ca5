"""Drives a C stream, which is the event loop, and shows its results as Tables without a copy."""

import functools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np

from ._arrays import Array, NativeColumns, column_specs
from ._errors import BY_STATUS, ArgumentError, Warn
from ._event_ids import ids_from
from ._native import Handle, c_text, call, ffi, lib, listed, make, sized, text
from ._one_event import OneEvent
from ._progress import Progress
from ._provenance import attributes_of
from ._selection import Selection
from ._sources import Sources
from ._table import Table, ids_between, table_of
from ._warnings import Collector

RESULTS_POINTER = ffi.typeof("hepcl_binding_results *")


class WantedOutput(NamedTuple):
    name: str | None  # None for the first
    columns: tuple[str, ...] | None  # None for the required ones


class StreamOptions(NamedTuple):
    outputs: tuple[WantedOutput, ...]
    selection: Selection
    strict: bool
    max_work: int


class _OutputForm(NamedTuple):
    places: dict[str, int]  # of its columns in the C table
    numbered: frozenset[str]  # these have a second dimension, even with one value in a row
    read_with: dict[str, str]  # the attributes that say how the rows which it names were read


def _check(status: int, taken: Handle) -> None:
    if status:
        raise BY_STATUS[status](text(taken.error.message))


class Stream:
    """Serves one run at a time, and keeps its queues from one to the next."""

    def __init__(
        self,
        chain: Handle,
        options: StreamOptions,
        threads: int,
        launching: Callable[[], AbstractContextManager[None]],
    ) -> None:
        """`launching` gives the context for a run's first batch, at which a driver may compile."""
        self._launching = launching
        self._title = text(lib.hepcl_binding_algorithm_attribute(chain))
        self._warnings = Collector()
        self._pointed_to: list[object] = []
        selection = options.selection
        outputs = [
            {"name": self._keep(c_text(output.name)), "columns": self._c_names(output.columns)}
            for output in options.outputs
        ]
        c_options = sized(
            "hepcl_stream_options",
            outputs=self._keep(ffi.new("hepcl_output[]", outputs)),
            output_count=len(outputs),
            volumes=self._keep(ffi.new("uint32_t[]", selection.volumes)),
            volume_count=len(selection.volumes),
            id_column=self._keep(c_text(selection.id_column)),
            event_column=self._keep(c_text(selection.event_column)),
            rename=self._keep(c_text(selection.rename)),
            units=self._keep(c_text(selection.units)),
            max_rows=selection.max_rows,
            max_work=options.max_work,
            strict=options.strict,
            handler=self._warnings.handler,
            threads=threads,
        )
        release, create = lib.hepcl_binding_stream_release, lib.hepcl_binding_stream_create
        self._handle = make("hepcl_binding_stream", release, create, chain, c_options)
        self._conditions = conditions = lib.hepcl_binding_stream_conditions(self._handle)
        stream = lib.hepcl_binding_stream_handle(self._handle)
        self._counters = [
            text(name)
            for name in listed(lambda index: lib.hepcl_stream_counter(stream, index, ffi.NULL))
        ]
        self._attributes = functools.lru_cache(maxsize=256)(
            lambda used: attributes_of(conditions, used)
        )
        self._forms = self._forms_of_outputs(chain, options)

    def _keep(self, pointer: Handle) -> Handle:
        self._pointed_to.append(pointer)
        return pointer

    def _c_names(self, names: tuple[str, ...] | None) -> Handle:
        if names is None:
            return ffi.NULL
        return self._keep(ffi.new("char *[]", [*self._keep(list(map(c_text, names))), ffi.NULL]))

    def _take_no_events(self) -> Handle:
        taken = ffi.new(RESULTS_POINTER)
        _check(lib.hepcl_binding_stream_no_events(self._handle, taken), taken)
        return taken

    def _forms_of_outputs(self, chain: Handle, options: StreamOptions) -> list[_OutputForm]:
        forms, found = [], ffi.new("hepcl_chain_output **")
        with ffi.gc(self._take_no_events().results, lib.hepcl_results_release) as results:
            for index, output in enumerate(options.outputs):
                call(lib.hepcl_chain_find_output, chain, c_text(output.name), found)
                offered = column_specs(found[0].spec)
                names = list(NativeColumns(lib.hepcl_results_table(results, index), results))
                if not names:
                    raise ArgumentError(f"columns names none of {', '.join(offered)}")
                numbered = frozenset(name for name in offered if offered[name].is_numbered)
                places = {name: place for place, name in enumerate(names)}
                is_of_a_step = lib.hepcl_binding_names_made_rows(self._handle, index)
                read_with = {} if is_of_a_step else options.selection.attributes()
                forms.append(_OutputForm(places, numbered, read_with))
        return forms

    def _tables(self, taken: Handle, ids: dict[str, Array], used: tuple[int, ...]) -> list[Table]:
        """Takes the results over. They live as long as any array of theirs does."""
        results, events = ffi.gc(taken.results, lib.hepcl_results_release), taken.event_count
        counters = dict(
            zip(self._counters, ffi.unpack(taken.counters, len(self._counters)), strict=False)
        )
        tables = []
        for index, form in enumerate(self._forms):
            rows = lib.hepcl_results_table(results, index) if index else taken.first_table
            columns = NativeColumns(
                rows, results, functools.partial(_completed, results, index, form)
            )
            offsets = (
                (0, columns.rows)
                if events == 1
                else ffi.unpack(lib.hepcl_table_offsets(rows), events + 1)
            )
            table = table_of(columns, np.array(offsets), ids)
            table.counters, table.attributes = counters, self._attributes(used) | form.read_with
            tables.append(table)
        return tables

    def run_one_event(self, event: OneEvent, warn: Warn) -> list[Table]:
        taken, columns = ffi.new(RESULTS_POINTER), event.columns
        status = lib.hepcl_binding_run_event(
            self._handle, columns, len(columns), event.rows, event.c_id, taken
        )
        if status:
            self._warnings.clear()
            _check(status, taken)
        tables = self._tables(taken, event.ids, (taken.interval,))
        self._warnings.pass_on(warn)
        return tables

    def _start(self, sources: Sources, gathers: bool) -> None:
        arguments = (sources.array, len(sources.array), sources.piece, sources.suppliers, gathers)
        try:
            call(lib.hepcl_binding_stream_start, self._handle, *arguments)
        finally:
            sources.raise_interruption()

    def _advance(self, sources: Sources, taken: Handle, progress: Progress) -> None:
        """Python can be interrupted between two such calls."""
        before = taken.events_done
        if before:
            status = lib.hepcl_binding_stream_next(self._handle, taken)
        else:
            with self._launching():
                status = lib.hepcl_binding_stream_next(self._handle, taken)
        sources.raise_interruption()
        _check(status, taken)
        done, leading = taken.events_done, sources.leading
        expected = taken.events_expected if leading is None else len(leading.offsets) - 1
        # A run of one event has no progress to show.
        if done > 1 or expected > 1:
            progress.total = done if done == before else max(expected, done) if expected else None
            progress.advance(done - before)

    def _stop(self, sources: Sources, progress: Progress) -> None:
        lib.hepcl_binding_stream_stop(self._handle)
        sources.close()
        progress.close()
        self._warnings.clear()

    def run(self, sources: Sources, warn: Warn) -> list[Table]:
        """All results in one Table for each output."""
        if sources.leading is not None and sources.has_no_event():
            return self._tables(self._take_no_events(), sources.leading._ids, ())
        taken, progress = ffi.new(RESULTS_POINTER), Progress(self._title, "events")
        try:
            self._start(sources, gathers=True)
            while not taken.results:
                self._advance(sources, taken, progress)
            ids = (
                ids_from(taken.ids, taken.event_count)
                if sources.leading is None
                else sources.leading._ids
            )
            is_used = ffi.unpack(self._conditions.is_used, self._conditions.count)
            tables = self._tables(taken, ids, tuple(np.flatnonzero(is_used).tolist()))
            self._warnings.pass_on(warn)
            return tables
        finally:
            self._stop(sources, progress)

    def iterate(self, sources: Sources, warn: Warn) -> Iterator[list[Table]]:
        """The results batch by batch."""
        if sources.has_no_event():
            return
        taken, first, progress = ffi.new(RESULTS_POINTER), 0, Progress(self._title, "events")
        try:
            self._start(sources, gathers=False)
            while True:
                self._advance(sources, taken, progress)
                if not taken.results:
                    break
                end = first + taken.event_count
                ids = (
                    ids_from(taken.ids, end - first)
                    if sources.leading is None
                    else ids_between(sources.leading, first, end)
                )
                tables, first = self._tables(taken, ids, (taken.interval,)), end
                self._warnings.pass_on(warn)
                yield tables
                # Their pinned memory should be free for the next batch, if the caller is done.
                del tables
            self._warnings.pass_on(warn)
        finally:
            self._stop(sources, progress)


def _completed(results: Handle, table: int, form: _OutputForm, name: str, array: Array) -> Array:
    """Is called when a column is first used, so that one event's unused columns cost nothing."""
    lib.hepcl_binding_complete_column(results, table, form.places[name])
    return array[:, None] if array.ndim == 1 and name in form.numbered else array
