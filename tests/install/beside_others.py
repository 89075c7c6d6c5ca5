"""Passes seeds through h5py and pyarrow, which hold libraries like the wheel's.

usage: beside_others.py HITS CONFIG MODULE...    It first imports the modules, in that order.
"""

import importlib
import sys

hits, config, *modules = sys.argv[1:]
loaded = {name: importlib.import_module(name) for name in modules}
hepcl, h5py, parquet = (loaded[name] for name in ("hepcl", "h5py", "pyarrow.parquet"))

seeds = hepcl.Triplet(config=config).run(hits)
hepcl.write(seeds, "ours.h5")
with h5py.File("ours.h5") as ours, h5py.File("theirs.h5", "w") as theirs:
    theirs.attrs.update(ours.attrs)
    for name in ours:
        ours.copy(name, theirs)
    assert hepcl.compare(seeds, "ours.h5")
assert hepcl.compare(seeds, "theirs.h5")
parquet.write_table(seeds.to_arrow(), "theirs.parquet")
assert hepcl.compare(seeds, parquet.read_table("theirs.parquet"))
