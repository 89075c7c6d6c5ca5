"""What a trial of some settings gave."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

MEASURES = ("efficiency", "fake_rate", "seeds")


class Outcome(NamedTuple):
    score: dict[str, Any]
    seeds: float  # of all steps, for each event
    work: float  # the steps' counters for each event, which stand in for time
    warnings: list[str]

    @property
    def missed(self) -> int:
        return int(self.score["particles"] - self.score["found"])

    @property
    def candidates(self) -> int:
        return int(self.score["tracks" if "tracks" in self.score else "seeds"])

    @property
    def efficiency(self) -> float:
        return float(self.score["efficiency"]) if self.score["particles"] else math.nan

    @property
    def fake_rate(self) -> float:
        return float(self.score["fake_rate"] or 0)

    def in_brief(self) -> "Outcome":
        """With only the totals, since the score of tracks holds the residuals of each."""
        totals = {
            name: part for name, part in self.score.items() if not isinstance(part, list | dict)
        }
        return self._replace(score=totals)

    def figures(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in MEASURES}


@dataclass(frozen=True, eq=False)
class Trial:
    drawn: dict[str, Any]  # as Optuna has the keys
    keys: dict[str, Any]  # those that differ from the start
    outcome: Outcome | None  # None if the settings were refused, or took too much work
    error: str = ""

    @property
    def missed(self) -> float:
        return self.outcome.missed if self.outcome else math.inf


def front_of(trials: Sequence[Trial], cost: Callable[[Outcome], float]) -> list[Trial]:
    """The trials that find more than any cheaper one, by rising cost."""
    ended = [(trial, trial.outcome) for trial in trials if trial.outcome]
    front, most_found = [], 0
    for trial, outcome in sorted(ended, key=lambda pair: (cost(pair[1]), pair[1].missed)):
        if outcome.score["found"] > most_found:
            front.append(trial)
            most_found = outcome.score["found"]
    return front
