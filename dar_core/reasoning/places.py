"""The places to look on seen ground, ranked, and the route through them that finds the target soonest."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, permutations

import numpy as np
from scipy import ndimage

from dar_core.maps.grid import Cell, Field, Mask, as_cell, bounding_box
from dar_core.planning.distance_field import DistanceField
from dar_core.planning.marching import travel_times

_MOST_PLACES, _LEAST_SHARE = 6, 0.05  # of what the places so far hold
_SIGHT_M = 2.0  # a place takes in what is within this walk of where one stands


@dataclass(frozen=True)
class Place:
    cell: Cell  # where to stand
    share: float  # of the whole belief
    why: str  # such as "by a toilet"
    stop: int = 0  # its turn on the route, from 1


def rank_places(field: DistanceField, amounts: dict[str, Field], total: float) -> list[Place]:
    """The likeliest first. `amounts` has the expected targets in each cell, by reason, out of a `total`."""
    seen, box = field.seen, bounding_box(field.seen.known)
    reached = np.isfinite(field.times[box]) & field.space.floor[box]
    if not reached.any() or total <= 0:
        return []
    gap, closest = ndimage.distance_transform_edt(~reached, seen.cell_m, return_indices=True)
    stands = np.ravel_multi_index(tuple(closest), reached.shape).ravel()
    left = np.array(
        [np.bincount(stands, (each[box] * (gap <= _SIGHT_M)).ravel(), reached.size) for each in amounts.values()]
    ).reshape(-1, *reached.shape)
    places: list[Place] = []
    while len(places) < _MOST_PLACES:
        there = left.sum(axis=0)
        around = ndimage.gaussian_filter(there, _SIGHT_M / 4 / seen.cell_m, mode="constant", truncate=2)
        cell = as_cell(np.array(np.unravel_index((around * (there > 0)).argmax(), there.shape)))
        sight = _within_sight(reached, cell, seen.cell_m)
        parts = left[:, sight].sum(axis=1)
        if parts.sum() <= _LEAST_SHARE * sum(each.share for each in places) * total:
            break
        stand = (cell[0] + box[0].start, cell[1] + box[1].start)
        places.append(Place(stand, float(parts.sum() / total), list(amounts)[int(parts.argmax())]))
        left[:, sight] = 0
    return sorted(places, key=lambda place: -place.share)


def _within_sight(reached: Mask, cell: Cell, cell_m: float) -> Mask:
    near = np.zeros_like(reached)
    near[tuple(slice(max(at - round(_SIGHT_M / cell_m), 0), at + round(_SIGHT_M / cell_m) + 1) for at in cell)] = True
    return travel_times(reached & near, cell, cell_m) <= _SIGHT_M


def route_through(field: DistanceField, places: Sequence[Place]) -> tuple[list[Place], list[Cell]]:
    """The places, each with its turn, and the way: the order with the least expected walk until the target is found."""
    fields = [*(DistanceField(field.space, place.cell) for place in places), field]
    walks = np.array([[each.times[place.cell] for place in places] for each in fields])
    shares = np.array([place.share for place in places])

    def expected_walk(order: tuple[int, ...]) -> float:
        return float(walks[(-1, *order[:-1]), order].cumsum() @ shares[list(order)])

    order = min(permutations(range(len(places))), key=expected_walk)
    legs = (fields[here].path_to(places[there].cell)[1:] for here, there in pairwise((-1, *order)))
    route = [field.start, *(cell for leg in legs for cell in leg)]
    return [replace(place, stop=order.index(index) + 1) for index, place in enumerate(places)], route
