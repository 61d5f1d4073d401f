import json
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from dar_core import Reasoner, SemanticMap
from dar_core.errors import InputError
from dar_core.maps.vocabulary import FLOOR, UNKNOWN, WALL
from dar_core.reasoning.frontier_scores import expected_spl
from dar_core.reasoning.scorer import Scorer, shipped_scorer
from dar_core.resources import shipped
from dar_core.training.scorer_fitting import Choice, choices_in, fit_scorer
from tests.test_goals import BED, LEFT, LEFT_DOOR, RIGHT, RIGHT_DOOR, reason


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


def test_a_hopeless_frontier_is_no_short_cut_to_a_good_one():
    touching = np.zeros((2, 2))  # as two long frontiers are, wherever the agent would stand on each
    hopeless, good = expected_spl(np.array([0, 1.0]), np.array([1, 5.0]), np.array([0.5, 3]), touching, 2.0)
    assert hopeless < good


def test_the_goal_has_the_best_score_and_each_score_has_its_parts(reasoner, room):
    result = reason(reasoner, room, (LEFT, 0.05), (RIGHT, 0.9))
    left, right = sorted(result.scores, key=lambda each: each.position[1])
    assert result.goal[1] == right.position[1] == RIGHT_DOOR and 0 < left.score < right.score <= 1
    assert left.parts["Chance, %"] + right.parts["Chance, %"] == 100 and right.parts["Chance, %"] > 85
    assert (left.parts["Walk, m"], right.parts["Walk, m"]) == pytest.approx((1.1, 4.1), abs=0.1)


def test_the_sentence_says_when_the_goal_is_not_the_likeliest(reasoner, room):
    room.labels[58:142, 50:78], room.labels[80:120, 54:78] = WALL, UNKNOWN  # a cupboard behind the left door
    result = reason(reasoner, replace(room, position=(99, 86)), (np.s_[80:120, 54:78], 0.9), (RIGHT, 0.1))
    assert result.goal[1] == LEFT_DOOR and "Another is likelier" in result.explanation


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


def test_the_fit_finds_the_amount_that_tells_and_gives_the_others_no_weight():
    rng, choices = np.random.default_rng(0), []
    for _ in range(300):
        amounts = np.exp(rng.normal(0, 1, (5, 4)))
        leads = np.arange(5) == rng.choice(5, p=amounts[:, 1] / amounts[:, 1].sum())
        choices.append(Choice(amounts, np.ones(5), np.full(5, 3.0), leads))
    scorer = fit_scorer(choices, "Drawn.")
    assert scorer.weights == pytest.approx((0, 1, 0, 0), abs=0.15) and scorer.onward_m == 3


def test_a_frontier_leads_to_the_target_only_if_it_is_truly_behind_it(reasoner):
    labels = np.full((60, 420), WALL, np.uint8)
    labels[15:45, 2:-2], labels[15:45, 400:418] = FLOOR, BED
    choices = list(choices_in(np.random.default_rng(1), SemanticMap(labels), reasoner))
    both_ways = [each for each in choices if np.ptp(each.onward_m) > 8]
    assert both_ways and all(list(np.flatnonzero(each.leads)) == [each.onward_m.argmin()] for each in both_ways)


def test_a_scorer_beside_a_checkpoint_is_the_one_that_it_uses(tmp_path, room):
    (tmp_path / "model.safetensors").symlink_to(shipped("checkpoints", "model.safetensors"))
    replace(shipped_scorer(), weights=(0, 0, 0, 0)).save(tmp_path / "scorer.json")
    assert reason(Reasoner.load(tmp_path), room, (RIGHT, 0.9)).goal[1] == LEFT_DOOR
