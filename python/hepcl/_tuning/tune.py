"""The function `tune`: loads the events, runs the search, and checks what it has found."""

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from .._errors import ArgumentError, InputError, LimitError, warn
from .._foreign import held_in_memory
from .._native import whole
from .._progress import Progress
from .._runner import Runner
from .._selection import Rename, Selection
from .._volumes import Volumes, volumes_of
from .default_keys import Scales
from .events import Batch, Counting, Event, Stand
from .limits import Limits
from .outcome import Trial
from .result import Tuning, figures_text
from .variants import with_keys

TRIALS_A_KEY, LEAST_TRIALS = 30, 50
HELD_BACK_SHARE = 0.25
# A trial may take four times the steps of work that the start needs, which is found out in factors
# of four from this many for each hit on.
LEAST_WORK_A_HIT, LEAST_WORK, USUAL_MAX_WORK = 1000, 10**6, 4 * 10**9


def _is_share(check: Any) -> bool:
    return isinstance(check, int | float | np.floating)


def _divided(events: list[Event], share: float) -> tuple[list[Event], list[Event]]:
    if not 0 <= share < 1:
        raise ArgumentError(f"check takes other events, or a share from 0 to below 1, not {share}")
    if share and len(events) == 1:
        warn(
            "one event leaves none to check on, and other events will do a little worse than it; "
            "give more events or `check`, or else check=0"
        )
    held_back = min(math.ceil(share * len(events)), len(events) - 1)
    return events[: len(events) - held_back], events[len(events) - held_back :]


def _scales(events: list[Event], min_pt: float | None) -> Scales:
    radii = np.concatenate([np.hypot(event.hits["x"], event.hits["y"]) for event in events])
    radii = radii[np.isfinite(radii) & (radii > 0)]
    if not len(radii):
        raise InputError("the events have no hit to tune on")
    return Scales(max(1 if min_pt is None else min_pt, 0.1), float(radii.min()), float(radii.max()))


def _try_start(
    stand: Stand, start: Runner, batches: list[Batch], max_work: int
) -> tuple[Trial, int]:
    """The first trial, and the limit on the work of all trials."""
    most_hits = max(len(names) for batch in batches for names in batch.row_names)
    least = needed = max_work or max(LEAST_WORK_A_HIT * most_hits, LEAST_WORK)
    while True:
        try:
            outcome = stand.score(start, batches, min(needed, max_work or USUAL_MAX_WORK))
            return Trial({}, {}, outcome), max_work or min(4 * needed, USUAL_MAX_WORK)
        except LimitError as error:
            if max_work or needed >= USUAL_MAX_WORK:
                return Trial({}, {}, None, str(error)), max_work or min(16 * least, USUAL_MAX_WORK)
        needed *= 4


@contextmanager
def _quiet_optuna() -> Iterator[None]:
    try:
        from optuna import logging
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("hepcl.tune needs Optuna: pip install 'hepcl[tune]'") from error
    verbosity = logging.get_verbosity()
    logging.set_verbosity(logging.WARNING)
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)


def tune(
    algorithm: Any,
    hits: Any,
    truth: Any = None,
    particles: Any = None,
    *,
    keys: Sequence[str] | Mapping[str, Any] | None = None,
    max_fakes: float | None = None,
    max_seeds: float | None = None,
    max_time: float | None = None,
    check: Any = HELD_BACK_SHARE,
    trials: int | None = None,
    timeout: float | None = None,
    seed: int = 0,
    volumes: Volumes | None = None,
    min_pt: float | None = None,
    max_vertex_r: float | None = None,
    min_layers: int | None = None,
    beam: tuple[float, float] | None = None,
    event_column: str | None = None,
    rename: Rename | None = None,
    units: str | None = None,
    max_work: int = 0,
) -> Tuning:
    """Searches keys for the highest efficiency within a limit. It needs Optuna.

    Args:
        algorithm: A seeder, Tracks or a Chain, whose settings are the start. It is left as it is.
        hits: With truth and particles, as `score` takes them.
        truth: Default: the hits' own, or the file beside them.
        particles: Default: the file beside the hits.
        keys: A list of names, or a dict from names to a tuple (least, most), a list of values to
            choose from, or None. In a chain, KEY reaches every step that has it and STEP.KEY one.
            Default: a set that suits the algorithm.
        max_fakes: The largest fake rate, as a share. Without any limit, it is that of the start.
        max_seeds: The most seeds for an event on average, of all steps together.
        max_time: The most seconds for an event on this device, without the upload.
        check: The share of the events, from the end, that is held back to check on; or other
            events, as hits or as a tuple of hits, truth and particles.
        trials: The most settings to try. Default: 30 for each key, and at least 50.
        timeout: Stop searching after so many seconds. The result then depends on the machine.
        seed: Of the random numbers. The same one gives the same trials on every device.
        volumes: Use only the hits of these volumes. Give the tuned algorithm the same.
        min_pt: This and the next six are as for `score`.
        max_vertex_r: How near the beam a particle must start.
        min_layers: On how many layers it must have hits.
        beam: Its x and y.
        event_column: The column that numbers the events.
        rename: Other names of columns.
        units: Those of the lengths.
        max_work: The limit on a trial's steps for an event. Default: four to sixteen times what
            the start needs.
    """
    began = time.monotonic()
    if not isinstance(algorithm, Runner):
        raise ArgumentError(
            f"tune takes an algorithm or a chain with its starting settings, not {algorithm!r}"
        )
    limits = Limits(max_fakes, max_seeds, max_time)
    seed, max_work = whole("seed", seed, 2**32 - 1), whole("max_work", max_work)
    if trials is not None and whole("trials", trials) < 2:
        raise ArgumentError(f"trials must be at least 2, not {trials}")
    with _quiet_optuna():
        from .ranges import dials_for, listed_variants
        from .report import report
        from .search import Search

        stand = Stand(algorithm, Counting(min_pt, max_vertex_r, min_layers, beam))
        for variant in listed_variants(algorithm, keys):
            stand.also_serve(variant)
        selection = Selection(volumes_of(volumes), event_column=event_column).mapped(rename, units)
        hits = held_in_memory(hits)
        events = stand.load(hits, truth, particles, selection)
        if check is None or _is_share(check):
            events, held_back = _divided(events, check or 0)
        else:
            tables = (*check, None, None)[:3] if isinstance(check, tuple) else (check, None, None)
            held_back = stand.load(held_in_memory(tables[0]), tables[1], tables[2], selection)
        dials = dials_for(algorithm, keys, _scales(events, min_pt))
        batches = stand.upload(events)

        start, max_work = _try_start(stand, algorithm, batches, max_work)
        with suppress(LimitError):
            # Only an ordinary run reviews the hits, and warns of bad rows or a wrong unit.
            algorithm.run(
                hits,
                volumes=volumes,
                event_column=event_column,
                rename=rename,
                units=units,
                max_work=max_work,
            )
        if start.outcome and not start.outcome.score["particles"]:
            raise InputError("; ".join(["there is nothing to tune for", *start.outcome.warnings]))
        if not limits.given():
            limits = Limits(start.outcome.fake_rate if start.outcome else 1, None, None)

        def evaluate(values: dict[str, Any]) -> Any:
            return stand.score(with_keys(algorithm, values), batches, max_work)

        search = Search(dials, limits, evaluate, start, seed)
        count = int(trials or max(TRIALS_A_KEY * len(dials), LEAST_TRIALS))
        with Progress("tuning", "trials", count) as progress:
            for _ in search.run(count):
                best = search.best().outcome
                progress.advance(note=figures_text(best.figures()) if best else None)
                if timeout is not None and time.monotonic() - began > timeout:
                    break
    return report(algorithm, search, limits, stand, batches, stand.upload(held_back), max_work)
