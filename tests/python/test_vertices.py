"""The vertex finder's pass marks, its score, and the measurement of the beam spot."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas
import pytest
from support import assert_same, command, failure

import hepcl

BOTH = ["vertices", "links"]


@pytest.fixture(scope="module")
def public(tracking):
    return tracking.parent / "vertices"


@pytest.fixture(scope="module")
def finder():
    return hepcl.Vertices()


def scores_of(finder, public, sample):
    """Ours, and that of Acts' adaptive finder."""
    tracks = public / f"{sample}-tracks.csv.gz"
    found = finder.run(tracks, outputs=BOTH)
    acts = {name: public / f"{sample}-amvf-{name}.csv.gz" for name in BOTH}
    ours, theirs = (
        hepcl.score(its["vertices"], tracks, links=its["links"]) for its in (found, acts)
    )
    assert ours["hard_scatter_first"] == ours["events"]
    assert all(0.9 <= axis["pull_width"] <= 1.2 for axis in ours["resolutions"].values())
    return ours, theirs


def test_pile_up_200_meets_its_marks(finder, public):
    ours, acts = scores_of(finder, public, "pu200")
    assert ours["found"] >= 119 * 5 and ours["near"] >= 117 * 5
    assert ours["split"] + ours["fake"] <= 9 * 5
    assert ours["right"] >= 0.7 * ours["primaries"] and ours["wrong"] <= 0.175 * ours["primaries"]
    # These are the figures that come with the data.
    assert [acts[name] / 5 for name in ("clean", "merged", "split", "fake", "near")] == [
        75.4,
        32.4,
        14.2,
        2.0,
        105.8,
    ]
    assert acts["right"] / acts["primaries"] == pytest.approx(0.694, abs=5e-4)
    assert acts["resolutions"]["z"]["pull_width"] == pytest.approx(1.28, abs=5e-3)


def test_low_pile_up_meets_its_marks(finder, public):
    ours, acts = scores_of(finder, public, "low")
    assert ours["found"] >= acts["found"] - 0.15 * 20
    assert ours["split"] + ours["fake"] <= 0.5 * 20 and ours["right"] >= 0.95 * ours["primaries"]


def test_a_moved_beam_gives_the_same_vertices_moved(finder, public):
    with pytest.warns(hepcl.DataWarning, match="contradict the beam spot.*train-beamspot"):
        finder.run(public / "moved-tracks.csv.gz")
    moved = hepcl.Vertices(beamPosX=0.8, beamPosY=-0.5).run(public / "moved-tracks.csv.gz")
    still = finder.run(public / "low-tracks.csv.gz").event(slice(10))
    assert list(moved.offsets) == list(still.offsets)
    for axis, shift in zip("xyz", (0.8, -0.5, 0), strict=True):
        np.testing.assert_allclose(moved[axis], still[axis] + shift, atol=0.01)


def collisions(events, beam=(0, 0, 0), sigma=0.0125, run=None, seed=0):
    """Labelled tracks, and their collisions: 12 in each event, with 25 tracks each."""
    random = np.random.default_rng(seed)
    places = random.normal(beam, (sigma, sigma, 40), (events * 12, 3))
    truth = pandas.DataFrame(places, columns=list("xyz"))
    truth["event"], truth["vertex"] = np.divmod(truth.index, 12)
    at = truth.loc[truth.index.repeat(25)].reset_index(drop=True)
    phi, cot = random.uniform(-3.14, 3.14, len(at)), random.uniform(-2, 2, len(at))
    d0 = at.y * np.cos(phi) - at.x * np.sin(phi)
    z0 = at.z - cot * (at.x * np.cos(phi) + at.y * np.sin(phi))
    tracks = pandas.DataFrame({"event": at.event, "true_vertex": at.vertex, "primary": 1}).assign(
        d0=random.normal(d0, 0.04),
        z0=random.normal(z0, 0.06),
        phi=phi,
        theta=np.arctan2(1, cot),
        qop=np.where(at.vertex == 0, 0.1, 1),
        var_d0=0.04**2,
        cov_d0_z0=0,
        var_z0=0.06**2,
    )
    return tracks if run is None else tracks.assign(run=run), truth


def test_shuffled_tracks_give_the_same_bytes(finder):
    tracks = collisions(1)[0]
    order = np.random.default_rng(1).permutation(len(tracks))
    plain, shuffled = (finder.run(given, outputs=BOTH) for given in (tracks, tracks.iloc[order]))
    assert_same(plain["vertices"], shuffled["vertices"])
    assert (plain["links"]["weight"][order] == shuffled["links"]["weight"]).all()
    assert (plain["links"]["vertex"][order] == shuffled["links"]["vertex"]).all()


def test_a_beam_that_is_off_by_a_tenth_of_a_millimetre_gets_a_warning(finder):
    with pytest.warns(hepcl.DataWarning, match="well below beamPosY"):
        finder.run(collisions(1, beam=(0, -0.1, 0))[0])
    finder.run(collisions(30, beam=(0.015, 0, 0))[0])
    one_bad_run = pandas.concat([collisions(30, run=1)[0], collisions(1, (0.3, 0, 0), run=2)[0]])
    with pytest.warns(hepcl.DataWarning, match="tracks of 1 event contradict"):
        finder.run(one_bad_run)
    with pytest.warns(hepcl.DataWarning, match="beyond zRange"):
        finder.run(collisions(1, beam=(0, 0, 400))[0])


def test_each_run_gets_the_beam_spot_of_its_tracks():
    beams = {7: (0.8, -0.5, 0), 3: (-4, 3, 0), 9: (0, 0.1, 500)}
    sigmas = {7: 0.0125, 3: 0.0125, 9: 0.15}
    runs = [collisions(15, beams[run], sigmas[run], run, seed=run)[0] for run in beams]
    pandas.concat(runs).to_csv("tracks.csv", index=False)
    spots = hepcl.train_beamspot("tracks.csv")
    for run, (x, y, z) in beams.items():
        keys = spots[run]["beamSpot"]
        assert [keys["beamPosX"], keys["beamPosY"]] == pytest.approx(
            [x, y], abs=0.003 + sigmas[run] / 4
        )
        assert keys["beamPosZ"] == pytest.approx(z, abs=15)
        assert [keys["beamSigmaX"], keys["beamSigmaY"]] == pytest.approx(
            [sigmas[run]] * 2, rel=0.25
        )
    report = json.loads(command("train-beamspot tracks.csv -o beam --json"))
    assert {spot["run"]: {"beamSpot": spot["beamSpot"]} for spot in report} == spots
    command("vertices tracks.csv --conditions beam --strict -o vertices.h5")
    found = hepcl.Vertices(conditions=spots).run("tracks.csv")
    assert_same(found, hepcl.read("vertices.h5"))
    assert len(found) == pytest.approx(45 * 12, rel=0.04)


def test_the_beam_spot_joins_the_other_conditions_of_a_folder():
    Path("tables").mkdir()
    Path("tables/conditions.json").write_text('{"bFieldInZ": 1.23456789, "beamPosX": 9}')
    hepcl.train_beamspot(collisions(5, (0.5, 0, 0))[0], output="tables")
    keys = json.loads(Path("tables/conditions.json").read_text())
    assert keys["bFieldInZ"] == 1.23456789 and keys["beamPosX"] == pytest.approx(0.5, abs=0.01)
    steps = hepcl.Tracks("trackml", conditions="tables").settings()
    assert {step["beamPosX"] for step in steps.values()} == {keys["beamPosX"]}
    assert steps["vertices"]["beamSigmaX"] == keys["beamSigmaX"]


def test_a_measured_beam_spot_serves_the_seeders_too():
    spots = hepcl.train_beamspot(collisions(5, (0.5, 0, 0), run=4)[0])
    seeder = hepcl.Triplet(conditions=[{"field": {"bFieldInZ": 3}}, spots])
    assert seeder.settings(run=4)["beamPosX"] == spots[4]["beamSpot"]["beamPosX"]
    assert seeder.settings(run=4)["bFieldInZ"] == 3
    with pytest.raises(hepcl.SettingsError, match="beamSigmaZ"):
        hepcl.Triplet(conditions={"beamSpot": {"beamSigmaZ": 50}})


def test_too_few_tracks_give_no_beam_spot():
    tracks = collisions(5, run=1)[0]
    tracks[:2].to_csv("few.csv", index=False)
    assert "no vertex has enough tracks" in failure("train-beamspot few.csv -o beam", 3)
    assert "must be in files" in failure("train-beamspot - -o beam <few.csv", 2)
    assert not Path("beam").exists()
    with pytest.warns(hepcl.DataWarning, match="run 2 gets no beam spot"):
        assert list(hepcl.train_beamspot(pandas.concat([tracks, tracks[:2].assign(run=2)]))) == [1]


def test_each_kind_of_vertex_is_counted():
    truth = {"vertex": [0, 1, 2, 3], "x": [0] * 4, "y": [0] * 4, "z": [0, 10, 20, 30]}
    found = {"x": [0] * 4, "y": [0] * 4, "z": [0.05, 0.5, 10.2, 30.01]}
    # The vertices are clean, split, merged and fake. The last track's weight is too small.
    origins = [0, 0, 0, 0, 0, 1, 1, 2, 3, -1, 2]
    links = {"vertex": [0, 0, 0, 1, 1, 2, 2, 2, 3, 3, 2], "weight": [1] * 10 + [0.4]}
    tracks = {"true_vertex": origins, "primary": [1] * 11}
    score = hepcl.score(found, tracks, truth, links=links)
    counts = dict(clean=1, split=1, merged=1, fake=1, found=2, visible=3, near=1)
    counts |= dict(primaries=10, right=5, wrong=4, hard_scatter_first=1)
    assert {name: score[name] for name in counts} == counts
    with pytest.raises(hepcl.InputError, match="a row for each track"):
        hepcl.score(found, tracks, truth, links={"vertex": [0] * 12})
    with pytest.raises(hepcl.InputError, match="names vertex 4"):
        hepcl.score(found, tracks, truth, links={"vertex": [4] * 11})
    with pytest.raises(hepcl.InputError, match="true_vertex 5"):
        hepcl.score(found, tracks | {"true_vertex": [5] * 11}, truth, links=links)


def test_the_command_gives_the_score_of_python_and_parts_add_up(finder):
    tracks, truth = collisions(4)
    tracks.to_csv("a-tracks.csv", index=False)
    truth.to_csv("a-truth.csv", index=False)
    command("vertices a-tracks.csv -o vertices.csv --output links=links.csv")
    printed = json.loads(command("score vertices.csv a-tracks.csv --links links.csv --json"))
    parts = []
    for event, rows in tracks.groupby("event"):
        found = finder.run(rows, outputs=BOTH)
        parts.append(
            hepcl.score(found["vertices"], rows, truth[truth.event == event], links=found["links"])
        )
    total = sum(pickle.loads(pickle.dumps(parts)))
    assert total == hepcl.score("vertices.csv", "a-tracks.csv", links="links.csv")
    assert printed.pop("resolutions")["z"] == pytest.approx(total["resolutions"]["z"], rel=1e-5)
    assert printed.items() <= total.items() and printed["found"] > 44
    command("vertices a-tracks.csv --set beamPosX=0.001 -o near.csv")
    assert not hepcl.compare("vertices.csv", "near.csv", columns=["x"])
    assert hepcl.compare("vertices.csv", "near.csv", columns=["x", "z"], tolerance="1sigma")
    assert "give their --links" in failure("score vertices.csv a-tracks.csv", 3)
    Path("short.csv").write_text("".join(Path("links.csv").read_text().splitlines(True)[:-1]))
    assert "a row for each track" in failure("score vertices.csv a-tracks.csv --links short.csv", 3)


def test_the_chain_for_tracks_gives_the_vertices_of_its_tracks():
    command("simulate tracker --strips --events 2 --pileup 10 -o events")
    command("train-tracks events/*0-hits.csv --volumes 7,8,9 --field 2 -o tables")
    outputs = "-o tracks.csv --output vertices=chained.csv --output links=links.csv"
    command(f"tracks events/*-hits.csv --conditions tables {outputs}")
    assert command("vertices tracks.csv") == Path("chained.csv").read_text()
    given = "chained.csv events/*-hits.csv --links links.csv --tracks tracks.csv"
    score = json.loads(command(f"score {given} --json"))
    assert score["visible"] == 22 and score["found"] >= 21 and score["hard_scatter_first"] == 2
    assert score["right"] > 10 * score["wrong"] and score["resolutions"]["z"]["width"] < 0.05
    hits = sorted(Path("events").glob("*-hits.csv"))
    again = hepcl.score("chained.csv", hits, links="links.csv", tracks="tracks.csv")
    assert (again["found"], again["right"]) == (score["found"], score["right"])

    tracks = hepcl.read("tracks.csv")
    np.testing.assert_allclose(
        tracks["pt"], np.sin(tracks["theta"]) / abs(tracks["qop"]), rtol=1e-4
    )
    np.testing.assert_allclose(tracks["eta"], -np.log(np.tan(tracks["theta"] / 2)), atol=1e-4)
    assert (tracks["charge"] == np.sign(tracks["qop"])).all()

    (ax,) = hepcl.plot.vertices(tracks, "chained.csv", "links.csv", place=1).axes
    lines, _, points = ax.collections
    shown = hepcl.read("chained.csv").event(1)
    assert [line[0, 0] for line in lines.get_segments()] == list(shown["z"])
    assert len(points.get_offsets()) == len(tracks.event(1))
    assert len(np.unique(points.get_facecolors(), axis=0)) > 5
