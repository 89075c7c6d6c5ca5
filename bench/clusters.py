"""Defines the benchmark's job for the clustering, with SciPy as its peer.

It also times the hardest patterns of cells, and the example that goes from cells to vertices.
"""

import csv
import gzip
import itertools
import random
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from harness import (
    CORES,
    ONE_AT_A_TIME,
    Bench,
    Growth,
    Job,
    Row,
    Tables,
    counts_of,
    leading_json,
    run,
    time_hepcl,
    typical,
)
from hits import PIXEL_VOLUMES

PEER = Path(__file__).resolve().parent / "peers/scipy_clusters.py"
CHAIN = Path(__file__).resolve().parent.parent / "examples/cells_to_vertices/chain.json"
COLUMNS = ["volume_id", "layer_id", "module_id", "ch0", "ch1", "value"]
DETECTOR = ["tracker", "--cells"]
OPERATIONS = {
    "cells": 30,  # its key, four neighbours and three sums
    "clusters": 25,  # two means, and the turn into space
}
ONE_MODULE = (
    "volume_id,layer_id,module_id,cx,cy,cz,rot_xu,rot_xv,rot_yu,rot_yv,rot_zu,rot_zv,"
    "module_maxhu,module_hv,pitch_u,pitch_v\n1,1,1,0,0,30,1,0,0,1,0,0,50,50,0.05,0.05\n"
)


def simulate(bench: Bench, name: str, options: list[Any]) -> Path:
    folder = bench.folder / name
    run([bench.programs / "hepcl", "simulate", *DETECTOR, *options, "-o", folder])
    return folder


def write_cells(path: Path, rows: list[list[Any]]) -> Path:
    with path.open("w") as file:
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *rows])
    return path


def timed_event(bench: Bench) -> tuple[Path, Path]:
    """Returns the pixel cells of TrackML 21001, or else simulated ones, and their conditions."""
    if not bench.data:
        folder = simulate(bench, "cells", [])
        return folder / "event000000000-cells.csv", folder
    folder = bench.data / "tracking/trackml"
    with gzip.open(folder / "event000021001-hits.csv.gz", "rt") as file:
        hits = {hit["hit_id"]: hit for hit in csv.DictReader(file)}
    with gzip.open(folder / "event000021001-cells.csv.gz", "rt") as file:
        cells = (hits[cell["hit_id"]] | cell for cell in csv.DictReader(file))
        rows = [
            [cell[name] for name in COLUMNS] for cell in cells if cell["volume_id"] in PIXEL_VOLUMES
        ]
    conditions = bench.folder / "trackml-modules"
    conditions.mkdir()
    shutil.copy(folder / "detectors.csv.gz", conditions)
    return write_cells(bench.folder / "pixel-cells.csv", rows), conditions


def time_scipy(bench: Bench, cells: Path, command: list[Any]) -> Row:
    ran = run([bench.scipy, PEER, cells], CORES[:1])
    figures = leading_json(ran.output)
    if [figures["clusters"]] != counts_of(time_hepcl(bench, [*command, cells]), "clusters"):
        raise SystemExit("SciPy finds another number of clusters")
    return {**figures, "resident_mb": ran.resident_mb}


def command_on_simulated(bench: Bench, folder: Path) -> list[Any]:
    """Gathers the folder's cells in one file, and returns the command for them."""
    cells = sorted(folder.glob("*-cells.csv"))
    run([bench.programs / "hepcl", "convert", *cells, "-o", folder / "cells.h5"])
    return ["clusters", "--modules", folder / "detectors.csv"]


def jobs(bench: Bench) -> list[Job]:
    cells, conditions = timed_event(bench)
    command = ["clusters", "--conditions", conditions]
    return [
        Job(
            name="clusters",
            command=command,
            inputs=[cells, cells],
            cpu_repeats=15,
            operations=OPERATIONS,
            time_peer=partial(time_scipy, bench, cells, command) if bench.scipy else None,
            growth=Growth(
                DETECTOR, partial(command_on_simulated, bench), ["rows"], input="cells.h5"
            ),
        )
    ]


def spiral() -> Iterator[tuple[int, int]]:
    u, v, step_u, step_v = 1000, 1000, 1, 0
    for turn in itertools.count():
        for _ in range(2 + turn // 2 * 2):
            yield u, v
            u, v = u + step_u, v + step_v
        step_u, step_v = -step_v, step_u


PATTERNS: dict[str, Callable[[], Iterator[tuple[int, ...]]]] = {
    "spiral": spiral,
    "all on": lambda: itertools.product(range(1000), repeat=2),
    "dots": lambda: itertools.product(range(0, 2000, 2), repeat=2),
    "one cell repeated": lambda: itertools.repeat((5, 5)),
}


def time_alone(bench: Bench, arguments: list[Any], device: str) -> Row:
    """A CPU gets one core."""
    cores = CORES[:1] if device == "cpu" else CORES
    timed = [*arguments, *ONE_AT_A_TIME]
    return typical([time_hepcl(bench, timed, cores, device) for _ in range(bench.rounds)])


def pattern_row(bench: Bench, name: str, count: int) -> Row:
    """The cells lie on one module, in random order."""
    rows: list[list[Any]] = [
        [1, 1, 1, *cell, 1] for cell in itertools.islice(PATTERNS[name](), count)
    ]
    random.Random(1).shuffle(rows)
    cells, modules = write_cells(bench.folder / "pattern.csv", rows), bench.folder / "module.csv"
    modules.write_text(ONE_MODULE)
    arguments = ["clusters", cells, "--modules", modules, "--repeat", 2]
    times = {
        f"{device.upper()}, ns a cell": 1e6
        * time_alone(bench, arguments, device)["ms_per_event"]
        / count
        for device in bench.devices
    }
    return {"pattern": name, "cells": count, **times}


def chain_command(bench: Bench) -> list[Any]:
    """The example on its own event, or else a copy of it that is trained for simulated cells."""
    if bench.data:
        return ["run", CHAIN, bench.data / "tracks/cells/event000000000-cells.csv.gz"]
    folder = simulate(bench, "chain", ["--pileup", 60])
    training = ["train-tracks", folder / "event000000000-hits.csv", "--volumes", "7,8,9"]
    training += ["--field", 2, "--modules", folder / "detectors.csv", "-o", folder / "tables"]
    run([bench.programs / "hepcl", *training])
    return ["run", shutil.copy(CHAIN, folder), folder / "event000000000-cells.csv"]


def chain_row(bench: Bench, command: list[Any], device: str) -> Row:
    stats = time_alone(bench, [*command, "--repeat", 200 if device == "gpu" else 10], device)
    row = {
        "device": device,
        "cells": counts_of(stats, "rows")[0],
        "tracks": stats["counts"]["vertices.rows"],
        "one event, ms": stats["ms_per_event"],
        "device MB": stats["peak_device_bytes"] / 1e6,
    }
    many = time_hepcl(bench, [*command, *command[-1:] * 63, "--repeat", 3], device=device)
    return row | {"events/s in batches": 1000 / many["ms_per_event"]}


def measure(bench: Bench, jobs: list[Job]) -> Tables:
    if not any(job.name == "clusters" for job in jobs):
        return {}
    command = chain_command(bench)
    return {
        "cells to vertices": [chain_row(bench, command, device) for device in bench.devices],
        "clusters on one module": [
            pattern_row(bench, name, count) for name in PATTERNS for count in (250_000, 1_000_000)
        ],
    }
