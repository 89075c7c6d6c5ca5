"""The picture of a tuning: efficiency against cost."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .._errors import ArgumentError
from ._panels import add_legend, panels

# The label of each cost, and the factor to its unit.
COSTS = {
    "fake_rate": ("Fake rate [%]", 100),
    "seeds": ("Seeds an event", 1),
    "seconds": ("Time an event [ms]", 1e3),
}


def tuning(result: Any, *, ax: Any = None) -> Figure:
    """Efficiency against the cost that was limited, with the trials, their curve and its check.

    Args:
        result: What `hepcl.tune` gave.
        ax: Axes to draw in.
    """
    if not hasattr(result, "curve"):
        raise ArgumentError(f"tuning takes what hepcl.tune gave, not a {type(result).__name__}")
    figure, axes = panels(ax, figsize=(8, 4.5))
    drawn, curve, trials, cost = axes[0], result.curve, result.trials, result.cost
    label, factor = COSTS[cost]
    shown = {}

    def draw(name: str, costs: Any, efficiencies: Any, style: str, **options: Any) -> None:
        (shown[name],) = drawn.plot(factor * costs, 100 * efficiencies, style, **options)

    # Only the points of the curve are timed.
    if cost in trials:
        draw("Trials", trials[cost], trials["efficiency"], ".", color="0.75", ms=4)
    draw("Best at their cost", curve[cost], curve["efficiency"], "o-", ms=4, drawstyle="steps-post")
    if result.check:
        costs = curve.get(f"check_{cost}", curve[cost])
        draw("Those on other events", costs, curve["check_efficiency"], "s", ms=5, mfc="none")
    if cost in trials and not trials["error"][0]:
        draw("Start", trials[cost][0], trials["efficiency"][0], "kD", ms=6, mfc="none")
    chosen = curve["chosen"]
    draw("Chosen", curve[cost][chosen], curve["efficiency"][chosen], "k*", ms=13)
    limit = factor * result.limits[cost]
    shown["Limit"] = drawn.axvline(limit, color="k", lw=1, ls="--")

    # The many poor trials would otherwise leave no room for the part that matters.
    best = 100 * curve["efficiency"].max()
    kept = [100 * curve["efficiency"][chosen][0], 100 * np.nan_to_num(trials["efficiency"][0])]
    least = max(min(best - 5, kept[0] - 1, kept[1] - 1 if kept[1] > best - 40 else best), 0)
    drawn.set_ylim(least, min(best + (best - least) / 10, 100 + (100 - least) / 30))
    drawn.set(xlabel=label, ylabel="Efficiency [%]")
    if cost == "fake_rate":
        drawn.set_xlim(left=0)
    else:
        drawn.set_xscale("log")
    drawn.grid(alpha=0.3)
    add_legend(drawn, shown.values(), shown, beside=ax is None)
    return figure
