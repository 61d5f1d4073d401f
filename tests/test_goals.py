"""The goal rules and the path, under predictions that the tests draw themselves."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

from dar_core import Prediction, SemanticMap, Settings
from dar_core.maps.vocabulary import FLOOR, GIBSON, UNKNOWN, WALL

BED = GIBSON.label("bed")
UNBIASED = Settings(global_bias=0, local_bias=0)
LEFT_DOOR, RIGHT_DOOR = 78, 181


class Drawn:
    """Floor everywhere, and a chance of bed in each of some boxes of the map."""

    def __init__(self, *boxes):
        self.boxes = boxes

    def predict(self, given):
        chance = np.zeros(given.seen.shape)
        for box, amount in self.boxes:
            chance[box] = amount
        probs = np.zeros((*given.labels.shape, len(GIBSON)))
        probs[..., BED] = given.canvas.nearest(chance, 0)
        probs[..., FLOOR] = 1 - probs[..., BED]
        return Prediction(probs)


def reason(reasoner, seen, *boxes, target="bed", **changes):
    return reasoner.using(Drawn(*boxes)).reason(seen, target, settings=replace(UNBIASED, **changes))


def clearance_m(result):
    obstacles = result.seen.known & (result.seen.labels != FLOOR)
    return ndimage.distance_transform_edt(~obstacles, result.seen.cell_m)[tuple(np.transpose(result.path))].min()


LEFT, RIGHT = np.s_[80:120, 30:60], np.s_[80:120, 200:230]


def test_the_papers_rule_takes_the_imagined_target_or_else_the_nearest_frontier(reasoner, room):
    assert reason(reasoner, room, goal_rule="imagined target").goal[1] == LEFT_DOOR
    result = reason(reasoner, room, (RIGHT, 1), goal_rule="imagined target")
    assert result.completed[0][result.goal] == BED and clearance_m(result) >= 0.18


@pytest.mark.parametrize(("box", "door"), [(LEFT, LEFT_DOOR), (RIGHT, RIGHT_DOOR)])
def test_the_default_rule_takes_the_door_with_the_belief_behind_it(reasoner, room, box, door):
    result = reason(reasoner, room, (box, 0.9))
    assert result.goal[1] == door and "with 100% of the belief behind it" in result.explanation


def test_a_slightly_likelier_place_is_not_worth_a_long_walk(reasoner, room):
    result = reason(reasoner, room, (LEFT, 0.45), (RIGHT, 0.55))
    assert result.goal[1] == LEFT_DOOR and "with 45% of the belief" in result.explanation


def test_a_crack_is_no_goal_for_a_body_that_cannot_enter_it(reasoner, room):
    room.labels[96:108, 78:80] = WALL  # leaves 0.3 m
    assert reason(reasoner, room, (LEFT, 0.9)).goal[1] == RIGHT_DOOR
    assert reason(reasoner, room, (LEFT, 0.9), radius_m=0.1).goal[1] == LEFT_DOOR
    result = reason(reasoner, room, radius_m=0.6)
    assert result.goal is None and "radius 0.6 m" in result.explanation


@pytest.mark.parametrize("radius_m", [0.18, 0.3])
def test_the_path_goes_round_by_the_gap_that_fits(reasoner, room, radius_m):
    room.labels[90:108, 78:80] = room.labels[60:140, 130:132] = WALL
    room.labels[96:102, 130:132] = room.labels[122:140, 130:132] = FLOOR
    result = reason(reasoner, room, radius_m=radius_m)
    assert result.goal[1] == RIGHT_DOOR and clearance_m(result) >= radius_m and max(result.path)[0] > 122


@pytest.mark.parametrize(("cells", "fits"), [(7, False), (8, True), (9, True)])
def test_a_gap_must_be_as_wide_as_the_body(reasoner, room, cells, fits):
    room.labels[90 + cells : 108, 78:80] = room.labels[90:108, 180:182] = WALL
    assert bool(reason(reasoner, room).goal) is fits


def test_a_gap_of_one_large_cell_is_still_too_narrow(reasoner):
    labels = np.full((20, 20), UNKNOWN, np.uint8)
    labels[5:15, 5:15], labels[6:14, 6:14], labels[9, 14] = WALL, FLOOR, FLOOR
    assert reason(reasoner, SemanticMap(labels, 0.25, (9, 9))).goal is None


def test_a_closed_pocket_is_a_goal_only_for_a_target_that_it_could_hold(reasoner, room):
    room.labels[110:126, 90:106] = UNKNOWN  # 0.64 m², and the nearest frontier
    pocket = np.s_[110:126, 90:106], 1
    for rule in ("expected cost", "imagined target"):
        assert reason(reasoner, room, pocket, goal_rule=rule).goal[1] in (LEFT_DOOR, RIGHT_DOOR)
    room.labels[90:108, [78, 79, 180, 181]] = WALL
    assert reason(reasoner, room, pocket).goal is None and reason(reasoner, room, target="toilet").goal


def test_belief_beyond_a_wall_is_not_behind_the_frontier_of_a_closed_room(reasoner, room):
    room.labels[90:108, 78:80] = WALL
    room.labels[62:138, 82:100] = UNKNOWN  # big enough for a bed, with the believed one just through its wall
    result = reason(reasoner, replace(room, position=(99, 104)), (np.s_[80:120, 40:76], 0.9))
    assert result.goal[1] == RIGHT_DOOR or "belief" not in result.explanation


def test_a_seen_target_is_not_reached_through_the_wall_of_a_room_that_is_shut_to_the_body(reasoner, room):
    room.labels[60:140, 150:152], room.labels[130:134, 150:152], room.labels[62:90, 152:175] = WALL, FLOOR, BED
    assert "already" not in reason(reasoner, room).explanation
    assert reason(reasoner, room, radius_m=0.05).path[-1][1] > 151


def test_on_every_public_ros_map_the_path_fits(reasoner, shared_data):
    for path in sorted((shared_data / "ros").glob("*/*.yaml")):
        result = reasoner.reason(SemanticMap.load(path), "bed", settings=Settings.navigation())
        assert not result.path or clearance_m(result) >= 0.18, path.parent.name
        assert (
            path.parent.name != "my_bot_pocket" or result.places
        )  # it is finished: no walk to a closed pocket's frontier
