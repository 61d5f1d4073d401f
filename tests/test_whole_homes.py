from dataclasses import replace

import numpy as np

from dar_core import SemanticMap, Settings
from dar_core.evaluation.measures.plausibility import is_cut_off
from dar_core.maps.frontiers import find_frontiers
from dar_core.maps.grid import shrink
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, OUTSIDE, UNKNOWN, WALL
from dar_core.reasoning.framing import frame

ONE = Settings(samples=1)


def corridor(metres):
    """Open at both ends, with a chair in it."""
    labels = np.full((32, 20 * metres), FLOOR, np.uint8)
    labels[:2] = labels[-2:] = WALL
    labels[2:12, 100:110] = FIRST_OBJECT
    return SemanticMap(labels, position=(20, 20))


def test_a_home_is_closed_before_the_windows_edge(reasoner):
    seen, _ = reasoner.padded(corridor(11), ONE)
    closed, left_open = (
        [is_cut_off(seen, each) for each in reasoner.reason(seen, "bed", settings=settings).completed]
        for settings in (Settings(samples=2), Settings(samples=2, close_home=False))
    )
    assert not any(closed) and any(left_open)


def test_a_long_building_is_imagined_at_both_ends(reasoner):
    seen, _ = reasoner.padded(corridor(34), ONE)
    *steps, result = reasoner.stream(seen, "bed", settings=ONE)
    frontiers = find_frontiers(seen)
    assert steps[0].windows == len(frontiers) == 2
    for row, col in (each.position for each in frontiers):
        around = np.s_[row - 20 : row + 20, col - 20 : col + 20]
        assert (result.completed[0][around][~seen.known[around]] == FLOOR).sum() > 100
    assert result.goal and np.array_equal(result.completed[0][seen.known], seen.labels[seen.known])


def test_past_the_limit_on_windows_the_canvas_keeps_to_the_agent():
    for limit in (1, 2):
        canvas, windows = frame(corridor(60), (20, 20), 128, 0.125, Settings(windows=limit))
        row, col = canvas.to_canvas((20, 20))
        assert len(windows) == 1 and all(span.start < at < span.stop for span, at in zip(windows[0], (row, col)))


def test_the_obstacles_of_a_finished_map_with_no_labels_are_imagined(reasoner, example):
    truth = example.whole.labels
    solid = (truth != FLOOR) & (truth != OUTSIDE)
    hollow = np.where(shrink(truth != FLOOR), UNKNOWN, np.where(solid, WALL, truth)).astype(np.uint8)
    seen = replace(example.seen, labels=hollow)
    result = reasoner.reason(seen, "bed", settings=ONE)
    bed = seen.vocabulary.label("bed")
    assert np.array_equal(result.completed[0][seen.known], hollow[seen.known])
    assert (truth[result.obstacles[0] == bed] == bed).mean() > 0.5
    assert result.places and np.abs(np.argwhere(truth == bed) - result.goal).sum(axis=1).min() < seen.cells(1)
