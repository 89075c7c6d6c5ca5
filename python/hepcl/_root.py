"""ROOT files, through uproot. It reads a TTree or an RNTuple, and writes a TTree."""

import fnmatch
import itertools
import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, BinaryIO

import numpy as np

from ._arrays import Array
from ._entries import CHUNK_VALUES, Chunk, Entries, note_from
from ._errors import InputError, OutputError, imported
from ._paths import FilePart
from ._table import lists_flattened

TREE_CLASSES = ("TTree", "TNtuple", "TNtupleD", "ROOT::RNTuple")
DEFAULT_TREE = "events"


def _note_key(tree: str) -> str:
    return f"{tree}_hepcl"


def _choose_tree(file: Any, choice: str | None) -> tuple[str, list[str]]:
    """The tree's name, and the patterns of the collections that follow it behind a slash."""
    classes = file.classnames(cycle=False)
    trees = [name for name in classes if classes[name] in TREE_CLASSES]
    if choice is None and len(trees) == 1:
        return trees[0], []
    if choice is not None:
        before, _, collections = choice.rpartition("/")
        for name, patterns in ((choice, []), (before, collections.split(","))):
            if name.partition(";")[0] in trees:
                return name, patterns
    if not trees:
        raise InputError("the file has no TTree or RNTuple")
    problem = "name a tree" if choice is None else f"there is no tree {choice}; name one"
    raise InputError(f"{problem}, as in FILE.root:{trees[0]}; the file has {', '.join(trees)}")


def _members_of_collections(names: Sequence[str], patterns: list[str]) -> dict[str, list[str]]:
    """For each member that all the collections have, its column in each: x for A.x and B.x."""
    prefixes: dict[str, None] = {}
    for pattern in patterns:
        for mark in "._":
            heads = (name.partition(mark)[0] for name in names if mark in name)
            found = [pattern] if any(name.startswith(pattern + mark) for name in names) else []
            if found := found or [head for head in heads if fnmatch.fnmatchcase(head, pattern)]:
                prefixes |= dict.fromkeys(head + mark for head in found)
                break
        else:
            raise InputError(f"the tree has no branches {pattern}.NAME or {pattern}_NAME")
    first, present = next(iter(prefixes)), set(names)
    members = (name.removeprefix(first) for name in names if name.startswith(first))
    columns = {member: [prefix + member for prefix in prefixes] for member in members}
    return {member: parts for member, parts in columns.items() if present.issuperset(parts)}


class RootEntries(Entries):
    def __init__(self, source: BinaryIO, choice: str | None) -> None:
        uproot = imported("uproot", "root")
        file = uproot.open(source, array_cache=None)
        tree, patterns = _choose_tree(file, choice)
        self._tree = file[tree]
        self._is_ttree = isinstance(self._tree, uproot.TTree)
        self._find_columns(patterns)
        self.count = self._tree.num_entries
        note = _note_key(tree)
        self.note = note_from(str(file[note]) if note in file else None, self._tree.num_entries)
        self.largest_group = int(np.diff(self._group_starts(self.listed)).max(initial=0))

    def _find_columns(self, patterns: list[str]) -> None:
        counters = set()
        if self._is_ttree:
            leaves = [branch for branch in self._tree.itervalues() if not branch.branches]
            # Objects of one class may be split into branches of the same names.
            self._branches = {
                leaf.name
                if "." in leaf.name or leaf.top_level
                else f"{leaf.parent.name}.{leaf.name}": leaf
                for leaf in leaves
            }
            counters = {leaf.count_branch.name for leaf in leaves if leaf.count_leaf is not None}
        else:
            names = self._tree.keys()
            records = {name.rpartition(".")[0] for name in names}
            self._branches = {name: self._tree[name] for name in names if name not in records}
        members = _members_of_collections(list(self._branches), patterns) if patterns else {}
        self._parts = {name: [name] for name in self._branches} | members
        self.names = list(self._parts)
        self.listed = list(members) or [name for name in self.names if name not in counters]

    def _group_starts(self, names: Sequence[str]) -> list[int]:
        """Those of an RNTuple, or of the largest baskets, so that few are unpacked twice."""
        if not self._is_ttree:
            groups = self._tree.cluster_summaries
            return [*(group.num_first_entry for group in groups), self._tree.num_entries]
        branches = [self._branches[part] for name in names for part in self._parts[name]]
        fewest = min(branches, key=lambda branch: branch.num_baskets, default=None)
        return [0] if fewest is None else list(fewest.entry_offsets)

    def _least_chunk(self, names: Sequence[str]) -> int:
        """The entries that have about CHUNK_VALUES. A cluster of an RNTuple is large enough."""
        if not self._is_ttree:
            return 1
        size = max(self._branches[self._parts[name][0]].uncompressed_bytes for name in names)
        return int(CHUNK_VALUES * 4 * self._tree.num_entries // max(size, 1))

    def _column(self, name: str, first: int, end: int) -> Any:
        import awkward

        parts = [
            self._branches[part].array(entry_start=first, entry_stop=end, array_cache=None)
            for part in self._parts[name]
        ]
        return parts[0] if len(parts) == 1 else awkward.concatenate(parts, axis=1)

    def has_numbers(self, name: str) -> bool:
        import awkward
        import uproot

        branch = self._branches[self._parts[name][0]]
        unknown = uproot.interpretation.identify.UnknownInterpretation
        if self._is_ttree and isinstance(branch.interpretation, unknown):
            return False
        kind = self._column(name, 0, 0).type
        while hasattr(kind, "content"):
            kind = kind.content
        return isinstance(kind, awkward.types.NumpyType) and not kind.parameter("__array__")

    def chunks(self, names: Sequence[str], entries: range | None) -> Iterator[Chunk]:
        wanted = range(self._tree.num_entries) if entries is None else entries
        cuts, least = [wanted.start], self._least_chunk(names)
        for start in self._group_starts(names):
            if cuts[-1] + max(least, 1) <= start < wanted.stop:
                cuts.append(start)
        for first, end in itertools.pairwise([*cuts, wanted.stop]):
            yield {name: self._column(name, first, end) for name in names}

    def join(self, pieces: Sequence[Any]) -> Any:
        import awkward

        return awkward.concatenate(pieces)


class RootOutput:
    """Each call of `add` makes a basket of each branch. A named tree joins an existing file."""

    def __init__(self, part: FilePart, temporary: str) -> None:
        uproot = imported("uproot", "root")
        self._name, self._tree = part.tree or DEFAULT_TREE, None
        joins = part.tree and os.path.isfile(part.path) and os.path.getsize(part.path)
        if joins:
            shutil.copyfile(part.path, temporary)
        self._sink = open(temporary, "r+b")  # noqa: SIM115
        self._file = uproot.update(self._sink) if joins else uproot.recreate(self._sink)
        for key in self._file.keys(cycle=True):
            if key.partition(";")[0] in (self._name, _note_key(self._name)):
                del self._file[key]

    def add(
        self, ids: Mapping[str, Array], rows: Mapping[str, Array], offsets: Array | None
    ) -> None:
        """With `offsets` an entry is an event, and has the `ids`. Else `rows` has all columns."""
        import awkward

        if offsets is None:
            branches = {
                name: values if starts is None else awkward.unflatten(values, np.diff(starts))
                for name, values, starts in lists_flattened(rows)
            }
        else:
            # A TTree has no lists of lists, so a row's list stays filled up, beside its count.
            records = awkward.zip(dict(rows), depth_limit=1)
            branches = {**ids, "rows_in_entry": awkward.unflatten(records, np.diff(offsets))}
        if self._tree is None:
            if unfit := [name for name in rows if set(name) & set("[]/:")]:
                raise OutputError(f"a branch cannot be named {unfit[0]}; leave out [, ], / and :")
            types = {name: awkward.Array(values).type.content for name, values in branches.items()}
            self._tree = self._file.mktree(
                self._name,
                types,
                counter_name=lambda name: f"{name}_count",
                field_name=lambda _, inner: inner,
            )
        if len(next(iter(branches.values()))):
            self._tree.extend(branches)

    def finish(self, note: Mapping[str, Any]) -> None:
        self._file[_note_key(self._name)] = json.dumps(note)
        self.close()

    def close(self) -> None:
        with self._sink:
            self._file.close()
