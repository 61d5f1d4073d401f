"""A map as an architect's plan: shapes, in the order that they are drawn. The page and the files draw the same ones.

It is only a way of drawing. Every piece of every label gets a shape, however small, and no shape stands for nothing.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from dar_core.drawing.paths import Path
from dar_core.drawing.symbols import symbol_of
from dar_core.drawing.tracing import trace, trace_cells
from dar_core.drawing.walls import thin_walls
from dar_core.maps.canvas import wall_angle
from dar_core.maps.grid import Cells, Labels, Mask, bounding_box, cells_of, grow, shrink, touching
from dar_core.maps.objects import FittedObject, fit_objects
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, OUTSIDE, UNKNOWN, WALL

_MOST_EDGES = 400_000  # between cells that differ; a map with more is noise, and is drawn as cells
_MOST_FURNITURE = 600  # pieces and square metres together; past it, each piece is drawn as its outline
_LEAST_FILL = 0.66  # a piece that fills less of its box is drawn as its outline
_LEAST_SHARE = 0.2  # and so is one with less of its class's area than this
_LEAST_SHARE_CUT = 0.6  # or than this, if it runs into the unknown
_SPUR_M = 0.15  # cells that stick out of a symbol by more than this are drawn under it
_BUILT_IN = 0.6  # an object with this share of wall round it stands on or in furniture that has no class


class Shape(NamedTuple):
    role: str  # a key of `colours.ROLES`
    label: int
    path: Path  # of (row, col) on the map


def is_drawable(labels: Labels) -> bool:
    return sum(int(np.count_nonzero(grid[1:] != grid[:-1])) for grid in (labels, labels.T)) <= _MOST_EDGES


def plan_of(home: SemanticMap) -> list[Shape]:
    box = bounding_box(home.known & (home.labels != OUTSIDE), 2)
    inner = SemanticMap(home.labels[box], home.cell_m, vocabulary=home.vocabulary)
    corner = box[0].start, box[1].start
    shapes = [Shape("area", OUTSIDE, trace(home.known, home.cell_m))] if (home.labels == OUTSIDE).any() else []
    shapes += [Shape(role, label, path.moved(lambda at: at + corner)) for role, label, path in _indoors(inner)]
    return [shape for shape in shapes if shape.path.commands]


def _indoors(home: SemanticMap) -> list[Shape]:
    labels, cell_m, angle = home.labels, home.cell_m, wall_angle(home)
    wall, furnished = labels == WALL, home.known & (labels >= FIRST_OBJECT)
    if _count_pieces(labels, furnished) + home.area_m2(furnished.sum()) > _MOST_FURNITURE:
        things, plain = [], [Shape("piece", int(n), trace(labels == n, cell_m)) for n in np.unique(labels[furnished])]
    else:
        things, plain = sorted(fit_objects(home, angle), key=lambda thing: -len(thing.cells)), []
    solid, above, below = wall.copy(), list[Shape](), list[Shape]()
    for thing in things:
        shapes, built_in = _furniture(thing, home)
        solid[tuple(thing.cells.T)] = built_in
        (above if built_in or home.vocabulary.thing(thing.label).is_small else below).extend(shapes)
    thin = thin_walls(solid, labels == OUTSIDE, cell_m, angle) & wall
    indoors = home.known & (labels != OUTSIDE)
    return [  # each layer reaches under the next, so that no seam shows
        Shape("area", FLOOR, trace(indoors & grow(indoors & ~thin) | shrink(indoors), cell_m)),
        Shape("block", WALL, trace(grow(solid & ~thin) & solid, cell_m)),
        *below,
        Shape("wall", WALL, trace(thin, cell_m)),
        *above,
        *plain,
    ]


def _count_pieces(labels: Labels, furnished: Mask) -> int:
    return sum(ndimage.label(labels == label, np.ones((3, 3)))[1] for label in np.unique(labels[furnished]))


def _near(thing: FittedObject, labels: Labels) -> tuple[Labels, Mask, Cells]:
    """The labels in a box round an object, which of them are its own, and the box's first cell."""
    corner = np.maximum(thing.cells.min(axis=0) - 1, 0)
    near = labels[tuple(map(slice, corner, thing.cells.max(axis=0) + 2))]
    own = np.zeros(near.shape, bool)
    own[tuple((thing.cells - corner).T)] = True
    return near, own, corner


def _furniture(thing: FittedObject, home: SemanticMap) -> tuple[list[Shape], bool]:
    """Its symbol, or its bare outline where a symbol would claim too much; and whether it is built in.

    Cells that stick out of a symbol are drawn under it, and holes in the piece are drawn over it.
    """
    near, own, corner = _near(thing, home.labels)
    around, typical = near[touching(own) & ~own], home.vocabulary.thing(thing.label)
    built_in = bool((around == WALL).sum() > _BUILT_IN * len(around))
    least = typical.area_m2 * (_LEAST_SHARE_CUT if UNKNOWN in around else _LEAST_SHARE)
    if thing.fill < _LEAST_FILL or home.area_m2(len(thing.cells)) < least or len(thing.cells) < 4:
        return [Shape("piece", thing.label, trace_cells(thing.cells, home.cell_m))], built_in
    beyond = np.zeros(own.shape)
    beyond[own] = thing.beyond(cells_of(own) + corner + 0.5)
    far = beyond > _SPUR_M / home.cell_m
    spurs = cells_of(ndimage.binary_propagation(far, mask=beyond > 0)) + corner if far.any() else None
    parts = [] if spurs is None else [("piece", trace_cells(spurs, home.cell_m))]
    shapes = [Shape(role, thing.label, path) for role, path in parts + symbol_of(thing, home.vocabulary, home.cell_m)]
    gaps, _ = ndimage.label(np.pad(~own, 1, constant_values=True))
    for label in {OUTSIDE, FLOOR, WALL, UNKNOWN} & set(near[(holes := gaps[1:-1, 1:-1] > 1)].tolist()):
        shapes.append(Shape("area", label, trace_cells(cells_of(holes & (near == label)) + corner, home.cell_m)))
    return shapes, built_in
