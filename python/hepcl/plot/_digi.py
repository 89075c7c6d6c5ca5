"""The picture of a digi, with the pulses that were fitted to it."""

from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from .._algorithm import Algorithm
from .._errors import ArgumentError, InputError
from .._hcal_ids import decode_hcal_ids
from .._selection import Selection
from ._panels import add_legend, panels
from ._places import events_up_to

MASKED = 5  # the status of a digi whose channel the conditions mask


def _fit_of(
    fitter: Algorithm, digis: Any, row: int, place: int
) -> tuple[dict[str, Any], dict[str, Any]]:
    """One digi's rows of the outputs rechits and samples."""
    spec = fitter._compiled().first_input
    found = deque(events_up_to(digis, spec, Selection(), place), maxlen=1).pop()
    if not 0 <= row < len(found):
        raise ArgumentError(f"the event has {len(found)} digis, so no row {row}")
    # The event's run and luminosity block choose its conditions.
    ids = {name: int(values[0]) for name, values in found._ids.items()}
    alone = {name: found[name][row : row + 1] for name in spec.columns if name in found._columns}
    outputs = {
        "rechits": ["id", "status", "energy", "time", "chi2", "fit", "amp", "ampPedestal"],
        "samples": [
            "windowStart",
            "windowLength",
            "firstOffset",
            "gain",
            "charge",
            "variance",
            "pulse",
        ],
    }
    messages: list[str] = []
    tables = fitter._run(alone | ids, messages.append, outputs=outputs)
    hit, samples = (
        {name: tables[output][name][0] for name in columns} for output, columns in outputs.items()
    )
    if hit["status"]:
        masked = f"the conditions mask channel {hit['id']}, so it has no fit"
        raise InputError(masked if hit["status"] == MASKED else messages[-1])
    return hit, samples


def _title_of(hit: dict[str, Any]) -> str:
    channel = f"Channel {hit['id']}"
    # To the fit an id is only a key, which need not be one of CMS's.
    with suppress(InputError):
        place = decode_hcal_ids(hit["id"])
        channel += " (iη {ieta}, iφ {iphi}, depth {depth})".format(**place)
    if not hit["fit"]:
        return f"{channel}: not fitted"
    title = rf"{channel}: {hit['energy']:.3g} GeV, $\chi^2$ = {hit['chi2']:.2f}"
    if hit["energy"] and hit["time"] > -999:
        # Adding 0 turns -0.0 into 0.0.
        title += f", time {round(float(hit['time']), 1) + 0:.1f} ns"
    return title


def digi(fitter: Algorithm, digis: Any, row: int, *, place: int = 0, ax: Any = None) -> Figure:
    """Fits one digi, and draws its charges and their noise, with the pulses stacked under them.

    Args:
        fitter: With its conditions.
        digis: Any input that it takes.
        row: Of the digi within its event.
        place: Of that event, from 0.
        ax: Axes to draw in.
    """
    hit, samples = _fit_of(fitter, digis, row, place)
    window = int(samples["windowStart"]) + np.arange(int(samples["windowLength"]))
    pulses = samples["gain"] * samples["pulse"].reshape(-1, len(samples["charge"]))[:, window]
    offsets = samples["firstOffset"] + np.arange(len(pulses))

    figure, axes = panels(ax, figsize=(9, 4.5))
    is_new, ax = ax is None, axes[0]
    ax.use_sticky_edges = False
    baseline = float(hit["ampPedestal"])
    total = np.full(len(window), baseline)
    if baseline:
        ax.bar(window, total, 1, color="0.8", label=f"Baseline: {baseline:.3g} GeV")
    # The pulse in time lies at the bottom, and the others on it by their distance in time.
    for level, index in enumerate(np.argsort(np.abs(offsets), kind="stable")):
        if pulses[index].any():
            name = f"Offset {offsets[index]:+d}" if offsets[index] else "In time"
            label = f"{name}: {np.ravel(hit['amp'])[index]:.3g} GeV"
            ax.bar(window, pulses[index], 1, total, color=f"C{level}", alpha=0.8, label=label)
            total = total + pulses[index]
    charges = samples["gain"] * samples["charge"][window]
    noise = np.abs(samples["gain"]) * np.sqrt(samples["variance"][window])
    label = "Charge above the pedestal"
    ax.errorbar(window, charges, noise, fmt="ko", ms=3.5, capsize=4, lw=1, label=label)
    ax.set(xlabel="Sample of 25 ns", ylabel="Energy [GeV]", xticks=window)
    ax.set_title(_title_of(hit), fontsize="medium")
    add_legend(ax, *ax.get_legend_handles_labels(), beside=is_new)
    return figure
