"""Tests the manual: runs each page's blocks of sh and Python in order, and compiles those of C.

A block marked "text" holds lines that the shell block before it must print. Indented blocks are
not run.
"""

import os
import re
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from support import DATA, ROOT

import hepcl

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.M | re.S)
HERE = Path(__file__).parent


def shell(script, **options):
    ended = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script], capture_output=True, text=True, **options
    )
    assert ended.returncode == 0, script + ended.stderr
    return ended.stdout


def run_blocks(page):
    warnings.simplefilter("error", hepcl.DataWarning)
    names, printed = {"__name__": "__main__"}, ""
    for language, code in BLOCK.findall(page.read_text()):
        if language == "sh":
            printed = shell(code)
        elif language == "text":
            assert set(code.splitlines()) - {"…"} <= set(printed.splitlines()), printed
        elif language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "c":
            flags = f"-std=c11 -Werror -fsyntax-only -include {HERE}/manual_names.h"
            shell(f"cc {flags} $(hepcl-config --cflags) -x c -", input=f"void f(void) {{{code}}}")
        else:
            # tests/install has the same lines of CMake, and the examples those of OpenCL C.
            assert language in ("cmake", "opencl")


@pytest.fixture(scope="module")
def user_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("user")
    variables = os.environ | {"CASES": str(DATA)}
    shell((HERE / "manual_files.sh").read_text(), cwd=folder, env=variables)
    return folder


def case_of(page):
    """Learning a detector takes long, so of the pages that do, only the README is quick."""
    trains = any(re.search("train[-_]tracks", code) for _, code in BLOCK.findall(page.read_text()))
    marks = [pytest.mark.slow] if trains and page.name != "README.md" else []
    return pytest.param(page, id=page.name, marks=marks)


@pytest.mark.parametrize(
    "page", [case_of(page) for page in PAGES if BLOCK.search(page.read_text())]
)
def test_examples_work(page, user_files):
    shutil.copytree(user_files, ".", dirs_exist_ok=True)
    Path("examples").symlink_to(ROOT / "examples")
    # A page has a process of its own, since a plugin that it loads stays in the catalog for good.
    shell(f"{sys.executable} {__file__} {page}")


def test_no_example_escapes_by_being_indented():
    for page in PAGES:
        for line in re.findall(r"^ {4}hepcl .*", BLOCK.sub("", page.read_text()), re.M):
            assert "[" in line, f"{page.name}: {line}"


def test_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            assert anchor in anchors, f"{page.name}: {path}#{anchor}"


def test_the_pages_made_from_the_code_are_current():
    shell(f"{sys.executable} {ROOT}/tools/manual.py --check")


if __name__ == "__main__":
    run_blocks(Path(sys.argv[1]))
