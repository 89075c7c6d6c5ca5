"""Who sees a bar of progress, and when. The clock is replaced, so that nothing is timed."""

import sys

import pytest

import hepcl
from hepcl import _progress


@pytest.fixture(autouse=True)
def by_default():
    hepcl.show_progress(None)
    yield
    hepcl.show_progress(None)


@pytest.fixture
def shown(capsys, monkeypatch):
    """Gives what a call shows, if it takes long or not, in a terminal or a log."""

    def output_of(call, is_long, is_terminal):
        monkeypatch.setattr(_progress, "SECONDS_BEFORE_A_BAR", 1e-6 if is_long else 1e6)
        monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
        capsys.readouterr()
        call()
        return capsys.readouterr().err

    return output_of


def test_only_a_long_call_in_a_terminal_shows_a_bar(tracker, seeder, shown):
    def run():
        return seeder.run(tracker.hits)

    assert "/3 " in shown(run, is_long=True, is_terminal=True)
    assert not shown(run, is_long=False, is_terminal=True)
    assert not shown(run, is_long=True, is_terminal=False)
    hepcl.show_progress(False)
    assert not shown(run, is_long=True, is_terminal=True)


def test_a_forced_bar_does_not_flood_a_log(tracker, seeder, shown):
    event = {name: tracker.hits.event(0)[name][:50] for name in "xyz"}
    hepcl.write([event] * 300, "hits.parquet", per_event=True)
    hepcl.write([event] * 300, "hits.h5")
    seeder.run(tracker.hits)
    hepcl.show_progress()
    for call in (
        lambda: list(hepcl.Gbts("trackml").iterate(tracker.hits)),
        lambda: hepcl.write(hepcl.read("hits.h5"), "copy.csv"),
        lambda: hepcl.write("hits.parquet", "copy.root"),
        lambda: hepcl.score(seeder.run(tracker.hits), *tracker),
    ):
        log = shown(call, is_long=False, is_terminal=False)
        assert " events" in log and log.count("\r") < 20
    assert not shown(lambda: seeder.run(tracker.hits.event(0)), is_long=False, is_terminal=False)


@pytest.mark.parametrize("path", ["hits.parquet", "hits.h5", "hits.csv"])
def test_the_bar_of_a_file_ends_at_its_events(tracker, seeder, shown, path):
    hepcl.write(tracker.hits, path)
    hepcl.show_progress()
    assert "6/6" in shown(lambda: seeder.run([path, path]), is_long=False, is_terminal=False)


def test_a_compilation_says_that_it_is_one(tracker, shown):
    hepcl.show_progress()
    seeder = hepcl.Triplet("generic")
    assert "compiling kernels" in shown(lambda: seeder.run(tracker.hits), False, False)
    assert "compiling" not in shown(lambda: seeder.run(tracker.hits), False, False)
