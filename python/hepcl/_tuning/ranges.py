"""Turns the keys that the user names, or the default ones, into Optuna's distributions."""

import math
import numbers
import statistics
from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any, NamedTuple

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from .._algorithm import Algorithm
from .._errors import ArgumentError, SettingsError
from .._runner import Runner
from .._settings import Key
from .default_keys import FLAG, Scales, default_ranges
from .variants import Step, key_of_whole_chain, places_of, steps_of, with_keys


class Dial(NamedTuple):
    """A key to tune. Choices are drawn by their place, since Optuna holds no list as a value."""

    distribution: BaseDistribution
    start: Any  # as it is drawn; None if no draw gives the starting value
    choices: list[Any] | None = None

    @property
    def is_real(self) -> bool:
        return isinstance(self.distribution, FloatDistribution)

    def _place_of(self, drawn: float) -> float:
        """From 0 to 1, on the scale on which the key is drawn."""
        span: Any = self.distribution
        if span.single():
            return 0
        scale: Any = math.log if span.log else float
        return float((scale(drawn) - scale(span.low)) / (scale(span.high) - scale(span.low)))

    def distance(self, drawn: Any) -> float:
        """From the start, as a share of the range."""
        if self.start is None or drawn == self.start:
            return 0
        return 1 if self.choices else abs(self._place_of(drawn) - self._place_of(self.start))

    def moved(self, drawn: Any, step: float) -> Any:
        """By this share of the range. A whole number moves by at least 1, and a choice by one."""
        if self.choices:
            return (drawn + int(math.copysign(1, step))) % len(self.choices)
        span: Any = self.distribution
        if not self.is_real:
            moved = drawn + int(math.copysign(math.ceil(abs(step) * (span.high - span.low)), step))
        elif span.log:
            moved = drawn * (span.high / span.low) ** step
        else:
            moved = drawn + (span.high - span.low) * step
        return min(max(moved, span.low), span.high)

    def value_of(self, drawn: Any) -> Any:
        """Four digits are all that events can tell, and are easy to read and to type."""
        if self.choices is not None:
            return self.choices[drawn]
        if isinstance(self.distribution, FloatDistribution):
            return min(max(float(f"{drawn:.4g}"), self.distribution.low), self.distribution.high)
        return drawn


class Start(NamedTuple):
    key: Key
    value: Any  # of a key that reaches several steps, the middle one of their values
    is_common: bool  # to all those steps


def _start_of(name: str, start: Runner, steps: list[Step]) -> Start:
    places = places_of(name, steps)
    if not places and (own_key := key_of_whole_chain(name, start)):
        return Start(*own_key, True)
    if not places:
        # The library's own message can name the nearest key.
        with_keys(start, {name: None})._build_chain()
        raise SettingsError(f"no step has the key {name}")
    step, own_name = places[0]
    values = [step.values[key] for step, key in places]
    return Start(
        step.keys[own_name], statistics.median_low(values), values == values[:1] * len(values)
    )


def _range_around(name: str, key: Key, start: Any) -> Any:
    if isinstance(key.default, bool):
        return FLAG
    if isinstance(start, list) or not math.isfinite(start) or (not start and _is_real(key)):
        raise ArgumentError(
            f"{name} is {start}, which suggests no range; give (least, most) or a list of values"
        )
    if _is_real(key):
        return tuple(sorted((start / 3, start * 3)))
    return start // 2, 2 * start + 2


def _is_real(key: Key) -> bool:
    return isinstance(key.default, float)


def _widened(bounds: Any, key: Key, start: Any) -> Any:
    """A range of our own choosing has the start, and no value that the key refuses."""
    if not isinstance(bounds, tuple):
        return bounds
    low, high = (type(end)(float(f"{end:.3g}")) for end in bounds)
    # A start that is far off, such as "no limit", would leave few draws for the values that matter.
    if abs(start) <= 30 * max(abs(low), abs(high)):
        low, high = min(low, start), max(high, start)
    return max(low, key.minimum), min(high, key.maximum)


def _interval(name: str, bounds: tuple[Any, ...], key: Key, start: Any) -> Dial:
    are_numbers = all(isinstance(end, numbers.Real) and math.isfinite(end) for end in bounds)
    if len(bounds) != 2 or not are_numbers or bounds[0] > bounds[1] or isinstance(start, list):
        raise ArgumentError(
            f"{name}: {bounds} is no range (least, most); single values go in a list"
        )
    low, high = bounds
    if low < key.minimum or high > key.maximum:
        raise SettingsError(f"{name} takes {key.minimum:g} to {key.maximum:g}, not {low} to {high}")
    distribution: BaseDistribution
    if _is_real(key):
        distribution = FloatDistribution(float(low), float(high), log=low > 0)
    elif low == int(low) and high == int(high):
        distribution = IntDistribution(int(low), int(high))
    else:
        raise SettingsError(f"{name} takes whole numbers, not {low} to {high}")
    return Dial(distribution, start if low <= start <= high else None)


def _choice(name: str, values: Any, start: Any) -> Dial:
    is_list = isinstance(values, Iterable) and not isinstance(values, str | Mapping)
    choices = [v.tolist() if hasattr(v, "tolist") else v for v in values] if is_list else []
    if not choices:
        raise ArgumentError(f"{name} takes (least, most), a list of values or None, not {values}")
    place = choices.index(start) if start in choices else None
    return Dial(CategoricalDistribution(range(len(choices))), place, choices)


def _check_has_effect(name: str, dial: Dial, runner: Runner, steps: list[Step]) -> None:
    """A measured field or beam spot replaces any value, so all trials would be the same."""
    if not (dial.is_real and isinstance(runner, Algorithm) and name in runner.keys):
        return
    span: Any = dial.distribution
    in_force = (with_keys(runner, {name: end}).settings()[name] for end in (span.low, span.high))
    if span.low < span.high and all(value == steps[0].values[name] for value in in_force):
        raise SettingsError(f"{name} cannot be tuned, since the conditions give it")


def _named(keys: Any) -> Mapping[str, Any]:
    if isinstance(keys, Mapping):
        return keys
    # The order of a set changes from process to process, and the search must not.
    keys = sorted(keys) if isinstance(keys, Set) else keys
    return dict.fromkeys(keys.split(",") if isinstance(keys, str) else keys)


def listed_variants(runner: Runner, keys: Any) -> Iterator[Runner]:
    """One for each value that a key which the user names can only jump to.

    A value that the key never takes is the user's slip, and raises an error here.
    """
    steps = steps_of(runner)
    for name, values in _named({} if keys is None else keys).items():
        key, start, _ = _start_of(name, runner, steps)
        if values is None or isinstance(values, tuple):
            values = FLAG if isinstance(key.default, bool) else None
        for value in () if values is None else _choice(name, values, start).choices or ():
            variant = with_keys(runner, {name: value})
            variant._build_chain()
            yield variant


def dials_for(runner: Runner, keys: Any, scales: Scales) -> dict[str, Dial]:
    steps = steps_of(runner)
    usual = default_ranges(steps, scales)
    keys = _named(list(usual) if keys is None else keys)
    if not keys:
        raise ArgumentError("there is no key to tune; name some in `keys`")
    dials = {}
    for name, bounds in keys.items():
        key, start, is_common = _start_of(name, runner, steps)
        if bounds is None:
            bounds = _widened(usual.get(name) or _range_around(name, key, start), key, start)
        if isinstance(bounds, tuple):
            dials[name] = _interval(name, bounds, key, start)
        else:
            dials[name] = _choice(name, bounds, start)
        _check_has_effect(name, dials[name], runner, steps)
        if not is_common:
            dials[name] = dials[name]._replace(start=None)
    return dials
