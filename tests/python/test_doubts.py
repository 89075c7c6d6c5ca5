"""Tests that Python warns as the command does, and uses and records the conditions asked for."""

import json
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest
from support import DATA, assert_same, command, digis_by_run

import hepcl

ACTS, TRUTH, RUN3 = DATA / "dialects/acts", DATA / "dialects/truth", DATA / "mahi/run3"


def warnings_of_command(line):
    messages = subprocess.run(f"hepcl {line}", shell=True, capture_output=True, text=True).stderr
    prefix = "hepcl: warning: "
    return [
        message.removeprefix(prefix)
        for message in messages.splitlines()
        if message.startswith(prefix)
    ]


def warnings_of(action):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        action()
    return [str(warning.message) for warning in caught]


@pytest.mark.parametrize("name, preset", [("Triplet", "generic"), ("Gbts", "trackml")])
def test_hits_in_cm_get_the_hint_of_the_command(name, preset):
    frame = hepcl.read(ACTS / "hits.csv").to_pandas()
    frame[["x", "y", "z"]] /= 10
    frame.to_csv("cm.csv", index=False)
    expected = warnings_of_command(f"{name.lower()} cm.csv --preset {preset}")
    assert "in cm" in expected[0]
    seeder = getattr(hepcl, name)(preset)
    one_event = {column: frame[column].to_numpy() for column in frame if column != "event"}
    for data in "cm.csv", frame, one_event:
        assert warnings_of(lambda data=data: seeder.run(data)) == expected
        with pytest.raises(hepcl.InputError, match="in cm"):
            seeder.run(data, strict=True)


def test_doubts_about_conditions_are_errors_of_a_strict_run():
    tables = {"layers": ACTS / "layers.csv", "connections": ACTS / "swapped.txt"}
    with pytest.warns(hepcl.DataWarning, match="src lies inside dst"):
        seeder = hepcl.Gbts(conditions=tables)
    with pytest.raises(hepcl.ConditionsError, match="src lies inside dst"):
        seeder.run(ACTS / "hits.csv", strict=True)


def test_settings_that_are_not_used_as_given_get_a_warning():
    assert "override the preset" in warnings_of(lambda: hepcl.Mahi("run2", conditions=RUN3))[0]
    fitter = hepcl.Mahi(conditions=RUN3, activeBXs=range(-4, 4))
    with pytest.warns(hepcl.DataWarning, match="shifted up for all digis"):
        fitter.run(RUN3 / "digis.csv")


def test_keys_in_memory_accumulate_as_those_of_folders(tracker):
    keys = {0: {"beamPosX": 0, "beamPosY": 2}, 100: {"beamPosY": 4}, 200: {"beamPosX": 0.6}}
    seeder = hepcl.Triplet(
        "generic", conditions={run: {"beamSpot": values} for run, values in keys.items()}
    )
    hits = {**tracker.hits.event(0), "run": 250}
    assert seeder.settings(250)["beamPosY"] == 4
    assert_same(seeder.run(hits), hepcl.Triplet("generic", beamPosX=0.6, beamPosY=4).run(hits))


def test_keys_that_follow_others_still_do_in_a_copy():
    copy = hepcl.Triplet(config=hepcl.Triplet(minPt=0.6).settings(), deltaRMax=100)
    assert copy.settings() == hepcl.Triplet(minPt=0.6, deltaRMax=100).settings()
    copy = hepcl.Gbts(config=hepcl.Gbts().settings(), lrtMode=True)
    assert copy.settings() == hepcl.Gbts(lrtMode=True).settings()


def test_a_result_records_the_conditions_that_it_used():
    Path("later").mkdir()
    Path("later/conditions.json").write_text('{"meanTime": 2}')
    fitter = hepcl.Mahi(conditions={0: RUN3, 100: "later"})

    def recorded(runs, name):
        return json.loads(fitter.run(digis_by_run(runs)).attributes[name])

    assert recorded([150], "settings")["meanTime"] == 2
    assert recorded([50], "settings")["meanTime"] == fitter.settings()["meanTime"] != 2
    early, late = recorded([150, 50], "conditions")
    assert (early["run"], late["run"]) == (0, 100) and late["keys"]["meanTime"] == 2
    assert early["payloads"]["gains"] == late["payloads"]["gains"]
    assert early["payloads"]["fitSettings"] != late["payloads"]["fitSettings"]

    hepcl.write(digis_by_run([150, 50]), "digis.csv")
    hepcl.write(fitter.run("digis.csv"), "ours.h5")
    line = f"mahi digis.csv --conditions {RUN3} --conditions later@100"
    command(f"{line} -o theirs.h5")
    for shard in range(2):
        command(f"{line} --shard {shard}/2 -o part{shard}.h5")
    command("convert part0.h5 part1.h5 -o merged.h5")
    assert len({Path(f"{name}.h5").read_bytes() for name in ("ours", "theirs", "merged")}) == 1


@pytest.mark.parametrize("name", ["from-zero", "noise", "beam"])
def test_score_counts_the_particles_of_the_command(name):
    beam = {"beamPosX": -0.72, "beamPosY": 1.41} if name == "beam" else {}
    path = TRUTH / f"{name}-hits.csv"
    seeds = hepcl.Triplet("generic", **beam).run(path)
    hepcl.write(seeds, "seeds.csv")
    frames = [
        hepcl.read(TRUTH / f"{name}-{part}.csv").to_pandas() for part in ("hits", "particles")
    ]
    score = hepcl.score(seeds.to_pandas(), frames[0], particles=frames[1])
    assert (score["particles"], score["found"], score["fakes"]) == (6, 6, 0)
    assert score["by_pt"] == json.loads(command(f"score seeds.csv {path} --json"))["by_pt"]


def test_a_picture_takes_the_momenta_from_the_seeds(tracker):
    hits = tracker.hits.event(0)
    seeds = hepcl.Triplet("generic", bFieldInZ=0.5, minPt=0.125).run(hits)
    hard = (np.sin(seeds["theta"]) > 0.3 * abs(seeds["qop"])).sum()
    title = hepcl.plot.event(hits, seeds.to_pandas(), min_pt=0.3).get_suptitle()
    assert 0 < hard < len(seeds) and f" {hard} seeds above 0.3 GeV" in title
