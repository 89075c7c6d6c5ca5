"""Tests hepcl.explain against the command."""

import json
import pickle
from pathlib import Path

import pandas
import pytest
from support import command, said_by, with_warnings

import hepcl

FILES = ["event000000000-hits.csv", "event000000001-hits.csv"]
BOTH = " ".join(FILES)


@pytest.fixture
def frames(in_empty_folder):
    """The hits, truth and particles of two events."""
    command("simulate tracker --events 2 --pileup 5 -o .")
    return [
        pandas.concat(
            pandas.read_csv(f"event00000000{event}-{name}.csv").assign(event=event)
            for event in range(2)
        )
        for name in ("hits", "truth", "particles")
    ]


def assert_as_command(line, *arguments, **options):
    report, warned = with_warnings(hepcl.explain, *arguments, **options)
    assert (f"{report}\n", warned) == said_by(f"explain {line}")
    assert report == json.loads(command(f"explain {line} --json"))
    return report


@pytest.mark.parametrize("name, preset", [("Triplet", "generic"), ("Gbts", "trackml")])
def test_files_and_frames_give_the_ranking_of_the_command(frames, name, preset):
    seeder = getattr(hepcl, name)(preset)
    line = f"{name.lower()} {BOTH} --preset {preset} --min-pt 0.5"
    assert_as_command(line, seeder, FILES, min_pt=0.5)
    report = assert_as_command(line, seeder, *frames, min_pt=0.5)
    assert 0 < report["found"] < report["particles"]
    assert pandas.DataFrame(report["cuts"]).lost.sum() == len(report["tracks"])
    assert str(pickle.loads(pickle.dumps(report))) == str(report)


def test_it_finds_the_particles_that_the_score_does(tracker, seeder):
    report = hepcl.explain(seeder, *tracker, volumes=[8])
    score = hepcl.score(seeder.run(tracker[0], volumes=[8]), *tracker, volumes=[8])
    assert report["found"] / report["particles"] == pytest.approx(score["efficiency"])


def test_the_median_particle_of_a_cut_and_its_hits_are_explained_alone(frames, seeder):
    worst = hepcl.explain(seeder, *frames)["cuts"][0]
    event, particle = worst["event"], worst["particle"]
    line = f"triplet {BOTH} --preset generic --event {event} --id-column hit_id"
    options = {"event": event, "id_column": "hit_id"}
    report = assert_as_command(
        f"{line} --particle {particle}", seeder, *frames, particle=particle, **options
    )
    (lost,) = report["tracks"]
    assert lost["objections"][0]["cut"] == worst["cut"]
    for hits in (frames[0], FILES):
        named = f"{line} --hits {','.join(map(str, lost['hits']))}"
        alone = assert_as_command(named, seeder, hits, track=lost["hits"], **options)
        assert alone["tracks"][0]["objections"][0] == lost["objections"][0]


@pytest.mark.parametrize("ending", ["parquet", "root"])
def test_other_formats_names_and_units_give_the_same_tables_and_verdicts(frames, seeder, ending):
    hits, truth, particles = frames
    in_cm = hits.assign(**{name: hits[name] / 10 for name in "xyz"}).rename(columns={"x": "posX"})
    particles_in_cm = particles.assign(**{f"v{name}": particles[f"v{name}"] / 10 for name in "xyz"})
    paths = [f"{name}.{ending}" for name in ("hits", "truth", "particles")]
    for table, path in zip((in_cm, truth, particles_in_cm), paths, strict=True):
        hepcl.write(table, path)
    mapping = {"rename": {"posX": "x"}, "units": "cm"}
    ours = hepcl.explain(seeder, *frames)
    assert str(hepcl.explain(seeder, *paths, **mapping)) == str(ours)
    lost = ours["tracks"][-1]
    track = {"track": lost["hits"], "event": lost["event"]}
    assert str(hepcl.explain(seeder, paths[0], **track, **mapping)) == str(
        hepcl.explain(seeder, hits, **track)
    )
    theirs, ours = hepcl.train_gbts(*paths, **mapping), hepcl.train_gbts(*frames)
    for record in ours:
        pandas.testing.assert_frame_equal(*(pandas.DataFrame(t[record]) for t in (theirs, ours)))
    assert theirs.triplet_keys["rMax"] == pytest.approx(ours.triplet_keys["rMax"], rel=1e-5)


def test_the_conditions_of_each_run_are_used(frames):
    moved = hepcl.Triplet(
        "generic", conditions={0: {"beamSpot": {}}, 7: {"beamSpot": {"beamPosX": 9}}}
    )
    found = [
        hepcl.explain(moved, frames[0].assign(run=run), *frames[1:], beam=(0, 0))["found"]
        for run in (6, 7)
    ]
    assert found[0] > 2 * found[1]
    with pytest.warns(hepcl.DataWarning, match="no column run"):
        hepcl.explain(moved, *frames)


def test_without_particles_it_warns_as_the_command_does(frames, seeder):
    Path("event000000000-particles.csv").unlink()
    assert_as_command(f"triplet {FILES[0]} --preset generic", seeder, FILES[0])
    with pytest.warns(hepcl.DataWarning, match="without a file of particles"):
        hepcl.explain(seeder, *frames[:2])


@pytest.mark.parametrize(
    "options, words",
    [
        ({"track": [1, 2, 3]}, "several events; say which the hits are of, with event"),
        ({"track": [1, 2, 1], "event": 0}, "track names 1 twice"),
        ({"track": range(201), "event": 0}, "more than 200"),
        ({"track": [1, 2, 10**7], "event": 1}, "event 1 has no hit 10000000"),
        ({"track": []}, "names no hit"),
        ({"track": [1], "particle": 1}, "not both"),
        ({"particle": 12345}, "particle 12345 has no hit"),
        ({"particle": "muon"}, "whole number"),
        ({"event": 9}, "no event 9"),
        ({"min_pt": -1}, "min_pt"),
    ],
)
def test_a_bad_question_is_refused(tracker, seeder, options, words):
    with pytest.raises(hepcl.Error, match=words):
        hepcl.explain(seeder, *tracker, **options)


def test_only_a_seeder_is_explained(tracker):
    with pytest.raises(hepcl.ArgumentError, match="first takes a seeder"):
        hepcl.explain("triplet", *tracker)
    with pytest.raises(hepcl.ArgumentError, match="only triplet or gbts"):
        hepcl.explain(hepcl.Follow("trackml"), *tracker)
