"""Tests hits_of against joins that are done by hand, an event at a time."""

import awkward
import numpy as np
import pytest
from support import assert_same

import hepcl


def by_hand(seeds, hits, name, id_column=None):
    """The values of each seed's hits, as lists."""
    lists = []
    for place, number in enumerate(seeds.events["event"]):
        of_seeds = seeds.event(place)
        of_hits = hits.event(list(hits.events["event"]).index(number))
        values = dict(
            zip(
                of_hits[id_column] if id_column else range(len(of_hits)), of_hits[name], strict=True
            )
        )
        if "bottom" in seeds:
            named = zip(*(of_seeds[hit] for hit in ("bottom", "middle", "top")), strict=True)
        else:
            named = map(lambda row, count: row[:count], of_seeds["hits"], of_seeds["hits_count"])
        lists += [[values[hit] for hit in row] for row in named]
    return lists


def cells(table, name):
    return [list(cell) for cell in table.to_pandas()[name]]


@pytest.mark.parametrize("options", [{}, {"volumes": [8]}, {"volumes": [8], "id_column": "hit_id"}])
@pytest.mark.parametrize("algorithm", [hepcl.Triplet("generic"), hepcl.Gbts("trackml")], ids=repr)
def test_each_seed_gets_the_hits_of_its_event(tracker, algorithm, options):
    seeds = algorithm.run(tracker.hits, **options)
    expected = by_hand(seeds, tracker.hits, "z", options.get("id_column"))
    found = hepcl.hits_of(seeds, tracker.hits)
    assert len(expected) > 50 and cells(found, "z") == expected
    assert awkward.flatten(found.to_awkward().z).tolist() == expected
    assert list(found.offsets) == list(seeds.offsets)
    assert list(found["z"][:, 0]) == [values[0] for values in expected]
    assert list(np.isfinite(found["z"]).sum(axis=1)) == [len(values) for values in expected]
    flat = hepcl.hits_of(seeds, tracker.hits, ["z"], flat=True)
    assert flat.keys() == ["event", "result_row", "hit_place", "z", "hit_row"]
    assert list(flat["z"]) == [z for values in expected for z in values]
    np.testing.assert_array_equal(found["z"][flat["result_row"], flat["hit_place"]], flat["z"])
    np.testing.assert_array_equal(tracker.hits["z"][flat["hit_row"]], flat["z"])
    np.testing.assert_array_equal(seeds["event"][flat["result_row"]], flat["event"])


def test_any_form_of_seeds_and_hits_gives_the_same(tracker, seeder):
    seeds = seeder.run(tracker.hits)
    expected = hepcl.hits_of(seeds, tracker.hits, "x,z")
    frame = tracker.hits.to_pandas().assign(detector="pixels")
    jagged = awkward.Array(
        {name: tracker.hits.to_awkward()[name] for name in "xyz"} | {"lumi_weight": [1.0, 2.0, 3.0]}
    )
    for name in ("hits.csv", "hits.h5"):
        hepcl.write(tracker.hits, name)
    hepcl.write(seeds, "seeds.csv")
    for hits in (frame, jagged, tracker.hits.to_arrow(), "hits.csv", "hits.h5"):
        for given in (seeds.to_pandas(), seeds.to_awkward(), "seeds.csv"):
            assert_same(hepcl.hits_of(given, hits, "x,z"), expected)


def test_events_are_matched_by_number_and_selections_keep_their_hits(tracker, seeder):
    seeds = seeder.run(tracker.hits)
    some = seeds[(seeds["theta"] < 1) & (seeds["event"] != 1)].event([2, 1, 0])
    found = hepcl.hits_of(some, tracker.hits.event([1, 0, 2]))
    assert cells(found, "x") == by_hand(some, tracker.hits, "x")
    assert list(found.events["event"]) == [2, 1, 0]
    assert len(hepcl.hits_of(seeds[:0], tracker.hits)) == 0


def test_a_table_without_positions_is_joined_by_its_ids(tracker, seeder):
    seeds = seeder.run(tracker.hits, id_column="hit_id")
    truth = tracker.truth[["hit_id", "particle_id"]]
    found = hepcl.hits_of(seeds, truth)
    assert cells(found, "particle_id") == by_hand(seeds, truth, "particle_id", "hit_id")


@pytest.mark.parametrize("columns", [None, "bottom,middle,top"])
def test_other_hits_are_refused(tracker, seeder, columns):
    seeds = seeder.run(tracker.hits, columns=columns)
    frame = tracker.hits.to_pandas()
    shuffled = frame.sample(frac=1, random_state=1)
    one_shuffled = hepcl.concat([frame.query("event < 2"), shuffled.query("event == 2")])
    for hits, message in [
        (one_shuffled, "event 2: .* do not point along"),
        (hepcl.simulate.tracker(3, pileup=20, seed=9).hits, "do not point along"),
        (tracker.hits[tracker.hits["volume_id"] == 7], "names a hit that is not there"),
        (tracker.hits[:2], "event 2"),
    ]:
        with pytest.raises(hepcl.InputError, match=message):
            hepcl.hits_of(seeds, hits)


def test_a_forgotten_or_ambiguous_id_column_is_refused(tracker, seeder):
    hits = hepcl.Table(tracker.hits)
    hits["hit_id"] = np.concatenate([np.roll(np.arange(len(hits.event(i))), 7) for i in range(3)])
    seeds = seeder.run(hits, id_column="hit_id").to_pandas()
    with pytest.raises(hepcl.InputError, match="do not point along.*id_column"):
        hepcl.hits_of(seeds, hits)
    with pytest.raises(hepcl.InputError, match="two hits are named"):
        hepcl.hits_of(seeds, hits, id_column="layer_id")


def test_a_value_for_each_event_is_not_taken_for_a_column_of_one_events_hits(tracker, seeder):
    jagged = tracker.hits[:1].to_awkward()
    hits = awkward.Array({"weight": [0.5]} | {name: jagged[name] for name in "xyz"})
    seeds = seeder.run(hits)
    assert cells(hepcl.hits_of(seeds, hits), "z") == by_hand(seeds, tracker.hits, "z")
