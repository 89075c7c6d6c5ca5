"""Times triplet seeding beside Acts on the CPU, and on a GPU if there is one.

The events are the pixel hits of TrackML events 21000 and 21001 if HEPCL_TEST_DATA is set, and else
two simulated ones. docs/performance.md has the method.
"""

import csv
import gzip
import json
import os
import statistics
from functools import partial
from pathlib import Path

from harness import Bench, Row, Tables, cpu_figures, leading_json, profile, run, time_on_gpu

PRESETS = ["generic", "traccc", "itk-pixel"]
PIXEL_VOLUMES = {"7", "8", "9"}
KEYS_THAT_ACTS_LACKS = ["beamPosX", "beamPosY", "useStripInfo"]


def prepare_events(bench: Bench) -> list[Path]:
    """Writes each event twice: as x,y,z, and with the zero variances that the Acts driver needs."""
    data, folder = bench.data, bench.folder
    if data:
        sources = [Path(data, f"tracking/trackml/event00002100{k}-hits.csv.gz") for k in (0, 1)]
    else:
        run([bench.programs / "hepcl", "simulate", "tracker", "--events", 2, "-o", folder])
        sources = sorted(folder.glob("*-hits.csv"))
    events = []
    for number, source in enumerate(sources):
        with gzip.open(source, "rt") if source.suffix == ".gz" else source.open() as file:
            hits = [hit for hit in csv.DictReader(file) if hit["volume_id"] in PIXEL_VOLUMES]
        rows = [f"{hit['x']},{hit['y']},{hit['z']}" for hit in hits]
        event = folder / f"{number}.csv"
        event.write_text("x,y,z\n" + "".join(f"{row}\n" for row in rows))
        padded = "".join(f"{row},0,0\n" for row in rows)
        event.with_suffix(".acts").write_text("x,y,z,var_r,var_z\n" + padded)
        events.append(event)
    return events


def time_acts(bench: Bench, preset: str, events: list[Path]) -> Row:
    printed, _ = run([bench.programs / "hepcl", "triplet", "--preset", preset, "--print-config"])
    settings = {k: v for k, v in leading_json(printed).items() if k not in KEYS_THAT_ACTS_LACKS}
    config = bench.folder / "config.json"
    config.write_text(json.dumps(settings))
    runs = [
        run([bench.acts, event.with_suffix(".acts"), config, os.devnull, "--repeat", 2], cores=1)
        for event in events
    ]
    return {
        "ms_per_event": statistics.mean(float(output.split()[-1]) for output, _ in runs),
        "resident_mb": max(megabytes for _, megabytes in runs),
    }


def cpu_row(bench: Bench, preset: str, events: list[Path]) -> Row:
    arguments = ["triplet", "--preset", preset, *events, "--repeat", 3]
    peer = partial(time_acts, bench, preset, events) if bench.acts else None
    return {"preset": preset, **cpu_figures(bench, arguments, "Acts", peer)}


def gpu_rows(bench: Bench, preset: str, events: list[Path]) -> tuple[Row, Row]:
    command = ["triplet", "--preset", preset]
    single = time_on_gpu(bench, [*command, *events, "--repeat", 200])
    batched = time_on_gpu(
        bench, [*command, *events * 32, "--batch", 4, "--queues", 4, "--repeat", 20]
    )
    view_ms, stages = profile(bench, [["triplet", event, preset] for event in events])
    totals = {
        "preset": preset,
        "ms an event": single["ms_per_event"],
        "from a view, ms": view_ms,
        "events/s in batches": 1000 / batched["ms_per_event"],
        "device MB": single["peak_device_bytes"] / 1e6,
        "objects a warm job": single["objects_created_in_last_repeat"],
    }
    return totals, {"preset": preset, **stages}


def measure(bench: Bench) -> Tables:
    events = prepare_events(bench)
    source = "TrackML events" if bench.data else "simulated events"
    tables: Tables = {}
    if cpu := bench.devices.get("cpu"):
        tables[f"{cpu}, {source}"] = [cpu_row(bench, preset, events) for preset in PRESETS]
    if gpu := bench.devices.get("gpu"):
        totals, stages = zip(*(gpu_rows(bench, preset, events) for preset in PRESETS), strict=True)
        tables[f"{gpu}, {source}"] = list(totals)
        tables[f"{gpu}, microseconds by command"] = list(stages)
    return tables
