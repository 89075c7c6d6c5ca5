"""The Python package's public names, with their docstrings."""

import inspect
import re
from collections.abc import Iterator
from types import ModuleType
from typing import Any

import hepcl
from markdown import plain, table


def _call(name: str, function: Any) -> str:
    empty = inspect.Parameter.empty
    parameters = [
        own.replace(annotation=empty)
        for own in inspect.signature(function).parameters.values()
        if own.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def _paragraphs(described: Any) -> Iterator[str]:
    for paragraph in (inspect.getdoc(described) or "").split("\n\n"):
        title, _, body = paragraph.partition(":\n")
        if title.startswith("Args") and described in hepcl.Algorithm.__subclasses__():
            return
        if title in ("Args", "Attributes"):
            yield from ["Attributes:"] * (title == "Attributes")
            entries = re.findall(r"^    (\S+): (.*(?:\n {8}.*)*)", body, re.M)
            yield "\n".join(f"- `{name}`: {plain(text)}" for name, text in entries)
        else:
            yield plain(paragraph)


def _entry(name: str, described: Any) -> Iterator[str]:
    is_algorithm = described in hepcl.Algorithm.__subclasses__()
    yield f"### `{_call(name, hepcl.Algorithm if is_algorithm else described)}`"
    yield from _paragraphs(described)
    for member, own in vars(described).items() if inspect.isclass(described) else ():
        if not member.startswith("_") and (inspect.isfunction(own) or isinstance(own, property)):
            yield f"#### `.{member if isinstance(own, property) else _call(member, own)}`"
            yield from _paragraphs(own)


def _section(module: ModuleType) -> Iterator[str]:
    yield f"## {module.__name__}"
    exceptions = []
    for name in module.__all__:
        own = getattr(module, name)
        if inspect.isclass(own) and issubclass(own, Exception):
            bases = ", ".join(f"`{base.__name__}`" for base in own.__bases__)
            exceptions.append((f"`{name}`", bases, plain(own.__doc__ or "")))
        elif callable(own):
            yield from _entry(name, own)
    if exceptions:
        yield "### Exceptions"
        yield table(("Class", "Bases", "Cause"), exceptions)


def describe() -> str:
    modules = (hepcl, hepcl.simulate, hepcl.plot, hepcl.dask)
    return "\n\n".join(line for module in modules for line in _section(module))
