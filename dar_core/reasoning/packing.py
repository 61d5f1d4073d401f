"""A result as JSON, for recordings, the page, the command and the API. Its cells are global."""

from dataclasses import asdict

from dar_core.maps.grid import Cell
from dar_core.maps.objects import FittedObject
from dar_core.maps.packing import Json, pack
from dar_core.reasoning.changes import Changes
from dar_core.reasoning.disagreement import disagreement
from dar_core.reasoning.result import Result

_MOST_TAGS = 8  # among more changes than this, only what a bias asked for is named on the map


def pack_result(result: Result) -> Json:
    seen, scores = result.seen, {each.position: {"score": each.score, "parts": each.parts} for each in result.scores}
    return {
        "target": seen.vocabulary.find(result.target) or (result.sought and result.sought.leading),
        "name": result.target,
        "samples": [pack(sample, seen.origin) for sample in result.imagined],
        "glow": pack(result.relative_belief, seen.origin),
        "peak": result.peak_belief,
        "disagreement": pack(disagreement(result.imagined), seen.origin) if len(result.completed) > 1 else None,
        "zone": result.zone_m / seen.cell_m,
        "frontiers": [
            {
                "position": seen.to_global(each.position),
                "cells": seen.to_global(each.cells).tolist(),
                "predicted": each.predicted,
                "confidence": each.confidence,
                **scores.get(each.position, {}),
            }
            for each in result.frontiers
        ],
        "goalM": result.goal_m,
        **_goal_and_path(result),
    }


def pack_changes(changes: Changes, result: Result) -> Json:
    """What changed on the way to `result`. What the biases ask for is named first."""
    seen, settings = changes.seen, result.settings
    wanted = [*(result.sought.pull if result.sought else ())]
    wanted += [
        seen.vocabulary.label(each.predicted) for each in result.frontiers if each.predicted and settings.local_bias
    ]

    def name(label: int) -> str | None:
        is_minor = len(changes.objects) > _MOST_TAGS or seen.vocabulary.thing(label).is_small
        return None if is_minor and label not in wanted else seen.vocabulary.classes[label]

    def corners(found: FittedObject | None) -> list[list[float]] | None:
        return None if found is None else (found.outline + seen.origin).round(1).tolist()

    marks = [
        {
            "kind": each.kind,
            "name": name(each.object.label),
            "from": corners(each.before),
            "to": corners(each.after),
        }
        for each in changes.ranked(wanted)
    ]
    return {"marks": marks, "text": changes.sentence(wanted)}


def summary(result: Result) -> Json:
    """Cells are on the grid of the map that was given, before any padding. Metres are (x, y)."""
    seen = result.seen

    def metres(cell: Cell) -> list[float]:
        return [round(value, 4) for value in seen.metres(cell)]

    return {
        "target": result.target,
        **_goal_and_path(result),
        "position_m": metres(result.position),
        "goal_m": result.goal and metres(result.goal),
        "path_m": [metres(cell) for cell in result.path],
        "places_m": [metres(each.cell) for each in result.places],
        "route_m": [metres(cell) for cell in result.route],
        "frontiers": [
            {"position": seen.to_global(each.position), "predicted": each.predicted} for each in result.frontiers
        ],
        "offset": seen.to_local((0, 0)),
    }


def _goal_and_path(result: Result) -> Json:
    to_global = result.seen.to_global
    return {
        "position": to_global(result.position),
        "goal": result.goal and to_global(result.goal),
        "explanation": result.explanation,
        "notes": result.notes,
        "path": [to_global(cell) for cell in result.path],
        "places": [asdict(each) | {"cell": to_global(each.cell)} for each in result.places],
        "route": [to_global(cell) for cell in result.route],
    }
