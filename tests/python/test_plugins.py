"""Tests the example plugin, built outside the checkout: alone, and behind each seeder."""

import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import distributed
import numpy as np
import pytest
from support import ROOT, as_csv, assert_same, command, failure

import hepcl

SEEDERS = {"triplet": "generic", "gbts": "trackml"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Has the example's files, its build, and five simulated events."""
    folder = tmp_path_factory.mktemp("plugin")
    shutil.copytree(ROOT / "examples/plugin", folder, dirs_exist_ok=True)
    configure = 'cmake -S . -B build -DCMAKE_PREFIX_PATH="$(hepcl-config --prefix)"'
    subprocess.run(f"{configure} && cmake --build build", shell=True, check=True, cwd=folder)
    command(f"simulate tracker --events 5 --pileup 10 -o {folder}")
    return folder


@pytest.fixture(scope="module")
def library(folder):
    return folder / "build/libseed_length.so"


@pytest.fixture(scope="module")
def plugin(library):
    return hepcl.load(library)


@pytest.fixture(scope="module")
def files(folder):
    return sorted(folder.glob("*-hits.csv"))


def seeder_named(name):
    return getattr(hepcl, name.title())(SEEDERS[name])


@pytest.mark.parametrize("seeder", SEEDERS)
def test_lengths_are_those_of_the_seeds(plugin, folder, files, seeder):
    chain = hepcl.Chain(folder / f"{seeder}_lengths.json")
    results = chain.run(files, outputs={"lengths": None, "seeds": ["hits"]})
    hits, lengths, seeds = hepcl.read(files), results["lengths"], results["seeds"]
    assert len(lengths) == len(seeds) > 200
    rows = np.repeat(hits.offsets[:-1], np.diff(seeds.offsets))[:, None] + seeds["hits"]
    steps = np.diff(np.stack([hits[name] for name in "xyz"], axis=1)[rows], axis=1)
    is_used = np.arange(1, rows.shape[1]) < seeds["hits_count"][:, None]
    np.testing.assert_allclose(
        lengths["length"], (np.linalg.norm(steps, axis=2) * is_used).sum(axis=1), rtol=1e-5
    )
    last = seeds["hits"][np.arange(len(seeds)), seeds["hits_count"] - 1]
    np.testing.assert_array_equal(lengths["outermost"], last)
    assert lengths.counters["seed_length.long_seeds"] == (lengths["length"] >= 120).sum() > 0
    assert lengths.counters["seeder.seeds"] == len(seeds)


def test_the_command_python_and_dask_give_the_same_bytes(plugin, library, folder, files):
    with distributed.Client(n_workers=2, threads_per_worker=1, dashboard_address=None):
        for seeder, ending in [(name, ending) for name in SEEDERS for ending in ("csv", "h5")]:
            options = f"--plugin {library} --id-column hit_id --volumes 7,8,9 -o command.{ending}"
            command(f"run {folder}/{seeder}_lengths.json {folder}/*-hits.csv {options}")
            steps = {
                "seeder": seeder_named(seeder),
                "seed_length": plugin.SeedLength(minLength=120),
            }
            chain = hepcl.Chain(
                steps, sources={"seeder.points": "hits"} if seeder == "triplet" else {}
            )
            selection = {"id_column": "hit_id", "volumes": [7, 8, 9]}
            hepcl.write(chain.run(files, **selection), f"files.{ending}")
            hepcl.write(chain.run(hepcl.read(files), **selection), f"memory.{ending}")
            hepcl.write(chain.iterate(files, **selection), f"iterate.{ending}")
            hepcl.dask.write(hepcl.dask.run(chain, files, **selection), f"dask.{ending}")
            expected = Path(f"command.{ending}").read_bytes()
            assert len(expected) > 5000
            for way in ("files", "memory", "iterate", "dask"):
                assert Path(f"{way}.{ending}").read_bytes() == expected, (seeder, way, ending)


def test_c_runs_the_same_chain(plugin, library, folder, files):
    chain = folder / "gbts_lengths.json"
    printed = subprocess.check_output(
        [folder / "build/run_chain", library, chain, *files], text=True
    )
    rows = np.diff(hepcl.Chain(chain).run(files).offsets)
    assert printed.splitlines() == [
        f"event {event}: {count} rows" for event, count in enumerate(rows)
    ]


@pytest.mark.parametrize("seeder", SEEDERS)
@pytest.mark.parametrize("selection", [{}, {"id_column": "hit_id", "volumes": [7, 8, 9]}])
def test_seeds_may_come_from_a_file_or_a_table(plugin, library, folder, files, seeder, selection):
    options = "--id-column hit_id --volumes 7,8,9" if selection else ""
    inputs = f"{folder}/*-hits.csv --plugin {library} {options}"
    expected = command(f"run {folder}/{seeder}_lengths.json {inputs} --output seeds=seeds.h5")
    command("convert seeds.h5 -o seeds.csv")
    for name in ("seeds.h5", "seeds.csv"):
        assert command(f"seed_length {inputs} --input seeds={name} --set minLength=120") == expected
    measurer, seeds = plugin.SeedLength(minLength=120), hepcl.read("seeds.csv")
    hepcl.write(seeds, "seeds.parquet")
    for hits in (files, hepcl.read(files)):
        for given in ("seeds.csv", "seeds.parquet", seeds, seeds.to_pandas()):
            assert as_csv(measurer.run(hits, inputs={"seeds": given}, **selection)) == expected


def test_further_events_are_matched_by_number(plugin, files):
    hits, seeds = hepcl.read(files), seeder_named("gbts").run(files)
    measurer = plugin.SeedLength()
    whole = measurer.run(hits, inputs={"seeds": seeds})
    some = hepcl.concat([seeds.event(3), seeds.event(1)])
    hepcl.write(some, "some.csv")
    hepcl.write(some, "some.root", per_event=True)
    for given in (some, "some.csv", "some.root"):
        part = measurer.run(hits, inputs={"seeds": given})
        assert [len(part.event(place)) > 0 for place in range(5)] == [
            False,
            True,
            False,
            True,
            False,
        ]
        for place in (1, 3):
            assert_same(part.event(place), whole.event(place))
        with pytest.raises(hepcl.InputError, match="event 3"):
            measurer.run(files[:3], inputs={"seeds": given})


def test_a_seed_cannot_lead_a_kernel_past_the_hits(plugin, library, files):
    Path("seeds.csv").write_text("event,hits\n0,1 2 999999\n")
    message = "input seeds: column hits: no row in use has the name 999999"
    assert message in failure(
        f"seed_length {files[0]} --input seeds=seeds.csv --plugin {library}", 3
    )
    with pytest.raises(hepcl.InputError, match=message):
        plugin.SeedLength().run(files[0], inputs={"seeds": "seeds.csv"})


def test_a_plugin_has_help_and_keys(plugin, library):
    assert "seed_length     measure seeds along their hits" in command(f"--plugin {library} --help")
    text = command(f"seed_length --plugin={library} --help")
    assert "--input seeds=FILE" in text and "minLength = 100 mm" in text
    assert "--conditions DIR" not in text
    assert plugin.SeedLength.keys["minLength"].default == 100
    assert "seeds: hits, hits_count" in plugin.SeedLength.__doc__
    with pytest.raises(hepcl.SettingsError, match="the nearest is 'minLength'"):
        plugin.SeedLength(minLenght=3)
    assert hepcl.load(library).SeedLength is plugin.SeedLength


def test_a_lacking_input_is_named(plugin, library, files):
    assert "--input seeds=FILE" in failure(f"seed_length {files[0]} --plugin {library}", 2)
    with pytest.raises(hepcl.ArgumentError, match="nothing is given for the input seeds"):
        plugin.SeedLength().run(files[0])
    with pytest.raises(hepcl.ArgumentError, match="no further input seed, only seeds"):
        plugin.SeedLength().run(files[0], inputs={"seed": files[0]})


def test_a_pickle_loads_its_plugin(plugin):
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer))"
    pickled = pickle.dumps(plugin.SeedLength(minLength=7))
    assert (
        subprocess.check_output([sys.executable, "-c", script], input=pickled)
        == b"SeedLength(minLength=7)\n"
    )


def test_what_is_no_plugin_is_refused(library):
    Path("text.so").write_text("This is not a shared library.\n" * 10)
    subprocess.run("cc -shared -x c /dev/null -o empty.so", shell=True, check=True)
    shutil.copy(library, "copy.so")
    hepcl.load(library)
    causes = {
        "missing.so": "No such file",
        "text.so": "ELF",
        "empty.so": "hepcl_plugin_algorithm",
        "copy.so": "already named seed_length",
    }
    for name, cause in causes.items():
        assert cause in failure(f"devices --plugin {library} --plugin {name}", 3)
        with pytest.raises(hepcl.InputError, match=cause):
            hepcl.load(name)


def test_a_plugin_has_conditions_with_intervals():
    """The example momentum_filter, which has a record, becomes a plugin by one more function."""
    for ending in ("c", "h"):
        shutil.copy(ROOT / f"examples/momentum_filter.{ending}", ".")
    kernels = (ROOT / "examples/momentum_filter.cl").read_bytes()
    Path("momentum_filter.cl.bytes").write_text("".join(f"{byte}," for byte in kernels))
    with open("momentum_filter.c", "a") as source:
        source.write("const hepcl_algorithm *hepcl_plugin_algorithm(size_t i)")
        source.write("{ return i ? NULL : momentum_filter(); }\n")
    subprocess.run(
        "cc -shared -fPIC momentum_filter.c $(hepcl-config --cflags --libs) -o filter.so",
        shell=True,
        check=True,
    )
    for name, scale in (("early", 1), ("late", 2)):
        Path(name).mkdir()
        Path(name, "momentumScale.csv").write_text(f"thetaMax,scale\n4,{scale}\n")
    event = hepcl.simulate.tracker(pileup=5).hits
    hepcl.write([{**event, "event": run, "run": run} for run in (1, 9)], "hits.csv")
    Path("chain.json").write_text(
        """{"steps": [{"algorithm": "triplet", "preset": "generic"},
            {"name": "filter", "algorithm": "momentum filter", "settings": {"minMomentum": 0},
             "conditions": ["early", {"path": "late", "run": 5}]}]}"""
    )
    command("run chain.json hits.csv --plugin filter.so -o command.h5")
    hepcl.load("filter.so")
    kept = hepcl.Chain("chain.json").run("hits.csv")
    assert len(kept.event(0)) > 100
    np.testing.assert_array_equal(kept.event(1)["momentum"], 2 * kept.event(0)["momentum"])
    assert kept.attributes["conditions"].count("filter.momentumScale") == 2
    hepcl.write(kept, "python.h5")
    assert Path("python.h5").read_bytes() == Path("command.h5").read_bytes()
