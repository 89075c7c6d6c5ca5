"""The fixtures that the Python tests share. Each test runs in an empty folder."""

import os
import sys
from pathlib import Path

import pytest

import hepcl

os.environ.setdefault("HEPCL_DEVICE", "cpu")
os.environ["HEPCL_TUNING"] = "built-in"  # and not what the developer has tuned
# The tests must run the hepcl command that came with the wheel under test, and no other.
os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
os.environ["MPLBACKEND"] = "Agg"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def tracker():
    return hepcl.simulate.tracker(3, pileup=5)


@pytest.fixture(scope="session")
def seeder():
    return hepcl.Triplet("generic")


@pytest.fixture(scope="session")
def tracking():
    """The folder of public tracking events. A test that needs it is skipped if there is none."""
    if "HEPCL_TEST_DATA" not in os.environ:
        pytest.skip("HEPCL_TEST_DATA is not set")
    return Path(os.environ["HEPCL_TEST_DATA"]) / "tracking"
