"""Tests that a Dask cluster of worker processes gives the same bytes as a single run."""

import os
import signal
from pathlib import Path

import dask
import dask.bag
import dask.dataframe
import distributed
import pandas
import pytest
from support import DATA, as_csv, assert_same, command, digis_by_run

import hepcl


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 2, "dashboard_address": None}
    with distributed.Client(**options) as cluster_client:
        yield cluster_client


def die_once(table, mark):
    """Kills the worker that first gets past event 10, by when it holds earlier results too.

    The file `mark` records that a worker has died, so that no second one does.
    """
    if table.events["event"][0] > 10:
        try:
            Path(mark).touch(exist_ok=False)
        except FileExistsError:
            return table
        os.kill(os.getpid(), signal.SIGKILL)
    return table


def test_a_killed_worker_loses_nothing(client, tmp_path):
    command("simulate tracker --events 24 --pileup 5 -o .")
    files = sorted(tmp_path.glob("*-hits.csv"))
    command(f"convert {' '.join(map(str, files[3:]))} -o rest.h5")
    files = [*files[:3], tmp_path / "rest.h5"]
    workers = set(client.run(os.getpid).values())
    results = hepcl.dask.run(hepcl.Gbts("trackml"), files, events_per_task=2, id_column="hit_id")
    assert results.npartitions == 3 + 11
    for ending in ("h5", "csv"):
        hepcl.dask.write(results.map(die_once, tmp_path / "killed"), f"ours.{ending}")
        command(f"gbts *-hits.csv --preset trackml --id-column hit_id -o theirs.{ending}")
        assert Path(f"ours.{ending}").read_bytes() == Path(f"theirs.{ending}").read_bytes()
    client.wait_for_workers(2)
    assert len(workers & set(client.run(os.getpid).values())) == 1


def test_conditions_go_to_each_worker_once(client, tmp_path):
    context, base = hepcl.Context(conditions_limit=2**29), DATA / "mahi/run3"
    response = hepcl.Mahi(conditions=base).record("respCorrs")
    response["respCorr"] *= 1.5
    fitter = hepcl.Mahi(conditions={0: base, 7: {"respCorrs": response}}, device=context)
    hepcl.write(digis_by_run([6, 7] * 20), "digis.h5")
    expected = fitter.run("digis.h5")
    for _ in range(2):
        results = hepcl.dask.run(fitter, tmp_path / "digis.h5", events_per_task=2).compute()
        assert_same(hepcl.concat(results), expected)
    busy = [counts for counts in client.run(context.counts).values() if counts["jobs"]]
    assert sum(counts["jobs"] for counts in busy) == 80
    assert {counts["uploads"] for counts in busy} == {context.counts()["uploads"]}


@pytest.mark.parametrize("partitions", [1, 2, 11])
def test_partitions_may_cut_through_events(client, tracker, seeder, partitions):
    frame = dask.dataframe.from_pandas(tracker.hits.to_pandas(), npartitions=partitions)
    for hits in (frame, frame[frame.event != 1]):
        hepcl.dask.write(hepcl.dask.run(seeder, hits), "seeds.csv")
        assert Path("seeds.csv").read_text() == as_csv(seeder.run(hits.compute()))
    with pytest.raises(hepcl.ArgumentError, match="needs a column event"):
        hepcl.dask.run(seeder, frame.drop(columns="event"))


def test_bags_and_delayed_objects_give_the_file_of_one_run(client, tracker, seeder):
    events = tracker.hits.to_awkward()
    parts = [events[:2], events[2:]]
    for data in (dask.bag.from_sequence(parts), [dask.delayed(part) for part in parts]):
        hepcl.dask.write(hepcl.dask.run(seeder, data), "seeds.csv")
        assert Path("seeds.csv").read_text() == as_csv(seeder.run(events))


@pytest.mark.filterwarnings("ignore:no seed")
def test_errors_and_warnings_reach_the_client(client, seeder, tmp_path):
    pandas.DataFrame({"x": [1, None], "y": 1, "z": 1}).to_csv("bad.csv", index=False)
    with pytest.warns(hepcl.DataWarning, match="bad.csv:3: row left out"):
        hepcl.dask.write(hepcl.dask.run(seeder, tmp_path / "bad.csv"), "seeds.csv")
    with pytest.raises(hepcl.InputError, match="bad.csv:3"):
        hepcl.dask.write(hepcl.dask.run(seeder, tmp_path / "bad.csv", strict=True), "other.csv")
    assert not Path("other.csv").exists()
    with pytest.raises(TypeError, match="volume"):
        hepcl.dask.run(seeder, "bad.csv", volume=8)


def test_tracks_travel_with_their_keys_and_tables(client):
    command("simulate tracker --strips --events 3 --pileup 1 -o .")
    finder = hepcl.Tracks("trackml", passes="fast", bFieldInZ=2)
    files = sorted(map(str, Path.cwd().glob("*-hits.csv")))
    hepcl.dask.write(hepcl.dask.run(finder, files), "ours.csv")
    theirs = command("tracks *-hits.csv --preset trackml --passes fast --set bFieldInZ=2")
    assert Path("ours.csv").read_text() == theirs


@pytest.mark.parametrize("per_event", [False, True])
@pytest.mark.parametrize("ending", ["parquet", "root"])
def test_parquet_and_root_are_cut_between_events(
    client, tracker, seeder, tmp_path, ending, per_event
):
    parts = [tracker.hits.event(i % 3)[: 10**6 * (i % 4 > 0)] for i in range(9)]
    hits = hepcl.concat(
        {"event": i, **{n: part[n] / 10 for n in "xyz"}} for i, part in enumerate(parts)
    )
    hepcl.write(hits, path := tmp_path / f"hits.{ending}", per_event=per_event)
    results = hepcl.dask.run(seeder, path, events_per_task=2, units="cm")
    assert results.npartitions == (5 if per_event else 3)
    hepcl.dask.write(results, f"seeds.{ending}", per_event=per_event)
    written, expected = hepcl.read(f"seeds.{ending}"), seeder.run(hits, units="cm")
    assert_same(written, expected)
    assert written.attributes == expected.attributes


def test_the_client_shows_the_progress(client, tracker, seeder, capsys, monkeypatch):
    monkeypatch.setattr("hepcl._progress._choice", True)
    results = hepcl.dask.run(seeder, [dask.delayed(tracker.hits)] * 3)
    for options in ({}, {"scheduler": "sync"}):
        assert len(results.compute(**options)) == 3
        assert "on Dask: 100%" in capsys.readouterr().err
