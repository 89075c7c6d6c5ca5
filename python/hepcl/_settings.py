"""An algorithm's keys and their values, all from its declaration in C."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ._native import FilePath, Handle, c_text, call, ffi, items, lib, listed, make, text


@dataclass(frozen=True)
class Key:
    """A setting. "a.b" is member b of the dict a. A key named in `follows` gives the default."""

    name: str
    default: Any
    unit: str
    meaning: str
    minimum: float
    maximum: float
    follows: str


def as_json(value: Any) -> Any:
    """Infinity becomes a text, since JSON has no number for it."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(name): as_json(member) for name, member in value.items()}
    if isinstance(value, list | tuple | range):
        return [as_json(entry) for entry in value]
    is_plain = value is None or isinstance(value, int | float) and math.isfinite(value)
    return value if is_plain else str(value)


class _Following:
    """A value that nobody set, and that depends on the key `leader`."""

    name: str
    leader: str


class _FollowingReal(_Following, float):
    pass


class _FollowingWhole(_Following, int):
    pass


def _follows_on(name: str, values: Mapping[str, Any]) -> bool:
    """A value that comes back together with its leader is left to follow that, not fixed."""
    value = values[name]
    return isinstance(value, _Following) and value.name == name and value.leader in values


def assignments_of(values: Mapping[str, Any]) -> list[str]:
    given = {name: None if _follows_on(name, values) else values[name] for name in values}
    return [f"{name}={json.dumps(as_json(value))}" for name, value in given.items()]


def key_named(settings: Handle, name: str) -> str:
    """Its declared name, for an alias too."""
    key = ffi.new("hepcl_key **")
    call(lib.hepcl_settings_find, settings, c_text(name), key)
    return text(key[0].name)


def create(algorithm: Handle, preset: str | None = None, assignments: Any = ()) -> Handle:
    release = lib.hepcl_settings_release
    settings = make("hepcl_settings", release, lib.hepcl_settings_create, algorithm)
    if preset is not None:
        call(lib.hepcl_settings_preset, settings, c_text(preset))
    for assignment in assignments:
        call(lib.hepcl_settings_assign, settings, c_text(assignment))
    return settings


def _value_of(settings: Handle, key: Handle) -> Any:
    count = ffi.new("size_t *")
    numbers = lib.hepcl_settings_get_list(settings, key.name, count)
    kind = {lib.HEPCL_KEY_FLAG: bool, lib.HEPCL_KEY_INTEGER: int}.get(key.type, float)
    values = [
        kind(numbers[i]) if math.isfinite(numbers[i]) else numbers[i] for i in range(count[0])
    ]
    if key.list_width > 1:
        return [values[i : i + key.list_width] for i in range(0, len(values), key.list_width)]
    return values if key.list_width else values[0]


def values_of(settings: Handle) -> dict[str, Any]:
    values = {}
    for key in listed(lib.hepcl_settings_key, settings):
        name, value, leader = (
            text(key.name),
            _value_of(settings, key),
            text(key.fallback or key.mode),
        )
        if (
            leader
            and type(value) in (float, int)
            and not lib.hepcl_settings_is_set(settings, key.name)
        ):
            value = _FollowingReal(value) if type(value) is float else _FollowingWhole(value)
            value.name, value.leader = name, leader
        values[name] = value
    return values


def keys_of(algorithm: Handle) -> dict[str, Key]:
    settings = create(algorithm)
    keys = (
        Key(
            text(key.name),
            _value_of(settings, key),
            text(key.unit),
            text(key.meaning)
            + f"; {key.mode_initial:g} by default with {text(key.mode)}" * bool(key.mode),
            key.minimum,
            1 if key.type == lib.HEPCL_KEY_FLAG else key.maximum,
            text(key.fallback),
        )
        for key in listed(lib.hepcl_settings_key, settings)
    )
    return {key.name: key for key in keys}


def presets_of(algorithm: Handle) -> tuple[str, ...]:
    return tuple(text(preset.name) for preset in items(algorithm.presets, algorithm.preset_count))


def read_config(algorithm: Handle, preset: str | None, path: FilePath) -> dict[str, Any]:
    """The file's keys, with None for those of the preset that it sets back to the default."""
    before, alone, after = create(algorithm, preset), create(algorithm), create(algorithm, preset)
    for settings in (alone, after):
        call(lib.hepcl_settings_read_json, settings, c_text(path))

    def is_set(settings: Handle, name: str) -> bool:
        return bool(lib.hepcl_settings_is_set(settings, c_text(name)))

    return {
        name: value if is_set(alone, name) else None
        for name, value in values_of(alone).items()
        if is_set(alone, name) or is_set(before, name) != is_set(after, name)
    }
