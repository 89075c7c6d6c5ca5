"""Tries tools/layers.py on a small tree with the two algorithms alpha and beta."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

TOOL = Path(__file__).resolve().parents[2] / "tools/layers.py"


def source(*headers, code=""):
    return "/* A job. */\n" + "".join(f'#include "{header}"\n' for header in headers) + code


SOUND_TREE = {
    "CMakeLists.txt": "set(algorithms alpha beta)\n",
    "include/hepcl/alpha.h": source(),
    "cl/common/blocks.h": source(code="report->count++;"),
    "cl/alpha/types.h": source(),
    "src/base/array.h": source("stdlib.h"),
    "src/runtime/device/queue.h": source("common/blocks.h", "embedded/common.h"),
    "src/runtime/data/table.h": source("runtime/device/queue.h"),
    "src/runtime/job/job.h": source("runtime/data/table.h", "base/array.h"),
    "src/model/hits.h": source(code='/* its own */ char *owner = "own", quote = \'"\';'),
    "src/algorithms/catalog.c": source("catalog/lists.h"),
    "src/algorithms/alpha/keys.h": source("hepcl/alpha.h", "alpha/types.h", "model/hits.h"),
    "src/algorithms/alpha/import/text.c": source("io/text_lines.h"),
    "src/io/text_lines.h": source(),
    "src/io/csv/csv.h": source("io/text_lines.h"),
    "src/io/reader.h": source("io/text_lines.h"),
    "src/cli/main.c": source("io/reader.h"),
    "python/hepcl/files.py": '"""Its own files."""\nowner = "own"\n',
}


def report(changes, *arguments):
    for path, text in (SOUND_TREE | changes).items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text)
    Path("tools").mkdir(exist_ok=True)
    command = [sys.executable, shutil.copy(TOOL, "tools"), *arguments]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (int(bool(ended.stdout)), "")
    return ended.stdout.splitlines()


def test_a_sound_tree_passes():
    assert report({}) == []


@pytest.mark.parametrize(
    ("path", "header"),
    [
        ("include/hepcl/new.h", "base/array.h"),
        ("src/base/new.c", "model/hits.h"),
        ("src/runtime/device/new.c", "runtime/data/table.h"),
        ("src/runtime/data/new.c", "../job/job.h"),
        ("src/runtime/chain/new.c", "runtime/data/table.h"),
        ("src/algorithms/alpha/new.c", "common/blocks.h"),
        ("src/algorithms/beta/new.c", "algorithms/alpha/keys.h"),
        ("src/algorithms/beta/new.c", "embedded/alpha.h"),
        ("src/algorithms/alpha/reference/new.c", "algorithms/alpha/keys.h"),
        ("src/algorithms/alpha/reference/new.c", "alpha/types.h"),
        ("src/cli/new.c", "io/csv/csv.h"),
        ("src/binding/new.c", "runtime/job/job.h"),
    ],
)
def test_an_include_against_the_layers_is_found(path, header):
    [line] = report({path: source(header)})
    assert line.startswith(f"{path}:2: the layer ") and "may not include" in line


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("src/util/new.c", source(), "1: its folder belongs to no layer"),
        ("src/io/new.c", source(code="hepcl_alpha();"), "2: generic code names alpha"),
        ("cl/runtime/new.cl", "\n/* As in BETA. */", "2: generic code names beta"),
        ("python/hepcl/new.py", 'name = "Alpha"', "1: generic code names alpha"),
        ("src/cli/beta.c", source(), "1: the name of a generic file has beta in it"),
        ("cl/beta/new.cl", "report->count++;", "1: docs/kernels.md does not offer report->"),
        ("src/io/new.c", "int count;", "1: the file does not open with a comment on its job"),
        ("cl/beta/new.cl", "/* a\nb */ int own;", "2: call the thing by its name, not `own`"),
        ("python/hepcl/new.py", "\nf'{a.own}'", "2: call the thing by its name, not `own`"),
    ],
)
def test_a_breach_is_reported_with_its_line(path, text, expected):
    assert report({path: text}) == [f"{path}:{expected}"]


def test_a_cycle_of_headers_is_shown():
    [line] = report({"src/io/text_lines.h": source("io/reader.h")})
    assert "src/io/reader.h -> src/io/text_lines.h" in line


def test_an_algorithms_tool_may_name_only_that_algorithm():
    changes = {
        "CMakeLists.txt": "set(algorithms alpha beta gbts)\n",
        "src/training/new.c": source(code="gbts();\nbeta();"),
    }
    assert report(changes) == ["src/training/new.c:3: generic code names beta"]


def test_an_algorithms_tool_may_include_its_reference_but_not_its_host_code():
    changes = {
        "CMakeLists.txt": "set(algorithms alpha beta follow)\n",
        "src/algorithms/follow/keys.h": source(),
        "src/algorithms/follow/reference/fit.h": source(),
        "src/training/new.c": source(
            "algorithms/follow/reference/fit.h", "algorithms/follow/keys.h"
        ),
    }
    [line] = report(changes)
    assert line.startswith("src/training/new.c:3: the layer training may not include")


def test_an_everyday_word_counts_only_as_a_name():
    changes = {
        "CMakeLists.txt": "set(algorithms alpha beta follow)\n",
        "src/io/new.c": source(
            code='queue_follow(); /* Rows follow. */\nhepcl_follow();\nf("follow");'
        ),
    }
    assert report(changes) == [f"src/io/new.c:{line}: generic code names follow" for line in (3, 4)]


def test_paths_narrow_the_report():
    changes = {"src/io/new.c": "", "src/cli/new.c": ""}
    assert [line.split(":")[0] for line in report(changes, "src/cli")] == ["src/cli/new.c"]
