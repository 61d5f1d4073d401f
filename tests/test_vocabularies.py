import json
from pathlib import Path

import h5py
import numpy as np
import pytest
import torch

from dar_core import InputError, Reasoner, SemanticMap, Settings
from dar_core.diffusion import checkpoint
from dar_core.homes.generator import generate_home
from dar_core.knowledge.defaults import shipped_matrices
from dar_core.maps.palette import palette
from dar_core.maps.vocabulary import GIBSON, HM3D, MP3D, Vocabulary
from dar_core.navigation.recording import Recording
from dar_core.resources import shipped
from dar_core.training.presets import PRESETS
from dar_core.training.transfer import transfer


@pytest.mark.parametrize("vocabulary", [GIBSON, HM3D, MP3D, Vocabulary.of("tv", "television", *map(str, range(98)))])
def test_every_class_has_a_colour_of_its_own(vocabulary):
    assert len(np.unique(palette(vocabulary)[[*range(len(vocabulary)), 255]], axis=0)) == len(vocabulary) + 1


def test_targets_are_found_under_another_data_sets_spelling():
    assert [MP3D.classes[MP3D.label(name)] for name in ("Couch", "TV", "potted-plant", "chest of drawers")] == [
        *("sofa", "tv_monitor", "plant", "chest_of_drawers")
    ]


def test_generated_homes_hold_all_21_mp3d_classes():
    homes = [generate_home(np.random.default_rng(seed), 160, MP3D) for seed in range(12)]
    assert {name for home in homes for name in home.objects} == set(MP3D.objects)


def test_a_mismatch_is_named(reasoner, example):
    with pytest.raises(InputError, match=r"holds .*oven.*the hm3d classes"):
        example.whole.in_terms_of(HM3D)
    with pytest.raises(InputError, match="it has the hm3d classes, and the checkpoint has the gibson"):
        reasoner.reason(example.seen.in_terms_of(HM3D, lossy=True), "bed")


def test_the_shipped_matrix_serves_a_smaller_vocabulary(reasoner):
    small = shipped_matrices(HM3D)["Shipped"]
    assert small.fused()[4, 5] == reasoner.matrix.fused()[5, 1] and not shipped_matrices(MP3D)


def test_weights_follow_their_classes_into_another_order():
    earlier, order = checkpoint.load(shipped("checkpoints")), [0, 1, 2, *range(17, 2, -1)]
    config = PRESETS["shipped"].network
    network = checkpoint.build(type(config)(**{**vars(config), "classes": tuple(GIBSON.classes[n] for n in order)}))
    transfer(earlier, network)
    x, blank = torch.randn(1, 128, 128, 18), torch.full((128, 128), 255, dtype=torch.uint8)
    assert torch.allclose(
        earlier.denoiser(blank, 0.125)(x, 600)[..., order],
        network.denoiser(blank, 0.125)(x[..., order], 600),
        atol=1e-3,
    )


def test_mp3d_from_a_folder_of_h5_files_to_an_episode(dar):
    assert dar("homes --classes mp3d --count 2 --area 60 --out homes")[0] == 0
    Path("poni").mkdir()
    with h5py.File("poni/house.h5", "w") as file:
        file["0/map_semantic"], file["1/map_semantic"] = (
            SemanticMap.load("homes/home-0-0000.npz").labels,
            np.zeros((9, 9), int),
        )
    code, printed = dar(
        "train --maps poni --classes mp3d --start-from shipped --steps 2 --batch 2 --workers 0 --out run"
    )
    assert code == 0 and "1 maps, in the mp3d classes" in printed and "floor 1 has no floor" in printed
    assert Reasoner.load("run").matrix.classes == MP3D.objects

    code, printed = dar("navigate homes/home-0-0001.npz --target cabinet --checkpoint run --record a.json.gz --json")
    assert code == 0 and json.loads(printed)["success"] and Recording.load("a.json.gz").vocabulary == MP3D
    seen = SemanticMap.load("homes/home-0-0001-seen.npz")
    assert Reasoner.load("run").reason(seen, "towel", settings=Settings.navigation()).belief.max() > 0
    code, printed = dar("navigate homes/home-0-0001.npz --target bed")
    assert code == 2 and "cabinet" in printed and "the gibson classes" in printed
