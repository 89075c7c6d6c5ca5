"""Finds columns by their names, by the rules that the C library has for files."""

import functools
import re
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from ._errors import InputError
from ._native import c_text, call, ffi, lib, make, text

DIGITS = "0123456789"
SERIES = "event_series"
DOUBTFUL = "doubtful"
# In the order of event_role.
ROLES = ("event", "run", "lumi", SERIES, DOUBTFUL)


@functools.lru_cache(maxsize=4096)
def bare(name: str) -> str:
    """What two spellings of a name have in common."""
    return re.sub(r"[_ \[\]]", "", name).lower()


def spelling_among(names: Iterable[str], name: str) -> str | None:
    """The name itself if it is there, else one that differs in case, else any other spelling."""
    alike = [each for each in names if bare(each) == bare(name)]
    if name in alike:
        return name
    best = [each for each in alike if each.lower() == name.lower()] or alike
    if len(best) > 1:
        raise InputError(f"the columns {best[0]} and {best[1]} could both be {name}")
    return best[0] if best else None


def value_names(name: str, width: int) -> list[str]:
    """What files call the values of a numbered column."""
    return [f"{name}{i}" for i in range(width)]


def square_names(name: str) -> list[str]:
    """What tables of conditions call sixteen values."""
    return [f"{name}{i // 4}{i % 4}" for i in range(16)]


def values_among(names: Iterable[str], name: str) -> list[str]:
    """The names of a numbered column's values in order; none if it has none."""
    present = [each for each in names if bare(each) != bare(name) == bare(each).rstrip(DIGITS)]
    is_square = spelling_among(present, f"{name}00") is not None
    found = []
    for wanted in square_names(name) if is_square else value_names(name, len(present)):
        spelling = spelling_among(present, wanted)
        if spelling is None:
            raise InputError(f"there is no column {wanted}, only {', '.join(sorted(present))}")
        found.append(spelling)
    return found


def name_in_dialect(dialect: int, name: str) -> str:
    asked = c_text(name)  # The answer may be this very string.
    return text(lib.hepcl_binding_name_in_dialect(dialect, asked))


class EventColumn(NamedTuple):
    name: str
    is_guess: bool  # it has its role only if it holds whole numbers


@functools.lru_cache(maxsize=256)
def event_columns(names: tuple[str, ...], chosen: str | None = None) -> Mapping[str, EventColumn]:
    """The columns that say which event a row belongs to, by their roles."""
    texts, found = [c_text(name) for name in names], ffi.new("event_columns *")
    call(lib.hepcl_binding_event_columns, texts, len(texts), c_text(chosen), found)
    places = zip(ROLES, found.place, found.is_guess, strict=True)
    return MappingProxyType(
        {role: EventColumn(names[at], guess) for role, at, guess in places if at < len(names)}
    )


def doubt_about_events(name: str, row: int) -> InputError:
    error = ffi.new("hepcl_error *")
    lib.hepcl_binding_fail_doubt(c_text(name), error)
    return InputError(f"row {row}: {text(error.message)}")


def names_a_result(names: Iterable[str]) -> bool:
    texts = [c_text(name) for name in names]
    return bool(lib.hepcl_binding_names_a_result(texts, len(texts)))


class SeriesCounter:
    """Tells apart the events of a sequence that have the same number, run and lumi."""

    def __init__(self) -> None:
        release = lib.hepcl_binding_series_release
        self._counter = make("struct series_counter", release, lib.hepcl_binding_series_create)
        self._series = ffi.new("uint64_t *")

    def next(self, event: int, run: int = 0, lumi: int = 0) -> int:
        call(lib.hepcl_binding_series_next, self._counter, event, run, lumi, self._series)
        return int(self._series[0])
