"""Measures the beam spot of each run, with the code of `hepcl train-beamspot`."""

import json
from typing import Any

from ._context import Context, opened
from ._errors import InputError, warn
from ._inputs import InputSpec
from ._native import FilePath, c_text, lib, make, text
from ._selection import Rename, Selection
from ._sources import Sources
from ._table import concat
from ._truth import events_in
from ._warnings import warning_handler

TRACKS = InputSpec(lib.hepcl_vertices().inputs)


def train_beamspot(
    tracks: Any,
    *,
    output: FilePath | None = None,
    device: Context | str | int | None = None,
    event_column: str | None = None,
    rename: Rename | None = None,
    units: str | None = None,
) -> dict[int, dict[str, dict[str, float]]]:
    """Measures the beam spot of each run from its tracks, as `hepcl train-beamspot`.

    The result is `{run: {"beamSpot": keys}}`, and serves as the `conditions` of Vertices.

    Args:
        tracks: As Vertices takes them, in memory or in files. Without a column `run`, it is 0.
        output: A folder of conditions to write it to as well, such as that of `train_tracks`.
        device: A Context, or the `device` of one.
        event_column: The column that numbers the events. Default: one with a usual name.
        rename: As in `Algorithm.run`.
        units: As in `Algorithm.run`.
    """
    events = list(
        events_in(tracks, TRACKS, Selection(event_column=event_column).mapped(rename, units))
    )
    if not events:
        raise InputError("there are no tracks to measure the beam spot from")
    sources = Sources({"tracks": TRACKS}, concat(events), {}, Selection(), warn)
    context = opened(device if isinstance(device, Context) else Context(device))
    with warning_handler() as handler:
        arguments = (context.handle, sources.array, c_text(output), handler)
        spots = make("char", lib.free, lib.hepcl_binding_train_beam_spots, *arguments)
    return {spot["run"]: {"beamSpot": spot["beamSpot"]} for spot in json.loads(text(spots))}
