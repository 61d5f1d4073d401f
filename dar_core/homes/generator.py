"""Endless whole homes."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from dar_core.errors import InputError
from dar_core.homes.belongings import with_things
from dar_core.homes.furnishing import furnish
from dar_core.homes.layout import arrange
from dar_core.homes.plan import Plan, Room
from dar_core.homes.walls import build
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import GIBSON, Vocabulary

AREA_RANGE_M2 = (25.0, 250.0)
_GROUND_FLOOR_USES = (Room.LIVING, Room.LIVING, Room.DINING, Room.STUDY, Room.OTHER, Room.CORRIDOR, Room.BEDROOM)


def generate_home(rng: Generator, area_m2: float | None = None, vocabulary: Vocabulary = GIBSON) -> SemanticMap:
    """A furnished home within 15% of `area_m2`. By default the area is drawn at random, most often near 90 m²."""
    return with_things(furnish(rng, generate_plan(rng, area_m2), vocabulary))


def as_ground_floor(rng: Generator, plan: Plan) -> Plan:
    """The plan as a house's ground floor: most of its bedrooms are upstairs, so those rooms get other uses."""
    assert plan.shell.rooms is not None
    bedrooms, count = ndimage.label(plan.shell.rooms == Room.BEDROOM)
    uses = rng.choice(_GROUND_FLOOR_USES, count + 1).astype(np.uint8)
    return replace(plan, shell=replace(plan.shell, rooms=np.where(bedrooms, uses[bedrooms], plan.shell.rooms)))


def generate_plan(rng: Generator, area_m2: float | None = None) -> Plan:
    low, high = AREA_RANGE_M2
    if area_m2 is None:
        area_m2 = float(np.exp(rng.triangular(np.log(low), np.log(90), np.log(high))))
    if not low <= area_m2 <= high:
        raise InputError(f"Homes are {low:g} to {high:g} m², not {area_m2:g}.")
    asked = area_m2
    while True:
        plan = build(rng, arrange(rng, asked))
        built = plan.shell.area_m2(np.count_nonzero(~plan.shell.blocks_view))
        if max(low, 0.85 * area_m2) <= built <= min(high, 1.15 * area_m2):
            return plan
        asked = np.clip(asked * (area_m2 / built) ** 0.5, 0.6 * area_m2, 1.5 * area_m2)
