"""LHC reconstruction algorithms on any OpenCL device.

    seeds = hepcl.Triplet(preset="generic", minPt=0.5).run({"x": x, "y": y, "z": z})
    seeds["bottom"]

hepcl.plot and hepcl.dask need matplotlib and Dask, and are loaded when first used.
"""

import importlib
from types import ModuleType

from . import _native, simulate
from ._algorithms import Algorithm, Gbts, Mahi, Triplet
from ._context import Context, Device, devices
from ._errors import (
    ArgumentError,
    ConditionsError,
    DataWarning,
    DeviceError,
    Error,
    InputError,
    LimitError,
    LostError,
    OutOfMemoryError,
    OutputError,
    SettingsError,
)
from ._files import read, write
from ._score import score
from ._settings import Key
from ._table import Table, concat

__version__ = _native.text(_native.lib.hepcl_version())
__all__ = [
    "Algorithm",
    "ArgumentError",
    "ConditionsError",
    "Context",
    "DataWarning",
    "Device",
    "DeviceError",
    "Error",
    "Gbts",
    "InputError",
    "Key",
    "LimitError",
    "LostError",
    "Mahi",
    "OutOfMemoryError",
    "OutputError",
    "SettingsError",
    "Table",
    "Triplet",
    "concat",
    "devices",
    "read",
    "score",
    "simulate",
    "write",
]

# Pickles and tracebacks then name no private module, which a later release may move.
for _name in __all__:
    if callable(globals()[_name]):
        globals()[_name].__module__ = __name__


def __getattr__(name: str) -> ModuleType:
    if name in ("dask", "plot"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
