"""Rates seeds and tracks against truth, with the code of `hepcl score`."""

from collections.abc import Iterable
from typing import Any

from ._candidates import hit_lists, seeded_events
from ._errors import ArgumentError
from ._score_sheet import ScoreSheet, rules_of
from ._score_sums import Score, score_of
from ._selection import Rename, Selection
from ._truth import HITS, true_events
from ._vertex_score import score_vertices
from ._volumes import Volumes, volumes_of


def score(
    seeds: Any,
    hits: Any,
    truth: Any = None,
    particles: Any = None,
    *,
    volumes: Volumes | None = None,
    id_column: str | None = None,
    min_pt: float | None = None,
    max_vertex_r: float | None = None,
    min_layers: int | None = None,
    field: float | None = None,
    beam: tuple[float, float] | None = None,
    event_column: str | None = None,
    rename: Rename | None = None,
    units: str | None = None,
    pt_bins: Iterable[float] | None = None,
    eta_bins: Iterable[float] | None = None,
    links: Any = None,
    tracks: Any = None,
) -> Score:
    """Efficiency, fakes and duplicates, in total and by pT and eta, as `hepcl score --json`.

    Tracks also get their scores, resolutions and pulls. With `links`, it rates vertices.

    Args:
        seeds: Seeds or tracks, ours or another program's.
        hits: What the seeder had. Each of the first four arguments may be in memory or files.
        truth: hit_id and particle_id. Default: the hits' own, or the file beside them.
        particles: particle_id, vx, vy, vz, px, py and pz. Default: the file beside the hits.
        volumes: As the seeder had.
        id_column: As the seeder had. Default: the one that the seeds record.
        min_pt: Count only particles above this, in GeV. Default: 1, for tracks 0.
        max_vertex_r: Count only those that start this near the beam, in mm. Default: 1.
        min_layers: Count only those with hits on so many layers. Default: 3, for tracks 7 hits.
        field: In tesla. Default: as the seeds record, else 2; for tracks, as the truth shows.
        beam: Its x and y in mm. Default: where most of an event's particles start.
        event_column: As the seeder had.
        rename: As in `Algorithm.run`, for hits, truth and particles. Default: as the seeds record.
        units: Those of the lengths in the same three. It must be given if the seeder had one.
        pt_bins: The edges of the bins in GeV, which may end in inf. What lies outside them counts
            only in the totals.
        eta_bins: The same for eta.
        links: Each track's vertex. `seeds` are then the vertices.
        tracks: Those that the vertices were found among. Without them, `hits` must be tracks with
            true_vertex and primary, and `truth` the collisions with vertex, x, y and z.
    """
    selection = Selection(volumes_of(volumes), id_column, 0, event_column).mapped(rename, units)
    if links is not None:
        if any(cut is not None for cut in (field, min_pt, min_layers, pt_bins, eta_bins)):
            raise ArgumentError("field, min_pt, min_layers and bins are not for vertices")
        sources = (hits, truth, particles)
        return score_vertices(seeds, links, tracks, sources, selection, max_vertex_r, beam)
    if tracks is not None:
        raise ArgumentError("tracks is for vertices, which need links too")
    lists = hit_lists(seeds, event_column)
    rules = rules_of(lists, min_pt, max_vertex_r, min_layers, pt_bins, eta_bins)
    sheet = ScoreSheet(rules, beam, field, lists.attributes.get("settings"))
    seeded = seeded_events(lists)
    selection = selection.as_in_run(lists.attributes)
    events = true_events(hits, truth, particles, selection, HITS, sheet.particles_spec)
    for place, event in enumerate(events):
        sheet.add(*event, seeded.take(event[0], place))
    seeded.check_all_taken()
    return score_of(sheet.finish(), sheet.tally())
