"""Tests hepcl.compare and hepcl.selftest against the commands."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from support import DATA, command, said_by

import hepcl


@pytest.fixture(scope="module")
def seeds(seeder, tracker):
    return seeder.run(tracker[0])


def assert_as_command(a, b, line="", **options):
    """Compares the tables in files and in memory, and returns the report on the latter."""
    hepcl.write(a, "a.csv")
    hepcl.write(b, "b.h5")
    printed = said_by(f"compare a.csv b.h5 {line}")[0]
    of_files = hepcl.compare("a.csv", "b.h5", **options)
    assert f"{of_files}\n" == printed
    assert of_files == json.loads(said_by(f"compare a.csv b.h5 {line} --json")[0])
    report = hepcl.compare(a, b, **options)
    for name in ("agree", "identical", "common", "overlap", "outliers"):
        assert report[name] == of_files[name]
    assert bool(report) == report["agree"]
    return report


def test_a_result_equals_itself_in_every_form(seeds):
    assert str(assert_as_command(seeds, seeds)).endswith("The same.")
    shuffled = (
        seeds.to_pandas().sample(frac=1, random_state=1).sort_values("event", ascending=False)
    )
    for other in (shuffled, seeds.to_arrow(), seeds.to_awkward(), "a.csv"):
        assert hepcl.compare(seeds, other)["identical"]


def test_lists_of_hits_are_matched_in_frames_and_files(tracker):
    tracks = hepcl.Gbts("trackml").run(tracker[0])
    assert assert_as_command(tracks, tracks.to_pandas())["common"] == len(tracks) > 0
    past = {**tracks, "hits_count": np.full(len(tracks), 200)}
    with pytest.raises(hepcl.InputError, match="hits_count is past the width"):
        hepcl.compare(tracks, past)


def test_wide_columns_meet_their_numbered_ones():
    case = DATA / "mahi/run3"
    rechits = hepcl.Mahi(conditions=case).run(case / "digis.csv")
    hepcl.write(rechits, "rechits.csv")
    report = hepcl.compare(rechits, "rechits.csv")
    assert report["identical"]
    assert not report["a"]["columns_only_here"] and not report["b"]["columns_only_here"]


def test_tolerances_and_shares_decide_as_in_the_command(seeds):
    other = seeds.to_pandas().iloc[5:].copy()
    other["quality"] *= np.float32(1.001)
    assert not assert_as_command(seeds, other)
    line, options = "--min-overlap 0.9", {"min_overlap": 0.9}
    assert not assert_as_command(seeds, other, line, **options)
    assert assert_as_command(seeds, other, f"{line} --tolerance 0.2%", tolerance="0.2%", **options)
    assert assert_as_command(seeds, other, f"{line} --max-outliers 1", max_outliers=1, **options)
    assert assert_as_command(
        seeds, other, f"{line} --columns vertex_z", columns=["vertex_z"], **options
    )
    tolerance = {"quality": 0, None: np.float64(1e9)}
    both = f"{line} --tolerance quality=0 --tolerance 1e9"
    assert not assert_as_command(seeds, other, both, tolerance=tolerance, **options)


def test_events_that_one_side_lacks_are_counted(seeds):
    frame = seeds.to_pandas()
    report = assert_as_command(frame[frame.event != 0], frame[frame.event != 1])
    assert report["common"] == (frame.event == 2).sum()
    assert report["a"]["only_here"] == (frame.event == 1).sum()
    assert report["b"]["only_here"] == (frame.event == 0).sum()
    assert report["a"]["events"] == report["b"]["events"] == 2


def test_a_table_without_numbers_is_paired_by_place(seeds):
    last = seeds.event(2).to_pandas()
    report = hepcl.compare(last.drop(columns="event").iloc[1:], last)
    assert report["common"] == len(last) - 1
    assert "event 2, hits" in str(report)


@pytest.mark.parametrize("path", ["b.parquet", "b.root"])
@pytest.mark.parametrize("per_event", [False, True])
def test_parquet_and_root_are_compared_as_they_are(tracker, path, per_event):
    seeds = hepcl.Gbts("trackml").run(tracker[0])
    hepcl.write(seeds, path, per_event=per_event)
    report = hepcl.compare(path, seeds)
    assert report["identical"] and report["common"] == len(seeds)
    assert report["a"]["events"] == 3
    assert not hepcl.compare(seeds[:2], path)


def test_rename_and_units_describe_the_second(seeds):
    theirs = seeds.to_pandas().rename(columns={"vertex_z": "zv", "top": "outer"})
    theirs["zv"] /= 10
    line = "--rename zv=vertex_z,outer=top --tolerance 0.001%"
    options = {"rename": {"zv": "vertex_z", "outer": "top"}, "tolerance": "0.001%"}
    assert not assert_as_command(seeds, theirs, line, **options)
    assert assert_as_command(seeds, theirs, f"{line} --units cm", units="cm", **options)
    theirs.assign(remark="text").to_parquet("theirs.parquet")
    for other in ("theirs.parquet", theirs.assign(remark="text")):
        with pytest.warns(hepcl.DataWarning, match="left out.*'remark'"):
            assert hepcl.compare(seeds, other, units="cm", **options)


@pytest.mark.parametrize(
    "options, words",
    [
        ({"tolerance": "much"}, "not 'much'"),
        ({"tolerance": -1}, "not '-1'"),
        ({"tolerance": {"mass": 1}}, "^tolerance: .* named 'mass'"),
        ({"columns": ["mass"]}, "^columns: .* named 'mass'"),
        ({"min_overlap": 2}, "min_overlap"),
    ],
)
def test_a_bad_option_is_refused(seeds, options, words):
    with pytest.raises(hepcl.ArgumentError, match=words):
        hepcl.compare(seeds, seeds, **options)


def test_hits_are_no_results(seeds):
    with pytest.raises(hepcl.InputError, match="rows are matched by"):
        hepcl.compare(seeds, {"x": [1.0]})


def test_the_selftest_gives_the_report_of_the_command():
    report = hepcl.selftest()
    assert report and report["device"] == hepcl.Context().describe().name
    assert all(check["passed"] for check in report["checks"])

    def from_device(text):
        """The command sets variables of its own, and lists them."""
        return text[text.index("\ndevice ") :].strip()

    assert from_device(str(report)) == from_device(command("selftest"))
    assert f"{len(report['checks'])} checks passed" in str(report)
    with pytest.raises(hepcl.DeviceError, match="no OpenCL device matches"):
        hepcl.selftest("no such device")


def test_a_failed_selftest_is_false_and_warns():
    script = "import hepcl; report = hepcl.selftest(); print(bool(report), report)"
    broken = {"OCL_ICD_VENDORS": "libpocl.so.2", "POCL_EXTRA_BUILD_FLAGS": "-no-such-flag"}
    ended = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | broken, capture_output=True, text=True
    )
    assert ended.stdout.startswith("False") and "FAILED" in ended.stdout, ended.stderr
    assert "does not give the bytes of other devices" in ended.stderr
