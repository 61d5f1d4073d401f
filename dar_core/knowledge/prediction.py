"""What the matrix expects beyond each frontier: the paper's M·f_s, or that weighed by a base rate."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.knowledge.surroundings import Distance, Surroundings, surroundings
from dar_core.maps.frontiers import Frontier
from dar_core.maps.grid import Box, Cell, Cells, Field
from dar_core.maps.semantic_map import SemanticMap, reframe
from dar_core.maps.vocabulary import FIRST_OBJECT, UNKNOWN, Vocabulary

BaseRate = Literal["network", "counted", "none"]
NOTHING = -1  # in place of a class's index
NO_CLUE = 0.3  # added to M·f_s where there is a base rate, which then counts even with no object near
_FURNITURE_M2 = 0.28  # smaller things come in numbers, so to have seen one is no reason to expect no more
# The share of frontiers that hide an object of the class, in generated homes and in the training flats.
_COUNTED = {
    **{"chair": 0.112, "couch": 0.059, "potted plant": 0.046, "bed": 0.155, "toilet": 0.092, "tv": 0.107},
    **{"dining-table": 0.028, "oven": 0.067, "sink": 0.149, "refrigerator": 0.052, "book": 0.023, "clock": 0.016},
    **{"vase": 0.041, "cup": 0.086, "bottle": 0.022},
}
_COUNTED_SCALE, _NETWORK_SCALE = 4.5, 3.0  # so that a confidence is about the chance of being right


@dataclass(frozen=True)
class Rule:
    """The fields of `Settings` that decide a prediction. `Rule()` is the paper's."""

    base_rate: BaseRate = "none"
    distance: Distance = "straight"
    fall_off_m: float = 2.0  # f_s is exp(-distance / fall_off_m)
    zero_diagonal: bool = True
    discount_seen: float = 0.0
    least_confidence: float = 0.0
    zone_m: float = 3.0


PAPER = Rule()


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that a rule reads at some places, by (place, class)."""

    vocabulary: Vocabulary
    metres: Field  # to the nearest seen object, or infinity
    unknown: Field  # (place, 1): the share of the zone
    expected: Field  # the network's odds of a wholly unseen object in the zone, or NaN where it has not said

    @classmethod
    def at(
        cls,
        seen: SemanticMap,
        places: Sequence[Cell],
        around: Sequence[Surroundings],
        zone_m: float,
        expected: Field | None = None,
    ) -> "Evidence":
        names = seen.vocabulary.objects
        metres = np.reshape(
            [[each[name].metres if name in each else np.inf for name in names] for each in around], (-1, len(names))
        )
        unknown = [np.mean(reframe(seen.labels, zone(seen, at, zone_m), UNKNOWN) == UNKNOWN) for at in places]
        expected = np.full(metres.shape, np.nan) if expected is None else expected
        return cls(seen.vocabulary, metres, np.reshape(unknown, (-1, 1)), expected)

    def proximity(self, rule: Rule) -> Field:
        """f_s."""
        return np.asarray(np.exp(-self.metres / rule.fall_off_m))

    def weights(self, rule: Rule) -> Field:
        """What multiplies each class's M·f_s: its base rate, less the discount for furniture already seen close by."""
        areas = np.array([self.vocabulary.thing(n).area_m2 for n in range(FIRST_OBJECT, len(self.vocabulary))])
        discount = 1 - rule.discount_seen * self.proximity(rule) * (areas > _FURNITURE_M2)
        if rule.base_rate == "none":
            return np.asarray(discount)
        rates = np.full(len(areas), np.mean(list(_COUNTED.values())))
        for name, rate in _COUNTED.items():
            if label := self.vocabulary.find(name):
                rates[label - FIRST_OBJECT] = rate
        counted = _COUNTED_SCALE * rates * self.unknown
        from_network = (rule.base_rate == "network") & ~np.isnan(self.expected)
        return np.asarray(discount * np.where(from_network, _NETWORK_SCALE * self.expected, counted))

    def scores(self, fused: Field, rule: Rule) -> Field:
        """M·f_s under the paper's rule. With a base rate, the odds of a wholly unseen object in the zone."""
        return np.asarray(self.weights(rule) * (self.proximity(rule) @ fused.T + NO_CLUE * (rule.base_rate != "none")))


@dataclass(frozen=True, eq=False)
class FrontierPrediction:
    position: Cell
    cells: Cells
    neighbours: Surroundings
    proximity: dict[str, float]  # f_s: 1 for an object at the frontier, 0 for a class not seen
    scores: dict[str, float]  # M·f_s under the paper's rule; with a base rate, each class's odds
    predicted: str | None  # None for "nothing here", or on a tie
    confidence: float = 1.0  # with a base rate, the chance that the best class is there; it scales the local bias
    expected: dict[str, float] = field(default_factory=dict)  # the network's own odds, where it was asked


def predict(
    seen: SemanticMap,
    frontiers: Sequence[Frontier | FrontierPrediction],
    matrix: KnowledgeMatrix,
    rule: Rule = PAPER,
    expected: Field | None = None,
    around: Sequence[Surroundings] | None = None,
) -> list[FrontierPrediction]:
    """`expected` is the network's odds, by (frontier, class). Where there are none, the counted base rates stand in.

    `around` is the frontiers' `surroundings` under this rule, for a caller that has them already.
    """
    places = [frontier.position for frontier in frontiers]
    around = around or surroundings(seen, places, rule.distance)
    evidence = Evidence.at(seen, places, around, rule.zone_m, expected)
    scores = evidence.scores(matrix.fused(rule.zero_diagonal), rule)

    def by_name(values: Field) -> dict[str, float]:
        return {name: value for name, value in zip(matrix.classes, values.tolist()) if not np.isnan(value)}

    return [
        FrontierPrediction(
            frontier.position,
            frontier.cells,
            neighbours,
            by_name(near),
            by_name(own),
            None if best == NOTHING else matrix.classes[best],
            float(confidence),
            by_name(odds),
        )
        for frontier, neighbours, near, own, best, confidence, odds in zip(
            frontiers,
            around,
            evidence.proximity(rule),
            scores,
            winners(scores, rule),
            confidences(scores, rule),
            evidence.expected,
            strict=True,
        )
    ]


def zone(seen: SemanticMap, place: Cell, side_m: float) -> Box:
    side = seen.cells(side_m)
    rows, cols = (slice(at - side // 2, at - side // 2 + side) for at in place)
    return rows, cols


def confidences(scores: Field, rule: Rule) -> Field:
    best = scores.max(axis=1)
    return np.ones(len(scores)) if rule.base_rate == "none" else np.asarray(best / (1 + best))


def winners(scores: Field, rule: Rule) -> NDArray[np.intp]:
    """The index of each place's best class, or NOTHING."""
    best = scores.max(axis=1, keepdims=True)
    alone = (best[:, 0] > 0) & (np.isclose(scores, best, rtol=1e-9, atol=0).sum(axis=1) == 1)
    return np.where(alone & (confidences(scores, rule) >= rule.least_confidence), scores.argmax(axis=1), NOTHING)
