import os
import sys
from pathlib import Path

import matplotlib
import pytest

import hepcl

os.environ.setdefault("HEPCL_DEVICE", "cpu")
# The command that the same wheel installed.
os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
matplotlib.use("Agg")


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
    if "HEPCL_TEST_DATA" not in os.environ:
        pytest.skip("HEPCL_TEST_DATA is not set")
    return Path(os.environ["HEPCL_TEST_DATA"]) / "tracking"
