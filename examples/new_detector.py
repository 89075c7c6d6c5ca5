"""From ColliderML's events in Parquet to trained tables, tuned settings, tracks and pictures.

It reads tracker_hits.parquet and particles.parquet from the folder colliderml, and writes into the
current one. Each "# %%" begins a cell, so VS Code and Jupytext open this file as a notebook.
"""

# %% The events. In the files, each row is one event, with a list in every column.
import hepcl

hits = hepcl.read("colliderml/tracker_hits.parquet")
particles = hepcl.read("colliderml/particles.parquet")
PIXELS = [16, 17, 18]
print(hits, particles, sep="\n")

# %% Learn the layers, their errors and material, and the field. The last three events stay unseen.
training = hits.events[:7]
