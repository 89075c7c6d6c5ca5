"""Seeds the tree "hits" of a ROOT file, and writes the tree "seeds" with the same entries.

usage: root_files.py HITS.root SEEDS.root
An entry is an event. It has a number in the branch event, and a value for each hit in x, y and z.
"""

import sys

import uproot

import hepcl


def main(source: str, target: str) -> None:
    seeder = hepcl.Triplet(preset="generic", minPt=0.5)
    with uproot.open(source) as hits, uproot.recreate(target) as out:
        for events in hits["hits"].iterate(["event", "x", "y", "z"], step_size=100):
            branches = {"event": events["event"], "seed": seeder.run(events).to_awkward()}
            if "seeds" in out:
                out["seeds"].extend(branches)
            else:
                out.mktree("seeds", branches)


if __name__ == "__main__":
    main(*sys.argv[1:])
