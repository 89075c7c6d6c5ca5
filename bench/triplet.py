"""Defines the benchmark's jobs for triplet seeding, and times Acts as their peer."""

import json
import os
import statistics
from functools import partial
from pathlib import Path

from harness import CORES, Bench, Growth, Job, Row, leading_json, run
from hits import write_pixel_hits

PRESETS = ["traccc", "generic", "itk-pixel"]
KEYS_THAT_ACTS_LACKS = ["beamPosX", "beamPosY", "useStripInfo"]
OPERATIONS = {
    "points": 40,  # radius, azimuth and bin
    "partners": 10,  # the cuts in r and z
    "top_doublets": 25,  # the transform
    "bottom_doublets": 35,  # the transform, and one top
    "candidates": 60,  # the helix and the weight
    "seeds": 150,  # the track parameters
}


def with_zero_variances(event: Path) -> Path:
    header, *rows = event.read_text().splitlines()
    padded = event.with_suffix(".acts")
    padded.write_text(f"{header},var_r,var_z\n" + "".join(f"{row},0,0\n" for row in rows))
    return padded


def time_acts(bench: Bench, drivers: Path, preset: str, events: list[Path]) -> Row:
    printed = run([bench.programs / "hepcl", "triplet", "--preset", preset, "--print-config"])
    settings = leading_json(printed.output)
    config = bench.folder / "config.json"
    config.write_text(json.dumps({k: settings[k] for k in settings.keys() - KEYS_THAT_ACTS_LACKS}))
    options = [config, os.devnull, "--repeat", 2]
    runs = [run([drivers / "acts_triplet", event, *options], CORES[:1]) for event in events]
    return {
        "ms_per_event": statistics.mean(float(ran.output.split()[-1]) for ran in runs),
        "resident_mb": max(ran.resident_mb for ran in runs),
    }


def jobs(bench: Bench) -> list[Job]:
    events = write_pixel_hits(bench, "triplet", ["x", "y", "z"])
    padded = [with_zero_variances(event) for event in events]

    def job(preset: str) -> Job:
        command = ["triplet", "--preset", preset]
        return Job(
            name=f"triplet {preset}",
            command=command,
            inputs=events,
            cpu_repeats=3,
            operations=OPERATIONS,
            time_peer=partial(time_acts, bench, bench.acts, preset, padded) if bench.acts else None,
            growth=Growth(["tracker"], lambda _: command, ["top_doublets", "bottom_doublets"]),
        )

    return [job(preset) for preset in PRESETS]
