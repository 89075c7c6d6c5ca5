"""hepcl tune-device, and what the command and Python make of its file."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

DESCRIBE = "import hepcl; print(hepcl.Context().describe().tuning_file)"


@pytest.fixture(autouse=True)
def folder_for_sizes(monkeypatch):
    # PoCL keeps its own cache where it was, so that nothing is compiled again.
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pocl/kcache"
    monkeypatch.setenv("POCL_CACHE_DIR", os.environ.get("POCL_CACHE_DIR", str(usual)))
    monkeypatch.setenv("HEPCL_CACHE_DIR", "cache")
    monkeypatch.delenv("HEPCL_TUNING")


def run(*words, status=0):
    ended = subprocess.run(words, capture_output=True, text=True)
    assert ended.returncode == status, ended.stderr
    return ended


def files_left():
    return [path for path in Path("cache").iterdir() if path.name != "pocl"]


def test_the_command_and_python_use_the_file_until_it_is_damaged():
    report = run("hepcl", "tune-device", "vertices").stdout
    [stored] = files_left()
    assert "0 left for lack of time" in report and "passed over" not in report
    assert "cache" not in report
    assert f"tuned by {stored}" in run("hepcl", "devices").stdout
    listed = json.loads(run("hepcl", "devices", "--json").stdout)
    assert str(stored) in [device["tuning_file"] for device in listed]
    assert run(sys.executable, "-c", DESCRIBE).stdout.strip() == str(stored)

    stored.write_text(stored.read_text()[:-5])
    Path("hits.csv").write_text("x,y,z\n30,0,0\n")
    for words in (
        ["hepcl", "devices"],
        ["hepcl", "triplet", "hits.csv"],
        [sys.executable, "-c", DESCRIBE],
    ):
        ended = run(*words)
        assert ended.stderr.count(f"{stored} is ignored, since it is damaged") == 1
        assert str(stored) not in ended.stdout


def test_an_interrupt_leaves_no_file():
    with subprocess.Popen(["hepcl", "tune-device", "follow"], stdout=subprocess.PIPE) as tuning:
        tuning.stdout.readline()
        tuning.send_signal(signal.SIGTERM)
        assert tuning.wait() == -signal.SIGTERM
    assert not files_left()


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["gbst"], 2, "gbst"),
        (["vertices", "--from", "arm"], 2, "'arm' is not built-in"),
        (["vertices", "--device", "no such thing"], 4, "no such thing"),
    ],
)
def test_wrong_usage_is_refused(words, status, message):
    assert message in run("hepcl", "tune-device", *words, status=status).stderr
    assert not files_left()


def test_a_folder_that_cannot_be_written_is_refused_before_the_search():
    Path("cache").touch()
    ended = run("hepcl", "tune-device", "vertices", status=5)
    assert "cache" in ended.stderr and not ended.stdout
