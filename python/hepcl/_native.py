"""The C library, and how its calls fail and hand over objects."""

import itertools
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ._errors import BY_STATUS, ArgumentError
from ._ffi import ffi as ffi

Handle = Any
FilePath = str | os.PathLike[str]

# A driver's threads outlive the interpreter's modules, so the library must too.
lib = ffi.dlopen(
    str(Path(__file__).with_name("lib") / "libhepcl-python.so"), ffi.RTLD_NOW | ffi.RTLD_NODELETE
)


def text(characters: Handle) -> str:
    return os.fsdecode(ffi.string(characters)) if characters else ""


def c_text(value: FilePath | None) -> Handle:
    if value is None:
        return ffi.NULL
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ArgumentError(f"{value!r} has a null character")
    return ffi.new("char[]", encoded)


def call(function: Callable[..., int], *arguments: object) -> None:
    error = ffi.new("hepcl_error *")
    status = function(*arguments, error)
    if status:
        raise BY_STATUS[status](text(error.message))


def make(kind: str, release: Handle, function: Callable[..., int], *arguments: object) -> Handle:
    """Calls a function that gives a new object, or null. `with` or the collector releases it."""
    out = ffi.new(f"{kind} **")
    call(function, *arguments, out)
    return ffi.gc(out[0], release)


def sized(kind: str, **fields: object) -> Handle:
    """A struct that starts with its size. The caller keeps alive what the fields point to."""
    return ffi.new(f"{kind} *", {"size": ffi.sizeof(kind), **fields})


def listed(function: Callable[..., Handle], *arguments: object) -> Iterator[Handle]:
    """What a function gives for the indices from 0 on, until it gives null."""
    return itertools.takewhile(bool, (function(*arguments, i) for i in itertools.count()))


def whole(name: str, value: float, most: int = 2**64 - 1) -> int:
    if not 0 <= value <= most or value != int(value):
        raise ArgumentError(f"{name} takes whole numbers from 0 to {most}, not {value}")
    return int(value)
