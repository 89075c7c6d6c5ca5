"""Runs the examples that CMake does not build."""

import os
import runpy
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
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


def test_the_slurm_script_gives_the_file_of_one_run(monkeypatch):
    shutil.copytree(ROOT / "examples/batch", ".", dirs_exist_ok=True)
    Path("sbatch").write_text(SBATCH)
    Path("sbatch").chmod(0o755)
    monkeypatch.setenv("PATH", str(Path.cwd()), prepend=os.pathsep)
    command("simulate tracker --events 6 --pileup 2 -o events")
    subprocess.run("./slurm.sh", check=True)
    command("gbts events/*-hits.csv --preset trackml -o one.h5")
    assert Path("seeds.h5").read_bytes() == Path("one.h5").read_bytes()


@pytest.mark.slow
def test_the_notebook_goes_from_colliderml_to_tuned_tracks_in_parquet(tracking):
    Path("colliderml").symlink_to(tracking.parent / "others/colliderml")
    cells = runpy.run_path(str(ROOT / "examples/new_detector.py"))
    assert cells["report"]["keys"]["bFieldInZ"] == pytest.approx(3, abs=0.02)
    assert cells["seeding"].meets_limit and cells["seeding"].check["efficiency"] > 0.95
    trained, tuned = (score["efficiency"] for score in cells["scores"].values())
    assert tuned > trained > 0.8
    np.testing.assert_array_equal(hepcl.read("tracks.parquet")["qop"], cells["tracks"]["qop"])
    assert len(list(Path().glob("*.png"))) == 4
