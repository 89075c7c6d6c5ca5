"""Treats an algorithm, a chain and Tracks alike: as steps with keys, which a copy may change."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .. import _settings
from .._algorithm import Algorithm
from .._chain import Chain
from .._errors import SettingsError
from .._native import Handle, lib, listed, text
from .._runner import Runner
from .._tracks import Tracks, parsed_keys


class Step(NamedTuple):
    prefix: str  # "STEP." in a chain, and else empty
    algorithm: str
    keys: dict[str, _settings.Key]
    values: dict[str, Any]


def _all_settings(runner: Any) -> dict[str, Any]:
    """The value of every key; in a chain, a dict of those for each step."""
    if isinstance(runner, Chain):
        return {name: step.settings() for name, step in runner.steps.items()}
    return dict(runner.settings())


def config_of(runner: Runner) -> dict[str, Any]:
    """Its keys as `config` takes them. Those that Tracks derives must go on following the runs."""
    if not isinstance(runner, Tracks):
        return _all_settings(runner)
    steps, config = steps_of(runner), dict[str, Any]()
    for name, values in runner.__getstate__()["keys"]:
        is_list = any(isinstance(step.values[key], list) for step, key in places_of(name, steps))
        # A later value must also come after all that it overrides.
        config.pop(name, None)
        config[name] = values[0] if values and not is_list else values
    return config


def steps_of(runner: Runner) -> list[Step]:
    chain, values, is_lone = runner._build_chain(), _all_settings(runner), _is_lone(runner)

    def described(step: Handle) -> Step:
        name, algorithm = text(step.name), lib.hepcl_settings_algorithm(step.settings)
        prefix, in_force = ("", values) if is_lone else (f"{name}.", values[name])
        return Step(prefix, text(algorithm.name), _settings.keys_of(algorithm), in_force)

    return [described(step) for step in listed(lib.hepcl_chain_step, chain)]


def _is_lone(runner: Runner) -> bool:
    return isinstance(runner, Algorithm)


def places_of(name: str, steps: list[Step]) -> list[tuple[Step, str]]:
    """The steps that KEY or STEP.KEY reaches, each with the key's own name."""
    own_names = ((step, name.removeprefix(step.prefix)) for step in steps)
    return [(step, key) for step, key in own_names if key in step.keys]


def key_of_whole_chain(name: str, runner: Runner) -> tuple[_settings.Key, Any] | None:
    """A key that Tracks has for itself, such as zRange, and its value."""
    if not isinstance(runner, Tracks) or name not in runner.keys:
        return None
    values = dict(runner.__getstate__()["keys"]).get(name)
    return runner.keys[name], values[0] if values else runner.keys[name].default


def _keys_of_step(step: str, algorithm: Algorithm, values: Mapping[str, Any]) -> dict[str, Any]:
    """As in `--set`, STEP.KEY reaches one step and KEY every step that has it."""
    names = {name: name.removeprefix(f"{step}.") for name in values}
    return {key: values[name] for name, key in names.items() if key in algorithm.keys}


def with_keys(runner: Any, values: Mapping[str, Any]) -> Any:
    """A copy with these values on top of its own. They are checked together when it compiles."""
    state = runner.__getstate__()
    if isinstance(runner, Chain):
        steps = [
            (name, with_keys(step, _keys_of_step(name, step, values)))
            for name, step in state["steps"]
        ]
        changed = {"steps": steps}
    elif isinstance(runner, Tracks):
        changed = {"keys": state["keys"] + parsed_keys(None, _settings.assignments_of(values))}
    elif isinstance(runner, Algorithm):
        changed = {"assignments": state["assignments"] + _settings.assignments_of(values)}
    else:
        raise SettingsError(f"the keys of a {type(runner).__name__} cannot be changed")
    variant = object.__new__(type(runner))
    variant.__setstate__(state | changed)
    return variant
