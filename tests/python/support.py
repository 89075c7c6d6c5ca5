"""Helpers of the Python tests: running the command, and comparing tables."""

import re
import subprocess
import warnings
from pathlib import Path

import numpy as np

import hepcl

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/data"


def command(line):
    """Runs hepcl with these arguments, asserts that it succeeds, and returns its output."""
    ended = subprocess.run(f"hepcl {line}", shell=True, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def as_csv(table):
    hepcl.write(table, "as.csv")
    return Path("as.csv").read_text()


def assert_same(ours, theirs):
    assert ours.keys() == theirs.keys()
    assert list(ours.offsets) == list(theirs.offsets)
    for name in ours:
        assert ours[name].dtype == theirs[name].dtype, name
        np.testing.assert_array_equal(ours[name], theirs[name], name)


def digis_by_run(runs, lumis=0):
    """Returns a table with an event for each run, each with the first digis of the case run3."""
    one = hepcl.read(DATA / "mahi/run3/digis.csv").event(0)
    lumis = np.broadcast_to(lumis, len(runs))
    return hepcl.concat(
        {**one, "event": event, "run": run, "lumi": lumi}
        for event, (run, lumi) in enumerate(zip(runs, lumis, strict=True))
    )


def failure(line, status):
    """Runs hepcl with these arguments, asserts this exit status, and returns its messages."""
    ended = subprocess.run(f"hepcl {line}", shell=True, capture_output=True, text=True)
    assert ended.returncode == status, ended.stderr
    return ended.stderr


def said_by(line):
    """Runs hepcl with these arguments, and returns its output and the texts of its warnings."""
    ended = subprocess.run(f"hepcl {line}", shell=True, capture_output=True, text=True)
    return ended.stdout, re.findall("^hepcl: warning: (.*)", ended.stderr, re.M)


def with_warnings(function, *arguments, **options):
    """Returns what the function does, and the texts of its warnings."""
    with warnings.catch_warnings(record=True) as given:
        warnings.simplefilter("always")
        return function(*arguments, **options), [str(warning.message) for warning in given]
