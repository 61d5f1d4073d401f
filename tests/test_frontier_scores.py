import json
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from dar_core.errors import InputError
from dar_core.maps.vocabulary import FLOOR, WALL
from dar_core.reasoning.frontier_scores import expected_spl
from dar_core.reasoning.scorer import Scorer, shipped_scorer
from tests.test_goals import LEFT, LEFT_DOOR, RIGHT, RIGHT_DOOR, reason


def along_a_corridor(places_m, chances, searches_m):
    places_m = np.array(places_m, float)
    between_m = np.abs(places_m[:, None] - places_m)
    return expected_spl(np.array(chances), np.abs(places_m), np.array(searches_m, float), between_m, 2.0)


def test_the_expected_spl_is_that_of_the_walks():
    first, second = along_a_corridor([-1, 4], [0.25, 0.75], [3, 2])
    assert first == pytest.approx(0.25 + 0.75 * (4 + 2) / (1 + 3 + 5 + 2))
    assert second == pytest.approx(0.75 + 0.25 * (1 + 2) / (4 + 2 + 5 + 2))


def test_an_unlikely_door_is_tried_on_the_way_but_is_not_worth_going_back_for():
    for order in permutations(range(2)):
        on_the_way, behind = (
            along_a_corridor(*(np.take(each, order) for each in ([door_m, 8], [0.2, 0.8], [1, 3])))
            for door_m in (2, -2)
        )
        assert (order[on_the_way.argmax()], order[behind.argmax()]) == (0, 1)


def test_the_goal_has_the_best_score_and_each_score_has_its_parts(reasoner, room):
    result = reason(reasoner, room, (LEFT, 0.05), (RIGHT, 0.9))
    left, right = sorted(result.scores, key=lambda each: each.position[1])
    assert result.goal[1] == right.position[1] == RIGHT_DOOR and 0 < left.score < right.score <= 1
    assert left.parts["Chance, %"] + right.parts["Chance, %"] == 100 and right.parts["Chance, %"] > 85
    assert (left.parts["Walk, m"], right.parts["Walk, m"]) == pytest.approx((1.1, 4.1), abs=0.1)


def test_a_frontier_off_the_canvas_beats_one_with_nothing_behind_it(reasoner, room):
    hall = room.reframed((slice(0, 200), slice(0, 700)))
    hall.labels[88:110, 180:600], hall.labels[90:108, 180:600] = WALL, FLOOR
    result = reason(reasoner, hall)
    assert result.goal[1] == 599 and len(result.scores) == 2
    assert reason(reasoner, hall, (np.s_[80:120, 30:70], 0.9)).goal[1] == LEFT_DOOR


def test_a_scorer_comes_back_from_its_file_and_a_bad_one_is_named(tmp_path):
    scorer = replace(shipped_scorer(), onward_m=3.5)
    scorer.save(path := tmp_path / "scorer.json")
    assert Scorer.load(path) == scorer
    path.write_text(json.dumps(json.loads(path.read_text()) | {"weights": [1, 2]}))
    with pytest.raises(InputError, match=r"scorer\.json: weights"):
        Scorer.load(path)
