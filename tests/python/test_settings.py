"""Tests how Python passes keys and conditions to an algorithm."""

import inspect
import math
import pickle
from pathlib import Path

import numpy as np
import pandas
import pytest
from support import DATA, assert_same, command, digis_by_run

import hepcl

BASE = DATA / "mahi/run3"


@pytest.mark.parametrize("kind", [hepcl.Triplet, hepcl.Gbts, hepcl.Mahi])
def test_help_has_the_keys_of_the_command(kind):
    theirs = command(f"{kind.__name__.lower()} --help").partition("Keys, with their defaults:\n")[2]
    lines = theirs.splitlines()
    assert [line.split()[0] for line in lines[::2]] == list(kind.keys)
    assert all(line.strip() in kind.__doc__ for line in lines[1::2])
    assert {name.partition(".")[0] for name in kind.keys} < {*inspect.signature(kind).parameters}


def test_keywords_override_the_config_which_overrides_the_preset():
    Path("cuts.json").write_text('\ufeff{"minPt": 0.7, "impactMax": 4, "cotThetaMax": null}')
    seeder = hepcl.Triplet(
        "generic",
        config="cuts.json",
        minPt=np.float32(0.75),
        zBinEdges=np.array([-500, 0, 500]),
        rRangeMiddleSP=[(40, 90), (50, 100)],
        deltaZMin=-math.inf,
        centralSeedConfirmationRange={"nTopForSmallR": 2},
        rMax=None,
        deltaRMax=100,
    )
    Path("cuts.json").unlink()
    values = pickle.loads(pickle.dumps(seeder)).settings()
    assert values == seeder.settings() == hepcl.Triplet(config=values).settings()
    assert (values["minPt"], values["impactMax"], values["zBinEdges"]) == (0.75, 4, [-500, 0, 500])
    assert values["rRangeMiddleSP"] == [[40, 90], [50, 100]]
    assert values["centralSeedConfirmationRange.nTopForSmallR"] == 2
    for name in ("cotThetaMax", "rMax"):
        assert values[name] == hepcl.Triplet.keys[name].default
    assert values["zMax"] == hepcl.Triplet("generic").settings()["zMax"]


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"minpt": 1}, "minPt"),
        ({"minPt": -1}, "minPt"),
        ({"minPt": math.nan}, "minPt"),
        ({"minPt": [1, 2]}, "minPt takes a number"),
        ({"preset": "atlas"}, "itk-pixel"),
        ({"zMin": 5, "zMax": -5}, "zMin"),
    ],
)
def test_bad_keys_raise_the_message_of_c(keys, message):
    with pytest.raises(hepcl.SettingsError, match=message):
        hepcl.Triplet(**keys)


def test_intervals_from_folders_and_tables_agree():
    channels = pandas.read_csv(BASE / "channels.csv")
    gains = channels[["id", "gain0", "gain1", "gain2", "gain3"]] * [1, 2, 2, 2, 2]
    bad = {"id": channels["id"][:1], "bad": [1]}
    for folder in ("gains", "keys"):
        Path(folder).mkdir()
    gains.to_csv("gains/gains.csv", index=False)
    pandas.DataFrame(bad).to_csv("gains/channelQuality.csv", index=False)
    Path("keys/conditions.json").write_text('{"pulseOffsets": [0], "dynamicPed": true}')
    digis = digis_by_run([5, 9, 5, 7, 7, 9], [0, 0, 0, 2, 3, 1])
    hepcl.write(digis, "digis.csv")
    folders = f"--conditions {BASE} --conditions gains@7:3 --conditions keys@9"
    command(f"mahi digis.csv {folders} -o expected.h5")
    expected = hepcl.read("expected.h5")
    assert not np.array_equal(expected.event(3)["energy"], expected.event(4)["energy"])

    from_folders = hepcl.Mahi(conditions={9: "keys", 0: BASE, (7, 3): "gains"})
    later = {
        "pulseOffsets": {"pulseOffsets": [0]},
        "fitSettings": from_folders.record("fitSettings", 9),
    }
    tables = {0: BASE, (7, 3): {"gains": gains, "channelQuality": bad}, 9: later}
    for fitter in (from_folders, pickle.loads(pickle.dumps(hepcl.Mahi(conditions=tables)))):
        rechits = fitter.run(digis)
        for name in expected:
            np.testing.assert_array_equal(rechits[name], expected[name], name)
        one = {name: digis.event(5)[name] for name in ("id", "capid", "soi", "adc")}
        assert_same(fitter.run(one | {"event": 5, "run": 9, "lumi": 1}), rechits.event(5))
        assert fitter.settings(9)["pulseOffsets"] == [0] != fitter.settings(8)["pulseOffsets"]


def test_a_table_overrides_a_folder_that_starts_at_the_same_run():
    unchanged = hepcl.Mahi(conditions=BASE)
    response = unchanged.record("respCorrs")
    response["respCorr"] *= 2
    doubled = hepcl.Mahi(conditions=[BASE, {"respCorrs": response}])
    response["respCorr"] *= 2
    digis = digis_by_run([1])
    assert np.array_equal(doubled.run(digis)["energy"], 2 * unchanged.run(digis)["energy"])


def test_a_beam_spot_follows_the_run(tracker):
    with pytest.warns(hepcl.DataWarning, match="replace beamPosX = 3 by 0.5"):
        seeder = hepcl.Triplet(
            "generic",
            beamPosX=3,
            conditions={0: {"field": {"bFieldInZ": 2}}, 8: {"beamSpot": {"beamPosX": 0.5}}},
        )
    hits = dict(tracker.hits.event(0))
    for run, position in ((7, 3), (8, 0.5)):
        expected = hepcl.Triplet("generic", beamPosX=position).run(hits | {"run": run})
        assert_same(seeder.run(hits | {"run": run}), expected)
    with pytest.warns(hepcl.DataWarning, match="no column run"):
        seeder.run(hits)


@pytest.mark.parametrize(
    "conditions, message",
    [
        (None, "needs conditions"),
        ("absent", "absent"),
        (7, "conditions are a folder"),
        ({0: BASE, 3: {"gain": {}}}, "no record gain, only qieTypes"),
        ({0: BASE, 3: {"gains": {"id": [1.5]}}}, "table gains from run 3.*1.5 does not fit"),
        ({0: BASE, 3: {"gains": {"id": [1]}}}, "gains has no column gain"),
        ({0: BASE, 3: {"gains": {}}, 5: BASE}, "may not start before the last folder"),
        ({10: BASE}, "event 0 is of run 9, block 0, and the conditions start at run 10"),
    ],
)
def test_bad_conditions_name_their_cause(conditions, message):
    with pytest.raises(hepcl.Error, match=message):
        hepcl.Mahi(conditions=conditions).run(digis_by_run([9]))
