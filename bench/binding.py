"""Times a run from Python beside the same job in C, on the device of $HEPCL_DEVICE.

The C side is one job of the same chain, on a view that was made beforehand. Python makes the array
of a result's column on its first use, so it is timed both without and with the use of one column.
Each job asks for the columns that it has in the other benchmarks, in Python and in C.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import hepcl
import mahi
from hepcl._arrays import view
from hepcl._native import c_text, ffi, lib, make, sized
from hepcl._runner import Runner

KEPT_RESULTS = 7


def output_columns(algorithm: Runner) -> list[str] | None:
    """None stands for the required ones. `event` is left out, since only a file has it."""
    if not isinstance(algorithm, hepcl.Mahi):
        return None
    return [name for name in mahi.COLUMNS[1].split(",") if name != "event"]


def microseconds(calls: list[Callable[[], object]], seconds: float) -> list[float]:
    """Returns each call's median time. The calls take turns, so that all meet the same noise."""
    times: list[list[float]] = [[] for _ in calls]
    for call in calls * 5:
        call()
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        for call_times, call in zip(times, calls, strict=True):
            start = time.perf_counter()
            call()
            call_times.append(time.perf_counter() - start)
    return [1e6 * statistics.median(call_times) for call_times in times]


def compare(algorithm: Runner, columns: dict[str, Any], seconds: float) -> list[float]:
    names = output_columns(algorithm)
    wanted = list(algorithm.run(columns, columns=names))[2]
    compiled = algorithm._compiled()
    chain, context = compiled.handle, compiled.context.handle
    queue = make("hepcl_queue", lib.hepcl_queue_release, lib.hepcl_queue_create, context)
    rows = view(columns, len(next(iter(columns.values()))))
    texts = [c_text(name) for name in names or ()]
    listed = ffi.new("char *[]", [*texts, ffi.NULL]) if names else ffi.NULL
    output = ffi.new("hepcl_output *", {"columns": listed})
    options = sized("hepcl_job_options", outputs=output, output_count=1)
    job, out = ffi.new("hepcl_chain_job **"), ffi.new("hepcl_table **")
    submit, result = lib.hepcl_chain_submit, lib.hepcl_chain_job_result
    arguments = (queue, chain, rows, options, job, ffi.NULL)

    def in_c() -> None:
        if submit(*arguments) or result(job[0], ffi.NULL, out, ffi.NULL):
            raise SystemExit("the job failed")
        lib.hepcl_chain_job_release(job[0])
        lib.hepcl_table_release(out[0])

    in_python = [
        lambda: algorithm.run(columns, columns=names),
        lambda: algorithm.run(columns, columns=names)[wanted],
    ]
    return microseconds([in_c, *in_python], seconds)


def events_a_second(algorithm: Runner, event: hepcl.Table, seconds: float) -> list[float]:
    """Returns the rates of `run`, of `run` with its results kept, and of `iterate`."""
    events = 100 if algorithm.context.describe().type == "gpu" else 4
    many, names = hepcl.concat([event] * events), output_columns(algorithm)
    calls = [
        lambda: algorithm.run(many, columns=names),
        lambda: sum(map(len, algorithm.iterate(many, columns=names))),
    ]
    dropping, iterating = (microseconds([call], seconds)[0] for call in calls)
    # The memory of dropped results serves the next run, so a caller who keeps them is slower.
    kept, times = [], []
    for _ in range(KEPT_RESULTS):
        start = time.perf_counter()
        kept.append(algorithm.run(many, columns=names))
        times.append(1e6 * (time.perf_counter() - start))
    return [1e6 * events / taken for taken in (dropping, statistics.median(times), iterating)]


def tracks_job() -> tuple[Runner, dict[str, Any]]:
    """The tables are learnt from another event of the same detector."""
    training, timed = (hepcl.simulate.tracker(strips=True, seed=seed) for seed in (2, 1))
    with tempfile.TemporaryDirectory() as folder:
        hepcl.train_tracks(*training[:3], volumes=[7, 8, 9], field=2, output=folder)
        finder = hepcl.Tracks(conditions=folder)
    declared = finder._compiled().first_input.columns
    return finder, {
        name: timed.hits[name].astype(column.dtype)
        for name, column in declared.items()
        if column.is_required
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2, help="for each figure")
    seconds = parser.parse_args().seconds
    simulated, hcal = hepcl.simulate.tracker().hits, hepcl.simulate.hcal()
    points = {name: simulated[name] for name in "xyz"}
    layers = {name: simulated[name].astype(np.uint16) for name in ("volume_id", "layer_id")}
    digis = {name: hcal.digis[name] for name in ("id", "capid", "soi", "adc")}
    jobs: dict[str, tuple[Runner, dict[str, Any]]] = {
        "Triplet traccc": (hepcl.Triplet("traccc"), points),
        "GBTS": (hepcl.Gbts("trackml"), points | layers),
        "MAHI": (hepcl.Mahi(conditions=hcal.conditions), digis),
        "Tracks full": tracks_job(),
    }
    print(f"\nPython on {hepcl.Context().describe().name}, microseconds")
    print(f"{'job':16}   rows         C  Python, more  with a column  events/s: run  kept  iterate")
    for name, (algorithm, columns) in jobs.items():
        for event in ({column: columns[column][:0] for column in columns}, columns):
            table = hepcl.Table(event)
            c, call, used = compare(algorithm, event, seconds)
            rates = events_a_second(algorithm, table, seconds) if len(table) else []
            rate = "{:15.0f}{:6.0f}{:9.0f}".format(*rates) if rates else ""
            print(f"{name:16}{len(table):7}{c:10.1f}{call - c:14.1f}{used - c:15.1f}{rate}")


if __name__ == "__main__":
    main()
