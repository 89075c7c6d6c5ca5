"""Times triplet seeding beside Acts on the CPU, and on a GPU if there is one.

The events are the pixel hits of TrackML events 21000 and 21001 if HEPCL_TEST_DATA is set, and else
two simulated ones. docs/performance.md has the method.
"""

import argparse
import csv
import gzip
import json
import os
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PRESETS = ["generic", "traccc", "itk-pixel"]
PIXEL_VOLUMES = {"7", "8", "9"}
KEYS_THAT_ACTS_LACKS = ["beamPosX", "beamPosY", "useStripInfo"]

Row = dict[str, Any]


@dataclass
class Bench:
    programs: Path
    acts: Path | None
    folder: Path
    rounds: int
    events: list[Path]


def run(command: list[Any], cores: int = 0, device: str = "cpu") -> tuple[str, float]:
    """Returns the output and the peak resident megabytes. With cores, it may use only so many."""
    environment = dict(os.environ, HEPCL_DEVICE=device)
    allowed = sorted(os.sched_getaffinity(0))[: cores or None]
    environment["POCL_MAX_PTHREAD_COUNT"] = environment["POCL_CPU_MAX_CU_COUNT"] = str(len(allowed))
    with subprocess.Popen(
        [str(word) for word in command],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    ) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command[0]} failed:\n{output}")
    return output, usage.ru_maxrss / 1000


def leading_json(text: str) -> Any:
    return json.JSONDecoder().raw_decode(text)[0]


def prepare_events(programs: Path, folder: Path) -> list[Path]:
    """Writes each event twice: as x,y,z, and with the zero variances that the Acts driver needs."""
    data = os.environ.get("HEPCL_TEST_DATA")
    if data:
        sources = [Path(data, f"tracking/trackml/event00002100{k}-hits.csv.gz") for k in (0, 1)]
    else:
        run([programs / "hepcl", "simulate", "tracker", "--events", 2, "-o", folder])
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


def time_acts(bench: Bench, preset: str) -> Row:
    printed, _ = run([bench.programs / "hepcl", "triplet", "--preset", preset, "--print-config"])
    settings = {k: v for k, v in leading_json(printed).items() if k not in KEYS_THAT_ACTS_LACKS}
    config = bench.folder / "config.json"
    config.write_text(json.dumps(settings))
    runs = [
        run([bench.acts, event.with_suffix(".acts"), config, os.devnull, "--repeat", 2], cores=1)
        for event in bench.events
    ]
    return {
        "ms_per_event": statistics.mean(float(output.split()[-1]) for output, _ in runs),
        "resident_mb": max(megabytes for _, megabytes in runs),
    }


def time_hepcl(
    bench: Bench, preset: str, options: list[Any], cores: int = 0, device: str = "cpu"
) -> Row:
    stats = bench.folder / "stats.json"
    command = [bench.programs / "hepcl", "triplet", "--preset", preset, "-o", os.devnull]
    _, resident = run([*command, "--stats", stats, *options], cores, device)
    return {**json.loads(stats.read_text()), "resident_mb": resident}


def typical(runs: list[Row]) -> Row:
    return sorted(runs, key=lambda row: float(row["ms_per_event"]))[len(runs) // 2]


def speed_up(before: list[Row], after: list[Row]) -> float:
    """The median over the rounds, in each of which the two ran within seconds of each other."""
    pairs = zip(before, after, strict=True)
    return float(statistics.median(a["ms_per_event"] / b["ms_per_event"] for a, b in pairs))


def cpu_row(bench: Bench, preset: str) -> Row:
    """The programs take turns, so that a busy spell of the machine hits all of them."""
    core_counts = sorted({1, min(2, len(os.sched_getaffinity(0))), len(os.sched_getaffinity(0))})
    acts: list[Row] = []
    ours: dict[int, list[Row]] = {cores: [] for cores in core_counts}
    for _ in range(bench.rounds):
        if bench.acts:
            acts.append(time_acts(bench, preset))
        for cores in core_counts:
            ours[cores].append(time_hepcl(bench, preset, [*bench.events, "--repeat", 3], cores))
    one = typical(ours[1])
    row: Row = {"preset": preset, "1 core, ms": one["ms_per_event"]}
    if acts:
        row["Acts, ms"] = typical(acts)["ms_per_event"]
        row["times Acts"] = speed_up(acts, ours[1])
    for cores in core_counts[1:]:
        row[f"{cores} cores, times 1"] = speed_up(ours[1], ours[cores])
    row["resident MB"] = min(each["resident_mb"] for each in ours[1])
    if acts:
        row["Acts, resident MB"] = acts[0]["resident_mb"]
    return row


def profile(bench: Bench, preset: str, event: Path) -> Row:
    output, _ = run([bench.programs / "hepcl-profile", event, preset, 200], device="gpu")
    return dict(leading_json(output))


def gpu_rows(bench: Bench, preset: str) -> tuple[Row, Row]:
    def timed(options: list[Any]) -> Row:
        return typical(
            [time_hepcl(bench, preset, options, device="gpu") for _ in range(bench.rounds)]
        )

    single = timed([*bench.events, "--repeat", 200])
    batched = timed([*bench.events * 32, "--batch", 4, "--queues", 4, "--repeat", 20])
    profiles = [profile(bench, preset, event) for event in bench.events]
    totals = {
        "preset": preset,
        "ms an event": single["ms_per_event"],
        "from a view, ms": statistics.mean(each["view_ms"] for each in profiles),
        "events/s in batches": 1000 / batched["ms_per_event"],
        "device MB": single["peak_device_bytes"] / 1e6,
        "objects a warm job": single["objects_created_in_last_repeat"],
    }
    stages: Row = {"preset": preset}
    for each in profiles:
        for name, microseconds in each["commands_us"]:
            stage = "scan" if name.startswith("scan") else name
            stages[stage] = stages.get(stage, 0) + microseconds / len(profiles)
    return totals, stages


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
    parser.add_argument("--acts", type=Path, help="the driver built from peers/acts_triplet.cpp")
    parser.add_argument("--json", type=Path, help="also write the tables to this file")
    parser.add_argument("--rounds", type=int, default=9, help="the median of this many counts")
    parser.add_argument("--only", choices=["cpu", "gpu"], help="one kind of device")
    arguments = parser.parse_args()

    listed, _ = run([arguments.programs / "hepcl", "devices", "--json"])
    devices = {device["type"]: device["name"] for device in reversed(leading_json(listed))}
    tables: dict[str, list[Row]] = {}
    with tempfile.TemporaryDirectory() as folder:
        events = prepare_events(arguments.programs, Path(folder))
        bench = Bench(arguments.programs, arguments.acts, Path(folder), arguments.rounds, events)
        source = "TrackML" if os.environ.get("HEPCL_TEST_DATA") else "simulated"
        if "cpu" in devices and arguments.only != "gpu":
            tables[f"{devices['cpu']}, {source} events"] = [cpu_row(bench, p) for p in PRESETS]
        if "gpu" in devices and arguments.only != "cpu":
            totals, stages = zip(*(gpu_rows(bench, preset) for preset in PRESETS), strict=True)
            tables[f"{devices['gpu']}, {source} events"] = list(totals)
            tables[f"{devices['gpu']}, microseconds by command"] = list(stages)
    if not tables:
        raise SystemExit("there is no such OpenCL device")
    for title, rows in tables.items():
        print_table(title, rows)
    if arguments.json:
        arguments.json.write_text(json.dumps(tables, indent=2) + "\n")


if __name__ == "__main__":
    main()
