"""Tests selections of a Table, its new columns, and the libraries that take it as it is."""

import copy
import pickle

import numpy as np
import pandas
import polars
import pyarrow
import pytest
from support import assert_same

import hepcl


@pytest.fixture
def table():
    return hepcl.Table(
        {
            "event": [7, 7, 3, 9, 9],
            "run": 2,
            "id": np.arange(5, dtype=np.uint64) + np.uint64(2**63),
            "amp": np.arange(10, dtype=np.float32).reshape(5, 2),
            "hits": [[1], [2, 3], [], [4, 5, 6], [7]],
        }
    )


def test_a_mask_keeps_all_events(table):
    mask = table["amp0"] != 4
    jagged = table.to_awkward().amp[:, :, 0] != 4
    for given in (mask, mask.tolist(), pandas.Series(mask), polars.Series(mask), jagged):
        kept = table[given]
        assert list(kept.offsets) == [0, 2, 2, 4] and list(kept.events["event"]) == [7, 3, 9]
        assert list(kept["amp1"]) == [1, 3, 7, 9]
    with pytest.raises(hepcl.ArgumentError, match="mask has 3 values, and the table 5 rows"):
        table[[True, False, True]]
    for key in (0, [0, 1], mask.astype(np.uint8)):
        with pytest.raises(TypeError, match="boolean for each row"):
            table[key]


@pytest.mark.parametrize(
    "chosen", [slice(1, None), slice(-1), slice(None, None, -2), slice(2, 1), slice(5, 9)]
)
def test_a_slice_takes_events(table, chosen):
    part, places = table[chosen], range(3)[chosen]
    assert list(part.events["event"]) == [7, 3, 9][chosen]
    assert list(part["id"]) == [value for place in places for value in table.event(place)["id"]]
    assert_same(part, table.event(list(places)))


def test_events_keep_their_numbers_and_a_mask_chooses_them():
    table = hepcl.Table({"x": [np.zeros(2), np.ones(1), np.full(3, 2.0)]})
    later = table.event(table.events["event"] > 0)
    assert list(later["event"]) == list(later["x"]) == [1, 2, 2, 2]


def test_new_columns_change_no_other_table_and_reach_files(table):
    other = hepcl.Table(table)
    table["big"], table["weight"], table["lumi"] = table["amp0"] > 3, 0.5, 4
    table["event"] = table["event"] + 10
    del table["hits"]
    assert other.keys() == ["event", "run", "id", "amp", "hits", "hits_count"]
    assert len(table[~table["big"]]) == 2
    for name in ("new.csv", "new.h5"):
        hepcl.write(table[["big", "weight"]], name)
        read = hepcl.read(name).to_pandas()
        assert read.iloc[2].to_dict() == {"event": 13, "run": 2, "lumi": 4, "big": 1, "weight": 0.5}


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("x", [1, 2], "has 2 rows"),
        ("amp1", 0, "part of a wide"),
        ("run", range(5), "the same within"),
        ("x", list("abcde"), "not of numbers"),
    ],
)
def test_a_column_that_does_not_fit_is_refused(table, name, values, message):
    with pytest.raises(hepcl.Error, match=message):
        table[name] = values


def test_pandas_polars_and_arrow_take_a_table(table):
    for given in (table, table[:0]):
        pandas.testing.assert_frame_equal(pandas.DataFrame(given), given.to_pandas())
        assert pyarrow.table(given).equals(given.to_arrow())
        assert polars.DataFrame(given).to_dict(as_series=False) == given.to_arrow().to_pydict()
    assert pandas.DataFrame(table, columns=["amp1", "event"]).iloc[2].tolist() == [5, 3]
    assert_same(hepcl.Table(pandas.DataFrame(table))[["id", "hits"]], table[["id", "hits"]])
    assert not isinstance(table, pandas.DataFrame)
    assert_same(pickle.loads(pickle.dumps(table)), copy.deepcopy(table))
