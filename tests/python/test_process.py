"""Tests how the package behaves in its process: devices, threads, signals, forks and exit."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import assert_same, command

import hepcl

START = """
import hepcl, os, signal, time
hits, seeder = hepcl.simulate.tracker(pileup=5).hits, hepcl.Triplet("generic")
seeds = seeder.run(hits)
"""


def script(text):
    ended = subprocess.run(
        [sys.executable, "-c", text], capture_output=True, text=True, timeout=200
    )
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def test_without_a_driver_the_list_of_devices_says_how_to_get_one(tmp_path):
    script = "import hepcl; assert hepcl.devices() == []"
    environment = os.environ | {"OCL_ICD_VENDORS": str(tmp_path)}
    ended = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True
    )
    said = subprocess.run(
        ["hepcl", "devices"], env=environment, capture_output=True, text=True
    ).stderr
    assert said.removeprefix("hepcl: ") in ended.stderr
    assert "DataWarning" in ended.stderr and said.strip()


def test_devices_are_those_of_the_command():
    theirs = json.loads(command("devices --json"))
    assert [device.name for device in hepcl.devices()] == [device["name"] for device in theirs]
    assert hepcl.Context(0).describe().name == theirs[0]["name"]
    assert hepcl.Context("cpu", threads=1).describe().compute_units == 1
    with pytest.raises(hepcl.DeviceError, match="abacus"):
        hepcl.Context("abacus").describe()


def test_threads_share_an_algorithm(tracker, seeder):
    expected = [seeder.run(tracker.hits.event(place)) for place in range(3)]
    fresh = hepcl.Triplet("generic")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda i: fresh.run(tracker.hits.event(i % 3)), range(60)))
    for place, result in enumerate(results):
        assert_same(result, expected[place % 3])


def test_other_threads_run_during_a_job(seeder):
    hits, steps, ended = hepcl.simulate.tracker().hits, [], threading.Event()
    seeder.run(hits)

    def step():
        while not ended.wait(0.001):
            steps.append(1)

    # With a long switch interval, the other thread can run only if the job releases the GIL.
    interval, other = sys.getswitchinterval(), threading.Thread(target=step)
    other.start()
    sys.setswitchinterval(100)
    before = len(steps)
    seeder.run(hits)
    during = len(steps) - before
    sys.setswitchinterval(interval)
    ended.set()
    other.join()
    assert during > 0


def test_an_interrupt_leaves_everything_working():
    interrupted = """
many = hepcl.concat([hits] * 3000)
for attempt in range(2):
    try:
        signal.signal(signal.SIGALRM, lambda *_: os.kill(os.getpid(), signal.SIGINT))
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        while True:
            seeder.run(many)
    except KeyboardInterrupt:
        print((seeder.run(hits)["top"] == seeds["top"]).all())
"""
    handler = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    assert script(handler + START + interrupted) == "True\nTrue\n"


def test_the_drivers_leave_pythons_signals_alone():
    caught = """
import signal
for number in (signal.SIGUSR1, signal.SIGTERM, signal.SIGXCPU):
    signal.signal(number, lambda number, _: print(signal.Signals(number).name))
"""
    raised = """
for number in (signal.SIGUSR1, signal.SIGTERM, signal.SIGXCPU):
    signal.raise_signal(number)
"""
    assert script(caught + START + raised).split() == ["SIGUSR1", "SIGTERM", "SIGXCPU"]


def test_a_forked_child_gets_an_error():
    forked = """
if not os.fork():
    try:
        seeder.run(hits)
    except hepcl.DeviceError as error:
        print(error)
else:
    assert os.wait()[1] == 0
"""
    assert "spawn the workers" in script(START + forked)


def test_a_forked_child_does_not_wait_for_the_sleeping_threads_of_its_parent():
    forked = """
many = hepcl.concat([hits] * 60)
seeder.run(many)
if not os.fork():
    signal.alarm(20)
    for _ in range(20):
        try:
            seeder.run(many)
        except hepcl.DeviceError as error:
            print(error, flush=True)
    os._exit(0)
assert os.wait()[1] == 0
"""
    assert script(START + forked).count("spawn the workers") == 20


def test_a_thread_may_outlive_the_main_one():
    program = """
import threading, hepcl
seeder, hits = hepcl.Triplet("generic"), hepcl.simulate.tracker(24, pileup=40).hits
def later():
    threading.main_thread().join()
    print(len(seeder.run(hits).offsets))
threading.Thread(target=later).start()
"""
    assert script(program) == "25\n"
