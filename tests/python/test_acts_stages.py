"""hepcl.acts in the sequencer of the real pyacts, on events that Acts simulates."""

import subprocess
import sys

import acts
import acts.examples
import numpy as np
import pytest
from acts_support import (
    FIELD,
    KEYS,
    PIXELS,
    QUIET,
    STRIPS,
    Collector,
    add_acts_seeder,
    add_simulation,
    add_space_points,
    collect_seeds,
    collect_tracks,
    sequencer,
)
from support import DATA

import hepcl

EVENTS, PARTICLES = 3, 60


@pytest.fixture(scope="module")
def geometry():
    detector = acts.examples.GenericDetector(logLevel=QUIET)
    yield detector.trackingGeometry()


def simulation(geometry, volumes):
    sequence = sequencer(EVENTS, threads=2)
    add_simulation(sequence, geometry, PARTICLES)
    add_space_points(sequence, geometry, volumes)
    return sequence


def follow_with_acts(sequence, geometry, seeds):
    """Adds Acts' own steps from the seeds to the final tracks, and collects those."""
    examples, units = acts.examples, acts.UnitConstants
    finding = examples.TrackFindingAlgorithm
    shared = {"level": QUIET, "trackingGeometry": geometry, "magneticField": FIELD}
    for algorithm in (
        examples.TrackParamsEstimationAlgorithm(
            inputSeeds=seeds,
            outputTrackParameters=f"{seeds} starts",
            initialSigmas=[1, 1, units.degree, units.degree, 0.1, units.ns],
            **shared,
        ),
        finding(
            inputMeasurements="measurement_subset",
            inputInitialTrackParameters=f"{seeds} starts",
            outputTracks=f"{seeds} candidates",
            measurementSelectorCfg=acts.MeasurementSelector.Config(
                [(acts.GeometryIdentifier(), ([], [15.0], [25.0], [1]))]
            ),
            findTracks=finding.makeTrackFinderFunction(geometry, FIELD, QUIET),
            findTracksBrem=finding.makeBremTrackFinderFunction(geometry, FIELD, QUIET),
            **shared,
        ),
        examples.GreedyAmbiguityResolutionAlgorithm(
            level=QUIET,
            inputTracks=f"{seeds} candidates",
            outputTracks=f"{seeds} tracks",
            nMeasurementsMin=7,
        ),
    ):
        sequence.addAlgorithm(algorithm)
    return collect_tracks(sequence, f"{seeds} tracks")


def share_in_common(ours, theirs):
    common = sum(len(ours[event].keys() & theirs[event].keys()) for event in theirs)
    return common / sum(map(len, theirs.values()))


@pytest.mark.parametrize("more", [{}, {"useTimeDoubletCut": True, "useTimeTripletCut": True}])
def test_the_triplet_seeder_gives_acts_seeds_and_final_tracks(geometry, more):
    sequence = simulation(geometry, PIXELS)
    add_acts_seeder(sequence, "theirs", KEYS | more)
    sequence.addAlgorithm(hepcl.acts.Seeding(hepcl.Triplet(**KEYS | more), outputSeeds="ours"))
    seeds = [collect_seeds(sequence, name) for name in ("ours", "theirs")]
    tracks = [follow_with_acts(sequence, geometry, name) for name in ("ours", "theirs")]
    sequence.run()
    for event in range(EVENTS):
        ours, theirs = (np.array(sorted(found[event])) for found in seeds)
        assert (ours[:, :3] == theirs[:, :3]).all()
        # Acts' space points have a radius from double precision, whose last bit may differ.
        np.testing.assert_allclose(ours[:, 3:], theirs[:, 3:], atol=1e-3)
    assert tracks[0] == tracks[1]
    assert sum(map(len, tracks[0].values())) > 0.9 * EVENTS * PARTICLES


def test_acts_follows_the_longer_seeds_of_gbts(geometry):
    sequence = simulation(geometry, PIXELS)
    add_acts_seeder(sequence, "theirs", KEYS)
    sequence.addAlgorithm(hepcl.acts.Seeding(hepcl.Gbts("trackml")))
    seeds = collect_seeds(sequence, "seeds")
    ours, theirs = (follow_with_acts(sequence, geometry, name) for name in ("seeds", "theirs"))
    sequence.run()
    assert min(len(seed[:-2]) for seed in seeds[0]) >= 4
    assert share_in_common(ours, theirs) > 0.85


def test_volumes_choose_among_the_space_points(geometry):
    def layers_in(points):
        unpack = acts.examples.IndexSourceLink.fromSourceLink
        identifiers = [unpack(next(point.sourceLinks)).geometryId() for point in points]
        return [(identifier.volume, identifier.layer) for identifier in identifiers]

    sequence, chosen = simulation(geometry, PIXELS), [(8, 2), (8, 6), (8, 8)]
    sequence.addAlgorithm(hepcl.acts.Seeding(hepcl.Triplet(**KEYS), volumes=chosen))
    layers = Collector(sequence, acts.SpacePointContainer, "spacepoints", layers_in).events
    seeds = collect_seeds(sequence, "seeds")
    sequence.run()
    assert {layers[0][point] for seed in seeds[0] for point in seed[:3]} == set(chosen)


def test_acts_fitter_confirms_our_tracks(geometry):
    sequence, examples = simulation(geometry, PIXELS + STRIPS), acts.examples
    tables = {"trackLayers": DATA / "follow/tables/trackLayers.csv"}
    sequence.addAlgorithm(hepcl.acts.TrackFinding(hepcl.Tracks(conditions=tables), geometry))
    sequence.addAlgorithm(
        examples.TracksToParameters(
            level=QUIET, inputTracks="tracks", outputTrackParameters="start"
        )
    )
    kalman = examples.makeKalmanFitterFunction(
        geometry, FIELD, True, True, 0, 100, examples.FreeToBoundCorrection(False), np.inf, False,
        QUIET,
    )  # fmt: skip
    sequence.addAlgorithm(
        examples.TrackFittingAlgorithm(
            level=QUIET,
            inputMeasurements="measurements",
            inputProtoTracks="prototracks",
            inputInitialTrackParameters="start",
            outputTracks="refitted",
            fit=kalman,
            calibrator=examples.makePassThroughCalibrator(),
            referenceSurface=acts.Surface.createPerigee(acts.Vector3(0, 0, 0)),
        )
    )
    ours, refitted = (collect_tracks(sequence, name) for name in ("tracks", "refitted"))
    sequence.run()
    assert sum(map(len, ours.values())) > 0.95 * EVENTS * PARTICLES
    assert share_in_common(refitted, ours) > 0.9
    differences = [
        np.subtract(ours[event][hits], parameters)
        for event in ours
        for hits, parameters in refitted[event].items()
        if hits in ours[event]
    ]
    assert (np.median(np.abs(differences), axis=0) < [0.02, 0.02, 5e-4, 5e-4, 2e-3]).all()


def test_what_a_stage_cannot_run_is_refused_at_once(geometry):
    with pytest.raises(hepcl.ArgumentError, match="not the input vertices"):
        hepcl.acts.Seeding(hepcl.Triplet(inputVertices=True))
    with pytest.raises(hepcl.ArgumentError, match="lack the column"):
        hepcl.acts.TrackFinding(hepcl.Triplet(), geometry)


def test_acts_is_imported_only_when_it_is_used():
    check = "import sys, hepcl; assert 'acts' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
