"""The C library's score of seeds or tracks, to which events are added."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ._arrays import Array
from ._candidates import SEEDS
from ._errors import ArgumentError, Warn, warn
from ._helix import PARAMETERS
from ._inputs import InputSpec
from ._native import Handle, c_text, call, ffi, handler_for, lib, make, text, whole
from ._score_sums import SUMMARISERS, Rules, Tally
from ._table import Table
from ._truth import HITS, TRUTH, as_read, beam_position, views_of

# Which particles count for tracks is settled only after the last event, so a tally has the
# residuals for both rules.
WITH_MANY_HITS = (False, True)


def _edges(name: str, edges: Iterable[float] | None) -> tuple[float, ...] | None:
    try:
        return None if edges is None else tuple(map(float, edges))
    except (TypeError, ValueError):
        raise ArgumentError(f"{name} takes a list of edges, not {edges!r}") from None


def rules_of(
    lists: Table,
    min_pt: float | None,
    max_vertex_r: float | None,
    min_layers: int | None,
    pt_bins: Iterable[float] | None = None,
    eta_bins: Iterable[float] | None = None,
) -> Rules:
    return {
        "kind": "tracks" if set(PARAMETERS) <= lists._columns.keys() else "seeds",
        "min_pt": min_pt,
        "max_vertex_r": max_vertex_r,
        "min_layers": min_layers,
        "pt_bins": _edges("pt_bins", pt_bins),
        "eta_bins": _edges("eta_bins", eta_bins),
    }


class ScoreSheet:
    def __init__(
        self,
        rules: Rules,
        beam: Iterable[float] | None = None,
        field: float | None = None,
        settings: str | None = None,
    ) -> None:
        self._rules = rules
        cuts, min_layers = (rules["min_pt"], rules["max_vertex_r"]), rules["min_layers"]
        names = PARAMETERS if rules["kind"] == "tracks" else ["hits_count"]
        with as_read(dict.fromkeys(names, np.zeros(0)), SEEDS) as columns:
            self.handle = make(
                "score_sheet",
                lib.hepcl_binding_score_release,
                lib.hepcl_binding_score_create,
                *(math.nan if cut is None else cut for cut in cuts),
                0 if min_layers is None else max(whole("min_layers", min_layers), 1),
                beam_position(beam),
                math.nan if field is None else field,
                columns,
                c_text(settings),
            )
        for name in ("pt_bins", "eta_bins"):
            if (edges := rules[name]) is not None:
                call(lib.hepcl_binding_score_bins, self.handle, c_text(name), edges, len(edges))
        self.particles_spec = InputSpec(lib.hepcl_binding_score_particles(self.handle))

    def add(
        self,
        hits: Table,
        truth: Table | None,
        particles: Table | None,
        candidates: Table | None,
        verdicts: Handle = ffi.NULL,
    ) -> None:
        specs = (HITS, TRUTH, self.particles_spec, SEEDS)
        with views_of((hits, truth, particles, candidates), specs) as views:
            call(lib.hepcl_binding_score_add, self.handle, *views, verdicts)

    def _summary(self) -> dict[str, Any]:
        made = make("char", lib.free, lib.hepcl_binding_score_json, self.handle)
        return dict(json.loads(text(made)))

    def finish(self, warn: Warn = warn) -> dict[str, Any]:
        """Gives the warnings, and returns the JSON of the command."""
        messages: list[str] = []
        call(lib.hepcl_binding_score_finish, self.handle, handler_for(messages))
        for message in messages:
            warn(message)
        return self._summary()

    def _counters(self) -> Array:
        counters = np.zeros(lib.hepcl_binding_score_get_counters(self.handle, ffi.NULL), np.uint64)
        lib.hepcl_binding_score_get_counters(self.handle, ffi.from_buffer("uint64_t[]", counters))
        return counters

    def _deviations(self, with_many_hits: bool) -> bytes:
        size = ffi.new("size_t *")
        start = lib.hepcl_binding_score_get_deviations(self.handle, with_many_hits, size)
        return bytes(ffi.buffer(start, size[0])) if size[0] else b""

    def tally(self) -> Tally:
        samples = tuple(map(self._deviations, WITH_MANY_HITS))
        return Tally(self._rules, self._counters(), [samples] if any(samples) else [])


def _summarise(rules: Rules, counters: Array, samples: Sequence[bytes]) -> dict[str, Any]:
    sheet = ScoreSheet(rules)
    if len(counters) != len(sheet._counters()):
        raise ArgumentError("these scores are of another version of hepcl, and cannot be added")
    lib.hepcl_binding_score_set_counters(sheet.handle, ffi.from_buffer("uint64_t[]", counters))
    for with_many_hits, deviations in zip(WITH_MANY_HITS, samples, strict=False):
        arguments = (with_many_hits, ffi.from_buffer(deviations), len(deviations))
        call(lib.hepcl_binding_score_set_deviations, sheet.handle, *arguments)
    # Each part has given its warnings.
    call(lib.hepcl_binding_score_finish, sheet.handle, ffi.NULL)
    return sheet._summary()


SUMMARISERS.update(seeds=_summarise, tracks=_summarise)
