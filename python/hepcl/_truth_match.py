"""Gives what the code of `hepcl score` makes of each seed or track, and of each particle."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array
from ._candidates import hit_lists, seeded_events
from ._foreign import held_in_memory
from ._native import ffi
from ._numbers import labels
from ._score_sheet import ScoreSheet, rules_of
from ._selection import Rename, Selection
from ._table import Table, concat, table_of
from ._truth import HITS, WithOtherColumns, true_events, with_optional_event_column
from ._volumes import Volumes, volumes_of
from ._whole_tables import whole_table

# The structs of src/validation/verdicts.h.
CANDIDATE_VERDICT = np.dtype(
    [("particle_id", "u8"), ("purity", "f8"), ("fake", "?"), ("duplicate", "?")], align=True
)
PARTICLE_VERDICT = np.dtype(
    [("id", "u8"), ("found", "?"), ("on_layers", "?"), ("with_many_hits", "?")], align=True
)


class Matches(NamedTuple):
    """The two Tables that `match` gives.

    Attributes:
        seeds: The seeds or tracks, with the new columns particle_id, purity, fake and duplicate.
        particles: The particles of the hits' events, with found and counted, and with pt and eta.
    """

    seeds: Table
    particles: Table


def _judge(sheet: ScoreSheet, event: tuple[Any, ...], seeds: Table | None) -> tuple[Array, Array]:
    """Adds an event to the score, and returns the verdicts on its seeds and on its particles."""
    of_seeds = np.zeros(0 if seeds is None else len(seeds), CANDIDATE_VERDICT)
    of_particles = np.zeros(len(event[0]), PARTICLE_VERDICT)
    room = (
        ffi.from_buffer("candidate_verdict[]", of_seeds),
        ffi.from_buffer("particle_verdict[]", of_particles),
    )
    verdicts = ffi.new("event_verdicts *", room)
    sheet.add(*event, seeds, verdicts)  # type: ignore[call-arg]
    return of_seeds, of_particles[: verdicts.particle_count]


def _declared(particles: Table | None, names: Iterable[str]) -> Table | None:
    if particles is None:
        return None
    return particles[[name for name in names if name in particles._columns]]


def _in_rows_of(particles: Table, verdicts: Array) -> Array:
    """The verdict for each row. A particle without hits is neither found nor counted."""
    ids = labels("particle_id", particles["particle_id"])
    places = np.searchsorted(verdicts["id"], ids)
    found: Array = np.append(verdicts, np.zeros(1, PARTICLE_VERDICT))[places]
    found[found["id"] != ids] = 0
    return found


def _id_type(ids: Array) -> type:
    return np.uint64 if ids.dtype == np.uint64 else np.int64


def _particles_of(event: tuple[Any, ...], verdicts: Array) -> Table:
    """An event's particles. Without a table of them, they are those that the hits name."""
    hits, truth, particles = event
    columns: dict[str, Array]
    if particles is None:
        named = (hits if truth is None else truth)["particle_id"]
        columns = {"particle_id": verdicts["id"].astype(_id_type(named))}
    else:
        given = particles._columns
        columns = {name: given[name] for name in given if name not in ("row_name", "row_line")}
    return table_of(columns, np.array((0, len(columns["particle_id"]))), hits._ids)


def _add_momenta(particles: Table) -> None:
    """In the precision in which the score has them, so that they fall into the same bins."""
    px, py, pz = (particles[name].astype(np.float32) for name in ("px", "py", "pz"))
    pt = np.hypot(px, py).astype(np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        for name, values in {"pt": pt, "eta": np.arcsinh(pz / pt)}.items():
            if name not in particles._columns:
                particles[name] = values


def match(
    seeds: Any,
    hits: Any,
    truth: Any = None,
    particles: Any = None,
    *,
    volumes: Volumes | None = None,
    id_column: str | None = None,
    min_pt: float | None = None,
    max_vertex_r: float | None = None,
    min_layers: int | None = None,
    field: float | None = None,
    beam: tuple[float, float] | None = None,
    event_column: str | None = None,
    rename: Rename | None = None,
    units: str | None = None,
) -> Matches:
    """Each seed's or track's particle and purity, and whether each particle was found.

    The arguments and the rules are those of `score`, but the particles may be left out.
    """
    seeds = held_in_memory(seeds)
    rated = with_optional_event_column(
        lambda chosen: whole_table(seeds, Selection(event_column=chosen), "hits"),
        None if isinstance(seeds, Table) else event_column,
    )
    lists = hit_lists(rated)
    rules = rules_of(lists, min_pt, max_vertex_r, min_layers)
    sheet = ScoreSheet(rules, beam, field, lists.attributes.get("settings"))
    lists["result_row"] = np.arange(len(lists))
    seeded = seeded_events(lists)
    selection = Selection(volumes_of(volumes), id_column, 0, event_column).mapped(rename, units)
    selection = selection.as_in_run(lists.attributes)
    spec = WithOtherColumns(sheet.particles_spec.handle)
    of_seeds, of_particles = np.zeros(len(lists), CANDIDATE_VERDICT), []
    listed = []
    events = true_events(hits, truth, particles, selection, HITS, spec, needs_particles=False)
    for place, event in enumerate(events):
        of_event = seeded.take(event[0], place)
        declared = _declared(event[2], [*spec.columns, "row_line"])
        seed_verdicts, particle_verdicts = _judge(sheet, (*event[:2], declared), of_event)
        if of_event is not None:
            of_seeds[of_event["result_row"]] = seed_verdicts
        listed.append(_particles_of(event, particle_verdicts))
        of_particles.append(_in_rows_of(listed[-1], particle_verdicts))
    seeded.check_all_taken()
    rule = "with_many_hits" if "min_hits" in sheet.finish() else "on_layers"

    no_events = table_of({"particle_id": np.zeros(0, np.int64)}, np.zeros(1, np.int64), {})
    known = concat(listed or [no_events])
    verdicts = np.concatenate([np.zeros(0, PARTICLE_VERDICT), *of_particles])
    if "px" in known._columns:
        _add_momenta(known)
    known["found"], known["counted"] = verdicts["found"].copy(), verdicts[rule].copy()
    rated["particle_id"] = of_seeds["particle_id"].astype(_id_type(known["particle_id"]))
    for name in ("purity", "fake", "duplicate"):
        rated[name] = of_seeds[name].copy()
    return Matches(rated, known)
