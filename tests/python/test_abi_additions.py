"""Tries tools/abi_additions.py on a small library, before and after one change."""

import subprocess
import sys
from pathlib import Path

import pytest

TOOL = Path(__file__).resolve().parents[2] / "tools/abi_additions.py"
RELEASED = """
struct hepcl_job_options { long size; int first; long second; int last; };
struct hepcl_key { long only; };
enum shape { CPU, GPU };
int submit(struct hepcl_job_options *options, struct hepcl_key *key, enum shape shape) { return 0; }
int count(int index) { return index; }
"""


def describe(name, source):
    compiler = ["cc", "-g", "-shared", "-fPIC", "-x", "c", "-", "-o", "library.so"]
    subprocess.run(compiler, input=source, text=True, check=True)
    subprocess.run(["abidw", "--no-show-locs", "--out-file", name, "library.so"], check=True)
    return name


def check_change(old, new):
    assert old in RELEASED
    files = describe("released.abi", RELEASED), describe("present.abi", RELEASED.replace(old, new))
    return subprocess.run([sys.executable, TOOL, *files], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("int last;", "int last; long added, also_added;"),
        ("GPU", "GPU, FPGA"),
        ("int count", "void added(void) {} int count"),
    ],
)
def test_an_addition_passes(old, new):
    ended = check_change(old, new)
    assert ended.returncode == 0, ended.stderr


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("long second;", "long added; long second;"),
        ("int last;", "int last; int in_the_old_padding; long added;"),
        ("int last;", "float last; long added;"),
        ("long only;", "long only, added;"),
        ("CPU", "AUTO, CPU"),
        ("int count", "static int count"),
        ("int index", "double index"),
    ],
)
def test_any_other_change_fails(old, new):
    ended = check_change(old, new)
    assert ended.returncode == 1 and "breaks programs built against the release" in ended.stderr
