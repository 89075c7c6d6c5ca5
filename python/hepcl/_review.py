"""The warnings and records of a run, from the code that the command has them from."""

import functools
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ._errors import Warn
from ._native import Handle, c_text, call, ffi, lib, text

PROVENANCE = ("settings", "conditions")


def name_of(key: int) -> str:
    return f"run {key >> 32}, block {key & 0xFFFFFFFF}"


class Findings(NamedTuple):
    doubts: list[str]  # errors in a strict run
    remarks: list[str]


def handler_for(messages: list[str]) -> Handle:
    return ffi.callback(
        "hepcl_warning_handler *", lambda message, _: messages.append(text(message))
    )


def _listen(review: Callable[[Handle], None]) -> Findings:
    findings = Findings([], [])
    handlers = [handler_for(messages) for messages in findings]
    review(ffi.new("review_listener *", handlers))
    return findings


def _take_texts(made: Handle) -> dict[str, str]:
    """Frees them."""
    pointers = {name: getattr(made, name) for name in PROVENANCE}
    texts = {name: text(pointer) for name, pointer in pointers.items() if pointer}
    for pointer in pointers.values():
        lib.free(pointer)
    return texts


class Setup:
    """An algorithm's settings as they were given, and its conditions with their starts."""

    def __init__(
        self, given: Handle, preset: Handle, conditions: Handle, starts: list[int]
    ) -> None:
        self.algorithm, self.conditions, self.starts = (
            lib.hepcl_settings_algorithm(given),
            conditions,
            starts,
        )
        labels = [c_text(f"from {name_of(since)}") for since in starts]
        fields = [
            given,
            preset,
            conditions,
            ffi.new("uint64_t[]", starts),
            ffi.new("char *[]", labels),
        ]
        self._pointed_to = (fields, labels)
        self.handle = ffi.new("run_setup *", [*fields, len(starts)])
        self.attributes = functools.lru_cache(maxsize=256)(self._attributes)

    def review_intervals(self) -> Findings:
        return _listen(functools.partial(call, lib.hepcl_binding_review_intervals, self.handle))

    def _attributes(self, used: frozenset[int]) -> dict[str, str]:
        """What a result records, if its events were of the intervals with these starts."""
        made = ffi.new("provenance *")
        is_used = ffi.new("bool[]", [since in used for since in self.starts])
        try:
            call(lib.hepcl_binding_provenance, self.handle, is_used, made)
        finally:
            texts = _take_texts(made)
        return {"algorithm": text(self.algorithm.name), **texts}


class Yield:
    """The rows that went into some jobs and came out, and their counters."""

    def __init__(self, input_rows: int, output_rows: int, counters: Mapping[str, int]) -> None:
        self._counters = ffi.new("uint64_t[]", list(counters.values()))
        self.handle = ffi.new("run_yield *", (input_rows, output_rows, self._counters))


class Outcome:
    """Finds out why a run gave nothing, or not what was asked for."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._survey = setup, ffi.new("hit_survey *")

    def is_due(self, jobs: Yield) -> bool:
        return bool(lib.hepcl_binding_review_is_due(self._setup.algorithm, jobs.handle))

    def survey(self, key: int, rows: Handle) -> None:
        call(lib.hepcl_binding_review_survey, self._survey, self._setup.handle, key, rows)

    def tell(self, whole_run: Yield, doubt: Warn, remark: Warn) -> None:
        arguments = (self._survey, self._setup.handle, whole_run.handle)
        findings = _listen(functools.partial(lib.hepcl_binding_review_outcome, *arguments))
        for message in findings.doubts:
            doubt(message)
        for message in findings.remarks:
            remark(message)


def joined_attributes(
    whole: Mapping[str, str], part: Mapping[str, str]
) -> tuple[dict[str, str], list[str]]:
    """Those of two results together, and the names of any that do not fit."""
    differing = sorted({name for name, _ in whole.items() ^ part.items()})
    if not set(differing) & set(PROVENANCE):
        return dict(whole), differing
    others = [name for name in differing if name not in PROVENANCE]
    # The call replaces the texts of the first, which must therefore come from malloc.
    texts = [lib.strdup(c_text(whole[name])) if name in whole else ffi.NULL for name in PROVENANCE]
    added = [c_text(part.get(name)) for name in PROVENANCE]
    made, fits = ffi.new("provenance *", texts), ffi.new("bool *")
    try:
        call(lib.hepcl_binding_provenance_join, made, ffi.new("provenance *", added), fits)
    finally:
        joined = {**whole, **_take_texts(made)}
    return joined, others if fits[0] else [*others, "settings"]
