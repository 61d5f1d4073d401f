"""The places to look on seen ground, ranked, and the route through them that finds the target soonest."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, permutations

import numpy as np
from scipy import ndimage

from dar_core.maps.grid import Cell, Field, Mask, bounding_box, shifted
from dar_core.planning.distance_field import DistanceField
from dar_core.planning.marching import travel_times

_MOST_PLACES, _LEAST_SHARE = 6, 0.05  # of what the places so far hold
_SIGHT_M = 2.0
_AMONG_THE_BEST = 0.75  # of the likeliest place's share


@dataclass(frozen=True)
class Place:
    cell: Cell  # where to stand
    share: float  # of the whole belief
    why: str  # such as "by a toilet"
    stop: int = 0  # its turn on the route, from 1


def rank_places(field: DistanceField, objects: Mask, amounts: dict[str, Field], total: float) -> list[Place]:
    """The likeliest first. `amounts` has the expected targets in each cell, by reason, out of a `total`.

    A place takes in what is within a short walk over the floor and the `objects`, and so none through a wall.
    """
    box, cell_m = bounding_box(field.seen.known), field.seen.cell_m
    reached = np.isfinite(field.times[box]) & field.space.floor[box]
    if not reached.any() or total <= 0:
        return []
    ground = ndimage.binary_propagation(reached, mask=field.space.floor[box] | objects[box])
    pieces, _ = ndimage.label(objects[box] & ground)
    gap, closest = ndimage.distance_transform_edt(~ground, cell_m, return_indices=True)
    owners = np.ravel_multi_index(tuple(closest), ground.shape).ravel()
    left = np.array(
        [np.bincount(owners, (each[box] * (gap <= _SIGHT_M)).ravel(), ground.size) for each in amounts.values()]
    ).reshape(-1, *ground.shape)
    places: list[Place] = []
    while len(places) < _MOST_PLACES and (there := left.sum(axis=0)).any():
        around = ndimage.gaussian_filter(there, _SIGHT_M / 4 / cell_m, mode="constant", truncate=2)
        peak = _cell_of((around * (there > 0)).argmax(), ground)
        metres = _metres_from(peak, ground, cell_m)
        sight = metres <= _SIGHT_M
        sight |= (pieces > 0) & np.isin(pieces, pieces[metres <= _SIGHT_M / 2])
        parts = left[:, sight].sum(axis=1)
        left[:, sight] = 0
        if parts.sum() <= _LEAST_SHARE * sum(each.share for each in places) * total:
            break
        if (metres[reached] < np.inf).any():
            stand = shifted(_cell_of(np.where(reached, metres, np.inf).argmin(), ground), (box[0].start, box[1].start))
            places.append(Place(stand, float(parts.sum() / total), list(amounts)[int(parts.argmax())]))
    return sorted(places, key=lambda place: -place.share)


def _cell_of(index: np.intp, grid: Mask) -> Cell:
    return divmod(int(index), grid.shape[1])


def _metres_from(cell: Cell, ground: Mask, cell_m: float) -> Field:
    """Infinity for what is well out of sight."""
    near, reach = np.zeros_like(ground), round(_SIGHT_M / cell_m)
    near[tuple(slice(max(at - reach, 0), at + reach + 1) for at in cell)] = True
    return travel_times(ground & near, cell, cell_m)


def route_through(
    field: DistanceField, places: Sequence[Place], will_do: Container[str]
) -> tuple[list[Place], list[Cell]]:
    """The places, each with its turn, and the way: the order with the least expected walk until the target is found.

    It begins at the nearest place whose reason is in `will_do` or, with none, at one of the likeliest.
    """
    fields = [*(DistanceField(field.space, place.cell) for place in places), field]
    walks = np.array([[each.times[place.cell] for place in places] for each in fields])
    shares = np.array([place.share for place in places])

    def expected_walk(order: tuple[int, ...]) -> float:
        return float(walks[(-1, *order[:-1]), order].cumsum() @ shares[list(order)])

    sure = [index for index, place in enumerate(places) if place.why in will_do]
    firsts = sorted(sure, key=walks[-1].__getitem__)[:1] or np.flatnonzero(shares >= _AMONG_THE_BEST * shares.max())
    order = min((each for each in permutations(range(len(places))) if each[0] in firsts), key=expected_walk)
    legs = (fields[here].path_to(places[there].cell)[1:] for here, there in pairwise((-1, *order)))
    route = [field.start, *(cell for leg in legs for cell in leg)]
    return [replace(place, stop=order.index(index) + 1) for index, place in enumerate(places)], route
