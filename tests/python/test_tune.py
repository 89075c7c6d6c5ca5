"""Tests hepcl.tune: what it finds, that its figures are those of score, and what it refuses."""

import json
import logging
import pickle
from pathlib import Path

import numpy as np
import pandas
import pytest
from matplotlib import pyplot
from support import as_csv, assert_same, command

import hepcl
from hepcl._tuning.events import Stand


@pytest.fixture(scope="module")
def events():
    return hepcl.simulate.tracker(4, pileup=5)


@pytest.fixture(scope="module")
def tuning(seeder, events):
    return hepcl.tune(seeder, *events, max_seeds=300, trials=150)


def scored(algorithm, hits, *truth, volumes=None, **options):
    return hepcl.score(
        algorithm.run(hits, volumes=volumes), hits, *truth, volumes=volumes, **options
    )


def totals(score):
    return [score[name] for name in ("events", "particles", "found", "fakes", "duplicates")]


def test_it_finds_more_within_the_limit_and_holds_the_last_quarter_back(tuning, seeder, events):
    hits, *truth = events
    assert tuning.meets_limit and tuning.score["seeds"] <= 3 * 300
    assert tuning.score == scored(tuning.algorithm, hits[:3], *truth)
    assert tuning.check == scored(tuning.algorithm, hits[3:], *truth)
    assert tuning.trials["efficiency"][0] == scored(seeder, hits[:3], *truth)["efficiency"] < 0.85
    assert tuning.score["efficiency"] > 0.95 and tuning.check["efficiency"] > 0.93
    assert seeder.settings() == hepcl.Triplet("generic").settings()


def test_the_settings_serve_python_and_the_command(tuning, events):
    seeds = tuning.algorithm.run(events.hits)
    tuning.save("tuned.json")
    for again in (
        hepcl.Triplet(config=tuning.settings),
        hepcl.Triplet("generic", **tuning.keys),
        hepcl.Triplet(config="tuned.json"),
        pickle.loads(pickle.dumps(tuning)).algorithm,
    ):
        assert_same(again.run(events.hits), seeds)
    hepcl.write(events.hits, "hits.csv")
    assert command("triplet hits.csv --config tuned.json") == as_csv(seeds)
    with pytest.raises(hepcl.OutputError):
        tuning.save("no/such/folder.json")


def test_the_curve_rises_and_is_drawn(tuning, events):
    curve = pandas.DataFrame(tuning.curve)
    assert curve["seeds"].is_monotonic_increasing and curve["efficiency"].is_monotonic_increasing
    assert list(curve["keys"][curve["chosen"]]) == [tuning.keys]
    last = scored(hepcl.Triplet("generic", **curve["keys"].iloc[-1]), events.hits[3:], *events[1:])
    assert curve["check_efficiency"].iloc[-1] == last["efficiency"]
    figure, ax = pyplot.subplots()
    assert hepcl.plot.tuning(tuning, ax=ax) is figure
    np.testing.assert_allclose(ax.lines[1].get_xydata(), curve[["seeds", "efficiency"]] * [1, 100])
    pyplot.close(figure)


def test_a_seed_gives_one_result_from_files_or_memory(seeder, events):
    command("simulate tracker --events 4 --pileup 5 -o made")
    files = sorted(Path("made").glob("*-hits.csv"))
    options = {"max_fakes": 0.1, "trials": 30, "volumes": [8, 9]}
    first, other = (hepcl.tune(seeder, *events, seed=seed, **options) for seed in (1, 2))
    again = hepcl.tune(seeder, files[:3], check=files[3], seed=1, **options)
    assert first.trials["keys"] == again.trials["keys"] != other.trials["keys"]
    assert totals(first.check) == totals(again.check)
    assert first.check == scored(first.algorithm, events.hits[3:], *events[1:], volumes=[8, 9])


def test_the_clock_only_chooses_among_the_same_trials(seeder, events):
    ample = hepcl.tune(seeder, *events, max_time=10, trials=30)
    with pytest.warns(hepcl.DataWarning, match="no trial .* 1e-06 ms an event"):
        scant = hepcl.tune(seeder, *events, max_time=1e-9, trials=30)
    assert (
        ample.trials["keys"] == scant.trials["keys"] and ample.curve["keys"] == scant.curve["keys"]
    )
    assert ample.score["efficiency"] == np.nanmax(ample.trials["efficiency"])
    assert scant.curve["chosen"].argmax() == scant.curve["seconds"].argmin()
    assert ample.meets_limit and not scant.meets_limit and "NONE" in repr(scant)
    pyplot.close(hepcl.plot.tuning(ample))
    assert len(hepcl.tune(seeder, *events, timeout=0).trials["keys"]) == 1


def test_the_hits_go_up_once_and_optuna_stays_quiet(seeder, events, monkeypatch, caplog):
    uploads, upload = [], Stand._upload_batch
    monkeypatch.setattr(Stand, "_upload_batch", lambda *a: uploads.append(a[1]) or upload(*a))
    monkeypatch.setattr(logging.getLogger("optuna"), "propagate", True)
    hepcl.tune(seeder, *events, trials=10)
    assert sum(map(len, uploads)) == 4 and not caplog.records


def test_named_keys_keep_to_their_ranges_and_choices(seeder, events):
    layers = [[[8, 2], [8, 4], [8, 6]], [[8, 2], [8, 4], [8, 6], [8, 8]]]
    keys = {
        "minPt": (0.6, 0.9),
        "maxSeedsPerSpM": (2, 3),
        "seedingLayers": layers,
        "impactMax": None,
    }
    tuning = hepcl.tune(seeder, *events, keys=keys, max_fakes=1, trials=20)
    for tried in [*tuning.trials["keys"][1:], tuning.keys]:
        assert tried.keys() <= keys.keys() and tried["seedingLayers"] in layers
        assert 0.6 <= tried["minPt"] <= 0.9 and tried["maxSeedsPerSpM"] in (2, 3)
    assert len(tuning.trials["keys"]) <= 20 and tuning.keys["seedingLayers"] == layers[1]


def test_trials_that_are_refused_or_too_laborious_do_not_end_the_search(events):
    keys = {"rMinMiddle": [60, 500], "minPt": [0.9, 0.01]}
    start = hepcl.Triplet("generic", minPt=0.9, deltaRMax=100)
    tuning = hepcl.tune(start, *events, keys=keys, max_fakes=1, max_work=300_000)
    errors = " ".join(tuning.trials["error"])
    assert "nothing lies between" in errors and "max_work" in errors
    assert tuning.meets_limit and not tuning.keys
    with pytest.raises(hepcl.SettingsError, match="every trial failed.*nothing lies between"):
        hepcl.tune(start, *events, keys={"rMinMiddle": (400, 500)}, trials=4)


def test_a_start_that_is_too_laborious_is_left_behind(events):
    start = hepcl.Triplet("generic", minPt=0.01, deltaRMax=100)
    tuning = hepcl.tune(start, *events, keys={"minPt": [0.01, 0.9]}, max_work=300_000)
    assert tuning.keys == {"minPt": 0.9} and "max_work" in repr(tuning)


@pytest.mark.parametrize("start", [("itk-pixel", {}), ("traccc", {"maxSeedsPerSpM": 2**64 - 1})])
def test_without_a_limit_the_result_is_no_worse_than_the_start(events, start):
    tuning = hepcl.tune(hepcl.Triplet(start[0], **start[1]), *events, trials=20)
    assert tuning.limits == {"fake_rate": tuning.trials["fake_rate"][0]} and tuning.meets_limit
    assert tuning.score["efficiency"] >= tuning.trials["efficiency"][0]


def test_one_event_is_not_checked_and_says_so(seeder, events):
    one = events.hits[:1], *events[1:]
    with pytest.warns(hepcl.DataWarning, match="none to check on") as caught:
        tuning = hepcl.tune(seeder, *one, trials=4)
    assert caught[0].filename == __file__
    assert tuning.check is None and "check: none" in repr(tuning)
    other = events.hits[1:], *events[1:]
    assert hepcl.tune(seeder, *one, check=other, trials=4).check["events"] == 3
    assert hepcl.tune(seeder, *events, check=0, trials=4).score["events"] == 4


def test_events_get_their_own_conditions_and_may_be_empty(events):
    hits = hepcl.concat({**events.hits.event(i), "run": 1 + i % 2} for i in range(4))
    hits = hits[hits["event"] != 2]
    truth = [
        hepcl.concat({**table.event(i), "run": 1 + i % 2} for i in range(4)) for table in events[1:]
    ]
    beams = {run: {"beamSpot": {"beamPosX": x}} for run, x in ((1, 0), (2, 2))}
    tuning = hepcl.tune(hepcl.Triplet("generic", conditions=beams), hits, *truth, check=0, trials=4)
    assert totals(tuning.score) == totals(scored(tuning.algorithm, hits, *truth))


def test_gbts_and_chains(events):
    gbts = hepcl.Gbts("trackml", tauRatioCut=0.0005)
    alone = hepcl.tune(gbts, *events, max_fakes=0.05, trials=30)
    assert alone.score["efficiency"] > alone.trials["efficiency"][0] + 0.05
    chain = hepcl.Chain({"first": gbts, "fit": hepcl.Follow("trackml")})
    tuning = hepcl.tune(
        chain, *events, keys=["first.tauRatioCut", "minScore"], max_fakes=0.05, trials=12
    )
    assert tuning.settings["first"]["tauRatioCut"] == tuning.keys["first.tauRatioCut"] > 0.0005
    assert tuning.check == scored(tuning.algorithm, events.hits[3:], *events[1:])
    seeds = tuning.algorithm.steps["first"].run(events.hits[:3])
    assert tuning.curve["seeds"][tuning.curve["chosen"]] == pytest.approx(len(seeds) / 3)


# TrackML's errors and material are not quite those of the simulation.
@pytest.mark.filterwarnings("ignore:.*disagree with the tables")
def test_tracks_keep_deriving_what_is_not_tuned(events):
    finder = hepcl.Tracks("trackml", passes="fast", zRange=50, minHits=4)
    keys = {"zRange": (50, 200), "seeds2.impactMax": None, "minScore": (5, 30)}
    tuning = hepcl.tune(finder, *events, keys=keys, max_fakes=0.05, trials=12)
    assert tuning.score["efficiency"] > tuning.trials["efficiency"][0]
    assert tuning.settings == {"zRange": 50, "minHits": 4} | tuning.keys
    tuning.save("tuned.json")
    assert json.loads(Path("tuned.json").read_text()) == tuning.settings
    hepcl.write(events.hits, "hits.csv")
    printed = command("tracks hits.csv --preset trackml --passes fast --config tuned.json")
    assert printed == as_csv(tuning.algorithm.run(events.hits))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keys": ["minPtt"]}, "minPt"),
        ({"keys": []}, "no key"),
        ({"keys": ["beamPosX"]}, "suggests no range"),
        ({"keys": ["zBinEdges"]}, "suggests no range"),
        ({"keys": {"minPt": (2, 1)}}, "no range"),
        ({"keys": {"minPt": 1}}, "a list of values"),
        ({"keys": {"minPt": (-1, 1)}}, "minPt takes"),
        ({"keys": {"minPt": [0.5, -1]}}, "minPt"),
        ({"keys": {"maxSeedsPerSpM": (0.5, 2)}}, "whole numbers"),
        ({"max_fakes": 5}, "0.05 for 5 %"),
        ({"max_seeds": float("nan")}, "max_seeds"),
        ({"check": 1}, "share"),
        ({"trials": 0}, "trials"),
        ({"min_pt": 1e4}, "nothing to tune for.*min_pt"),
    ],
)
def test_wrong_arguments_are_named(seeder, events, options, message):
    with pytest.raises(hepcl.Error, match=message):
        hepcl.tune(seeder, *events, **options)


def test_what_cannot_be_tuned_is_refused(events):
    with pytest.raises(hepcl.SettingsError, match="the conditions give it"):
        measured = hepcl.Triplet("generic", conditions={"field": {"bFieldInZ": 2}})
        hepcl.tune(measured, *events, keys=["bFieldInZ"])
    with pytest.raises(hepcl.ArgumentError, match="starting settings"):
        hepcl.tune(hepcl.Triplet, *events)
    with pytest.raises(hepcl.ArgumentError, match="only input is hits"):
        hepcl.tune(hepcl.Follow("trackml"), *events)
