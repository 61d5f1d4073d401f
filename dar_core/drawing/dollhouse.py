"""An imagined home in three dimensions, with its walls cut low: what was seen is solid, and the rest is faint."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go
import shapely

from dar_core.drawing.walls import thin_walls
from dar_core.errors import InputError
from dar_core.homes.belongings import COUNTER_M
from dar_core.maps.canvas import wall_angle
from dar_core.maps.grid import grow
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR, OUTSIDE, WALL
from dar_core.worlds.meshes import mesh_of
from dar_core.worlds.parts import Part, outline_of, rgb
from dar_core.worlds.shapes import BIRCH
from dar_core.worlds.solids import Solids

_WALL_M, _SLAB_M = 1.0, 0.06
_FLOORS, _WALLS = (rgb("#d9b98f"), rgb("#c9c3ea")), (rgb("#efe9de"), rgb("#9d94dc"))  # seen, and imagined
_CUT = rgb("#565c6b")  # the top of a seen wall
_OPACITY = {"floor": 0.55, "wall": 0.25}  # of what is imagined
_OBJECT_OPACITY = 0.5
_SPECK = 0.12  # an imagined object with less than this share of its class's usual area is left out
_ASSUMED_M = 0.1  # an object is solid this far past its seen cells


def dollhouse(seen: SemanticMap, completed: SemanticMap) -> go.Figure:
    """`completed` is a sample of a result, such as `result.sample(0)`. Drag the figure to turn it."""
    home = completed.as_whole()
    if not (inside := (home.labels != OUTSIDE) & (home.labels != WALL)).any():
        raise InputError("There is no floor to show in 3-D.")
    known, cell_m, solids = seen.aligned_with(home).known, home.cell_m, Solids.of(home)
    pieces: dict[tuple[str, bool], list[Part]] = defaultdict(list)
    walls = (home.labels == WALL) & (known | grow(inside, home.cells(0.15)))
    blocks = walls & known & ~thin_walls(walls & known, ~known | (home.labels == OUTSIDE), cell_m, wall_angle(home))
    for imagined, cells in ((False, known), (True, ~known)):
        floor, wall = (outline_of(mask & cells, cell_m).simplify(0.72 * cell_m) for mask in (inside, walls & ~blocks))
        pieces["floor", imagined].append(Part(floor, -_SLAB_M, 0, _FLOORS[imagined]))
        pieces["wall", imagined].append(Part(wall, -_SLAB_M, _WALL_M, _WALLS[imagined]))
    pieces["wall", False] += [replace(pieces["wall", False][0], low_m=_WALL_M, high_m=_WALL_M + 0.02, colour=_CUT)]
    pieces["plain furniture", False].append(Part(outline_of(blocks, cell_m), -_SLAB_M, COUNTER_M, rgb(BIRCH)))
    sure = outline_of(grow(known & inside & (home.labels != FLOOR), home.cells(_ASSUMED_M)), cell_m)
    for solid in solids.objects:
        name, spots = home.vocabulary.classes[solid.label], solid.box.cells
        if solid.label == WALL:
            continue
        if not known[tuple(spots.T)].any():
            if home.area_m2(len(spots)) >= _SPECK * home.vocabulary.thing(solid.label).area_m2:
                pieces[name, True] += solid.parts
            continue
        own = shapely.intersection(sure, solid.shape.footprint.buffer(cell_m))
        pieces[name, False] += [replace(part, outline=part.outline & own) for part in solid.dressed]
        pieces[name, True] += [replace(part, outline=part.outline - own) for part in solid.parts]
    ordered = sorted(pieces.items(), key=lambda item: (item[0][1], item[0][0] != "floor", item[0][0] == "wall"))
    traces = [
        _trace(name, imagined, parts) for (name, imagined), parts in ordered if any(p.outline.area for p in parts)
    ]
    spans = np.array([np.ptp(np.concatenate([trace[axis] for trace in traces])) for axis in "xyz"])
    scene = {
        **{f"{axis}axis": {"visible": False, "showspikes": False} for axis in "xyz"},
        "aspectmode": "manual",
        "aspectratio": dict(zip("xyz", (1.65 * spans / np.hypot(*spans[:2])).tolist())),
        "camera": {"eye": {"x": 0.45, "y": -1.15, "z": 1.3}, "center": {"x": 0, "y": 0, "z": -0.2}},
        "dragmode": "turntable",
    }
    layout = {"scene": scene, "margin": dict.fromkeys("lrtb", 0), "paper_bgcolor": "rgba(0,0,0,0)"}
    return go.Figure(traces, layout | {"template": "none", "uirevision": "kept"})


def _trace(name: str, imagined: bool, parts: Sequence[Part]) -> go.Mesh3d:
    """Its x runs right and its y up the map, so that from above it lies as the map does."""
    mesh: Any = mesh_of(parts)
    upward = mesh.faces[mesh.face_normals[:, 1] > -0.5]  # no underside shows from above
    rows = np.hstack([mesh.vertices, mesh.visual.vertex_colors[:, :3]])[upward.ravel()]
    points, index = np.unique(rows.astype(np.float32), axis=0, return_inverse=True)
    (across, up, down), (i, j, k) = points[:, :3].T, index.reshape(-1, 3).T
    return go.Mesh3d(
        **{"x": across, "y": -down, "z": up, "i": i, "j": j, "k": k},
        vertexcolor=[f"#{bytes(colour).hex()}" for colour in points[:, 3:].astype(np.uint8)],
        opacity=_OPACITY.get(name, _OBJECT_OPACITY) if imagined else 1,
        lighting={"ambient": 1, "diffuse": 0, "specular": 0, "fresnel": 0},
        name=f"{escape(name, quote=False)}, {'imagined' if imagined else 'seen'}",
        hovertemplate="%{fullData.name}<extra></extra>",
        hoverlabel={"bgcolor": "#343a46"},
    )
