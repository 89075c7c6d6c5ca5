"""Writes the figures of the kernels that need the most into the manual."""

import re
from pathlib import Path

from compilers import Usage

# By case and kernel. A row has the worst figures among the kernel's builds in that case.
ROWS = {
    ("clusters", "clusters_find"): "Clusters `find`",
    ("triplet", "triplet_find"): "Triplet `find`",
    ("triplet/strips", "triplet_find"): "The same with strips",
    ("gbts", "gbts_edges"): "GBTS `edges`",
    ("gbts", "gbts_links"): "GBTS `links`",
    ("gbts", "gbts_follow"): "GBTS `follow`",
    ("follow", "follow_outwards"): "Follower `outwards`",
    ("follow", "follow_inwards"): "Follower `inwards`",
    ("vertices", "vertices_weigh"): "Vertices `weigh`",
    ("mahi", "mahi_reconstruct"): "MAHI `run3`",
    ("mahi/run2", "mahi_reconstruct"): "MAHI `run2`",
}
PLACE = re.compile(r"(<!-- Made by \./dev test --targets --store -->\n).*?(<!-- End -->)", re.S)


def cell(builds: list[Usage]) -> str:
    spilled = max(build.spilled_bytes for build in builds)
    return (
        f"**{min(build.waves for build in builds)}**, {max(build.registers for build in builds)}, "
        f"{max(build.local_bytes for build in builds) / 1024:.0f} KiB"
        + (f"; spills {spilled} B" if spilled else "")
    )


def write_summary(page: Path, by_target: dict[str, dict[tuple[str, str], list[Usage]]]) -> None:
    """`by_target` has the builds of each case and kernel, under the title of their column."""
    rows = [["Kernel", *by_target]]
    for key, title in ROWS.items():
        rows.append([title, *(cell(builds[key]) for builds in by_target.values())])
    lines = [f"| {' | '.join(row)} |\n" for row in rows]
    lines.insert(1, "|---" * len(rows[0]) + "|\n")
    page.write_text(PLACE.sub(lambda old: old[1] + "".join(lines) + old[2], page.read_text()))
