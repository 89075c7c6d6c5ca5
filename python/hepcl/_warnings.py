"""Collects the warnings of the C library, since a callback can neither warn at the user's line nor
raise what a filter of warnings makes of them."""

from collections.abc import Iterator
from contextlib import contextmanager

from ._errors import Warn, warn
from ._native import Handle, ffi, handler_for, lib, text


@contextmanager
def warning_handler() -> Iterator[Handle]:
    """Its warnings are given at the end of the block, before any error, which they may explain."""
    messages: list[str] = []
    try:
        yield handler_for(messages)
    finally:
        for message in messages:
            warn(message)


class Collector:
    """`handler` takes the warnings of a call whose `data` tells their kind."""

    def __init__(self) -> None:
        doubts: list[str] = []
        remarks: list[str] = []
        bad_rows: list[str] = []
        self.doubts, self.remarks, self.bad_rows = doubts, remarks, bad_rows
        by_kind = {
            lib.WARNING_DOUBT: doubts,
            lib.WARNING_REMARK: remarks,
            lib.WARNING_BAD_ROW: bad_rows,
        }

        def take(message: Handle, kind: Handle) -> None:
            by_kind[ffi.cast("warning_kind *", kind)[0]].append(text(message))

        self.handler = ffi.callback("hepcl_warning_handler *", take)

    def clear(self) -> None:
        for messages in (self.doubts, self.remarks, self.bad_rows):
            messages.clear()

    def pass_on(self, warn: Warn) -> None:
        """The bad rows make one warning together."""
        if not (self.doubts or self.remarks or self.bad_rows):
            return
        rows = ["\n".join(self.bad_rows)] if self.bad_rows else []
        messages = rows + self.doubts + self.remarks
        self.clear()
        for message in messages:
            warn(message)
