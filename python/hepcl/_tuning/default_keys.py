"""The keys that are tuned unless the user names some, and their ranges.

None of them compiles a kernel anew. The length of the collision region is left out on purpose: a
few events have few collisions, and a length fitted to those would lose the next one.
"""

import math
from typing import Any, NamedTuple

from .variants import Step

FLAG = [False, True]
# What the triplet seeder counts takes a tenth of the time of what other algorithms count.
WORK_WEIGHTS = {"triplet": 0.1}


class Scales(NamedTuple):
    """What the ranges depend on, beside the starting values."""

    least_pt: float  # of the particles that count, in GeV
    inner_r: float  # of the hits, in mm
    outer_r: float


def _triplet_radii(values: dict[str, Any], scales: Scales) -> dict[str, Any]:
    inner, outer = scales.inner_r, max(min(scales.outer_r, values["rMax"]), 2 * scales.inner_r)
    ranges = {
        "deltaRMinBottom": (outer / 200, outer / 8),
        "deltaRMinTop": (outer / 200, outer / 8),
        "deltaRMaxBottom": (outer / 5, outer),
        "deltaRMaxTop": (outer / 5, outer),
    }
    if values["useVariableMiddleSPRange"] or values["rRangeMiddleSP"]:
        return ranges
    return ranges | {"rMinMiddle": (inner, 0.7 * outer), "rMaxMiddle": (1.3 * inner, outer)}


def _triplet(values: dict[str, Any], scales: Scales) -> dict[str, Any]:
    return {
        # Three hits give the momentum only to some per cent.
        "minPt": (scales.least_pt / 2, 0.9 * scales.least_pt),
        "impactMax": (0.05, 5),
        "sigmaScattering": (0.5, 10),
        "cotThetaMax": (3, 60),
        **_triplet_radii(values, scales),
        "maxSeedsPerSpM": (0, 4),
        "deltaInvHelixDiameter": (1e-5, 3e-4),
        "compatSeedLimit": (1, 4),
        "impactWeightFactor": (1, 1000),
        "seedConfirmation": FLAG,
        "centralSeedConfirmationRange.nTopForSmallR": (0, 1),
    }


def _around(values: dict[str, Any], factor: float, *names: str) -> dict[str, Any]:
    scaled = (name for name in names if 0 < values[name] < math.inf)
    return {name: (values[name] / factor, values[name] * factor) for name in scaled}


def _gbts(values: dict[str, Any], scales: Scales) -> dict[str, Any]:
    return {
        "minPt": (scales.least_pt / 2, 1.5 * scales.least_pt),
        **_around(values, 4, "tauRatioCut", "cutDPhiMax", "cutDCurvMax", "maxCurvature"),
        **_around(values, 4, "z0Resolution", "sigmaMS", "sigmaX", "sigmaY"),
        **_around(values, 3, "maxDChi2X", "maxDChi2Y"),
        "hitShareThreshold": (0.2, 0.8),
        "minLevel": (2, 4),
    }


def _of_track_finding(step: Step) -> dict[str, Any]:
    """Each pass has its own range of momenta, so these stay near the start."""
    if step.algorithm == "follow":
        return _around(step.values, 3, "minScore")
    if step.algorithm == "gbts":
        return _around(step.values, 2, "tauRatioCut")
    if step.algorithm == "triplet":
        return _around(step.values, 2, "minPt", "impactMax", "sigmaScattering")
    return {}


def default_ranges(steps: list[Step], scales: Scales) -> dict[str, Any]:
    followers = [step for step in steps if step.algorithm == "follow"]
    ranges: dict[str, Any] = {}
    for step in steps:
        of_seeder = {"triplet": _triplet, "gbts": _gbts}.get(step.algorithm)
        if followers:
            of_step = _of_track_finding(step)
        else:
            of_step = of_seeder(step.values, scales) if of_seeder else {}
        ranges |= {step.prefix + name: bounds for name, bounds in of_step.items()}
    if followers:
        ranges |= _around(followers[0].values, 2, "chi2Max", "windowSigmas", "holeCost")
        ranges |= {"maxShared": (0.1, 0.6)}
    return ranges
