"""Where a home's things with no class lie, and the home with one of them given a class."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import ndimage

from dar_core.errors import InputError
from dar_core.maps.grid import Mask, grow
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.things import PlacedThing, Things
from dar_core.maps.vocabulary import OUTSIDE, WALL, Vocabulary, spelling

_SUNK_M = 0.15  # how deep in a wall the box of something that hangs on it may lie


def thing_names(home: SemanticMap) -> list[str]:
    return sorted({spelling(thing.name): thing.name for thing in home.things}.values())


def things_named(home: SemanticMap, name: str) -> list[PlacedThing]:
    return [thing for thing in home.things if spelling(thing.name) == spelling(name)]


def thing_cells(home: SemanticMap, thing: PlacedThing) -> Mask:
    """The cells that a thing fills, or that it is above. Its box may lap a wall, and its cells never do."""
    sunk, cells = home.cells(_SUNK_M), np.zeros(home.shape, bool)
    near = tuple(slice(max(span.start - sunk, 0), span.stop + sunk) for span in thing.slices)
    cells[thing.slices] = True
    box, labels, opaque = cells[near].copy(), home.labels[near], home.blocks_view[near]
    furniture = box & (labels == WALL) & (~opaque if home.rooms is None else home.rooms[near] > 0)
    if furniture.any() and not thing.is_raised:
        cells[near] = furniture & (opaque == (opaque[furniture].mean() > 0.5))
        return cells
    cells[near] = False
    for reach in range(sunk + 1):
        sides, count = ndimage.label(grow(box, reach) & ~opaque & (labels != OUTSIDE))
        if count:
            cells[near] = sides == np.bincount(sides.ravel())[1:].argmax() + 1
            break
    return cells


def as_things(home: SemanticMap, labels: Sequence[int], name: str) -> Things:
    """The objects of some classes under one other name, so that they keep their shapes once they are relabelled."""
    return tuple(
        PlacedThing(
            name, (rows.start, cols.start, rows.stop, cols.stop), (0, home.vocabulary.thing(label).height_m), kind
        )
        for label, kind in ((label, home.vocabulary.classes[label]) for label in labels)
        for rows, cols in ndimage.find_objects(ndimage.label(home.labels == label)[0])
    )


def with_class(home: SemanticMap, name: str) -> SemanticMap:
    """The home, with the things of this name labelled. Unless its vocabulary has the name, that is a new last class."""
    if not (things := things_named(home, name)):
        held = ", ".join([*home.objects, *thing_names(home)]) or "no objects"
        raise InputError(f"This home has no {name}. It has: {held}.")
    vocabulary = home.vocabulary
    if vocabulary.find(name) is None:
        vocabulary = Vocabulary((*vocabulary.classes, things[0].name))
    labels = home.labels.copy()
    for thing in things:
        labels[thing_cells(home, thing)] = vocabulary.label(name)
    return replace(home, labels=labels, opaque=home.blocks_view, vocabulary=vocabulary)
