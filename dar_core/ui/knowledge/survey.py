"""A matrix scored on the frontiers of many generated homes."""

from collections.abc import Iterator

import numpy as np

from dar_core.drawing.figures import confusion_figure
from dar_core.evaluation.measures.matrix_errors import Change, confusion, helpful_edits
from dar_core.evaluation.measures.network_odds import expecting
from dar_core.evaluation.measures.predictions import Answers, Probes, View, frontier_view
from dar_core.homes.generator import generate_home
from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.knowledge.prediction import NOTHING, PAPER, Rule
from dar_core.maps.packing import Json
from dar_core.reasoning.reasoner import Reasoner

HOMES, _SEED = 60, 2**31 + 1
_MOST_EDITS = 6


class SurveyHomes:
    """The same for every visitor, so they are walked through once, for the latest size of zone."""

    def __init__(self) -> None:
        self._kept: tuple[float, dict[int, View]] = 0.0, {}

    def views(self, reasoner: Reasoner, zone_m: float) -> Iterator[View]:
        self._kept = _, views = self._kept if self._kept[0] == zone_m else (zone_m, {})
        for index in range(HOMES):
            if index not in views:
                rng = np.random.default_rng([_SEED, index])
                home = generate_home(rng, vocabulary=reasoner.vocabulary)
                views[index] = frontier_view(rng, home, zone_m, expecting(reasoner, zone_m))
            yield views[index]


def findings(
    probes: Probes, ours: KnowledgeMatrix, before: KnowledgeMatrix | None, shelf: dict[str, KnowledgeMatrix], rule: Rule
) -> Json:
    said, usual, fused = probes.answers(ours, rule), probes.commonest, ours.fused(rule.zero_diagonal)
    rivals: dict[str, Answers | int] = {name: probes.answers(each, rule) for name, each in shelf.items()}
    rivals |= {"The paper's rule": probes.answers(ours, PAPER), "The network alone": probes.by_the_network(rule)}
    rivals |= {f"Always {ours.classes[usual]}": usual, "Always nothing": NOTHING}
    counts, examples = confusion(probes, said)
    return {
        "figure": confusion_figure(counts, (*ours.classes, "nothing")).to_dict(),
        "examples": {f"{row},{column}": index for (row, column), index in examples.items()},
        "accuracy": [
            {"name": name, "hiding": float(right[probes.hides].mean()), "all": float(right.mean())}
            for name, each in [("In use", said), *rivals.items()]
            for right in [probes.right(each)]
        ],
        "change": before and vars(Change.between(probes, probes.answers(before, rule), said)),
        "edits": [
            {**vars(each), "change": vars(each.change), "now": float(fused[each.row, each.column])}
            for each in helpful_edits(probes, ours, rule, _MOST_EDITS)
        ],
        "text": f"{len(said)} frontiers in {HOMES} generated homes; {probes.hides.sum()} hide a wholly unseen object.",
    }
