"""Runs the programs of a benchmark on chosen cores, and reads their figures."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

Row = dict[str, Any]
Tables = dict[str, list[Row]]

CORES = sorted(os.sched_getaffinity(0))
ONE_AT_A_TIME = ["--batch", 1, "--queues", 1]


@dataclass
class Bench:
    """What all parts of one run of the benchmark share."""

    programs: Path  # the folder of hepcl and the benchmark's own programs
    acts: Path | None  # the folder of the programs built from peers/
    pyacts: Path | None  # a Python that has the packages of peers/requirements.txt
    folder: Path  # for temporary files
    rounds: int
    data: Path | None  # $HEPCL_TEST_DATA; without it the events are simulated
    devices: list[str]  # "cpu" and "gpu", if they are to be timed
    scipy: Path | None  # a Python that has SciPy


class Growth(NamedTuple):
    """How a job is run on simulated events of several sizes."""

    detector: list[str]  # the arguments of `hepcl simulate`
    command: Callable[[Path], list[Any]]  # the job's command for the events in this folder
    work: list[str]  # the counters whose sum the time should follow
    pile_ups: Sequence[int] = (20, 200, 2000)
    event_counts: Sequence[int] = (10, 1000, 10000)
    input: str = "events.h5"  # in that folder; `command` must make any other


@dataclass
class Job:
    """An algorithm with the settings and the input that it is timed on."""

    name: str
    command: list[Any]  # the algorithm and its options
    inputs: list[Path]  # two events in all
    cpu_repeats: int
    # For each counter, an estimate of the fewest arithmetic operations that one count takes.
    operations: dict[str, int]
    time_peer: Callable[[], Row] | None
    growth: Growth


class Ran(NamedTuple):
    output: str
    resident_mb: float
    seconds: float


def run(command: list[Any], cores: Sequence[int] = CORES, device: str = "cpu") -> Ran:
    threads = str(len(cores))
    environment = dict(
        os.environ,
        HEPCL_DEVICE=device,
        POCL_MAX_PTHREAD_COUNT=threads,
        POCL_CPU_MAX_CU_COUNT=threads,
    )
    # GNU time measures the memory, since the peak of a direct child would include this process's.
    measured = ["time", "-f", "\n%M", "taskset", "-c", ",".join(map(str, cores))]
    start = time.perf_counter()
    ended = subprocess.run(
        [*measured, *map(str, command)],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    seconds = time.perf_counter() - start
    output, _, kibibytes = ended.stdout.rstrip().rpartition("\n")
    if ended.returncode:
        raise SystemExit(f"{command[0]} failed:\n{output}")
    return Ran(output, int(kibibytes) * 1024 / 1e6, seconds)


def leading_json(text: str) -> Any:
    """Parses the JSON at the start of a program's output, and ignores the messages behind it."""
    return json.JSONDecoder().raw_decode(text)[0]


def time_hepcl(
    bench: Bench, arguments: list[Any], cores: Sequence[int] = CORES, device: str = "cpu"
) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        stats = Path(folder) / "stats.json"
        command = [bench.programs / "hepcl", *arguments, "-o", os.devnull, "--stats", stats]
        ran = run(command, cores, device)
        return {**json.loads(stats.read_text()), "resident_mb": ran.resident_mb}


def typical(runs: list[Row]) -> Row:
    """Returns the run with the median time."""
    return sorted(runs, key=lambda row: float(row["ms_per_event"]))[len(runs) // 2]


def median_seconds(bench: Bench, command: list[Any], device: str) -> float:
    return statistics.median(run(command, device=device).seconds for _ in range(bench.rounds))


def peaks_of(bench: Bench, device: str, cores: Sequence[int] = CORES) -> Row:
    return dict(leading_json(run([bench.programs / "hepcl-peaks"], cores, device).output))


def counts_of(stats: Row, counter: str) -> list[int]:
    """Returns a counter of each step that has it. A chain puts the step's name before it."""
    return [count for name, count in stats["counts"].items() if name.split(".")[-1] == counter]


def microseconds_of_arithmetic(job: Job, stats: Row, peaks: Row) -> float:
    operations = sum(each * sum(counts_of(stats, name)) for name, each in job.operations.items())
    return float(operations / stats["events"] / (1e3 * peaks["G operations/s"]))
