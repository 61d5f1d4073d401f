"""What the network itself expects in each frontier's zone, which the matrix's rule takes as its base rate."""

from dataclasses import replace

import numpy as np

from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.knowledge.prediction import predict
from dar_core.maps.grid import Field, grow
from dar_core.maps.vocabulary import FIRST_OBJECT
from dar_core.reasoning.conditioning import Conditioning
from dar_core.reasoning.predictors import Prediction

_OWN_REACH = 0.8  # of an object's length: so near to a seen one, its class is only the rest of it
_ODDS_PER_M = 1.2  # so that the odds are about right


def with_expectations(
    given: Conditioning, matrix: KnowledgeMatrix, glance: Conditioning, prediction: Prediction
) -> Conditioning:
    """`given`, with its frontiers predicted anew from a prediction for `glance`, which is of the same map."""
    places = np.reshape([frontier.position for frontier in given.frontiers], (-1, 2))
    odds = _odds(glance, prediction, places, given.settings.zone_m)
    around = [frontier.neighbours for frontier in given.frontiers]
    return replace(given, frontiers=predict(given.seen, given.frontiers, matrix, given.settings.rule, odds, around))


def _odds(given: Conditioning, prediction: Prediction, places: Field, zone_m: float) -> Field:
    """Of a wholly unseen object, by (place, class); NaN off the canvas.

    They go with the class's expected area over its typical side, since a large object counts if any of it is there.
    """
    things = [given.vocabulary.thing(label) for label in range(FIRST_OBJECT, len(given.vocabulary))]
    unseen = prediction.probs[..., FIRST_OBJECT:] * given.unknown[..., None]
    for index, thing in enumerate(things):
        if (seen := given.labels == FIRST_OBJECT + index).any():
            reach = max(round(_OWN_REACH * max(thing.width_m, thing.depth_m) / given.cell_m), 2)
            unseen[grow(seen, reach), index] = 0
    odds = np.full((len(places), len(things)), np.nan)
    for row, place, centre in zip(odds, places, given.canvas.to_canvas(places + 0.5)):
        if ((centre >= 0) & (centre < given.canvas.size)).all():
            row[:] = unseen[given.canvas.square(place, zone_m / given.cell_m)].sum(axis=(0, 1)) * given.cell_m**2
    return np.asarray(_ODDS_PER_M * odds / np.sqrt([thing.area_m2 for thing in things]))
