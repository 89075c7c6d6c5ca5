"""Runs the programs of a benchmark on chosen cores, and reads their figures."""

import json
import os
import statistics
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Tables = dict[str, list[Row]]


@dataclass
class Bench:
    programs: Path
    acts: Path | None
    folder: Path
    rounds: int
    data: Path | None
    devices: dict[str, str]  # the name of the "cpu" and of the "gpu", if they are to be timed


def run(command: list[Any], cores: int = 0, device: str = "cpu") -> tuple[str, float]:
    """Returns the output and the peak resident megabytes. With cores, it may use only so many."""
    environment = dict(os.environ, HEPCL_DEVICE=device)
    allowed = sorted(os.sched_getaffinity(0))[: cores or None]
    environment["POCL_MAX_PTHREAD_COUNT"] = environment["POCL_CPU_MAX_CU_COUNT"] = str(len(allowed))
    with subprocess.Popen(
        [str(word) for word in command],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    ) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command[0]} failed:\n{output}")
    return output, usage.ru_maxrss / 1000


def leading_json(text: str) -> Any:
    return json.JSONDecoder().raw_decode(text)[0]


def time_hepcl(bench: Bench, arguments: list[Any], cores: int = 0, device: str = "cpu") -> Row:
    stats = bench.folder / "stats.json"
    command = [bench.programs / "hepcl", *arguments, "-o", os.devnull, "--stats", stats]
    _, resident = run(command, cores, device)
    return {**json.loads(stats.read_text()), "resident_mb": resident}


def typical(runs: list[Row]) -> Row:
    return sorted(runs, key=lambda row: float(row["ms_per_event"]))[len(runs) // 2]


def speed_up(before: list[Row], after: list[Row]) -> float:
    """The median over the rounds, in each of which the two ran within seconds of each other."""
    pairs = zip(before, after, strict=True)
    return float(statistics.median(a["ms_per_event"] / b["ms_per_event"] for a, b in pairs))


def cpu_figures(
    bench: Bench, arguments: list[Any], peer: str, time_peer: Callable[[], Row] | None
) -> Row:
    """The programs take turns, so that a busy spell of the machine hits all of them."""
    core_counts = sorted({1, min(2, len(os.sched_getaffinity(0))), len(os.sched_getaffinity(0))})
    theirs: list[Row] = []
    ours: dict[int, list[Row]] = {cores: [] for cores in core_counts}
    for _ in range(bench.rounds):
        if time_peer:
            theirs.append(time_peer())
        for cores in core_counts:
            ours[cores].append(time_hepcl(bench, arguments, cores))
    row: Row = {"1 core, ms": typical(ours[1])["ms_per_event"]}
    if theirs:
        row[f"{peer}, ms"] = typical(theirs)["ms_per_event"]
        row[f"times {peer}"] = speed_up(theirs, ours[1])
    for cores in core_counts[1:]:
        row[f"{cores} cores, times 1"] = speed_up(ours[1], ours[cores])
    row["resident MB"] = min(each["resident_mb"] for each in ours[1])
    if theirs:
        row[f"{peer}, resident MB"] = theirs[0]["resident_mb"]
    return row


def time_on_gpu(bench: Bench, arguments: list[Any]) -> Row:
    return typical([time_hepcl(bench, arguments, device="gpu") for _ in range(bench.rounds)])


def profile(bench: Bench, runs: list[list[Any]]) -> tuple[float, Row]:
    """The milliseconds from a view and the microseconds of each command, as means over the runs."""
    program = bench.programs / "hepcl-profile"
    profiles = [leading_json(run([program, *each, 200], device="gpu")[0]) for each in runs]
    stages: Row = {}
    for each in profiles:
        for name, microseconds in each["commands_us"]:
            stage = "scan" if name.startswith("scan") else name
            stages[stage] = stages.get(stage, 0) + microseconds / len(profiles)
    return statistics.mean(each["view_ms"] for each in profiles), stages
