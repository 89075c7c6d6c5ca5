"""Notices hits that are not those of a result, although they have the names that it gives them."""

import numpy as np

from ._arrays import Array
from ._errors import InputError
from ._table import Table

# In rad. The first is what scattering does to theta, and the second to the step from hit to hit.
MOST_DEVIATION, MOST_KINK = 0.01, 0.1
# With the right hits, under 1 % are astray, and a tenth of the fakes. With ids that are off by one,
# over half are. A handful of seeds that a mask has chosen may all be poor ones, hence the margin.
MOST_SHARE, MARGIN = 1 / 3, 3.5


def _arc(a: Array, b: Array, curvature: Array) -> Array:
    chord = np.abs(b - a)
    length: Array = chord / np.sinc(np.arcsin(np.minimum(curvature * chord / 2, 1)) / np.pi)
    return length


def _is_astray(lists: Table, places: Array, points: Table) -> Array:
    """Whether a seed's first, middle and last hit miss its theta, or without one a common helix."""
    counts = np.maximum(lists["hits_count"].astype(int), 1)
    three = np.take_along_axis(places, np.column_stack([0 * counts, counts // 2, counts - 1]), 1).T
    # Another program may list a track's hits in any order.
    radii = np.hypot(points["x"][three], points["y"][three])
    three = np.take_along_axis(three, np.argsort(radii, axis=0), 0)
    x, y, z = (points[name][three].astype(np.float64) for name in "xyz")
    a, b, c = x + 1j * y
    curvature = np.abs(2 * ((b - a).conj() * (c - a)).imag / ((b - a) * (c - b) * (c - a)))
    inner, outer = _arc(a, b, curvature), _arc(b, c, curvature)
    inner_theta, outer_theta = np.arctan2(inner, z[1] - z[0]), np.arctan2(outer, z[2] - z[1])
    if "theta" not in lists._columns:
        return np.array(np.abs(outer_theta - inner_theta) > MOST_KINK)
    thetas = [inner_theta, np.arctan2(inner + outer, z[2] - z[0])]
    if "z0" in lists._columns:
        # A track's theta is that at its perigee, before the scattering in the layers.
        thetas.append(np.arctan2(_arc(0 * a, a, curvature), z[0] - lists["z0"]))
    return np.array(np.abs(np.array(thetas) - lists["theta"]).min(axis=0) > MOST_DEVIATION)


def check_directions(lists: Table, places: Array, points: Table, advice: str) -> None:
    """Refuses the join if many seeds of one event, or of all, do not point along their hits.

    `places` has the rows in `points` of each seed's hits. Hits without positions always pass.
    """
    if not len(points):
        return
    with np.errstate(divide="ignore", invalid="ignore"):
        sums = np.r_[0, np.cumsum(_is_astray(lists, places, points))][lists.offsets]
    astray, counts = np.r_[np.diff(sums), sums[-1]], np.r_[np.diff(lists.offsets), len(lists)]
    for place in np.flatnonzero(astray > MOST_SHARE * counts + MARGIN)[:1]:
        event = f"event {lists.events['event'][place]}: " if place < len(counts) - 1 else ""
        raise InputError(
            f"{event}{astray[place]} of {counts[place]} seeds or tracks do not point along the "
            f"hits that they name; {advice}"
        )
