"""Tests `iterate`, the further outputs of an algorithm, and chains of the library's algorithms."""

import gc
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import DATA, as_csv, assert_same, command, digis_by_run

import hepcl


@pytest.fixture(scope="module")
def many_events(tracker):
    """Enough rows for several batches on any CPU."""
    return hepcl.concat(
        {**tracker.hits.event(number % 3), "event": number + 10} for number in range(40)
    )


@pytest.mark.parametrize("source", ["memory", "hits.csv", "hits.h5"])
def test_iterate_gives_the_events_of_run(seeder, many_events, source):
    data = many_events
    if source != "memory":
        hepcl.write(many_events, data := source)
    parts, whole = (
        list(seeder.iterate(data, id_column="hit_id")),
        seeder.run(data, id_column="hit_id"),
    )
    assert len(parts) > 2
    joined = hepcl.concat(parts)
    assert_same(joined, whole)
    assert list(joined.events["event"]) == list(range(10, 50))
    assert joined.counters == whole.counters and joined.attributes == whole.attributes


@pytest.fixture(scope="module")
def many_digis():
    """A fitter and events whose gathered columns are large enough to be kept for reuse."""
    hcal = hepcl.simulate.hcal(6)
    return hepcl.Mahi(conditions=hcal.conditions), hcal.digis


def test_dropped_results_give_their_memory_to_the_next_and_kept_ones_do_not(many_digis):
    fitter, digis = many_digis
    backwards = digis.event(slice(None, None, -1))
    expected = hepcl.concat(fitter.iterate(backwards))
    first = fitter.run(digis)
    energies, copied = first["energy"], first["energy"].copy()
    del first
    second = fitter.run(backwards)
    np.testing.assert_array_equal(energies, copied)
    assert_same(second, expected)
    names = ("id", "energy", "time", "chi2")
    addresses = {second[name].ctypes.data for name in names}
    del second
    gc.collect()
    # Had the memory been freed, these arrays would take it.
    rivals = [np.empty(size, np.uint8) for size in range(400_000, 1_000_000, 10_000)]
    assert addresses.isdisjoint(rival.ctypes.data for rival in rivals)
    third = fitter.run(backwards)
    assert addresses & {third[name].ctypes.data for name in third.keys()[1:]}
    assert_same(third, expected)


def test_a_run_may_give_far_more_rows_than_its_first_events_promise(many_digis):
    fitter, digis = many_digis
    uneven = hepcl.concat([digis.event(0)[np.arange(15840) < 70]] * 256 + [digis])
    assert_same(fitter.run(uneven), hepcl.concat(fitter.iterate(uneven)))


def test_wide_columns_may_be_members_of_structs_or_transposed(many_digis):
    fitter, digis = many_digis
    event = {name: digis.event(0)[name] for name in ("id", "capid", "soi", "adc")}
    members = [(name, values.dtype, values.shape[1:]) for name, values in event.items()]
    structs = np.zeros(len(event["id"]), members)
    for name, values in event.items():
        structs[name] = values
    expected = fitter.run(event)
    assert_same(fitter.run(structs), expected)
    assert_same(fitter.run({**event, "adc": np.asfortranarray(event["adc"])}), expected)


def test_iterate_needs_no_more_memory_for_more_events(many_events):
    hepcl.write(many_events, "hits.h5")
    script = """if True:
        import hepcl, resource
        seeder = hepcl.Gbts("trackml")
        for files in (5, 5, 60):
            rows = sum(len(seeds["hits"]) for seeds in seeder.iterate(["hits.h5"] * files))
            print(rows // files, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"""
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    (rows, few_kib), (same_rows, many_kib) = (map(int, line.split()) for line in lines[1:])
    assert rows == same_rows > 1000
    # The 2,400 events have 70 MB of coordinates alone.
    assert many_kib - few_kib < 15_000


def test_an_iteration_may_be_dropped_or_interleaved(seeder, many_events):
    hepcl.write(many_events, "hits.csv")
    expected = seeder.run("hits.csv")
    threads = len(os.listdir("/proc/self/task"))
    first, second = seeder.iterate("hits.csv"), seeder.iterate("hits.csv")
    kept = next(first)
    assert_same(seeder.run("hits.csv"), expected)
    assert_same(hepcl.concat(second), expected)
    del first
    gc.collect()
    assert len(os.listdir("/proc/self/task")) <= threads
    np.testing.assert_array_equal(kept["top"], expected["top"][: len(kept)])


def test_an_error_comes_after_the_events_before_it(seeder, many_events):
    hepcl.write(many_events, "good.csv")
    Path("bad.csv").write_text("x,y,z\n1,2,three\n")
    events = 0
    with pytest.raises(hepcl.InputError, match="bad.csv:2"):
        for seeds in seeder.iterate(["good.csv", "bad.csv"]):
            events += len(seeds.events["event"])
    assert events == 40
    assert len(seeder.run("good.csv")) > 0


def test_each_part_records_its_own_conditions():
    base = DATA / "mahi/run3"
    response = hepcl.Mahi(conditions=base).record("respCorrs")
    response["respCorr"] *= 2
    fitter = hepcl.Mahi(conditions={0: base, 7: {"respCorrs": response}})
    digis = digis_by_run([1, 8, 2])
    parts = list(fitter.iterate(digis, columns=["energy", "conditions"]))
    assert [set(part["conditions"]) for part in parts] == [{0}, {1}, {0}]
    assert ['"run": 7' in part.attributes["conditions"] for part in parts] == [False, True, False]
    assert hepcl.concat(parts).attributes == fitter.run(digis).attributes


def test_the_graph_is_the_same_in_python_and_in_files(tracker):
    hepcl.write(tracker.hits, "hits.csv")
    outputs = "-o seeds.csv --output edges=edges.csv --output links=links.csv"
    command(f"gbts hits.csv --preset trackml --id-column hit_id {outputs}")
    for data in ("hits.csv", tracker.hits):
        graph = hepcl.Gbts("trackml").run(
            data, id_column="hit_id", outputs=["links", "edges", "seeds"]
        )
        assert list(graph) == ["links", "edges", "seeds"]
        for name, table in graph.items():
            assert as_csv(table) == Path(f"{name}.csv").read_text()
    edges, links = graph["edges"].event(1), graph["links"].event(1)
    assert len(links) > 100
    np.testing.assert_array_equal(
        edges["inner"][links["outer_edge"]], edges["outer"][links["inner_edge"]]
    )
    assert np.isin(edges["inner"], tracker.hits.event(1)["hit_id"]).all()


def test_one_event_gives_several_outputs(tracker):
    seeder, event = hepcl.Gbts("trackml"), tracker.hits.event(0)
    arrays = {
        name: np.ascontiguousarray(event[name]) for name in ("x", "y", "z", "volume_id", "layer_id")
    }
    wanted = {"edges": ["level"], "seeds": None}
    short, long = seeder.run(arrays, outputs=wanted), seeder.run(event.to_pandas(), outputs=wanted)
    assert short["edges"].keys() == ["event", "level"]
    for name in wanted:
        assert_same(short[name], long[name])


def two_seeders(**options):
    steps = {"short": hepcl.Triplet("generic"), "long": hepcl.Gbts("trackml")}
    return hepcl.Chain(steps, sources={"short.points": "hits"}, **options)


def test_steps_share_an_input_and_give_what_they_do_alone(tracker):
    chain = pickle.loads(pickle.dumps(two_seeders(outputs={"triplets": "short.seeds"})))
    results = chain.run(tracker.hits, outputs=["triplets", "long.seeds"])
    assert_same(results["triplets"], chain.steps["short"].run(tracker.hits))
    assert_same(results["long.seeds"], chain.steps["long"].run(tracker.hits))
    first = chain.run(tracker.hits)
    assert_same(first, results["triplets"])
    assert first.counters["long.nodes"] == 0 < results["triplets"].counters["long.nodes"]


def test_wrong_names_are_refused(tracker):
    seeder = hepcl.Triplet("generic")
    for make, message in [
        (lambda: hepcl.Chain([seeder, seeder]), "two steps are named triplet"),
        (lambda: hepcl.Chain([seeder], sources={"seeder.points": "hits"}), "steps are triplet"),
        (
            lambda: hepcl.Chain([seeder], sources={"triplet.hits": "hits"}),
            "no input hits, only points",
        ),
        (lambda: two_seeders(outputs={"all": "seeds"}), "no step has an output seeds"),
    ]:
        with pytest.raises(hepcl.SettingsError, match=message):
            make()
    with pytest.raises(hepcl.ArgumentError, match="no output seeds, only long.seeds, edges"):
        two_seeders().run(tracker.hits, outputs=["seeds"])
    with pytest.raises(hepcl.ArgumentError, match="different devices"):
        hepcl.Chain([hepcl.Triplet(device="cpu"), hepcl.Gbts(device="gpu")])
