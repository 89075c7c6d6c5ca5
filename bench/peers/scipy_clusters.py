"""Times SciPy's connected components as a peer of the clustering, on cells in numpy arrays.

usage: scipy_clusters.py CELLS.csv

It prints JSON with the least CPU time of a few runs. The job ends with each cluster's mean channels
and charge, so it lacks our look-up of the modules and the turn into space.
"""

import json
import sys
import time
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

ROW = 1 << 16  # what a step along u adds to a key


def find_clusters(cells: Any) -> list[Any]:
    module = (cells["volume_id"] << 8 | cells["layer_id"]) << 16 | cells["module_id"]
    keys, places = np.unique(module << 32 | cells["ch0"] << 16 | cells["ch1"], return_inverse=True)
    firsts, seconds = [], []
    for step in (1, ROW - 1, ROW, ROW + 1):
        found = np.searchsorted(keys, keys + step).clip(max=len(keys) - 1)
        touching = np.flatnonzero(keys[found] == keys + step)
        firsts.append(touching)
        seconds.append(found[touching])
    edges = np.concatenate(firsts), np.concatenate(seconds)
    graph = coo_array((np.ones(len(edges[0]), bool), edges), shape=(len(keys), len(keys)))
    labels = connected_components(graph, directed=False)[1][places]
    charge = np.bincount(labels, cells["value"])
    means = [np.bincount(labels, cells["value"] * cells[name]) / charge for name in ("ch0", "ch1")]
    return [*means, charge]


def main() -> None:
    table = np.genfromtxt(sys.argv[1], delimiter=",", names=True)
    cells = {
        name: table[name].astype(float if name == "value" else int) for name in table.dtype.names
    }
    times = []
    for _ in range(7):
        start = time.process_time()
        clusters = find_clusters(cells)
        times.append(time.process_time() - start)
    print(json.dumps({"ms_per_event": 1000 * min(times), "clusters": len(clusters[0])}))


if __name__ == "__main__":
    main()
