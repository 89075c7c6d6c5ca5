"""Tests the clustering as users meet it: the forms of its input, its conditions, and its marks."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ROOT, as_csv, assert_same, command

import hepcl

IDS = ["volume_id", "layer_id", "module_id"]
CHAIN = ROOT / "examples/cells_to_vertices/chain.json"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cells")
    command(f"simulate tracker --cells --strips --pileup 2 --events 2 -o {folder}")
    return folder


@pytest.fixture(scope="module")
def finder(made):
    return hepcl.Clusters(modules=made / "detectors.csv")


def frames_of(made, ending):
    return [pd.read_csv(path) for path in sorted(made.glob(f"*-{ending}.csv"))]


def geometry_ids(frame):
    volume, layer, module = (frame[name].astype(np.uint64) for name in IDS)
    return volume * 2**56 + layer * 2**36 + module * 2**8


def test_simulated_cells_lead_back_to_their_hits(made):
    modules = pd.read_csv(made / "detectors.csv").assign(module_t=0.15)
    finder = pickle.loads(pickle.dumps(hepcl.Clusters(modules=modules, keepHitId=True)))
    ours = finder.run(frames_of(made, "cells")[0], volumes=[7, 8, 9]).to_pandas()
    truth = frames_of(made, "truth")[0].set_index("hit_id").loc[ours["hit_id"]]
    apart = ours[["x", "y", "z"]].to_numpy() - truth[["tx", "ty", "tz"]].to_numpy()
    assert len(ours) > 900 and np.quantile(np.linalg.norm(apart, axis=1), 0.99) < 0.04


@pytest.mark.parametrize("id_column", ["hit_id", "measurement_id"])
def test_acts_cells_are_read_as_they_are(made, finder, id_column):
    cells = frames_of(made, "cells")[0]
    columns = [geometry_ids(cells), cells.hit_id, cells.ch0, cells.ch1, 0, cells.value]
    names = ["geometry_id", id_column, "channel0", "channel1", "timestamp", "value"]
    theirs = pd.DataFrame(dict(zip(names, columns, strict=True))).sample(frac=1, random_state=1)
    theirs.to_csv("event000000000-cells.csv", index=False)
    wanted = finder.run(cells)
    assert_same(finder.run(theirs), wanted)
    assert_same(finder.run("event000000000-cells.csv"), wanted)
    line = f"clusters event000000000-cells.csv --modules {made}/detectors.csv"
    assert command(line) == as_csv(wanted)


@pytest.mark.parametrize("endings", [(".csv", ".csv.gz"), (".csv.gz", ".csv"), (".h5", ".h5")])
def test_modules_come_from_the_hits_beside_the_cells(made, finder, endings):
    cells, hits = (hepcl.read(sorted(made.glob(f"*-{kind}.csv"))) for kind in ("cells", "hits"))
    hepcl.write(cells.to_pandas().drop(columns=IDS), f"all-cells{endings[0]}")
    hepcl.write(hits, f"all-hits{endings[1]}")
    path = f"all-cells{endings[0]}"
    assert_same(finder.run(path), finder.run(cells))
    options = {"volumes": [8, 13], "outputs": ["hits", "labels"]}
    ours, wanted = finder.run(path, **options), finder.run(cells, **options)
    assert_same(ours["hits"], wanted["hits"])
    assert ours["labels"]["cell"].tolist() == wanted["labels"]["cell"].tolist()
    line = f"clusters {path} --modules {made}/detectors.csv --volumes 8,13"
    assert command(line) == as_csv(wanted["hits"])


def test_masks_and_thresholds_change_from_run_to_run(made, finder):
    cells = frames_of(made, "cells")[0]
    masked = cells[::7]
    for name in ("first", "noisy", "mended"):
        Path(name).mkdir()
    shutil.copy(made / "detectors.csv", "first")
    masked[[*IDS, "ch0", "ch1"]].to_csv("noisy/maskedCells.csv", index=False)
    masked[[*IDS, "ch0", "ch1"]][:0].to_csv("mended/maskedCells.csv", index=False)
    Path("mended/conditions.json").write_text('{"minClusterCharge": 0.2}')
    runs = pd.concat(cells.assign(event=run, run=run) for run in (1, 5, 9))
    hits = hepcl.Clusters(conditions={0: "first", 5: "noisy", 9: "mended"}).run(runs)
    whole = finder.run(cells)
    left = cells.merge(masked[[*IDS, "ch0", "ch1"]], how="left", indicator=True)
    wanted = [whole, finder.run(left.query("_merge == 'left_only'")), whole[whole["charge"] >= 0.2]]
    for place, table in enumerate(wanted):
        assert hits.event(place)["x"].tolist() == table["x"].tolist()


def test_a_chain_gives_gbts_the_widths(made, finder):
    cells = made / "event000000000-cells.csv"
    columns = ["x", "y", "z", "volume_id", "layer_id", "cluster_width", "local_position_y"]
    narrow = hepcl.Gbts("trackml", useMl=True, maxEndcapClusterWidth=0.07)
    seeds = hepcl.Chain([finder, narrow]).run(cells)
    assert_same(seeds, narrow.run(finder.run(cells, columns=columns)))
    assert as_csv(seeds) != as_csv(narrow.run(finder.run(cells)))


def test_acts_clusters_are_found_within_a_micrometre(tracking):
    event = tracking.parent / "tracks/cells/event000000000"
    finder = hepcl.Clusters(modules=tracking.parent / "tracks/detectors.csv.gz", keepHitId=True)
    ours = finder.run(f"{event}-cells.csv.gz").to_pandas().sort_values("hit_id")
    theirs = pd.read_csv(f"{event}-hits.csv.gz").query("volume_id < 10")
    assert len(ours) == 16388 and ours["hit_id"].tolist() == theirs["hit_id"].tolist()
    apart = ours[["x", "y", "z"]].to_numpy() - theirs[["x", "y", "z"]].to_numpy()
    assert np.linalg.norm(apart, axis=1).max() < 1e-3


def test_trackml_hits_that_are_whole_clusters_lie_within_20_micrometres(tracking):
    event = tracking / "trackml/event000021001"
    finder = hepcl.Clusters(modules=tracking / "trackml/detectors.csv.gz")
    options = {"volumes": [7, 8, 9], "id_column": "hit_id", "outputs": ["hits", "labels"]}
    found = finder.run(f"{event}-cells.csv.gz", **options)
    assert (len(found["labels"]["cell"]), len(found["hits"]["x"])) == (275841, 64112)
    pairs = found["labels"].to_pandas()[["cell", "cluster"]].drop_duplicates()
    whole = pairs[~pairs.duplicated("cell", keep=False) & ~pairs.duplicated("cluster", keep=False)]
    theirs = pd.read_csv(f"{event}-hits.csv.gz").set_index("hit_id").loc[whole["cell"]]
    apart = [found["hits"][axis][whole["cluster"]] - theirs[axis] for axis in "xyz"]
    assert len(whole) > 63000 and np.linalg.norm(apart, axis=0).max() < 0.02


def test_tracks_of_the_example_are_scored_on_its_own_hits(tracking):
    """The id column names the cells, so the tracks must not record it as that of their hits."""
    event = tracking.parent / "tracks/cells/event000000000"
    truth, particles = f"{event}-truth.csv.gz", f"{event}-particles.csv.gz"
    command(
        f"run {CHAIN} {event}-cells.csv.gz --strict --set keepHitId=true --id-column hit_id "
        "-o vertices.csv --output tracks=tracks.h5 --output hits=hits.h5"
    )
    line = f"score tracks.h5 hits.h5 --truth {truth} --particles {particles} --json"
    score = json.loads(command(line))
    assert score["by_class"]["B"]["efficiency"] > 0.97 and score["fake_rate"] < 0.005
    found = hepcl.Chain(CHAIN).run(
        f"{event}-cells.csv.gz", id_column="hit_id", outputs=["vertices", "tracks", "labels"]
    )
    assert as_csv(found["vertices"]) == Path("vertices.csv").read_text()
    assert "id_column" not in found["tracks"].attributes
    assert found["labels"].attributes["id_column"] == "hit_id"


def test_cells_without_hit_ids_can_be_converted(made, finder, tmp_path):
    cells = frames_of(made, "cells")[0][[*IDS, "ch0", "ch1", "value"]]
    cells.to_csv(tmp_path / "cells.csv", index=False)
    command(f"convert {tmp_path}/cells.csv -o {tmp_path}/cells.h5")
    converted, direct = finder.run(tmp_path / "cells.h5"), finder.run(cells)
    assert len(direct) > 900 and all(
        np.array_equal(converted[axis], direct[axis]) for axis in "xyz"
    )
