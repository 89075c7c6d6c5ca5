"""Tests the chain that finds tracks, through the command and the class, on simulated events."""

import json
import pickle
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas
import pytest
from support import as_csv, assert_same, command

import hepcl

# For tests whose tables do not quite match their events.
with_doubts = pytest.mark.filterwarnings("ignore::hepcl.DataWarning")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A folder with three events, and the tables of their detector in det."""
    folder = tmp_path_factory.mktemp("tracks")
    command(f"simulate tracker --strips --k0s 20 --pileup 5 --events 3 -o {folder}")
    command(f"train-tracks {folder}/*0-hits.csv --volumes 7,8,9 -o {folder}/det")
    command(f"convert {folder}/*-hits.csv -o {folder}/hits.csv")
    return folder


@pytest.fixture(autouse=True)
def with_files(in_empty_folder, made):
    shutil.copytree(made, ".", dirs_exist_ok=True)


@pytest.fixture(scope="module")
def finder(made):
    return hepcl.Tracks(conditions=made / "det")


def hit_lists(tracks):
    events = np.repeat(np.arange(len(tracks.offsets) - 1), np.diff(tracks.offsets))
    rows = zip(events, tracks["hits"], tracks["hits_count"], strict=True)
    return [(event, *hits[:count]) for event, hits, count in rows]


def messages(line):
    ended = subprocess.run(f"hepcl {line}", shell=True, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return [line for line in ended.stderr.splitlines() if "warning" in line]


@pytest.mark.parametrize("passes", ["fast", "full", "displaced"])
def test_class_command_and_printed_chain_give_the_same_bytes(passes):
    options = f"--conditions det --passes {passes} --set zRange=150 --set seeds1.minPt=1.1"
    command(f"tracks hits.csv {options} --strict -o theirs.h5")
    finder = hepcl.Tracks(conditions="det", passes=passes, zRange=150, seeds1={"minPt": 1.1})
    tracks = pickle.loads(pickle.dumps(finder)).run("hits.csv", strict=True)
    hepcl.write(tracks, "ours.h5")
    assert Path("ours.h5").read_bytes() == Path("theirs.h5").read_bytes()
    assert json.loads(tracks.attributes["settings"])["seeds1"]["settings"]["zMax"] == 150

    Path("elsewhere").mkdir()
    Path("elsewhere/chain.json").write_text(command(f"tracks {options} --print-chain"))
    assert command("run elsewhere/chain.json hits.csv") == as_csv(tracks)
    assert_same(hepcl.Chain("elsewhere/chain.json").run("hits.csv"), tracks)


def test_batches_and_queues_change_nothing(finder):
    wanted = as_csv(finder.run("hits.csv"))
    for options in ("--batch 1 --queues 1", "--batch 3", "--batch 2 --queues 3"):
        assert command(f"tracks hits.csv --conditions det {options}") == wanted
    assert as_csv(hepcl.concat(finder.iterate("hits.csv"))) == wanted


def test_later_passes_find_more_and_the_rest_is_what_no_track_has(finder):
    hits = hepcl.read("event000000001-hits.csv")
    both = finder.run(hits, outputs=["tracks", "rest"])
    tracks, rest = both["tracks"], both["rest"]
    assert set(tracks["pass"]) == {1, 2, 3, 4} and (np.diff(tracks["pass"].astype(int)) >= 0).all()
    used = {row for _, *rows in hit_lists(tracks) for row in rows}
    assert list(rest["input_row"]) == sorted(set(range(len(hits["x"]))) - used)
    np.testing.assert_array_equal(rest["x"], hits["x"][rest["input_row"]])
    assert set(hits["volume_id"][list(used)]) > {7, 8, 9}
    truth = hepcl.read("event000000001-truth.csv")["particle_id"]
    pure = [len(set(truth[rows])) == 1 for _, *rows in hit_lists(tracks)]
    assert np.mean(np.array(pure)[tracks["pass"] > 1]) > 0.9


def test_hits_of_every_pass_have_the_names_of_the_input(finder):
    frame = pandas.read_csv("event000000001-hits.csv")
    frame["hit_id"] = 2**40 - 3 * frame.index
    frame.to_csv("named.csv", index=False)
    chosen = frame[frame["volume_id"].isin([8, 9, 13])]
    plain = finder.run(chosen, outputs=["tracks", "rest"])
    assert plain["tracks"]["pass"].max() > 1
    for id_column, names in (
        (None, chosen.index.to_numpy()),
        ("hit_id", chosen["hit_id"].to_numpy()),
    ):
        named = finder.run(
            "named.csv", volumes=[8, 9, 13], id_column=id_column, outputs=["tracks", "rest"]
        )
        wanted = [(0, *names[rows]) for _, *rows in hit_lists(plain["tracks"])]
        assert hit_lists(named["tracks"]) == wanted
        assert list(named["rest"]["input_row"]) == list(names[plain["rest"]["input_row"]])
    seeds = finder.run("named.csv", id_column="hit_id", outputs=["seeds2.seeds"])["seeds2.seeds"]
    assert 0 < seeds["hits"].max() < len(frame)


def test_a_mirrored_event_in_the_opposite_field_gives_the_same_particles(finder):
    frame = pandas.read_csv("hits.csv")
    field = finder.settings()["follow1"]["bFieldInZ"]
    mirrored = hepcl.Tracks(conditions="det", bFieldInZ=-field).run(
        frame.assign(y=-frame["y"]), strict=True
    )
    tracks = finder.run(frame)
    momenta = dict(zip(hit_lists(tracks), tracks["qop"], strict=True))
    pairs = zip(hit_lists(mirrored), mirrored["qop"], strict=True)
    alike = [qop == pytest.approx(momenta.get(hits), rel=1e-2) for hits, qop in pairs]
    assert sum(alike) > 0.98 * len(momenta)


@with_doubts
def test_one_beam_spot_finds_the_tracks_of_a_displaced_beam(finder):
    frame = pandas.read_csv("hits.csv")
    layers = pandas.read_csv("det/trackLayers.csv")
    layers["half_depth"] += 2
    layers.to_csv("det/trackLayers.csv", index=False)
    moved = frame.assign(x=frame["x"] + 1, y=frame["y"] + 1.5)
    wanted = set(hit_lists(finder.run(frame)))

    def share_found(**keys):
        found = hepcl.Tracks(conditions="det", **keys).run(moved)
        return len(wanted & set(hit_lists(found))) / len(wanted)

    assert share_found(beamPosX=1, beamPosY=1.5) > 0.9 > 0.6 > share_found()


@with_doubts
def test_each_run_gets_the_result_that_it_would_get_alone():
    shutil.copytree("det", "late")
    layers = pandas.read_csv("late/trackLayers.csv")
    layers = layers[layers["volume_id"] < 16].assign(sigma_u=lambda rows: 1.2 * rows["sigma_u"])
    layers[layers["layer_id"] != 8].to_csv("late/trackLayers.csv", index=False)
    keys = json.loads(Path("det/conditions.json").read_text())
    Path("late/conditions.json").write_text(json.dumps(keys | {"bFieldInZ": 2.2, "beamPosX": 0.2}))
    frame = pandas.read_csv("hits.csv")
    frame["run"] = frame["event"].map({0: 9, 1: 3, 2: 7})
    frame.to_csv("runs.csv", index=False)
    finder = hepcl.Tracks(conditions={2: "det", 7: "late"})
    together = finder.run(frame)
    for event, folder in enumerate(["late", "det", "late"]):
        alone = hepcl.Tracks(conditions=folder)
        assert finder.settings([9, 3, 7][event]) == alone.settings()
        assert_same(together.event(event), alone.run(frame).event(event))
    assert [finder.settings(run)["follow1"]["minScore"] for run in (3, 7)] == [25, 10]
    assert command("tracks runs.csv --conditions det@2 --conditions late@7") == as_csv(together)


@with_doubts
def test_printed_settings_keep_the_presets_field_map():
    Path("keys.json").write_text(command("tracks --preset trackml --print-config"))
    wanted = command("tracks hits.csv --preset trackml")
    assert command("tracks hits.csv --preset trackml --config keys.json") == wanted
    assert command("tracks hits.csv --preset trackml --set bFieldInZ=2") != wanted
    for config in (hepcl.Tracks("trackml").settings(), "keys.json"):
        assert as_csv(hepcl.Tracks("trackml", config=config).run("hits.csv")) == wanted


def test_a_field_map_may_be_a_file_or_a_table(finder):
    grid = {"r": [0, 0, 2000, 2000], "z": [-4000, 4000] * 2, "br": [0] * 4, "bz": [2.05] * 4}
    pandas.DataFrame(grid).to_csv("map.csv", index=False)
    command("tracks hits.csv --conditions det --field-map map.csv --strict -o mapped.h5")
    wanted = hepcl.read("mapped.h5")
    assert as_csv(wanted) != as_csv(finder.run("hits.csv"))
    frame = pandas.read_csv("hits.csv").assign(run=5)
    for given in ("map.csv", grid):
        mapped = hepcl.Tracks(conditions={5: "det"}, field_map=given)
        assert mapped.settings()["seeds4"]["bFieldInZ"] == pytest.approx(2.05)
        assert hit_lists(tracks := mapped.run(frame)) == hit_lists(wanted)
        np.testing.assert_array_equal(tracks["qop"], wanted["qop"])


@pytest.mark.filterwarnings("error")
def test_modules_may_have_the_further_columns_of_trackml():
    axes = {"rot_xu": 0, "rot_yu": 1, "rot_zu": 0, "rot_xv": 0, "rot_yv": 0, "rot_zv": 1}
    modules = pandas.DataFrame([{"volume_id": 8, "layer_id": 2, "module_id": 7, "cx": 32, **axes}])
    modules.to_csv("detectors.csv.gz", index=False)
    for given in (modules, "detectors.csv.gz"):
        assert list(hepcl.Tracks("trackml", modules=given).record("modules")["module_id"]) == [7]


def test_plain_arrays_and_events_without_hits_are_taken(finder):
    hits = hepcl.read("event000000001-hits.csv")
    arrays = {name: hits[name] for name in ("x", "y", "z", "volume_id", "layer_id")}
    assert hit_lists(finder.run(arrays)) == hit_lists(finder.run(hits))
    assert len(finder.run({name: values[:0] for name, values in arrays.items()})["qop"]) == 0


def test_a_bad_row_is_named_once_by_its_line():
    frame = pandas.read_csv("event000000001-hits.csv")
    rows = [frame.index[frame["volume_id"] == volume][5] for volume in (8, 13)]
    frame.loc[rows, "x"] = np.nan
    frame.to_csv("bad.csv", index=False)
    said = [line for line in messages("tracks bad.csv --conditions det") if "not finite" in line]
    assert [line.split()[2] for line in said] == [f"bad.csv:{row + 2}:" for row in rows]


def test_passes_that_find_nothing_left_do_not_warn(finder):
    frame = pandas.read_csv("event000000001-hits.csv")
    tracks = finder.run(frame)
    first = [
        lists[1:] for lists, n in zip(hit_lists(tracks), tracks["pass"], strict=True) if n == 1
    ]
    frame.iloc[[row for rows in first[:30] for row in rows]].to_csv("stiff.csv", index=False)
    assert messages("tracks stiff.csv --conditions det --passes displaced --stats stats.json") == []
    assert json.loads(Path("stats.json").read_text())["counts"]["seeds3.seeds"] == 0


def test_a_wrong_unit_gets_each_warning_once():
    said = messages("tracks hits.csv --conditions det --set bFieldInZ=20 --passes fast")
    assert sum("kilogauss" in line for line in said) == 1


@pytest.mark.parametrize("seeder", ["gbts", "triplet", "tracks"])
@with_doubts
def test_the_follower_takes_any_seeds_from_a_file_or_a_table(seeder):
    fit_only = seeder == "tracks"
    maker = getattr(hepcl, seeder.title())(conditions="det")
    follower = hepcl.Follow(conditions="det", fitOnly=fit_only)
    seeds = maker.run("hits.csv", id_column="hit_id")
    tracks = follower.run("hits.csv", inputs={"seeds": seeds}, id_column="hit_id")
    assert len(tracks["qop"]) > 200
    if fit_only:
        assert set(hit_lists(tracks)) <= set(hit_lists(seeds))
    for path in ("seeds.csv", "seeds.h5"):
        hepcl.write(seeds, path)
        options = f"--conditions det --id-column hit_id --set fitOnly={fit_only}"
        assert command(f"follow hits.csv --input seeds={path} {options}") == as_csv(tracks)


def test_mistakes_are_refused_when_it_is_made():
    with pytest.raises(hepcl.ConditionsError, match="trackLayers"):
        hepcl.Tracks()
    with pytest.raises(hepcl.SettingsError, match="the nearest is 'minPt'"):
        hepcl.Tracks("trackml", minPT=1)
    with pytest.raises(hepcl.SettingsError, match="impactMax is -1"):
        hepcl.Tracks("trackml", seeds4={"impactMax": -1})
    with pytest.raises(hepcl.ArgumentError, match="fast, full or displaced"):
        hepcl.Tracks("trackml", passes="slow")
    assert (
        repr(hepcl.Tracks("trackml", zRange=99)) == "Tracks('trackml', passes='full', zRange=99.0)"
    )
