"""Writes an algorithm's keys as a table for its page of the manual."""

import json
from typing import Any

import hepcl
from markdown import plain, table

FLOAT_MAX = 3.4e38


def _value(value: Any) -> str:
    if not isinstance(value, float):
        return json.dumps(value)
    return f"{value:.7g}" if abs(value) < FLOAT_MAX else f"{value:.2g}"


def describe(algorithm: str, group: str = "") -> str:
    """Lists the members of one JSON object, or else all keys outside the confirmation ranges."""
    keys: dict[str, hepcl.Key] = getattr(hepcl, algorithm).keys
    rows = [
        (
            f"`{name.removeprefix(f'{group}.')}`",
            f"`{key.follows}`" if key.follows else _value(key.default),
            key.unit,
            plain(key.meaning[0].upper() + key.meaning[1:]),
        )
        for name, key in keys.items()
        if (name.startswith(f"{group}.") if group else "SeedConfirmationRange." not in name)
    ]
    return table(("Key", "Default", "Unit", "Meaning"), rows)
