"""Times a whole command of two events, with an empty cache, a full one, and `hepcl compile`."""

import os
import tempfile
from unittest.mock import patch

from harness import Bench, Job, Row, Tables, median_seconds, run

CACHES = ["HEPCL_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"]


def start_up(bench: Bench, job: Job, device: str) -> Row:
    command = [bench.programs / "hepcl", *job.command, *job.inputs, "-o", os.devnull]
    with (
        tempfile.TemporaryDirectory() as cache,
        patch.dict(os.environ, dict.fromkeys(CACHES, cache)),
    ):
        cold = run(command, device=device).seconds
        warm = median_seconds(bench, command, device)
        run([command[0], "compile", job.command[0]], device=device)
        ahead = median_seconds(bench, command, device)
        return {"job": job.name, "cold, s": cold, "warm, s": warm, "compiled ahead, s": ahead}


def measure(bench: Bench, jobs: list[Job]) -> Tables:
    tables = {}
    for device in bench.devices:
        bare = [bench.programs / "hepcl-peaks", "--start"]
        run(bare, device=device)
        driver = {"job": "a bare launch", "warm, s": median_seconds(bench, bare, device)}
        rows = [start_up(bench, job, device) for job in jobs]
        tables[f"{device.upper()}, start-up"] = [*rows, driver]
    return tables
