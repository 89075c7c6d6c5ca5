"""Tries the verdicts of the compilers' report on made-up figures; it needs no compiler."""

import sys
from dataclasses import replace
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "targets"))
import compilers
import report

USAGE = compilers.Usage(128, 32, 200, 1024, spilled_bytes=8, private_bytes=0, waves=7)
KERNEL = report.Kernel("gfx1100", "alpha", "alpha_find", "")


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"spilled_bytes": 12}, "spills 12 bytes, up from 8"),
        ({"waves": 6}, "6 waves, down from 7"),
        ({"spilled_bytes": 0, "waves": 8, "registers": 201}, None),
    ],
)
def test_only_more_spills_and_fewer_waves_are_regressions(change, fault):
    found = report.regressions({KERNEL: replace(USAGE, **change)}, {KERNEL: USAGE})
    assert found == ([f"gfx1100 alpha alpha_find: {fault}"] if fault else [])


def test_the_table_must_have_the_kernels_that_are_built():
    assert "not in the table" in report.regressions({KERNEL: USAGE}, {})[0]
    assert "not built" in report.regressions({}, {KERNEL: USAGE})[0]


@pytest.mark.parametrize(
    ("target", "waves", "is_missed"),
    [
        ("gfx942", 1, True),
        ("gfx942", 2, False),
        ("gfx1100", 5, True),
        ("gfx1100", 6, False),
        ("tgllp", 1, False),
        ("dg2", 8, True),
        ("pvc", 8, True),
    ],
)
def test_a_kernel_that_spills_is_held_to_its_targets_goal(target, waves, is_missed):
    table = {KERNEL._replace(target=target): replace(USAGE, waves=waves)}
    assert bool(report.missed_goals(table)) == is_missed


def test_the_stored_table_meets_the_goals_on_every_target():
    stored = report.read_table(report.TABLE)
    assert {kernel.target for kernel in stored} == set(report.TARGETS)
    assert not report.missed_goals(stored)


def test_intels_figures_are_for_one_item_and_local_memory_limits_its_waves(tmp_path):
    (tmp_path / "program").write_text(
        "\nkernels:\n"
        "  - name:            alpha_find\n"
        "      grf_count:       128\n"
        "      simd_size:       16\n"
        "      slm_size:        17000\n"
        "        usage:           single_space\n"
        "        size:            2048\n"
        "kernels_misc_info:\n"
    )
    log = "warning: kernel alpha_find  compiled SIMD16 allocated 128 regs and spilled around 11\n"
    found = report.TARGETS["pvc"].compiler.usages(log, tmp_path, 128)
    assert found == {"alpha_find": compilers.Usage(128, 16, 128, 17000, 44, 84, 4)}
