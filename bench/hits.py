"""Writes the events that both seeders are timed on."""

import csv
import gzip
from pathlib import Path

from harness import Bench, run

PIXEL_VOLUMES = {"7", "8", "9"}


def write_pixel_hits(bench: Bench, seeder: str, columns: list[str]) -> list[Path]:
    """Writes the pixel hits of TrackML events 21000 and 21001, or else of two simulated events."""
    folder = bench.folder / seeder
    folder.mkdir()
    if bench.data:
        sources = [bench.data / f"tracking/trackml/event00002100{k}-hits.csv.gz" for k in (0, 1)]
    else:
        run([bench.programs / "hepcl", "simulate", "tracker", "--events", 2, "-o", folder])
        sources = sorted(folder.glob("*-hits.csv"))
    events = [folder / f"{number}.csv" for number in range(len(sources))]
    for source, event in zip(sources, events, strict=True):
        with gzip.open(source, "rt") if source.suffix == ".gz" else source.open() as file:
            hits = [hit for hit in csv.DictReader(file) if hit["volume_id"] in PIXEL_VOLUMES]
        rows = [columns, *([hit[name] for name in columns] for hit in hits)]
        event.write_text("".join(",".join(row) + "\n" for row in rows))
    return events
