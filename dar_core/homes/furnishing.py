"""What people put in each kind of room."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from dar_core.homes import furniture as f
from dar_core.homes.extras import add_extras
from dar_core.homes.placing import Site, central, near, opposite
from dar_core.homes.plan import Fixture, Plan, Room, cells
from dar_core.maps.grid import Labels, bounding_box
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, GIBSON, OUTSIDE, WALL, Vocabulary

_CONTEXT = cells(0.6)  # how far past a room the placing looks, to keep its doorways passable


def furnish(rng: Generator, plan: Plan, vocabulary: Vocabulary = GIBSON) -> SemanticMap:
    """A whole home from a plan. Fixtures that the plan already has stay where they are."""
    shell = plan.shell
    assert shell.rooms is not None
    walls = shell.blocks_view
    items = np.where((shell.labels == WALL) & walls, np.uint8(f.TALL), shell.labels)
    _equip_fixtures(rng, items, plan, shell.rooms)
    present = np.bincount(shell.rooms.ravel(), minlength=len(Room)) > 0
    for kind, fill in _FILLERS.items():
        if not present[kind]:
            continue
        box = bounding_box(shell.rooms == kind, _CONTEXT)
        regions, count = ndimage.label(shell.rooms[box] == kind)
        for index in range(1, count + 1):
            room = regions == index
            crop = bounding_box(room, _CONTEXT)
            site = Site(rng, items[box][crop], room[crop], walls[box][crop])
            if site.area_m2 > 1:
                studio = kind is Room.BEDROOM and not present[Room.LIVING] and site.area_m2 > 13
                fill(site)
                if kind is Room.LIVING and not present[Room.DINING]:
                    _table(site)
                if studio:
                    _lounge(site)
                _ornaments(site, kind)
                add_extras(site, kind, vocabulary)
    table = np.arange(256, dtype=np.uint8)
    for code in FIRST_OBJECT + np.flatnonzero(np.bincount(items.ravel())[FIRST_OBJECT:]):
        table[code] = f.label_for(int(code), vocabulary) or WALL
    opaque = np.isin(items, (*f.BLOCKS_VIEW, OUTSIDE))
    return SemanticMap(table[items], opaque=opaque, rooms=shell.rooms, vocabulary=vocabulary)


def _equip_fixtures(rng: Generator, items: Labels, plan: Plan, rooms: Labels) -> None:
    """Give a real plan's counters a sink and an oven, and stand a fridge in its kitchen's appliance space."""
    items[(plan.fixtures == Fixture.APPLIANCE) & (rooms == Room.KITCHEN)] = f.FRIDGE
    if (counters := plan.fixtures == Fixture.COUNTER).any():
        for box in ndimage.find_objects(ndimage.label(counters)[0]):
            top = items[box] if items[box].shape[0] < items[box].shape[1] else items[box].T
            if top.shape[1] >= cells(1.2) and counters[box].all():
                f.put(top, f.counter(rng, top.shape[1] / cells(1), [f.SINK, f.OVEN]), 0)


def _has(site: Site, label: int) -> bool:
    return bool((site.items[site.room] == label).any())


def _maybe(site: Site, chance: float) -> bool:
    return site.rng.random() < chance


def _lounge(site: Site) -> None:
    rng = site.rng
    seat = None
    screen = site.place(f.tv_on_stand(rng), 2.2, corner=-0.3, cost=central(site, 0.4)) if _maybe(site, 0.88) else None
    for longest_m in (3.0, 2.4, 1.9):
        couch = f.couch(rng, longest_m)
        if screen is None:
            seat = site.place(couch, 0.5, corner=0.1)
        else:
            facing = [(screen.turn + 2) % 4]
            seat = site.place(couch, 0.4, cost=opposite(screen, 1.5, 4.2), turns=facing) or site.place(
                couch, 0.4, on_wall=False, cost=opposite(screen, 1.5, 2.9), turns=facing
            )
        if seat:
            break
    seat = seat or site.place(f.couch(rng, 1.9), 0.5, cost=near(screen))
    if seat and site.area_m2 > 14:
        sideways = [(seat.turn + 1) % 4, (seat.turn + 3) % 4]
        if site.area_m2 > 24 and _maybe(site, 0.35):
            site.place(f.couch(rng, 1.9), cost=near(seat), turns=sideways)
        for _ in range(rng.choice(3, p=[0.4, 0.4, 0.2])):
            site.place(f.armchair(rng), 0.5, on_wall=False, around_m=0.15, cost=near(seat), turns=sideways)


def _table(site: Site) -> None:
    rng = site.rng
    for seats in range(2 + (site.area_m2 > 13 and _maybe(site, 0.4)), 0, -1):
        if site.place(f.dining_set(rng, seats), 0.35, on_wall=False, around_m=0.35, cost=central(site), turns=(0, 1)):
            return
    site.place(f.dining_set(rng, int(rng.integers(1, 3)), against_wall=True), 0.4)


def _kitchen(site: Site) -> None:
    rng = site.rng
    missing = [label for label in (f.SINK, f.OVEN, f.FRIDGE) if not _has(site, label)]
    last = None
    for length_m in np.arange(min(max(site.room.shape) / cells(1) - 1.25, 4.6), 1.2, -0.35):
        if missing in ([], [f.FRIDGE]):
            break
        appliances = missing[: 3 if length_m > 2.9 else 2]
        if spot := site.place(f.counter(rng, length_m, appliances), 0.7, corner=1):
            missing, last = missing[len(appliances) :], spot
    for label in missing:
        last = site.place(f.typical(rng, label), 0.6, corner=0.5, cost=near(last, 0.3)) or last
    if _maybe(site, 0.6):
        site.place(f.counter(rng, rng.uniform(0.8, 2.0), [f.OVEN] * _maybe(site, 0.3)), 0.7, corner=1, cost=near(last))
    if site.area_m2 > 12 and _maybe(site, 0.3):
        island = f.topped(rng, f.block(f.COUNTER, rng.uniform(1.2, 2.0), 0.75), 0.5, f.BOTTLE, f.VASE, f.CUP)
        site.place(island, 0.7, on_wall=False, around_m=0.7)
    elif site.area_m2 > 8.5 and _maybe(site, 0.45):
        _table(site)


def _bedroom(site: Site) -> None:
    rng = site.rng
    double = site.area_m2 > rng.uniform(7.5, 12)
    bed = site.place(f.bed(rng, double), 0.45, corner=-0.5 if double else 0.5)
    bed = bed or site.place(f.bed(rng, False), 0.3, corner=0.5) or site.place(f.block(f.BED, 2.0, 0.95), corner=0.5)
    if _maybe(site, 0.85):
        for width_m in (rng.uniform(1.3, 2.4), 1.0):
            if site.place(f.block(f.WARDROBE, width_m, 0.6), corner=1):
                break
    if bed and _maybe(site, 0.45):
        site.place(f.tv_on_stand(rng), 0.4, cost=opposite(bed, 1.4, 4.0), turns=[(bed.turn + 2) % 4])
    if _maybe(site, 0.2 if double else 0.55):
        site.place(f.desk(rng), 0.25, corner=0.4)
    if site.area_m2 > 13 and _maybe(site, 0.3):
        site.place(f.armchair(rng), corner=0.5)


def _bathroom(site: Site) -> None:
    rng = site.rng
    if (site.items[site.room] != FLOOR).any():  # a real plan's bathroom comes fitted
        return
    if site.area_m2 > 3.2:
        tub = _maybe(site, 0.55) and site.place(f.block(f.BATHTUB, rng.uniform(1.5, 1.75), 0.75), 0.6, corner=1)
        if not tub:
            site.place(f.block(f.SHOWER, rng.uniform(0.8, 1.1), 0.8), 0.5, corner=1)
    toilet = site.place(f.toilet(rng), 0.45, corner=-0.5) or site.place(f.toilet(rng), 0.2)
    if not site.place(f.basin(rng), 0.45, corner=-0.4, cost=near(toilet, 0.6)):
        site.place(f.block(f.SINK, 0.45, 0.35), 0.3, cost=near(toilet))


def _study(site: Site) -> None:
    site.place(f.desk(site.rng), 0.3, corner=0.2)
    site.place(f.bookcase(site.rng), corner=0.5)
    if _maybe(site, 0.3):
        site.place(f.couch(site.rng, 1.9), corner=0.3)


def _store(site: Site) -> None:
    for _ in range(site.rng.integers(1, 3)):
        shelves = f.block(f.TALL if _maybe(site, 0.5) else f.LOW, site.rng.uniform(0.6, 1.5), 0.5)
        site.place(shelves, 0.6, corner=1)


def _hall(site: Site) -> None:
    if _maybe(site, 0.35):
        site.place(f.block(f.WARDROBE, site.rng.uniform(0.8, 1.8), 0.5), 0.9, corner=1)


def _ornaments(site: Site, kind: Room) -> None:
    rng = site.rng
    sideboard, books, plant, clock = _ORNAMENT_CHANCES.get(kind, (0, 0, 0, 0))
    for _ in range(rng.binomial(1 + int(site.area_m2 / 11), sideboard)):
        site.place(f.sideboard(rng), 0.8, corner=0.1)
    if site.area_m2 > 8 and _maybe(site, 0.3):
        site.place(f.block(f.TALL, rng.uniform(0.25, 0.6), rng.uniform(0.2, 0.4)), 0.8, corner=1)  # a pillar or a lamp
    if _maybe(site, books):
        site.place(f.bookcase(rng), 0.7, corner=0.4)
    for _ in range(rng.binomial(2, plant)):
        site.place(f.typical(rng, f.PLANT), 0.6, corner=0.6)
    if _maybe(site, clock):
        site.place(f.typical(rng, f.CLOCK), 0.8, corner=-0.5)


_FILLERS: dict[Room, Callable[[Site], None]] = {
    Room.KITCHEN: _kitchen,
    Room.BATHROOM: _bathroom,
    Room.BEDROOM: _bedroom,
    Room.LIVING: _lounge,
    Room.DINING: _table,
    Room.STUDY: _study,
    Room.OTHER: _store,
    Room.CORRIDOR: _hall,
}
_ORNAMENT_CHANCES = {  # each sideboard, bookcase, each of two plants, clock
    Room.LIVING: (0.55, 0.45, 0.33, 0.15),
    Room.DINING: (0.6, 0.1, 0.3, 0.15),
    Room.BEDROOM: (0.4, 0.15, 0.07, 0.03),
    Room.STUDY: (0.3, 0.4, 0.2, 0.1),
    Room.KITCHEN: (0.0, 0.0, 0.08, 0.12),
    Room.CORRIDOR: (0.35, 0.05, 0.12, 0.04),
}
