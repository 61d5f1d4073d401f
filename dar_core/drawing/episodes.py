"""Panels of an episode: its trail, and what the agent knew and imagined along the way."""

from collections.abc import Collection, Sequence

import numpy as np

from dar_core.drawing.items import Heat, Home, Item, Line, Panel, Pin, placed
from dar_core.drawing.panels import DEFAULT_LAYERS, middles, path_line, rings
from dar_core.maps.grid import local_box
from dar_core.maps.packing import Json, origin_of, unpack, unpack_home
from dar_core.maps.semantic_map import SemanticMap, reframe
from dar_core.maps.vocabulary import UNKNOWN
from dar_core.navigation.episode import Outcome
from dar_core.navigation.mapper import CELL_M
from dar_core.navigation.recording import Lane, Recording

Points = Sequence[tuple[float, float]]


def outcome_panel(outcome: Outcome, title: str = "", layers: Collection[str] = DEFAULT_LAYERS) -> Panel:
    home: SemanticMap = vars(outcome)["drawn_on"]
    walk = _walk(middles(outcome.trail), middles(outcome.shortest_way), layers)
    return Panel(title, home.cell_m, [Home(home.labels, "seen", placed(home.origin)), *walk])


def recording_panels(recording: Recording, layers: Collection[str] = DEFAULT_LAYERS, moments: int = 1) -> list[Panel]:
    """For each policy, its end; and before that, if there are more `moments`, some of its decisions."""
    truth = unpack_home(recording.home) if recording.home else None
    panels = []
    for lane in recording.lanes:
        decided = [at for at, shot in enumerate(lane.shots) if shot["thought"]]
        pool = decided if len(decided) >= moments - 1 else range(min(decided, default=0), len(lane.shots))
        for share in np.arange(moments - 1) / (moments - 1 or 1):
            shots = lane.shots[: pool[int(share * len(pool))] + 1]
            panels.append(Panel(f"{lane.policy}: step {shots[-1]['step']}", CELL_M, _moment(shots, layers)))
        panels.append(_end(lane, truth, recording.target, layers))
    return panels


def _walk(trail: Points, shortest: Points, layers: Collection[str]) -> list[Item]:
    items: list[Item] = []
    if "shortest" in layers and shortest:
        items.append(Line("shortest way", shortest, "ink", 1.5, dashed=True))
    if "trail" in layers:
        items += [Line("trail", trail, "time", 3), Pin("trail", trail[0], "start")]
    return [*items, Pin("agent", trail[-1], "agent")] if "agent" in layers else items


def _trail(shots: list[Json]) -> Points:
    return [(shot["pose"][0], shot["pose"][1]) for shot in shots]


def _moment(shots: list[Json], layers: Collection[str]) -> list[Item]:
    now = shots[-1]
    seen, origin = unpack(now["map"]), origin_of(now["map"])
    items: list[Item] = [Home(seen, "seen", placed(origin))]
    if imagined := next((shot["thought"] for shot in reversed(shots) if "samples" in (shot["thought"] or {})), None):
        grids = now["map"], imagined["samples"][0]
        rows, cols = (
            slice(min(grid[start] for grid in grids), max(grid[start] + grid[size] for grid in grids))
            for start, size in (("top", "height"), ("left", "width"))
        )
        seen, sample = (reframe(unpack(grid), local_box((rows, cols), origin_of(grid)), UNKNOWN) for grid in grids)
        items = [Home(np.where(seen == UNKNOWN, sample, seen), "imagined", placed((rows.start, cols.start)), seen)]
        if "belief" in layers and not now["seesTarget"]:
            glow = imagined["glow"]
            items.append(Heat("belief", unpack(glow), placed(origin_of(glow)), imagined.get("peak")))
    if "path" in layers:
        items += path_line("path", now["path"])
    items += _walk(_trail(shots), [], layers)
    return items + [Pin("goal", at, "goal") for at in middles(now["goal"] or []) if "goal" in layers]


def _end(lane: Lane, truth: SemanticMap | None, target: str, layers: Collection[str]) -> Panel:
    last, end, scale = lane.shots[-1], lane.outcome, truth.cell_m / CELL_M if truth else 1
    items: list[Item] = [Home(unpack(last["map"]), "seen", placed(origin_of(last["map"])))]
    if truth and "truth" in layers:
        items.insert(0, Home(truth.labels, "truth", placed(truth.origin, scale)))
    if truth and "target" in layers:
        items += rings(truth, target, scale, is_truth=True)
    items += _walk(_trail(lane.shots), middles((end or {}).get("shortest_way", []), scale=scale), layers)
    score = "stopped" if not end else f"SPL {end['spl']:.2f}" if end["success"] else "failed"
    return Panel(f"{lane.policy}: {last['walked']:.1f} m, {score}", CELL_M, items)
