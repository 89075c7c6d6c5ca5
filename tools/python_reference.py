"""Writes the Python reference: the package's public names, with their docstrings."""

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
        parameter.replace(annotation=empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    return f"{name}{inspect.Signature(parameters)}"


def _paragraphs(described: Any) -> Iterator[str]:
    for paragraph in (inspect.getdoc(described) or "").split("\n\n"):
        title, _, body = paragraph.partition(":\n")
        if title.startswith("Args") and described in hepcl.Algorithm.__subclasses__():
            return
        if title in ("Args", "Attributes", "Inputs", "Outputs"):
            yield from [f"{title}:"] * (title != "Args")
            entries = re.findall(r"^    (\S+): (.*(?:\n {8}.*)*)", body, re.M)
            yield "\n".join(f"- `{name}`: {plain(text)}" for name, text in entries)
        else:
            yield plain(paragraph)


def _entry(name: str, described: Any) -> Iterator[str]:
    # Users do not make the package's kinds of dict, and know their methods.
    if inspect.isclass(described) and issubclass(described, dict):
        yield from (f"### `{name}`", *_paragraphs(described))
        return
    is_algorithm = described in hepcl.Algorithm.__subclasses__()
    yield f"### `{_call(name, hepcl.Algorithm if is_algorithm else described)}`"
    yield from _paragraphs(described)
    members = dict(vars(described)) if inspect.isclass(described) else {}
    # A chain has the same methods from these private bases, and its text says so.
    if described is hepcl.Algorithm:
        members = {
            name: member
            for base in described.__mro__[-2::-1]
            for name, member in vars(base).items()
        }
    for name, member in members.items():
        is_property = isinstance(member, property)
        if not name.startswith("_") and (is_property or inspect.isfunction(member)):
            yield f"#### `.{name if is_property else _call(name, member)}`"
            yield from _paragraphs(member)


def _section(module: ModuleType) -> Iterator[str]:
    yield f"## {module.__name__}"
    exceptions = []
    for name in module.__all__:
        exported = getattr(module, name)
        if inspect.isclass(exported) and issubclass(exported, Exception):
            bases = ", ".join(f"`{base.__name__}`" for base in exported.__bases__)
            exceptions.append((f"`{name}`", bases, plain(exported.__doc__ or "")))
        elif callable(exported):
            yield from _entry(name, exported)
    if exceptions:
        yield "### Exceptions"
        yield table(("Class", "Bases", "Cause"), exceptions)


def describe() -> str:
    modules = (hepcl, hepcl.simulate, hepcl.plot, hepcl.dask, hepcl.acts)
    return "\n\n".join(line for module in modules for line in _section(module))
