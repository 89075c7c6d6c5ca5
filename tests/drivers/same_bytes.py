"""Runs every case on every device, in both shapes and under several loads, and compares the files.

The devices are those that OpenCL lists, and those of the conda environments given. The last line
has a checksum of all results, to compare with that of another machine.

Each algorithm of the catalog lists its cases in tests/algorithms/NAME/drivers.json. Those under
"small" have their files in tests/data/NAME, and those under "public" in $HEPCL_TEST_DATA/NAME. A
case has a name, the command's options with {} for that folder, and its input. "has_long_loops"
keeps a small case from llvmpipe, which cuts long loops short. With "takes_public_list", the cases
of that folder's cases.json are added to the public ones. "command" and "folder" replace NAME in
those two roles, as for a chain that is built on the algorithm.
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

ROOT = Path(__file__).resolve().parents[2]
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


def catalog() -> list[str]:
    (names,) = re.findall(r"^set\(algorithms (.*)\)", (ROOT / "CMakeLists.txt").read_text(), re.M)
    return list(names.split())


def listed_cases(algorithm: str, folder: Path) -> list[Case]:
    """Those of a cases.json. Cases with the same settings are joined, so that batches are mixed."""
    cases: dict[tuple[str, ...], Case] = {}
    for case in json.loads((folder / "cases.json").read_text()):
        if case["input"].startswith("small/"):
            continue
        files = [key for key in ("config", "layers", "connections", "lut") if key in case]
        command = [algorithm, *(f"--{key}={folder / case[key]}" for key in files)]
        volumes = (case.get("selection") or {}).get("volume_id", [])
        command += [f"--volumes={volume}" for volume in volumes]
        fresh = Case(f"{algorithm} {case['name']}", command, [], False)
        cases.setdefault(tuple(command), fresh).events.append(folder / case["input"])
    return list(cases.values())


def cases_of(kind: str, data: Path) -> list[Case]:
    """The "small" or the "public" cases of all algorithms."""
    cases = []
    for algorithm in catalog():
        plan = json.loads((ROOT / "tests/algorithms" / algorithm / "drivers.json").read_text())
        folder = data / algorithm
        if kind == "public" and plan.get("takes_public_list"):
            cases += listed_cases(algorithm, folder)
        for case in plan.get(kind, []):
            files, word = data / case.get("folder", algorithm), case.get("command", algorithm)
            command = [word, *(option.format(files) for option in case["options"].split())]
            is_small = kind == "small" and not case.get("has_long_loops")
            events = [files / case["input"]]
            cases.append(Case(f"{word} {case['name']}", command, events, is_small))
    return cases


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
        for found in json.loads(listing):
            name = f"{found['platform']} {found['driver']}, {found['name']}"
            devices.append(Device(name, found["index"], found["type"] == "gpu", variables))
    return devices


def run(hepcl: Path, device: Device, shape: str, arguments: list[str], timeout: int = 900) -> str:
    """The checksum of the output, or an error."""
    variables = (
        os.environ | device.variables | {"HEPCL_SHAPE": shape, "HEPCL_DEVICE": str(device.index)}
    )
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(
            [hepcl, *arguments], env=variables, cwd=folder, capture_output=True, timeout=timeout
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
    """How the case's results differ from those wanted. Without a case, runs the self-test."""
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
        name: [fault for result in pending for fault in result.result()]
        for name, pending in results.items()
    }
    for name, found in faults.items():
        verdict = "DIFFERENT" if found else "same"
        print(f"{verdict:9} {len(results[name]) - 1} cases, {name}", *found, sep="\n    ")
    return not any(faults.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hepcl", type=Path)
    parser.add_argument("environments", nargs="*", type=Path)
    parser.add_argument("--only", default="", help="a pattern for the devices to compare")
    parser.add_argument("--small", action="store_true", help="leave out the public events")
    options = parser.parse_args()
    hepcl, data = options.hepcl.resolve(), os.environ.get("HEPCL_TEST_DATA")
    cases = cases_of("small", ROOT / "tests/data")
    if data and not options.small:
        cases += cases_of("public", Path(data).resolve())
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
