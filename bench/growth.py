"""Shows how time and memory grow with pile-up and with the number of simulated events."""

import os
from pathlib import Path
from typing import Any

from harness import ONE_AT_A_TIME, Bench, Job, Row, Tables, run, time_hepcl

PILE_UPS = [20, 200, 2000]
EVENT_COUNTS = [10, 1000, 10000]
WORK = {"triplet": ["top_doublets", "bottom_doublets"], "gbts": ["edges"], "mahi": ["full_fits"]}


def simulate(bench: Bench, job: Job, pile_up: int, events: int) -> tuple[list[Any], Path]:
    """Simulates the events unless they exist, and returns the job's command and their file."""
    detector = "hcal" if job.command[0] == "mahi" else "tracker"
    hepcl = bench.programs / "hepcl"
    folder = bench.folder / f"{detector}-{pile_up}-{events}"
    if not folder.exists():
        run([hepcl, "simulate", detector, "--pileup", pile_up, "--events", events, "-o", folder])
        inputs = sorted([*folder.glob("*-hits.csv"), *folder.glob("digis.csv")])
        run([hepcl, "convert", *inputs, "-o", folder / "events.h5"])
    # The only path in a command is MAHI's conditions, which must be those of these events.
    command = [folder if isinstance(word, Path) else word for word in job.command]
    return command, folder / "events.h5"


def by_pile_up(bench: Bench, job: Job, device: str, pile_up: int) -> Row:
    command, events = simulate(bench, job, pile_up, 1)
    repeats = (20 if device == "gpu" else 1) * max(PILE_UPS) // pile_up
    stats = time_hepcl(
        bench, [*command, events, *ONE_AT_A_TIME, "--repeat", repeats], device=device
    )
    work = sum(stats["counts"][name] for name in WORK[job.command[0]])
    return {
        "job": job.name,
        "pile-up": pile_up,
        "work": work,
        "ms": stats["ms_per_event"],
        "ns a unit": 1e6 * stats["ms_per_event"] / work,
        "device MB": stats["peak_device_bytes"] / 1e6,
    }


def by_events(bench: Bench, job: Job, device: str, count: int) -> Row:
    command, events = simulate(bench, job, min(PILE_UPS), min(EVENT_COUNTS))
    inputs = [events] * (count // min(EVENT_COUNTS))
    output = ["--columns", "event", "-o", os.devnull]
    ran = run([bench.programs / "hepcl", *command, *inputs, *output], device=device)
    return {"job": job.name, "events": count, "s": ran.seconds, "resident MB": ran.resident_mb}


def measure(bench: Bench, jobs: list[Job]) -> Tables:
    tables = {}
    for device in bench.devices:
        tables[f"{device.upper()}, by pile-up"] = [
            by_pile_up(bench, job, device, pile_up) for job in jobs for pile_up in PILE_UPS
        ]
        tables[f"{device.upper()}, by events"] = [
            by_events(bench, job, device, count) for job in jobs for count in EVENT_COUNTS
        ]
    return tables
