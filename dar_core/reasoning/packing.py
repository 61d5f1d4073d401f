"""A result as JSON, for recordings and for the page."""

from dar_core.maps.grid import Cell
from dar_core.maps.packing import Json, moved, pack
from dar_core.reasoning.result import Result


def pack_result(result: Result, origin: Cell) -> Json:
    """`origin` is where the first cell of the result's grid lies."""
    return {
        "target": result.seen.vocabulary.label(result.target),
        "samples": [pack(sample, origin) for sample in result.completed],
        "glow": pack(result.relative_belief, origin),
        "zone": result.zone_m / result.seen.cell_m,
        "frontiers": [
            {
                "position": moved(each.position, origin),
                "cells": (each.cells + origin).tolist(),
                "predicted": each.predicted,
            }
            for each in result.frontiers
        ],
        "position": moved(result.position, origin),
        "goal": moved(result.goal, origin),
        "path": [moved(cell, origin) for cell in result.path],
        "explanation": result.explanation,
    }
