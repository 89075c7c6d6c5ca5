"""Tests that match agrees with score, that the user's bins count, and that scores add up."""

import copy
import json
import pickle

import dask.bag
import numpy as np
import pytest
from support import command, failure

import hepcl

BINS = {"pt_bins": [0.7, 1.2, 4], "eta_bins": np.linspace(-3, 2, 6)}


@pytest.fixture(scope="module")
def events():
    return hepcl.simulate.tracker(4, pileup=8, strips=True, k0s=3)


@pytest.fixture(scope="module", params=["seeds", "tracks"])
def found(request, events, seeder):
    """Seeds, or tracks of the particles' hits, of which some are cut short, mixed or repeated."""
    if request.param == "seeds":
        return seeder.run(events.hits, volumes=[7, 8, 9])
    random, tables = np.random.default_rng(3), []
    for place in range(4):
        rows = events.truth.event(place).to_pandas().groupby("particle_id").indices
        true = events.particles.event(place).to_pandas().query("nhits > 2")
        true = true.sample(frac=1.1, replace=True, random_state=place)
        lists = [rows[particle][: random.integers(3, 17)] for particle in true.particle_id]
        for row in range(1, len(lists), 9):
            lists[row] = np.r_[lists[row][:3], lists[row - 1][: row % 5]]
        pt = np.hypot(true.px, true.py)
        values = {
            "d0": 0 * pt,
            "z0": true.vz,
            "phi": np.arctan2(true.py, true.px),
            "theta": np.arctan2(pt, true.pz),
            "qop": true.q / np.hypot(pt, true.pz),
        }
        columns = {name: random.normal(values[name], 1e-4) for name in values}
        tables.append(columns | {"var_z0": 0 * pt.to_numpy() + 1e-8, "hits": lists, "event": place})
    return hepcl.concat(tables)


@pytest.mark.parametrize("options", [{}, {"min_pt": 0.6, "min_layers": 5}])
def test_the_verdicts_add_up_to_the_score(events, found, options):
    seeds, particles = hepcl.match(found, *events, **options)
    score = hepcl.score(found, *events, **options, **BINS)
    assert (seeds["fake"].sum(), seeds["duplicate"].sum()) == (score["fakes"], score["duplicates"])
    assert score["fakes"] and score["duplicates"] and 0 < score["found"] < score["particles"]
    assert list(particles["particle_id"]) == list(events.particles["particle_id"])
    counted = particles[particles["counted"]]
    assert (len(counted), counted["found"].sum()) == (score["particles"], score["found"])
    for name in ("pt", "eta"):
        for key, chosen in (("particles", counted), ("found", counted[counted["found"]])):
            expected = np.histogram(chosen[name], BINS[f"{name}_bins"])[0]
            assert [entry[key] for entry in score[f"by_{name}"]] == list(expected)


@pytest.mark.parametrize("offset", [np.int64(2**62), np.uint64(2**63)])
def test_particles_and_purities_are_those_of_the_hits(events, found, offset):
    hits, truth, particles = map(hepcl.Table, events)
    for table in (truth, particles):
        ids = table["particle_id"].astype(offset.dtype)
        table["particle_id"] = np.where(ids > 0, ids + offset, ids)
    seeds = hepcl.match(found, hits, truth, particles).seeds
    assert seeds["particle_id"].dtype == offset.dtype and "purity" not in found
    made_by = hepcl.hits_of(found, truth[["particle_id"]]).to_pandas()["particle_id"]
    for row, ids in enumerate(made_by):
        names, counts = np.unique(ids[ids > 0], return_counts=True)
        purity = counts.max(initial=0) / len(ids)
        is_true = purity > 0.5 if "d0" in found else purity >= 0.75
        assert (seeds["purity"][row], seeds["fake"][row]) == (purity, not is_true)
        none = np.array(-1).astype(offset.dtype)
        assert seeds["particle_id"][row] == (names[counts.argmax()] if is_true else none)


def test_files_and_hits_without_particles_give_the_same_matches(tracker, seeder):
    seeds = seeder.run(tracker.hits)
    expected = hepcl.match(seeds, *tracker)
    command("simulate tracker --events 3 --pileup 5 -o .")
    hepcl.write(seeds, "seeds.csv")
    of_files = hepcl.match("seeds.csv", [f"event00000000{i}-hits.csv" for i in range(3)])
    for name in ("particle_id", "found", "counted", "q"):
        assert list(of_files.particles[name]) == list(expected.particles[name])
    alone = hepcl.match(seeds.to_pandas(), tracker.hits, tracker.truth)
    assert alone.particles["found"].sum() == expected.particles["found"].sum()
    for other in (of_files, alone):
        for name in ("particle_id", "purity", "duplicate"):
            assert other.seeds[name].tolist() == expected.seeds[name].tolist()


def test_parts_add_up_to_the_whole_in_any_order(events, found):
    def score_of(part):
        return hepcl.score(found[part], events.hits[part], *events[1:], **BINS)

    whole = score_of(slice(None))
    a, b, c = (score_of(part) for part in (slice(1), slice(1, 3), slice(3, 4)))
    assert "d0" not in found or whole["resolutions"]["by_pt"][0]["z0"]["pull_width"] > 0
    for read in (dict, json.dumps, repr, copy.deepcopy, lambda score: score.copy()):
        assert read(a + b + c) == read(whole)
    assert sum([c, a, b]) == whole == pickle.loads(pickle.dumps(b + c)) + a != a + b
    assert dask.bag.from_sequence([a, b, c], 1).sum().compute(scheduler="sync") == whole


def test_scores_with_other_rules_are_not_added(tracker, seeder):
    seeds = seeder.run(tracker.hits)
    for name, value in {"min_pt": 2, "eta_bins": [0, 1]}.items():
        with pytest.raises(hepcl.ArgumentError, match=f"differ in {name}"):
            hepcl.score(seeds, *tracker) + hepcl.score(seeds, *tracker, **{name: value})


def test_the_command_takes_the_same_bins(events, found):
    for name, table in (*events._asdict().items(), ("found", found)):
        hepcl.write(table, f"all-{name}.h5")
    line = "score all-found.h5 all-hits.h5 --truth all-truth.h5 --particles all-particles.h5"
    printed = command(f"{line} --pt-bins 0.7,1.2,4 --eta-bins -3,-2,-1,0,1,2 --json")
    ours = hepcl.score(found, *events, **BINS)
    assert json.loads(printed) == json.loads(
        json.dumps(ours), parse_float=lambda text: float(f"{float(text):.6g}")
    )
    if "d0" in found:
        assert [entry["to"] for entry in ours["resolutions"]["by_abs_eta"]] == [1, 2, 3]
    assert "pT 0.7 to 1.2 GeV" in command(f"{line} --pt-bins 0.7,1.2")
    assert "edges that rise" in failure(f"{line} --pt-bins 2,1", 2)


@pytest.mark.parametrize("edges", [[1], [1, 1], [0, np.nan], range(300), 10])
def test_bad_edges_are_refused(tracker, seeder, edges):
    with pytest.raises(hepcl.ArgumentError, match="pt_bins takes"):
        hepcl.score(seeder.run(tracker.hits), *tracker, pt_bins=edges)
