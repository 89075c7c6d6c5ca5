"""Times the whole command from HDF5 to HDF5 beside the disk, and the parsing of CSV."""

import statistics
import time
from pathlib import Path

from harness import CORES, Bench, Job, Row, Tables, run

EVENTS = {"gpu": 10_000, "cpu": 100}
# Input and output should fit the page cache. A job that would pass this gets fewer events, and its
# row says how many.
MOST_BYTES = 8e9


def seconds_of_disk(source: Path, path: Path, size: int) -> float:
    """Times one thread reading the source, then writing `size` bytes, and returns the longer."""
    block = bytearray(1 << 20)
    start = time.perf_counter()
    with source.open("rb", buffering=0) as given:
        while given.readinto(block):
            pass
    read = time.perf_counter()
    with path.open("wb") as file:
        for _ in range(size // len(block)):
            file.write(block)
    seconds = max(read - start, time.perf_counter() - read)
    path.unlink()
    return seconds


def whole_command(bench: Bench, job: Job, device: str) -> Row:
    hepcl = bench.programs / "hepcl"
    few, many, results = (bench.folder / name for name in ("few.h5", "many.h5", "results.h5"))
    run([hepcl, "convert", *job.inputs, "-o", few])
    run([hepcl, *job.command, few, "-o", results], device=device)
    pairs = int(MOST_BYTES / (few.stat().st_size + results.stat().st_size))
    results.unlink()
    events = min(EVENTS[device], 2 * pairs)
    run([hepcl, "convert", *[few] * (events // 2), "-o", many])
    rounds = []
    for _ in range(bench.rounds):
        row = {}
        for title, source in [("2 events, s", few), ("s", many)]:
            ran = run([hepcl, *job.command, source, "-o", results], device=device)
            size = results.stat().st_size
            results.unlink()
            row[title] = ran.seconds
        row["further events/s"] = (events - 2) / (row["s"] - row["2 events, s"])
        row["MB read"] = many.stat().st_size / 1e6
        row["MB written"] = size / 1e6
        row["the disk, events/s"] = events / seconds_of_disk(many, results, size)
        row["% of the disk"] = 100 * row["further events/s"] / row["the disk, events/s"]
        row["resident MB"] = ran.resident_mb
        rounds.append(row)
    medians = {key: statistics.median(figures[key] for figures in rounds) for key in rounds[0]}
    return {"job": job.name, "events": events, **medians}


def parsing(bench: Bench, job: Job) -> Row:
    """Times the parsing of CSV on one core. The time includes writing the values as HDF5."""
    convert = [bench.programs / "hepcl", "convert"]
    text, values = bench.folder / "plain.csv", bench.folder / "values.h5"
    run([*convert, *job.inputs, "-o", text])
    copies = 200_000_000 // text.stat().st_size
    times = []
    for _ in range(bench.rounds):
        times.append(run([*convert, *[text] * copies, "-o", values], CORES[:1]).seconds)
        values.unlink()
    return {"job": job.name, "MB/s": copies * text.stat().st_size / 1e6 / statistics.median(times)}


def measure(bench: Bench, jobs: list[Job]) -> Tables:
    tables = {
        f"{device.upper()}, HDF5 to HDF5": [whole_command(bench, job, device) for job in jobs]
        for device in bench.devices
    }
    return {**tables, "CSV on one core": [parsing(bench, job) for job in jobs]}
