"""LHC reconstruction algorithms on any OpenCL device.

Each algorithm of the catalog is a class here, whose help lists its columns and keys. Make one once,
and call its `run` or `iterate` on arrays, frames or files.

hepcl.plot, hepcl.dask and hepcl.acts need matplotlib, Dask and pyacts, and load when first used.
"""

import importlib
from typing import Any

from . import _native, simulate
from ._algorithm import Algorithm
from ._beam_training import train_beamspot
from ._catalog import BUILT_IN, load
from ._chain import Chain
from ._compare import compare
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
from ._explain import explain
from ._files import read
from ._gbts_training import train_gbts
from ._hcal_ids import decode_hcal_ids
from ._hits_of import hits_of
from ._kinematics import Approach, closest_approach, momenta
from ._progress import show_progress
from ._score import score
from ._score_sums import Score
from ._selftest import selftest
from ._settings import Key
from ._table import Table, concat
from ._tracks import Tracks
from ._training import train_tracks
from ._truth_match import Matches, match
from ._tuning.result import Tuning
from ._tuning.tune import tune
from ._writing import write

__version__ = _native.text(_native.lib.hepcl_version())
__all__ = [
    "Algorithm",
    "Approach",
    "ArgumentError",
    "Chain",
    "ConditionsError",
    "Context",
    "DataWarning",
    "Device",
    "DeviceError",
    "Error",
    "InputError",
    "Key",
    "LimitError",
    "LostError",
    "Matches",
    "OutOfMemoryError",
    "OutputError",
    "Score",
    "SettingsError",
    "Table",
    "Tracks",
    "Tuning",
    "closest_approach",
    "compare",
    "concat",
    "decode_hcal_ids",
    "devices",
    "explain",
    "hits_of",
    "load",
    "match",
    "momenta",
    "read",
    "score",
    "show_progress",
    "selftest",
    "simulate",
    "train_beamspot",
    "train_gbts",
    "train_tracks",
    "tune",
    "write",
]

globals().update(BUILT_IN)
__all__ = sorted([*__all__, *BUILT_IN])

# Pickles and tracebacks then name no private module, which a later release may move.
for _name in __all__:
    if callable(globals()[_name]):
        globals()[_name].__module__ = __name__


def __getattr__(name: str) -> Any:
    if name in ("acts", "dask", "plot"):
        return importlib.import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
