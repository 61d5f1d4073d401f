"""Parts as triangles, with their light baked into their colours.

A mesh's x runs along the map's columns, its z along the rows, and its y up, in metres.
"""

from collections.abc import Callable, Sequence

import numpy as np
import shapely
import trimesh

from dar_core.maps.grid import Field
from dar_core.worlds.parts import TOP_LIGHT, UNDERSIDE_LIGHT, Part, daylight, edges_of, outward, polygons_of

_FOOT_LIGHT = 0.9
_QUAD = np.array([0, 1, 2, 0, 2, 3])


def mesh_of(parts: Sequence[Part], light: Callable[[Field, Field], Field] | None = None) -> trimesh.Trimesh:
    """Every triangle has three vertices of its own. `light` gives each upright face's from its edge's two ends."""
    outlines = [part.outline for part in parts]
    heights, colours = np.array([(each.low_m, each.high_m) for each in parts]), np.array([p.colour for p in parts])
    starts, ends, face_part = edges_of(outlines)
    faces = _raised(np.stack([starts, ends, ends, starts], axis=1), heights[face_part][:, [0, 0, 1, 1]])[:, _QUAD]
    lit = light(starts, ends) if light else daylight(outward(starts, ends))
    face_light = np.outer(lit, [_FOOT_LIGHT, _FOOT_LIGHT, 1, 1])[:, _QUAD]

    polygons, owners = polygons_of(outlines)
    triangles, polygon = shapely.get_parts(shapely.constrained_delaunay_triangles(polygons), return_index=True)
    corners = shapely.get_coordinates(shapely.orient_polygons(triangles)).reshape(-1, 4, 2)[:, :3]
    lid_part = owners[polygon].repeat(3)
    tops = _raised(corners.reshape(-1, 2), heights[lid_part, 1])
    undersides = _raised(corners[:, ::-1].reshape(-1, 2), heights[lid_part, 0])

    vertices = np.concatenate([faces.reshape(-1, 3), tops, undersides])
    part = np.concatenate([face_part.repeat(len(_QUAD)), lid_part, lid_part])
    shade = np.append(face_light, np.repeat([TOP_LIGHT, UNDERSIDE_LIGHT], len(lid_part)))
    shade[np.array([each.glows for each in parts])[part]] = 1
    shown = (colours[part] * shade[:, None]).clip(max=255).astype(np.uint8)
    return trimesh.Trimesh(vertices, np.arange(len(vertices)).reshape(-1, 3), vertex_colors=shown, process=False)


def _raised(points: Field, heights: Field) -> Field:
    return np.stack([points[..., 1], heights, points[..., 0]], axis=-1)
