"""Times each algorithm beside its peer on the CPU, and on a GPU if there is one.

docs/performance.md has the method.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path
from typing import Any

import clusters
import cpu
import files
import gbts
import gpu
import growth
import mahi
import runtime
import startup
import tracks
import triplet
import vertices
from harness import Bench, Row, Tables, leading_json, run

ALGORITHMS = {
    "clusters": clusters,
    "tracks": tracks,
    "vertices": vertices,
    "triplet": triplet,
    "gbts": gbts,
    "mahi": mahi,
}
# These parts time every job. The other parts time only the first job of each algorithm.
SPEED_PARTS = {"cpu": cpu, "quality": tracks, "gpu": gpu, "cells": clusters}
PARTS = {**SPEED_PARTS, "files": files, "startup": startup, "growth": growth, "runtime": runtime}


def print_table(title: str, rows: list[Row]) -> None:
    def cell(value: Any) -> str:
        if not isinstance(value, float):
            return str(value)
        return f"{value:.0f}" if value >= 100 else f"{value:.3g}"

    names = list(dict.fromkeys(name for row in rows for name in row))
    lines = [names, *([cell(row.get(name, "")) for name in names] for row in rows)]
    widths = [max(len(line[i]) for line in lines) for i in range(len(names))]
    print(f"\n{title}")
    for line in lines:
        print("  ".join(text.rjust(width) for text, width in zip(line, widths, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=Path, required=True, help="the folder that has hepcl")
    parser.add_argument("--acts", type=Path, help="the folder of the drivers built from peers/")
    parser.add_argument("--pyacts", type=Path, help="a Python with peers/requirements.txt")
    parser.add_argument("--scipy", type=Path, help="a Python with SciPy")
    parser.add_argument("--json", type=Path, help="also write the tables to this file")
    parser.add_argument("--rounds", type=int, default=5, help="take the median of this many runs")
    parser.add_argument("--only", choices=["cpu", "gpu"], help="one kind of device")
    parser.add_argument("--algorithm", choices=ALGORITHMS, action="append", help="only these")
    parser.add_argument("--part", choices=PARTS, action="append", help="only these tables")
    arguments = parser.parse_args()

    listed = leading_json(run([arguments.programs / "hepcl", "devices", "--json"]).output)
    kinds = [arguments.only] if arguments.only else ["cpu", "gpu"]
    found = {device["type"]: device for device in reversed(listed) if device["type"] in kinds}
    if not found:
        raise SystemExit("there is no such OpenCL device")
    data = Path(given) if (given := os.environ.get("HEPCL_TEST_DATA")) else None
    tables: Tables = {
        "devices": [{key: device[key] for key in ("name", "driver")} for device in found.values()],
        "method": [{"events": "test data" if data else "simulated", "rounds": arguments.rounds}],
    }
    for title, rows in tables.items():
        print_table(title, rows)
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(
            arguments.programs,
            arguments.acts,
            arguments.pyacts,
            Path(folder),
            arguments.rounds,
            data,
            list(found),
            arguments.scipy,
        )
        jobs = [ALGORITHMS[name].jobs(bench) for name in arguments.algorithm or ALGORITHMS]
        for part in arguments.part or PARTS:
            chosen = [
                job for group in jobs for job in (group if part in SPEED_PARTS else group[:1])
            ]
            for title, rows in PARTS[part].measure(bench, chosen).items():
                tables[title] = rows
                print_table(title, rows)
            if arguments.json:
                arguments.json.write_text(json.dumps(tables, indent=2) + "\n")


if __name__ == "__main__":
    main()
