"""Draws the tables of run.py.

usage: plot.py TABLES.json PICTURE
"""

import json
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from harness import Tables

# For each bar: its label, its table and column, the factor to milliseconds, and its colour.
BARS = [
    ("Peer, one core", "one core", "peer, ms", 1, "#999999"),
    ("One core", "one core", "ms", 1, "#56b4e9"),
    ("All cores", "all cores", "ms", 1, "#0072b2"),
    ("GPU, one event", "GPU, one event", "us", 1e-3, "#e69f00"),
    ("GPU, batches", "GPU, batches", "us", 1e-3, "#d55e00"),
]


def draw_job(axes: Any, tables: Tables, job: str) -> None:
    for label, title, column, unit, colour in BARS:
        for row in tables.get(title, []):
            if row["job"] != job or column not in row:
                continue
            ms = row[column] * unit
            bars = axes.barh(label, ms, color=colour)
            axes.bar_label(bars, [f"{ms:.3g}"], padding=3)
            if "times the floor" in row and not label.startswith("Peer"):
                axes.plot(ms / row["times the floor"], label, "k|", markersize=14)
    axes.set(title=job, xscale="log", xlim=(2e-3, 3e5), xlabel="ms an event; | marks the floor")


def draw_growth(axes: Any, tables: Tables, job: str) -> None:
    for device, colour in [("CPU", "#0072b2"), ("GPU", "#e69f00")]:
        rows = [row for row in tables.get(f"{device}, by pile-up", []) if row["job"] == job]
        pile_ups, times = [row["pile-up"] for row in rows], [row["ms"] for row in rows]
        if rows:
            axes.loglog(pile_ups, times, "o-", color=colour, label=device)
    axes.set(xlabel="pile-up", xlim=(10, 4000), ylim=(1e-2, 1e5))


def main() -> None:
    tables: Tables = json.loads(Path(sys.argv[1]).read_text())
    names = [row["job"] for bar in BARS for row in tables.get(bar[1], [])]
    jobs = {name.split()[0]: name for name in reversed(names)}
    if not jobs:
        return
    figure = Figure(figsize=(2 + 3 * len(jobs), 5.5), layout="constrained")
    panels = figure.subplots(2, len(jobs), sharey="row", squeeze=False)
    for column, job in enumerate(reversed(jobs.values())):
        draw_job(panels[0, column], tables, job)
        draw_growth(panels[1, column], tables, job)
    panels[0, 0].invert_yaxis()
    panels[1, 0].set_ylabel("ms for one event")
    panels[1, 0].legend()
    figure.suptitle("; ".join(row["name"] for row in tables["devices"]), fontsize="medium")
    figure.savefig(sys.argv[2], dpi=90)


if __name__ == "__main__":
    main()
