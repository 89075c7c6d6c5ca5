"""Events whose hits stay on the device and whose truth stays joined, to be scored many times."""

import functools
import json
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Array, NativeColumns, column_specs, view
from .._candidates import SEEDS
from .._conditions import key_of
from .._errors import ArgumentError, InputError, SettingsError
from .._native import Handle, c_text, call, ffi, lib, listed, make, sized, text
from .._runner import Runner
from .._score_sheet import ScoreSheet, rules_of
from .._score_sums import score_of
from .._selection import Selection
from .._table import Table, table_of
from .._truth import HITS, TRUTH, events_in, true_events, views_of
from .default_keys import WORK_WEIGHTS
from .outcome import Outcome
from .variants import steps_of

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


def _counts(chain: Handle, job: Handle) -> Array:
    """The seeds and the work of all steps."""
    counts, value, rows = np.zeros(2), ffi.new("uint64_t *"), ffi.new("size_t *")
    for place, step in enumerate(listed(lib.hepcl_chain_step, chain)):
        if not (step_job := lib.hepcl_chain_job_step(job, place)):
            continue
        algorithm = lib.hepcl_settings_algorithm(step.settings)
        for _ in listed(functools.partial(_read_counter, step_job, value)):
            counts[1] += value[0] * WORK_WEIGHTS.get(text(algorithm.name), 1)
        if text(algorithm.outputs[0].name) == "seeds":
            call(lib.hepcl_job_rows, step_job, ffi.NULL, rows)
            counts[0] += rows[0]
    return counts


def _read_counter(job: Handle, value: Handle, index: int) -> Handle:
    return lib.hepcl_job_counter(job, index, value)


def _recorded_settings(start: Runner) -> str:
    """The field and the beam, in the form in which a result tells them to `score`."""
    names = ("bFieldInZ", "beamPosX", "beamPosY")
    known = {
        name: step.values[name] for step in steps_of(start) for name in names if name in step.values
    }
    return json.dumps(known)


class Stand:
    """Runs variants of one algorithm on events, and scores them as `score` would."""

    def __init__(self, start: Runner, counting: Counting) -> None:
        compiled = start._compiled()
        if len(compiled.inputs) > 1 or not {"x", "y", "z"} <= compiled.first_input.columns.keys():
            raise ArgumentError("tune needs an algorithm whose only input is hits")
        self._context, self._input = compiled.context, compiled.first_input
        self._queue = make(
            "hepcl_queue", lib.hepcl_queue_release, lib.hepcl_queue_create, self._context.handle
        )
        output = _scored_output(compiled.handle).spec
        self.output = text(output.name)
        self._columns = [name for name in column_specs(output) if name in SEEDS.columns]
        no_rows = table_of(dict.fromkeys(self._columns, np.zeros(0)), np.zeros(1, int), {})
        self.rules = rules_of(no_rows, counting.min_pt, counting.max_vertex_r, counting.min_layers)
        self._new_sheet = functools.partial(
            ScoreSheet, self.rules, counting.beam, None, _recorded_settings(start)
        )

    def also_serve(self, variant: Runner) -> None:
        """Call it before `load` for a variant that may take more columns than the start."""
        try:
            spec = variant._compiled().first_input
        except SettingsError:
            return
        if spec.columns.keys() > self._input.columns.keys():
            self._input, self._owner_of_input = spec, variant

    def load(self, hits: Any, truth: Any, particles: Any, selection: Selection) -> list[Event]:
        particles_spec, events = self._new_sheet().particles_spec, []
        release, create = lib.hepcl_binding_truth_release, lib.hepcl_binding_truth_create
        for taken, tables in zip(
            events_in(hits, self._input, selection),
            true_events(hits, truth, particles, selection, HITS, particles_spec),
            strict=True,
        ):
            with views_of(tables, (HITS, TRUTH, particles_spec)) as views:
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

    def _run(self, chain: Handle, batch: Batch, max_work: int) -> tuple[Handle, Array]:
        """The result, and its `_counts`."""
        name, names = c_text(self.output), [c_text(column) for column in self._columns]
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
            return result, _counts(chain, job)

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
        chain, sheet, counts = self._compile(variant), self._new_sheet(), np.zeros(2)
        for batch in batches:
            result, counted = self._run(chain, batch, max_work)
            with result:
                self._add_to_score(sheet.handle, batch, result)
            counts += counted
        messages: list[str] = []
        score = score_of(sheet.finish(messages.append), sheet.tally())
        seeds, work = (counts / score["events"]).tolist()
        return Outcome(score, seeds, work, messages)

    def seconds(self, variant: Runner, batches: list[Batch], max_work: int) -> float:
        """The time for an event, as the least of three passes, of which the first sizes buffers."""
        chain, times = self._compile(variant), []
        for _ in range(3):
            began = time.perf_counter()
            for batch in batches:
                ffi.release(self._run(chain, batch, max_work)[0])
            times.append(time.perf_counter() - began)
        return min(times) / sum(len(batch.truths) for batch in batches)
