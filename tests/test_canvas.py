import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from dar_core import SemanticMap
from dar_core.maps.canvas import Canvas, wall_angle
from dar_core.maps.grid import cells_of, grow
from dar_core.maps.vocabulary import FLOOR, UNKNOWN, WALL

sides = st.integers(1, 90)


def random_map(height, width):
    return SemanticMap(np.random.default_rng([height, width]).integers(0, 18, (height, width)))


@given(st.integers(1, 400), st.integers(1, 400), st.floats(1, 3), st.floats(-math.pi, math.pi))
def test_cells_round_trip_through_the_canvas(height, width, epsilon, angle):
    canvas = replace(Canvas.fitted(random_map(height, width), 128, epsilon), angle=angle)
    cells = cells_of(np.ones((height, width), bool))
    assert (np.floor(canvas.to_map(canvas.to_canvas(cells + 0.5))) == cells).all()


@given(sides, sides, st.floats(1, 1.4))
def test_labels_round_trip_through_a_finer_canvas(height, width, epsilon):
    seen = random_map(height, width)
    canvas = Canvas.fitted(seen, 128, epsilon)
    assert (canvas.restore(canvas.project(seen.labels), seen.shape, UNKNOWN) == seen.labels).all()


@given(st.integers(20, 100), st.integers(20, 200), st.floats(-0.8, 0.8))
def test_an_object_comes_back_where_it_was(row, col, angle):
    labels = np.full((130, 230), FLOOR, np.uint8)
    labels[row : row + 10, col : col + 16] = 6
    canvas = Canvas.window(SemanticMap(labels), 128, 0.125, angle=angle)
    back = canvas.restore(canvas.project(labels), labels.shape, UNKNOWN)
    assert cells_of(back == 6).mean(axis=0) == pytest.approx((row + 4.5, col + 7.5), abs=1.5)


def test_the_papers_framing_leaves_a_border_of_one_twelfth(room):
    on_canvas = Canvas.fitted(room, 120, 1.2).project(room.labels)
    assert np.flatnonzero((on_canvas != UNKNOWN).any(axis=0))[[0, -1]].tolist() == [10, 109]


@pytest.mark.parametrize("col", range(40, 45))
def test_a_wall_one_cell_thick_survives(col):
    labels = np.full((80, 100), FLOOR, np.uint8)
    labels[:, col] = WALL
    assert ndimage.label(Canvas.window(SemanticMap(labels), 128, 0.125).project(labels) == FLOOR)[1] == 2


@pytest.mark.parametrize("degrees", [0, 12, -30, 40])
def test_the_window_turns_with_the_walls(example, degrees):
    turned = SemanticMap(ndimage.rotate(example.seen.labels, degrees, order=0, cval=UNKNOWN))
    assert math.degrees(wall_angle(turned)) == pytest.approx(degrees, abs=1)


@given(st.integers(1, 9), st.integers(0, 99))
def test_grow_is_dilation_by_a_square(cells, seed):
    mask = np.random.default_rng(seed).random((23, 31)) < 0.01
    assert (grow(mask, cells) == ndimage.maximum_filter(mask, 2 * cells + 1, mode="constant")).all()
