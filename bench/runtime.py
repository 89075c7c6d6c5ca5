"""Times a job without rows beside a bare launch and read-back, on each device."""

import statistics

from harness import Bench, Job, Tables, leading_json, run

REPEATS = 2000


def measure(bench: Bench, _: list[Job]) -> Tables:
    tables: Tables = {}
    for kind in bench.devices:
        command = [bench.programs / "hepcl-overhead", REPEATS]
        rounds = [leading_json(run(command, device=kind).output) for _round in range(bench.rounds)]
        medians = {key: statistics.median(figures[key] for figures in rounds) for key in rounds[0]}
        tables[f"{kind.upper()}, runtime, microseconds"] = [medians]
    return tables
