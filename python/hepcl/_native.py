"""Loads the C library, turns its errors into exceptions, and takes ownership of its objects."""

import itertools
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ._errors import BY_STATUS, ArgumentError
from ._ffi import ffi as ffi

Handle = Any
FilePath = str | os.PathLike[str]

# Only conda's own OpenCL loader finds conda's drivers, so an environment's loader replaces ours.
if (_loader := Path(sys.prefix, "lib/libOpenCL.so.1")).exists():
    ffi.dlopen(str(_loader), ffi.RTLD_GLOBAL | ffi.RTLD_NODELETE)

# The library is never unloaded (RTLD_NODELETE), since a driver's threads outlive Python's modules.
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
    """Calls a C function whose last argument is a hepcl_error, and raises if it fails."""
    error = ffi.new("hepcl_error *")
    status = function(*arguments, error)
    if status:
        raise BY_STATUS[status](text(error.message))


def make(kind: str, release: Handle, function: Callable[..., int], *arguments: object) -> Handle:
    """Calls a C function that creates an object of the type `kind`, and returns that, or null.

    `release` is called at the end of a `with` block on the object, or else when it is collected.
    """
    out = ffi.new(f"{kind} **")
    call(function, *arguments, out)
    return ffi.gc(out[0], release)


def sized(kind: str, **fields: object) -> Handle:
    """Makes a struct and sets its member `size`. The caller keeps alive what it points to."""
    return ffi.new(f"{kind} *", {"size": ffi.sizeof(kind), **fields})


def listed(function: Callable[..., Handle], *arguments: object) -> Iterator[Handle]:
    """Yields what a C function returns for the indices 0, 1 and so on, until it returns null."""
    return itertools.takewhile(bool, (function(*arguments, i) for i in itertools.count()))


def whole(name: str, value: float, most: int = 2**64 - 1) -> int:
    """Returns the argument `name` as an int, and refuses one that its C type cannot hold."""
    if not 0 <= value <= most or value != int(value):
        raise ArgumentError(f"{name} takes whole numbers from 0 to {most}, not {value}")
    return int(value)


def items(array: Handle, count: int) -> list[Handle]:
    """The first items of a C array, which may be null if there are none."""
    return [array[index] for index in range(count)]


def handler_for(messages: list[str]) -> Handle:
    """A hepcl_warning_handler that appends to the list."""
    return ffi.callback(
        "hepcl_warning_handler *", lambda message, _: messages.append(text(message))
    )
