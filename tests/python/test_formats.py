"""Parquet and ROOT files: what is written reads back, and a run on them equals one in memory."""

import os
import re
from pathlib import Path

import awkward
import numpy as np
import pandas
import pyarrow
import pyarrow.parquet
import pytest
import uproot
from support import DATA, ROOT, as_csv, assert_same, digis_by_run, failure

import hepcl
from hepcl import _block_writing, _parquet, _root

FORMS = [(f"file.{ending}", per_event) for ending in ("parquet", "root") for per_event in (0, 1)]
each_form = pytest.mark.parametrize("path, per_event", FORMS)


@pytest.fixture(autouse=True)
def in_small_groups(monkeypatch):
    """Events then span row groups and baskets."""
    for module in (_block_writing, _parquet, _root):
        monkeypatch.setattr(module, "CHUNK_VALUES", 500)


@pytest.fixture(scope="module")
def hits(tracker):
    """Its first, third and last events are empty, and its ids need all 64 bits."""
    parts = [tracker.hits.event(i % 3)[: 10**6 * (i in (1, 3, 4))] for i in range(6)]
    parts = [{name: part[name] for name in part if name != "event"} for part in parts]
    table = hepcl.concat({**part, "event": 2**63 + i, "run": 7} for i, part in enumerate(parts))
    table["big_id"] = np.arange(len(table), dtype=np.uint64) + np.uint64(2**64 - 10**6)
    return table


def write_flat(path, columns, rows=700):
    """As another program would, with groups that end within events."""
    if path.endswith(".parquet"):
        pyarrow.parquet.write_table(pyarrow.table(columns), path, row_group_size=rows)
        return
    with uproot.recreate(path) as file:
        tree = file.mktree("hits", {name: values.dtype for name, values in columns.items()})
        for first in range(0, len(columns["x"]), rows):
            tree.extend({name: values[first : first + rows] for name, values in columns.items()})


@each_form
def test_hits_and_seeds_read_back_with_their_empty_events(hits, path, per_event):
    seeds = hepcl.Gbts("trackml").run(hits, id_column="big_id")
    assert seeds["hits"].max() > 2**63
    for table in (hits, seeds, seeds.event(0), seeds.event(slice(0))):
        hepcl.write(table, path, per_event=per_event)
        again = hepcl.read(path)
        assert_same(again, table)
        assert all(np.array_equal(again.events[name], table.events[name]) for name in table.events)
        assert again.attributes == table.attributes
        assert again[again.keys()[-1]].flags.writeable
    assert {"settings", "id_column"} <= seeds.attributes.keys()


@each_form
def test_a_run_on_the_file_equals_one_in_memory(hits, seeder, path, per_event):
    hepcl.write(hits, path, per_event=per_event)
    for options in ({}, {"volumes": [8], "id_column": "big_id"}):
        expected = seeder.run(hits, **options)
        assert_same(seeder.run(path, **options), expected)
        assert_same(hepcl.concat(seeder.iterate(Path(path), **options)), expected)
    assert seeder.run(path).counters == seeder.run(hits).counters


@each_form
def test_digis_keep_their_samples_and_runs(path, per_event):
    digis = digis_by_run([1, 2, 2], [0, 0, 5])
    hepcl.write(digis, path, per_event=per_event)
    assert_same(hepcl.read(path), digis)
    hepcl.write(digis, "digis.h5")
    fitter = hepcl.Mahi(conditions=DATA / "mahi/run3")
    rechits = fitter.run(path)
    assert_same(rechits, fitter.run("digis.h5"))
    hepcl.write(rechits, path, per_event=per_event)
    assert as_csv(hepcl.read(path)) == as_csv(rechits)
    assert hepcl.read(path).attributes["conditions"] == rechits.attributes["conditions"]


@pytest.mark.parametrize("path", ["hits.parquet", "hits.root"])
def test_events_may_span_groups(tracker, seeder, path):
    columns = {"event_id": tracker.hits["event"], **{name: tracker.hits[name] for name in "xyz"}}
    write_flat(path, columns)
    assert_same(seeder.run(path), seeder.run(tracker.hits))
    with pytest.raises(hepcl.LimitError, match=f"{path}:901: an event is past"):
        seeder.run(path, max_rows=900)
    write_flat(path, columns | {"event_id": columns["event_id"] % 2})
    with pytest.raises(hepcl.InputError, match=f"{path}, counting.* event 0 comes back"):
        seeder.run(path)
    write_flat(path, {name: tracker.hits.event(0)[name] for name in "xyz"})
    assert_same(seeder.run(path), seeder.run(tracker.hits.event(0)))
    columns["x"] = np.where(np.arange(len(tracker.hits)) == 2000, np.nan, columns["x"])
    write_flat(path, columns)
    with pytest.warns(hepcl.DataWarning, match=f"{path}:2001: .* left out"):
        seeder.run(path)


@pytest.mark.parametrize("path", ["seeds.parquet", "seeds.root"])
def test_files_that_repeat_numbers_stay_apart(tracker, seeder, path):
    files = ["a.parquet", "b.csv", "c.root"]
    for name in files:
        hepcl.write(tracker.hits, name)
    hepcl.write(seeder.iterate(files), path)
    expected = hepcl.concat([seeder.run(tracker.hits)] * 3)
    assert_same(hepcl.read(path), expected)
    assert not [name for name in os.listdir() if name.endswith(".part")]
    if path.endswith(".parquet"):
        pandas.testing.assert_frame_equal(pandas.read_parquet(path), expected.to_pandas())


def test_columns_of_any_type_give_the_same_result(tracker):
    frame, seeder = tracker.hits.to_pandas(), hepcl.Gbts("trackml")
    frame = frame.astype({"x": "f8", "volume_id": "i8", "layer_id": "f4", "event": "i2"})
    table = pyarrow.table(frame)
    notes = pyarrow.array([[("key", 1)]] * len(frame), pyarrow.map_("string", "int8"))
    pyarrow.parquet.write_table(table.append_column("notes", notes), "hits.parquet")
    assert_same(seeder.run("hits.parquet"), seeder.run(tracker.hits))
    frame.loc[5, "layer_id"] = 2.5
    frame.to_parquet("hits.parquet")
    with pytest.raises(hepcl.InputError, match="hits.parquet: column layer_id, row 5: 2.5 does"):
        seeder.run("hits.parquet")
    write_flat("ids.parquet", {"x": [1.0, 2.0], "hit_id": [2**60 + 1, None]})
    with pytest.raises(hepcl.InputError, match="hit_id has missing values"):
        hepcl.read("ids.parquet")


def test_wide_columns_alone_stay_rows():
    table = hepcl.Table({"adc": np.arange(12).reshape(4, 3)})
    for path in ("adc.parquet", "adc.root"):
        hepcl.write(table, path)
        assert_same(hepcl.read(path), table)


def test_other_programs_layouts(tracker, seeder):
    jagged, expected = tracker.hits.to_awkward(), seeder.run(tracker.hits)
    lists = {name: jagged[name] for name in "xyz"}
    awkward.to_parquet(jagged, "records.parquet")
    awkward.to_parquet(awkward.Array({"event": [0, 1, 2], "hit": jagged}), "named.parquet")
    tracker.hits.to_pandas().set_index("event").assign(note="text").to_parquet("no_ending")
    with uproot.recreate("trees.root") as file:
        file.mktree("folder/lists", lists | {"weight": np.ones(3)})
        file.mktree("prefixed", {"Hit": jagged, "Other": jagged[:, :5]})
        file.mkrntuple("ntuple", {name: column[:2] for name, column in lists.items()})
        file["ntuple"].extend({name: column[2:] for name, column in lists.items()})
        file.mkrntuple("records", {"hit": jagged})
        file.mkrntuple("flat", dict(tracker.hits))
    trees = ["folder/lists", "prefixed/Hit", "ntuple", "records/hit", "flat"]
    for path in ["records.parquet", "named.parquet", *(f"trees.root:{tree}" for tree in trees)]:
        assert_same(seeder.run(path), expected)
        assert_same(seeder.run(hepcl.read(path)), expected)
    assert_same(seeder.run("no_ending"), expected)
    with pytest.warns(hepcl.DataWarning, match="no column of numbers: 'note'"):
        assert_same(hepcl.read("no_ending"), tracker.hits)
    assert hepcl.read("trees.root:folder/lists").keys() == ["event", "x", "y", "z", "weight"]
    for choice, message in (("", "name a tree"), (":hits", "no tree hits.*prefixed, ntuple")):
        with pytest.raises(hepcl.InputError, match=message):
            seeder.run(f"trees.root{choice}")


def test_a_named_tree_joins_the_file(tracker, seeder):
    for _ in range(2):
        for name in ("hits", "truth", "particles"):
            hepcl.write(getattr(tracker, name), f"all.root:{name}", per_event=name != "truth")
    hepcl.write(seeder.iterate("all.root:hits"), "all.root:seeds")
    paths = [f"all.root:{name}" for name in ("seeds", "hits", "truth", "particles")]
    assert hepcl.score(*paths) == hepcl.score(seeder.run(tracker.hits), *tracker)
    with uproot.open("all.root") as file:
        assert awkward.array_equal(file["hits"]["x"].array(), tracker.hits.to_awkward().x)


@pytest.mark.parametrize("path", ["file.parquet", "file.root"])
def test_a_failure_leaves_the_old_file(hits, path):
    def tables():
        yield hits
        raise KeyboardInterrupt

    Path(path).write_text("old")
    with pytest.raises(KeyboardInterrupt):
        hepcl.write(tables(), path)
    with pytest.raises(hepcl.InputError, match="differ in"):
        hepcl.write([hits, hits[["x"]]], path)
    with pytest.raises(hepcl.InputError, match="column x began as float32"):
        hepcl.write([{"x": np.zeros(900, np.float32)}, {"x": np.array([0.1])}], path)
    with pytest.raises(hepcl.OutputError, match="No such file"):
        hepcl.write(hits, f"nowhere/{path}")
    assert os.listdir() == [path] and Path(path).read_text() == "old"


@pytest.mark.parametrize("path", ["file.parquet", "file.root"])
def test_a_bad_file_is_named(hits, seeder, path):
    with pytest.raises(hepcl.InputError, match=f"{path}: No such file"):
        seeder.run(path)
    hepcl.write(hits[["x", "y"]], path)
    with pytest.raises(hepcl.InputError, match=f"{path}: no column z; the input has event"):
        seeder.run(path)
    hepcl.write(hits, path)
    assert "pip install 'hepcl[" in failure(f"triplet {path} --preset generic", 3)
    whole = Path(path).read_bytes()
    for content in (whole[: len(whole) // 2], b"", b"x,y,z\n1,2,3\n"):
        Path(path).write_bytes(content)
        with pytest.raises(hepcl.InputError, match=path):
            seeder.run(path)


def test_files_are_converted_without_loading_them(hits):
    hepcl.write(hits, "a.h5")
    for source, target in (("a.h5", "b.parquet"), ("b.parquet", "c.root"), ("c.root", "d.h5")):
        hepcl.write(source, target)
    assert_same(hepcl.read("d.h5"), hits)
    with pytest.raises(hepcl.OutputError, match="also an input"):
        hepcl.write("b.parquet", "b.parquet")
    with pytest.raises(hepcl.ArgumentError, match="per_event is for Parquet and ROOT"):
        hepcl.write(hits, "a.csv", per_event=True)


def test_a_record_of_conditions_may_be_such_a_file():
    hcal = hepcl.simulate.hcal()
    response = hepcl.Mahi(conditions=hcal.conditions).record("respCorrs")
    response["respCorr"] *= 2
    pandas.DataFrame(response).to_parquet("response.parquet")
    fitter = hepcl.Mahi(conditions=[hcal.conditions, {"respCorrs": "response.parquet"}])
    assert np.array_equal(fitter.record("respCorrs")["respCorr"], response["respCorr"])


@pytest.fixture(scope="module")
def others(tracking):
    return tracking.parent / "others"


def test_the_manual_has_a_way_for_each_experiment(others):
    for file in others.glob("*/*"):
        Path(file.name).symlink_to(file)
    section = (ROOT / "docs/files.md").read_text().split("## Files of other experiments")[1]
    recipes = re.findall(r"^\| .* \| `(.*)` \|$", section.split("\n## ")[0], re.M)
    assert len(recipes) == 4
    for recipe in recipes:
        assert len(eval(recipe, {"hepcl": hepcl})) > 0


def test_colliderml_serves_as_hits_truth_and_particles(others):
    hits = others / "colliderml/tracker_hits.parquet"
    seeds = hepcl.Triplet("generic").run(hits, volumes=[16, 17, 18])
    assert len(hepcl.read(hits)) == 34_950 and list(seeds.events["event"]) == list(range(10))
    assert hepcl.score(seeds, hits, volumes=[16, 17, 18])["efficiency"] > 0.8
    report = hepcl.train_tracks(hits, volumes=[16, 17, 18], output="odd")
    assert report["keys"]["bFieldInZ"] == pytest.approx(3, abs=0.05)
    finder = hepcl.Tracks(conditions="odd", passes="fast")
    hepcl.write(tracks := finder.run(hits), "tracks.parquet", per_event=True)
    assert_same(tracks, finder.run(hepcl.read(hits)))
    assert hepcl.score("tracks.parquet", hits, min_pt=1)["efficiency"] > 0.8


def test_acts_trees(others, seeder):
    seeds = seeder.run(others / "acts-root/spacepoints.root", id_column="measurement_id")
    with uproot.open(others / "acts-root/spacepoints.root") as file:
        frame = file["spacepoints"].arrays(library="pd")
    assert len(seeds.offsets) == 101 and len(seeds)
    assert as_csv(seeds) == as_csv(seeder.run(frame, id_column="measurement_id"))
    assert len(seeder.run(others / "acts-root/single-muon-hits.root").offsets) == 21


def test_epic_collections_are_joined(others):
    path = f"{others}/epic/reco_2evt.edm4eic.root:events/Si*RecHits,*MPGD*RecHits,TOF*RecHits"
    seeder = hepcl.Triplet(config=others / "settings/epic.json")
    derived = hepcl.read(others / "epic/hits.csv")
    assert sorted(hepcl.read(path)["position.z"]) == sorted(derived["z"])
    assert sorted(seeder.run(path)["qop"]) == sorted(seeder.run(derived)["qop"]) != []


def test_cms_pixels_in_metres(others, seeder):
    path = others / "cms-pixels/clusters-m.csv"
    scaled = {name: hepcl.read(path)[name].astype(float) * 1000 for name in "xyz"}
    assert len(seeder.run(scaled))
    assert_same(seeder.run(path, units="m"), seeder.run(scaled))
    with pytest.warns(hepcl.DataWarning):
        assert not len(seeder.run(path))
