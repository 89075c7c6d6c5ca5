"""Times each job on one core beside its peer, and on all cores."""

import statistics
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from harness import (
    CORES,
    ONE_AT_A_TIME,
    Bench,
    Job,
    Row,
    Tables,
    microseconds_of_arithmetic,
    peaks_of,
    time_hepcl,
    typical,
)


def speed_up(before: list[Row], after: list[Row]) -> float:
    """Returns the median of the rounds' ratios, whose two times were taken seconds apart."""
    pairs = zip(before, after, strict=True)
    return float(statistics.median(a["ms_per_event"] / b["ms_per_event"] for a, b in pairs))


def time_a_process_a_core(bench: Bench, arguments: list[Any]) -> Row:
    """Runs a process on each core. These share nothing, so no program can scale better."""
    with ThreadPoolExecutor(len(CORES)) as pool:
        runs = pool.map(lambda core: time_hepcl(bench, arguments, [core]), CORES)
        return {"ms_per_event": 1 / sum(1 / stats["ms_per_event"] for stats in runs)}


def take_turns(bench: Bench, job: Job) -> dict[str, list[Row]]:
    """Times each way of running once a round, so that a busy spell slows all of them alike."""
    single = [*job.command, *job.inputs, *ONE_AT_A_TIME, "--repeat", job.cpu_repeats]
    many = [*job.command, *job.inputs * 4 * len(CORES), "--repeat", 1 + job.cpu_repeats // 8]
    runs = defaultdict(list)
    for _ in range(bench.rounds):
        if job.time_peer:
            runs["peer"].append(job.time_peer())
        runs["one core"].append(time_hepcl(bench, single, CORES[:1]))
        runs["one event"].append(time_hepcl(bench, single))
        runs["many events"].append(time_hepcl(bench, many))
        runs["a process a core"].append(time_a_process_a_core(bench, single))
    return runs


def measure(bench: Bench, jobs: list[Job]) -> Tables:
    if "cpu" not in bench.devices:
        return {}
    peaks = peaks_of(bench, "cpu", CORES[:1])
    one_core, all_cores = [], []
    for job in jobs:
        runs = take_turns(bench, job)
        ours = typical(runs["one core"])
        row = {
            "job": job.name,
            "ms": ours["ms_per_event"],
            "floor, ms": microseconds_of_arithmetic(job, ours, peaks) / 1000,
            "resident MB": min(stats["resident_mb"] for stats in runs["one core"]),
        }
        row["times the floor"] = row["ms"] / row["floor, ms"]
        if runs["peer"]:
            row["peer, ms"] = typical(runs["peer"])["ms_per_event"]
            row["times the peer"] = speed_up(runs["peer"], runs["one core"])
            row["peer, resident MB"] = runs["peer"][0]["resident_mb"]
        one_core.append(row)
        ways = ["one event", "many events", "a process a core"]
        all_cores.append(
            {
                "job": job.name,
                "cores": len(CORES),
                "ms": typical(runs["many events"])["ms_per_event"],
                **{f"{way}, times one": speed_up(runs["one core"], runs[way]) for way in ways},
            }
        )
    return {
        "one core": one_core,
        "one core at best": [{"G operations/s": peaks["G operations/s"]}],
        "all cores": all_cores,
    }
