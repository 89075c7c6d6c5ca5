"""From ColliderML's events in Parquet to trained tables, tuned settings, tracks and pictures.

It reads tracker_hits.parquet and particles.parquet from the folder colliderml, and writes into the
current one. Each "# %%" begins a cell, so VS Code and Jupytext open this file as a notebook.
"""

# %% The events. In the files each row is one event, with a list in every column.
import hepcl

hits = hepcl.read("colliderml/tracker_hits.parquet")  # with the particle_id of each hit
particles = hepcl.read("colliderml/particles.parquet")
pixels = [16, 17, 18]
print(hits, particles, sep="\n")

# %% Learn the layers, their errors and material, and the field. Three events stay unseen.
report = hepcl.train_tracks(hits[:-3], particles=particles, volumes=pixels, output="tables")
print(f"{len(report['layers'])} layers in {report['keys']['bFieldInZ']:.2f} T")

# %% The tables have starting keys for the triplet seeder. Tune them. So few events need
# fewer trials than usual. The last quarter, again those three, is held back for the check.
seeder = hepcl.Triplet(conditions="tables")
seeding = hepcl.tune(
    seeder, hits, particles=particles, volumes=pixels, min_pt=0.5, max_fakes=0.05, trials=150
)
print(seeding)
seeding.save("seeder.json")
hepcl.plot.tuning(seeding).savefig("tuning.png")

# %% The same for the whole chain from hits to tracks.
finder = hepcl.Tracks(conditions="tables")
tracking = hepcl.tune(finder, hits, particles=particles, max_fakes=0.01, trials=80)
print(tracking)

# %% Find the tracks, and look at them.
tracks = tracking.algorithm.run(hits)
scores = {
    "trained": hepcl.score(finder.run(hits[-3:]), hits[-3:], particles=particles),
    "tuned": tracking.check,
}
hepcl.plot.efficiency(scores).savefig("efficiency.png")
hepcl.plot.resolution(scores).savefig("resolution.png")
hepcl.plot.event(hits, tracks, place=9).savefig("event.png")

# %% Keep them, in ColliderML's layout.
hepcl.write(tracks, "tracks.parquet", per_event=True)
print(hepcl.read("tracks.parquet"))
