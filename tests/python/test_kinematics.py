"""Momenta, and the closest approach of tracks, against decays whose point is known."""

import subprocess
import sys
from pathlib import Path

import awkward
import numpy as np
import pytest
from support import ROOT

import hepcl

BEND = 0.000299792458


def perigees_of(point, momentum, charge, field):
    """Follows the circle's centre, where the code under test follows the helix."""
    across, pt = momentum[0] + 1j * momentum[1], np.hypot(*momentum[:2])
    curvature = -BEND * field * charge / pt
    centre = point[0] + 1j * point[1] + 1j * across / pt / curvature
    phi = np.angle(centre / (1j * np.sign(curvature)))
    arc = np.angle(across * np.exp(-1j * phi)) / curvature
    return {
        "d0": np.sign(curvature) * abs(centre) - 1 / curvature,
        "z0": point[2] - arc * momentum[2] / pt,
        "phi": phi,
        "theta": np.arctan2(pt, momentum[2]),
        "qop": charge / np.linalg.norm(momentum, axis=0),
    }


def components(vectors):
    return np.array([vectors.x, vectors.y, vectors.z])


@pytest.mark.parametrize(("field", "other_charge"), [(2, -1), (-0.5, -1), (4, 1)])
def test_two_tracks_meet_where_they_were_made(field, other_charge):
    random = np.random.default_rng(0)
    point = random.normal(0, 30, (3, 2000))
    one, other = random.normal(0, 0.3, (2, 3, 2000)) + random.normal(0, 2, (3, 2000))
    is_stiff = (np.hypot(*one[:2]) > 0.3) & (np.hypot(*other[:2]) > 0.3)
    point, one, other = point[:, is_stiff], one[:, is_stiff], other[:, is_stiff]
    tracks = perigees_of(point, one, 1, field), perigees_of(point, other, other_charge, field)
    met = hepcl.closest_approach(*tracks, field=field, mass=(0.938, 0.14))
    assert met.distance.max() < 1e-6
    np.testing.assert_allclose(components(met.point), point, atol=1e-3)
    np.testing.assert_allclose(components(met.first), one, atol=1e-5)
    np.testing.assert_allclose(components(met.second), other, atol=1e-5)
    assert met.first.mass == pytest.approx(0.938) and met.second.mass == pytest.approx(0.14)


def test_skew_tracks_come_no_closer_anywhere_near():
    random = np.random.default_rng(1)
    tracks = [
        {"d0": d0, "z0": z0, "phi": 3 * phi, "theta": 1.5 + theta, "qop": qop}
        for d0, z0, phi, theta, qop in random.uniform(-1, 1, (2, 5, 30))
    ]
    met = hepcl.closest_approach(*tracks, field=2)
    arcs = np.linspace(-20, 20, 401)[:, None]

    def points(track):
        curvature = -2 * BEND * track["qop"] / np.sin(track["theta"])
        turned = (np.exp(1j * curvature * arcs) - 1) / (1j * curvature) + 1j * track["d0"]
        across = turned * np.exp(1j * track["phi"])
        return np.array([across.real, across.imag, track["z0"] + arcs / np.tan(track["theta"])])

    gaps = np.linalg.norm(points(tracks[0])[:, :, None] - points(tracks[1])[:, None], axis=0)
    assert (met.distance <= gaps.min(axis=(0, 1)) + 1e-9).all()
    assert np.median(gaps.min(axis=(0, 1)) - met.distance) < 0.02


def test_tracks_without_a_field_are_lines():
    flat = {"d0": 0, "theta": np.pi / 2, "qop": 1}
    met = hepcl.closest_approach(
        flat | {"phi": 0, "z0": 1}, flat | {"phi": np.pi / 2, "z0": 3, "d0": -50}, field=0
    )
    assert components(met.point).ravel() == pytest.approx([50, 0, 2], abs=1e-5)
    assert met.distance == pytest.approx([2])


def test_awkward_tracks_keep_their_lists():
    track = {"d0": 0, "z0": 0, "phi": 1, "theta": np.pi / 4, "qop": -0.5}
    tracks = awkward.Array([[track, track | {"phi": 2}], [], [track]])
    momenta = hepcl.momenta(tracks, 0.1)
    assert awkward.num(momenta).tolist() == [2, 0, 1]
    assert (momenta[2, 0].p, momenta[2, 0].pz, momenta[0, 1].phi) == pytest.approx((2, 2**0.5, 2))
    met = hepcl.closest_approach(*awkward.unzip(awkward.combinations(tracks, 2)), field=2, mass=0)
    assert awkward.num(met.distance).tolist() == [1, 0, 0]
    assert (met.first + met.second).mass[0, 0] == pytest.approx(2 * np.sqrt(1 - np.cos(1)))
    with pytest.raises(hepcl.InputError, match="phi, theta, qop"):
        hepcl.momenta(tracks[["phi", "theta"]])
    with pytest.raises(hepcl.ArgumentError, match="3 first tracks, but 2 second"):
        hepcl.closest_approach(tracks, tracks[:1], field=2)


@pytest.mark.slow
def test_the_example_finds_both_peaks():
    printed = subprocess.check_output([sys.executable, ROOT / "examples/mass_peaks.py"], text=True)
    k0s, jpsi = (float(line.split()[-2]) for line in printed.splitlines())
    assert k0s == pytest.approx(0.4976, abs=0.003) and jpsi == pytest.approx(3.097, abs=0.02)
    assert Path("mass_peaks.png").stat().st_size > 5000
