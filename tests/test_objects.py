"""Boxes and facings fitted to cells."""

import math

import numpy as np
import pytest
from scipy import ndimage

from dar_core.homes.examples import example_names, load_example
from dar_core.maps.objects import fit_objects
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, GIBSON, WALL


def room(degrees=0, **pieces):
    labels = np.zeros((160, 160), np.uint8)
    labels[18:142, 18:142] = WALL
    labels[20:140, 20:140] = FLOOR
    for name, boxes in pieces.items():
        for box in boxes:
            labels[box] = GIBSON.label(name)
    return SemanticMap(ndimage.rotate(labels, degrees, order=0))


def off_by(thing, degrees):
    return abs(math.degrees(math.remainder(thing.facing - math.radians(degrees), math.tau)))


@pytest.mark.parametrize("degrees", [0, 17, 45, 90, 200, 305])
def test_a_bed_in_a_corner_has_its_size_and_its_head_to_the_wall(degrees):
    (bed,) = fit_objects(room(degrees, bed=[np.s_[20:61, 20:50]]))
    assert (bed.width, bed.depth) == pytest.approx((30, 41), abs=1.2)
    assert off_by(bed, degrees) < 2


@pytest.mark.parametrize("degrees", [0, 30, 180])
@pytest.mark.parametrize("side", [-1, 1])
def test_a_corner_couch_is_one_object_with_a_notch(degrees, side):
    arm = np.s_[60:94, 50:68] if side == 1 else np.s_[60:94, 82:100]
    (couch,) = fit_objects(room(degrees, couch=[np.s_[60:78, 50:100], arm]))
    assert off_by(couch, degrees) < 2
    assert couch.notch_side == side
    assert couch.notch == pytest.approx((-7 * side, 1), abs=1.5)
    assert couch.fill == pytest.approx(1, abs=0.08)


@pytest.mark.parametrize("degrees", [0, 25])
def test_a_row_of_chairs_is_cut_into_seats_that_face_their_table(degrees):
    *chairs, _ = fit_objects(room(degrees, chair=[np.s_[22:31, 60:90]], table=[np.s_[31:49, 58:92]]))
    assert len(chairs) == 3
    assert all(off_by(chair, degrees) < 6 for chair in chairs)


def test_a_ragged_fringe_does_not_swell_the_box():
    (bed,) = fit_objects(room(bed=[np.s_[20:60, 60:90], np.s_[40:42, 90:96], np.s_[60:63, 70:72]]))
    assert (bed.width, bed.depth, bed.centre) == (30, 40, (40, 75))


def test_every_object_cell_belongs_to_exactly_one_object():
    noise = np.random.default_rng(0).choice([FLOOR, WALL, 3, 3, 3, 4, 4, 7, 255], (40, 40))
    for home in (SemanticMap(noise), SemanticMap(noise, cell_m=1.0), load_example(example_names()[0]).whole):
        painted = np.zeros(home.shape, int)
        for thing in fit_objects(home):
            painted[tuple(thing.cells.T)] += thing.label
        assert (painted == np.where(home.known & (home.labels >= FIRST_OBJECT), home.labels, 0)).all()
