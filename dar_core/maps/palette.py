"""The colour of each label."""

from functools import cache
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from dar_core.maps.catalogue import CATALOGUE
from dar_core.maps.vocabulary import FIRST_OBJECT, UNKNOWN, Vocabulary

_OUTSIDE_FLOOR_WALL = ("#ffffff", "#f1e7d3", "#343a46")
_UNKNOWN = "#d5dae3"
_GOLDEN_DEGREES = 137.5


@cache
def palette(vocabulary: Vocabulary) -> NDArray[np.uint8]:
    """A read-only (256, 3) table from label to RGB. A class with no colour of its own gets one that is free."""
    own = [vocabulary.thing(label).colour for label in range(FIRST_OBJECT, len(vocabulary))]
    spare = chain(
        (thing.colour for thing in CATALOGUE.values() if thing.colour and thing.colour not in own),
        (f"hsl({turn * _GOLDEN_DEGREES % 360}, 65%, {35 + 15 * (turn % 3)}%)" for turn in count()),
    )
    colours: list[str] = list(_OUTSIDE_FLOOR_WALL)
    for colour in own:
        colours.append(colour if colour and colour not in colours else next(spare))
    table = np.zeros((256, 3), np.uint8)
    table[: len(colours)] = [ImageColor.getrgb(colour) for colour in colours]
    table[UNKNOWN] = ImageColor.getrgb(_UNKNOWN)
    table.flags.writeable = False
    return table
