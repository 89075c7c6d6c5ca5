"""Defines the benchmark's job for GBTS, and times Acts as its peer."""

import json
import statistics
from functools import partial
from pathlib import Path

from harness import CORES, Bench, Growth, Job, Row, leading_json, run
from hits import write_pixel_hits

PRESET = "trackml"
# Acts needs the preset's layers and connections as files, and the tests' data has them.
TABLES = Path(__file__).resolve().parent.parent / "tests/data/gbts"
OPERATIONS = {
    "nodes": 40,  # radius, azimuth and bin
    "edges": 60,  # its cuts and parameters, and one continuation
    "links": 150,  # one step of the filter
}


def time_acts(bench: Bench, drivers: Path, events: list[Path]) -> Row:
    config = bench.folder / "config.json"
    config.write_text(json.dumps({"minPt": 0.9}))
    command = [drivers / "acts_gbts", "--config", config, "--repeat", 5]
    command += ["--layers", TABLES / "trackml-layers.csv"]
    command += ["--connections", TABLES / "trackml-connections.txt"]
    runs = [run([*command, "--input", event], CORES[:1]) for event in events]
    return {
        "ms_per_event": statistics.mean(leading_json(ran.output)["peer_ms"] for ran in runs),
        "resident_mb": max(ran.resident_mb for ran in runs),
    }


def jobs(bench: Bench) -> list[Job]:
    events = write_pixel_hits(bench, "gbts", ["x", "y", "z", "volume_id", "layer_id"])
    command = ["gbts", "--preset", PRESET]
    return [
        Job(
            name="gbts",
            command=command,
            inputs=events,
            cpu_repeats=15,
            operations=OPERATIONS,
            time_peer=partial(time_acts, bench, bench.acts, events) if bench.acts else None,
            growth=Growth(["tracker"], lambda _: command, ["edges"]),
        )
    ]
