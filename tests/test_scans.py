"""What scanned scenes have, in real Habitat. Boxes are (x, z) corners in a 9 × 4 m hall, then a low and a high y."""

import math
from dataclasses import replace

import numpy as np
import pytest
import trimesh

from dar_core import make_policy
from dar_core.navigation.episode import run_episode
from dar_core.worlds.habitat.episodes import read_episodes
from dar_core.worlds.habitat.process import HabitatSetup
from dar_core.worlds.habitat.world import HabitatWorld
from tests import habitat_downloads as downloads
from tests.test_habitat import needs_habitat

pytestmark = needs_habitat
UPSTAIRS = 2.7
MESH_LEVELS = {0: 0.1, UPSTAIRS: 2.9}  # the navigation mesh lies on 20 cm voxels


def slab(level, hole=(9, 4, 9, 4)):
    left, top, right, bottom = hole
    parts = [(0, 0, left, 4), (right, 0, 9, 4), (left, 0, right, top), (left, bottom, right, 4)]
    return [(*part, level - 0.1, level) for part in parts if part[0] < part[2] and part[1] < part[3]]


def walls(high):
    return [(*part, 0, high) for part in ((-0.1, 0, 0, 4), (9, 0, 9.1, 4), (0, -0.1, 9, 0), (0, 4, 9, 4.1))]


HALL = [*slab(0), *slab(2.6), *walls(2.6)]
# With a door from z = 3, and a hole at the camera's height.
PARTITION = [(4.5, 0, 4.6, 0.8, 0, 2.5), (4.5, 2, 4.6, 3, 0, 2.5), (4.5, 0, 4.6, 2, 0, 0.3), (4.5, 0, 4.6, 2, 1.6, 2.5)]
FLIGHT = [(2.5 + 0.28 * step, 0, 2.78 + 0.28 * step, 1.1, 0, 0.18 * (step + 1)) for step in range(15)]
TWO_STOREYS = [*slab(0), *slab(UPSTAIRS, (2.5, 0, 6.7, 1.1)), *slab(5.3), *walls(5.3), *FLIGHT]
SCENES = {
    "a hole in the floor": [*slab(0, (2, 0.4, 3.2, 2.4)), *slab(2.6), *walls(2.6)],
    "holes in the walls": [*HALL[:-1], (0, 4, 1, 4.1, 0, 2.6), (3, 4, 9, 4.1, 0, 2.6), *PARTITION],
    "an overhang": [*HALL, (3, 0, 4.2, 2.8, 0.7, 0.73)],
    "thin legs": [*HALL, *((4, z, 4.008, z + 0.008, 0, 1.2) for z in np.arange(0.2, 2.9, 0.3))],
}


def search(folder, boxes, start, bed_level=0.0):
    def mesh(*own):
        corners = ([[left, low, top], [right, high, bottom]] for left, top, right, bottom, low, high in own)
        return trimesh.util.concatenate([trimesh.creation.box(bounds=each) for each in corners])

    parts = [("wall", mesh(*boxes)), ("bed", mesh((8, 2, 9, 4, bed_level, bed_level + 0.5)))]
    for _, part in parts:
        part.visual.vertex_colors = (200, 200, 200)
        part.unmerge_vertices()
    downloads.gibson_scene(folder, parts, "Hall")
    x, y, z, turn = start
    entry = {"scene_id": "gibson_semantic/Hall.glb", "object_category": "bed", "start_position": [x, y, z]}
    entry |= {"start_rotation": [math.cos(turn / 2), 0, math.sin(turn / 2), 0], "floor_id": 0}
    (episode,) = read_episodes(downloads.write(folder / "datasets/hall.json.gz", {"episodes": [entry]}))
    spots = [[x, MESH_LEVELS[bed_level], z] for x in np.arange(7, 8.8, 0.1) for z in np.arange(1, 3.8, 0.1)]
    near = [spot for spot in spots if 0.25 < math.hypot(max(8 - spot[0], 0), max(2 - spot[2], 0)) <= 1]
    world = HabitatWorld(replace(episode, view_points=near), HabitatSetup())
    return run_episode(world, make_policy("nearest", world, None))


@pytest.mark.parametrize("name", SCENES)
def test_the_agent_gets_past(tmp_path, name):
    outcome = search(tmp_path, SCENES[name], (1, 0, 1.4, 0.3))
    assert outcome.success and outcome.collisions <= 3


@pytest.mark.parametrize(("start", "bed"), [(0, 0), (UPSTAIRS, UPSTAIRS), (0, UPSTAIRS), (UPSTAIRS, 0)])
def test_the_agent_takes_the_stairs_only_if_it_must(tmp_path, start, bed):
    outcome = search(tmp_path, TWO_STOREYS, (0.8, start, 0.6, 0.3), bed)
    assert outcome.success and (start != bed or outcome.spl > 0.5)
