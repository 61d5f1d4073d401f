"""The network's own expectation at each frontier, as a run takes it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dar_core.evaluation.measures.predictions import Expect
from dar_core.knowledge.prediction import FrontierPrediction
from dar_core.maps.grid import Field
from dar_core.maps.semantic_map import SemanticMap
from dar_core.reasoning.reasoner import Reasoner
from dar_core.reasoning.settings import Settings


def glanced_frontiers(reasoner: Reasoner, seen: SemanticMap, settings: Settings) -> list[FrontierPrediction]:
    """With the network's odds, from one call."""
    glance = replace(settings, base_rate="network", distance="straight").at_a_glance()
    return reasoner.reason(seen, reasoner.vocabulary.objects[0], settings=glance).frontiers


def odds_at(frontiers: Sequence[FrontierPrediction], classes: Sequence[str]) -> Field:
    return np.reshape([[each.expected.get(name, np.nan) for name in classes] for each in frontiers], (-1, len(classes)))


def expecting(reasoner: Reasoner, zone_m: float) -> Expect:
    return lambda seen: odds_at(glanced_frontiers(reasoner, seen, Settings(zone_m=zone_m)), seen.vocabulary.objects)
