"""Defines the benchmark's jobs for MAHI, and times the serial reference as their peer."""

from functools import partial
from pathlib import Path
from typing import Any

from harness import CORES, Bench, Growth, Job, Row, leading_json, run

COLUMNS = ["--columns", "event,id,status,fit,energy,time,chi2"]
OPERATIONS = {
    "digis": 100,  # the charges of eight samples
    "one_pulse_fits": 900,  # two passes
    "full_fits": 4500,  # the templates, and three passes with two solves each
}


def prepare_cases(bench: Bench) -> dict[str, Path]:
    """Returns the file of digis of each case. A case's conditions are in the same folder."""
    if bench.data:
        return {name: bench.data / "mahi" / name / "digis.csv.gz" for name in ("run3", "run2")}
    folder = bench.folder / "hcal"
    run([bench.programs / "hepcl", "simulate", "hcal", "--events", 2, "-o", folder])
    return {"simulated": folder / "digis.csv"}


def time_serial(bench: Bench, digis: Path) -> Row:
    ran = run([bench.programs / "hepcl-serial-mahi", digis, digis.parent], CORES[:1])
    return {**leading_json(ran.output), "resident_mb": ran.resident_mb}


def command_for(conditions: Path) -> list[Any]:
    return ["mahi", "--conditions", conditions, *COLUMNS]


def jobs(bench: Bench) -> list[Job]:
    return [
        Job(
            name=f"mahi {case}",
            command=command_for(digis.parent),
            inputs=[digis],
            cpu_repeats=40,
            operations=OPERATIONS,
            time_peer=partial(time_serial, bench, digis),
            growth=Growth(["hcal"], command_for, ["full_fits"]),
        )
        for case, digis in prepare_cases(bench).items()
    ]
