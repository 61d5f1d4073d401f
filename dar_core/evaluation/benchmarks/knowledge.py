"""The knowledge benchmark: rules, matrices and baselines on the same frontiers and patches."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from dar_core.evaluation.measures.predictions import (
    Answers,
    Expect,
    Probes,
    class_recall,
    frontier_view,
    table_ii_view,
)
from dar_core.evaluation.measures.statistics import estimate, ratio
from dar_core.evaluation.measures.tables import table
from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.knowledge.prediction import NOTHING, PAPER, Rule
from dar_core.maps.grid import Field, Mask
from dar_core.maps.packing import Json
from dar_core.maps.semantic_map import SemanticMap

Matrices = dict[str, KnowledgeMatrix]


def report(
    homes: Mapping[str, SemanticMap], matrices: Matrices, rule: Rule, expect: Expect, views: int, seed: int
) -> tuple[str, Json]:
    """Markdown, and its rows. `rule` is varied with the first matrix.

    Intervals are over homes and views, because the places of one view are not independent.
    """
    rng, name_of = np.random.default_rng(seed), {home: name for name, home in homes.items()}
    walks = Probes([frontier_view(rng, home, rule.zone_m, expect) for home in homes.values() for _ in range(views)])
    masks = Probes([table_ii_view(rng, home) for home in homes.values() for _ in range(views)])
    at_frontiers = _at_frontiers(walks, matrices, rule, [name_of[view.home] for view in walks.views])
    in_patches = _in_patches(masks, matrices, [name_of[view.home] for view in masks.views])
    counts = (
        f"{len(homes)} homes; {len(walks.hides)} frontiers in {len(walks.views)} walks, of which "
        f"{walks.hides.sum()} hide an object; {len(masks.views)} masks."
    )
    header = ("Predictor", "Right where an object is hidden, %", "Times the commonest", "Right at every frontier, %")
    tables = table(header, at_frontiers), table(("Table II", "Hidden patches right, %", "Class recall, %"), in_patches)
    return "\n\n".join([counts, *tables]), {"frontiers": at_frontiers, "patches": in_patches}


def _at_frontiers(probes: Probes, matrices: Matrices, rule: Rule, homes: list[str]) -> list[tuple[str, ...]]:
    first, usual = next(iter(matrices.values())), probes.commonest
    variants = {
        "counted base rates": replace(rule, base_rate="counted"),
        "counted base rates, diagonal kept": replace(rule, base_rate="counted", zero_diagonal=False),
        "straight distance": replace(rule, distance="straight"),
        "walking distance": replace(rule, distance="walking"),
        "no discount": replace(rule, discount_seen=0),
        'never "nothing"': replace(rule, least_confidence=0),
    }
    answers: dict[str, Answers | int] = {
        f"Default rule, {name}": probes.answers(m, rule) for name, m in matrices.items()
    }
    answers |= {f"Default rule, but {name}": probes.answers(first, each) for name, each in variants.items()}
    answers |= {f"Paper's rule, {name}": probes.answers(each, PAPER) for name, each in matrices.items()}
    answers |= {
        "The network alone": probes.by_the_network(rule),
        f"Always the commonest ({first.classes[usual]})": usual,
    }
    answers['Always "nothing here"'] = NOTHING
    hiding, baseline = _by_view(probes, probes.hides), _by_view(probes, probes.right(usual))
    return [
        (
            name,
            ratio(hits := _by_view(probes, probes.right(said) & probes.hides), hiding, homes).text(1, 100),
            ratio(hits, baseline, homes).text(2),
            ratio(_by_view(probes, probes.right(said)), [len(v.places) for v in probes.views], homes).text(1, 100),
        )
        for name, said in answers.items()
    ]


def _in_patches(probes: Probes, matrices: Matrices, homes: list[str]) -> list[tuple[str, ...]]:
    def row(name: str, said: Answers | int, recalls: list[float]) -> tuple[str, ...]:
        right = ratio(_by_view(probes, probes.right(said) & probes.hides), _by_view(probes, probes.hides), homes)
        return name, right.text(1, 100), estimate(recalls, homes).text(1, 100) if recalls else "n/a"

    rules, usual = {"": PAPER, ", diagonal kept": replace(PAPER, zero_diagonal=False)}, probes.commonest
    rows = [
        row(name + how, probes.answers(matrix, rule), [class_recall(view, matrix, rule) for view in probes.views])
        for how, rule in rules.items()
        for name, matrix in matrices.items()
    ]
    return [
        *rows,
        row(f"Always the commonest ({probes.views[0].home.vocabulary.objects[usual]})", usual, []),
        row("No prediction", NOTHING, [class_recall(view, None) for view in probes.views]),
    ]


def _by_view(probes: Probes, places: Mask) -> Field:
    return np.bincount(probes.view_of, places, len(probes.views)).astype(float)
