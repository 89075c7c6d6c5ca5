"""Times each job on a GPU, alone and in batches, and works out its floors."""

import statistics
from collections import defaultdict
from typing import Any

from harness import (
    ONE_AT_A_TIME,
    Bench,
    Job,
    Row,
    Tables,
    counts_of,
    leading_json,
    microseconds_of_arithmetic,
    peaks_of,
    run,
    time_hepcl,
    typical,
)

ROWS_IN_BATCHES = 8_000_000


def time_on_gpu(bench: Bench, arguments: list[Any]) -> Row:
    return typical([time_hepcl(bench, arguments, device="gpu") for _ in range(bench.rounds)])


def profile(bench: Bench, job: Job) -> tuple[Row, Row]:
    """Returns a job's totals, and the microseconds of each command, as means over the inputs."""
    program = bench.programs / "hepcl-profile"
    runs = [run([program, path, 200, *job.command], device="gpu") for path in job.inputs]
    profiles = [leading_json(ran.output) for ran in runs]
    stages: Row = defaultdict(float)
    for figures in profiles:
        for name, microseconds in figures.pop("commands_us"):
            stage = "scan" if name.startswith("scan") else name.removeprefix(f"{job.command[0]}_")
            stages[stage] += microseconds / len(profiles)
    totals = {key: statistics.mean(figures[key] for figures in profiles) for key in profiles[0]}
    return totals, {stage: time for stage, time in stages.items() if time}


def floors_of(job: Job, stats: Row, totals: Row, peaks: Row) -> Row:
    """Works out the least microseconds that an event could take on this GPU.

    An event alone takes upload, arithmetic, download and launches one after the other. In batches
    these overlap, so only the longest of the first three counts.
    """
    steps = {
        "upload": totals["bytes_in"] / (1e3 * peaks["upload, GB/s"]),
        "arithmetic": microseconds_of_arithmetic(job, stats, peaks),
        "download": totals["bytes_out"] / (1e3 * peaks["download, GB/s"]),
    }
    launches = peaks["first launch, us"] + (totals["commands"] - 1) * peaks["further launch, us"]
    return {
        "MB in": totals["bytes_in"] / 1e6,
        "MB out": totals["bytes_out"] / 1e6,
        "commands": totals["commands"],
        **steps,
        "launches": launches,
        "one event": sum(steps.values()) + launches,
        "in batches": max(steps.values()),
    }


def rows_of(bench: Bench, job: Job, peaks: Row) -> dict[str, Row]:
    single = time_on_gpu(bench, [*job.command, *job.inputs, *ONE_AT_A_TIME, "--repeat", 300])
    copies = ROWS_IN_BATCHES // counts_of(single, "rows")[0]
    batched = time_on_gpu(bench, [*job.command, *job.inputs * copies, "--repeat", 15])
    totals, stages = profile(bench, job)
    floors = floors_of(job, single, totals, peaks)
    alone, together = 1000 * single["ms_per_event"], 1000 * batched["ms_per_event"]
    return {
        "GPU, one event": {
            "us": alone,
            "times the floor": alone / floors["one event"],
            "from a view, us": 1000 * totals["view_ms"],
            "from arrays, us": 1000 * totals["arrays_ms"],
            "device MB": single["peak_device_bytes"] / 1e6,
            "objects a warm job": single["objects_created_in_last_repeat"],
        },
        "GPU, batches": {
            "events/s": 1e6 / together,
            "us": together,
            "times the floor": together / floors["in batches"],
            "batch": batched["batch"],
            "queues": batched["queues"],
            "device MB": batched["peak_device_bytes"] / 1e6,
        },
        "GPU floors, microseconds": floors,
        f"GPU, microseconds by command of {job.command[0]}": stages,
    }


def measure(bench: Bench, jobs: list[Job]) -> Tables:
    if "gpu" not in bench.devices:
        return {}
    peaks = peaks_of(bench, "gpu")
    tables = {"GPU at best": [peaks]}
    for job in jobs:
        for title, row in rows_of(bench, job, peaks).items():
            tables.setdefault(title, []).append({"job": job.name, **row})
    return tables
