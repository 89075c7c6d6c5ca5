"""Stages for the sequencer of Acts' Python package, pyacts 47 or later."""

from typing import Any

import acts
import acts.examples
import numpy as np

from ._arrays import Array
from ._errors import ArgumentError
from ._runner import Runner
from ._table import Table
from ._volumes import Volumes

__all__ = ["Seeding", "TrackFinding"]

# Our columns, with the member of Acts' container, and our unit in Acts' own.
_COLUMNS = {
    "x": ("x", 1.0),
    "y": ("y", 1.0),
    "z": ("z", 1.0),
    "var_r": ("varianceR", 1.0),
    "var_z": ("varianceZ", 1.0),
    "t": ("time", acts.UnitConstants.ns),
    "var_t": ("varianceT", acts.UnitConstants.ns**2),
}
_TRACK_PARAMETERS = ("d0", "z0", "phi", "theta", "qop")


def _measurement_link(source_link: Any) -> Any:
    return acts.examples.IndexSourceLink.fromSourceLink(source_link)


def _hit_lists(found: Table) -> list[list[int]]:
    rows = zip(found["hits"].tolist(), found["hits_count"].tolist(), strict=True)
    return [hits[:count] for hits, count in rows]


class _Stage(acts.examples.IAlgorithm):  # type: ignore[misc]
    """Runs an algorithm or a chain on each event's space points."""

    def __init__(
        self, runner: Runner, points: str, volumes: Volumes | None, columns: tuple[str, ...]
    ) -> None:
        """`columns` are those of the results that the stage needs."""
        super().__init__(f"hepcl.{type(runner).__name__}", acts.logging.INFO)
        # It is compiled now, so that neither an error nor the compiler's time falls to an event.
        chain = runner._compiled()
        if len(chain.inputs) > 1:
            raise ArgumentError(
                f"a stage can give only space points, and not the input {list(chain.inputs)[1]}"
            )
        self._runner, self._volumes = runner, None if volumes is None else list(volumes)
        self._taken = chain.first_input.columns.keys()
        empty = runner.run({name: np.zeros(0, np.uint8) for name in self._taken})
        if lacking := [name for name in columns if name not in empty]:
            raise ArgumentError(f"the results of {runner!r} lack the column {lacking[0]}")
        self._given_by_default = empty.keys()
        self._points = acts.examples.ReadDataHandle(self, acts.SpacePointContainer, "SpacePoints")
        self._points.initialize(points)

    def _output(self, kind: Any, name: str) -> Any:
        handle = acts.examples.WriteDataHandle(self, kind, kind.__name__)
        handle.initialize(name)
        return handle

    def _hits_of(self, points: Any) -> dict[str, Array]:
        hits = {
            name: getattr(points, member) / np.float32(unit)
            for name, (member, unit) in _COLUMNS.items()
            if name in self._taken and hasattr(points, member)
        }
        # The bindings give the modules only point by point, which takes longer than the seeding.
        if self._volumes or "volume_id" in self._taken:
            links = (_measurement_link(next(point.sourceLinks)) for point in points)
            hits["geometry_id"] = np.fromiter(
                (link.geometryId().value for link in links), np.uint64
            )
        return hits

    def _run(self, context: Any, points: Any, columns: list[str]) -> Table:
        hits = {**self._hits_of(points), "event": context.eventNumber}
        return self._runner.run(hits, volumes=self._volumes, columns=columns)


class Seeding(_Stage):
    """Takes the place of a seeding algorithm of Acts. The sequencer may have several threads.

    Args:
        seeder: Either seeder, with its settings.
        inputSpacePoints: The name of the space points in the event's store.
        outputSeeds: The name to give the seeds there.
        volumes: Use only the points of these volumes or layers, as for `run`.
    """

    def __init__(
        self,
        seeder: Runner,
        *,
        inputSpacePoints: str = "spacepoints",
        outputSeeds: str = "seeds",
        volumes: Volumes | None = None,
    ) -> None:
        super().__init__(seeder, inputSpacePoints, volumes, ("quality",))
        self._seeds = self._output(acts.SeedContainer, outputSeeds)
        self._values = [name for name in ("quality", "vertex_z") if name in self._given_by_default]

    def execute(self, context: Any) -> Any:
        """The sequencer calls this for each event."""
        points = self._points(context.eventStore)
        found = self._run(context, points, ["hits", *self._values])
        origins = found["vertex_z"] if "vertex_z" in found else np.zeros_like(found["quality"])
        seeds = acts.SeedContainer()
        seeds.assignSpacePointContainer(points)
        for hits, quality, origin in zip(
            _hit_lists(found), found["quality"].tolist(), origins.tolist(), strict=True
        ):
            seed = seeds.createSeed()
            seed.assignSpacePointIndices(hits)
            seed.quality, seed.vertexZ = quality, origin
        self._seeds(context, seeds)
        return acts.examples.ProcessCode.SUCCESS


class TrackFinding(_Stage):
    """Takes the place of Acts' seeding, track finding and ambiguity resolution.

    A track has its parameters at the perigee, chi2, holes, and a state for each measurement. The
    bindings can set no covariance but the unit matrix, so refit the tracks before you use theirs.

    Args:
        finder: A Tracks, with its settings.
        trackingGeometry: Acts' geometry, which has the measurements' surfaces.
        inputSpacePoints: The name of the space points of all layers, and not only the seeding ones.
        outputTracks: The name to give the tracks.
        outputProtoTracks: The name to give their lists of measurements, which Acts' fitters take.
        volumes: Use only the points of these volumes or layers, as for `run`.
    """

    def __init__(
        self,
        finder: Runner,
        trackingGeometry: Any,
        *,
        inputSpacePoints: str = "spacepoints",
        outputTracks: str = "tracks",
        outputProtoTracks: str = "prototracks",
        volumes: Volumes | None = None,
    ) -> None:
        self._values = [*_TRACK_PARAMETERS, "chi2", "ndf", "holes"]
        super().__init__(finder, inputSpacePoints, volumes, ("hits", *self._values))
        self._tracks = self._output(acts.examples.ConstTrackContainer, outputTracks)
        self._lists = self._output(acts.examples.ProtoTrackContainer, outputProtoTracks)
        self._perigee = acts.Surface.createPerigee(acts.Vector3(0, 0, 0))
        surfaces = trackingGeometry.geoIdSurfaceMap().items()
        self._surfaces = {identifier.value: surface for identifier, surface in surfaces}

    def _add_states(self, track: Any, source_links: list[Any]) -> Any:
        """Returns the list of their measurements."""
        measurements = acts.examples.ProtoTrack()
        for source_link in source_links:
            link = _measurement_link(source_link)
            state = track.appendTrackState(acts.examples.TrackStatePropMask.None_)
            state.uncalibratedSourceLink = source_link
            state.referenceSurface = self._surfaces[link.geometryId().value]
            state.typeFlags.setIsMeasurement()
            measurements.append(link.index())
        track.nMeasurements = len(source_links)
        return measurements

    def execute(self, context: Any) -> Any:
        """The sequencer calls this for each event."""
        points = self._points(context.eventStore)
        found = self._run(context, points, ["hits", *self._values])
        tracks, lists = acts.examples.TrackContainer(), acts.examples.ProtoTrackContainer()
        for hits, *parameters, chi2, ndf, holes in zip(
            _hit_lists(found), *(found[name].tolist() for name in self._values), strict=True
        ):
            track = tracks.makeTrack()
            track.referenceSurface = self._perigee
            track.parameters = acts.BoundVector(*parameters, 0)
            track.covariance = acts.BoundMatrix.Identity()
            track.particleHypothesis = acts.ParticleHypothesis.pion
            track.chi2, track.nDoF, track.nHoles = chi2, ndf, holes
            source_links = [link for hit in hits for link in points[hit].sourceLinks]
            lists.append(self._add_states(track, source_links))
        self._tracks(context, tracks.makeConst())
        self._lists(context, lists)
        return acts.examples.ProcessCode.SUCCESS
