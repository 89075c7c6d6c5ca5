"""Tests that each kind of input gives the same result, or a message that names the cause."""

import tracemalloc

import awkward
import numpy as np
import pandas
import pyarrow
import pytest
from support import DATA, as_csv, assert_same, command

import hepcl


def points_of(table):
    return {name: table[name] for name in "xyz"}


def each_column(convert):
    return lambda points: {name: convert(values) for name, values in points.items()}


def in_chunks(values):
    return pyarrow.chunked_array([values[:100], values[100:]])


ONE_EVENT = {
    "doubles": each_column(lambda values: values.astype(np.float64)),
    "big-endian": each_column(lambda values: values.astype(">f4")),
    "lists": each_column(np.ndarray.tolist),
    "objects": each_column(lambda values: values.astype(object)),
    "strided": lambda points: dict(zip("xyz", np.column_stack([*points.values()]).T, strict=True)),
    "backwards": each_column(lambda values: values[::-1].copy()[::-1]),
    "records": lambda points: np.rec.fromarrays(points.values(), names=[*points]),
    "structs": lambda points: np.asarray(np.rec.fromarrays(points.values(), names=[*points])),
    "frame": lambda points: pandas.DataFrame(points).assign(note="text")[::-1][::-1],
    "nullable": lambda points: pandas.DataFrame(points).astype("Float32"),
    "arrow": lambda points: pyarrow.table(each_column(in_chunks)(points)),
    "awkward": awkward.zip,
}


@pytest.mark.parametrize("kind", ONE_EVENT)
def test_every_form_of_one_event_gives_the_same_seeds(tracker, seeder, kind):
    points = points_of(tracker.hits.event(0))
    assert_same(seeder.run(ONE_EVENT[kind](points)), seeder.run(points))


MANY_EVENTS = {
    "frame": lambda hits: hits.to_pandas(),
    "event_id": lambda hits: hits.to_pandas().rename(columns={"event": "event_id"}),
    "arrow": lambda hits: hits.to_arrow(),
    "dict": dict,
    "jagged records": lambda hits: hits.to_awkward(),
    "jagged columns": lambda hits: awkward.Array(points_of(hits.to_awkward()) | {"n": [1, 2, 3]}),
    "jagged dict": lambda hits: points_of(hits.to_awkward()),
    "jagged slice": lambda hits: awkward.concatenate([hits.to_awkward()] * 2)[3:],
    "jagged arrow": lambda hits: awkward.to_arrow_table(
        awkward.Array(points_of(hits.to_awkward())), extensionarray=False
    ),
    "zipped numbers": lambda hits: awkward.zip(points_of(hits.to_awkward()) | {"event": [0, 1, 2]}),
    "lists of arrays": lambda hits: {
        name: np.split(hits[name], hits.offsets[1:-1]) for name in "xyz"
    },
}


@pytest.mark.parametrize("kind", MANY_EVENTS)
def test_every_form_of_many_events_gives_the_same_seeds(tracker, seeder, kind):
    assert_same(seeder.run(MANY_EVENTS[kind](tracker.hits)), seeder.run(tracker.hits))


def test_empty_events_keep_their_place(tracker, seeder):
    events = tracker.hits.to_awkward()
    padded = awkward.concatenate([events[:1, :0], events[:2], events[:1, :0]])
    counts = awkward.num(seeder.run(padded).to_awkward()).tolist()
    assert counts == [0, *np.diff(seeder.run(tracker.hits).offsets)[:2], 0]


@pytest.mark.parametrize("convert", ["to_pandas", "to_arrow", "to_awkward"])
def test_results_convert_and_come_back(tracker, convert):
    digis = hepcl.read(DATA / "mahi/run3/digis.csv")
    fitter = hepcl.Mahi(conditions=DATA / "mahi/run3")
    assert_same(fitter.run(getattr(digis, convert)()), fitter.run(digis))
    for result in (hepcl.Gbts("trackml").run(tracker.hits), fitter.run(digis)):
        assert as_csv(getattr(result, convert)()) == as_csv(result)


def test_seeds_index_a_jagged_input(tracker):
    events = tracker.hits.to_awkward()
    seeds = hepcl.Triplet("generic").run(events).to_awkward()
    bottom, top = events[seeds.bottom], events[seeds.top]
    assert awkward.all(np.hypot(bottom.x, bottom.y) < np.hypot(top.x, top.y))


@pytest.mark.parametrize("wrap", [dict, pandas.DataFrame, pyarrow.table, awkward.zip])
@pytest.mark.filterwarnings("ignore:no seed")
def test_float32_is_not_copied(seeder, wrap):
    far_away = wrap({name: np.full(1_000_000, 5000, np.float32) for name in "xyz"})
    seeder.run(far_away)
    tracemalloc.start()
    seeder.run(far_away)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200_000


MISSING = {
    "nan": lambda values, lacks: np.where(lacks, np.float32("nan"), values),
    "masked": np.ma.array,
    "none": lambda values, lacks: [None if a else b for a, b in zip(lacks, values, strict=True)],
    "pandas": lambda values, lacks: pandas.Series(values, dtype="Float32").mask(lacks),
    "arrow": lambda values, lacks: pyarrow.array(values, mask=lacks),
    "awkward": lambda values, lacks: awkward.mask(values, ~lacks),
}


@pytest.mark.parametrize("kind", MISSING)
def test_missing_values_are_left_out_with_a_warning(tracker, seeder, kind):
    points = points_of(tracker.hits.event(0))
    lacks = np.isin(np.arange(len(points["x"])), range(7, 19))
    make = MISSING[kind]
    points["y"] = make(points["y"], mask=lacks) if kind == "masked" else make(points["y"], lacks)
    with pytest.warns(
        hepcl.DataWarning, match="(?s)event 0, row 7: row left out.*12 rows left out in all"
    ) as caught:
        assert len(seeder.run(points))
    assert [warning.filename for warning in caught] == [__file__]
    with pytest.raises(hepcl.InputError, match="event 0, row 7: "):
        seeder.run(points, strict=True)


def test_malformed_digis_are_marked_as_in_a_file():
    frame = pandas.read_csv(DATA / "mahi/run3/digis.csv").astype({"adc3": "Int64", "soi": float})
    frame.loc[1, "adc3"], frame.loc[2, "adc5"], frame.loc[3, "soi"] = None, 256 + 9, 3.5
    frame.loc[4, "id"] = -4
    frame.to_csv("digis.csv", index=False)
    fitter = hepcl.Mahi(conditions=DATA / "mahi/run3")
    with pytest.warns(hepcl.DataWarning, match="digis.csv:3: digi not fitted"):
        from_file = fitter.run("digis.csv")
    with pytest.warns(hepcl.DataWarning, match="row 1: digi not fitted"):
        assert_same(fitter.run(frame), from_file)
    assert list(from_file["status"][:6]) == [0, 6, 6, 6, 6, 0]
    assert as_csv(from_file) == command(f"mahi digis.csv --conditions {DATA}/mahi/run3")


THREE = np.ones(3, np.float32)


@pytest.mark.parametrize(
    "data, message",
    [
        ({"x": THREE, "y": THREE, "w": THREE}, "no column z; the input has x, y, w"),
        ({"x": THREE, "y": THREE, "z": THREE[:2]}, "differ in their rows: x 3, y 3, z 2"),
        ({"x": THREE, "y": THREE, "z": 1.0}, "z none"),
        ({"x": THREE, "y": THREE, "z": ["1", "2", "3"]}, "column z is not of numbers"),
        ({"x": THREE, "y": THREE, "z": THREE * 1j}, "column z is not of numbers"),
        ({"x": THREE, "y": THREE, "z": np.ones((3, 2))}, "z has 2 values in a row"),
        (
            {"x": [[1], []], "y": [[1], []], "z": [[], [1]]},
            "x and z differ in the rows of an event",
        ),
        ({"x": THREE, "y": THREE, "z": THREE, "event": [4, 5, 4]}, "row 2: event 4 comes back"),
        ({"x": THREE, "y": THREE, "z": THREE, "event": [4, 5]}, "event has 2 values, not 3"),
        ({"x": THREE, "y": THREE, "z": THREE, "run": -1}, "-1 does not fit uint32"),
        (pandas.DataFrame(np.ones((2, 4)), columns=[*"xyzz"]), "two columns are named z"),
        (np.ones((3, 4)), "ndarray has no named columns"),
        ([{"x": THREE}], "hepcl.concat"),
        ([], "one or more files"),
        ("absent.csv", "absent.csv"),
    ],
)
def test_bad_input_names_its_cause(seeder, data, message):
    with pytest.raises(hepcl.Error, match=message):
        seeder.run(data)


def test_a_limit_names_the_event(tracker, seeder):
    largest = np.argmax(np.diff(tracker.hits.offsets))
    with pytest.raises(hepcl.LimitError, match=f"^event {largest} has .*max_rows"):
        seeder.run(tracker.hits, max_rows=len(tracker.hits.event(largest)) - 1)
    with pytest.raises(hepcl.LimitError, match="work"):
        seeder.run(points_of(tracker.hits.event(0)), max_work=10)
    assert len(seeder.run(tracker.hits))


def test_a_failed_write_leaves_the_old_file(tracker, seeder):
    before = as_csv(tracker.particles)
    with pytest.raises(hepcl.InputError, match="differ in"):
        hepcl.write([seeder.run(tracker.hits), tracker.hits], "as.csv")
    with open("as.csv") as file:
        assert file.read() == before
    with pytest.raises(OSError, match="absent/seeds.csv"):
        hepcl.write(tracker.hits, "absent/seeds.csv")
