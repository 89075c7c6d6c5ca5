"""Simulated events with their truth: those of `hepcl simulate`, in memory."""

from typing import NamedTuple

import numpy as np

from ._arrays import Array, payload_columns
from ._conditions import intervals_in
from ._errors import ArgumentError
from ._native import Handle, call, ffi, lib, make, whole
from ._table import Table, concat, table_of

__all__ = ["HcalEvents", "TrackerEvents", "hcal", "tracker"]


class TrackerEvents(NamedTuple):
    """The tables of TrackML's three files, in the order that `score` takes them."""

    hits: Table
    truth: Table
    particles: Table


class HcalEvents(NamedTuple):
    """Digis, their true energies, and a dict of records for `Mahi`."""

    digis: Table
    truth: Table
    conditions: dict[str, dict[str, Array]]


def _event(function: Handle, before: tuple[Handle, ...], number: int, pileup: int) -> list[Table]:
    out = ffi.new("hepcl_payload *[3]")
    try:
        call(function, *before, number, pileup, out)
        tables = [payload_columns(payload) for payload in out if payload]
    finally:
        for payload in out:
            lib.hepcl_payload_release(payload)
    for columns in tables:
        columns.pop("event", None)
    ids = {"event": np.array([number], np.uint64)}
    return [
        table_of(columns, np.array((0, len(next(iter(columns.values()))))), ids)
        for columns in tables
    ]


def _events(function: Handle, before: tuple[Handle, ...], count: int, pileup: int) -> list[Table]:
    if count < 1:
        raise ArgumentError(f"events must be 1 or more, not {count}")
    pileup = whole("pileup", pileup, 100_000)
    events = [_event(function, before, number, pileup) for number in range(count)]
    return [concat(tables) for tables in zip(*events, strict=True)]


def tracker(
    events: int = 1,
    *,
    pileup: int = 200,
    seed: int = 1,
    strips: bool = False,
    k0s: int = 0,
    jpsi: int = 0,
) -> TrackerEvents:
    """Collisions in a tracker like TrackML's. The same seed gives the same events.

    Args:
        events: Their number.
        pileup: Soft collisions beside the hard one.
        seed: Of the random numbers.
        strips: Add strips outside the pixels.
        k0s: Decays of K0S into two pions, in each event.
        jpsi: Decays of J/psi into two muons, in each event.
    """
    decays = (whole("k0s", k0s, 100_000), whole("jpsi", jpsi, 100_000))
    model = (whole("seed", seed), bool(strips), *decays)
    return TrackerEvents(*_events(lib.hepcl_binding_tracker_event, model, events, pileup))


def hcal(events: int = 1, *, pileup: int = 60, seed: int = 1) -> HcalEvents:
    """Pulses in a calorimeter like CMS's. The same seed gives the same detector and events."""
    seed = whole("seed", seed)
    detector = make("hcal_detector", lib.free, lib.hepcl_binding_hcal_create, seed)
    mahi, release = lib.hepcl_mahi(), lib.hepcl_conditions_release
    conditions = make(
        "hepcl_conditions", release, lib.hepcl_binding_hcal_conditions, detector, mahi
    )
    records = {found.record: found.columns for found in intervals_in(conditions, mahi)}
    digis, truth = _events(lib.hepcl_binding_hcal_event, (detector, seed), events, pileup)
    return HcalEvents(digis, truth, records)
