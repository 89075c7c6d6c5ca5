"""Runs Acts' adaptive multi-vertex finder on a CSV file of tracks, and prints its CPU time as JSON.

It has the defaults of Acts' example, with the Gaussian seeder. Reading is not timed.
"""

import argparse
import csv
import itertools
import json
import tempfile
from pathlib import Path

import acts
import acts.examples as examples
import numpy as np
from acts_tracks import FIELD, PARAMETERS, QUIET, Clock


def in_acts_columns(track: dict[str, str]) -> dict[str, str]:
    """Acts' reader wants both triangles of the covariance, and a number for the track."""
    columns = {name: track[name] for name in PARAMETERS}
    columns |= {f"var_{name}": track[f"var_{name}"] for name in PARAMETERS}
    for first, second in itertools.combinations(PARAMETERS, 2):
        value = track[f"cov_{first}_{second}"]
        columns |= {f"cov_{first}{second}": value, f"cov_{second}{first}": value}
    return {"trackId": "0", **columns}


def write_events(tracks: Path, folder: Path) -> None:
    with tracks.open(newline="") as source:
        events = itertools.groupby(csv.DictReader(source), lambda track: track["event"])
        for place, (_, event) in enumerate(events):
            rows = [in_acts_columns(track) for track in event]
            with (folder / f"event{place:09}-tracks.csv").open("w", newline="") as file:
                writer = csv.DictWriter(file, rows[0], lineterminator="\n")
                writer.writeheader()
                writer.writerows(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", type=Path, help="as hepcl tracks writes them")
    tracks = parser.parse_args().tracks

    finder = examples.AdaptiveMultiVertexFinderAlgorithm(
        level=QUIET,
        inputTrackParameters="tracks",
        outputProtoVertices="groups",
        outputVertices="vertices",
        bField=acts.ConstantBField(acts.Vector3(0, 0, FIELD)),
        seedFinder=examples.VertexSeedFinder.GaussianSeeder,
    )
    before, after = Clock("reading"), Clock("finding")
    with tempfile.TemporaryDirectory() as folder:
        write_events(tracks, Path(folder))
        sequence = examples.Sequencer(
            numThreads=1, logLevel=QUIET, trackFpes=False, outputTimingFile=""
        )
        sequence.addReader(
            examples.CsvTrackParameterReader(
                level=QUIET,
                inputDir=folder,
                inputStem="tracks",
                outputTrackParameters="tracks",
                beamspot=[0, 0, 0],
            )
        )
        for algorithm in (before, finder, after):
            sequence.addAlgorithm(algorithm)
        sequence.run()
    print(json.dumps({"ms_per_event": 1000 * (np.mean(after.seconds) - np.mean(before.seconds))}))


if __name__ == "__main__":
    main()
