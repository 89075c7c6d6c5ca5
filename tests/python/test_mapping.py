"""rename and units, which must act alike in the command and in Python, on files and in memory."""

import json
from pathlib import Path

import numpy as np
import pandas
import pytest
from support import as_csv, assert_same, command, failure

import hepcl

RENAME = {"Evt Key": "event", "posX": "x", "posY": "y", "posZ": "z", "err2": "var_r"}
OPTIONS = "--rename 'Evt Key=event,posX=x,posY=y' --rename posZ=z,err2=var_r --units cm"


@pytest.fixture
def theirs(tracker):
    """Hits in cm under other names, beside a column x that is something else."""
    frame = tracker.hits.to_pandas().assign(var_r=np.float32(0.04))
    frame[["x", "y", "z"]] /= 10
    frame["var_r"] /= 100
    frame = frame.rename(columns={ours: name for name, ours in RENAME.items()}).assign(x=1.0)
    frame.to_csv("theirs.csv", index=False)
    frame.to_parquet("theirs.parquet")
    return frame


def test_every_way_gives_the_same_bytes(theirs, seeder):
    by_hand = {ours: theirs[name].to_numpy() for name, ours in RENAME.items()}
    for name, scale in {"x": 10, "y": 10, "z": 10, "var_r": 100}.items():
        by_hand[name] = by_hand[name].astype(float) * scale
    expected = as_csv(seeder.run(by_hand))
    assert expected.count("\n") > 100
    table = hepcl.Table(theirs, event_column="Evt Key")
    hepcl.write(table, "theirs.h5")
    for data in ("theirs.csv", "theirs.parquet", "theirs.h5", theirs, table):
        assert as_csv(seeder.run(data, rename=RENAME, units="cm")) == expected
    for path in ("theirs.csv", "theirs.parquet", "theirs.h5"):
        assert as_csv(seeder.run(hepcl.read(path, rename=RENAME, units="cm"))) == expected
    for path in ("theirs.csv", "theirs.h5"):
        assert command(f"triplet {path} --preset generic {OPTIONS}") == expected
        command(f"convert {path} {OPTIONS} -o ours.h5")
        assert command("triplet ours.h5 --preset generic") == expected
    assert np.array_equal(table["posX"], theirs["posX"])


def test_results_and_shards_record_them(theirs, seeder):
    command(f"triplet theirs.csv --preset generic {OPTIONS} -o seeds.h5")
    attributes = seeder.run(theirs, rename=RENAME, units="cm").attributes
    assert attributes["units"] == "cm" and attributes["rename"].startswith("Evt Key=event,posX=x")
    command("convert seeds.h5 -o copy.h5")
    assert hepcl.read("copy.h5").attributes == attributes
    command(f"triplet theirs.csv --preset generic {OPTIONS} --shard 0/2 -o 0.csv")
    command(f"triplet theirs.csv --preset generic {OPTIONS} --shard 1/2 -o 1.csv")
    assert command("convert 0.csv 1.csv -o -") == command("convert seeds.h5 -o -")
    command(f"triplet theirs.csv --preset generic {OPTIONS} --units m --shard 1/2 -o 1.csv")
    assert "1.csv" in failure("convert 0.csv 1.csv -o all.csv", 3)


def test_they_reach_truth_and_particles(tracker, seeder):
    hits, truth, particles = (table.to_pandas() for table in tracker)
    for frame, names in ((hits, ["x", "y", "z"]), (particles, ["vx", "vy", "vz"])):
        frame[names] *= 1000
    rename = {"pid": "particle_id", "momX": "px"}
    tables = [
        frame.rename(columns={ours: name for name, ours in rename.items()})
        for frame in (hits, truth, particles)
    ]
    for frame, name in zip(tables, ("hits", "truth", "particles"), strict=True):
        frame.to_csv(f"um-{name}.csv", index=False)
    seeds = seeder.run(tables[0], rename=rename, units="um")
    expected = hepcl.score(seeds, *tracker, units="mm")
    assert expected["efficiency"] > 0.5
    assert hepcl.score(seeds, *tables, units="um") == expected
    assert hepcl.score(seeds, "um-hits.csv", units="um") == expected
    hepcl.write(seeds, "seeds.h5")
    printed = json.loads(command("score seeds.h5 um-hits.csv --units um --json"))
    assert printed["efficiency"] == pytest.approx(expected["efficiency"], 1e-5)
    found = hepcl.match(seeds, *tables, units="um").particles
    np.testing.assert_allclose(found["vz"], tracker.particles["vz"], rtol=1e-6)
    joined = hepcl.hits_of(seeds, tables[0], units="um")["z"]
    np.testing.assert_allclose(joined, hepcl.hits_of(seeds, tracker.hits, units="mm")["z"], 1e-6)
    with pytest.raises(hepcl.ArgumentError, match="made from an input in um") as refusal:
        hepcl.score(seeds, *tables)
    assert str(refusal.value) in failure("score seeds.h5 um-hits.csv", 2)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"units": "inch"}, "um, mm, cm or m, not 'inch'"),
        ({"rename": "posX"}, "rename takes pairs"),
        ({"rename": "a=x,a=y"}, "rename has a twice"),
        ({"rename": "a=x,eror=var_r"}, "no column eror to rename to var_r"),
        ({"rename": "a=x,evnt=event"}, "no column evnt to rename to event"),
        ({"rename": "x=a"}, "takes the input's name first, as in a=x"),
    ],
)
def test_a_slip_gets_the_same_message_everywhere(seeder, options, message):
    Path("hits.csv").write_text("a,y,z,error\n30,1,2,0.1\n")
    for data in ("hits.csv", pandas.read_csv("hits.csv")):
        with pytest.raises(hepcl.Error, match=message) as refusal:
            seeder.run(data, **options)
    ((option, value),) = options.items()
    status = 2 if refusal.type is hepcl.ArgumentError else 3
    assert message in failure(f"triplet hits.csv --preset generic --{option} {value}", status)


def test_names_may_be_swapped_but_not_merged(tracker, seeder):
    x, y, z = (tracker.hits.event(0)[name] for name in "xyz")
    expected = seeder.run({"x": x, "y": y, "z": z})
    assert_same(seeder.run({"z": x, "y": y, "x": z}, rename={"x": "z", "z": "x"}), expected)
    with pytest.raises(hepcl.InputError, match="a and b could both be x"):
        seeder.run({"a": x, "b": x, "y": y, "z": z}, rename={"a": "x", "b": "x"})
