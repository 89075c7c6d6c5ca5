"""Tests hepcl.train_tracks against the command."""

import json
from pathlib import Path

import numpy as np
import pandas
import pytest
from support import command

import hepcl

# So small an event leaves the outermost layers with few hits.
pytestmark = pytest.mark.filterwarnings("ignore:the errors and material:hepcl.DataWarning")
PIXELS = [7, 8, 9]


@pytest.fixture
def frames(in_empty_folder):
    command("simulate tracker --pileup 1 -o .")
    names = ("hits", "truth", "particles")
    return [pandas.read_csv(f"event000000000-{name}.csv") for name in names]


def files_of(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_files_and_frames_give_the_tables_and_the_report_of_the_command(frames):
    printed = command(
        "train-tracks event000000000-hits.csv --volumes 7,8,9 --beam-pipe 19 --json -o command"
    )
    options = {"volumes": PIXELS, "beam_pipe": 19}
    assert hepcl.train_tracks(*frames, output="memory", **options) == json.loads(printed)
    hepcl.train_tracks("event000000000-hits.csv", output=Path("files"), threads=1, **options)
    assert files_of("memory") == files_of("files") == files_of("command")
    assert json.loads(printed)["keys"]["bFieldInZ"] == pytest.approx(2, abs=0.03)


def test_a_field_map_in_memory_is_kept_fixed_and_written(frames):
    grid = {"r": [0, 300, 0, 300], "z": [-2e3, -2e3, 2e3, 2e3], "br": [0] * 4, "bz": [1.99] * 4}
    report = hepcl.train_tracks(*frames, volumes=PIXELS, field_map=grid, output="tables")
    assert report["field"] == {"shape": "map", "given": True}
    assert report["keys"]["bFieldInZ"] == 1.99
    assert pandas.read_csv("tables/fieldMap.csv").to_dict("list") == grid


def test_the_hits_own_variances_give_the_layers_errors(frames):
    hits = frames[0].assign(var_u=0.015**2, var_v=np.where(frames[0].volume_id == 8, 4e-4, 9e-4))
    report = hepcl.train_tracks(hits, *frames[1:], volumes=PIXELS, output="tables")
    layers = pandas.DataFrame(report["layers"]).query("type != 'pipe'")
    assert np.allclose(layers.sigma_u, 0.015)
    assert np.allclose(layers.sigma_v, np.where(layers.volume_id == 8, 0.02, 0.03))


def test_bad_arguments_are_refused_before_anything_is_written(frames):
    hits, truth, particles = frames
    with pytest.raises(hepcl.InputError, match="column q"):
        hepcl.train_tracks(hits, truth, particles.drop(columns="q"), volumes=PIXELS, output="none")
    with pytest.raises(hepcl.InputError, match="argument particles"):
        hepcl.train_tracks(hits, truth, volumes=PIXELS, output="none")
    with pytest.raises(hepcl.ConditionsError, match="grid"):
        point = {"r": [0], "z": [0], "br": [0], "bz": [2]}
        hepcl.train_tracks(*frames, volumes=PIXELS, field_map=point, output="none")
    with pytest.warns(hepcl.DataWarning, match="min_pt"), pytest.raises(hepcl.InputError):
        hepcl.train_tracks(*frames, volumes=PIXELS, min_pt=1e4, output="none")
    assert not Path("none").exists()


def test_lengths_in_cm_are_noticed_by_the_field(frames):
    hits, truth, particles = frames
    hits[["x", "y", "z"]] /= 7
    particles[["vx", "vy", "vz"]] /= 7
    with pytest.warns(hepcl.DataWarning, match="bend as in 14.* T; if the lengths are in cm"):
        hepcl.train_tracks(hits, truth, particles, volumes=PIXELS, output="tables")
