"""A result as JSON, for recordings, the page, the command and the API."""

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
        "goalM": result.goal and result.seen.metres(result.goal),
        "path": [moved(cell, origin) for cell in result.path],
        "explanation": result.explanation,
    }


def summary(result: Result, offset: Cell) -> Json:
    """Cells are on the grid of the map that was given, which sits at `offset` in the result's. Metres are (x, y)."""

    def metres(cell: Cell) -> list[float]:
        return [round(value, 4) for value in result.seen.metres(cell)]

    return {
        "target": result.target,
        "position": moved(result.position, offset, -1),
        "goal": moved(result.goal, offset, -1),
        "explanation": result.explanation,
        "path": [moved(cell, offset, -1) for cell in result.path],
        "position_m": metres(result.position),
        "goal_m": result.goal and metres(result.goal),
        "path_m": [metres(cell) for cell in result.path],
        "frontiers": [
            {"position": moved(each.position, offset, -1), "predicted": each.predicted} for each in result.frontiers
        ],
        "offset": offset,
    }
