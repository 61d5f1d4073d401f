"""Where a matrix goes wrong over many frontiers, and the edits that would help most."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dar_core.evaluation.measures.predictions import Answers, Probes
from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.knowledge.prediction import NOTHING, Rule, winners

_TRIED = (0.0, 0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class Change:
    """Of the places that hide an object, those that went from wrong to right, and those that went the other way."""

    fixed: list[int]
    broken: list[int]

    @classmethod
    def between(cls, probes: Probes, before: Answers, after: Answers) -> "Change":
        was, now = (probes.right(answers) & probes.hides for answers in (before, after))
        return cls(np.flatnonzero(now & ~was).tolist(), np.flatnonzero(was & ~now).tolist())

    @property
    def gain(self) -> int:
        return len(self.fixed) - len(self.broken)


@dataclass(frozen=True)
class Edit:
    row: int
    column: int
    score: float
    change: Change


def confusion(probes: Probes, answers: Answers) -> tuple[NDArray[np.intp], dict[tuple[int, int], int]]:
    """Counts by [really there, predicted], with "nothing" last, and a place for each.

    A wrong prediction counts against the nearest hidden class.
    """
    size, examples = probes.hidden.shape[1] + 1, dict[tuple[int, int], int]()
    counts, nearest = np.zeros((size, size), np.intp), (each for view in probes.views for each in view.hidden)
    for index, (said, right, there) in enumerate(zip(answers.tolist(), probes.right(answers), nearest)):
        cell = (said if right else there[0] if there else NOTHING) % size, said % size
        counts[cell] += 1
        examples.setdefault(cell, index)
    return counts, examples


def helpful_edits(probes: Probes, matrix: KnowledgeMatrix, rule: Rule, most: int) -> list[Edit]:
    """The single entries of M whose change would put most right, each tried alone, and one for each class at most."""
    evidence, fused = probes.evidence(rule.distance), matrix.fused(rule.zero_diagonal)
    scores, weights, near = evidence.scores(fused, rule), evidence.weights(rule), evidence.proximity(rule)
    before, edits = winners(scores, rule), []
    for row in range(len(fused)):
        tried, own = scores.copy(), []
        for column in (n for n in np.flatnonzero(near.any(axis=0)).tolist() if n != row or not rule.zero_diagonal):
            for score in _TRIED:
                tried[:, row] = scores[:, row] + weights[:, row] * near[:, column] * (score - fused[row, column])
                own.append(Edit(row, column, score, Change.between(probes, before, winners(tried, rule))))
        edits += sorted(own, key=lambda edit: (-edit.change.gain, abs(edit.score - fused[row, edit.column])))[:1]
    return sorted((edit for edit in edits if edit.change.gain > 0), key=lambda edit: -edit.change.gain)[:most]
