"""Defines the benchmark's jobs for the whole chain, and sets its tracks beside those of Acts."""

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
    leading_json,
    run,
    time_hepcl,
    typical,
)

# For each choice of passes, the chain of Acts that comes nearest to it.
PEERS = {"full": "wide", "fast": "tuned"}
ACTS_SCRIPT = Path(__file__).resolve().parent / "peers/acts_tracks.py"
MODULES = "tracks/detectors.csv.gz"
SIMULATED_DETECTOR = ["tracker", "--strips"]
OPERATIONS = {
    "nodes": 40,  # this and the next five are the seeders'
    "edges": 60,
    "links": 150,
    "partners": 10,
    "top_doublets": 25,
    "bottom_doublets": 35,
    "steps": 250,  # a move of the state and its covariance to a layer
    "track_hits": 400,  # a test and an update, outwards and inwards
}
FASTRACK = {"chain": "FASTrack, not measured here", "events": "TrackML", "ms": "900 to 1500"}

# Acts takes many seconds an event, so the table of quality uses the runs that have been timed.
acts_runs: dict[str, list[Row]] = {chain: [] for chain in PEERS.values()}


def train(bench: Bench, hits: Path, tables: Path, options: list[Any]) -> None:
    command = ["train-tracks", hits, "--volumes", "7,8,9", "--field", 2, *options, "-o", tables]
    run([bench.programs / "hepcl", *command])


def simulate(bench: Bench, name: str, options: list[Any]) -> list[Path]:
    folder = bench.folder / name
    if not folder.exists():
        run([bench.programs / "hepcl", "simulate", *SIMULATED_DETECTOR, *options, "-o", folder])
    return sorted(folder.glob("*-hits.csv"))


def simulated_tables(bench: Bench) -> Path:
    tables = bench.folder / "simulated-tables"
    if not tables.exists():
        train(bench, simulate(bench, "tracks-training", ["--seed", 2])[0], tables, [])
    return tables


def timed_events(bench: Bench) -> list[Path]:
    """Returns the files of hits of two events that no table was trained on, beside their truth."""
    if bench.data:
        return [bench.data / f"tracks/ttbar/event00000000{k}-hits.csv.gz" for k in (1, 2)]
    return simulate(bench, "tracks", ["--events", 2])


def timed_tables(bench: Bench) -> Path:
    if not bench.data:
        return simulated_tables(bench)
    tables, hits = bench.folder / "ttbar-tables", "tracks/ttbar/event000000000-hits.csv.gz"
    train(bench, bench.data / hits, tables, ["--modules", bench.data / MODULES, "--beam-pipe", 19])
    return tables


def time_acts(bench: Bench, chain: str) -> Row:
    assert bench.data
    options = ["--modules", bench.data / MODULES, "-o", bench.folder / f"acts-{chain}.csv"]
    ran = run([bench.pyacts, ACTS_SCRIPT, chain, *timed_events(bench), *options], CORES[:1])
    acts_runs[chain].append({**leading_json(ran.output), "resident_mb": ran.resident_mb})
    return acts_runs[chain][-1]


def jobs(bench: Bench) -> list[Job]:
    tables = timed_tables(bench)
    # The other algorithms are timed on plain CSV too.
    inputs = [bench.folder / f"tracks-{number}.csv" for number in (0, 1)]
    for source, plain in zip(timed_events(bench), inputs, strict=True):
        run([bench.programs / "hepcl", "convert", source, "-o", plain])

    def job(passes: str) -> Job:
        command = ["tracks", "--passes", passes, "--conditions"]
        has_peer = bench.pyacts and bench.data
        return Job(
            name=f"tracks {passes}",
            command=[*command, tables],
            inputs=inputs,
            cpu_repeats=3,
            operations=OPERATIONS,
            time_peer=partial(time_acts, bench, PEERS[passes]) if has_peer else None,
            growth=Growth(
                SIMULATED_DETECTOR,
                lambda _: [*command, simulated_tables(bench)],
                work=["rows", "edges", "top_doublets", "bottom_doublets", "steps"],
                pile_ups=(20, 200, 1000),
                event_counts=(10, 100, 1000),
            ),
        )

    return [job(passes) for passes in PEERS]


def quality_of(bench: Bench, tracks: Path, events: list[Path]) -> Row:
    ran = run([bench.programs / "hepcl", "score", tracks, *events, "--json"])
    # Warnings may come before the JSON.
    score = leading_json(ran.output[ran.output.index("{") :])
    rates = {name: score["by_class"][name]["efficiency"] for name in "ABC"}
    rates |= {"fakes": score["fake_rate"], "duplicates": score["duplicate_rate"]}
    return {
        "tracks": score["tracks"] // score["events"],
        **{f"{name}, %": 100 * rate for name, rate in rates.items()},
        "event score": score["event_score"],
    }


def our_row(bench: Bench, command: list[Any], events: list[Path], scored: list[Path]) -> Row:
    timed = [*command, *events, *ONE_AT_A_TIME, "--repeat", 3]
    stats = typical([time_hepcl(bench, timed, CORES[:1]) for _ in range(bench.rounds)])
    tracks = bench.folder / "tracks.h5"
    run([bench.programs / "hepcl", *command, *scored, "-o", tracks])
    return {"ms": stats["ms_per_event"], **quality_of(bench, tracks, scored)}


def acts_row(bench: Bench, chain: str) -> Row:
    stats = typical(acts_runs[chain] or [time_acts(bench, chain)])
    tracks = bench.folder / f"acts-{chain}.csv"
    return {"ms": stats["ms_per_event"], **quality_of(bench, tracks, timed_events(bench))}


def measure(bench: Bench, jobs: list[Job]) -> Tables:
    """Gives each chain's time on one core, beside what it finds in that time."""
    jobs = [job for job in jobs if job.command[0] == "tracks"]
    if not jobs or "cpu" not in bench.devices:
        return {}
    name, events = "ttbar" if bench.data else "simulated", timed_events(bench)
    rows = [
        {"chain": job.name, "events": name, **our_row(bench, job.command, events, events)}
        for job in jobs
    ]
    if bench.data and bench.pyacts:
        rows += [
            {"chain": f"Acts {chain}", "events": name, **acts_row(bench, chain)}
            for chain in PEERS.values()
        ]
    if bench.data:
        # FASTrack's time is for both. The first trained the preset, so it is not scored.
        events = [bench.data / f"tracking/trackml/event00002100{k}-hits.csv.gz" for k in (0, 1)]
        command = ["tracks", "--preset", "trackml"]
        rows.append(
            {
                "chain": "tracks full",
                "events": "TrackML",
                **our_row(bench, command, events, events[1:]),
            }
        )
    return {"tracks on one core, and their quality": [*rows, FASTRACK]}
