"""Single layers among the volumes: in files and tables, for seeders, the score and training."""

import json

import numpy as np
import pandas as pd
import pytest
from support import as_csv, command, failure

import hepcl

CHOICE, OPTION = [7, (8, 4), (8, 6), (8, 8), 9], "--volumes 7,8:4,8:6,8:8,9"
HITS = "event000000000-hits.csv"


@pytest.fixture
def hits():
    command("simulate tracker --strips --pileup 10 -o .")
    return pd.read_csv(HITS)


def chosen(hits):
    return hits[hits.volume_id.isin([7, 9]) | ((hits.volume_id == 8) & (hits.layer_id > 2))]


@pytest.mark.parametrize("name, preset", [("triplet", "generic"), ("gbts", "trackml")])
def test_every_kind_of_input_gives_the_seeds_of_the_chosen_hits_alone(hits, name, preset):
    seeder = getattr(hepcl, name.title())(preset)
    wanted = as_csv(seeder.run(chosen(hits), id_column="hit_id"))
    assert wanted.count("\n") > 50
    assert wanted != as_csv(seeder.run(hits, volumes=[7, 8, 9], id_column="hit_id"))

    packed = hits.drop(columns=["volume_id", "layer_id"])
    packed["geometry_id"] = hits.volume_id.values << 56 | hits.layer_id.values << 36 | 1 << 48 | 5
    packed.to_csv("packed.csv", index=False)
    hits.to_csv("blanks.csv", index=False, sep=" ")
    hepcl.write(hepcl.read(HITS), "hits.h5")
    for data in (hits, packed, HITS, "hits.h5"):
        assert as_csv(seeder.run(data, volumes=CHOICE, id_column="hit_id")) == wanted
    for path in ("packed.csv", "blanks.csv"):
        assert command(f"{name} {path} --preset {preset} {OPTION} --id-column hit_id") == wanted


def test_the_score_counts_the_particles_that_cross_three_chosen_layers(hits):
    command(f"triplet {HITS} --preset generic {OPTION} -o seeds.csv")
    fewer = json.loads(command(f"score seeds.csv {HITS} {OPTION} --json"))
    every = json.loads(command(f"score seeds.csv {HITS} --volumes 7,8,9 --json"))
    assert 0 < fewer["particles"] < every["particles"]


def test_training_seeds_on_the_chosen_layers(hits):
    hepcl.train_tracks(HITS, volumes=CHOICE, field=2, output="tables")
    layers = pd.read_csv("tables/trackLayers.csv", comment="#")
    hit_layers = layers[layers.passive == 0]
    assert list(hit_layers[hit_layers.seeding == 1].index) == list(chosen(hit_layers).index)
    graph_layers = pd.read_csv("tables/layers.csv", comment="#")
    assert len(chosen(graph_layers)) == len(graph_layers) > 10
    assert "seeding layer 8:3" in failure(f"train-tracks {HITS} --volumes 8,8:3 -o none", 3)


def test_wrong_choices_are_refused(hits, seeder):
    for text in ("8:", ":2", "8:2:1", "8:65536", "32768:1", "2147483648"):
        assert "--volumes" in failure(f"triplet {HITS} --volumes {text}", 2)
    for entry in ((8,), (8, 2, 1), (8, -1), (8, 2.5), (2**15, 1), 2**31, "8:2", None):
        with pytest.raises(hepcl.ArgumentError, match="volumes"):
            seeder.run(hits, volumes=[entry])
    with pytest.raises(hepcl.InputError, match="layer_id"):
        seeder.run(hits.drop(columns="layer_id"), volumes=np.array([[8, 2]]))
