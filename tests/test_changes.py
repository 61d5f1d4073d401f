from dataclasses import replace

import numpy as np
import pytest

from dar_core import SemanticMap
from dar_core.maps.vocabulary import FLOOR, GIBSON, OUTSIDE, UNKNOWN
from dar_core.reasoning.changes import Changes, counted

SEEN = SemanticMap(np.full((200, 200), UNKNOWN, np.uint8))


def furnished(*pieces):
    labels = np.full(SEEN.shape, FLOOR, np.uint8)
    for name, top, left, height, width in pieces:
        labels[top : top + height, left : left + width] = GIBSON.label(name) if name else OUTSIDE
    return SemanticMap(labels)


BED, COUCH, OVEN = ("bed", 10, 10, 40, 30), ("couch", 100, 10, 18, 40), ("oven", 150, 150, 12, 12)


@pytest.mark.parametrize(
    ("after", "sentence"),
    [
        ([BED, COUCH], "Nothing appeared, vanished or moved."),
        ([("bed", 12, 13, 40, 30), COUCH, ("toilet", 90, 90, 3, 3)], "Nothing appeared, vanished or moved."),
        ([BED, OVEN], "A couch vanished; an oven appeared."),
        ([("bed", 30, 10, 40, 30), COUCH], "A bed moved."),
        ([("bed", 10, 120, 40, 30), COUCH], "A bed appeared; a bed vanished."),
        ([("bed", 5, 5, 60, 50), COUCH], "A bed grew."),
        ([("bed", 28, 23, 4, 4), COUCH], "A bed vanished."),
        (
            [BED, COUCH, (None, 160, 0, 40, 50)],
            "Nothing appeared, vanished or moved; the home's outline changed by 5 m².",
        ),
    ],
)
def test_the_sentence_says_what_became_of_each_object(after, sentence):
    assert Changes.between(furnished(BED, COUCH), furnished(*after), SEEN).sentence() == sentence


def test_a_long_list_is_cut_short_and_the_target_comes_first():
    after = furnished(BED, COUCH, OVEN, ("tv", 180, 10, 4, 20), ("tv", 180, 60, 4, 20))
    sentence = Changes.between(furnished(), after, SEEN).sentence([GIBSON.label("tv")])
    assert sentence == "Two TVs, a bed and two other things appeared."


def test_what_was_seen_does_not_count_and_the_grids_may_differ():
    before, after = furnished(("bed", 10, 10, 40, 18), COUCH), furnished(("bed", 10, 10, 40, 34), COUCH)
    seen = replace(SEEN, labels=np.where(np.arange(200) < 28, before.labels, UNKNOWN).astype(np.uint8))
    assert Changes.between(before.reframed((slice(-30, 200), slice(-7, 200))), after, seen).objects == []


def test_things_are_counted_in_plain_english():
    names = [("couch", 2), ("chest_of_drawers", 1), ("chest_of_drawers", 12), ("clothes", 1), ("dining-table", 1)]
    expected = ["two couches", "a chest of drawers", "12 chests of drawers", "clothes", "a dining table"]
    assert [counted(*each) for each in names] == expected
