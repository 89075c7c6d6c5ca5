"""Tests that Python gives the same results as the command, from files and from memory."""

import gc
import json
import pickle
from pathlib import Path

import numpy as np
import pandas
import pytest
from support import DATA, as_csv, assert_same, command

import hepcl

FORWARD = {
    "layers": DATA / "gbts/forward-layers.csv",
    "connections": DATA / "gbts/forward-connections.txt",
    "clusterWidths": DATA / "gbts/forward-widths.txt",
}
CASES = {
    "pixel": ("triplet", "triplet/pixel.csv", "triplet/pixel.json", None),
    "strip": ("triplet", "triplet/strip.csv", "triplet/strip.json", None),
    "forward": ("gbts", "gbts/forward-hits.csv", "gbts/forward.json", FORWARD),
    "run3": ("mahi", "mahi/run3/digis.csv", None, DATA / "mahi/run3"),
    "run2": ("mahi", "mahi/run2/digis.csv", None, DATA / "mahi/run2"),
}


@pytest.mark.parametrize("case", CASES)
def test_files_have_the_bytes_of_the_command(case):
    name, path, config, conditions = CASES[case]
    path, config = DATA / path, config and DATA / config
    algorithm = getattr(hepcl, name.title())(config=config, conditions=conditions)
    options = f"--config {config}" if config else f"--conditions {conditions}"
    if conditions is FORWARD:
        options += " --layers {layers} --connections {connections} --lut {clusterWidths}"
    copy = pickle.loads(pickle.dumps(algorithm))
    for ending in ("csv", "h5"):
        command(f"{name} {path} {options.format(**FORWARD)} -o theirs.{ending} --stats stats.json")
        for result in (algorithm.run(path), copy.run(pandas.read_csv(path))):
            assert len(result) > 100
            hepcl.write(result, f"ours.{ending}")
            assert Path(f"ours.{ending}").read_bytes() == Path(f"theirs.{ending}").read_bytes()
            counts = json.loads(Path("stats.json").read_text())["counts"]
            assert result.counters.items() <= counts.items()


@pytest.mark.parametrize("options", [{"volumes": [8, 9]}, {"id_column": "hit_id"}])
@pytest.mark.parametrize("name, preset", [("triplet", "generic"), ("gbts", "trackml")])
def test_rows_keep_their_names(tracker, name, preset, options):
    hepcl.write(tracker.hits, "hits.h5")
    flag = "--volumes 8,9" if "volumes" in options else "--id-column hit_id"
    expected = command(f"{name} hits.h5 --preset {preset} {flag}")
    algorithm = getattr(hepcl, name.title())(preset)
    from_memory = algorithm.run(tracker.hits, **options)
    assert as_csv(from_memory) == expected
    assert_same(algorithm.run("hits.h5", **options), from_memory)


@pytest.mark.parametrize(
    "path",
    [
        "acts-csv/odd/event000000092-hits.csv.gz",
        "acts-csv/odd/event000000093-spacepoint.csv.gz",
        "atlas/event000000000-spacepoints_pixel.csv.gz",
    ],
)
def test_aliases_of_columns_work_in_memory_as_in_files(tracking, path):
    options = {} if "atlas" in path else {"volumes": [16, 17, 18]}
    loose = hepcl.Triplet(rMinMiddle=0, rMaxMiddle=500)
    expected = loose.run(tracking / path, **options)
    assert len(expected)
    frame = pandas.read_csv(tracking / path)
    assert np.array_equal(loose.run(frame, **options)["quality"], expected["quality"])


def test_batches_give_what_single_events_do(seeder):
    hits = hepcl.simulate.tracker(40, pileup=3).hits
    singly = [seeder.run(hits.event(place)) for place in range(40)]
    together = seeder.run(hits)
    assert_same(together, hepcl.concat(singly))
    assert together.counters == hepcl.concat(singly).counters
    assert_same(together.event(-1), singly[-1])


@pytest.mark.filterwarnings("ignore:no seed")
def test_results_outgrow_what_the_first_events_suggest(seeder):
    sparse, dense = (hepcl.simulate.tracker(pileup=pileup).hits for pileup in (0, 10))
    # Hits on one layer give no seeds.
    barren = hepcl.Table({name: dense[name][dense["layer_id"] == 2] for name in dense})
    events = [barren] * 300 + [sparse] * 10 + [dense] * 100
    singly = {id(event): seeder.run(event) for event in (barren, sparse, dense)}
    assert len(singly[id(barren)]) == 0 < len(singly[id(dense)])
    expected = hepcl.concat(singly[id(event)] for event in events)
    assert_same(seeder.run(hepcl.concat(events)), expected)


def test_pinned_memory_does_not_follow_the_events(tracker):
    context, event = hepcl.Context(memory_limit=2**41), tracker.hits.event(0)
    seeder = hepcl.Triplet("generic", device=context)
    kept = seeder.run(hepcl.concat([event] * 500))
    pinned = context.counts()["pinned_bytes"]
    assert len(seeder.run(hepcl.concat([event] * 2000))) == 4 * len(kept)
    assert 0 < context.counts()["pinned_bytes"] < 2 * pinned


def test_a_batch_that_does_not_fit_runs_event_by_event(seeder):
    hits = hepcl.concat([hepcl.simulate.tracker(pileup=5).hits] * 8)
    roomy = hepcl.Context(memory_limit=2**40)
    hepcl.Triplet("generic", device=roomy).run(hits.event(0))
    tight = hepcl.Context(memory_limit=roomy.counts()["peak_device_bytes"])
    assert_same(hepcl.Triplet("generic", device=tight).run(hits), seeder.run(hits))
    with pytest.raises(MemoryError, match="^event 0: "):
        hepcl.Triplet("generic", device=hepcl.Context(memory_limit=10_000)).run(hits)


def test_columns_can_be_chosen(tracker, seeder):
    seeds = seeder.run(tracker.hits, columns=["top", "phi"])
    assert seeds.keys() == ["event", "top", "phi"]
    assert np.array_equal(seeds["phi"], seeder.run(tracker.hits)["phi"])
    with pytest.raises(hepcl.ArgumentError, match="no column 'pt' in seeds, only .*bottom"):
        seeder.run(tracker.hits, columns=["pt"])


def test_a_column_outlives_its_table_and_its_algorithm(tracker):
    seeder = hepcl.Triplet("generic")
    column = seeder.run(tracker.hits.event(0))["quality"]
    expected = column.copy()
    for place in (1, 2):
        seeder.run(tracker.hits.event(place))
    del seeder
    gc.collect()
    assert np.array_equal(column, expected)


def test_no_events_give_the_usual_columns(tracker):
    gbts, frame = hepcl.Gbts("trackml"), tracker.hits.to_pandas()
    nothing, something = gbts.run(frame[:0]), gbts.run(frame)
    assert len(nothing.offsets) == 1
    assert_same(hepcl.concat([nothing, something]), something)
    assert as_csv(nothing) == "event,quality,hits,phi,theta,qop\n"
    assert nothing.to_pandas().empty and not len(nothing.to_arrow()) + len(nothing.to_awkward())


def test_simulation_and_score_agree_with_the_command(tracker, seeder):
    command("simulate tracker --events 3 --pileup 5 -o .")
    files = sorted(Path().glob("*-hits.csv"))
    assert as_csv(hepcl.read(files)) == as_csv(tracker.hits)
    for algorithm in (seeder, hepcl.Gbts("trackml")):
        seeds = algorithm.run(tracker.hits, volumes=[8])
        hepcl.write(seeds, "seeds.csv")
        theirs = json.loads(command("score seeds.csv *-hits.csv --volumes 8 --min-pt 0.7 --json"))
        inputs = [(seeds, *tracker), ("seeds.csv", files), (seeds.to_pandas(), files)]
        inputs += [(seeds.to_awkward(), *(table.to_awkward() for table in tracker))]
        for given in inputs:
            ours = hepcl.score(*given, volumes=[8], min_pt=0.7)
            assert (
                json.loads(
                    json.dumps(ours), parse_float=lambda digits: float(f"{float(digits):.6g}")
                )
                == theirs
            )
        assert theirs["found"] > 50

    command("simulate hcal --seed 4 -o hcal")
    hcal = hepcl.simulate.hcal(seed=4)
    rechits = hepcl.Mahi(conditions=hcal.conditions).run(hcal.digis)
    assert as_csv(rechits) == command("mahi hcal/digis.csv --conditions hcal")


def test_score_refuses_what_does_not_belong_together(tracker, seeder):
    seeds = seeder.run(tracker.hits)
    with pytest.raises(hepcl.InputError, match="the argument truth is needed"):
        hepcl.score(seeds, tracker.hits)
    with pytest.raises(hepcl.InputError, match="event 1 is not among the hits"):
        hepcl.score(seeds, *(table.event(0) for table in tracker))
    with pytest.raises(hepcl.InputError, match="need the same events"):
        hepcl.score(seeds, tracker.hits, tracker.truth.event(1), tracker.particles)
    with pytest.raises(hepcl.InputError, match="not among the hits"):
        hepcl.score(seeds, *tracker, volumes=[8])


def test_score_pairs_events_by_the_rules_of_the_command(tracker, seeder):
    seeds = seeder.run(tracker.hits)
    backwards = [hepcl.concat([table.event(i) for i in (2, 1, 0)]) for table in (seeds, *tracker)]
    expected = hepcl.score(seeds, *tracker)
    assert hepcl.score(backwards[0], tracker.hits, *backwards[2:]) == expected
    unnumbered = {name: seeds.event(0)[name] for name in ("bottom", "middle", "top")}
    with pytest.raises(hepcl.InputError, match="cannot tell event 1 from an earlier one"):
        hepcl.score(unnumbered, *tracker)
