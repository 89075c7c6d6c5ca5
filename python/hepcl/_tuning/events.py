"""Events whose hits stay on the device and whose truth stays joined, to be scored many times."""

import json
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Array, NativeColumns, column_specs, view
from .._candidates import SEEDS
from .._conditions import key_of
from .._errors import ArgumentError, InputError
from .._inputs import InputSpec
from .._native import Handle, c_text, call, ffi, handler_for, lib, listed, make, sized, text, whole
from .._runner import Runner
from .._selection import Selection
from .._table import Table
from .._truth import HITS, TRUTH, as_read, beam_position, events_in, true_events

# Small events share a job, since each job has a fixed cost. Larger batches only take more memory.
MOST_BATCH_ROWS, MOST_BATCH_EVENTS = 100_000, 16


class Event(NamedTuple):
    hits: Table  # as the chain takes them
    truth: Handle  # a true_event

    def row_names(self) -> Array:
        """The name that the truth has for each row."""
        names = self.hits._columns.get("row_name")
        return np.arange(len(self.hits), dtype=np.uint64) if names is None else names

    def conditions_key(self) -> int:
        ids = self.hits._ids
        return key_of(tuple(int(ids[name][0]) if name in ids else 0 for name in ("run", "lumi")))


class Batch(NamedTuple):
    table: Handle  # on the device
    conditions_key: int
    truths: list[Handle]
    row_names: list[Array]


class Outcome(NamedTuple):
    score: dict[str, Any]
    work: float  # the sum of all steps' counters, for each event
    warnings: list[str]


class Counting(NamedTuple):
    """The arguments of `score` that choose the particles."""

    min_pt: float | None
    max_vertex_r: float | None
    min_layers: int | None
    beam: tuple[float, float] | None


def _batched(events: Sequence[Event]) -> Iterator[list[Event]]:
    batch: list[Event] = []
    for event in events:
        if batch and (
            event.conditions_key() != batch[0].conditions_key()
            or len(batch) == MOST_BATCH_EVENTS
            or sum(len(member.hits) for member in (*batch, event)) > MOST_BATCH_ROWS
        ):
            yield batch
            batch = []
        batch.append(event)
    if batch:
        yield batch


def _scored_output(chain: Handle) -> Handle:
    """The chain's first output that lists hits of its input."""
    first = ffi.new("hepcl_chain_output **")
    call(lib.hepcl_chain_find_output, chain, ffi.NULL, first)
    for output in [first[0], *reversed(list(listed(lib.hepcl_chain_output_at, chain)))]:
        has_list = {"hits", "hits_count"} <= column_specs(output.spec).keys()
        if has_list and lib.hepcl_binding_names_first_input(chain, output, b"hits"):
            return output
    raise ArgumentError("tune needs an algorithm that gives seeds or tracks of its input's hits")


def _counted_work(job: Handle, step_count: int) -> int:
    work, value = 0, ffi.new("uint64_t *")
    for step in filter(None, (lib.hepcl_chain_job_step(job, i) for i in range(step_count))):
        for _ in listed(lambda index: lib.hepcl_job_counter(step, index, value)):  # noqa: B023
            work += value[0]
    return work


class TestStand:
    """Runs variants of one algorithm on events, and scores them as `score` would."""

    def __init__(self, start: Runner, counting: Counting, recorded: dict[str, Any]) -> None:
        """`recorded` has the field and the beam, as a result's settings would give them."""
        compiled = start._compiled()
        if len(compiled.inputs) > 1 or not {"x", "y", "z"} <= compiled.first_input.columns.keys():
            raise ArgumentError("tune needs an algorithm whose only input is hits")
        self._context, self._input = compiled.context, compiled.first_input
        self._counting, self._recorded = counting, json.dumps(recorded)
        self._queue = make(
            "hepcl_queue", lib.hepcl_queue_release, lib.hepcl_queue_create, self._context.handle
        )
        output = _scored_output(compiled.handle).spec
        self._output = text(output.name)
        self._columns = [name for name in column_specs(output) if name in SEEDS.columns]
        with self._new_sheet() as sheet:
            self._particles = InputSpec(lib.hepcl_binding_score_particles(sheet))

    def _new_sheet(self) -> Handle:
        no_rows = {name: np.zeros(0, SEEDS.columns[name].dtype) for name in self._columns}
        cuts = self._counting
        with view(no_rows, 0) as columns:
            return make(
                "score_sheet",
                lib.hepcl_binding_score_release,
                lib.hepcl_binding_score_create,
                *(math.nan if cut is None else cut for cut in (cuts.min_pt, cuts.max_vertex_r)),
                0 if cuts.min_layers is None else max(whole("min_layers", cuts.min_layers), 1),
                beam_position(cuts.beam),
                math.nan,
                columns,
                c_text(self._recorded),
            )

    def load(self, hits: Any, truth: Any, particles: Any, selection: Selection) -> list[Event]:
        specs, events = (HITS, TRUTH, self._particles), []
        for taken, tables in zip(
            events_in(hits, self._input, selection),
            true_events(hits, truth, particles, selection, HITS, self._particles),
            strict=True,
        ):
            with ExitStack() as stack:
                views = [
                    ffi.NULL
                    if table is None
                    else stack.enter_context(as_read(table._columns, spec))
                    for table, spec in zip(tables, specs, strict=True)
                ]
                release, create = lib.hepcl_binding_truth_release, lib.hepcl_binding_truth_create
                events.append(Event(taken, make("struct true_event", release, create, *views)))
        if not events:
            raise InputError("the hits have no event")
        return events

    def _upload_batch(self, events: list[Event]) -> Batch:
        parts = [event.hits._columns for event in events]
        sizes = [len(event.hits) for event in events]
        offsets = np.cumsum([0, *sizes], dtype=np.uint32)
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        with view(columns, sum(sizes)) as rows:
            c_offsets = ffi.from_buffer("uint32_t[]", offsets)
            call(lib.hepcl_table_set_events, rows, c_offsets, len(events))
            arguments = (lib.hepcl_table_upload, self._queue, rows, self._input.handle)
            table = make("hepcl_table", lib.hepcl_table_release, *arguments)
        truths, names = [event.truth for event in events], [event.row_names() for event in events]
        return Batch(table, events[0].conditions_key(), truths, names)

    def upload(self, events: Sequence[Event]) -> list[Batch]:
        return [self._upload_batch(batch) for batch in _batched(events)]

    def _compile(self, variant: Runner) -> Handle:
        chain = variant._build_chain()
        call(lib.hepcl_chain_compile, chain, self._context.handle)
        return chain

    def _run(self, chain: Handle, batch: Batch, max_work: int) -> tuple[Handle, int]:
        """The result, and the sum of the counters."""
        name, names = c_text(self._output), [c_text(column) for column in self._columns]
        columns = ffi.new("char *[]", [*names, ffi.NULL])
        output = ffi.new("hepcl_output *", {"name": name, "columns": columns})
        options = sized(
            "hepcl_job_options",
            outputs=output,
            output_count=1,
            key=batch.conditions_key,
            max_work=max_work,
        )
        submit = (lib.hepcl_chain_submit, self._queue, chain, batch.table, options)
        with make("hepcl_chain_job", lib.hepcl_chain_job_release, *submit) as job:
            result = make(
                "hepcl_table", lib.hepcl_table_release, lib.hepcl_chain_job_result, job, name
            )
            return result, _counted_work(job, len(list(listed(lib.hepcl_chain_step, chain))))

    def _add_to_score(self, sheet: Handle, batch: Batch, result: Handle) -> None:
        found = NativeColumns(result, result)
        offsets = ffi.unpack(lib.hepcl_table_offsets(result), len(batch.truths) + 1)
        for truth, names, first, end in zip(
            batch.truths, batch.row_names, offsets, offsets[1:], strict=False
        ):
            columns = {name: found[name][first:end] for name in self._columns}
            # The values that fill a list up are no rows, and are not read.
            columns["hits"] = names.take(columns["hits"], mode="clip")
            columns["row_line"] = np.arange(end - first, dtype=np.uint64)
            with view(columns, end - first) as candidates:
                call(lib.hepcl_binding_score_add_joined, sheet, truth, candidates)

    def score(self, variant: Runner, batches: list[Batch], max_work: int) -> Outcome:
        chain, work = self._compile(variant), 0
        messages: list[str] = []
        with self._new_sheet() as sheet:
            for batch in batches:
                result, counted = self._run(chain, batch, max_work)
                with result:
                    self._add_to_score(sheet, batch, result)
                work += counted
            call(lib.hepcl_binding_score_finish, sheet, handler_for(messages))
            score = json.loads(text(make("char", lib.free, lib.hepcl_binding_score_json, sheet)))
        return Outcome(score, work / score["events"], messages)

    def seconds(self, variant: Runner, batches: list[Batch], max_work: int) -> float:
        """The time for an event, as the least of three passes, of which the first sizes buffers."""
        chain, times = self._compile(variant), []
        for _ in range(3):
            began = time.perf_counter()
            for batch in batches:
                ffi.release(self._run(chain, batch, max_work)[0])
            times.append(time.perf_counter() - began)
        return min(times) / sum(len(batch.truths) for batch in batches)
