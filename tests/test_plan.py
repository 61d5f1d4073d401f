"""The plan is only a way of drawing: it adds and hides nothing."""

import numpy as np
import pytest
from matplotlib.path import Path
from scipy import ndimage

from dar_core.drawing.colours import ROLES, inks
from dar_core.drawing.painter import as_curve
from dar_core.drawing.plan import plan_of
from dar_core.drawing.symbols import SYMBOLS, symbol
from dar_core.drawing.tracing import trace
from dar_core.homes.examples import example_names, load_example
from dar_core.maps.catalogue import CATALOGUE
from dar_core.maps.grid import grow, shrink
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, GIBSON, MP3D, UNKNOWN, WALL, Vocabulary


def inside(path, shape):
    """The cells whose middles a path's rings go round an odd number of times."""
    covered = np.zeros(shape, bool)
    for ring in as_curve(path).to_polygons():
        low, high = np.maximum(ring.min(axis=0), 0).astype(int), ring.max(axis=0).astype(int) + 1
        part = covered[low[1] : high[1], low[0] : high[0]]
        middles = np.argwhere(np.ones(part.shape))[:, ::-1] + low + 0.5
        part ^= Path(ring).contains_points(middles).reshape(part.shape)
    return covered


def read_back(home):
    labels = np.full(home.shape, UNKNOWN)
    for role, label, path in plan_of(home):
        if ROLES[role].fill:
            labels[inside(path, home.shape)] = label
    return labels


@pytest.mark.parametrize("degrees", [0, 24])
@pytest.mark.parametrize("part", ["whole", "seen"])
def test_a_plan_covers_the_cells_that_it_stands_for(part, degrees):
    home = getattr(load_example(example_names()[3]), part)
    labels = ndimage.rotate(home.labels, degrees, order=0, cval=home.labels[0, 0])
    drawn = read_back(SemanticMap(labels))
    assert (drawn == labels).mean() > 0.98
    assert set(np.unique(drawn)) == set(np.unique(labels))
    for label in np.unique(labels):
        assert (drawn[shrink(labels == label, 2)] == label).all()
        assert label == FLOOR or grow(labels == label, 3)[drawn == label].all()


@pytest.mark.parametrize("ground", [FLOOR, WALL, GIBSON.label("bed"), UNKNOWN])
def test_a_speck_of_any_label_is_still_drawn(ground):
    labels = np.full((44, 34), ground)
    specks = [(4 + 7 * (index // 4), 5 + 7 * (index % 4)) for index in range(len(GIBSON))]
    labels[tuple(np.transpose(specks))] = range(len(GIBSON))
    drawn = read_back(SemanticMap(labels))
    assert [drawn[at] for at in specks] == list(range(len(GIBSON)))


def test_what_sticks_out_of_a_symbol_or_is_missing_from_it_shows():
    labels = np.full((60, 60), FLOOR)
    labels[5:45, 5:35] = labels[20:23, 35:45] = GIBSON.label("bed")
    labels[15:25, 15:25] = FLOOR
    drawn = read_back(SemanticMap(labels))
    assert drawn[21, 43] == GIBSON.label("bed") and drawn[20, 20] == FLOOR


def test_noise_keeps_every_piece():
    labels = np.random.default_rng(0).integers(len(GIBSON), size=(48, 48))
    assert (read_back(SemanticMap(labels)) == labels).mean() > 0.97


def test_square_corners_stay_and_a_staircase_is_one_line():
    block = np.zeros((60, 60), bool)
    block[10:30, 10:50] = block[30:31, 10:30] = True
    assert {*map(tuple, trace(block, 0.05).points.tolist())} == {
        (10, 10),
        (10, 50),
        (30, 50),
        (30, 30),
        (31, 30),
        (31, 10),
    }
    assert len(trace(ndimage.rotate(block[:30], 20, order=0), 0.05).commands) < 14


def test_furniture_with_no_class_is_told_from_the_wall_behind_it():
    labels = np.full((60, 80), FLOOR)
    labels[20:22] = labels[22:34, 20:50] = WALL
    (wall,) = (path for role, _, path in plan_of(SemanticMap(labels)) if role == "wall")
    assert np.array_equal(np.flatnonzero(inside(wall, labels.shape).any(axis=1)), [20, 21])
    assert inside(wall, labels.shape)[20].all()


@pytest.mark.parametrize("name", [*CATALOGUE, ""])
def test_every_class_has_a_symbol_of_its_own_that_keeps_to_its_box(name):
    assert name in SYMBOLS or not name
    for x, y in ((0.05, 0.05), (0.3, 0.25), (1.5, 0.1), (0.1, 1.5), (3, 3)):
        for _, path in symbol(name, x, y):
            for points in as_curve(path).to_polygons(closed_only=False) if path.commands else ():
                assert (np.abs(points) <= np.multiply((y, x), 1.09)).all()


def test_a_class_that_nobody_knows_is_drawn_plainly():
    labels = np.full((30, 30), FLOOR)
    labels[5:17, 5:17] = FIRST_OBJECT
    shapes = plan_of(SemanticMap(labels, vocabulary=Vocabulary.of("harp", "loom")))
    assert [role for role, label, _ in shapes if label == FIRST_OBJECT] == ["body", "line"]


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("table", ["seen", "imagined"])
def test_every_outline_stands_out_from_the_floor(table, theme):
    colours = inks(MP3D, table, theme)
    brightness = colours["line"][WALL : len(MP3D), :3] @ [0.3, 0.6, 0.1]
    assert np.abs(brightness - colours["fill"][FLOOR, :3] @ [0.3, 0.6, 0.1]).min() > 70
