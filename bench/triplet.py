"""Times triplet seeding beside Acts on the CPU, and on a GPU if there is one.

docs/performance.md has the method.
"""

import json
import os
import statistics
from functools import partial
from pathlib import Path

from harness import Bench, Row, Tables, cpu_figures, leading_json, run
from seeders import gpu_rows, source_of, write_pixel_hits

PRESETS = ["generic", "traccc", "itk-pixel"]
KEYS_THAT_ACTS_LACKS = ["beamPosX", "beamPosY", "useStripInfo"]


def prepare_events(bench: Bench) -> list[Path]:
    """Writes each event twice: as x,y,z, and with the zero variances that the Acts driver needs."""
    events = write_pixel_hits(bench, ["x", "y", "z"])
    for event in events:
        header, *rows = event.read_text().splitlines()
        padded = "".join(f"{row},0,0\n" for row in rows)
        event.with_suffix(".acts").write_text(f"{header},var_r,var_z\n{padded}")
    return events


def time_acts(bench: Bench, drivers: Path, preset: str, events: list[Path]) -> Row:
    printed, _ = run([bench.programs / "hepcl", "triplet", "--preset", preset, "--print-config"])
    settings = {k: v for k, v in leading_json(printed).items() if k not in KEYS_THAT_ACTS_LACKS}
    config = bench.folder / "config.json"
    config.write_text(json.dumps(settings))
    runs = [
        run(
            [
                drivers / "acts_triplet",
                event.with_suffix(".acts"),
                config,
                os.devnull,
                "--repeat",
                2,
            ],
            cores=1,
        )
        for event in events
    ]
    return {
        "ms_per_event": statistics.mean(float(output.split()[-1]) for output, _ in runs),
        "resident_mb": max(megabytes for _, megabytes in runs),
    }


def cpu_row(bench: Bench, preset: str, events: list[Path]) -> Row:
    arguments = ["triplet", "--preset", preset, *events, "--repeat", 3]
    peer = partial(time_acts, bench, bench.acts, preset, events) if bench.acts else None
    return {"preset": preset, **cpu_figures(bench, arguments, "Acts", peer)}


def measure(bench: Bench) -> Tables:
    events = prepare_events(bench)
    source = source_of(bench)
    tables: Tables = {}
    if cpu := bench.devices.get("cpu"):
        tables[f"{cpu}, {source}"] = [cpu_row(bench, preset, events) for preset in PRESETS]
    if gpu := bench.devices.get("gpu"):
        rows = [gpu_rows(bench, "triplet", preset, events, batch=4) for preset in PRESETS]
        totals, stages = zip(*rows, strict=True)
        tables[f"{gpu}, {source}"] = list(totals)
        tables[f"{gpu}, microseconds by command"] = list(stages)
    return tables
