"""The chain that finds tracks, as a class with the habits of an algorithm."""

import os
from collections.abc import Mapping
from typing import Any, Literal

from . import _conditions, _settings
from ._algorithm import Declared, settings_in_force
from ._context import Context
from ._errors import ArgumentError
from ._native import FilePath, Handle, c_text, call, ffi, items, lib, listed, make, sized, text

# A key's name, with its numbers or None for its default.
KeyValues = tuple[str, list[float] | None]
PASSES = {
    "fast": lib.HEPCL_PASSES_FAST,
    "full": lib.HEPCL_PASSES_FULL,
    "displaced": lib.HEPCL_PASSES_DISPLACED,
}


def parsed_keys(path: FilePath | None, assignments: list[str]) -> list[KeyValues]:
    texts = [c_text(assignment) for assignment in assignments]
    memory = ffi.new("key_list *")
    with ffi.gc(memory, lib.hepcl_binding_key_list_clear) as keys:
        fill = lib.hepcl_binding_key_list_fill
        call(fill, keys, lib.hepcl_tracks(), c_text(path), texts, len(texts))
        return [
            (text(entry.key), items(entry.values, entry.count) if entry.values else None)
            for entry in items(keys.entries, keys.count)
        ]


def _assignments(values: Mapping[str, Any]) -> list[str]:
    """A step's dict is taken apart, so that keys from `settings` go on following their leaders."""
    assignments = []
    for name, value in values.items():
        is_object = isinstance(value, Mapping)
        parts = _settings.assignments_of(value if is_object else {name: value})
        assignments += [f"{name}.{part}" if is_object else part for part in parts]
    return assignments


class Tracks(Declared):
    """Finds the tracks among hits, and fits them. Threads may share one, and it can be pickled.

    Its steps are seeds1, follow1, seeds2 and so on, and vertices. `run` takes hits with x, y, z,
    volume_id and layer_id, and gives the tracks of all passes. The output "rest" has the hits on no
    track, and "vertices" and "links" are those of Vertices.

    Args:
        preset: "trackml", which needs no conditions.
        config: A JSON file or a dict of keys, which overrides the preset.
        conditions: A folder that `train_tracks` has made, or any other form that Algorithm takes.
        passes: "fast" goes down to 0.9 GeV, and "full" to 0.15 GeV. "displaced" also finds tracks
            that do not come from the beam.
        modules: The modules' axes for all runs: a file such as TrackML's detectors.csv, or a table.
        field_map: The field for all runs: a file or a table with r, z, br and bz.
        device: A Context, or the `device` of one.
        **keys: zRange, and those of Follow, Gbts, Triplet and Vertices. Each reaches every step
            that has it; a dict such as seeds1={"minPt": 1} reaches one. None restores a default.

    Attributes:
        keys: A dict from zRange, and from the name of each key of the followers, to its Key.
        presets: The names of the presets.
        context: The Context that it runs on.
    """

    _declaration = lib.hepcl_tracks()
    keys = _settings.keys_of(_declaration)
    presets = _settings.presets_of(_declaration)

    def __init__(
        self,
        preset: str | None = None,
        *,
        config: FilePath | Mapping[str, Any] | None = None,
        conditions: Any = None,
        passes: Literal["fast", "full", "displaced"] = "full",
        modules: Any = None,
        field_map: Any = None,
        device: Context | str | int | None = None,
        **keys: Any,
    ) -> None:
        if passes not in PASSES:
            raise ArgumentError(f"passes is fast, full or displaced, not {passes!r}")
        path, values = (config, {}) if isinstance(config, str | os.PathLike) else (None, config)
        parsed = parsed_keys(path, _assignments(values or {}) + _assignments(keys))
        modules = _conditions.declared_part(
            _conditions.records_of(self._declaration)["modules"], modules
        )
        records = {"modules": modules, "fieldMap": field_map}
        for_all_runs = {name: data for name, data in records.items() if data is not None}
        conditions = _conditions.with_records(conditions, for_all_runs)
        self._start(conditions, device, preset=preset, passes=passes, keys=parsed)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        # Modules and a field map are valid from run 0 on, but nothing runs before there are layers.
        starts = (
            interval.since
            for interval in self._state["intervals"]
            if interval.record == "trackLayers" and any(map(len, interval.columns.values()))
        )
        self._first_start = min(starts, default=self._first_start)

    def _build_chain(self) -> Handle:
        state = self._state
        # The spare value keeps an empty list from being a null pointer.
        keys = [
            (c_text(name), ffi.NULL, 0)
            if values is None
            else (c_text(name), ffi.new("double[]", [*values, 0]), len(values))
            for name, values in state["keys"]
        ]
        preset, entries = c_text(state["preset"]), ffi.new("hepcl_preset_value[]", keys)
        options = sized(
            "hepcl_tracks_options",
            preset=preset,
            conditions=self._conditions,
            passes=PASSES[state["passes"]],
            keys=entries,
            key_count=len(keys),
        )
        return make("hepcl_chain", lib.hepcl_chain_release, lib.hepcl_tracks_chain, options)

    def settings(self, run: int | None = None, lumi: int = 0) -> dict[str, dict[str, Any]]:
        """A dict of keys for each step, with the conditions of that run or else the earliest."""
        chain = self._build_chain()
        key = self._key_of(run, lumi)
        return {
            text(step.name): settings_in_force(step.conditions, key, step.settings)
            for step in listed(lib.hepcl_chain_step, chain)
        }

    def __repr__(self) -> str:
        state = self._state
        preset = [repr(state["preset"])] if state["preset"] else []
        keys = [
            f"{name}={values[0] if values and len(values) == 1 else values}"
            for name, values in state["keys"]
        ]
        return f"Tracks({', '.join([*preset, 'passes=' + repr(state['passes']), *keys])})"
