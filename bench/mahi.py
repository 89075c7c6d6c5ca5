"""Times MAHI beside the serial reference on the CPU, and on a GPU if there is one.

The events are those of the cases run3 and run2 if HEPCL_TEST_DATA is set, and else two simulated
ones. docs/performance.md has the method.
"""

from functools import partial
from pathlib import Path

from harness import Bench, Row, Tables, cpu_figures, leading_json, profile, run, time_on_gpu

BATCH, QUEUES = 32, 4
FEW_COLUMNS = ["--columns", "event,id,status,fit,energy,time,chi2"]


def prepare_cases(bench: Bench) -> dict[str, Path]:
    """The digis of each case. Its conditions are in the same folder."""
    if bench.data:
        return {name: bench.data / "mahi" / name / "digis.csv.gz" for name in ("run3", "run2")}
    folder = bench.folder / "hcal"
    run([bench.programs / "hepcl", "simulate", "hcal", "--events", 2, "-o", folder])
    return {"simulated": folder / "digis.csv"}


def time_serial(bench: Bench, digis: Path) -> Row:
    output, resident = run([bench.programs / "hepcl-serial-mahi", digis, digis.parent], cores=1)
    return {**leading_json(output), "resident_mb": resident}


def cpu_row(bench: Bench, case: str, digis: Path) -> Row:
    arguments = ["mahi", digis, "--conditions", digis.parent, "--repeat", 30]
    serial = partial(time_serial, bench, digis)
    return {"case": case, **cpu_figures(bench, arguments, "serial C", serial)}


def gpu_rows(bench: Bench, case: str, digis: Path) -> tuple[Row, Row]:
    command = ["mahi", "--conditions", digis.parent]
    batches = [*[digis] * 128, "--batch", BATCH, "--queues", QUEUES, "--repeat", 30]
    single = time_on_gpu(bench, [*command, *FEW_COLUMNS, digis, "--repeat", 1000])
    whole = time_on_gpu(bench, [*command, digis, "--repeat", 1000])
    batched = time_on_gpu(bench, [*command, *FEW_COLUMNS, *batches])
    view_ms, stages = profile(bench, [["mahi", digis, digis.parent]])
    # The difference leaves out the conditions.
    added_bytes = batched["peak_device_bytes"] - single["peak_device_bytes"]
    added_digis = (BATCH * QUEUES - 1) * single["counts"]["rows"] / single["events"]
    totals = {
        "case": case,
        "us an event": 1000 * single["ms_per_event"],
        "all columns, us": 1000 * whole["ms_per_event"],
        "from a view, us": 1000 * view_ms,
        "events/s in batches": 1000 / batched["ms_per_event"],
        "device bytes a digi": added_bytes / added_digis,
        "conditions MB": single["conditions_cache"]["bytes"] / 1e6,
        "objects a warm job": single["objects_created_in_last_repeat"],
    }
    return totals, {"case": case, **stages}


def measure(bench: Bench) -> Tables:
    cases = prepare_cases(bench).items()
    tables: Tables = {}
    if cpu := bench.devices.get("cpu"):
        tables[cpu] = [cpu_row(bench, *case) for case in cases]
    if gpu := bench.devices.get("gpu"):
        totals, stages = zip(*(gpu_rows(bench, *case) for case in cases), strict=True)
        tables[gpu] = list(totals)
        tables[f"{gpu}, microseconds by command"] = list(stages)
    return tables
