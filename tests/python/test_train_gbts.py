"""Tests hepcl.train_gbts against the command."""

import pickle
from pathlib import Path

import pandas
import pytest
from support import assert_same, command, said_by, with_warnings

import hepcl

HITS = "event000000000-hits.csv"


@pytest.fixture
def frames(in_empty_folder):
    command("simulate tracker --pileup 10 -o .")
    names = ("hits", "truth", "particles")
    return [pandas.read_csv(f"event000000000-{name}.csv") for name in names]


def files_of(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_files_and_frames_give_the_tables_of_the_command(frames):
    said = command(
        f"train-gbts {HITS} --volumes 8,9 --min-pt 0.7 --threshold 0.01 --no-mirror "
        "--eta-bin-width 0.3 -o command 2>&1"
    )
    options = {"min_pt": 0.7, "threshold": 0.01, "mirror": False, "eta_bin_width": 0.3}
    tables = hepcl.train_gbts(*frames, volumes=[8, 9], output="memory", **options)
    hepcl.train_gbts(HITS, volumes=[8, 9], output=Path("files"), **options)
    assert files_of("memory") == files_of("files") == files_of("command")
    assert f"{tables}, in command" in said
    assert set(pandas.DataFrame(tables["layers"]).volume_id) == {8, 9}


def test_the_result_serves_as_conditions_and_leaves_no_file(frames):
    before = set(Path().iterdir())
    tables = pickle.loads(pickle.dumps(hepcl.train_gbts(*frames)))
    assert set(Path().iterdir()) == before
    command(f"train-gbts {HITS} -o command")
    seeds = hepcl.Gbts(conditions=tables).run(HITS)
    assert_same(seeds, hepcl.Gbts(conditions="command").run(HITS))
    assert len(seeds) > 50


def test_without_particles_the_warnings_are_the_commands(frames):
    Path("event000000000-particles.csv").unlink()
    said = said_by(f"train-gbts {HITS} -o command")[1]
    for inputs in ([HITS], frames[:2]):
        assert with_warnings(hepcl.train_gbts, *inputs, output="python")[1] == said
        assert files_of("python") == files_of("command")
    assert "without a file of particles" in said[0]


@pytest.mark.parametrize("bad", [{"threshold": 2}, {"eta_bin_width": 0}, {"min_pt": float("nan")}])
def test_a_value_out_of_range_is_named(tracker, bad):
    with pytest.raises(hepcl.ArgumentError, match=next(iter(bad))):
        hepcl.train_gbts(*tracker, **bad)


def test_a_failure_writes_nothing_and_no_input_is_replaced(frames):
    with pytest.warns(hepcl.DataWarning, match="min_pt"), pytest.raises(hepcl.InputError):
        hepcl.train_gbts(*frames, min_pt=1e4, output="none")
    assert not Path("none").exists()
    Path("event000000000-truth.csv").rename("layers.csv")
    with pytest.raises(hepcl.Error, match="layers.csv"):
        hepcl.train_gbts(HITS, "layers.csv", output=".")
    assert pandas.read_csv("layers.csv").equals(frames[1])
