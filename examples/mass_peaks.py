"""From simulated hits to the peaks of K0S and J/psi.    usage: mass_peaks.py [PICTURE]"""

import sys
import tempfile

import awkward as ak
from matplotlib import pyplot

import hepcl

PION, MUON = 0.13957, 0.10566  # GeV

with tempfile.TemporaryDirectory() as tables:
    training = hepcl.simulate.tracker(pileup=20, strips=True, seed=2)
    hepcl.train_tracks(*training, volumes=[7, 8, 9], output=tables)
    finder = hepcl.Tracks(conditions=tables, passes="displaced")

events = hepcl.simulate.tracker(events=100, pileup=2, strips=True, k0s=20, jpsi=15)
found = finder.run(events.hits, outputs=["tracks", "vertices"])
tracks, primary = found["tracks"].to_awkward(), ak.firsts(found["vertices"].to_awkward())


def opposite_pairs(chosen: ak.Array, mass: float) -> hepcl.Approach:
    plus, minus = ak.unzip(ak.cartesian([chosen[chosen.charge > 0], chosen[chosen.charge < 0]]))
    return hepcl.closest_approach(plus, minus, field=2, mass=mass)


# A K0S flies for centimetres, so its pions miss the beam, and it points back at it.
pions = opposite_pairs(tracks[tracks.d0**2 > 9 * tracks.var_d0], PION)
k0s = pions.first + pions.second
is_k0s = (pions.distance < 1) & (pions.point.rho > 3) & (abs(k0s.deltaphi(pions.point)) < 0.02)

# A J/psi decays where it is made.
muons = opposite_pairs(tracks[(tracks.pt > 1) & (abs(tracks.z0 - primary.z) < 1)], MUON)
jpsi = (muons.first + muons.second)[muons.distance < 0.3]

figure, axes = pyplot.subplots(1, 2, figsize=(10, 3.4), layout="constrained")
peaks = {"K0S": (k0s[is_k0s], (0.44, 0.56)), "J/psi": (jpsi, (2.7, 3.5))}
for ax, (name, (candidates, limits)) in zip(axes, peaks.items(), strict=True):
    counts, edges, _ = ax.hist(ak.drop_none(ak.flatten(candidates.mass)), 60, range=limits)
    ax.set(xlabel="mass [GeV]", ylabel="pairs", title=name)
    print(f"{name} peaks at {edges[counts.argmax() :][:2].mean():.3f} GeV")
figure.savefig(sys.argv[1] if sys.argv[1:] else "mass_peaks.png")
