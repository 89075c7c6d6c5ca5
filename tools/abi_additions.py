"""Checks that an ABI has only additions to a release's, so that the release's programs still run.

usage: abi_additions.py RELEASED.abi PRESENT.abi
"""

import re
import subprocess
import sys

# The structs that may grow, because the library reads the size that a program knows of them.
MAY_GROW = r"hepcl_(\w+_options|algorithm|device|context_counts|span|review|step)"
SUMMARY = re.compile(r"(Leaf changes|Changed leaf types) summary: .*|.* summary: 0 Removed, .*|")
GROWN_STRUCT = re.compile(
    rf"'struct {MAY_GROW}' changed:\n"
    r"  type size changed from (?P<old_size>\d+) to \d+ \(in bits\)\n"
    r"  \d+ data member insertions?:(\n    '.*', at offset \d+ \(in bits\))+"
)
ABIDIFF_FAILED = 3  # the bits of its exit status that mean an error, and not a difference


def is_harmless(paragraph: str) -> bool:
    """Whether a paragraph of abidiff's report is its summary, or a struct with new last fields."""
    if grown := GROWN_STRUCT.fullmatch(paragraph):
        offsets = re.findall(r"at offset (\d+)", paragraph)
        return min(map(int, offsets)) >= int(grown["old_size"])
    return all(map(SUMMARY.fullmatch, paragraph.splitlines()))


def main(released: str, present: str) -> None:
    # abidiff itself passes over new functions and new last values of enumerations.
    command = ["abidiff", "--leaf-changes-only", "--no-added-syms", released, present]
    ended = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if ended.returncode < 0 or ended.returncode & ABIDIFF_FAILED:
        sys.exit(f"abidiff cannot compare {released} and {present}")
    paragraphs = re.split(r"\n{2,}", ended.stdout.strip())
    if breaks := [paragraph for paragraph in paragraphs if not is_harmless(paragraph)]:
        sys.exit("\n\n".join([*breaks, f"{present} breaks programs built against the release."]))


if __name__ == "__main__":
    main(*sys.argv[1:])
