"""The triplet seeder's cuts on time and windows around vertices, against pyacts and in use."""

import json
import re
from pathlib import Path

import acts
import acts.examples
import numpy as np
import pandas as pd
import pytest
from acts_support import FIELD, KEYS, QUIET, PointSource, add_acts_seeder, collect_seeds, sequencer
from support import DATA, as_csv, assert_same, command, failure

import hepcl

TIMES = {"useTimeDoubletCut": True, "useTimeTripletCut": True}
HITS, VERTICES = DATA / "triplet/timed.csv", DATA / "triplet/timed-vertices.csv"


@pytest.fixture(scope="module")
def event():
    """Hits with times, and the collisions that they come from."""
    hits, truth, particles = (pd.DataFrame(dict(t)) for t in hepcl.simulate.tracker(pileup=20))
    hits = hits.merge(truth[["hit_id", "particle_id"]])
    hits = hits.merge(particles[["particle_id", "vz"]], how="left").fillna({"vz": 0})
    random = np.random.default_rng(1)
    places, collision = np.unique(hits.vz, return_inverse=True)
    errors = random.uniform(0.02, 0.06, len(hits))
    flight = np.linalg.norm([hits.x, hits.y, hits.z - hits.vz], axis=0) / 299.792458
    hits["t"] = random.normal(random.normal(0, 0.2, len(places))[collision] + flight, errors)
    hits["var_t"], hits["var_r"], hits["var_z"] = errors**2, 4e-4, 3e-3
    names = ("x", "y", "z", "var_r", "var_z", "t", "var_t")
    return {name: hits[name].to_numpy(np.float32) for name in names}, hits.vz.value_counts().index


class TrackSource(acts.examples.IAlgorithm):
    """Python cannot make Acts' vertices, so this gives Acts' finder tracks from each place in z."""

    def __init__(self, places):
        super().__init__("tracks", QUIET)
        self.places = places
        self.handle = acts.examples.WriteDataHandle(self, acts.examples.ConstTrackContainer, "out")
        self.handle.initialize("tracks")

    def execute(self, context):
        tracks = acts.examples.TrackContainer()
        for number, z in enumerate(self.places):
            for phi in np.linspace(-3, 3, 4 + number):
                track = tracks.makeTrack()
                track.referenceSurface = acts.Surface.createPerigee(acts.Vector3(0, 0, 0))
                track.parameters = acts.BoundVector(0, z, phi, np.pi / 2, 0.1, 0)
                track.covariance = acts.BoundMatrix.Identity()
        self.handle(context, tracks.makeConst())
        return acts.examples.ProcessCode.SUCCESS


def seeds_of_acts(hits, keys, places=None):
    # Acts would take its own comparisons with missing times for a fault.
    sequence, examples = sequencer(trackFpes=False), acts.examples
    sequence.addAlgorithm(PointSource(hits))
    if places is None:
        add_acts_seeder(sequence, "seeds", keys)
    else:
        sequence.addAlgorithm(TrackSource(places))
        sequence.addAlgorithm(
            examples.TracksToParameters(
                level=QUIET, inputTracks="tracks", outputTrackParameters="p"
            )
        )
        finder = examples.AdaptiveMultiVertexFinderAlgorithm(
            seedFinder=examples.VertexSeedFinder.GaussianSeeder,
            level=QUIET,
            inputTrackParameters="p",
            outputProtoVertices="groups",
            outputVertices="vertices",
            bField=FIELD,
        )
        sequence.addAlgorithm(finder)
        keys = keys | {"inputVertices": "vertices"}
        add_acts_seeder(sequence, "seeds", keys, acts.logging.VERBOSE)
    seeds = collect_seeds(sequence, "seeds")
    sequence.run()
    return seeds[0]


def our_seeds(hits, keys, **options):
    seeds = hepcl.Triplet(**keys).run(hits, **options)
    names = ("bottom", "middle", "top", "quality", "vertex_z")
    return set(zip(*(seeds[name].tolist() for name in names), strict=True))


def assert_equal_but_for_ties(ours, theirs):
    assert len(ours) > 100
    assert sorted(seed[1::2] for seed in ours) == sorted(seed[1::2] for seed in theirs)
    assert len(ours - theirs) <= len(ours) / 500


@pytest.mark.parametrize(
    "more",
    [
        {"useTimeDoubletCut": True},
        {"useTimeTripletCut": True},
        TIMES | {"doubletTimeCutNSigma": 2, "tripletTimeChi2Max": 4, "interactionPointCut": True},
        {"useTimeTripletCut": True, "tripletTimeChi2Max": 2, "seedConfirmation": True},
    ],
)
def test_the_cuts_on_time_give_the_seeds_of_acts(event, more):
    hits, _ = event
    ours = our_seeds(hits, KEYS | more)
    assert_equal_but_for_ties(ours, seeds_of_acts(hits, KEYS | more))
    assert ours != our_seeds(hits, KEYS | more | dict.fromkeys(TIMES, False))


def test_points_without_a_time_pass_only_the_cut_on_doublets_as_in_acts(event):
    hits = event[0] | {"t": event[0]["t"].copy()}
    hits["t"][::7] = np.nan
    keys = KEYS | {"useTimeDoubletCut": True}
    assert_equal_but_for_ties(our_seeds(hits, keys), seeds_of_acts(hits, keys))
    with pytest.warns(hepcl.DataWarning, match="missing"):
        ours = our_seeds(hits, KEYS | TIMES)
    assert_equal_but_for_ties(ours, seeds_of_acts(hits, KEYS | TIMES))


@pytest.mark.parametrize(
    "more",
    [
        {},
        TIMES | {"vertexZNSigma": 1, "vertexZMargin": 2},
        {"vertexZMargin": 5, "useExtraCuts": True, "interactionPointCut": True},
    ],
)
def test_windows_around_vertices_give_the_seeds_of_acts(event, more, capfd):
    hits, places = event
    theirs = seeds_of_acts(hits, KEYS | more, places[:6])
    # Python cannot read Acts' vertices either, but the seeder logs their windows.
    (line,) = re.findall(r"z-window\(s\) \[mm\]:(.*)", capfd.readouterr().out)
    low, high = np.array(re.findall(r"\[(\S+), (\S+)\]", line), float).T
    assert len(low) >= 3
    sigma = ((high - low) / 2 - more.get("vertexZMargin", 0)) / more.get("vertexZNSigma", 3)
    inputs = {"vertices": {"z": (low + high) / 2, "var_z": sigma**2}}
    ours = our_seeds(hits, KEYS | more | {"inputVertices": True}, inputs=inputs)
    assert_equal_but_for_ties(ours, theirs)
    assert len(ours) < 0.9 * len(our_seeds(hits, KEYS | more))


def test_each_event_has_its_own_vertices_and_one_without_any_is_not_cut():
    one = pd.read_csv(HITS)
    hits = pd.concat([one.assign(event=number) for number in (4, 5, 6)])
    vertices = pd.DataFrame({"event": [4, 4, 6], "z": [-20, 30, 0]})
    seeder = hepcl.Triplet("generic", inputVertices=True, vertexZMargin=10)
    seeds = seeder.run(hits, inputs={"vertices": vertices})
    for place, number in ((0, 4), (2, 6)):
        alone = seeder.run(
            one.assign(event=number), inputs={"vertices": vertices[vertices.event == number]}
        )
        assert_same(seeds.event(place), alone)
        assert 0 < len(alone["top"]) < len(seeds.event(1)["top"])
    assert_same(seeds.event(1), hepcl.Triplet("generic").run(one.assign(event=5)))

    hits.to_csv("hits.csv", index=False)
    vertices.to_csv("vertices.csv", index=False)
    keys = "--preset generic --set inputVertices=true --set vertexZMargin=10"
    assert command(f"triplet hits.csv --input vertices=vertices.csv {keys}") == as_csv(seeds)


@pytest.mark.filterwarnings("ignore:.*disagree with the tables")
def test_a_chain_takes_an_earlier_steps_vertices_only_with_the_key(tracker):
    def second_seeds(**keys):
        steps = [
            {"algorithm": "gbts", "preset": "trackml"},
            {"algorithm": "follow", "preset": "trackml"},
            {"algorithm": "vertices"},
            {"algorithm": "triplet", "preset": "generic", "inputs": {"points": "hits"}},
        ]
        steps[-1]["settings"] = keys
        Path("chain.json").write_text(json.dumps({"steps": steps}))
        return hepcl.Chain("chain.json").run(
            tracker.hits, outputs=["triplet.seeds", "vertices.vertices"]
        )

    plain, vertices = second_seeds().values()
    assert_same(plain, hepcl.Triplet("generic").run(tracker.hits))
    keys = {"inputVertices": True, "vertexZMargin": 1}
    cut, _ = second_seeds(**keys).values()
    assert_same(
        cut, hepcl.Triplet("generic", **keys).run(tracker.hits, inputs={"vertices": vertices})
    )
    assert 0 < len(cut["top"]) < len(plain["top"])


def test_explain_blames_the_new_cuts_for_just_the_tracks_that_they_lose(tracker):
    hits = pd.DataFrame(tracker.hits).merge(
        pd.DataFrame(tracker.truth)[["event", "hit_id", "particle_id"]]
    )
    late = hits.particle_id.astype(int) % 3 == 0
    hits["t"] = np.linalg.norm([hits.x, hits.y, hits.z], axis=0) / 299.792458 * np.where(late, 3, 1)
    vertices = pd.DataFrame(tracker.particles).groupby("event").vz.first().rename("z").reset_index()
    inputs, keys = {"vertices": vertices.iloc[::2]}, {"inputVertices": True, "vertexZMargin": 3}
    hits.to_csv("hits.csv", index=False)
    inputs["vertices"].to_csv("vertices.csv", index=False)
    for flag, cut in zip(TIMES, ("doubletTimeCutNSigma", "tripletTimeChi2Max"), strict=True):
        seeder = hepcl.Triplet("generic", defaultVarT=0.01, **keys, **{flag: True})
        with pytest.warns(hepcl.DataWarning, match="without a file of particles"):
            report = hepcl.explain(seeder, hits, inputs=inputs)
        assert cut in str(report) and "vertexZMargin" in str(report)
        assert "rounding" not in str(report)
        options = f"--preset generic --set defaultVarT=0.01 --set {flag}=true --set vertexZMargin=3"
        options += " --set inputVertices=true --input vertices=vertices.csv"
        assert command(f"explain triplet hits.csv {options}").strip() == str(report).strip()
    with pytest.raises(hepcl.ArgumentError, match="vertices"):
        hepcl.explain(seeder, hits)
    assert "--input vertices=FILE" in failure("explain triplet hits.csv --set inputVertices=1", 2)


def test_the_default_variance_stands_in_for_the_column():
    hits = pd.read_csv(HITS)
    given = hepcl.Triplet("generic", **TIMES).run(hits.assign(var_t=0.001))
    lacking = hits.drop(columns="var_t")
    assert_same(given, hepcl.Triplet("generic", defaultVarT=0.001, **TIMES).run(lacking))
    with pytest.raises(hepcl.InputError, match="var_t"):
        hepcl.Triplet("generic", **TIMES).run(lacking)


def test_a_files_times_are_read_in_double_precision():
    Path("hits.csv").write_text("x,y,z,t\n1,2,3,1000000.25001\n")
    assert hepcl.read("hits.csv")["t"][0] == 1000000.25001


def test_wrong_vertices_are_refused():
    seed = f"triplet {HITS} --preset generic"
    assert "inputVertices" in failure(f"{seed} --input vertices={VERTICES}", 2)
    assert "--input vertices=FILE" in failure(f"{seed} --set inputVertices=true", 2)
    with pytest.raises(hepcl.ArgumentError, match="inputVertices"):
        hepcl.Triplet().run(HITS, inputs={"vertices": VERTICES})
    seeder = hepcl.Triplet("generic", inputVertices=True)
    for vertices, error, words in (
        ({"z": [0.0]}, hepcl.InputError, "var_z"),
        ({"z": [0.0, np.nan], "var_z": [1.0, 1.0]}, hepcl.InputError, "not finite"),
        ({"z": [0.0], "var_z": [-1.0]}, hepcl.InputError, "negative"),
        ({"z": np.zeros(10001), "var_z": np.ones(10001)}, hepcl.LimitError, "10000"),
    ):
        with pytest.raises(error, match=words):
            seeder.run(HITS, inputs={"vertices": vertices})
