"""The helices of fitted tracks, for drawing. Points across the beam are complex numbers."""

import numpy as np

from ._arrays import Array
from ._table import Table

GEV_PER_TESLA_MM = 0.000299792458
PARAMETERS = ("d0", "z0", "phi", "theta", "qop")
POINTS_OF_A_CURVE = 40


def _from_perigee(tracks: Table, points: Array) -> Array:
    """Each track's row of points, seen from its perigee: the real axis is its direction there."""
    direction = np.exp(1j * tracks["phi"].astype(float))[:, None]
    return np.array(points / direction - 1j * tracks["d0"][:, None])


def _charge_over_pt(tracks: Table) -> Array:
    return np.array(tracks["qop"] / np.sin(tracks["theta"].astype(float)))


def field_of(tracks: Table, hits: Array) -> float:
    """The Bz in tesla that takes most tracks through their hits: the one that they were fitted in.

    A file of CSV does not record that field, and the settings of a fit with a map do not either.
    """
    seen = _from_perigee(tracks, hits)
    with np.errstate(divide="ignore", invalid="ignore"):
        curvatures = 2 * seen.imag / np.abs(seen) ** 2
        fields = -curvatures / (GEV_PER_TESLA_MM * _charge_over_pt(tracks)[:, None])
    fields = fields[np.isfinite(fields)]
    return float(np.median(fields)) if fields.size else 0.0


def curves_of(tracks: Table, hits: Array, hits_z: Array, field: float) -> tuple[Array, Array]:
    """Points of each track, from its perigee as far as its last hit: across the beam, and in z."""
    curvature = -GEV_PER_TESLA_MM * field * _charge_over_pt(tracks)[:, None]
    chord = np.abs(_from_perigee(tracks, hits)).max(axis=1, initial=0)[:, None]
    half_turn = np.arcsin(np.clip(curvature * chord / 2, -1, 1))
    # sinc(x / pi) is sin(x) / x, which serves a straight track too.
    by_chord = chord / np.sinc(half_turn / np.pi)
    # The chord hardly grows near half a turn, so z tells better where a forward track ends.
    z0, tan_theta = tracks["z0"][:, None], np.tan(tracks["theta"])[:, None]
    by_z = ((hits_z - z0) * tan_theta).max(axis=1, initial=0)[:, None]
    arcs = np.where(np.abs(tan_theta) < 1, by_z, by_chord) * np.linspace(0, 1, POINTS_OF_A_CURVE)
    turns = curvature * arcs
    seen = arcs * np.sinc(turns / (2 * np.pi)) * np.exp(0.5j * turns)
    across = (seen + 1j * tracks["d0"][:, None]) * np.exp(1j * tracks["phi"])[:, None]
    return across, z0 + arcs / tan_theta
