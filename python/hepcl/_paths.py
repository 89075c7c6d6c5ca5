"""Tells which of the user's arguments are files, and which of those Python must read itself."""

import os
import re
from dataclasses import dataclass
from typing import Any

from ._errors import ArgumentError
from ._native import FilePath

PARQUET, ROOT, ARROW_STREAM = "Parquet", "ROOT", "Arrow stream"
ENDINGS = {".parquet": PARQUET, ".parq": PARQUET, ".pq": PARQUET, ".root": ROOT}
# The fifth byte of a ROOT file tells it from CSV whose header starts with that word.
SIGNATURES = {b"PAR1\x15": PARQUET, b"root\0": ROOT}


@dataclass(frozen=True)
class FilePart:
    path: str
    place: int  # among the files, which numbers the event of a file that gives none
    entries: range | None = None  # None for all; in HDF5 they are events
    format: str | None = None  # None for those of the C library
    tree: str | None = None  # what the user wrote behind file.root:
    stream: Any = None  # the object itself, if the format is ARROW_STREAM


def part_by_name(name: FilePath, place: int = 0) -> FilePart:
    path, tree = os.fsdecode(name), None
    if not os.path.lexists(path) and (found := re.fullmatch(r"(.*\.root):(.+)", path, re.I)):
        path, tree = found.groups()
    return FilePart(path, place, None, ENDINGS.get(os.path.splitext(path)[1].lower()), tree)


def _input_part(name: FilePath, place: int) -> FilePart:
    part = part_by_name(name, place)
    if part.format or part.path.endswith((".csv", ".gz", ".h5", ".hdf5")):
        return part
    # A pipe would lose what is read, and the C library has the message for what cannot be opened.
    if not os.path.isfile(part.path) or not os.access(part.path, os.R_OK):
        return part
    with open(part.path, "rb") as file:
        return FilePart(part.path, place, None, SIGNATURES.get(file.read(5)))


def files_in(data: object) -> list[FilePart] | None:
    """None if the data is no path or list of paths."""
    if isinstance(data, FilePart):
        return [data]
    if isinstance(data, str | os.PathLike):
        data = [data]
    if not isinstance(data, list | tuple):
        return None
    if not data or not all(isinstance(path, str | os.PathLike) for path in data):
        raise ArgumentError(
            "a list must name one or more files; hepcl.concat joins tables that are in memory"
        )
    return [_input_part(path, place) for place, path in enumerate(data)]


def is_arrow_stream(data: object) -> bool:
    """Whether it is a reader of batches, which may be read only once, and no table in memory."""
    return hasattr(data, "__arrow_c_stream__") and not hasattr(data, "__len__")


def streamed_parts(data: object) -> list[FilePart] | None:
    """As `files_in`, but an Arrow stream counts as a file too."""
    if is_arrow_stream(data):
        return [FilePart("the Arrow stream", 0, None, ARROW_STREAM, None, data)]
    return files_in(data)
