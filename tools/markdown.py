"""Formats tables and text as Markdown, for the generated parts of the manual."""

from collections.abc import Iterable, Sequence


def table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(titles), "|" + "---|" * len(titles), *map(line, rows)])


def plain(text: str) -> str:
    """Puts text from the source on one line, and escapes what Markdown would take for markup."""
    return " ".join(text.split()).replace("<", "&lt;").replace("*", r"\*")
