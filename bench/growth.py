"""Shows how time and memory grow with pile-up and with the number of simulated events."""

import os
from pathlib import Path
from typing import Any

from harness import ONE_AT_A_TIME, Bench, Job, Row, Tables, counts_of, run, time_hepcl


def simulate(bench: Bench, job: Job, pile_up: int, events: int) -> tuple[list[Any], Path]:
    """Simulates the events unless they exist, and returns the job's command and their file."""
    detector = job.growth.detector
    hepcl = bench.programs / "hepcl"
    folder = bench.folder / f"{''.join(detector)}-{pile_up}-{events}"
    if not folder.exists():
        run([hepcl, "simulate", *detector, "--pileup", pile_up, "--events", events, "-o", folder])
        inputs = sorted([*folder.glob("*-hits.csv"), *folder.glob("digis.csv")])
        run([hepcl, "convert", *inputs, "-o", folder / "events.h5"])
    return job.growth.command(folder), folder / job.growth.input


def by_pile_up(bench: Bench, job: Job, device: str, pile_up: int) -> Row:
    command, events = simulate(bench, job, pile_up, 1)
    repeats = (20 if device == "gpu" else 1) * max(job.growth.pile_ups) // pile_up
    stats = time_hepcl(
        bench, [*command, events, *ONE_AT_A_TIME, "--repeat", repeats], device=device
    )
    work = sum(sum(counts_of(stats, name)) for name in job.growth.work)
    return {
        "job": job.name,
        "pile-up": pile_up,
        "work": work,
        "ms": stats["ms_per_event"],
        "ns a unit": 1e6 * stats["ms_per_event"] / work,
        "device MB": stats["peak_device_bytes"] / 1e6,
    }


def by_events(bench: Bench, job: Job, device: str, count: int) -> Row:
    fewest = min(job.growth.event_counts)
    command, events = simulate(bench, job, min(job.growth.pile_ups), fewest)
    inputs = [events] * (count // fewest)
    output = ["--columns", "event", "-o", os.devnull]
    ran = run([bench.programs / "hepcl", *command, *inputs, *output], device=device)
    return {"job": job.name, "events": count, "s": ran.seconds, "resident MB": ran.resident_mb}


def measure(bench: Bench, jobs: list[Job]) -> Tables:
    tables = {}
    for device in bench.devices:
        tables[f"{device.upper()}, by pile-up"] = [
            by_pile_up(bench, job, device, pile_up)
            for job in jobs
            for pile_up in job.growth.pile_ups
        ]
        tables[f"{device.upper()}, by events"] = [
            by_events(bench, job, device, count)
            for job in jobs
            for count in job.growth.event_counts
        ]
    return tables
