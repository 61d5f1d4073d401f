import math
from dataclasses import replace

import numpy as np
import pytest

from dar_core import InputError, SemanticMap, Simulator
from dar_core.maps.vocabulary import FLOOR, GIBSON, WALL
from dar_core.worlds.faults import Faults
from dar_core.worlds.world import Action

BED, FRIDGE = GIBSON.label("bed"), GIBSON.label("refrigerator")


@pytest.fixture
def hall():
    """4 × 8 m, with a bed at the far end of the columns and a fridge against the first rows."""
    labels = np.full((84, 164), WALL, np.uint8)
    labels[2:-2, 2:-2] = FLOOR
    labels[30:54, 130:162], labels[2:16, 90:104] = BED, FRIDGE
    return SemanticMap(labels)


def test_depth_and_labels_match_the_geometry(hall):
    seen = Simulator(hall, "bed", (42, 70), heading_deg=90).reset()
    focal, to_bed = 160 / math.tan(math.radians(39.5)), (130 - 70.5) * 0.05
    assert seen.depth[80, 160] == pytest.approx((162 - 70.5) * 0.05, abs=1e-3)
    assert seen.depth[239, 160] == pytest.approx(0.88 * focal / 119.5, abs=1e-3) and seen.labels[239, 160] == FLOOR
    face = np.flatnonzero(np.isclose(seen.depth[:, 160], to_bed, atol=1e-3))
    assert (
        len(face) == pytest.approx(0.18 / to_bed * focal, abs=1) and (seen.labels[face, 160] == BED).all()
    )  # its frame


def test_what_is_on_the_left_of_the_map_is_on_the_left_of_the_image(hall):
    seen = Simulator(hall, "bed", (42, 40), heading_deg=90).reset()  # facing +col, the first rows are to the left
    assert np.flatnonzero((seen.labels == FRIDGE).any(axis=0)).max() < 160


def test_shading_changes_nothing_that_the_agent_uses(hall):
    plain, shaded = (Simulator(hall, "bed", (20, 20), 70, shaded=flag).reset() for flag in (False, True))
    assert np.array_equal(plain.depth, shaded.depth) and plain.colour is None and shaded.colour.std() > 10
    assert np.array_equal(plain.labels, shaded.labels)


def test_a_wall_stops_the_agent_without_sliding(hall):
    world = Simulator(hall, "bed", (7, 40), heading_deg=150)
    assert world.reset().pose == world.step(Action.FORWARD).pose


@pytest.mark.parametrize(("col", "heading", "success"), [(113, 90, True), (113, 270, False), (105, 90, False)])
def test_success_needs_the_target_near_and_in_view(hall, col, heading, success):
    world = Simulator(hall, "bed", (42, col), heading)
    world.reset()
    assert not world.metrics().success
    world.step(Action.STOP)
    assert world.metrics().success is success


def test_a_target_behind_a_wall_is_not_near(hall):
    hall.labels[2:70, 126:128] = WALL
    world = Simulator(hall, "bed", (35, 120))
    world.reset()
    assert world.metrics().shortest_m > 1.5


def test_each_fault_spoils_its_own_sense(hall):
    def sense(**faults):
        world = Simulator(hall, "bed", (42, 70), 90, Faults(**faults))
        world.reset()
        return world.step(Action.FORWARD)

    clean = sense()
    assert BED in clean.labels and BED not in sense(missed=1).labels
    assert sense(false=1).scores is not None and clean.scores is None
    assert 0.005 < np.std((sense(depth_noise=0.01).depth / clean.depth)[clean.depth < 4]) < 0.02
    assert sense(drift=0.1).pose != clean.pose


def test_impossible_episodes_are_refused(hall):
    with pytest.raises(InputError, match="no toilet. It has: bed, refrigerator"):  # noqa: RUF043
        Simulator(hall, "toilet")
    labels = hall.labels.copy()
    labels[:, 80:82] = WALL
    with pytest.raises(InputError, match="No bed can be reached"):
        Simulator(replace(hall, labels=labels), "bed", (42, 20))
