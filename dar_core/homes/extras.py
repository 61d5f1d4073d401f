"""Things that go into a home only if its vocabulary has a class for them, as MP3D's has."""

import numpy as np

from dar_core.homes import furniture as f
from dar_core.homes.placing import Site
from dar_core.homes.plan import Room
from dar_core.maps.grid import cells_of, shrink
from dar_core.maps.vocabulary import Vocabulary

_CHANCES = {
    Room.LIVING: {f.FIREPLACE: 0.35, f.PICTURE: 0.8, f.SEATING: 0.15, f.STOOL: 0.15, f.CUSHION: 0.8},
    Room.DINING: {f.PICTURE: 0.6, f.SEATING: 0.2},
    Room.KITCHEN: {f.STOOL: 0.5, f.TOWEL: 0.15},
    Room.BEDROOM: {f.PICTURE: 0.5, f.CLOTHES: 0.25, f.CUSHION: 0.7, f.GYM: 0.05},
    Room.BATHROOM: {f.TOWEL: 0.9},
    Room.STUDY: {f.PICTURE: 0.5, f.GYM: 0.4},
    Room.OTHER: {f.CLOTHES: 0.6, f.GYM: 0.3},
    Room.CORRIDOR: {f.PICTURE: 0.4, f.SEATING: 0.2},
}


def add_extras(site: Site, kind: Room, vocabulary: Vocabulary) -> None:
    for code, chance in _CHANCES[kind].items():
        if (label := f.label_for(code, vocabulary)) is None or site.rng.random() >= chance:
            continue
        thing = vocabulary.thing(label)
        piece = f.block(code, thing.width_m, thing.depth_m)
        if code != f.CUSHION:
            site.place(piece, 0.4, corner=-0.3)
        elif len(spots := cells_of(shrink(site.room & np.isin(site.items, (f.COUCH, f.BED)), len(piece) // 2 + 1))):
            top, left = spots[site.rng.integers(len(spots))] - np.array(piece.shape) // 2
            f.put(site.items, piece, max(top, 0), max(left, 0))
