"""Seeds and tracks, which are both called candidates, as lists of the names of their hits."""

from typing import Any

import numpy as np

from ._errors import InputError
from ._files import read_parts
from ._foreign import held_in_memory, take_apart
from ._inputs import InputSpec
from ._matching import MatchedEvents, events_of
from ._native import lib
from ._numbers import exactly, of_one_type
from ._paths import files_in
from ._selection import Selection
from ._table import Table, table_of
from ._truth import with_optional_event_column

SEEDS = InputSpec(lib.hepcl_binding_spec(b"seeds"))
THREE_HITS = ("bottom", "middle", "top")


def hit_lists(seeds: Any, event_column: str | None = None) -> Table:
    """Seeds or tracks as hits and hits_count, with the parameters and errors that they have."""
    seeds = held_in_memory(seeds)

    def load(chosen: str | None) -> Table:
        if files := files_in(seeds):
            return read_parts(files, Selection(event_column=chosen))
        wanted = frozenset((*SEEDS.columns, *THREE_HITS))
        return table_of(*take_apart(seeds, wanted, chosen))

    table = seeds if isinstance(seeds, Table) else with_optional_event_column(load, event_column)
    columns = table._columns
    if "hits" in columns and "hits_count" in columns:
        hits, counts = columns["hits"], columns["hits_count"]
    elif all(name in columns for name in THREE_HITS):
        hits = np.column_stack(of_one_type("hits", [columns[name] for name in THREE_HITS]))
        counts = np.full(len(hits), len(THREE_HITS))
    else:
        raise InputError("seeds need bottom, middle and top, or else hits and hits_count")
    if hits.ndim != 2 or counts.max(initial=0) > min(hits.shape[1], SEEDS.columns["hits"].width):
        raise InputError("hits_count is past the width of hits")
    lists = {name: columns[name] for name in SEEDS.columns if name in columns}
    lists |= {"hits": hits, "hits_count": counts}
    lists = {name: exactly(name, array, SEEDS.columns[name].dtype) for name, array in lists.items()}
    found = table_of(lists, table.offsets, table._ids)
    found.attributes = table.attributes
    return found


def seeded_events(seeds: Table) -> MatchedEvents:
    return MatchedEvents("the table of seeds", events_of(seeds))
