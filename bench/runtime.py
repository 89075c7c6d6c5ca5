"""Times a job without rows beside a bare launch and read-back, on each device."""

import statistics

from harness import Bench, Tables, leading_json, run

REPEATS = 2000


def measure(bench: Bench) -> Tables:
    tables: Tables = {}
    for kind, name in bench.devices.items():
        command = [bench.programs / "hepcl-overhead", REPEATS]
        rounds = [leading_json(run(command, device=kind)[0]) for _ in range(bench.rounds)]
        medians = {key: statistics.median(each[key] for each in rounds) for key in rounds[0]}
        tables[f"{name}, microseconds"] = [medians]
    return tables
