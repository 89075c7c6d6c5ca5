"""Runs Acts' chain from hits to tracks, and prints each stage's CPU time as JSON.

The chain is grid triplet seeding in the pixels, the combinatorial Kalman filter (CKF), and greedy
ambiguity resolution. The hits must be of Acts' generic detector, in 2 T. Reading is not timed.
"""

import argparse
import csv
import gzip
import json
import time
from pathlib import Path
from typing import Any, NamedTuple

import acts
import acts.examples as examples
import numpy as np

QUIET = acts.logging.FATAL
SUCCESS = examples.ProcessCode.SUCCESS
UNITS = acts.UnitConstants
FIELD = 2 * UNITS.T
PIXEL_VOLUMES = (7, 8, 9)
PARAMETERS = ("d0", "z0", "phi", "theta", "qop")

Module = tuple[int, int, int]  # its volume, its layer and its number


class Chain(NamedTuple):
    """The seeder's keys that differ between the chains, and the cuts on tracks."""

    seeder_keys: dict[str, float]
    least_pt: float
    most_eta: float
    least_hits: int


SEEDER_KEYS = {
    "impactMax": 1,
    "deltaRMin": 8,
    "deltaRMax": 150,
    "rMax": 200,
    "zMin": -2000,
    "zMax": 2000,
    "collisionRegionMin": -200,
    "collisionRegionMax": 200,
    "rMinMiddle": 40,
    "rMaxMiddle": 140,
    "maxSeedsPerSpM": 1,
    "sigmaScattering": 3,
    "radLengthPerSeed": 0.05,
    "interactionPointCut": True,
}
WIDE_SEEDER_KEYS = {
    "minPt": 0.15,
    "cotThetaMax": 27.3,
    "radLengthPerSeed": 0.03,
    "impactMax": 0.6,
    "maxSeedsPerSpM": 3,
    "rMinMiddle": 35,
    "rMaxMiddle": 165,
}
CHAINS = {
    "tuned": Chain({"minPt": 0.45}, least_pt=0.45, most_eta=3.05, least_hits=7),
    "wide": Chain(WIDE_SEEDER_KEYS, least_pt=0.12, most_eta=4.1, least_hits=6),
}


def read_rows(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        return list(csv.DictReader(file))


def module_of(row: dict[str, str]) -> Module:
    return int(row["volume_id"]), int(row["layer_id"]), int(row["module_id"])


class HitReader(examples.IReader):
    """Gives Acts each file of hits as an event of measurements, with errors of pitch / sqrt(12)."""

    def __init__(self, files: list[Path], modules: Path, geometry: Any) -> None:
        super().__init__("HitReader", QUIET)
        self.files = files
        self.hit_count = 0  # of the present event
        self.modules = {module_of(row): row for row in read_rows(modules)}
        self.ids = {(id.volume, id.layer, id.sensitive): id for id in geometry.geoIdSurfaceMap()}
        self.measurements = examples.WriteDataHandle(self, examples.MeasurementContainer, "all")
        self.measurements.initialize("measurements")

    def availableEvents(self) -> tuple[int, int]:  # noqa: N802
        return 0, len(self.files)

    def read(self, context: Any) -> Any:
        measurements = examples.MeasurementContainer()
        hits = read_rows(self.files[context.eventNumber])
        for hit in hits:
            module = self.modules[module_of(hit)]
            offsets = {axis: float(hit[axis]) - float(module[f"c{axis}"]) for axis in "xyz"}
            local = [sum(offsets[a] * float(module[f"rot_{a}{b}"]) for a in "xyz") for b in "uv"]
            variances = [float(module[f"pitch_{axis}"]) ** 2 / 12 for axis in "uv"]
            measurements.emplaceMeasurement(self.ids[module_of(hit)], [0, 1], local, variances)
        self.hit_count = len(hits)
        self.measurements(context, measurements)
        return SUCCESS


class HitSelector(examples.IAlgorithm):
    """Selects all of the reader's measurements, since Acts' algorithms take only a selection."""

    def __init__(self, reader: HitReader) -> None:
        super().__init__("HitSelector", QUIET)
        self.reader = reader
        self.measurements = examples.ReadDataHandle(self, examples.MeasurementContainer, "all")
        self.measurements.initialize("measurements")
        self.selection = examples.WriteDataHandle(self, examples.MeasurementSubset, "selection")
        self.selection.initialize("hits")

    def execute(self, context: Any) -> Any:
        measurements = self.measurements(context.eventStore)
        rows = list(range(self.reader.hit_count))
        self.selection(context, examples.MeasurementSubset(measurements, rows))
        return SUCCESS


class Clock(examples.IAlgorithm):
    """Notes the CPU time of the process each time that the sequence comes by."""

    def __init__(self, name: str) -> None:
        super().__init__(f"Clock after {name}", QUIET)
        self.seconds: list[float] = []

    def execute(self, _context: Any) -> Any:
        self.seconds.append(time.process_time())
        return SUCCESS


def hit_rows_of(track: Any) -> list[int]:
    """The rows of a track's hits, from the inside out and without outliers."""
    return [
        examples.IndexSourceLink.fromSourceLink(state.uncalibratedSourceLink).index()
        for state in track.trackStatesReversed
        if state.typeFlags.isMeasurement and not state.typeFlags.isOutlier
    ][::-1]


class TrackCollector(examples.IAlgorithm):
    """Keeps the tracks as rows that `hepcl score` reads."""

    HEADER = ("event", *PARAMETERS, *(f"sigma_{name}" for name in PARAMETERS), "hits")

    def __init__(self, event_numbers: list[int]) -> None:
        super().__init__("TrackCollector", QUIET)
        self.event_numbers = event_numbers
        self.rows: list[list[Any]] = []
        self.tracks = examples.ReadDataHandle(self, examples.ConstTrackContainer, "tracks")
        self.tracks.initialize("tracks")

    def execute(self, context: Any) -> Any:
        tracks, event = self.tracks(context.eventStore), self.event_numbers[context.eventNumber]
        # Acts has time as a sixth parameter.
        values = np.array(tracks.parameters)[:, :5]
        errors = np.sqrt(np.array(tracks.covariance).reshape(-1, 6, 6).diagonal(0, 1, 2))[:, :5]
        for track, numbers in zip(tracks, np.hstack([values, errors]).tolist(), strict=True):
            self.rows.append([event, *numbers, " ".join(map(str, hit_rows_of(track)))])
        return SUCCESS


def track_finder(chain: Chain, geometry: Any, field: Any) -> Any:
    finding = examples.TrackFindingAlgorithm
    # These are the bins of eta, the cuts on chi2 for a hit and an outlier, and the branches.
    hit_cuts = [(acts.GeometryIdentifier(), ([], [15.0], [25.0], [1]))]
    track_cuts = acts.TrackSelector.Config(
        ptMin=chain.least_pt,
        absEtaMax=chain.most_eta,
        loc0Min=-4,
        loc0Max=4,
        minMeasurements=chain.least_hits,
        maxHoles=2,
        maxOutliers=2,
    )
    return finding(
        level=QUIET,
        inputMeasurements="hits",
        inputInitialTrackParameters="starts",
        inputSeeds="started",
        outputTracks="candidates",
        trackingGeometry=geometry,
        magneticField=field,
        twoWay=True,
        seedDeduplication=True,
        stayOnSeed=True,
        measurementSelectorCfg=acts.MeasurementSelector.Config(hit_cuts),
        trackSelectorCfg=track_cuts,
        findTracks=finding.makeTrackFinderFunction(geometry, field, QUIET),
        findTracksBrem=finding.makeBremTrackFinderFunction(geometry, field, QUIET),
    )


def stages_of(chain: Chain, geometry: Any) -> dict[str, Any]:
    field = acts.ConstantBField(acts.Vector3(0, 0, FIELD))
    pixels = [acts.GeometryIdentifier(volume=volume) for volume in PIXEL_VOLUMES]
    return {
        "space points": examples.SpacePointMaker(
            level=QUIET,
            trackingGeometry=geometry,
            inputMeasurements="hits",
            outputSpacePoints="points",
            geometrySelection=pixels,
        ),
        "seeding": examples.GridTripletSeedingAlgorithm(
            level=QUIET,
            inputSpacePoints="points",
            outputSeeds="seeds",
            bFieldInZ=FIELD,
            **SEEDER_KEYS | chain.seeder_keys,
        ),
        "estimate": examples.TrackParamsEstimationAlgorithm(
            level=QUIET,
            inputSeeds="seeds",
            outputTrackParameters="starts",
            outputSeeds="started",
            trackingGeometry=geometry,
            magneticField=field,
            initialSigmas=[1, 1, UNITS.degree, UNITS.degree, 0, UNITS.ns],
            initialSigmaQoverPt=0.1,
            initialSigmaPtRel=0.1,
            initialVarInflation=[1.0] * 6,
        ),
        "CKF": track_finder(chain, geometry, field),
        "ambiguity": examples.GreedyAmbiguityResolutionAlgorithm(
            level=QUIET,
            inputTracks="candidates",
            outputTracks="tracks",
            maximumSharedHits=3,
            maximumIterations=10**6,
            nMeasurementsMin=chain.least_hits,
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chain", choices=CHAINS)
    parser.add_argument("hits", type=Path, nargs="+", help="files named eventNNNNNNNNN-hits.csv")
    parser.add_argument("--modules", type=Path, required=True, help="as TrackML's detectors.csv")
    parser.add_argument("-o", dest="output", type=Path, required=True, help="CSV for the tracks")
    arguments = parser.parse_args()

    detector = examples.GenericDetector(logLevel=QUIET)
    geometry = detector.trackingGeometry()
    stages = stages_of(CHAINS[arguments.chain], geometry)
    clocks = [Clock(name) for name in ("reading", *stages)]
    reader = HitReader(arguments.hits, arguments.modules, geometry)
    numbers = [int(path.name.removeprefix("event").split("-")[0]) for path in arguments.hits]
    collector = TrackCollector(numbers)
    sequence = examples.Sequencer(
        numThreads=1, logLevel=QUIET, trackFpes=False, outputTimingFile=""
    )
    sequence.addReader(reader)
    for algorithm, clock in zip([HitSelector(reader), *stages.values()], clocks, strict=True):
        sequence.addAlgorithm(algorithm)
        sequence.addAlgorithm(clock)
    sequence.addAlgorithm(collector)
    sequence.run()

    with arguments.output.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([collector.HEADER, *collector.rows])
    spent = np.diff([1000 * np.mean(clock.seconds) for clock in clocks])
    print(
        json.dumps({"ms_per_event": spent.sum(), "stages": dict(zip(stages, spent, strict=True))})
    )


if __name__ == "__main__":
    main()
