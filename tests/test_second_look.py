"""A hall with a couch near the start and a bed far off, and a detector that is told what to say of each."""

import math
from dataclasses import replace

import numpy as np
import pytest

from dar_core import SemanticMap, Simulator, make_policy, run_episode
from dar_core.maps.vocabulary import FLOOR, GIBSON, WALL
from dar_core.worlds.faults import Faults
from dar_core.worlds.world import Action

BED, COUCH = GIBSON.label("bed"), GIBSON.label("couch")


@pytest.fixture(scope="module")
def hall():
    labels = np.full((90, 240), WALL, np.uint8)
    labels[2:-2, 2:-2], labels[2:20, 60:95], labels[30:60, 198:238] = FLOOR, COUCH, BED
    return SemanticMap(labels)


def search(hall, says, start=(60, 30)):
    """`says` gives the label and score for a true label and a pose. None leaves the labels true."""

    class Told(Simulator):
        def _observe(self):
            frame = super()._observe()
            if says is None:
                return frame
            labels, scores = np.transpose([says(label, frame.pose) for label in range(len(GIBSON))])
            return replace(frame, labels=np.uint8(labels)[frame.labels], scores=scores[frame.labels])

    world = Told(hall, "bed", start, shaded=False)
    return run_episode(world, make_policy("nearest", world, None))


def test_a_right_detector_costs_next_to_nothing(hall):
    true, detected = search(hall, None), search(hall, lambda label, pose: (label, 0.99))
    assert true.success and detected.success and detected.walked_m <= true.walked_m + 0.51


def test_a_mistake_that_holds_from_afar_is_given_up(hall):
    def says(label, pose):
        return (BED if label == COUCH and math.dist(pose.point, (3, 1.5)) < 1 else label), 0.99

    assert search(hall, says).success


def test_a_mistake_from_close_by_gets_a_second_look_however_many_frames_repeat_it(hall):
    def says(label, pose):
        return (BED if label == COUCH and pose.down < 2 else label), 0.99

    assert search(hall, says, start=(32, 78)).success


def test_with_nothing_else_left_the_best_of_the_doubtful_is_taken(hall):
    def says(label, pose):
        return (COUCH if label == BED and int(pose.across * 2) % 4 else label), 0.9

    assert search(hall, says, start=(45, 120)).success


def test_a_look_alike_is_taken_for_one_class_and_gets_one_answer_from_one_place(hall):
    world, said = Simulator(hall, "bed", (45, 110), 90, Faults(false=1), shaded=False), {}
    clean = Simulator(hall, "bed", (45, 110), 90, shaded=False)
    world.reset(), clean.reset()
    for _ in range(14):
        frame, true = world.step(Action.FORWARD), clean.step(Action.FORWARD)
        said.setdefault(int(frame.pose.across), set()).update(frame.labels[true.labels == BED].tolist())
    assert all(len(labels) == 1 for labels in said.values()) and len(set().union(*said.values()) - {BED}) == 1
