"""Makes a class for each algorithm of the C catalog, with keywords and help as it declares them."""

import inspect
import keyword
import os
import re
import threading
from types import SimpleNamespace
from typing import Any

from . import _settings
from ._algorithm import Algorithm
from ._native import FilePath, Handle, c_text, call, ffi, items, lib, listed, text

_classes: dict[str, type[Algorithm]] = {}
_making = threading.Lock()


def _columns_of(table: Handle) -> str:
    columns = items(table.columns, table.column_count)
    required = [text(column.name) for column in columns if column.presence == lib.HEPCL_REQUIRED]
    others = [text(column.name) for column in columns if column.presence != lib.HEPCL_REQUIRED]
    optional = [f"optionally {', '.join(others)}"] if others else []
    return f"    {text(table.name)}: {'; '.join(filter(None, [', '.join(required), *optional]))}"


def _docstring(declaration: Handle, cls: type[Algorithm]) -> str:
    summary = text(declaration.summary) or f"run {text(declaration.name)}"
    inputs, outputs = (
        items(declaration.inputs, declaration.input_count),
        items(declaration.outputs, declaration.output_count),
    )
    needed = len(inputs) - declaration.optional_input_count
    keys = [
        f"    {key.name} = {key.follows or key.default} {key.unit}".rstrip() + f": {key.meaning}"
        for key in cls.keys.values()
    ]
    paragraphs = [
        f"{summary[0].upper()}{summary[1:]}.",
        text(declaration.help).strip(),
        "\n".join(["Inputs:", *map(_columns_of, inputs[:needed])]),
        "\n".join(["Optional inputs, by a key or in a chain:", *map(_columns_of, inputs[needed:])])
        * (needed < len(inputs)),
        "\n".join(["Outputs:", *map(_columns_of, outputs)]),
        (inspect.getdoc(Algorithm) or "").partition("\n\n")[2],
        f"Presets: {', '.join(cls.presets)}" if cls.presets else "",
        "\n".join(["Keys, with their defaults:", *keys]) if keys else "",
    ]
    return "\n\n".join(filter(None, paragraphs))


def _signature(cls: type[Algorithm]) -> inspect.Signature:
    """Has the keys as keywords, for completion in notebooks."""
    common = dict(inspect.signature(Algorithm).parameters)
    del common["keys"]
    defaults = {
        name.partition(".")[0]: None if "." in name else key.default
        for name, key in cls.keys.items()
    }
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, default in defaults.items()
        if name.isidentifier() and not keyword.iskeyword(name) and name not in common
    ]
    return inspect.Signature([*common.values(), *keywords])


def _restored(plugin: str, name: str) -> Algorithm:
    """Unpickles an algorithm of a plugin, which another process has to load first."""
    load(plugin)
    return _classes[name].__new__(_classes[name])


def _make_class(algorithm: Handle, plugin: str | None) -> type[Algorithm]:
    name = text(algorithm.name)
    members: dict[str, Any] = {
        "__module__": __package__,
        "_declaration": algorithm,
        "keys": _settings.keys_of(algorithm),
        "presets": _settings.presets_of(algorithm),
    }
    if plugin:
        members["__reduce__"] = lambda self: (_restored, (plugin, name), self.__getstate__())
    words = re.split(r"[\W_]+", name)
    cls: Any = type("".join(word[:1].upper() + word[1:] for word in words), (Algorithm,), members)
    cls.__doc__ = _docstring(lib.hepcl_binding_full_declaration(algorithm), cls)
    cls.__signature__ = _signature(cls)
    made: type[Algorithm] = cls
    return made


def class_of(algorithm: Handle, plugin: str | None = None) -> type[Algorithm]:
    """The one class of a declaration. `plugin` is the library that it came from, if any."""
    name = text(algorithm.name)
    with _making:
        if name not in _classes:
            _classes[name] = _make_class(algorithm, plugin)
        return _classes[name]


def load(library: FilePath) -> SimpleNamespace:
    """Adds the algorithms of a plugin to the catalog, and gives their classes as attributes.

    An algorithm named seed_length becomes the class SeedLength. Files of chains can then name it
    too. A pickled one loads the library again, from the same absolute path.
    """
    path, first, count = os.path.abspath(library), ffi.new("size_t *"), ffi.new("size_t *")
    call(lib.hepcl_catalog_load, c_text(path), first, count)
    classes = [class_of(lib.hepcl_catalog_at(first[0] + index), path) for index in range(count[0])]
    return SimpleNamespace(**{cls.__name__: cls for cls in classes})


BUILT_IN = {cls.__name__: cls for cls in map(class_of, listed(lib.hepcl_catalog_at))}
