"""Runs the self-test and each algorithm's small cases on Arm, and requires this machine's bytes.

The cases are those of tests/drivers/same_bytes.py. They run one after another, in the CPU shape.
"""

import argparse
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "drivers"))

from same_bytes import ROOT, Device, arguments_of, cases_of, find_devices, run

EMULATED = Device("PoCL for Arm", 0, is_gpu=False, variables={})
MOST_SECONDS = 7200  # for one case; PoCL's compiler is emulated too


def report(name: str, fault: str | None) -> bool:
    print(f"DIFFERENT {name}: {fault}" if fault else f"same      {name}", flush=True)
    return not fault


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hepcl", type=Path)
    parser.add_argument("emulated_hepcl", type=Path)
    parser.add_argument("--only", default="", help="a pattern for the names of the cases")
    options = parser.parse_args()
    hepcl, emulated = options.hepcl.resolve(), options.emulated_hepcl.resolve()
    host = next(device for device in find_devices(hepcl, []) if not device.cuts_loops)

    agree = []
    if re.search(options.only, "selftest"):
        outcome = run(emulated, EMULATED, "cpu", ["selftest"], timeout=MOST_SECONDS)
        agree.append(report("selftest", outcome if outcome.startswith("status") else None))
    for case in cases_of("small", ROOT / "tests/data"):
        if not re.search(options.only, case.name):
            continue
        arguments = arguments_of(case, [])
        wanted = run(hepcl, host, "gpu" if host.is_gpu else "cpu", arguments)
        if wanted.startswith("status"):
            sys.exit(f"{case.name} on {host.name}: {wanted}")
        got = run(emulated, EMULATED, "cpu", arguments, timeout=MOST_SECONDS)
        agree.append(report(case.name, got if got != wanted else None))
    if not agree:
        sys.exit(f"no case matches '{options.only}'")
    if not all(agree):
        sys.exit("Arm does not give this machine's bytes")


if __name__ == "__main__":
    main()
