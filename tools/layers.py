"""Checks the layout of the source: the layers, the algorithms' names and two habits of wording.

usage: layers.py [PATH]...    With paths, it reports only on the files that start with one of them.
"""

import ast
import graphlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# What each layer may include, beside itself, the public headers and base. NAME is one algorithm,
# and the same one on both sides. "io/FORMAT" is the folder of any single format.
FILES = {"io", "io/FORMAT", "model"}
TOOLS = {"stream", "simulation", *FILES}
FRONT_ENDS = {"stream", "simulation", "validation", "training", "io", "model"}
MAY_INCLUDE: dict[str, set[str]] = {
    "public": set(),
    "base": set(),
    "runtime/kernels": set(),
    "runtime/device": {"runtime/kernels"},
    "runtime/data": {"runtime/kernels", "runtime/device"},
    "runtime/job": {"runtime/kernels", "runtime/device", "runtime/data"},
    "runtime/chain": {"runtime/job"},
    "model": set(),
    "algorithms": set(),
    "algorithms/NAME": {"model"},
    "algorithms/NAME/import": FILES,
    "algorithms/NAME/reference": {"validation", "simulation", "model"},
    "io": FILES,
    "io/FORMAT": FILES,
    "simulation": {"model"},
    "stream": FILES,
    "validation": TOOLS,
    "training": {"validation", *TOOLS},  # it learns from the truth, which validation reads
    "device_tuning": {"validation", "stream"},
    "cli": {"device_tuning", *FRONT_ENDS},
    "binding": FRONT_ENDS,
}
# Every other folder of src/io holds one format of events.
IO_FOLDERS_WITHOUT_EVENTS = ("json", "conditions")

# The tools that serve some algorithms, and so may name them, by the start of their paths. They may
# also include those algorithms' references, and the declarations of their records.
ALGORITHMS_TOOLS = {
    "src/training/beam_spots.": {"vertices"},  # runs it to measure the beam
    "python/hepcl/_beam_training.py": {"vertices"},
    "src/cli/train_beamspot.c": {"vertices"},
    "python/hepcl/plot/__init__.py": {"vertices"},  # lists their picture
    "src/validation/vertex_score": {"vertices"},  # rates them
    "python/hepcl/_vertex_score.py": {"vertices"},
    "src/training/": {"triplet", "gbts", "follow"},  # learns their tables from simulated hits
    "src/cli/train_gbts.c": {"triplet", "gbts"},  # the commands for that
    "src/cli/train_tracks.c": {"gbts", "follow"},
    "python/hepcl/_training.py": {"follow"},  # and the function
    "src/binding/gbts_training": {"gbts"},
    "python/hepcl/_gbts_training.py": {"triplet", "gbts"},
    "python/hepcl/_tuning/default_keys.py": {"triplet", "gbts", "follow"},  # what to tune of each
    "python/hepcl/_tracks.py": {
        "triplet",
        "gbts",
        "follow",
        "vertices",
    },  # the chain that runs them
    "python/hepcl/simulate.py": {"mahi"},  # gives the calorimeter's conditions as records of MAHI
}
# A name that is also an everyday word counts only where it is written as a name.
EVERYDAY_WORDS = {"clusters", "follow", "vertices"}

C_SUFFIXES = (".c", ".h", ".cl", ".cpp", ".hpp")
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">]+)[">]', re.M)
COMMENT_OR_LITERAL = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.S)
PRIVATE_TO_RUNTIME_KERNELS = re.compile(
    r"report->|map(->|\.)words|hepcl_(header|offsets)_of|hepcl_table_header"
)


class Problem(NamedTuple):
    path: str
    line: int
    text: str


class Layer(NamedTuple):
    name: str  # a key of MAY_INCLUDE, if the folder is a known one
    algorithm: str = ""


def line_of(match: re.Match[str]) -> int:
    return match.string.count("\n", 0, match.start()) + 1


class Tree:
    """The text of the product's source files, by their paths within the checkout."""

    def __init__(self, root: Path) -> None:
        listed = re.search(
            r"^set\(algorithms ([^)]*)\)", (root / "CMakeLists.txt").read_text(), re.M
        )
        if not listed:
            raise SystemExit("CMakeLists.txt has no line set(algorithms ...)")
        self.algorithms = listed[1].split()
        self.texts = {
            path.relative_to(root).as_posix(): path.read_text()
            for folder in ("include", "src", "cl", "python")
            for path in sorted((root / folder).rglob("*"))
            if path.suffix in (*C_SUFFIXES, ".py", ".pyi")
        }

    def layer(self, path: str) -> Layer:
        top, *folders, _ = path.split("/")
        match top, folders:
            case "include", _:
                return Layer("public")
            case "cl", ["common" | "runtime"]:
                return Layer("runtime/kernels")
            case "cl", [name] if name in self.algorithms:
                return Layer("algorithms/NAME", name)
            case "src", ["algorithms", name, *below] if name in self.algorithms:
                return Layer("/".join(["algorithms/NAME", *below]), name)
            case "src", ["io", name]:
                return Layer("io" if name in IO_FOLDERS_WITHOUT_EVENTS else "io/FORMAT")
        return Layer("/".join(folders))

    def includes(self, path: str) -> Iterator[tuple[int, str]]:
        """The line and the path of each header of the project that a file includes."""
        for match in INCLUDE.finditer(self.texts[path]):
            # The build makes embedded/X.h from the kernels in cl/X.
            if embedded := re.fullmatch(r"embedded/(\w+)\.h", match[1]):
                yield line_of(match), f"cl/{embedded[1]}/*"
                continue
            for folder in (Path(path).parent, "include", "src", "cl"):
                header = os.path.normpath(f"{folder}/{match[1]}")
                if header in self.texts:
                    yield line_of(match), header
                    break


def may_include(user: Layer, used: Layer) -> bool:
    if user.name == "public":
        return used.name == "public"
    return user == used or used.name in {"public", "base", *MAY_INCLUDE[user.name]}


def served_by(path: str) -> set[str]:
    """The algorithms that a file is a tool of."""
    return {
        name
        for start, names in ALGORITHMS_TOOLS.items()
        for name in names
        if path.startswith(start)
    }


def is_open_to_tool(path: str, header: str) -> bool:
    return any(
        header.startswith((f"src/algorithms/{name}/reference/", f"src/algorithms/{name}/records.h"))
        for name in served_by(path)
    )


def wrong_includes(tree: Tree) -> Iterator[Problem]:
    for path in tree.texts:
        if not path.endswith(C_SUFFIXES):
            continue
        layer = tree.layer(path)
        if layer.name not in MAY_INCLUDE:
            yield Problem(path, 1, "its folder belongs to no layer")
            continue
        for line, header in tree.includes(path):
            if not may_include(layer, tree.layer(header)) and not is_open_to_tool(path, header):
                yield Problem(path, line, f"the layer {layer.name} may not include {header}")


def header_cycle(tree: Tree) -> Iterator[Problem]:
    graph = {path: [header for _, header in tree.includes(path)] for path in tree.texts}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        yield Problem(cycle[0], 1, f"headers include each other: {' -> '.join(cycle)}")


def pattern_of(name: str) -> str:
    if name not in EVERYDAY_WORDS:
        return name
    return rf"""hepcl[_./ ]{name}\b|["'`]{name}["'`]|\b{name}/"""


def named_algorithms(tree: Tree) -> Iterator[Problem]:
    for path, text in tree.texts.items():
        if path.startswith("include/") or tree.layer(path).algorithm:
            continue
        for name in sorted(set(tree.algorithms) - served_by(path)):
            if name in path:
                yield Problem(path, 1, f"the name of a generic file has {name} in it")
            # The lists of the program's commands and the package's names have its own trainer.
            line = rf"^(?!.*train_{name}).*({pattern_of(name)})"
            for match in re.finditer(line, text, re.I | re.M):
                yield Problem(path, line_of(match), f"generic code names {name}")


def private_kernel_calls(tree: Tree) -> Iterator[Problem]:
    for path, text in tree.texts.items():
        if path.startswith("cl/") and tree.layer(path).algorithm:
            for match in PRIVATE_TO_RUNTIME_KERNELS.finditer(text):
                yield Problem(path, line_of(match), f"docs/kernels.md does not offer {match[0]}")


def missing_openings(tree: Tree) -> Iterator[Problem]:
    for path, text in tree.texts.items():
        if path.startswith("src/") and not text.startswith(("/*", "//")):
            yield Problem(path, 1, "the file does not open with a comment on its job")


def lines_with_identifier(path: str, text: str, name: str) -> set[int]:
    if path.endswith(C_SUFFIXES):
        code = COMMENT_OR_LITERAL.sub(lambda match: " " + "\n" * match[0].count("\n"), text)
        return {line_of(match) for match in re.finditer(rf"\b{name}\b", code)}
    return {
        getattr(node, "lineno", 1)
        for node in ast.walk(ast.parse(text, path))
        if any(getattr(node, field, None) == name for field in ("id", "arg", "attr", "name"))
    }


def vague_names(tree: Tree) -> Iterator[Problem]:
    for path, text in tree.texts.items():
        for line in lines_with_identifier(path, text, "own"):
            yield Problem(path, line, "call the thing by its name, not `own`")


def problems(root: Path) -> list[Problem]:
    tree = Tree(root)
    checks = (
        wrong_includes,
        header_cycle,
        named_algorithms,
        private_kernel_calls,
        missing_openings,
        vague_names,
    )
    return sorted(problem for check in checks for problem in check(tree))


def main(starts: list[str]) -> int:
    found = problems(Path(__file__).resolve().parents[1])
    wanted = [problem for problem in found if problem.path.startswith(tuple(starts) or "")]
    for path, line, text in wanted:
        print(f"{path}:{line}: {text}")
    return 1 if wanted else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
