"""Times graph-based seeding beside Acts on the CPU, and on a GPU if there is one.

docs/performance.md has the method.
"""

import json
import statistics
from functools import partial
from pathlib import Path

from harness import Bench, Row, Tables, cpu_figures, leading_json, run
from seeders import gpu_rows, source_of, write_pixel_hits

PRESET = "trackml"
# The tables of that preset, as files.
TABLES = Path(__file__).resolve().parent.parent / "tests/data/gbts"


def time_acts(bench: Bench, drivers: Path, events: list[Path]) -> Row:
    config = bench.folder / "config.json"
    config.write_text(json.dumps({"minPt": 0.9}))
    command = [drivers / "acts_gbts", "--config", config, "--repeat", 5]
    command += ["--layers", TABLES / "trackml-layers.csv"]
    command += ["--connections", TABLES / "trackml-connections.txt"]
    runs = [run([*command, "--input", event], cores=1) for event in events]
    return {
        "ms_per_event": statistics.mean(leading_json(output)["peer_ms"] for output, _ in runs),
        "resident_mb": max(megabytes for _, megabytes in runs),
    }


def measure(bench: Bench) -> Tables:
    events = write_pixel_hits(bench, ["x", "y", "z", "volume_id", "layer_id"])
    tables: Tables = {}
    if cpu := bench.devices.get("cpu"):
        arguments = ["gbts", "--preset", PRESET, *events, "--repeat", 10]
        peer = partial(time_acts, bench, bench.acts, events) if bench.acts else None
        row = {"preset": PRESET, **cpu_figures(bench, arguments, "Acts", peer)}
        tables[f"{cpu}, {source_of(bench)}"] = [row]
    if gpu := bench.devices.get("gpu"):
        totals, stages = gpu_rows(bench, "gbts", PRESET, events, batch=8)
        tables[f"{gpu}, {source_of(bench)}"] = [totals]
        tables[f"{gpu}, microseconds by command"] = [stages]
    return tables
