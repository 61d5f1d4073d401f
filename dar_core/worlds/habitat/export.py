"""One of our homes as a Habitat scene with episodes.

Habitat's x runs along the map's columns, its z along the rows, and its y up.
"""

import gzip
import json
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely
import trimesh
from PIL import Image

from dar_core.maps.grid import cells_of
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import WALL
from dar_core.worlds.goal_geometry import Start
from dar_core.worlds.habitat.episodes import HOME_KEY
from dar_core.worlds.habitat.models import Models
from dar_core.worlds.interior import CEILING_COLOUR, Interior
from dar_core.worlds.meshes import mesh_of
from dar_core.worlds.parts import CEILING_M, Part
from dar_core.worlds.solids import Solids

_SLAB_M = 0.1
_MESH_M = 0.1  # the navigation mesh lies this far above the floor, and view points must lie on it
# A face that lay exactly on a cell's edge would fill the next voxel too, and narrow each doorway in the mesh.
_INSET_M = 2e-4
_PRECEDENCE_M = 3e-3  # an object's earlier parts are up to this much smaller, or faces in one plane would flicker
_FLOOR_PIXELS, _FINEST_PIXEL_M = 1536, 0.007


def export_home(
    home: SemanticMap, starts: Sequence[Start], folder: Path, name: str, models: Models | None = None
) -> Path:
    """Write the scene into `folder`, and return its episode file. Each object's semantic id is its label."""
    folder.mkdir(parents=True, exist_ok=True)
    solids = Solids.of(home)
    interior = solids.interior

    def write(file: str, fields: dict[str, Any]) -> None:
        (folder / file).write_text(json.dumps(fields, indent=1), encoding="utf-8")

    def asset(stem: str, kind: str, meshes: list[trimesh.Trimesh], **fields: Any) -> None:
        trimesh.Scene(meshes).export(folder / f"{stem}.glb", tree_postprocessor=_unlit)
        common = {
            "render_asset": f"{stem}.glb",
            "up": [0, 1, 0],
            "front": [0, 0, -1],
            "shader_type": "flat",
            "force_flat_shading": True,
        }
        write(f"{stem}.{kind}_config.json", common | fields)

    # Trim is no obstacle, so it goes into objects of its own, which the navigation mesh leaves out.
    parts: dict[tuple[str, int], list[Part]] = defaultdict(list)
    meshes: dict[tuple[str, int], list[trimesh.Trimesh]] = defaultdict(list)
    for solid in solids.objects:
        if models and (own := models.furnish(solid.name, solid.shape, solid.height_m)):
            meshes["object", solid.label] += own
            continue
        for rank, part in enumerate(solid.dressed):
            inset_m = _INSET_M + _PRECEDENCE_M * (1 - (rank + 1) / len(solid.dressed))
            key = "trim" if part.trim else "object", WALL if part.tucked else solid.label
            parts[key].append(part if part.trim else _inset(part, inset_m))
    for key, own_parts in parts.items():
        meshes[key].append(mesh_of(own_parts))
    meshes["trim", WALL].append(mesh_of(interior.trim, interior.wall_light))
    shell = mesh_of([_inset(part, _INSET_M) for part in (interior.walls, *interior.lintels)], interior.wall_light)
    ceiling = Part(shapely.box(0, 0, *interior.extent_m), CEILING_M - 0.01, CEILING_M + _SLAB_M, CEILING_COLOUR)
    asset(f"{name}-stage", "stage", [shell, mesh_of([replace(ceiling, glows=True)]), _floor(interior)])
    instances = []
    for (kind, label), own in sorted(meshes.items()):
        asset(stem := f"{name}-{kind}-{label}", "object", own, semantic_id=label, COM=[0, 0, 0])
        motion = "KINEMATIC" if kind == "trim" else "STATIC"
        instances.append({"template_name": stem, "motion_type": motion, "translation": [0, 0, 0]})
    scene, dataset = f"{name}.scene_instance.json", f"{name}.scene_dataset_config.json"
    stage = {"template_name": f"{name}-stage"}
    write(scene, {"stage_instance": stage, "object_instances": instances, "translation_origin": "asset_local"})
    write(dataset, {kind: {"paths": {".json": ["."]}} for kind in ("stages", "objects", "scene_instances")})
    home.save(folder / f"{name}.npz")
    episodes = folder / f"{name}.json.gz"
    episodes.write_bytes(
        gzip.compress(json.dumps({HOME_KEY: f"{name}.npz", **_episodes(starts, scene, dataset)}).encode(), mtime=0)
    )
    return episodes


def _episodes(starts: Sequence[Start], scene: str, dataset: str) -> dict[str, Any]:
    """In HM3D's dialect. The view points are the floor within reach of the target, about 10 cm apart."""
    goals, episodes = {}, []
    for number, (geometry, start, heading_deg) in enumerate(starts):
        cell_m, stride = geometry.home.cell_m, geometry.home.cells(0.1)
        if (key := f"{scene}_{geometry.target}") not in goals:
            spots = cells_of(geometry.goal[::stride, ::stride]) * stride
            views = [
                {"agent_state": {"position": _point(spot, cell_m), "rotation": [0, 0, 0, 1]}, "iou": 1}
                for spot in spots
            ]
            where = _point(cells_of(geometry.home.labels == geometry.label)[0], cell_m)
            goals[key] = [
                {
                    "position": where,
                    "object_id": geometry.label,
                    "object_category": geometry.target,
                    "view_points": views,
                }
            ]
        yaw = math.radians(heading_deg) + math.pi  # Habitat's agent looks along -z
        episodes.append(
            {
                "episode_id": str(number),
                "scene_id": scene,
                "scene_dataset_config": dataset,
                "start_position": _point(start, cell_m),
                "start_rotation": [0, math.sin(yaw / 2), 0, math.cos(yaw / 2)],
                "object_category": geometry.target,
                "goals": [],
            }
        )
    ids = {geometry.target: geometry.label for geometry, _, _ in starts}
    numbering = {"category_to_task_category_id": ids, "category_to_scene_annotation_category_id": ids}
    return {"episodes": episodes, "goals_by_category": goals, **numbering}


def _point(cell: Any, cell_m: float) -> list[float]:
    return [round(float(cell[1] + 0.5) * cell_m, 4), _MESH_M, round(float(cell[0] + 0.5) * cell_m, 4)]


def _inset(part: Part, metres: float) -> Part:
    return replace(part, outline=part.outline.buffer(-metres, join_style=2), high_m=part.high_m - metres)


def _floor(interior: Interior) -> trimesh.Trimesh:
    """A slab, with a picture of the whole floor on it."""
    (height, width), pixel_m = interior.extent_m, max(interior.extent_m.max() / _FLOOR_PIXELS, _FINEST_PIXEL_M)
    down, across = (np.arange(pixel_m / 2, side, pixel_m, dtype=np.float32) for side in (height, width))
    picture = Image.fromarray(interior.floor_colours(*np.meshgrid(down, across, indexing="ij"))[..., :3])
    picture.format = "JPEG"
    slab = trimesh.creation.box(bounds=[[0, -_SLAB_M, 0], [width, 0, height]])
    uv = slab.vertices[:, [0, 2]] / (width, -height) + (0, 1)
    slab.visual = trimesh.visual.TextureVisuals(uv, trimesh.visual.material.PBRMaterial(baseColorTexture=picture))
    return slab


def _unlit(gltf: dict[str, Any]) -> None:
    """Light is baked in. A mesh with no material gets a white one, or Habitat tints it with its own default."""
    materials = gltf.setdefault("materials", [])
    materials.append({"pbrMetallicRoughness": {"metallicFactor": 0}})
    for material in materials:
        material["extensions"] = {"KHR_materials_unlit": {}}
    gltf["extensionsUsed"] = ["KHR_materials_unlit"]
    for mesh in gltf["meshes"]:
        for primitive in mesh["primitives"]:
            primitive.setdefault("material", len(materials) - 1)
