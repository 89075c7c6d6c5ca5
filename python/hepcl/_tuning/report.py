"""Makes the result of a search: its curve, the choice on it, and the check on other events."""

import math
from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from .._arrays import Array
from .._errors import LimitError, SettingsError, warn
from .._runner import Runner
from .events import Batch, Stand
from .limits import Limits
from .outcome import MEASURES, Outcome, Trial, front_of
from .result import Tuning, figures_text, limits_text
from .search import Search
from .variants import config_of, with_keys

# Each point of the curve is run again, on the events for the check or against the clock.
MOST_POINTS = 24


def _thinned(front: list[Trial]) -> list[Trial]:
    places = np.linspace(0, len(front) - 1, min(len(front), MOST_POINTS)).round().astype(int)
    return [front[place] for place in places]


def _columns_of(outcomes: Sequence[Outcome | None], prefix: str = "") -> dict[str, Array]:
    return {
        prefix + name: np.array(
            [getattr(one, name) if one else math.nan for one in outcomes], float
        )
        for name in MEASURES
    }


def _fastest_or_best(front: list[Trial], seconds: list[float], limit: float) -> Trial:
    in_time = [trial for trial, taken in zip(front, seconds, strict=True) if taken <= limit]
    return in_time[-1] if in_time else front[int(np.argmin(seconds))]


def _checked(stand: Stand, variant: Runner, held_back: list[Batch]) -> Outcome | None:
    """With the usual limit on work, since the search's was made for other events."""
    try:
        return stand.score(variant, held_back, 0) if held_back else None
    except LimitError:
        return None


def report(
    start: Runner,
    search: Search,
    limits: Limits,
    stand: Stand,
    batches: list[Batch],
    held_back: list[Batch],
    max_work: int,
) -> Tuning:
    chosen = search.best()
    if not chosen.outcome:
        raise SettingsError(f"every trial failed, such as {chosen.keys}: {chosen.error}")
    times: dict[str, Array] = {}
    if limits.seconds is None:
        cost = next(iter(limits.given()))
        others = [
            trial
            for trial in _thinned(front_of(search.in_ranges(), attrgetter(cost)))
            if trial != chosen
        ]
        curve = sorted([chosen, *others], key=lambda trial: getattr(trial.outcome, cost))
    else:
        curve = _thinned(front_of(search.allowed(), attrgetter("work"))) or [chosen]
        seconds = [stand.seconds(with_keys(start, one.keys), batches, max_work) for one in curve]
        chosen, times = (
            _fastest_or_best(curve, seconds, limits.seconds),
            {"seconds": np.array(seconds)},
        )
    place, tuned = curve.index(chosen), with_keys(start, chosen.keys)
    outcome = stand.score(tuned, batches, max_work)
    checks = [_checked(stand, with_keys(start, trial.keys), held_back) for trial in curve]
    check = checks[place]
    for message in dict.fromkeys(outcome.warnings + (check.warnings if check else [])):
        warn(message)
    if held_back and not check:
        warn("the tuned settings pass the max_work limit on the events that were held back")

    figures = outcome.figures() | {name: column[place] for name, column in times.items()}
    meets_limit = limits.allow(outcome) and figures.get("seconds", 0) <= (limits.seconds or 0)
    if not meets_limit:
        warn(
            f"no trial finds particles within the limit of {limits_text(limits.given())}; the "
            f"nearest is returned, with {figures_text(figures)}"
        )
    return Tuning(
        tuned,
        config_of(tuned),
        chosen.keys,
        bool(meets_limit),
        limits.given(),
        outcome.score,
        check.score if check else None,
        curve={
            **_columns_of([trial.outcome for trial in curve]),
            **times,
            **(_columns_of(checks, "check_") if held_back else {}),
            "keys": [trial.keys for trial in curve],
            "chosen": np.arange(len(curve)) == place,
        },
        trials={
            **_columns_of([trial.outcome for trial in search.trials]),
            "keys": [trial.keys for trial in search.trials],
            "error": [trial.error for trial in search.trials],
        },
    )
