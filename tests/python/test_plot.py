"""Tests that the pictures of hepcl.plot show the seeds, scores and fits that they were given."""

import numpy as np
import pytest
from matplotlib import pyplot
from support import DATA

import hepcl


@pytest.fixture(autouse=True)
def figures_are_closed():
    yield
    pyplot.close("all")


@pytest.mark.parametrize("options", [{}, {"volumes": [8], "id_column": "hit_id"}])
def test_seeds_run_through_their_hits(tracker, options):
    seeds = hepcl.Gbts("trackml").run(tracker.hits, **options)
    figure = hepcl.plot.event(tracker.hits, seeds, place=1, **options)
    figure.savefig("event.png")
    hits, event_seeds = tracker.hits.event(1), seeds.event(1)
    rows = (
        np.searchsorted(hits["hit_id"], event_seeds["hits"][:, 0])
        if options
        else event_seeds["hits"][:, 0]
    )
    starts = [tuple(path[0]) for path in figure.axes[0].collections[0].get_segments()]
    assert sorted(starts) == sorted(zip(hits["x"][rows], hits["y"][rows], strict=True))
    pt = np.sort(np.minimum(np.sin(event_seeds["theta"]) / np.abs(event_seeds["qop"]), 5))
    np.testing.assert_allclose(figure.axes[1].collections[0].get_array(), pt, rtol=1e-2)


def test_an_empty_event_is_drawn_and_a_missing_event_or_hit_is_an_error(tracker, seeder):
    nothing = {name: np.zeros(0) for name in "xyz"}
    figure = hepcl.plot.event(nothing, seeder.run(nothing))
    figure.savefig("event.png")
    assert figure.get_suptitle() == "Event 0: 0 hits, 0 seeds"
    with pytest.raises(hepcl.ArgumentError, match="3 events, so none at place 3"):
        hepcl.plot.event(tracker.hits, place=3)
    with pytest.raises(hepcl.InputError, match="names a hit that is not there"):
        hepcl.plot.event(tracker.hits, seeder.run(tracker.hits), volumes=[7])


def test_efficiency_shows_the_score(tracker, seeder):
    score = hepcl.score(seeder.run(tracker.hits), *tracker)
    figure = hepcl.plot.efficiency({"_loose $1$": score, "again": score})
    figure.savefig("efficiency.png")
    panels = [(by, of) for of in ("efficiency", "fake_rate") for by in ("by_pt", "by_eta")]
    for ax, (binning, measure) in zip(figure.axes, panels, strict=True):
        expected = [
            100 * bin_score[measure]
            for bin_score in score[binning]
            if bin_score[measure] is not None
        ]
        np.testing.assert_allclose(ax.lines[0].get_ydata().astype(float), expected)
    assert figure.axes[1].get_legend().get_texts()[0].get_text() == "_loose $1$"


def test_the_users_bins_are_drawn_with_wilsons_intervals(tracker, seeder):
    score = hepcl.score(seeder.run(tracker.hits), *tracker, pt_bins=[1, 1.5, 9])
    ax = pyplot.subplots()[1]
    hepcl.plot.efficiency(score, ax=ax)
    across, up = (bars.get_segments() for bars in ax.containers[0].lines[2])
    assert [list(bar[:, 0]) for bar in across] == [[1, 1.5], [1.5, 9]]
    for bar, entry in zip(up, score["by_pt"], strict=True):
        # Either end is one of its own standard deviations away from the share.
        ends = bar[:, 1] / 100
        sigmas = np.sqrt(ends * (1 - ends) / entry["particles"])
        np.testing.assert_allclose(np.abs(ends - entry["efficiency"]), sigmas, atol=1e-7)


def test_pictures_go_into_the_users_axes(tracker, seeder):
    seeds = seeder.run(tracker.hits)
    figure, axes = pyplot.subplots(2, 2)
    assert hepcl.plot.event(tracker.hits, seeds, ax=[None, axes[0, 0]]) is figure
    assert hepcl.plot.efficiency({"ours": hepcl.score(seeds, *tracker)}, ax=axes[1]) is figure
    assert (
        hepcl.plot.digi(
            hepcl.Mahi(conditions=DATA / "mahi/run3"),
            DATA / "mahi/run3/digis.csv",
            0,
            ax=axes[0, 1],
        )
        is figure
    )
    assert [ax.get_xlabel() for ax in axes.flat] == [
        "z [mm]",
        "Sample of 25 ns",
        "$p_T$ [GeV]",
        r"$\eta$",
    ]
    assert pyplot.get_fignums() == [figure.number]
    for ax, message in ((axes, "4 axes, and the picture takes 2"), (figure, "must be matplotlib")):
        with pytest.raises(hepcl.ArgumentError, match=message):
            hepcl.plot.event(tracker.hits, ax=ax)


def test_a_second_score_in_the_same_axes_leaves_the_first_in_view(tracker, seeder):
    seeds, ax = seeder.run(tracker.hits), pyplot.subplots()[1]
    for label, chosen in {"all": seeds, "few": seeds[seeds["theta"] < 0.2]}.items():
        hepcl.plot.efficiency({label: hepcl.score(chosen, *tracker, pt_bins=[1, 9])}, ax=ax)
    first, second = (line.get_ydata()[0] for line in ax.lines)
    assert ax.get_ylim()[0] < second < first - 20 < first < ax.get_ylim()[1]
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["all", "few"]


def stacked_pulses(ax):
    return sum(np.array(bars.datavalues) for bars in ax.containers[:-1])


def drawn(fitter, digis, row):
    """Plots a digi, and returns the charges and the sum of the fitted pulses as they are drawn."""
    ax = hepcl.plot.digi(fitter, digis, row).axes[0]
    pyplot.close("all")
    return ax.lines[0].get_ydata(), stacked_pulses(ax)


@pytest.mark.parametrize("case", ["run3", "run2", "mixed"])
def test_pulses_add_up_to_the_charges(case):
    fitter = hepcl.Mahi(conditions=DATA / "mahi" / case)
    digis = hepcl.read(DATA / "mahi" / case / "digis.csv").to_pandas().drop(columns="event")
    rechits = fitter.run(digis)
    good = np.flatnonzero((rechits["fit"] > 0) & (rechits["chi2"] < 5))
    for row in good[np.argsort(rechits["energy"][good])[-3:]]:
        charges, pulses = drawn(fitter, digis, row)
        assert np.abs(charges - pulses).max() < 0.15 * charges.max()


def test_charges_are_those_of_the_fit_with_pedestals_in_adc_counts():
    """With as many pulses as samples, a fit without any empty pulse is exact."""
    hcal = hepcl.simulate.hcal(pileup=500)
    for record, column in (("pedestals", "pedestal"), ("effectivePedestals", "effPedestal")):
        table = hcal.conditions[record]
        table |= {column: np.full_like(table[column], 2.5), "inADC": np.ones_like(table["id"])}
    fitter = hepcl.Mahi(conditions=hcal.conditions)
    rechits = fitter.run(hcal.digis)
    row = np.argmax(np.where(rechits["amp"].all(axis=1), rechits["energy"], 0))
    np.testing.assert_allclose(*drawn(fitter, hcal.digis, row), rtol=1e-3)


def test_a_digi_is_drawn_in_its_window_with_the_offsets_that_it_got():
    folder = DATA / "mahi" / "shifted_window"
    fitter = hepcl.Mahi(conditions=folder)
    digis = hepcl.read(folder / "digis.csv").to_pandas().drop(columns="event")
    tables = fitter.run(digis, outputs=["rechits", "samples"])
    rechits, samples = tables["rechits"], tables["samples"]
    row = np.argmax(np.where(samples["windowStart"] == 2, rechits["energy"], 0))
    ax = hepcl.plot.digi(fitter, digis, row).axes[0]
    assert list(ax.lines[0].get_xdata()) == list(range(2, 10))
    np.testing.assert_allclose(
        stacked_pulses(ax),
        samples["gain"][row] * samples["fitted"][row, 2:],
        rtol=1e-5,
    )
    bars = np.array(ax.containers[-1].lines[2][0].get_segments())
    noise = samples["gain"][row] * np.sqrt(samples["variance"][row, 2:])
    np.testing.assert_allclose(np.ptp(bars[:, :, 1], axis=1), 2 * noise, rtol=1e-3)
    assert f"In time: {rechits['energy'][row]:.3g} GeV" in ax.get_legend_handles_labels()[1]
