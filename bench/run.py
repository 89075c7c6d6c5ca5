"""Times each algorithm beside its peer on the CPU, and on a GPU if there is one."""

import argparse
import json
import os
import tempfile
from pathlib import Path
from typing import Any

import gbts
import mahi
import runtime
import triplet
from harness import Bench, Row, Tables, leading_json, run

ALGORITHMS = {
    "triplet": triplet.measure,
    "gbts": gbts.measure,
    "mahi": mahi.measure,
    "runtime": runtime.measure,
}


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
    parser.add_argument("--json", type=Path, help="also write the tables to this file")
    parser.add_argument("--rounds", type=int, default=9, help="the median of this many counts")
    parser.add_argument("--only", choices=["cpu", "gpu"], help="one kind of device")
    parser.add_argument("--algorithm", choices=ALGORITHMS, help="one, or the runtime alone")
    arguments = parser.parse_args()

    listed, _ = run([arguments.programs / "hepcl", "devices", "--json"])
    kinds = [arguments.only] if arguments.only else ["cpu", "gpu"]
    devices = {d["type"]: d["name"] for d in reversed(leading_json(listed)) if d["type"] in kinds}
    if not devices:
        raise SystemExit("there is no such OpenCL device")
    data = Path(given) if (given := os.environ.get("HEPCL_TEST_DATA")) else None
    tables: Tables = {}
    for name in [arguments.algorithm] if arguments.algorithm else ALGORITHMS:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(
                arguments.programs, arguments.acts, Path(folder), arguments.rounds, data, devices
            )
            for title, rows in ALGORITHMS[name](bench).items():
                tables[f"{name}: {title}"] = rows
                print_table(f"{name}: {title}", rows)
    if arguments.json:
        arguments.json.write_text(json.dumps(tables, indent=2) + "\n")


if __name__ == "__main__":
    main()
