"""The momenta of tracks as arrays of Scikit-HEP's `vector`, and where two tracks come closest."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Array
from ._errors import ArgumentError, InputError
from ._helix import PARAMETERS
from ._helix_pairs import Helices, closest_arcs


class Approach(NamedTuple):
    """Where two tracks come closest: the point midway and their distance in mm, and each one's
    momentum there in GeV."""

    point: Any
    distance: Any
    first: Any
    second: Any


def _is_awkward(data: Any) -> bool:
    return type(data).__module__.startswith(("awkward", "vector.backends.awkward"))


def _columns(tracks: Any, names: tuple[str, ...]) -> tuple[list[Array], Callable[[Array], Any]]:
    """The columns as flat arrays of doubles, and a function that gives values the tracks' lists."""
    try:
        columns = [tracks[name] for name in names]
    except (LookupError, ValueError, TypeError, InputError) as error:
        raise InputError(f"tracks need the columns {', '.join(names)}: {error}") from None
    if not _is_awkward(columns[0]):
        return [np.atleast_1d(np.asarray(column, float)) for column in columns], np.asarray
    import awkward

    def in_lists(values: Array) -> Any:
        for axis in range(columns[0].ndim - 1, 0, -1):
            values = awkward.unflatten(values, awkward.ravel(awkward.num(columns[0], axis=axis)))
        return awkward.Array(values)

    return [np.asarray(awkward.ravel(column), float) for column in columns], in_lists


def _vectors(components: dict[str, Array], arrange: Callable[[Array], Any]) -> Any:
    import vector

    arranged = {name: arrange(values) for name, values in components.items()}
    return vector.array(arranged) if arrange is np.asarray else vector.zip(arranged)


def _momenta(
    pt: Array, phi: Array, cot: Array, mass: float | None, arrange: Callable[[Array], Any]
) -> Any:
    components = {"px": pt * np.cos(phi), "py": pt * np.sin(phi), "pz": pt * cot}
    if mass is not None:
        if not 0 <= mass < math.inf:
            raise ArgumentError(f"a mass is in GeV and from 0 on, not {mass}")
        components["mass"] = np.full_like(pt, mass)
    return _vectors(components, arrange)


def momenta(tracks: Any, mass: float | None = None) -> Any:
    """The tracks' momenta at their perigees, in GeV, as an array of `vector`.

    Args:
        tracks: A table, frame or dict with phi, theta and qop. An awkward array keeps its lists.
        mass: In GeV. With it the vectors have four components, and sums of them have a `mass`.
    """
    (phi, theta, qop), arrange = _columns(tracks, PARAMETERS[2:])
    with np.errstate(divide="ignore", invalid="ignore"):
        return _momenta(np.sin(theta) / np.abs(qop), phi, 1 / np.tan(theta), mass, arrange)


def closest_approach(
    first: Any, second: Any, *, field: float, mass: float | tuple[float, float] | None = None
) -> Approach:
    """The point at which each pair of tracks comes closest, and their momenta there.

    The tracks are helices, followed for up to half a turn either way from their perigees. The
    result has `point`, `distance`, `first` and `second`. All but the distance are arrays of
    `vector`.

    Args:
        first: Tracks with d0, z0, phi, theta and qop, as for `momenta`.
        second: As many, such as the other half of `awkward.combinations`.
        field: Along z in tesla, with its sign: the one that the tracks were fitted in.
        mass: In GeV, of both tracks or of each.
    """
    if not math.isfinite(field):
        raise ArgumentError(f"field is in tesla, and cannot be {field}")
    (ones, arrange), (others, _) = _columns(first, PARAMETERS), _columns(second, PARAMETERS)
    if ones[0].shape != others[0].shape:
        raise ArgumentError(f"there are {len(ones[0])} first tracks, but {len(others[0])} second")
    masses = mass if isinstance(mass, tuple | list) else (mass, mass)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        pair = Helices.of(ones, field), Helices.of(others, field)
        arcs = closest_arcs(*pair)
        one, other = (helix.point(arc) for helix, arc in zip(pair, arcs, strict=True))
        there = [
            _momenta(helix.pt, helix.azimuth(arc), helix.cot, its_mass, arrange)
            for helix, arc, its_mass in zip(pair, arcs, masses, strict=True)
        ]
    point = _vectors(dict(zip("xyz", (one + other) / 2, strict=True)), arrange)
    return Approach(point, arrange(np.linalg.norm(one - other, axis=0)), *there)
