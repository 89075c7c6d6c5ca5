"""Threads that copy batches. Those of concurrent.futures refuse work once the main thread ends."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

Task = tuple[Future[Any], Callable[..., Any], tuple[object, ...]]


def _carry_out(task: Task) -> None:
    future, function, arguments = task
    try:
        future.set_result(function(*arguments))
    except Exception as error:
        future.set_exception(error)


def at_once(function: Callable[..., Any], *arguments: object) -> Future[Any]:
    future: Future[Any] = Future()
    _carry_out((future, function, arguments))
    return future


class Workers:
    """Each task starts one more thread, up to `most`."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._threads: list[threading.Thread] = []
        self._tasks: queue.SimpleQueue[Task | None] = queue.SimpleQueue()

    def _work(self) -> None:
        while task := self._tasks.get():
            _carry_out(task)
            # Else an idle thread would keep a batch's pinned memory.
            del task

    def submit(self, function: Callable[..., Any], *arguments: object) -> Future[Any]:
        if len(self._threads) < self._most:
            thread = threading.Thread(target=self._work, name="hepcl")
            # Python 3.12 starts no thread after the main one has ended.
            with suppress(RuntimeError):
                thread.start()
                self._threads.append(thread)
        if not self._threads:
            return at_once(function, *arguments)
        future: Future[Any] = Future()
        self._tasks.put((future, function, arguments))
        return future

    def stop(self) -> None:
        for _ in self._threads:
            self._tasks.put(None)
        for thread in self._threads:
            thread.join()
