"""Shows the progress of long calls through tqdm, which is imported only when a bar is due."""

import importlib.util
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ._errors import imported

SECONDS_BEFORE_A_BAR = 1.0
SECONDS_BETWEEN_UPDATES = 0.2
SECONDS_BETWEEN_UPDATES_IN_LOGS = 30.0
HAS_TQDM = importlib.util.find_spec("tqdm") is not None

_choice: bool | None = {"0": False, "1": True}.get(os.environ.get("HEPCL_PROGRESS", ""))
# Its attribute `is_taken` is set while a call on this thread has the right to a bar, and
# `is_silent` within `silence`.
_thread = threading.local()


def show_progress(shown: bool | None = True) -> None:
    """True shows progress at once and anywhere, and False never, as HEPCL_PROGRESS=1 and 0 do.

    None restores the default: if tqdm is installed, a call that has taken a second shows a bar in
    a terminal or a notebook.
    """
    global _choice
    if shown:
        imported("tqdm", "progress")
    _choice = None if shown is None else bool(shown)


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Progress:
    """Counts the steps of a call. Within its `with` block, the thread's other calls show nothing.

    A generator calls `close` instead, since its caller's work is no part of it.
    """

    def __init__(self, title: str, unit: str | None, total: int | None = None) -> None:
        """`unit` is a plural. Without one, only the title and the time are shown."""
        self.total = total
        self._title, self._unit, self._done, self._note = title, unit, 0, ""
        self._bar: Any = None
        self._is_outermost = not getattr(_thread, "is_taken", False)
        self.may_show = self._is_outermost and _is_allowed()
        self._start = time.time()

    def _open_bar(self) -> Any:
        from tqdm.auto import tqdm

        watched = _is_watched()
        bar = tqdm(
            desc=self._title,
            total=self.total,
            unit=f" {self._unit}",
            bar_format=None if self._unit else "{desc} [{elapsed}]",
            mininterval=SECONDS_BETWEEN_UPDATES if watched else SECONDS_BETWEEN_UPDATES_IN_LOGS,
            maxinterval=2 * SECONDS_BETWEEN_UPDATES_IN_LOGS,
            miniters=0,
            smoothing=0,
            delay=1e-9,  # so that the bar is not first drawn empty
            leave=bool(_choice and self._unit),
        )
        # The time and the rate count from the start of the call, so the first update draws at once.
        bar.start_t, bar.last_print_t = self._start, 0
        return bar

    def advance(self, steps: int = 1, note: str | None = None) -> None:
        """`note` is shown behind the bar, until another is given."""
        self._done += steps
        self._note = self._note if note is None else note
        if self._bar is None:
            if not self.may_show or (
                not _choice and time.time() - self._start < SECONDS_BEFORE_A_BAR
            ):
                return
            self.may_show = bool(_choice) or _is_watched()
            if not self.may_show:
                return
            self._bar = self._open_bar()
        self._bar.total = self.total
        self._bar.set_postfix_str(self._note, refresh=False)
        self._bar.update(self._done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def __enter__(self) -> "Progress":
        _thread.is_taken = True
        return self

    def __exit__(self, *_: object) -> None:
        _thread.is_taken = not self._is_outermost
        self.close()


@contextmanager
def silence() -> Iterator[None]:
    """For a worker's task, whose progress the client shows."""
    _thread.is_silent = True
    try:
        yield
    finally:
        _thread.is_silent = False


def _is_allowed() -> bool:
    return HAS_TQDM and _choice is not False and not getattr(_thread, "is_silent", False)


@contextmanager
def compiling() -> Iterator[None]:
    """Says that kernels are being compiled, if the block takes long. It may do so below a bar."""
    notice, has_ended = Progress("compiling kernels for this device", None), threading.Event()
    notice.may_show = _is_allowed() and (_choice or _is_watched())

    def count_seconds() -> None:
        while not has_ended.wait(SECONDS_BEFORE_A_BAR):
            notice.advance(0)

    if not notice.may_show:
        yield
        return
    notice.advance(0)
    # The driver keeps the calling thread until it is done.
    clock = threading.Thread(target=count_seconds, daemon=True)
    clock.start()
    try:
        yield
    finally:
        has_ended.set()
        clock.join()
        notice.close()
