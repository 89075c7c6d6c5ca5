"""Tunes the triplet seeder on two detectors with the default keys and effort, for several seeds.

TrackML's events are read from $HEPCL_TEST_DATA. The barrel is simulated here.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import hepcl

# The radius and the half length in mm, and the radiation lengths, of layers like ALICE's ITS2.
LAYERS = [(23, 135, 0.0036), (31, 135, 0.0036), (39, 135, 0.0036), (194, 422, 0.011)]
LAYERS += [(247, 422, 0.011), (353, 738, 0.011), (405, 738, 0.011)]
FIELD, PIONS, PION_MASS, RESOLUTION = 0.5, 1000, 0.1396, 0.005
HIT_EFFICIENCY, NOISE_SHARE = 0.99, 0.05
Columns = dict[str, Any]


def barrel_event(number: int) -> tuple[Columns, Columns]:
    """The hits and the particles of one collision, whose pions scatter in each layer."""
    random = np.random.default_rng(number)
    pt, charge = 0.1 + random.gamma(2, 0.25, PIONS), random.choice([-1, 1], PIONS)
    phi, cot_theta = random.uniform(-np.pi, np.pi, PIONS), np.sinh(random.uniform(-1.1, 1.1, PIONS))
    ids, z = np.arange(1, PIONS + 1), np.full(PIONS, random.normal(0, 40))
    particles = {"particle_id": ids, "vx": 0 * z, "vy": 0 * z, "vz": z, "q": charge}
    particles |= {"px": pt * np.cos(phi), "py": pt * np.sin(phi), "pz": pt * cot_theta}
    # Places in the transverse plane are complex numbers. No pion is soft enough to turn back.
    place, radius, hits = np.zeros(PIONS, complex), -charge * pt / (0.299792458e-3 * FIELD), []
    for layer, (r, half_length, thickness) in enumerate(LAYERS):
        centre = place + 1j * radius * np.exp(1j * phi)
        opening = np.arccos((r**2 + abs(centre) ** 2 - radius**2) / (2 * r * abs(centre)))
        azimuth = np.angle(centre) - np.sign(radius) * opening
        turn = np.angle((r * np.exp(1j * azimuth) - centre) / (place - centre))
        place, phi, z = r * np.exp(1j * azimuth), phi + turn, z + radius * turn * cot_theta

        crosses, slant = abs(z) < half_length, np.hypot(1, cot_theta)
        material, momentum = thickness * slant, pt * slant
        angle = crosses * 0.0136 * np.hypot(momentum, PION_MASS) / momentum**2
        angle *= np.sqrt(material) * (1 + 0.038 * np.log(material))
        phi, cot_theta = (
            random.normal(phi, angle * slant),
            random.normal(cot_theta, angle * slant**2),
        )

        seen = crosses & (random.random(PIONS) < HIT_EFFICIENCY)
        noise = int(NOISE_SHARE * seen.sum())
        azimuths = np.r_[
            random.normal(azimuth[seen], RESOLUTION / r), random.uniform(0, 2 * np.pi, noise)
        ]
        heights = np.r_[
            random.normal(z[seen], RESOLUTION), random.uniform(-half_length, half_length, noise)
        ]
        labels = np.r_[ids[seen], np.full(noise, -1)]
        hits.append(
            [r * np.cos(azimuths), r * np.sin(azimuths), heights, 0 * labels + layer, labels]
        )
    names = ("x", "y", "z", "layer_id", "particle_id")
    columns = dict(zip(names, map(np.concatenate, zip(*hits, strict=True)), strict=True))
    columns["volume_id"] = np.ones_like(columns["layer_id"])
    return columns | {"event": number}, particles | {"event": number}


def barrel(folder: str) -> Callable[[int], hepcl.Tuning]:
    hits, particles = (
        hepcl.concat(tables) for tables in zip(*map(barrel_event, range(10)), strict=True)
    )
    hepcl.train_tracks(hits, particles=particles, volumes=[1], output=folder)
    start = hepcl.Triplet(conditions=folder)
    return lambda seed: hepcl.tune(start, hits, particles=particles, max_fakes=0.046, seed=seed)


def trackml(folder: Path) -> Callable[[int], hepcl.Tuning]:
    hits, other = (folder / f"event0000{number}-hits.csv.gz" for number in (21000, 21001))
    start = hepcl.Triplet("generic")
    return lambda seed: hepcl.tune(start, hits, check=other, max_seeds=20_000, seed=seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5), help="of the search")
    parser.add_argument("--only", choices=["trackml", "barrel"], help="one detector")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        runs = {}
        if arguments.only != "barrel":
            if "HEPCL_TEST_DATA" not in os.environ:
                raise SystemExit("TrackML's events need HEPCL_TEST_DATA; or give --only barrel")
            runs["trackml"] = trackml(Path(os.environ["HEPCL_TEST_DATA"], "tracking/trackml"))
        if arguments.only != "trackml":
            runs["barrel"] = barrel(folder)
    for name, run in runs.items():
        for seed in arguments.seeds:
            began = time.process_time()
            tuning = run(seed)
            seconds = time.process_time() - began
            print(f"{name}, seed {seed}, {seconds:.0f} s of CPU time\n{tuning}\n", flush=True)


if __name__ == "__main__":
    main()
