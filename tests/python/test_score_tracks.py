"""Tests the score and the pictures of tracks, on tracks that are made from the truth."""

import json

import numpy as np
import pytest
from matplotlib import pyplot
from support import command

import hepcl

ERRORS = {"d0": 0.05, "z0": 0.1, "phi": 0.001, "theta": 0.0002, "qop": 0.001}


@pytest.fixture(scope="module")
def events():
    return hepcl.simulate.tracker(pileup=40, strips=True, k0s=3)


@pytest.fixture(scope="module")
def tracks(events):
    """A track for each primary with hits, whose parameters are the true ones smeared by ERRORS."""
    rows = events.truth.to_pandas().groupby("particle_id").indices
    true = events.particles.to_pandas().query("nhits > 0 and parent_id == 0")
    pt, phi = np.hypot(true.px, true.py), np.arctan2(true.py, true.px)
    along = true.vx * np.cos(phi) + true.vy * np.sin(phi)
    values = {
        "d0": true.vy * np.cos(phi) - true.vx * np.sin(phi),
        "z0": true.vz - along * true.pz / pt,
        "phi": phi,
        "theta": np.arctan2(pt, true.pz),
        "qop": true.q / np.hypot(pt, true.pz),
    }
    random = np.random.default_rng(1)
    columns = {}
    for name, error in ERRORS.items():
        columns[name] = values[name].to_numpy() + random.normal(0, error, len(true))
        columns[f"var_{name}"] = np.full(len(true), error**2)
    lists = [rows[particle] for particle in true.particle_id]
    columns["hits"] = np.array([np.pad(hits, (0, 32 - len(hits))) for hits in lists])
    columns["hits_count"] = np.array([len(hits) for hits in lists], np.uint8)
    return columns


def test_widths_are_those_of_the_smearing(events, tracks):
    score = hepcl.score(tracks, *events)
    assert (score["efficiency"], score["event_score"], score["fakes"]) == (1, pytest.approx(1), 0)
    assert score["field"] == pytest.approx(2, abs=0.02)
    for name, error in ERRORS.items():
        assert score["resolutions"][name]["pull_width"] == pytest.approx(1, abs=0.07)
        if name != "qop":
            assert score["resolutions"][name]["width"] == pytest.approx(error, rel=0.07)


def test_the_command_gives_the_same_events_and_score(events, tracks):
    command("simulate tracker --pileup 40 --strips --k0s 3 -o .")
    hepcl.write(tracks, "tracks.csv")
    printed = command("score tracks.csv event*-hits.csv --json --min-layers 5")
    ours = json.dumps(hepcl.score(tracks, *events, min_layers=5))
    assert json.loads(printed) == json.loads(
        ours, parse_float=lambda text: float(f"{float(text):.6g}")
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_tracks_are_drawn_as_curves_to_their_last_hits_in_either_field(events, tracks, sign):
    figure = hepcl.plot.event(events.hits, tracks | {"qop": sign * tracks["qop"]}, min_pt=2)
    figure.savefig("event.png")
    assert "tracks above 2 GeV" in figure.get_suptitle()
    hits = events.hits["x"] + 1j * events.hits["y"]
    ends = np.array([complex(*path[-1]) for path in figure.axes[0].collections[0].get_segments()])
    outer = ends[np.abs(ends) > 1000]
    assert len(outer) > 20
    # A straight line, or the wrong sign, would miss the outermost layer by over 30 mm.
    misses = np.abs(np.abs(outer) - 1020) + np.abs(outer[:, None] - hits).min(axis=1)
    assert np.median(misses) < 6
    along_z = [path[-1, 0] for path in figure.axes[1].collections[0].get_segments()]
    assert np.abs(along_z).max() == pytest.approx(2950, abs=1)
    pyplot.close("all")


@pytest.mark.parametrize("pulls", [False, True])
def test_resolution_shows_the_score(events, tracks, pulls):
    score = hepcl.score(tracks, *events)
    figure = hepcl.plot.resolution({"ours": score}, pulls=pulls)
    figure.savefig("resolution.png")
    measure, scale = ("pull_width", 1) if pulls else ("width", 1000)
    for ax, binning in zip(figure.axes[1::5], ("by_pt", "by_abs_eta"), strict=True):
        widths = [entry["z0"][measure] for entry in score["resolutions"][binning]]
        expected = [scale * width for width in widths if width]
        np.testing.assert_allclose(ax.lines[0].get_ydata().astype(float), expected)
    assert hepcl.plot.efficiency(score).axes[0].lines[0].get_ydata()[0] == 100
    pyplot.close("all")


def test_seeds_have_no_resolutions(tracker, seeder):
    with pytest.raises(hepcl.ArgumentError, match="only a score of tracks"):
        hepcl.plot.resolution(hepcl.score(seeder.run(tracker.hits), *tracker))
