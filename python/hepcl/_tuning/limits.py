"""The user's limits on the cost, and how a trial stands against them."""

import math
import numbers
from dataclasses import dataclass

from .._errors import ArgumentError
from .outcome import Outcome

# Other events cost a little more or less, so the search aims at these shares of the limits. Fakes
# rise faster with the density of hits than seeds do.
AIM_OF_FAKES, AIM_OF_SEEDS = 0.85, 0.93


@dataclass(frozen=True)
class Limits:
    fake_rate: float | None
    seeds: float | None
    seconds: float | None

    def __post_init__(self) -> None:
        names = ("max_fakes", "max_seeds", "max_time")
        for name, limit in zip(names, vars(self).values(), strict=True):
            if limit is not None and not (
                isinstance(limit, numbers.Real) and 0 <= float(limit) < math.inf
            ):
                raise ArgumentError(f"{name} takes a number from 0 on, not {limit!r}")
        if self.fake_rate is not None and self.fake_rate > 1:
            raise ArgumentError(f"max_fakes is a share, such as 0.05 for 5 %, not {self.fake_rate}")

    def given(self) -> dict[str, float]:
        return {cost: limit for cost, limit in vars(self).items() if limit is not None}

    def allow(self, outcome: Outcome) -> bool:
        """Time is left out, since only the clock tells it. Finding nothing meets no limit."""
        costs = (outcome.fake_rate, self.fake_rate), (outcome.seeds, self.seeds)
        return outcome.score["found"] > 0 and all(
            limit is None or cost <= limit for cost, limit in costs
        )

    def log_load(self, outcome: Outcome) -> float:
        """The logarithm of the largest cost as a multiple of its aim; -inf without such a limit."""
        # Half a fake or seed is added, so that neither a cost nor a limit of 0 is infinitely far.
        loads = [-math.inf]
        if self.fake_rate is not None:
            allowed = AIM_OF_FAKES * self.fake_rate * outcome.candidates
            loads.append(math.log((outcome.score["fakes"] + 0.5) / (allowed + 0.5)))
        if self.seeds is not None:
            loads.append(math.log((outcome.seeds + 0.5) / (AIM_OF_SEEDS * self.seeds + 0.5)))
        return max(loads)
