"""Finds where two helices come closest. An arc is measured across the beam from the perigee."""

from typing import NamedTuple

import numpy as np

from ._arrays import Array
from ._helix import GEV_PER_TESLA_MM

# A straight track gets this curvature in 1/mm, so that it has a circle too.
LEAST_CURVATURE = 1e-10
NEWTON_STEPS = 12


class Helices(NamedTuple):
    perigee: Array  # across the beam, as a complex number
    z0: Array
    phi: Array
    cot: Array
    pt: Array
    curvature: Array  # positive anticlockwise

    @classmethod
    def of(cls, parameters: list[Array], field: float) -> "Helices":
        d0, z0, phi, theta, qop = parameters
        curvature = -GEV_PER_TESLA_MM * field * qop / np.sin(theta)
        curvature = np.where(np.abs(curvature) < LEAST_CURVATURE, LEAST_CURVATURE, curvature)
        pt = np.sin(theta) / np.abs(qop)
        return cls(1j * d0 * np.exp(1j * phi), z0, phi, 1 / np.tan(theta), pt, curvature)

    def azimuth(self, arc: Array) -> Array:
        return np.asarray(self.phi + self.curvature * arc)

    def point(self, arc: Array) -> Array:
        """The rows are x, y and z."""
        half_turn = self.curvature * arc / 2
        chord = arc * np.sinc(half_turn / np.pi)
        across = self.perigee + chord * np.exp(1j * (self.phi + half_turn))
        return np.stack([across.real, across.imag, self.z0 + self.cot * arc])

    def derivatives(self, arc: Array) -> tuple[Array, Array]:
        """The first and the second of `point` by the arc."""
        cos, sin = np.cos(self.azimuth(arc)), np.sin(self.azimuth(arc))
        return np.stack([cos, sin, self.cot]), self.curvature * np.stack([-sin, cos, 0 * cos])

    def centre(self) -> Array:
        return np.asarray(self.perigee + 1j * np.exp(1j * self.phi) / self.curvature)

    def arc_towards(self, across: Array) -> Array:
        """That of the circle's point which is nearest to a point across the beam."""
        seen = (across - self.perigee) * np.exp(-1j * self.phi) * self.curvature
        return np.asarray(np.arctan2(seen.real, 1 - seen.imag) / self.curvature)


def _crossings(first: Helices, second: Helices) -> list[Array]:
    """Where the circles cross. If they do not, it is a point on the line through their centres."""
    radius, other_radius = 1 / np.abs(first.curvature), 1 / np.abs(second.curvature)
    offset = second.centre() - first.centre()
    apart = np.maximum(np.abs(offset), 1e-9)
    along = (apart**2 + (radius - other_radius) * (radius + other_radius)) / (2 * apart)
    along = np.clip(along, -radius, radius)
    aside = np.sqrt((radius - along) * (radius + along))
    direction = np.exp(1j * np.angle(offset))
    return [first.centre() + (along + side * aside) * direction for side in (1j, -1j)]


def _dot(first: Array, second: Array) -> Array:
    return np.asarray((first * second).sum(axis=0))


def _descend(first: Helices, second: Helices, arcs: Array) -> tuple[Array, Array]:
    """Takes Newton's steps, shortened wherever one fails. Returns the arcs and the squared gaps."""
    limits = np.pi / np.abs([first.curvature, second.curvature])
    gap = first.point(arcs[0]) - second.point(arcs[1])
    share = np.ones(gap.shape[1])
    for _ in range(NEWTON_STEPS):
        (one, one_bend), (other, other_bend) = (
            first.derivatives(arcs[0]),
            second.derivatives(arcs[1]),
        )
        slopes, mixed = (_dot(gap, one), -_dot(gap, other)), -_dot(one, other)
        diagonal = (
            _dot(one, one) + _dot(gap, one_bend),
            _dot(other, other) - _dot(gap, other_bend),
        )
        determinant = np.maximum(np.abs(diagonal[0] * diagonal[1] - mixed**2), 1e-12)
        step = np.stack(
            [
                mixed * slopes[1] - diagonal[1] * slopes[0],
                mixed * slopes[0] - diagonal[0] * slopes[1],
            ]
        )
        tried = np.clip(arcs + share * step / determinant, -limits, limits)
        tried_gap = first.point(tried[0]) - second.point(tried[1])
        is_better = _dot(tried_gap, tried_gap) <= _dot(gap, gap)
        arcs, gap = np.where(is_better, tried, arcs), np.where(is_better, tried_gap, gap)
        share = np.where(is_better, np.minimum(2 * share, 1), share / 4)
    return arcs, _dot(gap, gap)


def closest_arcs(first: Helices, second: Helices) -> Array:
    """A row of arcs for each of the two. Of the circles' two crossings, z decides."""
    (arcs, gaps), (other_arcs, other_gaps) = (
        _descend(first, second, np.stack([first.arc_towards(at), second.arc_towards(at)]))
        for at in _crossings(first, second)
    )
    # Tracks in one plane meet at both, and then the one nearer to the beam is the likelier.
    is_nearer = np.abs(other_arcs).sum(axis=0) < np.abs(arcs).sum(axis=0)
    return np.where(other_gaps < gaps + np.where(is_nearer, 1e-14, -1e-14), other_arcs, arcs)
