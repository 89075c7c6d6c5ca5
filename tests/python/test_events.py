"""Tests that Python never joins two events into one, and tells them apart as the command does."""

import tracemalloc
from pathlib import Path

import awkward
import numpy as np
import pandas
import pytest
from support import as_csv, assert_same, command

import hepcl

FORMS = {
    "capitals": lambda frame: frame.rename(columns={"event": "Event"}),
    "number": lambda frame: frame.rename(columns={"event": "eventNumber"}),
    "short": lambda frame: dict(frame.rename(columns={"event": "evt"})),
    "index": lambda frame: frame.set_index("event"),
    "two levels": lambda frame: frame.set_index(["event", "hit_id"]),
    "entries": lambda frame: awkward.to_dataframe(hepcl.Table(frame).to_awkward()[["x", "y", "z"]]),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_events_of_a_frame_are_found(tracker, seeder, form):
    data = FORMS[form](tracker.hits.to_pandas())
    assert_same(seeder.run(data, strict=True), seeder.run(tracker.hits))
    assert list(hepcl.Table(data).offsets) == list(tracker.hits.offsets)


def test_a_doubtful_column_needs_a_decision(tracker, seeder):
    frame = tracker.hits.to_pandas().rename(columns={"event": "entry"})
    frame.to_csv("entry.csv", index=False)
    for data in frame, "entry.csv":
        with pytest.raises(hepcl.InputError, match="column entry .*event_column"):
            seeder.run(data)
        assert_same(seeder.run(data, event_column="entry"), seeder.run(tracker.hits))
        assert len(seeder.run(data, event_column="none").offsets) == 2
    assert len(hepcl.read("entry.csv", event_column="entry").offsets) == 4


def test_the_keys_of_joined_frames_are_not_passed_over(tracker, seeder):
    parts = [tracker.hits.event(place).to_pandas().drop(columns="event") for place in range(3)]
    with pytest.raises(hepcl.InputError, match="level_0"):
        seeder.run(pandas.concat(parts, keys=range(3)))
    assert len(seeder.run(pandas.concat(parts, keys=range(3), names=["event"])).offsets) == 4


def test_events_of_one_number_stay_apart_in_every_form(tracker, seeder):
    for place in range(2):
        hepcl.write({**tracker.hits.event(place), "event": 5}, f"{place}.csv")
    hits = hepcl.read(["0.csv", "1.csv"])
    seeds = seeder.run(hits)
    hepcl.write(hits, "joined.csv")
    for data in "joined.csv", hits.to_pandas(), hits.to_arrow():
        assert_same(seeder.run(data), seeds)
    assert as_csv(seeds) == command("triplet 0.csv 1.csv --preset generic")
    command("triplet 0.csv 1.csv --preset generic -o theirs.h5")
    hepcl.write(seeds, "ours.h5")
    assert Path("ours.h5").read_bytes() == Path("theirs.h5").read_bytes()


def test_run_is_the_last_column_as_in_the_command(tracker, seeder):
    frame = tracker.hits.to_pandas()
    frame.assign(run=frame.event + 100, event=1).to_csv("runs.csv", index=False)
    written = as_csv(seeder.run("runs.csv"))
    assert written == command("triplet runs.csv --preset generic")
    assert written.splitlines()[0].endswith(",qop,run")


def test_an_event_is_taken_without_touching_the_others():
    numbers = np.arange(100_000)
    table = hepcl.Table({"event": numbers, "x": numbers})
    table.event(0)
    tracemalloc.start()
    last = table.event(-1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert list(last["x"]) == [99_999] and peak < 20_000
