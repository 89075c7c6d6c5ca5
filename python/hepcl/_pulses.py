"""The charges of one digi and the shapes of its pulses, as the fit sees them, to draw them."""

from typing import Any, NamedTuple

import numpy as np

from ._algorithm import Algorithm
from ._arrays import Array
from ._errors import ConditionsError

SAMPLE_NS = 25
# From the start of a pulse's shape to the opening of the sample in which it peaks.
PEAK_GATE_NS = 7


class Fit(NamedTuple):
    """All in GeV, with the gain of the window's first sample."""

    samples: Array  # their places in the digi
    charges: Array
    pulses: dict[int, Array]  # by their offset
    baseline: float


class _Channel:
    def __init__(self, fitter: Algorithm, channel: int, run: int | None, lumi: int) -> None:
        self._fitter, self._id, self._when = fitter, channel, (run, lumi)
        self.is_sipm = bool(self.row("qieTypes")["qieType"])
        self._edges = fitter.record("qieShapes", run, lumi)["qie11" if self.is_sipm else "qie8"][0]
        self._adc = self.row("qieData")

    def row(self, record: str, column: str = "id", value: int | None = None) -> dict[str, Any]:
        """Empty if there is none."""
        try:
            columns = self._fitter.record(record, *self._when)
        except ConditionsError:
            return {}
        places = np.flatnonzero(columns[column] == (self._id if value is None else value))
        return {name: own[places[0]] for name, own in columns.items()} if len(places) else {}

    def charge(self, codes: Array, capacitors: Array) -> Array:
        """The middles of the ADC's bins, in fC."""
        bins, edges = (64 if self.is_sipm else 32), self._edges
        lower = codes - (codes % bins == bins - 1)
        middles = edges[codes] + (edges[lower + 1] - edges[lower]) / 2
        constants = 4 * capacitors + codes // bins
        return np.array((middles - self._adc["offset"][constants]) / self._adc["slope"][constants])

    def _in_fc(self, row: dict[str, Any], column: str) -> Array:
        means: Array = row[column]
        if not row.get("inADC"):
            return means
        codes = np.minimum(means.astype(int), len(self._edges) - 3)
        below, above = (self.charge(codes + step, np.arange(4)) for step in (0, 1))
        return np.array(below + (means - codes) * (above - below))

    def pedestals(self) -> tuple[Array, Array]:
        """The plain and the effective ones."""
        plain, row = self._in_fc(self.row("pedestals"), "pedestal"), self.row("effectivePedestals")
        counts = row and (self.is_sipm or row.get("forHPD"))
        return plain, self._in_fc(row, "effPedestal") if counts else plain

    def saturation(self, charge: float) -> float:
        if not self.is_sipm:
            return 1
        own = self.row("sipmParameters")
        terms = self.row("SiPMCharacteristics", "type", own["sipmType"])
        pixels = charge / own["fcByPE"]
        return float(terms["nonlin1"] + terms["nonlin2"] * pixels + terms["nonlin3"] * pixels**2)

    def gates(self, openings: Array) -> Array:
        """The share of a pulse in the sample that opens at each of these times."""
        shape = self.row("pulseShapes", "id", self.row("recoParams")["pulseShape"])["values"]
        times, arrived = np.arange(len(shape) + 1), np.r_[0, np.cumsum(shape)]
        shares = np.interp(openings + SAMPLE_NS, times, arrived) - np.interp(
            openings, times, arrived
        )
        return np.array(shares)


def reconstruct(
    fitter: Algorithm, digi: dict[str, Any], hit: dict[str, Any], run: int | None, lumi: int
) -> Fit:
    """`hit` is the digi's rec hit, with amp and ampPedestal."""
    keys, channel = fitter.settings(run, lumi), _Channel(fitter, digi["id"], run, lumi)
    codes, soi = digi["adc"].astype(int), int(digi["soi"])
    capacitors = (int(digi["capid"]) + np.arange(len(codes))) % 4
    pedestal, effective = (own[capacitors] for own in channel.pedestals())
    signal = channel.charge(codes, capacitors) - pedestal
    first = max(soi + keys["sipmQTSShift"], 0)
    factor = channel.saturation(signal[first : first + keys["sipmQNTStoSum"]].sum())
    window = 8 if keys["use8ts"] else len(codes)
    skipped = min(max(soi - 3, 0), len(codes) - window)
    samples = np.arange(skipped, skipped + window)
    charges, peak = (factor * signal + pedestal - effective)[samples], soi - skipped

    pulses, places = {}, np.arange(len(samples))
    first_offset = max(keys["pulseOffsets"][0], -peak)
    for place in range(len(keys["pulseOffsets"])):
        offset, delay = first_offset + place, keys["meanTime"]
        if keys["applyTimeSlew"]:
            log_charge = np.log(max(charges[peak + offset], 1))
            slew = keys["timeSlew.tzero"] + keys["timeSlew.slope"] * log_charge
            delay += min(max(slew, 0), keys["timeSlew.tmax"])
        shares = channel.gates(SAMPLE_NS * (places - offset - peak) + PEAK_GATE_NS - delay)
        is_inside = (places >= offset) & (places - offset < len(samples))
        pulses[offset] = hit["amp"][place] * shares * is_inside
    gain = channel.row("gains")["gain"][capacitors[skipped]] * channel.row("respCorrs")["respCorr"]
    return Fit(samples, gain * charges, pulses, float(hit["ampPedestal"]))
