"""Runs the examples that CMake does not build: the Python script and the batch scripts."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import awkward
import numpy as np
import uproot
from support import ROOT, command

import hepcl

# Imitates Slurm's sbatch. It runs the tasks of a job array at once on this machine, the last first.
SBATCH = """#!/bin/bash
[[ $* =~ --array=0-([0-9]+).--cpus-per-task=([0-9]+) ]]
export SLURM_ARRAY_TASK_COUNT=$((BASH_REMATCH[1] + 1)) SLURM_CPUS_PER_TASK=${BASH_REMATCH[2]}
for task in $(seq $((SLURM_ARRAY_TASK_COUNT - 1)) -1 0); do
    SLURM_ARRAY_TASK_ID=$task sh -c "${!#}" || exit
done
echo 1
"""


def test_a_root_file_goes_through_and_back():
    hits = hepcl.simulate.tracker(3, pileup=2).hits.to_awkward()[np.arange(250) % 3]
    with uproot.recreate("hits.root") as file:
        file.mktree("hits", {"event": np.arange(250) + 7} | {name: hits[name] for name in "xyz"})
    example = ROOT / "examples/root_files.py"
    subprocess.run([sys.executable, example, "hits.root", "seeds.root"], check=True)
    expected = hepcl.Triplet("generic", minPt=0.5).run(hits).to_awkward()
    with uproot.open("seeds.root") as file:
        written = file["seeds"].arrays()
    assert list(written.event) == list(range(7, 257))
    assert awkward.count(expected.top) > 10_000
    for name in expected.fields:
        assert awkward.array_equal(written[f"seed_{name}"], expected[name])


def test_the_slurm_script_gives_the_file_of_one_run(monkeypatch):
    shutil.copytree(ROOT / "examples/batch", ".", dirs_exist_ok=True)
    Path("sbatch").write_text(SBATCH)
    Path("sbatch").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()), prepend=os.pathsep)
    command("simulate tracker --events 6 --pileup 2 -o events")
    subprocess.run("./slurm.sh", check=True)
    command("gbts events/*-hits.csv --preset trackml -o one.h5")
    assert Path("seeds.h5").read_bytes() == Path("one.h5").read_bytes()
