"""A matrix fitted to a user's own maps, so that a rule's predictions at their frontiers come true more often."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from dar_core.errors import InputError
from dar_core.evaluation.measures.predictions import Expect, Probes, View, frontier_view
from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.knowledge.prediction import Rule
from dar_core.maps.grid import Field, Mask
from dar_core.maps.semantic_map import SemanticMap

_WALKS, _MOST_WALKS_EACH = 120, 30  # in all, and through one map
_FEWEST_PLACES, _FOLDS = 30, 4
_PRIOR = 2.0  # how hard each entry is held to its first value, in places' worth of evidence
_SMALL = 1e-4


@dataclass(frozen=True)
class Fit:
    matrix: KnowledgeMatrix
    text: str  # how much it helped, on walks that it was not fitted to


def walks_through(homes: Sequence[SemanticMap], rule: Rule, expect: Expect) -> tuple[int, Iterator[View]]:
    """How many there will be, and each in turn. The same maps always give the same walks."""
    if not any(home.objects for home in homes):
        raise InputError("There is nothing to fit to: none of these maps has a labelled object.")
    each, rng = min(max(_WALKS // len(homes), 1), _MOST_WALKS_EACH), np.random.default_rng(0)
    asked = expect if rule.base_rate == "network" else None
    return each * len(homes), (frontier_view(rng, home, rule.zone_m, asked) for home in homes for _ in range(each))


def fit_matrix(views: Sequence[View], start: KnowledgeMatrix, rule: Rule) -> Fit:
    """Entries that the maps say nothing about stay as they are in `start`, and so do its words."""
    probes = Probes(views)
    if (count := int(probes.hides.sum())) < _FEWEST_PLACES:
        raise InputError(
            f"Walks through these maps met {count} frontiers that hide an object, and a fit needs {_FEWEST_PLACES}. "
            "Give whole homes whose objects are labelled."
        )
    homes = list(dict.fromkeys(view.home for view in views))
    groups = np.array([homes.index(view.home) for view in views]) if len(homes) > 1 else np.arange(len(views))
    folds, right = groups[probes.view_of] % _FOLDS, probes.right(probes.answers(start, rule))
    before = right[probes.hides].mean()
    for fold in np.unique(folds):
        without = _fitted(probes, folds != fold, start, rule)
        right = np.where(folds == fold, probes.right(probes.answers(without, rule)), right)
    source = f"Fitted to {len(homes)} map{'s' * (len(homes) > 1)}, from this one: {start.source}"
    return Fit(
        replace(_fitted(probes, folds >= 0, start, rule), source=source),
        f"Right at {right[probes.hides].mean():.1%} of {count} frontiers that hide an object, against {before:.1%} "
        f"before, on {'maps' if len(homes) > 1 else 'walks'} that were left out of the fit.",
    )


def _fitted(probes: Probes, among: Mask, start: KnowledgeMatrix, rule: Rule) -> KnowledgeMatrix:
    """Each hidden class should take as large a share of its place's scores as it can."""
    evidence, first, used = probes.evidence(rule.distance), start.fused(rule.zero_diagonal), among & probes.hides
    weights, near = evidence.weights(rule)[used], evidence.proximity(rule)[used]
    unmoved = evidence.scores(np.zeros_like(first), rule)[used] + _SMALL
    truth = probes.hidden[used] / probes.hidden[used].sum(axis=1, keepdims=True)

    def loss(flat: Field) -> tuple[float, Field]:
        fused = flat.reshape(first.shape)
        scores = unmoved + weights * (near @ fused.T)
        total, moved = scores.sum(axis=1, keepdims=True), fused - first
        slope = (weights * (1 / total - truth / scores)).T @ near + 2 * _PRIOR * moved
        return -(truth * np.log(scores / total)).sum() + _PRIOR * (moved**2).sum(), slope.ravel()

    held = np.eye(len(first), dtype=bool) & rule.zero_diagonal
    bounds = [(0, 0 if each else 1) for each in held.ravel()]
    fused = minimize(loss, first.ravel(), jac=True, bounds=bounds, method="L-BFGS-B").x.reshape(first.shape).round(2)
    kept = np.abs(fused - first) <= 0.005 + 1e-9
    semantic, spatial = (np.where(kept, scores, fused) for scores in (start.semantic, start.spatial))
    return replace(start, semantic=semantic, spatial=spatial, prompts={}, reasons={})
