"""Tests that a column keeps all its values, whichever kind of table or file it comes from."""

import awkward
import numpy as np
import pandas
import pytest
from support import DATA, assert_same

import hepcl

TRACK = {"x": [32, 72, 116], "y": [0.3, 1.55, 4.03], "z": [16, 36, 58]}


def test_names_match_as_in_files(tracker, seeder):
    frame = tracker.hits.to_pandas()
    exact = seeder.run(frame.assign(var_r=1.0, var_z=1.0))
    assert len(exact) != len(seeder.run(frame))
    respelt = frame.assign(Var_R=1.0, VarZ=1.0).rename(columns={"x": "X"})
    assert_same(seeder.run(respelt), exact)
    assert_same(seeder.run(dict(respelt[respelt.event == 0])), exact.event(0))


def test_an_arrow_table_made_by_awkward_gives_the_same_seeds(tracker, seeder):
    events = tracker.hits.to_awkward()[["x", "y", "z"]]
    columns = awkward.Array({name: events[name] for name in "xyz"})
    for array in events, columns:
        assert_same(seeder.run(awkward.to_arrow_table(array)), seeder.run(events))


@pytest.mark.parametrize("wrap", [list, tuple, lambda ids: pandas.Series(ids, dtype=object)])
def test_ids_keep_their_digits_on_both_sides_of_the_sign_bit(seeder, wrap):
    ids = [1, 2**63 + 1, 2**63 + 2]
    seeds = seeder.run({**TRACK, "id": wrap(ids)}, id_column="id")
    assert [int(seeds[name][0]) for name in ("bottom", "middle", "top")] == ids
    with pytest.raises(hepcl.InputError, match="no 64-bit type"):
        seeder.run({**TRACK, "id": wrap([-1, 2**63, 3])}, id_column="id")


def test_signed_and_unsigned_ids_are_joined_exactly():
    parts = [{"a_id": np.array([2**62 + 1])}, {"a_id": np.array([2**63 + 1], np.uint64)}]
    assert hepcl.concat(parts)["a_id"].tolist() == [2**62 + 1, 2**63 + 1]


@pytest.mark.parametrize("width", [10, 11, 16, 17])
def test_a_wide_column_survives_csv(width):
    values = np.arange(2.0 * width).reshape(2, width)
    hepcl.write({"slope": values}, "wide.csv")
    np.testing.assert_array_equal(hepcl.read("wide.csv")["slope"], values)


def test_a_record_with_columns_16_wide_survives_csv():
    fitter = hepcl.Mahi(conditions=DATA / "mahi/run3")
    hepcl.write(fitter.record("qieData"), "qieData.csv")
    later = hepcl.Mahi(conditions={0: DATA / "mahi/run3", 5: {"qieData": "qieData.csv"}})
    for name, values in fitter.record("qieData").items():
        np.testing.assert_array_equal(later.record("qieData", 5)[name], values)


def test_other_formats_are_refused_by_name(tracker, seeder):
    with pytest.raises(hepcl.OutputError, match="does not write .feather"):
        hepcl.write(tracker.hits, "hits.feather")
    tracker.hits.to_pandas().to_feather("hits.feather")
    with pytest.raises(hepcl.InputError, match="pyarrow.feather.read_table"):
        seeder.run("hits.feather")
