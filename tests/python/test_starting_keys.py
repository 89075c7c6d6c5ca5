"""Tests the starting keys of the triplet seeder, which both trainings write."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from support import as_csv, assert_same, command

import hepcl


@pytest.fixture(scope="module")
def truth():
    return hepcl.simulate.tracker(pileup=10, seed=2)


@pytest.fixture(scope="module")
def folder(truth, tmp_path_factory):
    path = tmp_path_factory.mktemp("tables")
    hepcl.train_tracks(*truth, volumes=[7, 8, 9], field=2, output=path)
    return path


def changed(table, **columns):
    given = {name: table[name] for name in table} | columns
    return {name: values for name, values in given.items() if values is not None}


def test_they_are_those_of_the_last_pass_of_tracks(folder):
    derived = hepcl.Tracks(conditions=folder).settings()["seeds4"]
    for seeder in (
        hepcl.Triplet(conditions=folder),
        hepcl.Triplet(config=folder / "tripletKeys.json"),
    ):
        for name, value in seeder.settings().items():
            np.testing.assert_allclose(value, derived[name], rtol=2e-3, err_msg=name)
    assert derived["rMinMiddle"] < 40 and derived["seedingLayers"]


def test_a_trained_folder_gives_a_working_seeder(folder, tracker):
    seeder = pickle.loads(pickle.dumps(hepcl.Triplet(conditions=folder)))
    seeds = seeder.run(tracker[0])
    assert hepcl.score(seeds, *tracker, min_pt=0.3)["efficiency"] > 0.97
    hepcl.write(tracker[0], "hits.csv")
    assert command(f"triplet hits.csv --conditions {folder}") == as_csv(seeds)


def test_set_keys_replace_them_and_a_preset_takes_none(folder, tracker):
    settings = hepcl.Triplet(conditions=folder, impactMax=7, deltaRMax=99).settings()
    assert (settings["impactMax"], settings["deltaRMaxTop"], settings["cotThetaMax"]) == (7, 99, 30)
    with_folder = hepcl.Triplet("generic", conditions=folder)
    assert_same(with_folder.run(tracker[0]), hepcl.Triplet("generic").run(tracker[0]))


def test_the_file_may_hold_all_keys_and_a_slip_in_it_is_named():
    Path("tripletKeys.json").write_text(command("triplet --preset itk-pixel --print-config"))
    assert hepcl.Triplet(conditions=".").settings() == hepcl.Triplet("itk-pixel").settings()
    Path("conditions.json").write_text('{"bFieldInZ": 3}')
    assert hepcl.Triplet(conditions=".").settings()["bFieldInZ"] == 3
    Path("tripletKeys.json").write_text("{}")
    assert hepcl.Triplet(conditions=".").settings() == hepcl.Triplet(bFieldInZ=3).settings()
    Path("tripletKeys.json").write_text('{"impactMx": 1}')
    with pytest.raises(hepcl.SettingsError, match="tripletKeys.json.*impactMax"):
        hepcl.Triplet(conditions=".")


def test_train_gbts_takes_field_and_beam_from_the_truth(truth, tracker):
    tables = hepcl.train_gbts(*truth, output="tables")
    assert tables.triplet_keys == json.loads(Path("tables/tripletKeys.json").read_text())
    seeds = hepcl.Triplet(conditions="tables").run(tracker[0])
    assert hepcl.score(seeds, *tracker, min_pt=0.3)["efficiency"] > 0.97
    hits, links, particles = truth
    for charge, field in (particles["q"], 2), (-particles["q"], -2), (None, 2):
        moved = (
            changed(hits, x=hits["x"] + 1),
            links,
            changed(particles, q=charge, vx=particles["vx"] + 1),
        )
        keys = hepcl.train_gbts(*moved).triplet_keys
        assert keys["bFieldInZ"] == pytest.approx(field, rel=0.03)
        assert keys["beamPosX"] == pytest.approx(1, abs=0.02)


def test_two_barrels_give_no_keys_and_leave_no_earlier_ones_in_force(truth):
    hepcl.train_gbts(*truth, output="tables")
    hits = truth[0]
    inner = np.hypot(hits["x"], hits["y"]) < 80
    with pytest.warns(hepcl.DataWarning, match="tripletKeys.json"):
        tables = hepcl.train_gbts(
            {name: hits[name][inner] for name in hits}, *truth[1:], output="tables"
        )
    assert tables.triplet_keys is None and Path("tables/tripletKeys.json.old1").exists()
