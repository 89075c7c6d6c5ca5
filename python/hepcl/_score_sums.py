"""Defines Score, a dict that remembers what it was made from, so that scores add up exactly."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ._arrays import Array
from ._errors import ArgumentError

# The `kind` of what was scored, and the arguments in which two scores must agree to be added.
Rules = dict[str, Any]
# For each kind, the function that makes a score's contents from its rules, its counters and its
# samples. Given no samples, it need only get right what follows from the counters.
SUMMARISERS: dict[str, Callable[[Rules, Array, Sequence[bytes]], dict[str, Any]]] = {}


class Tally(NamedTuple):
    rules: Rules
    counters: Array  # those of a sum are the sums of its parts'
    samples: list[tuple[bytes, ...]]  # for each part, the values that its widths are taken from


class Score(dict[str, Any]):
    """What `score` gives: the JSON of `hepcl score`, as a dict.

    `a + b` and `sum(scores)` give exactly the score of all their events. The scores must have the
    same cuts and bins. They can be pickled, and still add up then.
    """

    _tally: Tally
    # Widths take a sort of all residuals. If each step of a long sum did that, its time would grow
    # with the square of the parts. So a sum measures them when it is first read.
    _lacks_widths = False

    def __add__(self, other: Any) -> "Score":
        if isinstance(other, int) and other == 0:
            return self
        if not isinstance(other, Score):
            return NotImplemented
        (rules, counters, samples), theirs = self._tally, other._tally
        for name, value in rules.items():
            if value != theirs.rules[name]:
                raise ArgumentError(
                    f"scores cannot be added if they differ in {name}: "
                    f"{value} and {theirs.rules[name]}"
                )
        tally = Tally(rules, counters + theirs.counters, samples + theirs.samples)
        total = score_of(SUMMARISERS[rules["kind"]](rules, tally.counters, ()), tally)
        total._lacks_widths = bool(tally.samples)
        return total

    __radd__ = __add__

    def _measure_widths(self) -> None:
        if self._lacks_widths:
            rules, counters, parts = self._tally
            samples = [b"".join(sample) for sample in zip(*parts, strict=True)]
            dict.update(self, SUMMARISERS[rules["kind"]](rules, counters, samples))
            self._lacks_widths = False

    def __reduce__(self) -> tuple[Any, ...]:
        state = (tuple(self._tally), self._lacks_widths)
        return Score, (list(dict.items(self)),), state

    def __setstate__(self, state: tuple[Any, bool]) -> None:
        self._tally, self._lacks_widths = Tally(*state[0]), state[1]


def _with_widths(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def measuring_first(*arguments: Any, **keywords: Any) -> Any:
        for argument in arguments:
            if isinstance(argument, Score):
                argument._measure_widths()
        return method(*arguments, **keywords)

    return measuring_first


# These read or change the values. With __iter__ replaced, dict() and copy() go through them too.
for _name in (
    *("__getitem__", "__setitem__", "__delitem__", "__iter__", "__eq__", "__ne__", "__ior__"),
    *("__repr__", "get", "items", "values", "pop", "popitem", "setdefault", "update", "clear"),
):
    setattr(Score, _name, _with_widths(getattr(dict, _name)))


def score_of(contents: dict[str, Any], tally: Tally) -> Score:
    score = Score(contents)
    score._tally = tally
    return score
