"""Decodes the ids of the channels of CMS's hadron calorimeter, as its HcalDetId packs them."""

from typing import Any

import numpy as np

from ._arrays import Array
from ._errors import InputError
from ._numbers import exactly, numbers

HCAL = 4  # in the four highest bits
BARREL, ENDCAP, OUTER, FORWARD = 1, 2, 3, 4
# The lowest bit and the number of bits of each field, in today's ids and in the older ones.
FIELDS = {
    "depth": ((20, 4), (14, 5)),
    "side": ((19, 1), (13, 1)),
    "ring": ((10, 9), (7, 6)),
    "iphi": ((0, 10), (0, 7)),
}
NEW_FORMAT_BIT = 24
# Ring n of the towers reaches from edge n - 1 to edge n in |eta|. The figures are CMS's.
ETA_EDGES = np.r_[0.087 * np.arange(21), 1.83, 1.93, 2.043, 2.172, 2.322, 2.5, 2.65, 2.868, 3]
FIRST_WIDE_RING = 21  # from here on a tower spans two steps of iphi
PHI_STEPS = 72


def _bits(ids: Array, lowest: int, count: int) -> Array:
    return np.asarray(ids >> lowest & (1 << count) - 1)


def decode_hcal_ids(ids: Any) -> dict[str, Array]:
    """Where the channels of CMS's hadron calorimeter lie, for ids of either of its two formats.

    It gives arrays of the shape of `ids`: subdetector (1 HB, 2 HE, 3 HO, 4 HF), the indices ieta,
    iphi and depth, and the eta and phi of the tower's centre. Those two are NaN in HF, and for
    indices that name no tower. An id of no such form is an error.
    """
    wholes = exactly("id", numbers("id", ids), np.dtype(np.uint32)).astype(np.int64)
    is_new = _bits(wholes, NEW_FORMAT_BIT, 1) == 1
    depth, side, ring, iphi = (
        np.where(is_new, _bits(wholes, *new), _bits(wholes, *old)) for new, old in FIELDS.values()
    )
    subdetector = _bits(wholes, 25, 3)
    is_hcal = (wholes >> 28 == HCAL) & np.isin(subdetector, (BARREL, ENDCAP, OUTER, FORWARD))
    if len(others := np.extract(~(is_hcal & (ring > 0) & (iphi > 0)), wholes)):
        raise InputError(f"{others[0]} ({others[0]:#x}) is no id of a channel of HB, HE, HO or HF")
    sign = 2 * side - 1
    is_tower = (subdetector != FORWARD) & (ring < len(ETA_EDGES)) & (iphi <= PHI_STEPS)
    outer = np.minimum(ring, len(ETA_EDGES) - 1)
    eta = sign * (ETA_EDGES[outer - 1] + ETA_EDGES[outer]) / 2
    steps = np.where(ring < FIRST_WIDE_RING, iphi - 0.5, iphi)
    phi = 2 * np.pi * np.where(2 * steps > PHI_STEPS, steps - PHI_STEPS, steps) / PHI_STEPS
    indices = {"subdetector": subdetector, "ieta": sign * ring, "iphi": iphi, "depth": depth}
    return {name: np.asarray(values, np.int32) for name, values in indices.items()} | {
        "eta": np.where(is_tower, eta, np.nan),
        "phi": np.where(is_tower, phi, np.nan),
    }
