"""Writes the parts of the manual that follow from the code, with the wheel installed."""

import argparse
import re
import sys
from pathlib import Path

import c_reference
import key_tables
import man_page
import python_reference

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
MADE = re.compile(r"(<!-- Made by \./dev manual: (.*?) -->\n).*?(<!-- End -->)", re.DOTALL)


def part(name: str) -> str:
    if name == "the C reference":
        return c_reference.describe(ROOT / "include/hepcl")
    if name == "the Python reference":
        return python_reference.describe()
    return key_tables.describe(*name.removeprefix("keys of ").split())


def pages() -> dict[Path, str]:
    texts = {
        path: MADE.sub(lambda old: f"{old[1]}\n{part(old[2])}\n\n{old[3]}", path.read_text())
        for path in DOCS.glob("*.md")
    }
    return texts | {DOCS / "hepcl.1": man_page.describe(texts[DOCS / "command-line.md"])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if a page would change")
    check = parser.parse_args().check
    for path, text in pages().items():
        if text == path.read_text():
            continue
        if check:
            sys.exit(f"{path.relative_to(ROOT)} is out of date; run ./dev manual")
        path.write_text(text)


if __name__ == "__main__":
    main()
