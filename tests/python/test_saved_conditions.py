"""Tests that saved conditions are read back as they were, and that channels' ids are decoded."""

import gzip
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import DATA, as_csv, command, digis_by_run

import hepcl

RUN3 = DATA / "mahi/run3"


def assert_same_records(ours, theirs, starts):
    for name in {interval.record for interval in ours._state["intervals"]}:
        for start in starts:
            saved, read = (algorithm.record(name, *start) for algorithm in (ours, theirs))
            assert {name: values.tobytes() for name, values in saved.items() if values.size} == {
                name: values.tobytes() for name, values in read.items() if values.size
            }, name


@pytest.mark.parametrize("first", [0, 50])
def test_the_command_and_python_get_the_same_rec_hits_in_every_interval(first):
    base = hepcl.Mahi(conditions=RUN3)
    response, ids = base.record("respCorrs"), base.record("gains")["id"]
    response["respCorr"] *= np.float32(1 / 3)
    fitter = hepcl.Mahi(
        conditions={
            first: RUN3,
            100: {"respCorrs": response, "channelQuality": {"id": ids[::2], "bad": ids[::2]}},
            (100, 7): {"fitSettings": {"ts4Thresh": 1e3 / 7}},
            200: {"respCorrs": base.record("respCorrs"), "channelQuality": {"id": [], "bad": []}},
        }
    )
    fitter.save_conditions("new/saved")
    Path("new/saved/README.md").write_text("Our calibration")
    assert sorted(path.name for path in Path("new/saved/from-run-100").iterdir()) == [
        "channelQuality.csv",
        "conditions.json",
        "respCorrs.csv",
    ]
    starts = [(50, 0), (100, 6), (100, 7), (200, 0)]
    digis = digis_by_run(*zip(*starts, strict=True))
    expected = fitter.run(digis)
    assert len({expected.event(place)["energy"].tobytes() for place in range(4)}) == 4
    read = hepcl.Mahi(conditions="new/saved")
    assert_same_records(fitter, read, starts)
    assert as_csv(read.run(digis)) == as_csv(expected)
    hepcl.write(digis, "digis.csv")
    assert command("mahi digis.csv --conditions new/saved") == as_csv(expected)
    if first:
        with pytest.raises(hepcl.Error, match="conditions start at run 50"):
            read.run(digis_by_run([49]))


def test_simulated_conditions_keep_their_bytes():
    fitter = hepcl.Mahi(conditions=hepcl.simulate.hcal().conditions)
    Path("empty").mkdir()
    fitter.save_conditions("empty")
    assert not list(Path("empty").glob(".*"))
    assert_same_records(fitter, hepcl.Mahi(conditions="empty"), [()])


def test_trained_tables_keep_their_bytes_and_serve_the_seeders():
    events = hepcl.simulate.tracker(pileup=20, strips=True)
    hepcl.train_tracks(*events, volumes=[7, 8, 9], output="tables")
    finder = hepcl.Tracks(conditions={0: "tables", 9: {"beamSpot": {"beamPosX": 0.1}}})
    finder.save_conditions("saved")
    read = hepcl.Tracks(conditions="saved")
    assert_same_records(finder, read, [(0,), (9,)])
    assert read.settings(9) == finder.settings(9) != finder.settings(8)
    assert hepcl.Gbts(conditions="saved").settings(9)["beamPosX"] == pytest.approx(0.1)
    seeder = hepcl.Triplet(conditions="tables")
    seeder.save_conditions("seeder")
    assert (
        hepcl.Triplet(conditions="seeder").settings()
        == seeder.settings()
        != hepcl.Triplet().settings()
    )


def test_nothing_of_the_users_is_touched():
    seeder = hepcl.Triplet(conditions={"beamSpot": {"beamPosX": 0.1}})
    Path("mine").mkdir()
    Path("mine/conditions.json").write_text("mine")
    for path in ("mine", "mine/conditions.json"):
        with pytest.raises(hepcl.OutputError, match=path):
            seeder.save_conditions(path)
    with pytest.raises(hepcl.ConditionsError, match="no conditions to save"):
        hepcl.Triplet().save_conditions("none")
    assert [path.read_text() for path in Path().rglob("*.*")] == ["mine"]


def test_a_subfolder_with_a_wrong_name_or_an_early_start_is_refused():
    hepcl.Triplet(conditions={5: {"beamSpot": {"beamPosX": 0.1}}}).save_conditions("saved")
    with pytest.raises(hepcl.ConditionsError, match="from-run-5: this interval starts before"):
        hepcl.Triplet(conditions={6: "saved"})
    for name in ("from-run-6-7", "from-run-4294967296", "from-run--1"):
        shutil.copytree("saved/from-run-5", f"saved/{name}")
        with pytest.raises(hepcl.ConditionsError, match=f"{name}: this seems to be an interval"):
            hepcl.Triplet(conditions="saved")
        shutil.rmtree(f"saved/{name}")


def test_ids_of_both_formats_are_decoded():
    # -1 1 1 HB in both formats, 29 71 3 HE, and 35 3 2 HF in the older one.
    found = hepcl.decode_hcal_ids([0x43100401, 0x42004081, 0x45387447, 0x4800B183])
    indices = [found[name].tolist() for name in ("subdetector", "ieta", "iphi", "depth")]
    assert indices == [[1, 1, 2, 4], [-1, -1, 29, 35], [1, 1, 71, 3], [1, 1, 3, 2]]
    np.testing.assert_allclose(found["eta"], [-0.0435, -0.0435, 2.934, np.nan])
    np.testing.assert_allclose(np.degrees(found["phi"]), [2.5, 2.5, -5, np.nan])
    assert hepcl.decode_hcal_ids(0x43100401)["ieta"] == -1
    for bad in (7, 0x43100400, -1, 2**32 + 0x43100401):
        with pytest.raises(hepcl.InputError, match=str(bad)):
            hepcl.decode_hcal_ids([0x43100401, bad])


def test_the_simulated_channels_lie_in_the_barrel_and_the_endcaps():
    found = hepcl.decode_hcal_ids(hepcl.simulate.hcal().digis["id"])
    assert set(found["subdetector"]) == {1, 2}
    assert np.abs(found["eta"][found["subdetector"] == 1]).max() < 1.4 < np.abs(found["eta"]).max()


def test_the_older_ids_of_a_real_dump_give_the_indices_beside_them(tracking):
    with gzip.open(tracking.parent / "others/cms-tables/db_gains.txt.gz", "rt") as file:
        names = {"HB": 1, "HE": 2, "HO": 3, "HF": 4}
        rows = [row for row in map(str.split, file) if len(row) > 4 and row[3] in names]
    found = hepcl.decode_hcal_ids([int(row[-1], 16) for row in rows])
    assert len(rows) > 9000 and found["subdetector"].tolist() == [names[row[3]] for row in rows]
    for place, name in enumerate(("ieta", "iphi", "depth")):
        assert found[name].tolist() == [int(row[place]) for row in rows]
