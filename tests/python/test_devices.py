"""Several devices serve one run. PoCL shows two if it is told so before a process first uses it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from support import command, failure, said_by

import hepcl


@pytest.fixture
def pair(tracker, monkeypatch):
    """Writes 12 events to hits.h5, and returns a list of PoCL's two devices for new processes."""
    first = ["Portable Computing" in device.platform for device in hepcl.devices()].index(True)
    hits = {name: tracker.hits.event(0)[name] for name in "xyz"}
    events = [{name: hits[name][event:].copy() for name in hits} for event in range(12)]
    events[7]["x"][3] = events[2]["z"][5] = float("nan")
    hepcl.write(hepcl.concat(events), "hits.h5")
    monkeypatch.setenv("POCL_DEVICES", "pthread pthread")
    return f"{first},{first + 1}"


SEED = "triplet --preset generic hits.h5 --batch 1"


@pytest.mark.parametrize("options", ["", "--threads 1", "--stats stats.json --repeat 1"])
def test_the_command_gives_the_file_and_warnings_of_one_device(pair, options):
    alone = said_by(f"{SEED} -o one.csv")
    assert any("left out" in warning for warning in alone[1])
    assert said_by(f"{SEED} -o two.csv --device {pair} {options}") == alone
    assert Path("two.csv").read_bytes() == Path("one.csv").read_bytes()


def test_the_first_error_is_that_of_one_device(pair):
    line = f"{SEED} -o out.csv --max-work 1000"
    alone = subprocess.run(f"hepcl {line}", shell=True, capture_output=True, text=True)
    assert "event 0" in alone.stderr
    assert failure(f"{line} --device {pair}", alone.returncode) == alone.stderr


def test_the_summary_the_stats_and_the_trace_show_each_device(pair):
    command(f"{SEED} -o out.csv --stats one.json")
    said = failure(f"{SEED} -o out.csv --device {pair} --stats two.json --trace trace.json", 0)
    one, two, trace = (json.loads(Path(f"{n}.json").read_text()) for n in ("one", "two", "trace"))
    assert f"2 x {two['device']}: 12 events" in said
    assert [device["events"] for device in two["devices"]] == [6, 6]
    assert two["counts"] == one["counts"]
    assert "devices" not in one
    assert {span["pid"] for span in trace["traceEvents"] if span["ph"] == "X"} == {1, 2, 3, 4}


def test_python_shares_run_and_iterate(pair):
    script = f"""
import warnings, hepcl
warnings.simplefilter("ignore")
many = hepcl.concat([dict(hepcl.read("hits.h5").event(0))] * 100)
hepcl.write(hepcl.Triplet("generic").run(many), "one.csv")
seeder = hepcl.Triplet("generic", device="{pair}")
hepcl.write(seeder.run(many), "run.csv")
hepcl.write(hepcl.concat(seeder.iterate(many)), "iterate.csv")
unfinished = seeder.iterate(many)
next(unfinished)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert Path("run.csv").read_text() == Path("one.csv").read_text()
    assert Path("iterate.csv").read_text() == Path("one.csv").read_text()
