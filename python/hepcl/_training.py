"""Learns a tracker's tables from hits with truth, with the code of `hepcl train-tracks`."""

import json
import math
from contextlib import ExitStack
from typing import Any

from . import _conditions
from ._errors import warn
from ._inputs import InputSpec
from ._native import FilePath, Handle, c_text, call, ffi, lib, make, text, whole
from ._paths import files_in
from ._progress import Progress
from ._selection import Rename, Selection
from ._truth import TRUTH, as_read, beam_position, true_events
from ._volumes import Volumes, volumes_of
from ._warnings import warning_handler

HITS = InputSpec(lib.hepcl_binding_training_hits())
PARTICLES = InputSpec(lib.hepcl_binding_training_particles())


def _known_tables(**records: Any) -> Handle:
    given = {name: data for name, data in records.items() if data is not None}
    return _conditions.create(_conditions.gather(lib.hepcl_follow(), given, warn))


def train_tracks(
    hits: Any,
    truth: Any = None,
    particles: Any = None,
    *,
    volumes: Volumes,
    output: FilePath,
    beam_pipe: float | None = None,
    modules: Any = None,
    field: float | None = None,
    field_map: Any = None,
    min_pt: float = 0.3,
    max_vertex_r: float = 1,
    beam: tuple[float, float] | None = None,
    mirror: bool = True,
    threads: int | None = None,
    event_column: str | None = None,
    rename: Rename | None = None,
    units: str | None = None,
) -> dict[str, Any]:
    """Writes the tables for finding tracks, and returns the report of `hepcl train-tracks --json`.

    Args:
        hits: x, y, z, volume_id and layer_id. Each table may be in memory or in files.
        truth: hit_id and particle_id. Default: the hits' own, or the file beside them.
        particles: particle_id, vx, vy, vz, px, py, pz and q. Default: the file beside the hits.
        volumes: The volumes, or pairs (volume, layer), whose hits make the seeds: the pixels, say.
        output: The folder, which then serves as `conditions`.
        beam_pipe: Its radius in mm, or 0 for none. Default: one is assumed, and fitted.
        modules: The modules' axes, in the columns of TrackML's detectors.csv.
        field: A known uniform field along z, in tesla. Default: it is learnt.
        field_map: A known field on a regular grid, with r, z, br and bz.
        min_pt: Count only particles above this, in GeV,
        max_vertex_r: that start this near the beam, in mm.
        beam: Its x and y in mm. Default: where most particles start.
        mirror: Whether layers that are mirror images in z are alike.
        threads: The most cores to use. Default: those of the affinity mask.
        event_column: The column that numbers the events. Default: one with a usual name.
        rename: As in `Algorithm.run`, for hits, truth and particles.
        units: Those of the lengths in the same three. All other arguments are in mm.
    """
    folder = c_text(output)
    paths = [
        c_text(file.path) for data in (hits, truth, particles) for file in files_in(data) or ()
    ]
    call(lib.hepcl_binding_training_check_folder, folder, paths, len(paths))
    # The struct does not keep alive what it points to.
    options = {
        "volumes": ffi.new("uint32_t[]", seeding := volumes_of(volumes)),
        "volume_count": len(seeding),
        "least_pt": min_pt,
        "most_vertex_r": max_vertex_r,
        "pipe_radius": math.nan if beam_pipe is None else beam_pipe,
        "field": math.nan if field is None else field,
        "beam": beam_position(beam),
        "known": _known_tables(modules=modules, fieldMap=field_map),
        "omits_mirrors": not mirror,
        "threads": whole("threads", threads or 0, 2**32 - 1),
    }
    create, release = lib.hepcl_binding_training_create, lib.hepcl_binding_training_release
    wanted = ffi.new("hepcl_binding_training *", options)
    with make("struct track_tables", release, create, wanted) as tables:
        for event in true_events(
            hits,
            truth,
            particles,
            Selection(event_column=event_column).mapped(rename, units),
            HITS,
            PARTICLES,
        ):
            with ExitStack() as stack:
                views = [
                    ffi.NULL
                    if table is None
                    else stack.enter_context(as_read(table._columns, spec))
                    for table, spec in zip(event, (HITS, TRUTH, PARTICLES), strict=True)
                ]
                call(lib.hepcl_binding_training_add, tables, *views)
        # Between two rounds Python can act on an interrupt.
        is_last = ffi.new("bool *")
        with Progress("training", "rounds") as progress:
            while not is_last[0]:
                with warning_handler() as handler:
                    call(lib.hepcl_binding_training_round, tables, handler, is_last)
                progress.advance()
        with warning_handler() as handler:
            report = make(
                "char", lib.free, lib.hepcl_binding_training_write, tables, folder, handler
            )
    return dict(json.loads(text(report)))
