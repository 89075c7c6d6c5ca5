"""Defines what the tools return: the data of the command's --json, which prints as its text."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from ._native import Handle, text


# It is no dict, since json.dump would write a false one as empty.
class Report(Mapping[str, Any]):
    """A read-only dict that prints as the command's text. A report of a failure is false."""

    def __init__(self, report: Handle, verdict: str | None = None) -> None:
        """Copies a hepcl_binding_report. `verdict` names the entry that gives its truth value."""
        self._text = text(report.text).rstrip("\n")
        self._data: dict[str, Any] = json.loads(text(report.json))
        self._is_true = verdict is None or bool(self._data[verdict])

    def __getitem__(self, name: str) -> Any:
        return self._data[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def __len__(self) -> int:
        return len(self._data)

    def __bool__(self) -> bool:
        return self._is_true

    def __repr__(self) -> str:
        return self._text
