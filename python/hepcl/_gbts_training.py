"""Learns the tables of GBTS from hits with truth, with the code of `hepcl train-gbts`."""

import json
import os
import tempfile
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from . import _conditions
from ._arrays import Array
from ._errors import warn
from ._inputs import InputSpec
from ._native import FilePath, c_text, call, ffi, lib, make
from ._paths import files_in
from ._selection import Rename, Selection
from ._truth import HITS, TRUTH, beam_position, true_events, views_of
from ._volumes import Volumes, volumes_of
from ._warnings import warning_handler

PARTICLES = InputSpec(lib.hepcl_binding_gbts_particles())
FILES = {"layers": "layers.csv", "connections": "connections.txt"}


class GbtsTables(dict[str, dict[str, Array]]):
    """The records `layers` and `connections`, each a dict of columns. It serves as `conditions`."""

    particles: int
    triplet_keys: dict[str, Any] | None

    def __repr__(self) -> str:
        layers, connections = len(self["layers"]["gbts_id"]), len(self["connections"]["src"])
        return f"{layers} layers and {connections} connections, from {self.particles} particles"


def train_gbts(
    hits: Any,
    truth: Any = None,
    particles: Any = None,
    *,
    output: FilePath | None = None,
    volumes: Volumes | None = None,
    min_pt: float = 0.5,
    max_vertex_r: float = 1,
    beam: tuple[float, float] | None = None,
    threshold: float = 0.002,
    mirror: bool = True,
    eta_bin_width: float = 0.2,
    event_column: str | None = None,
    rename: Rename | None = None,
    units: str | None = None,
) -> GbtsTables:
    """Measures a detector's layers, and learns which follow each other, as `hepcl train-gbts`.

    The result serves as the `conditions` of Gbts. It is a dict of the records `layers` and
    `connections`, each a dict of columns. Its attribute `particles` counts those learnt from,
    and `triplet_keys` is a `config` for Triplet, or None if there are under three barrels.

    Args:
        hits: x, y, z, volume_id and layer_id. Each table may be in memory or in files.
        truth: hit_id and particle_id. Default: the hits' own, or the file beside them.
        particles: particle_id, vx, vy, vz, px, py, pz and any q. Default: any file beside the hits.
        output: A folder to write the tables to as well.
        volumes: Use only the hits of these volumes, such as the pixels'.
        min_pt: Count only particles above this, in GeV,
        max_vertex_r: that start this near the beam, in mm.
        beam: Its x and y in mm. Default: where most of an event's particles start.
        threshold: Keep a connection with this share of the steps from its layer.
        mirror: Whether to add the mirror image in z of each connection.
        eta_bin_width: Of the bins that layers are cut into.
        event_column: The column that numbers the events. Default: one with a usual name.
        rename: As in `Algorithm.run`, for hits, truth and particles.
        units: Those of the lengths in the same three. All other arguments are in mm.
    """
    if output is not None:
        files = (file for data in (hits, truth, particles) for file in files_in(data) or ())
        paths = [c_text(file.path) for file in files]
        call(lib.hepcl_binding_gbts_check_folder, c_text(output), paths, len(paths))
    # The struct does not keep alive what it points to.
    options = {
        "least_pt": min_pt,
        "most_vertex_r": max_vertex_r,
        "beam": beam_position(beam),
        "threshold": threshold,
        "eta_bin_width": eta_bin_width,
        "omits_mirrors": not mirror,
    }
    wanted = ffi.new("hepcl_binding_gbts_training *", options)
    create, release = lib.hepcl_binding_gbts_create, lib.hepcl_binding_gbts_release
    selection = Selection(volumes_of(volumes), event_column=event_column).mapped(rename, units)
    # The tables always pass through their files, and so are rounded as the command's are.
    with (
        make("struct gbts_tables", release, create, wanted) as tables,
        tempfile.TemporaryDirectory() if output is None else nullcontext(output) as folder,
    ):
        for event in true_events(
            hits, truth, particles, selection, HITS, PARTICLES, needs_particles=False
        ):
            with views_of(event, (HITS, TRUTH, PARTICLES)) as views:
                call(lib.hepcl_binding_gbts_add, tables, *views)
        used = ffi.new("uint64_t *")
        with warning_handler() as handler:
            call(lib.hepcl_binding_gbts_write, tables, c_text(folder), handler, used)
        written = {record: os.path.join(folder, name) for record, name in FILES.items()}
        intervals = _conditions.gather(lib.hepcl_gbts(), written, warn)
        keys_file = Path(folder, "tripletKeys.json")
        triplet_keys = json.loads(keys_file.read_text()) if keys_file.exists() else None
    trained = GbtsTables({interval.record: interval.columns for interval in intervals})
    trained.particles, trained.triplet_keys = used[0], triplet_keys
    return trained
