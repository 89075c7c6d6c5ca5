"""Defines an exception for each status of the C library, and the way that warnings are given."""

import importlib
import re
import sys
import warnings
from collections.abc import Callable
from types import FrameType
from typing import Any


def printable(message: str) -> str:
    """Replaces control characters by "?", so that a name in the message cannot steer a terminal."""
    return re.sub("[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", message)


class Error(Exception):
    """The base of hepcl's exceptions."""

    def __str__(self) -> str:
        return printable(super().__str__())


class ArgumentError(Error, ValueError):
    """The call itself is wrong."""


class SettingsError(Error, ValueError):
    """An unknown key or an impossible value."""


class InputError(Error, ValueError):
    """Bad data in a file or table."""


class LimitError(Error):
    """Past a limit of rows, work or size."""


class ConditionsError(Error, ValueError):
    """A record of conditions is missing or bad."""


class DeviceError(Error):
    """No such device, OpenCL failed, or this is a forked child of a process that used it."""


class OutOfMemoryError(Error, MemoryError):
    """Out of host or device memory. Smaller jobs still work."""


class OutputError(Error, OSError):
    """A file could not be written."""


class LostError(DeviceError):
    """A command ended abnormally. The next run opens the device anew."""


class DataWarning(UserWarning):
    """Rows were left out, or a file, setting or device is in doubt."""


# The keys are the values of hepcl_status.
BY_STATUS: dict[int, type[Error]] = {
    1: ArgumentError,
    2: SettingsError,
    3: InputError,
    4: LimitError,
    5: ConditionsError,
    6: DeviceError,
    7: OutOfMemoryError,
    8: OutputError,
    9: LostError,
}

Warn = Callable[[str], None]


def warn(message: str) -> None:
    """Gives a DataWarning that points at the user's call, the first frame outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and str(frame.f_globals.get("__package__")).split(".")[0] == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(printable(message), DataWarning, stacklevel=level)


def refuse(doubt: str) -> None:
    """Raises a doubt as an error. A strict run calls this in place of `warn`."""
    raise InputError(f"{doubt} (without strict, this is a warning)")


def imported(module: str, extra: str) -> Any:
    """Imports a package that only one of hepcl's extras brings."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(f"{error}; pip install 'hepcl[{extra}]' brings it") from error
