"""Arranging rooms. A home grows from its living room: each new room takes the snuggest place beside a host."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from dar_core.homes.plan import Room, cells

Rects = NDArray[np.int64]  # (..., 2, 2): the low and the high corner, as (row, col) on wall centre lines

DOOR_SPAN = cells(1.05)  # shared wall that a door and its frame need
_CANDIDATES = 160
_SNAP = cells(0.6)
_SIDES_M = {  # the narrowest and the longest that a side may be
    Room.LIVING: (3.0, 7.5),
    Room.KITCHEN: (1.9, 5.2),
    Room.BEDROOM: (2.4, 5.2),
    Room.BATHROOM: (1.4, 4.0),
    Room.CORRIDOR: (1.1, 14.0),
    Room.DINING: (2.7, 5.2),
    Room.OTHER: (1.3, 4.0),
    Room.STUDY: (2.2, 5.0),
}


@dataclass
class Space:
    """A rectangular room, and the index of the room from which it is entered."""

    kind: Room
    rect: Rects
    host: int | None = None


def arrange(rng: Generator, area_m2: float) -> list[Space]:
    """The rooms of a home of roughly this area."""
    living_m2 = np.clip(area_m2 * rng.uniform(0.18, 0.28), 12, 36)
    spaces = [Space(Room.LIVING, np.array([[0, 0], _sizes(rng, Room.LIVING, living_m2, 1)[0]]))]
    sprawl = rng.choice([0.05, 0.3, 1.0])  # 0 packs rooms into a block; more allows wings
    wanted = _programme(rng, area_m2, living_m2)

    def add(kind: Room, size_m2: float, *hosts: Room, last: bool = False) -> bool:
        indices = [index for index, space in enumerate(spaces) if space.kind in hosts]
        return bool(indices) and _attach(rng, spaces, kind, size_m2, indices[-1:] if last else indices, sprawl)

    def add_corridor(rooms_left: int) -> bool:
        length_m2 = np.clip(rooms_left * rng.uniform(0.9, 1.9), 2.5, 12)
        onward = rng.random() < 0.75 and add(Room.CORRIDOR, length_m2, Room.CORRIDOR, last=True)
        return onward or add(Room.CORRIDOR, length_m2, Room.LIVING, Room.DINING)

    has_hall = area_m2 > 50 or rng.random() < 0.6
    if has_hall:
        add_corridor(len(wanted))
    for done, (kind, size_m2, host) in enumerate(wanted):
        if host is Room.CORRIDOR and not has_hall:
            host = Room.LIVING
        if add(kind, size_m2, host) or add(kind, size_m2, Room.CORRIDOR):
            continue
        if not (has_hall and add_corridor(len(wanted) - done) and add(kind, size_m2, Room.CORRIDOR)):
            add(kind, size_m2, Room.LIVING, Room.DINING)
    _trim_corridors(spaces)
    _square_off(rng, spaces)
    return spaces


def shared_wall(a: Rects, b: Rects) -> Rects:
    """Where two rectangles meet. The sides of the result are negative along any axis on which they are apart."""
    return np.stack([np.maximum(a[..., 0, :], b[..., 0, :]), np.minimum(a[..., 1, :], b[..., 1, :])], axis=-2)


def sides(rects: Rects) -> NDArray[np.int64]:
    return rects[..., 1, :] - rects[..., 0, :]


def _programme(rng: Generator, area_m2: float, living_m2: float) -> list[tuple[Room, float, Room]]:
    """The other rooms: kind, area, and the kind of room each would like to be entered from."""
    roomy = float(np.interp(area_m2, [25, 80, 250], [0.75, 1.0, 1.4]))

    def size(low: float, high: float) -> float:
        return rng.uniform(low, high) * roomy

    def sometimes(chance: float, host: Room) -> Room:
        return host if rng.random() < chance else Room.CORRIDOR

    public = [(Room.KITCHEN, size(6, 14), sometimes(0.55, Room.LIVING))]
    if rng.random() < (area_m2 - 70) / 90:
        public = [(Room.DINING, size(9, 14), Room.LIVING), (Room.KITCHEN, size(8, 14), sometimes(0.8, Room.DINING))]
    private = [(Room.BATHROOM, size(3.5, 6.5), Room.CORRIDOR)]
    last: list[tuple[Room, float, Room]] = []
    upstairs_bedrooms = area_m2 > 70 and rng.random() < 0.1  # the ground floor of a house
    if not upstairs_bedrooms:
        private.append((Room.BEDROOM, size(9, 17), sometimes(0.08, Room.LIVING)))
    while (spare := 0.86 * area_m2 - living_m2 - sum(room[1] for room in public + private + last)) > 4:
        count = [room[0] for room in private + last].count
        if count(Room.BEDROOM) >= 2 * count(Room.BATHROOM) and rng.random() < 0.7:
            last.append((Room.BATHROOM, size(3, 6), sometimes(0.45, Room.BEDROOM)))
        elif not upstairs_bedrooms and rng.random() < (0.95, 0.85, 0.5, 0.3, 0)[count(Room.BEDROOM) - 1]:
            private.append((Room.BEDROOM, size(7.5, 13), sometimes(0.08, Room.LIVING)))
        elif spare > 22 and rng.random() < 0.5:
            private.append((Room.LIVING, size(12, 18), sometimes(0.4, Room.DINING)))
        elif rng.random() < 0.55:
            private.append((Room.STUDY, size(6, 11), sometimes(0.25, Room.LIVING)))
        else:
            last.append((Room.OTHER, size(2.5, 5.5), sometimes(0.4, Room.KITCHEN)))
    return public + [private[index] for index in rng.permutation(len(private))] + last


def _sizes(rng: Generator, kind: Room, area_m2: float, count: int) -> NDArray[np.int64]:
    if kind is Room.CORRIDOR:
        width = rng.uniform(1.1, 1.5) if rng.random() < 0.8 else rng.uniform(1.6, 2.4)
        metres = np.tile([width, max(area_m2 / 1.25 / max(1, width - 0.5), width)], (count, 1))
        metres = rng.permuted(metres, axis=1)
    else:
        stretch = np.exp(rng.uniform(-0.28, 0.28, count))
        metres = np.sqrt(area_m2) * np.stack([stretch, 1 / stretch], axis=1)
    return np.asarray(np.clip(metres, *_SIDES_M[kind]) * cells(1), np.int64)


def _attach(rng: Generator, spaces: list[Space], kind: Room, area_m2: float, hosts: list[int], sprawl: float) -> bool:
    """Add the best of many tries at a room beside one of `hosts`, if any fits."""
    rects = np.array([space.rect for space in spaces])
    host = rng.choice(hosts, _CANDIDATES)
    tries = _beside(rng, rects[host], _sizes(rng, kind, area_m2, _CANDIDATES), rects, kind)
    overlap = sides(shared_wall(tries[:, None], rects[None]))
    least, most = np.minimum(overlap[..., 0], overlap[..., 1]), np.maximum(overlap[..., 0], overlap[..., 1])
    contact = np.where(least == 0, most, 0)
    size = sides(tries)
    fits = (least <= 0).all(axis=1) & (contact[np.arange(_CANDIDATES), host] >= DOOR_SPAN)
    fits &= size.min(axis=1) >= cells(_SIDES_M[kind][0])
    if not fits.any():
        return False
    snug = contact.sum(axis=1) / (2 * size.sum(axis=1)).clip(1)
    slits = ((least < 0) & (least > -cells(1.2)) & (most > 0)).sum(axis=1)
    extent = np.maximum(tries[:, 1], rects[:, 1].max(axis=0)) - np.minimum(tries[:, 0], rects[:, 0].min(axis=0))
    filled = (sides(rects).prod(axis=1).sum() + size.prod(axis=1)) / extent.prod(axis=1)
    if kind is Room.CORRIDOR:  # a corridor needs free sides for the rooms to come
        score = -0.1 * slits + rng.normal(0, 0.1, _CANDIDATES) - 0.5 * snug
    else:
        score = snug - 0.15 * slits + filled / (1 + 2 * sprawl) + rng.normal(0, 0.03 * sprawl, _CANDIDATES)
    best = np.argmax(np.where(fits, score, -np.inf))
    spaces.append(Space(kind, tries[best], int(host[best])))
    return True


def _beside(rng: Generator, hosts: Rects, size: NDArray[np.int64], rects: Rects, kind: Room) -> Rects:
    """One rectangle against a random side of each host, its edges pulled into line with existing walls."""
    count = len(hosts)
    across = np.eye(2, dtype=bool)[rng.integers(2, size=count)]
    low, high = hosts[:, 0], hosts[:, 1]
    against = np.where(rng.random((count, 1)) < 0.5, low - size, high)
    slid = rng.uniform(low - size + DOOR_SPAN, np.maximum(high - DOOR_SPAN, low - size + DOOR_SPAN)).astype(np.int64)
    along = np.choose(rng.integers(4, size=(count, 1)), [low, high - size, slid, slid])
    corner = np.where(across, against, along)
    tries = np.stack([corner, corner + size], axis=1)
    for axis in range(2):
        gaps = np.unique(rects[:, :, axis]) - tries[:, :, axis, None]
        gap = np.take_along_axis(gaps, np.abs(gaps).argmin(axis=2)[..., None], axis=2)[..., 0]
        tries[:, :, axis] += np.where(np.abs(gap) <= (_SNAP // 3 if kind is Room.CORRIDOR else _SNAP), gap, 0)
    return tries


def _trim_corridors(spaces: list[Space]) -> None:
    """End each corridor where its last room does."""
    for index, space in reversed(list(enumerate(spaces))):
        guests = [other for other in spaces if other.host == index]
        if space.kind is Room.CORRIDOR and space.host is not None and guests:
            walls = shared_wall(space.rect, np.array([other.rect for other in [*guests, spaces[space.host]]]))
            axis = sides(space.rect).argmax()
            space.rect[:, axis] = walls[:, 0, axis].min(), walls[:, 1, axis].max()


def _square_off(rng: Generator, spaces: list[Space]) -> None:
    """Push walls out to meet a neighbour or to line up with one, where that is a short way."""
    reach = cells(rng.uniform(0.9, 2.0))
    rects = np.array([space.rect for space in spaces])
    for index in rng.permutation(len(spaces)):
        space = spaces[index]
        for axis, end in ((0, 0), (0, 1), (1, 0), (1, 1)):
            if space.kind is Room.CORRIDOR and axis == sides(space.rect).argmin():
                continue
            outward = 2 * end - 1
            overlap = sides(shared_wall(space.rect, rects))[:, 1 - axis]
            gaps = (rects[:, 1 - end, axis] - space.rect[end, axis]) * outward
            ahead = gaps[(overlap > 0) & (gaps >= 0)]
            flush = (rects[overlap == 0, end, axis] - space.rect[end, axis]) * outward
            options = np.concatenate([ahead, flush[flush > 0]])
            limit = min(reach, cells(_SIDES_M[space.kind][1]) - sides(space.rect)[axis], ahead.min(initial=reach))
            space.rect[end, axis] += outward * options[options <= limit].max(initial=0)
            rects[index] = space.rect
