"""The argument `volumes`, which chooses hits by whole volumes and by single layers."""

from collections.abc import Iterable, Sequence

import numpy as np

from ._arrays import Array
from ._errors import ArgumentError
from ._native import whole

Volumes = Iterable[int | Sequence[int]]
# The bit by which HEPCL_LAYER tells a layer from a volume.
LAYER_MARK = 2**31


def _entry(given: int | Sequence[int]) -> int:
    match np.asarray(given).tolist():
        case int(volume) | float(volume):
            return whole("volumes", volume, LAYER_MARK - 1)
        case [int(volume) | float(volume), int(layer) | float(layer)]:
            volume = whole("the volume of a layer in volumes", volume, 2**15 - 1)
            return LAYER_MARK | volume << 16 | whole("a layer in volumes", layer, 2**16 - 1)
    raise ArgumentError(f"volumes takes numbers and pairs (volume, layer), not {given!r}")


def volumes_of(volumes: Volumes | None) -> tuple[int, ...]:
    """The entries as the C library takes them."""
    if volumes is None:
        return ()
    chosen = tuple(map(_entry, volumes))
    if not chosen:
        raise ArgumentError("volumes names none")
    return chosen


def has_single_layers(entries: tuple[int, ...]) -> bool:
    return max(entries, default=0) >= LAYER_MARK


def chosen_rows(entries: tuple[int, ...], volumes: Array, layers: Array | None) -> Array:
    """`layers` may be None if the entries are all whole volumes."""
    is_chosen = np.isin(volumes, [entry for entry in entries if entry < LAYER_MARK])
    if layers is not None:
        can_be_named = (volumes < 2**15) & (layers < 2**16)
        is_chosen |= can_be_named & np.isin(LAYER_MARK | volumes << 16 | layers, entries)
    return np.flatnonzero(is_chosen)
