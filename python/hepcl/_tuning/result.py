"""What `tune` returns."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .._entries import failing_as
from .._errors import OutputError
from .._native import FilePath, c_text, call, lib, make, text
from .._settings import as_json
from .outcome import MEASURES


def _cost_text(cost: str, value: float) -> str:
    if cost == "fake_rate":
        return f"{100 * value:.3g} % fakes"
    return f"{value:,.0f} seeds an event" if cost == "seeds" else f"{1e3 * value:.3g} ms an event"


def limits_text(limits: dict[str, float]) -> str:
    return " and ".join(_cost_text(cost, limit) for cost, limit in limits.items())


def figures_text(figures: dict[str, float]) -> str:
    costs = (_cost_text(cost, value) for cost, value in figures.items() if cost != "efficiency")
    return f"{100 * figures['efficiency']:.2f} % efficiency, {', '.join(costs)}"


@dataclass(frozen=True, repr=False, eq=False)
class Tuning:
    """What `tune` has found. Print it for a summary. It can be pickled.

    Attributes:
        algorithm: A copy of the one that was given, with the tuned keys and ready to run.
        settings: Its keys as `config` takes them, beside the same conditions. A Chain has a dict
            for each step. Tracks has only those that are set, and so needs its preset too.
        keys: Only the tuned keys that the search has changed.
        meets_limit: Whether it keeps to the limits on the events that it was tuned on.
        limits: A dict from the costs fake_rate, seeds and seconds to their limits.
        score: What `hepcl.score` gives for it on the events that it was tuned on.
        check: The same on the events that were held back, or None if there were none.
        curve: A dict of columns, with a row for each of the most efficient trials at their cost:
            efficiency, fake_rate, seeds for each event, and with max_time seconds; the first three
            again as check_efficiency and so on; keys; and chosen.
        trials: Those three and keys for every trial, of which the first is the start. A trial that
            was refused has NaN, and the reason in the column error.
    """

    algorithm: Any
    settings: dict[str, Any]
    keys: dict[str, Any]
    meets_limit: bool
    limits: dict[str, float]
    score: dict[str, Any]
    check: dict[str, Any] | None
    curve: dict[str, Any]
    trials: dict[str, Any]

    @property
    def cost(self) -> str:
        """The column of `curve` by which it rises: seconds if limited, else the first limit's."""
        return "seconds" if "seconds" in self.limits else next(iter(self.limits))

    def save(self, path: FilePath) -> None:
        """Writes `settings` as a JSON file for `config` or the command's `--config`."""
        release, create = lib.hepcl_binding_output_release, lib.hepcl_binding_output_open
        with make("struct atomic_file", release, create, c_text(path)) as file:
            with failing_as(OutputError, os.fspath(path)):
                temporary = Path(text(lib.hepcl_binding_output_temporary(file)))
                temporary.write_text(json.dumps(as_json(self.settings), indent=2) + "\n")
            call(lib.hepcl_binding_output_finish, file)

    def _chosen_figures(self, prefix: str = "") -> dict[str, float]:
        row = int(np.argmax(self.curve["chosen"]))
        names = (name for name in (*MEASURES, "seconds") if prefix + name in self.curve)
        return {name: self.curve[prefix + name][row] for name in names}

    def __repr__(self) -> str:
        def on(score: dict[str, Any]) -> str:
            events = f"{score['events']} event{'s' * (score['events'] != 1)}"
            return f"{events} with {score['particles']:,} particles"

        start = {name: self.trials[name][0] for name in MEASURES}
        verdict = "the chosen one is" if self.meets_limit else "NONE is"
        lines = [
            f"Of {len(self.trials['keys'])} trials, {verdict} within {limits_text(self.limits)}.",
            f"start: {self.trials['error'][0] or figures_text(start)}",
            f"tuned: {figures_text(self._chosen_figures())}, on {on(self.score)}",
            f"check: {figures_text(self._chosen_figures('check_'))}, on {on(self.check)}"
            if self.check
            else "check: none, so expect other events to do worse",
            "keys:  " + (", ".join(f"{key}={value}" for key, value in self.keys.items()) or "none"),
        ]
        return "\n".join(lines)
