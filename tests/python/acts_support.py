"""Stages that put events into Acts' sequencer and take results out, for the tests with pyacts."""

import json
from pathlib import Path

import acts
import acts.examples
import numpy as np

QUIET = acts.logging.FATAL
PIXELS, STRIPS = (7, 8, 9), (12, 13, 14, 16, 17, 18)
FIELD = acts.ConstantBField(acts.Vector3(0, 0, 2 * acts.UnitConstants.T))
# Acts 48 gives a middle up to maxSeedsPerSpM + 1 seeds, whatever maxSeedsPerSpMConf says.
KEYS = {
    "minPt": 0.5,
    "impactMax": 3,
    "deltaRMin": 1,
    "deltaRMax": 300,
    "rMax": 200,
    "maxSeedsPerSpMConf": 6,
}


def sequencer(events=1, threads=1, **options):
    return acts.examples.Sequencer(
        events=events, numThreads=threads, logLevel=QUIET, outputTimingFile="", **options
    )


class Collector(acts.examples.IAlgorithm):
    """Keeps what `convert` makes of one object of each event's store."""

    def __init__(self, sequence, kind, name, convert):
        super().__init__(f"collect {name}", QUIET)
        self.convert, self.events = convert, {}
        self.handle = acts.examples.ReadDataHandle(self, kind, name)
        self.handle.initialize(name)
        sequence.addAlgorithm(self)

    def execute(self, context):
        self.events[context.eventNumber] = self.convert(self.handle(context.eventStore))
        return acts.examples.ProcessCode.SUCCESS


def collect_seeds(sequence, name):
    def convert(seeds):
        return {(*seed.spacePointIndices, seed.quality, seed.vertexZ) for seed in seeds}

    return Collector(sequence, acts.SeedContainer, name, convert).events


def collect_tracks(sequence, name):
    """Each event gets a dict from a track's measurements to its five parameters."""

    def measurements_of(track):
        states = [state for state in track.trackStatesReversed if state.typeFlags.isMeasurement]
        unpack = acts.examples.IndexSourceLink.fromSourceLink
        return tuple(unpack(state.uncalibratedSourceLink).index() for state in states[::-1])

    def convert(tracks):
        parameters = np.array(tracks.parameters)[:, :5].tolist()
        return dict(zip(map(measurements_of, tracks), parameters, strict=True))

    return Collector(sequence, acts.examples.ConstTrackContainer, name, convert).events


class PointSource(acts.examples.IAlgorithm):
    """Gives every event these hits as its space points."""

    def __init__(self, hits):
        super().__init__("points", QUIET)
        self.hits = hits
        self.handle = acts.examples.WriteDataHandle(self, acts.SpacePointContainer, "points")
        self.handle.initialize("spacepoints")

    def execute(self, context):
        x, y, ns = self.hits["x"], self.hits["y"], np.float32(acts.UnitConstants.ns)
        members = {
            "x": x,
            "y": y,
            "z": self.hits["z"],
            "r": np.sqrt(x * x + y * y),
            "varianceR": self.hits["var_r"],
            "varianceZ": self.hits["var_z"],
            "time": self.hits["t"] * ns,
            "varianceT": self.hits["var_t"] * (ns * ns),
        }
        points = acts.SpacePointContainer(acts.SpacePointColumns.All)
        for values in zip(*(column.tolist() for column in members.values()), strict=True):
            point = points.createSpacePoint()
            for member, value in zip(members, values, strict=True):
                setattr(point, member, value)
        self.handle(context, points)
        return acts.examples.ProcessCode.SUCCESS


def add_simulation(sequence, geometry, particles):
    """Muons in Acts' generic detector, whose pixels measure time to 30 ps."""
    from acts.examples import simulation

    units, random = acts.UnitConstants, acts.examples.RandomNumbers(seed=1)
    simulation.addParticleGun(
        sequence,
        simulation.MomentumConfig(1 * units.GeV, 10 * units.GeV, transverse=True),
        simulation.EtaConfig(-2, 2, uniform=True),
        particleConfig=simulation.ParticleConfig(4, acts.PdgParticle.eMuon, randomizeCharge=True),
        multiplicity=particles // 4,
        vtxGen=acts.examples.GaussianVertexGenerator(
            stddev=acts.Vector4(0.01, 0.01, 50, 0.2 * units.ns), mean=acts.Vector4(0, 0, 0, 0)
        ),
        rnd=random,
        logLevel=QUIET,
    )
    simulation.addFatras(sequence, geometry, FIELD, random, logLevel=QUIET)

    def entry(volume, errors):
        smearing = [
            {"index": i, "stddev": s, "type": "Gauss", "mean": 0} for i, s in errors.items()
        ]
        return {"volume": volume, "value": {"smearing": smearing}}

    entries = [entry(volume, {0: 0.015, 1: 0.015, 5: 0.03 * units.ns}) for volume in PIXELS]
    entries += [entry(volume, {0: 0.025, 1: 0.35}) for volume in STRIPS]
    kind = {"format-version": 0, "value-identifier": "digitization-configuration"}
    Path("smearing.json").write_text(
        json.dumps({"acts-geometry-hierarchy-map": kind, "entries": entries})
    )
    simulation.addDigitization(
        sequence, geometry, FIELD, "smearing.json", rnd=random, logLevel=QUIET
    )


def add_space_points(sequence, geometry, volumes):
    sequence.addAlgorithm(
        acts.examples.SpacePointMaker(
            level=QUIET,
            trackingGeometry=geometry,
            inputMeasurements="measurement_subset",
            outputSpacePoints="spacepoints",
            geometrySelection=[acts.GeometryIdentifier(volume=volume) for volume in volumes],
        )
    )


def add_acts_seeder(sequence, output, keys, level=QUIET):
    sequence.addAlgorithm(
        acts.examples.GridTripletSeedingAlgorithm(
            level=level, inputSpacePoints="spacepoints", outputSeeds=output, **keys
        )
    )
