"""What a result records of the settings and conditions that made it, as its files' attributes."""

from collections.abc import Mapping

from ._native import Handle, c_text, call, ffi, lib, text

PROVENANCE = ("settings", "conditions")


def _take_texts(made: Handle) -> dict[str, str]:
    """Copies the texts of a C `provenance`, and frees them."""
    pointers = {name: getattr(made, name) for name in PROVENANCE}
    texts = {name: text(pointer) for name, pointer in pointers.items() if pointer}
    for pointer in pointers.values():
        lib.free(pointer)
    return texts


def attributes_of(conditions: Handle, used: tuple[int, ...]) -> dict[str, str]:
    """Those of a result whose events were in these intervals of a stream's conditions."""
    made, is_used = ffi.new("provenance *"), ffi.new("bool[]", conditions.count)
    for interval in used:
        is_used[interval] = True
    try:
        call(lib.hepcl_binding_provenance, conditions, is_used, made)
    finally:
        texts = _take_texts(made)
    return {"algorithm": text(lib.hepcl_binding_algorithm_attribute(conditions.chain)), **texts}


def joined_attributes(
    whole: Mapping[str, str], part: Mapping[str, str]
) -> tuple[dict[str, str], list[str]]:
    """Those of two results together, and the names of any that do not fit."""
    differing = sorted({name for name, _ in whole.items() ^ part.items()})
    if not set(differing) & set(PROVENANCE):
        return dict(whole), differing
    others = [name for name in differing if name not in PROVENANCE]
    # The call replaces the texts of the first, which must therefore come from malloc.
    texts = [lib.strdup(c_text(whole[name])) if name in whole else ffi.NULL for name in PROVENANCE]
    added = [c_text(part.get(name)) for name in PROVENANCE]
    made, fits = ffi.new("provenance *", texts), ffi.new("bool *")
    try:
        call(lib.hepcl_binding_provenance_join, made, ffi.new("provenance *", added), fits)
    finally:
        joined = {**whole, **_take_texts(made)}
    return joined, others if fits[0] else [*others, "settings"]
