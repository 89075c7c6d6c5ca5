"""Builds every program of the catalog with AMD's and Intel's compilers, and prints what each kernel
needs. It fails where a kernel spills more or fits fewer waves than tests/targets/table.csv says, or
misses its target's goal. `./dev test --targets` installs the compilers and passes options on."""

import argparse
import csv
import hashlib
import json
import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, astuple, dataclass, fields
from pathlib import Path
from typing import NamedTuple

from compilers import BuildError, Clang, Compiler, Ocloc, Usage, number, run
from summary import write_summary

ROOT = Path(__file__).resolve().parents[2]
TABLE = ROOT / "tests/targets/table.csv"
PAGE = ROOT / "docs/devices.md"
WORK = ROOT / "build/targets"
DEVICE_LIBRARIES = WORK / "rocm/lib/amdgcn/bitcode"


@dataclass(frozen=True)
class Target:
    title: str
    compiler: Compiler
    least_waves: int = 1
    may_spill: bool = True


# programs.c poses as these devices, under the same names.
TARGETS = {
    "gfx942": Target("MI300", Clang("gfx942", 64, DEVICE_LIBRARIES), least_waves=2),
    "gfx1100": Target("RDNA3", Clang("gfx1100", 32, DEVICE_LIBRARIES), least_waves=6),
    "tgllp": Target("Tiger Lake", Ocloc("tgllp", 32, threads=7, engines=16)),
    "dg2": Target("Arc", Ocloc("acm-g10", 32, threads=8, engines=16), may_spill=False),
    "pvc": Target("Ponte Vecchio", Ocloc("pvc", 64, threads=8, engines=8), may_spill=False),
}

# The defines that tell the builds of one kernel apart, and that are the same on every device.
VARIANT = re.compile(r"-D((?:TIER|VARIANCES|N|SORTING)=\w+|ONE_PULSE_ALONE)")


class Program(NamedTuple):
    target: str
    case: str
    path: str
    options: str


class Kernel(NamedTuple):
    target: str
    case: str
    kernel: str
    variant: str

    def __str__(self) -> str:
        return " ".join(filter(None, self))


Table = dict[Kernel, Usage]
COLUMNS = [*Kernel._fields, *(field.name for field in fields(Usage))]


def build(program: Program, version: str) -> dict[str, Usage]:
    """Returns the figures of the program's kernels, from an earlier run if nothing has changed."""
    compiler = TARGETS[program.target].compiler
    source, command = Path(program.path).read_text(), compiler.command(program.options)
    reader = Path(__file__).with_name("compilers.py").read_text()
    identity = hashlib.sha256(repr((source, command, compiler, version, reader)).encode())
    kept = WORK / "figures" / identity.hexdigest()
    if kept.exists():
        return {name: Usage(**usage) for name, usage in json.loads(kept.read_text()).items()}
    kept.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as name:
        folder = Path(name)
        (folder / "program.cl").write_text(source)
        log = run(command, folder)
        usages = compiler.usages(log, folder, number("-DGROUP=", program.options))
        if not usages:
            raise BuildError(f"{program.target} {program.case} has no kernel:\n{log}")
        (folder / "figures").write_text(json.dumps({k: asdict(v) for k, v in usages.items()}))
        (folder / "figures").replace(kept)
    return usages


def measure(programs: list[Program]) -> Table:
    versions = {name: TARGETS[name].compiler.version() for name in {p.target for p in programs}}
    table: Table = {}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(lambda program: build(program, versions[program.target]), programs)
        for program, usages in zip(programs, results, strict=True):
            variant = " ".join(VARIANT.findall(program.options))
            for name, usage in usages.items():
                kernel = Kernel(program.target, program.case, name, variant)
                while kernel in table:
                    kernel = kernel._replace(variant=f"{kernel.variant}+")
                table[kernel] = usage
    return table


def read_table(path: Path) -> Table:
    with path.open(newline="") as file:
        rows = list(csv.reader(file))[1:]
    return {Kernel(*row[:4]): Usage(*map(int, row[4:])) for row in rows}


def rows_of(table: Table) -> list[list[str]]:
    return [COLUMNS, *([*kernel, *map(str, astuple(usage))] for kernel, usage in table.items())]


def print_table(table: Table) -> None:
    rows = rows_of(table)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = enumerate(zip(row, widths, strict=True))
        print(*(cell.ljust(width) if i < 4 else cell.rjust(width) for i, (cell, width) in cells))


def missed_goals(table: Table) -> list[str]:
    faults = []
    for kernel, usage in table.items():
        target = TARGETS[kernel.target]
        if usage.waves < target.least_waves:
            faults.append(f"{kernel}: {usage.waves} waves, where the goal is {target.least_waves}")
        if usage.spilled_bytes and not target.may_spill:
            faults.append(f"{kernel}: spills {usage.spilled_bytes} bytes, where the goal is none")
    return faults


def regressions(table: Table, stored: Table) -> list[str]:
    faults = [f"{kernel}: in the table, but not built" for kernel in stored if kernel not in table]
    for kernel, usage in table.items():
        before = stored.get(kernel)
        if before is None:
            faults.append(f"{kernel}: not in the table")
            continue
        if usage.spilled_bytes > before.spilled_bytes:
            faults.append(
                f"{kernel}: spills {usage.spilled_bytes} bytes, up from {before.spilled_bytes}"
            )
        if usage.waves < before.waves:
            faults.append(f"{kernel}: {usage.waves} waves, down from {before.waves}")
    return faults


def store(table: Table) -> None:
    with TABLE.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows_of(table))
    by_target: dict[str, dict[tuple[str, str], list[Usage]]] = {
        target.title: {} for target in TARGETS.values()
    }
    for kernel, usage in table.items():
        builds = by_target[TARGETS[kernel.target].title]
        builds.setdefault((kernel.case, kernel.kernel), []).append(usage)
    write_summary(PAGE, by_target)


def main() -> int:
    parser = argparse.ArgumentParser("./dev test --targets", description=__doc__)
    parser.add_argument("lister", help=argparse.SUPPRESS)
    parser.add_argument(
        "--only",
        metavar="REGEX",
        default="",
        help="build only what matches in 'TARGET CASE', such as 'pvc mahi' or 'gfx.* gbts'",
    )
    parser.add_argument(
        "--store", action="store_true", help="rewrite the table and the manual's figures"
    )
    arguments = parser.parse_args()

    def is_wanted(what: Program | Kernel) -> bool:
        has_compiler = DEVICE_LIBRARIES.exists() or not what.target.startswith("gfx")
        return has_compiler and bool(re.search(arguments.only, f"{what.target} {what.case}"))

    with tempfile.TemporaryDirectory() as folder:
        lines = run([arguments.lister, folder]).splitlines()
        programs = [Program(*line.split("\t")) for line in lines]
        table = measure([program for program in programs if is_wanted(program)])
    if not table:
        parser.error(f"--only {arguments.only!r} matches no program")
    print_table(table)

    stored = read_table(TABLE)
    faults = missed_goals(table)
    if arguments.store:
        others = {kernel: usage for kernel, usage in stored.items() if not is_wanted(kernel)}
        store(dict(sorted((others | table).items())))
    elif changes := regressions(table, {k: v for k, v in stored.items() if is_wanted(k)}):
        faults += [*changes, "If that is meant, run ./dev test --targets --store"]
    for fault in faults:
        print(fault, file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BuildError as error:
        sys.exit(str(error))
