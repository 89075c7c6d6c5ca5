"""What Parquet, ROOT and Arrow streams have in common: named columns, read some entries at a time.

An entry is a row of Parquet or an entry of a tree. It is one of our rows if the file is flat, and
else an event, whose columns are lists.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ._errors import Error

Chunk = dict[str, Any]
# Smaller groups of entries are joined up to about so many values of a column.
CHUNK_VALUES = 1 << 17
NOTE_FORMAT = 1


class Entries:
    """An open file.

    Attributes:
        names: All columns. One within a record has dots in its name.
        listed: Those that belong to the table when it is read whole.
        count: Of the entries; None for a stream.
        largest_group: The most entries that must be unpacked to reach one.
        note: What hepcl wrote beside the columns; see `note_from`.
    """

    names: Sequence[str]
    listed: Sequence[str]
    count: int | None
    largest_group: int
    note: dict[str, Any]

    def has_numbers(self, name: str) -> bool:
        """Whether the column has numbers, or lists of them."""
        raise NotImplementedError

    def chunks(self, names: Sequence[str], entries: range | None) -> Iterator[Chunk]:
        """The columns as Arrow or awkward arrays. There is at least one chunk, if only of types."""
        raise NotImplementedError

    def join(self, pieces: Sequence[Any]) -> Any:
        """One column from slices of successive chunks."""
        raise NotImplementedError


def note_from(text: str | bytes | None, count: int) -> dict[str, Any]:
    """The note has `attributes`, the widths of `lists`, and for a flat file its `empty_events`.

    It also says whether the file is `per_event`. That and the events are dropped if another program
    has since changed the number of entries.
    """
    note = dict(json.loads(text or "{}"))
    if note.get("format", NOTE_FORMAT) > NOTE_FORMAT:
        raise ValueError(f"it has hepcl's format {note['format']}, and needs a later hepcl")
    if note.get("entries") != count:
        note.pop("empty_events", None)
        note.pop("per_event", None)
    return note


@contextmanager
def failing_as(kind: type[Error], place: str) -> Iterator[None]:
    """Puts the place before an error. The libraries raise many kinds for a damaged file."""
    try:
        yield
    except Error as error:
        raise type(error)(f"{place}: {error}") from None
    except (ImportError, MemoryError, Warning):
        raise
    except Exception as error:
        reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise kind(f"{place}: {reason}") from error
