"""The ids of a Table's events as an array of hepcl_event_id, and back."""

import numpy as np

from ._arrays import Array
from ._foreign import ID_TYPES
from ._native import Handle, ffi
from ._table import Table

_MEMBERS = {
    "event": "number",
    "run": "run",
    "lumi": "lumi",
    "has_run": "has_run",
    "has_lumi": "has_lumi",
}
EVENT_ID = np.dtype(
    {
        "names": list(_MEMBERS),
        "formats": [np.uint64, np.uint32, np.uint32, np.bool_, np.bool_],
        "offsets": [ffi.offsetof("hepcl_event_id", member) for member in _MEMBERS.values()],
        "itemsize": ffi.sizeof("hepcl_event_id"),
    }
)


def ids_from(events: Handle, count: int) -> dict[str, Array]:
    """Copies an array of hepcl_event_id. There is a run or lumi if any event has one."""
    if not count:
        return {}
    ids = np.frombuffer(ffi.buffer(events, count * EVENT_ID.itemsize), EVENT_ID)
    known = [name for name in ID_TYPES if name == "event" or ids[f"has_{name}"].any()]
    return {name: ids[name].astype(ID_TYPES[name]) for name in known}


def c_ids_of(table: Table) -> Handle:
    if not table._ids:
        return ffi.NULL
    ids = np.zeros(len(table.offsets) - 1, EVENT_ID)
    for name, values in table.events.items():
        ids[name] = values
        if name != "event":
            ids[f"has_{name}"] = True
    return ffi.from_buffer("hepcl_event_id[]", ids.view(np.uint8))
