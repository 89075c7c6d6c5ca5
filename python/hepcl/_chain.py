"""Chains of algorithms, from Python objects or from a JSON file."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

from ._algorithm import Algorithm, new_chain
from ._catalog import class_of
from ._context import Context
from ._errors import ArgumentError, SettingsError
from ._native import FilePath, Handle, c_text, call, ffi, items, lib, text
from ._runner import Runner

Steps = list[tuple[str, Algorithm]]


def _algorithm_of(step: Handle) -> Algorithm:
    """From a step_recipe."""
    conditions: dict[tuple[int, int], list[Any]] = {}
    for source in items(step.sources, step.source_count):
        path = text(source.path)
        start = divmod(source.since, 2**32)
        conditions.setdefault(start, []).append(
            {text(source.record): path} if source.record else path
        )
    return class_of(lib.hepcl_settings_algorithm(step.settings))(
        text(lib.hepcl_settings_last_preset(step.settings)) or None,
        config=json.loads(text(step.keys_json) or "{}"),
        conditions=conditions or None,
    )


def _default_name(algorithm: Algorithm) -> str:
    chain = algorithm._build_chain()
    return text(lib.hepcl_chain_step(chain, 0).name)


def _read(path: FilePath) -> tuple[Steps, dict[str, str], dict[str, str]]:
    """The steps of a chain's file, the sources of their inputs, and its outputs."""
    steps, sources = [], {}
    memory = ffi.new("chain_recipe *")
    with ffi.gc(memory, lib.hepcl_binding_recipe_clear) as recipe:
        call(lib.hepcl_binding_recipe_read, recipe, c_text(path))
        for step in items(recipe.steps, recipe.step_count):
            algorithm = _algorithm_of(step)
            name = text(step.name) if step.name else _default_name(algorithm)
            steps.append((name, algorithm))
            for wire in items(step.wires, step.wire_count):
                sources[f"{name}.{text(wire.input)}"] = text(wire.source)
        outputs = items(recipe.outputs, recipe.output_count)
        return steps, sources, {text(output.name): text(output.source) for output in outputs}


def _named(steps: Mapping[str, Algorithm] | Sequence[Algorithm]) -> Steps:
    algorithms = list(steps.values() if isinstance(steps, Mapping) else steps)
    if not algorithms or not all(isinstance(algorithm, Algorithm) for algorithm in algorithms):
        raise ArgumentError("a chain takes a path, or a dict or list of one or more algorithms")
    names = steps if isinstance(steps, Mapping) else map(_default_name, algorithms)
    return list(zip(names, algorithms, strict=True))


def _shared_context(steps: Steps) -> Context:
    chosen = {algorithm.context for _, algorithm in steps} - {Context()}
    if len(chosen) > 1:
        raise ArgumentError(
            "the steps have different devices, and a chain runs on one; give `device`"
        )
    return chosen.pop() if chosen else Context()


class Chain(Runner):
    """Algorithms that run one after another, with the tables between them on the device.

    It has `run` and `iterate` as an algorithm does. Threads may share one, and it can be pickled.

    Args:
        steps: A dict from names to algorithms; a list of algorithms, which then give the names; or
            the JSON file that `hepcl run` takes.
        sources: A dict from "STEP.INPUT" to "STEP.OUTPUT", or to a name for an input of the chain.
            Any other input takes the nearest earlier output of its own name, or else is an input
            of the chain.
        outputs: A dict from names of your choice to "STEP.OUTPUT". The first is what `run` gives;
            by default that is the first output of the last step.
        device: A Context, or the `device` of one. Default: that of the steps.

    Attributes:
        steps: A dict from the name of each step to its algorithm.
        context: The Context that it runs on.
    """

    steps: dict[str, Algorithm]

    def __init__(
        self,
        steps: Mapping[str, Algorithm] | Sequence[Algorithm] | FilePath,
        *,
        sources: Mapping[str, str] | None = None,
        outputs: Mapping[str, str] | None = None,
        device: Context | str | int | None = None,
    ) -> None:
        named, wired, shown = (
            _read(steps) if isinstance(steps, str | os.PathLike) else (_named(steps), {}, {})
        )
        context = (
            _shared_context(named)
            if device is None
            else device
            if isinstance(device, Context)
            else Context(device)
        )
        self.__setstate__(
            {
                "steps": named,
                "sources": wired | dict(sources or {}),
                "outputs": shown if outputs is None else dict(outputs),
                "context": context,
            }
        )
        # This refuses wrong names now. Columns are checked at the first run, on the device.
        self._build_chain()

    def __getstate__(self) -> dict[str, Any]:
        return self._state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._state, self.steps = state, dict(state["steps"])
        doubts = [
            f"step {name}: {doubt}"
            for name, algorithm in state["steps"]
            for doubt in algorithm._doubts
        ]
        self._prepare(state["context"], doubts)

    def _build_chain(self) -> Handle:
        sources: dict[str, dict[str, str]] = {name: {} for name in self.steps}
        for taker, source in self._state["sources"].items():
            step, _, taken_as = taker.partition(".")
            if step not in sources or not taken_as:
                raise SettingsError(
                    f"sources: {taker} is not STEP.INPUT; the steps are {', '.join(sources)}"
                )
            sources[step][taken_as] = source
        chain = new_chain()
        for name, algorithm in self._state["steps"]:
            algorithm._add_to_chain(chain, name, sources[name])
        for name, source in self._state["outputs"].items():
            call(lib.hepcl_chain_name_output, chain, c_text(name), c_text(source))
        return chain

    def __repr__(self) -> str:
        return f"Chain({self.steps!r})"
