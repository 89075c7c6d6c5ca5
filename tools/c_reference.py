"""Writes the C reference: the public headers' types and functions, with their comments."""

import re
from pathlib import Path

from markdown import plain, table

# The headers that most programs need come first. Those that are not named here follow by alphabet.
ORDER = """status context queue settings triplet gbts follow tracks mahi processor table job
    chain conditions trace io stream"""
COMMENT = r"/\*((?:(?!\*/).)*)\*/"
FUNCTION = re.compile(
    rf"^(?:{COMMENT}\n)?HEPCL_API ([^;]*?\))(?:\s+HEPCL_PRINTF.*?)?;", re.M | re.S
)


def _section(header: Path) -> str:
    text = header.read_text()
    about = re.split(r"\*/|\n\n", text, maxsplit=1)[0].removeprefix("/*")
    lines = [f"## [{header.name}](../include/hepcl/{header.name})", plain(about)]
    if types := re.findall(r"^typedef (?:struct|enum) (\w+) \{", text, re.M):
        lines.append(f"Types: {', '.join(f'`{name}`' for name in types)}.")
    rows = [
        (f"`{' '.join(declaration.split())}`", plain(comment))
        for comment, declaration in FUNCTION.findall(text)
    ]
    if len(rows) != text.count("\nHEPCL_API "):
        raise SystemExit(f"{header} has a function in an unknown form")
    return "\n\n".join([*lines, table(("Function", "Contract"), rows)])


def describe(folder: Path) -> str:
    first = [folder / f"{name}.h" for name in ORDER.split()]
    others = sorted(set(folder.glob("*.h")) - {*first, folder / "hepcl.h"})
    return "\n\n".join(map(_section, first + others))
