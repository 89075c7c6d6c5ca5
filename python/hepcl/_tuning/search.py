"""The search: a few keys at a time from the best trial so far, and then away from the cuts' edges.

Efficiency is flat in most keys and falls off a cliff where a cut starts to bite. A trial that draws
all keys at once nearly always falls off one, so Optuna draws only a few, and the others stay.
"""

import dataclasses
import itertools
import math
import random
from collections.abc import Callable, Iterator
from typing import Any

import optuna

from .._errors import LimitError, OutOfMemoryError, SettingsError
from .limits import Limits
from .outcome import Outcome, Trial, front_of
from .ranges import Dial

Drawn = dict[str, Any]

# So many first trials, and this share of the later ones, draw all keys, to find other regions.
FIRST_FREE_TRIALS, FREE_SHARE = 12, 0.05
# One jump of a flag or a whole number may reach the limit at once, and would then beat several
# gentler changes before they are found. So those keys stay at their start for this share of the
# search. After it, a share of the trials starts from those that find more at too high a cost.
GENTLE_SHARE, AMBITIOUS_SHARE = 0.45, 0.2
# Losses are logarithms of the particles missed, so 0.03 is worth 3 % of those. This is the price of
# moving a key across its whole range, which keeps those that do not matter at their start.
PRICE_OF_CHANGE = 0.03
# The price of a cost e times its limit rises from the first to the second in the course of the
# search. The search thus reaches the limit from the efficient side, and maps the curve on its way.
PRICES_OF_EXCESS = (0.3, 9)
FINAL_PRICE_OF_EXCESS = 2
# For each round of stepping back: the step as a share of the range, and the rise of the logarithm
# of the cost that it may bring. The steps that are nearly free come first.
ROUNDS_OF_STEPPING_BACK = ((0.2, 0.015), (0.1, 0.015), (0.1, math.inf), (0.05, math.inf))
LOSS_OF_FAILURE = 1e6


def _between(ends: tuple[float, float], share: float) -> float:
    return float(ends[0] * (ends[1] / ends[0]) ** share)


class Search:
    """Its course depends only on the seed and on the trials' counts, and never on the clock."""

    def __init__(
        self,
        dials: dict[str, Dial],
        limits: Limits,
        evaluate: Callable[[dict[str, Any]], Outcome],
        start: Trial,
        seed: int,
    ) -> None:
        self._dials, self._limits, self._evaluate = dials, limits, evaluate
        self._random = random.Random(seed)
        self._sampler = optuna.samplers.TPESampler(seed=seed, multivariate=False)
        self._distributions = {name: dial.distribution for name, dial in dials.items()}
        drawn = {name: dial.start for name, dial in dials.items() if dial.start is not None}
        start = dataclasses.replace(start, drawn=drawn)
        self._by_values = {repr({}): start}
        self.trials, self._fewest_missed = [start], start.missed
        self._stepped_back: Trial | None = None

    def _loss(self, trial: Trial, price_of_excess: float, floor: float | None = None) -> float:
        """Misses count from a floor. By default it is the fewest so far, which no key can help."""
        if not trial.outcome:
            return LOSS_OF_FAILURE
        misses = trial.missed - (self._fewest_missed if floor is None else floor)
        return math.log(misses + 2) + price_of_excess * max(self._limits.log_load(trial.outcome), 0)

    def _change(self, trial: Trial) -> float:
        return sum(self._dials[name].distance(drawn) for name, drawn in trial.drawn.items())

    def _rank(
        self, trial: Trial, price_of_excess: float, price_of_work: float, floor: float | None = None
    ) -> float:
        work = math.log(trial.outcome.work + 1) if trial.outcome else 0
        loss = self._loss(trial, price_of_excess, floor)
        return loss + price_of_work * work + PRICE_OF_CHANGE * self._change(trial)

    def _trial_of(self, drawn: Drawn) -> Trial:
        dials = self._dials
        keys = {
            name: dials[name].value_of(drawn[name])
            for name in dials
            if drawn[name] != dials[name].start
        }
        if repr(keys) not in self._by_values:
            try:
                trial = Trial(drawn, keys, self._evaluate(keys).in_brief())
            except (SettingsError, LimitError, OutOfMemoryError) as error:
                trial = Trial(drawn, keys, None, str(error))
            self._by_values[repr(keys)] = trial
            self.trials.append(trial)
            self._fewest_missed = min(self._fewest_missed, trial.missed)
        return self._by_values[repr(keys)]

    def _cheapest_that_find_more(self) -> list[Trial]:
        missed = self.best().missed
        return front_of(
            [trial for trial in self.in_ranges() if trial.missed < missed], self._limits.log_load
        )

    def _parent(self, progress: float) -> Drawn:
        """The best trial at prices that vary, and now and then half of another good one."""
        draw = self._random.random
        price_of_excess = _between(PRICES_OF_EXCESS, min(0.8 * progress + 0.4 * draw(), 1))
        # A limit on time is applied afterwards, so the search serves all such limits alike.
        price_of_work = 0 if self._limits.seconds is None else _between((0.05, 3), draw())
        ranked = sorted(
            reversed(self.in_ranges()),
            key=lambda trial: self._rank(trial, price_of_excess, price_of_work),
        )
        parent = ranked[0].drawn
        is_ambitious = progress > GENTLE_SHARE and draw() < AMBITIOUS_SHARE
        if is_ambitious and (ambitious := self._cheapest_that_find_more()):
            return dict(self._random.choice(ambitious).drawn)
        if draw() > 0.2:
            return dict(parent)
        other = self._random.choice(ranked[:20]).drawn
        return {name: self._random.choice((drawn, other[name])) for name, drawn in parent.items()}

    def _held_keys(self, progress: float) -> Drawn:
        if progress > GENTLE_SHARE or not any(dial.is_real for dial in self._dials.values()):
            return {}
        start = self.trials[0].drawn
        return {name: drawn for name, drawn in start.items() if not self._dials[name].is_real}

    def _kept_keys(self, progress: float) -> Drawn:
        """The keys of the next trial that are not left to Optuna's sampler."""
        draw = self._random.random
        kept, count, held = self._parent(progress), 1, self._held_keys(progress)
        names = [name for name in kept if name not in held]
        while count < len(names) and draw() < 0.55:
            count += 1
        for name in self._random.sample(names, count):
            dial, way = self._dials[name], draw()
            if way < 0.4:
                del kept[name]
            elif way < 0.5 and dial.start not in (None, kept[name]):
                kept[name] = dial.start
            else:
                step = self._random.gauss(0, _between((0.04, 0.4), draw()))
                kept[name] = dial.moved(kept[name], step)
        return kept

    def _explore(self, count: int) -> Iterator[None]:
        study = optuna.create_study(sampler=self._sampler)
        for number in range(count):
            is_free = (
                number < min(FIRST_FREE_TRIALS, count // 4) or self._random.random() < FREE_SHARE
            )
            choose = self._held_keys if is_free else self._kept_keys
            study.enqueue_trial(choose(number / count) if number else self.trials[0].drawn)
            asked = study.ask(self._distributions)
            trial = self._trial_of(asked.params)
            price_of_work = 0 if self._limits.seconds is None else 0.3
            study.tell(asked, self._rank(trial, FINAL_PRICE_OF_EXCESS, price_of_work, 0))
            yield

    def _safer(self, trial: Trial, sides: list[Trial], allowance: float) -> Trial:
        """The side that loses no particle, if the other one does and the cost allows it."""
        better, worse = sorted(sides, key=lambda side: side.missed)
        if not (trial.outcome and better.outcome and self._limits.allow(better.outcome)):
            return trial
        before, after = (self._limits.log_load(one) for one in (trial.outcome, better.outcome))
        is_cheap = after <= max(min(before + allowance, 0), before) or after < -0.7
        is_safer = better.missed < trial.missed or better.missed == trial.missed < worse.missed
        return better if is_cheap and is_safer else trial

    def _step_back(self, names: list[str]) -> Iterator[None]:
        """A search leaves cuts just short of the last particle that it knows. Others lie beyond."""
        trial = self.best()
        for (step, allowance), name in itertools.product(ROUNDS_OF_STEPPING_BACK, names):
            sides = []
            for signed_step in (-step, step):
                moved = self._dials[name].moved(trial.drawn[name], signed_step)
                sides.append(self._trial_of(trial.drawn | {name: moved}))
                yield
            self._stepped_back = trial = self._safer(trial, sides, allowance)

    def run(self, count: int) -> Iterator[None]:
        """Makes at most so many trials, and yields after each."""
        names = [name for name, dial in self._dials.items() if dial.is_real]
        is_timed = self._limits.seconds is not None
        last = 0 if is_timed else min(2 * len(names) * len(ROUNDS_OF_STEPPING_BACK), count // 4)
        # The start is a trial of its own if it lies outside the ranges.
        yield from self._explore(count - last - (not self.in_ranges()))
        yield from itertools.islice(self._step_back(names), last)

    def in_ranges(self) -> list[Trial]:
        """A start outside the user's ranges is only there to compare with."""
        return [trial for trial in self.trials if len(trial.drawn) == len(self._dials)]

    def allowed(self) -> list[Trial]:
        return [
            trial
            for trial in self.in_ranges()
            if trial.outcome and self._limits.allow(trial.outcome)
        ]

    def best(self) -> Trial:
        """Within the limits on fakes and seeds, or else as near to them as any that finds some."""
        if not (allowed := self.allowed()):
            finders = [
                trial
                for trial in self.in_ranges()
                if trial.outcome and trial.outcome.score["found"]
            ]
            return min(finders or self.in_ranges(), key=lambda trial: self._loss(trial, 100))
        if self._stepped_back in allowed:
            return self._stepped_back
        # The margin to the limit is not worth a result that finds less than the user's own.
        most_missed = self.trials[0].missed if self.trials[0] in allowed else math.inf
        return min(
            (trial for trial in allowed if trial.missed <= most_missed),
            key=lambda trial: (self._loss(trial, FINAL_PRICE_OF_EXCESS), self._change(trial)),
        )
