"""The events and the GPU figures of both seeders."""

import csv
import gzip
from pathlib import Path

from harness import Bench, Row, profile, run, time_on_gpu

PIXEL_VOLUMES = {"7", "8", "9"}


def source_of(bench: Bench) -> str:
    return "TrackML events" if bench.data else "simulated events"


def write_pixel_hits(bench: Bench, columns: list[str]) -> list[Path]:
    """Those of TrackML events 21000 and 21001 if there is test data, else of two simulated ones."""
    if bench.data:
        sources = [bench.data / f"tracking/trackml/event00002100{k}-hits.csv.gz" for k in (0, 1)]
    else:
        run([bench.programs / "hepcl", "simulate", "tracker", "--events", 2, "-o", bench.folder])
        sources = sorted(bench.folder.glob("*-hits.csv"))
    events = [bench.folder / f"{number}.csv" for number in range(len(sources))]
    for source, event in zip(sources, events, strict=True):
        with gzip.open(source, "rt") if source.suffix == ".gz" else source.open() as file:
            hits = [hit for hit in csv.DictReader(file) if hit["volume_id"] in PIXEL_VOLUMES]
        rows = [columns, *([hit[name] for name in columns] for hit in hits)]
        event.write_text("".join(",".join(row) + "\n" for row in rows))
    return events


def gpu_rows(
    bench: Bench, seeder: str, preset: str, events: list[Path], batch: int
) -> tuple[Row, Row]:
    """The totals, and the microseconds by command."""
    command = [seeder, "--preset", preset]
    single = time_on_gpu(bench, [*command, *events, "--repeat", 200])
    batches = [*events * (8 * batch), "--batch", batch, "--queues", 4, "--repeat", 20]
    batched = time_on_gpu(bench, [*command, *batches])
    view_ms, stages = profile(bench, [[seeder, event, preset] for event in events])
    totals = {
        "preset": preset,
        "ms an event": single["ms_per_event"],
        "from a view, ms": view_ms,
        "events/s in batches": 1000 / batched["ms_per_event"],
        "device MB": single["peak_device_bytes"] / 1e6,
        "objects a warm job": single["objects_created_in_last_repeat"],
    }
    return totals, {"preset": preset, **stages}
