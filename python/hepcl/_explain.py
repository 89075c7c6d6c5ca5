"""Tells why a seeder loses tracks, with the code of `hepcl explain`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ._algorithm import Algorithm
from ._context import opened
from ._errors import ArgumentError, LostError
from ._inputs import InputSpec
from ._matching import MatchedEvents, id_of
from ._native import Handle, c_text, call, ffi, items, lib, make, text, whole
from ._paths import files_in
from ._progress import Progress, compiling
from ._report import Report
from ._selection import Rename, Selection
from ._table import Table
from ._truth import PARTICLES, TRUTH, as_read, beam_position, events_in, true_events, views_of
from ._volumes import Volumes, volumes_of
from ._warnings import warning_handler


def _optional_id(name: str, given: int | str | None) -> Handle:
    """A text is taken too, since reports give a particle's id as one."""
    if given is None:
        return ffi.NULL
    if isinstance(given, str) and not given.isdecimal():
        raise ArgumentError(f"{name} takes a whole number, not {given!r}")
    return ffi.new("uint64_t *", whole(name, int(given) if isinstance(given, str) else given))


def _name_of(source: Any) -> Handle:
    """What messages call the source of some hits."""
    files = files_in(source)
    return c_text(files[0].path if files else "the input")


class _FurtherInput:
    """Gives the task each event's rows of the seeder's further input, if it has one."""

    def __init__(self, task: Handle, inputs: Mapping[str, Any], selection: Selection) -> None:
        self._task, self._place, self._events = task, 0, None
        spec = lib.hepcl_binding_explain_further_spec(task)
        wanted = [text(spec.name)] if spec else []
        if list(inputs) != wanted:
            raise ArgumentError(
                f"with its settings, the seeder takes the inputs {wanted}, not {list(inputs)}"
            )
        if spec:
            self._spec = InputSpec(spec)
            events = events_in(inputs[wanted[0]], self._spec, selection.of_companions())
            self._events = MatchedEvents(f"the {wanted[0]}", events, skips_empty=True)

    def give_for(self, hits: Table) -> None:
        if self._events:
            rows = self._events.take(hits, self._place)
            self._place += 1
            columns = (
                dict.fromkeys(self._spec.columns, np.zeros(0)) if rows is None else rows._columns
            )
            call(lib.hepcl_binding_explain_further, self._task, as_read(columns, self._spec))

    def check_all_taken(self) -> None:
        if self._events:
            self._events.check_all_taken()


def _add_hits(
    task: Handle, hits: Any, selection: Selection, further: _FurtherInput
) -> Iterator[object]:
    """Yields for each event what the task goes on pointing to, or None."""
    spec, is_kept = InputSpec(lib.hepcl_binding_explain_spec(task)), ffi.new("bool *")
    for source in files_in(hits) or [hits]:
        name = _name_of(source)
        for place, event in enumerate(events_in(source, spec, selection)):
            further.give_for(event)
            view = as_read(event._columns, spec)
            call(lib.hepcl_binding_explain_hits, task, name, id_of(event, place), view, is_kept)
            yield (name, view) if is_kept[0] else None


def _add_truth(
    task: Handle,
    hits: Any,
    truth: Any,
    particles: Any,
    selection: Selection,
    further: _FurtherInput,
) -> Iterator[object]:
    """Yields None for each event."""
    spec = InputSpec(lib.hepcl_binding_explain_spec(task))
    # Files go one by one, so that a message can name its file.
    files = files_in(hits) if truth is None and particles is None else None
    for source in files or [hits]:
        name = _name_of(source)
        events = true_events(
            source, truth, particles, selection, spec, PARTICLES, needs_particles=False
        )
        for place, event in enumerate(events):
            further.give_for(event[0])
            with views_of(event, (spec, TRUTH, PARTICLES)) as views:
                call(lib.hepcl_binding_explain_truth, task, name, id_of(event[0], place), *views)
            yield None


def explain(
    seeder: Algorithm,
    hits: Any,
    truth: Any = None,
    particles: Any = None,
    *,
    particle: int | str | None = None,
    track: Iterable[int] | None = None,
    event: int | None = None,
    volumes: Volumes | None = None,
    id_column: str | None = None,
    min_pt: float = 1,
    max_vertex_r: float = 1,
    min_layers: int = 3,
    beam: tuple[float, float] | None = None,
    max_work: int = 0,
    event_column: str | None = None,
    rename: Rename | None = None,
    units: str | None = None,
    inputs: Mapping[str, Any] | None = None,
) -> Report:
    """Ranks a seeder's cuts by the particles that they lose, or tells which cut loses one track.

    The result prints as the text of `hepcl explain`, and has the entries of its --json.

    Args:
        seeder: With its settings, conditions and device.
        hits: As for its `run`. Each table may be in memory or in files.
        truth: hit_id and particle_id. Default: the hits' own, or the file beside them.
        particles: particle_id, vx, vy, vz, px, py and pz. Default: any file beside the hits.
        particle: Explain only the particle with this id.
        track: Explain only these hits, named as seeds name them. This needs no truth.
        event: Only the event with this number.
        volumes: As for `run`, and so are id_column, max_work, event_column, rename, units and
            inputs.
        min_pt: Count only particles above this, in GeV,
        max_vertex_r: that start this near the beam, in mm,
        min_layers: and have hits on so many layers.
        beam: Its x and y in mm. Default: where most of an event's particles start.
    """
    if not isinstance(seeder, Algorithm):
        raise ArgumentError(f"explain first takes a seeder, made from its class, not {seeder!r}")
    named = [whole("track", name) for name in (() if track is None else track)]
    if track is not None and particle is not None:
        raise ArgumentError("give track or particle, not both")
    if track is not None and not named:
        raise ArgumentError("track names no hit")
    # The struct does not keep alive what it points to.
    options = {
        "hits": ffi.new("uint64_t[]", named),
        "hit_count": len(named),
        "particle": _optional_id("particle", particle),
        "event": _optional_id("event", event),
        "least_pt": min_pt,
        "most_vertex_r": max_vertex_r,
        "least_layers": max(whole("min_layers", min_layers), 1),
        "max_work": whole("max_work", max_work),
        "beam": beam_position(beam),
    }
    question = ffi.new("hepcl_binding_question *", options)
    chain, context = seeder._build_chain(), opened(seeder.context)
    create, release = lib.hepcl_binding_explain_create, lib.hepcl_binding_explain_release
    with warning_handler() as handler, Progress("explaining", "events") as progress:
        with compiling():
            arguments = (question, chain, context.handle, handler)
            task = make("hepcl_binding_explanation", release, create, *arguments)
        with task:
            count = ffi.new("size_t *")
            in_use = tuple(items(lib.hepcl_binding_explain_volumes(task, count), count[0]))
            selection = Selection(volumes_of(volumes) or in_use, id_column, 0, event_column)
            selection = selection.mapped(rename, units)
            further = _FurtherInput(task, inputs or {}, selection)
            kept, report = None, ffi.new("hepcl_binding_report *")
            try:
                for held in (
                    _add_hits(task, hits, selection, further)
                    if named
                    else _add_truth(task, hits, truth, particles, selection, further)
                ):
                    kept = kept or held
                    progress.advance()
                further.check_all_taken()
                call(lib.hepcl_binding_explain_finish, task, report)
            except LostError:
                context.is_lost = True
                raise
            return Report(report)
