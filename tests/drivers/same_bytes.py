"""Runs every case on every device, in both shapes and under several loads, and compares the files.

The devices are those that OpenCL lists, and those of the conda environments given. The last line
has a checksum of all results, to compare with that of another machine.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path

OWN_DATA = Path(__file__).resolve().parents[1] / "data"
SMALL_MAHI = ["run3", "run2", "mixed", "stages", "edge", "edge_hpd", "shifted_window", "cc_time"]
LOADS = [[], ["--queues", "1", "--batch", "1"], ["--queues", "3", "--batch", "2"]]


@dataclass
class Case:
    name: str
    command: list[str]
    events: list[Path]
    is_small: bool = True


@dataclass
class Device:
    name: str
    index: int
    is_gpu: bool
    variables: dict[str, str]

    @property
    def cuts_loops(self) -> bool:
        return "llvmpipe" in self.name


def own_cases() -> list[Case]:
    triplet, gbts, mahi = (OWN_DATA / name for name in ("triplet", "gbts", "mahi"))
    cases = []
    for name, hits in ("pixel", "pixel"), ("pixel-confirm", "pixel"), ("strip", "strip"):
        command = ["triplet", f"--config={triplet / name}.json"] + ["--strips"] * (name == "strip")
        cases.append(Case(f"triplet {name}", command, [triplet / f"{hits}.csv"]))
    for name in "barrel", "forward":
        stem = gbts / name
        command = ["gbts", f"--config={stem}.json", f"--layers={stem}-layers.csv"]
        command += [f"--connections={stem}-connections.txt"]
        command += [f"--lut={stem}-widths.txt"] * (name == "forward")
        cases.append(Case(f"gbts {name}", command, [gbts / f"{name}-hits.csv"]))
    for name in SMALL_MAHI:
        command = ["mahi", f"--conditions={mahi / name}"]
        cases.append(Case(f"mahi {name}", command, [mahi / name / "digis.csv"]))
    # The only one whose fits are too long for llvmpipe, which gets them cut short.
    run2 = next(case for case in cases if case.name == "mahi run2")
    cases.append(
        Case("mahi run2, 40 passes", [*run2.command, "--set=nMaxItersMin=41"], run2.events)
    )
    run2.is_small = False
    return cases


def public_cases(data: Path) -> list[Case]:
    """Those with the same settings become one, so that a batch has different events."""
    cases: dict[tuple[str, ...], Case] = {}
    for algorithm in "triplet", "gbts":
        folder = data / algorithm
        for case in json.loads((folder / "cases.json").read_text()):
            if case["input"].startswith("small/"):
                continue
            files = [key for key in ("config", "layers", "connections", "lut") if key in case]
            command = [algorithm, *(f"--{key}={folder / case[key]}" for key in files)]
            volumes = (case.get("selection") or {}).get("volume_id", [])
            command += [f"--volumes={volume}" for volume in volumes]
            fresh = Case(f"{algorithm} {case['name']}", command, [], False)
            cases.setdefault(tuple(command), fresh).events.append(folder / case["input"])
    whole = [
        Case(
            f"mahi whole {era.name}", ["mahi", f"--conditions={era}"], [era / "digis.csv.gz"], False
        )
        for era in (data / "mahi/run3", data / "mahi/run2")
    ]
    return [*cases.values(), *whole]


def find_devices(hepcl: Path, environments: list[Path]) -> list[Device]:
    settings = [{"RUSTICL_ENABLE": os.environ.get("RUSTICL_ENABLE", "llvmpipe")}]
    for folder in environments:
        (icd,) = folder.glob("etc/OpenCL/vendors/*.icd")
        settings.append({"OCL_ICD_VENDORS": str(icd), "LD_LIBRARY_PATH": str(folder / "lib")})
    devices = []
    for variables in settings:
        listing = subprocess.check_output([hepcl, "devices", "--json"], env=os.environ | variables)
        if not json.loads(listing):
            sys.exit(f"no device with {variables}")
        for each in json.loads(listing):
            name = f"{each['platform']} {each['driver']}, {each['name']}"
            devices.append(Device(name, each["index"], each["type"] == "gpu", variables))
    return devices


def run(hepcl: Path, device: Device, shape: str, arguments: list[str]) -> str:
    """The checksum of the output, or an error."""
    variables = (
        os.environ | device.variables | {"HEPCL_SHAPE": shape, "HEPCL_DEVICE": str(device.index)}
    )
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [hepcl, *arguments], env=variables, cwd=folder, capture_output=True, timeout=900
        )
    if done.returncode:
        text = (done.stdout[-2000:] + done.stderr).decode(errors="replace")
        return f"status {done.returncode}: {text}"
    return hashlib.sha256(done.stdout).hexdigest()


def arguments_of(case: Case, load: list[str]) -> list[str]:
    return [*case.command, *map(str, (case.events * 3)[:3]), *load]


def faults_of(
    hepcl: Path, device: Device, shape: str, case: Case | None, wanted: dict[str, str]
) -> list[str]:
    """Without a case, those of the self-test."""
    if not case:
        report = run(hepcl, device, shape, ["selftest"])
        return [f"selftest: {report}"] if report.startswith("status") else []
    runs = ((load, run(hepcl, device, shape, arguments_of(case, load))) for load in LOADS)
    return [
        f"{case.name} {' '.join(load)}: {got}" for load, got in runs if got != wanted[case.name]
    ]


def agree(hepcl: Path, devices: list[Device], cases: list[Case], wanted: dict[str, str]) -> bool:
    results: dict[str, list[Future[list[str]]]] = {}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for case, device, shape in product([None, *cases], devices, ["gpu", "cpu"]):
            if not device.cuts_loops or (shape == "gpu" and (not case or case.is_small)):
                result = pool.submit(faults_of, hepcl, device, shape, case, wanted)
                results.setdefault(f"{shape} shape on {device.name}", []).append(result)
    faults = {
        name: [fault for each in own for fault in each.result()] for name, own in results.items()
    }
    for name, own in faults.items():
        verdict = "DIFFERENT" if own else "same"
        print(f"{verdict:9} {len(results[name]) - 1} cases, {name}", *own, sep="\n    ")
    return not any(faults.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hepcl", type=Path)
    parser.add_argument("environments", nargs="*", type=Path)
    parser.add_argument("--only", default="", help="a pattern for the devices to compare")
    parser.add_argument("--small", action="store_true", help="leave out the public events")
    options = parser.parse_args()
    hepcl, data = options.hepcl.resolve(), os.environ.get("HEPCL_TEST_DATA")
    cases = own_cases() + (public_cases(Path(data).resolve()) if data and not options.small else [])
    devices = find_devices(hepcl, [folder.resolve() for folder in options.environments])

    first = next(device for device in devices if not device.cuts_loops)
    shape = "gpu" if first.is_gpu else "cpu"
    wanted = {case.name: run(hepcl, first, shape, arguments_of(case, [])) for case in cases}
    for name, checksum in wanted.items():
        if checksum.startswith("status"):
            sys.exit(f"{name} on {first.name}: {checksum}")

    chosen = [device for device in devices if re.search(options.only, device.name)]
    if not chosen:
        sys.exit(f"no device matches '{options.only}'")
    if not agree(hepcl, chosen, cases, wanted):
        sys.exit("the devices do not all agree")
    checksum = hashlib.sha256("".join(wanted.values()).encode()).hexdigest()
    print(f"checksum of {len(cases)} cases: {checksum[:16]}")


if __name__ == "__main__":
    main()
