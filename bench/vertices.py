"""Defines the benchmark's job for the vertex finder, with Acts' adaptive finder as its peer."""

import gzip
from functools import partial
from pathlib import Path
from typing import Any

import tracks
from harness import CORES, Bench, Growth, Job, Row, leading_json, run

ACTS_SCRIPT = Path(__file__).resolve().parent / "peers/acts_vertices.py"
# Over the six rounds, a track at pile-up 200 meets about 29 centres, for 15 operations each.
OPERATIONS = {"used": 550, "tracks_of_vertices": 100}


def prepare_events(bench: Bench) -> list[Path]:
    """Returns two files of tracks, with an event at pile-up 200 each."""
    inputs = [bench.folder / f"vertices-{number}.csv" for number in (0, 1)]
    if bench.data:
        with gzip.open(bench.data / "vertices/pu200-tracks.csv.gz", "rt") as file:
            header, *lines = file
        for number, path in enumerate(inputs):
            path.write_text(
                header + "".join(line for line in lines if line.startswith(f"{number},"))
            )
        return inputs
    command = [bench.programs / "hepcl", "tracks", "--conditions", tracks.timed_tables(bench)]
    for hits, path in zip(tracks.timed_events(bench), inputs, strict=True):
        run([*command, hits, "-o", path])
    return inputs


def time_acts(bench: Bench, inputs: list[Path]) -> Row:
    joined = bench.folder / "vertices-both.csv"
    run([bench.programs / "hepcl", "convert", *inputs, "-o", joined])
    ran = run([bench.pyacts, ACTS_SCRIPT, joined], CORES[:1])
    return {**leading_json(ran.output), "resident_mb": ran.resident_mb}


def command_after_tracking(bench: Bench, folder: Path) -> list[Any]:
    if not (folder / "tracks.h5").exists():
        command = ["tracks", folder / "events.h5", "--conditions", tracks.simulated_tables(bench)]
        run([bench.programs / "hepcl", *command, "-o", folder / "tracks.h5"])
    return ["vertices"]


def jobs(bench: Bench) -> list[Job]:
    inputs = prepare_events(bench)
    peer = partial(time_acts, bench, inputs) if bench.pyacts else None
    command = partial(command_after_tracking, bench)
    growth = Growth(tracks.SIMULATED_DETECTOR, command, ["used"], (20, 200, 500), input="tracks.h5")
    return [Job("vertices", ["vertices"], inputs, 100, OPERATIONS, peer, growth)]
