"""The man page, from the program's help texts and the tables of its page in the manual."""

import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

# The help of an algorithm, and of no other command, ends with its keys.
KEYS = "\nKeys, "
# A list of an algorithm's columns has such a heading, without which its items would mean nothing.
COLUMNS = "Columns of "
# An item of the help is a name, whose words have single blanks, and its meaning beside or below.
ITEM = re.compile(r"^  (\S+(?: \S+)*)\s+(.*(?:\n {6,}.*)*)", re.M)
Item = tuple[str, str]


def _help(*command: str) -> str:
    program = Path(sys.executable).with_name("hepcl")
    return subprocess.check_output([program, *command, "--help"], text=True)


def _roff(text: str) -> str:
    line = " ".join(text.split()).replace("\\", r"\e").replace("-", r"\-")
    return r"\&" + line if line[0] in ".'" else line


def _list(items: Iterable[Item]) -> Iterator[str]:
    for name, meaning in items:
        yield from (".TP", rf"\fB{_roff(name)}\fR", _roff(meaning))


def _command(name: str, text: str, described_later: list[Item]) -> Iterator[str]:
    usage, _, rest = text.removeprefix("usage: ").partition("\n")
    yield from (f".SS {_roff(name)}", rf"\fB{_roff(usage)}\fR")
    for paragraph in rest.split("\n\n"):
        if paragraph.startswith(COLUMNS):
            heading = paragraph.partition("\n")[0]
            yield from (".PP", _roff(heading), ".RS", *_list(ITEM.findall(paragraph)), ".RE")
        elif items := ITEM.findall(paragraph):
            yield from _list(item for item in items if item not in described_later)
        else:
            yield from (".PP", _roff(paragraph))


def _table_under(title: str, page: str) -> list[Item]:
    section = page.partition(f"## {title}\n")[2].partition("\n## ")[0]
    bare = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", section).replace("`", "")
    return re.findall(r"^\| (.*?) \| (.*) \|$", bare, re.M)[1:]


def describe(command_line_page: str) -> str:
    helps = {name: _help(name) for name, _ in ITEM.findall(_help())}
    texts = {name: text.partition(KEYS)[0] for name, text in helps.items()}
    algorithms = [name for name, text in helps.items() if KEYS in text]
    first, *others = (ITEM.findall(texts[name].partition(COLUMNS)[0]) for name in algorithms)
    shared = [item for item in first if all(item in items for items in others)]
    lines = [
        r".\" Made by ./dev manual",
        ".TH HEPCL 1",
        ".SH NAME",
        r"hepcl \- LHC reconstruction algorithms on any OpenCL device",
        ".SH SYNOPSIS",
        r"\fBhepcl\fR COMMAND [OPTION]...",
        ".SH COMMANDS",
    ]
    for name, text in texts.items():
        lines += _command(name, text, shared if name in algorithms else [])
    lines += [
        f".SH OPTIONS OF {', '.join(algorithms[:-1])} AND {algorithms[-1]}".upper(),
        *_list(shared),
    ]
    lines += _list([("--help", "also list the algorithm's keys, with their defaults")])
    for title in ("Environment", "Exit status"):
        lines += [f".SH {title.upper()}", *_list(_table_under(title, command_line_page))]
    lines += [".SH SEE ALSO", "The manual is in share/doc/hepcl, under the prefix of the library."]
    return "\n".join(lines) + "\n"
