"""Finds the event that a picture shows."""

from collections.abc import Iterator
from typing import Any

from .._errors import ArgumentError
from .._inputs import InputSpec
from .._selection import Selection
from .._table import Table
from .._truth import events_in


def events_up_to(data: Any, spec: InputSpec, selection: Selection, place: int) -> Iterator[Table]:
    count = 0
    for count, found in enumerate(events_in(data, spec, selection), 1):
        yield found
        if count == place + 1:
            return
    raise ArgumentError(f"the input has {count} events, so none at place {place}")
