"""Tables in memory are matched to a declaration by the rules that files have."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas
import pytest

import hepcl
from hepcl._files import Reader
from hepcl._inputs import InputSpec
from hepcl._native import ffi, lib
from hepcl._paths import FilePart
from hepcl._selection import Selection

NAMES = [ffi.new("char[]", name) for name in (b"seeds", b"hits", b"hits_count")]
THREE_HITS = {"event": [4, 4, 6], "Bottom": [1, 2, 3], "middle": [4, 5, 6], "top": [7, 8, 9]}
LISTS = [[1, 4, 7], [2, 5, 8], [3, 6, 9]]


def lists_in(data: Any, width: int) -> tuple[list[list[int]], int]:
    """The lists that an input declared with this width gets, and the width of their column."""
    hits = {"name": NAMES[1], "type": lib.HEPCL_U32, "width": width}
    columns = ffi.new("hepcl_column_spec[]", [hits, {"name": NAMES[2], "type": lib.HEPCL_U8}])
    spec = ffi.new("hepcl_table_spec *", (NAMES[0], columns, 2))
    if isinstance(data, Path):
        table = hepcl.concat(Reader(FilePart(str(data), 0), spec, Selection()).events(pytest.fail))
    else:
        table = InputSpec(spec).take(data, Selection(), pytest.fail)
    assert (table["hits"].dtype, table["hits_count"].dtype) == (np.uint32, np.uint8)
    rows = zip(table["hits"].tolist(), table["hits_count"].tolist(), strict=True)
    return [row[:count] for row, count in rows], table["hits"].shape[1]


@pytest.mark.parametrize("width", [17, 0])
def test_a_list_of_hits_comes_from_any_form_of_seeds(width: int, tmp_path: Path) -> None:
    for name in ("seeds.csv", "seeds.h5"):
        hepcl.write(THREE_HITS, tmp_path / name)
        assert lists_in(tmp_path / name, width) == (LISTS, width or 3)
    wide = {"hits": np.array(LISTS), "hits_count": [3, 3, 3]}
    for data in (THREE_HITS, hepcl.Table(THREE_HITS), wide):
        assert lists_in(data, width) == (LISTS, width or 3)
    uneven = [[1, 2, 3, 4], [5, 6, 7]]
    assert lists_in(pandas.DataFrame({"Hits": uneven}), width) == (uneven, width or 32)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"hits": np.array(LISTS)}, "no column hits_count"),
        ({"hits": np.array(LISTS), "hits_count": [3, 4, 3]}, "past the width of hits"),
        ({"bottom": [1], "middle": [2], "top": [2**32]}, "does not fit uint32"),
        ({"bottom": [1], "middle": [2]}, "no column top"),
        ({"Hits": [[1]], "HITS": [[2]]}, "Hits and HITS could both be hits"),
    ],
)
def test_a_faulty_list_is_refused(data: Any, message: str) -> None:
    with pytest.raises(hepcl.InputError, match=message):
        lists_in(data, 17)


@pytest.mark.parametrize("name", ["wide.csv", "wide.h5"])
def test_read_takes_58_columns_and_refuses_more(name: str, tmp_path: Path) -> None:
    columns = {f"c{i}_x": [i + 0.5] for i in range(59)}
    hepcl.write(columns, tmp_path / name)
    with pytest.raises(hepcl.LimitError, match="limit of 58 columns"):
        hepcl.read(tmp_path / name)
    del columns["c58_x"]
    hepcl.write(columns, tmp_path / name)
    table = hepcl.read(tmp_path / name)
    assert {key: table[key].tolist() for key in table if key != "event"} == columns
