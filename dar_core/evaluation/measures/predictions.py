"""How often predictions are right: at frontiers, and under the protocol of the paper's Table II."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import ndimage

from dar_core.homes.views import patch_side, patch_view, walked_view
from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.knowledge.prediction import NOTHING, PAPER, Evidence, Rule, winners, zone
from dar_core.knowledge.surroundings import Distance, surroundings
from dar_core.maps.frontiers import find_frontiers
from dar_core.maps.grid import Cell, Field, Labels, Mask, cells_of
from dar_core.maps.semantic_map import SemanticMap, reframe
from dar_core.maps.vocabulary import FIRST_OBJECT, OUTSIDE, UNKNOWN

Answers = NDArray[np.intp]  # for each place, the index of an object class, or NOTHING
Expect = Callable[[SemanticMap], Field]  # the network's odds at each of a map's frontiers
_HIDDEN = 0.25


def wholly_unseen(home: SemanticMap, seen: SemanticMap) -> Labels:
    """The labels of the objects of which no cell has been seen. To finish a half-seen couch takes no common sense."""
    hidden = np.full(home.shape, OUTSIDE, np.uint8)
    for label in map(home.vocabulary.label, home.objects):
        pieces, _ = ndimage.label(home.labels == label, np.ones((3, 3)))
        hidden[(pieces > 0) & ~np.isin(pieces, pieces[seen.known])] = label
    return hidden


def hidden_round(hidden: Labels, seen: SemanticMap, place: Cell, side_m: float) -> list[int]:
    """The indices of the object classes that `hidden` has in a square, nearest to its middle first."""
    labels = reframe(hidden, zone(seen, place, side_m), OUTSIDE)
    there = (labels >= FIRST_OBJECT) & (labels != UNKNOWN)
    order = np.argsort(np.hypot(*(cells_of(there) - len(labels) // 2).T), kind="stable")
    return [label - FIRST_OBJECT for label in dict.fromkeys(labels[there][order].tolist())]


@dataclass(frozen=True, eq=False)
class View:
    """A part of a home, the places in it at which to predict, and what is really hidden at each."""

    home: SemanticMap
    seen: SemanticMap
    places: list[Cell]
    side_m: float
    hidden: list[list[int]]
    expected: Field | None = None

    def evidence(self, distance: Distance) -> Evidence:
        if distance not in self._evidence:
            around = surroundings(self.seen, self.places, distance)
            self._evidence[distance] = Evidence.at(self.seen, self.places, around, self.side_m, self.expected)
        return self._evidence[distance]

    @cached_property
    def _evidence(self) -> dict[Distance, Evidence]:
        return {}


def frontier_view(rng: Generator, home: SemanticMap, zone_m: float, expect: Expect | None = None) -> View:
    """The frontiers of one walk, with the objects that are wholly unseen in their zones."""
    seen = walked_view(rng, home, rng.uniform(0.15, 0.6))
    places, hidden = [frontier.position for frontier in find_frontiers(seen)], wholly_unseen(home, seen)
    there = [hidden_round(hidden, seen, place, zone_m) for place in places]
    return View(home, seen, places, zone_m, there, expect(seen) if expect and places else None)


def table_ii_view(rng: Generator, home: SemanticMap) -> View:
    """The hidden patches, with a quarter of 16 × 16 hidden. As in the paper, any part of an object counts."""
    seen, side = patch_view(rng, home, 1 - _HIDDEN), patch_side(home)
    places = [
        (row + side // 2, col + side // 2) for row, col in (cells_of(~seen.known[::side, ::side]) * side).tolist()
    ]
    hidden, side_m = np.where(seen.known, np.uint8(OUTSIDE), home.labels), side * home.cell_m
    return View(home, seen, places, side_m, [hidden_round(hidden, seen, place, side_m) for place in places])


@dataclass(frozen=True, eq=False)
class Probes:
    """The places of many views, in order."""

    views: Sequence[View]

    @cached_property
    def view_of(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.views)), [len(view.places) for view in self.views])

    @cached_property
    def hidden(self) -> Mask:
        """By (place, class)."""
        classes = range(len(self.views[0].home.vocabulary.objects))
        rows = [np.isin(classes, there) for view in self.views for there in view.hidden]
        return np.reshape(rows, (-1, len(classes))).astype(bool)

    @property
    def hides(self) -> Mask:
        """The places that hide some object."""
        return np.asarray(self.hidden.any(axis=1))

    def evidence(self, distance: Distance) -> Evidence:
        each = [view.evidence(distance) for view in self.views]
        parts = (np.vstack([getattr(one, name) for one in each]) for name in ("metres", "unknown", "expected"))
        return Evidence(each[0].vocabulary, *parts)

    def answers(self, matrix: KnowledgeMatrix, rule: Rule) -> Answers:
        return winners(self.evidence(rule.distance).scores(matrix.fused(rule.zero_diagonal), rule), rule)

    def by_the_network(self, rule: Rule) -> Answers:
        """Its own expectation, with no matrix."""
        return winners(np.nan_to_num(self.evidence(rule.distance).expected), rule)

    @property
    def commonest(self) -> int:
        """The best single class, chosen with sight of the very places that it is scored on."""
        return int(self.hidden.sum(axis=0).argmax())

    def right(self, answers: Answers | int) -> Mask:
        """Whether the class is among those hidden or, for NOTHING, none is."""
        return np.where(answers == NOTHING, ~self.hides, self.hidden[np.arange(len(self.hidden)), answers])


def class_recall(view: View, matrix: KnowledgeMatrix | None, rule: Rule = PAPER) -> float:
    """As SGM counts it: the share of the home's classes that are anywhere on the map, visible patches included."""
    answers = Probes([view]).answers(matrix, rule) if matrix else np.empty(0, np.intp)
    said = {view.home.vocabulary.objects[index] for index in answers if index != NOTHING}
    return len(set(view.home.objects) & (set(view.seen.objects) | said)) / max(len(view.home.objects), 1)
