"""The user's own meshes, standing in for our simple shapes in an exported scene."""

import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from dar_core.errors import InputError
from dar_core.maps.grid import Field
from dar_core.maps.vocabulary import Vocabulary, spelling
from dar_core.worlds.shaping import Shape3D

SUFFIXES = (".glb", ".gltf", ".obj", ".ply")
_SUN = np.array([0.45, 0.75, 0.5]) / math.hypot(0.45, 0.75, 0.5)
_HEIGHT_RANGE = (0.85, 1.2)  # a model keeps its proportions while it is within these shares of our shape's height
_VARIETY = 0.25  # a model may be chosen that has to be stretched this much more than the best
_TEXTURE_PIXELS = 512
_CREASE = 0.85  # the cosine past which a corner is lit as its own triangle is, and not as its neighbours are
_WHITE = np.full(4, 255)


@dataclass(frozen=True)
class _Surface:
    """Triangles of one material. Each has its own three corners, so that creases can stay sharp."""

    corners: Field  # in a unit box that stands on the origin
    colours: Field
    uv: Field
    material: PBRMaterial


@dataclass(frozen=True)
class _Model:
    surfaces: list[_Surface]
    size: Field  # its own width, height and depth


class Models:
    """A folder with a file such as `bed.glb`, or a folder such as `bed/`, for each class or thing that it furnishes.

    A model's y is up and its front looks along +z, as in glTF. Its units do not matter.
    """

    def __init__(self, folder: Path) -> None:
        files: dict[str, list[Path]] = defaultdict(list)
        spelt: dict[str, str] = {}
        for path in sorted(folder.rglob("*")):
            first, *rest = path.relative_to(folder).parts
            if path.suffix.lower() in SUFFIXES and not any(part.startswith((".", "__")) for part in (first, *rest)):
                name = first if rest else path.stem
                files[spelt.setdefault(spelling(name), name)].append(path)
        if not files:
            raise InputError(f"{folder} has no models. Their names end in one of {', '.join(SUFFIXES)}.")
        self._files, self._names = files, Vocabulary.of(*files)
        self._loaded: dict[str, list[_Model]] = {}
        self.files = sorted(path for path in folder.rglob("*") if path.is_file())

    @property
    def unused(self) -> list[str]:
        """The names that nothing so far has been furnished by."""
        return [name for name in self._files if name not in self._loaded]

    def furnish(self, name: str, shape: Shape3D, height_m: float) -> list[trimesh.Trimesh]:
        """One of the name's models, in the shape's box; or nothing, if it has none. An L-shaped couch takes two."""
        if (label := self._names.find(name)) is None:
            return []
        if (name := self._names.classes[label]) not in self._loaded:
            self._loaded[name] = [_load(path) for path in self._files[name]]
        box, cell_m, meshes = shape.box, shape.cell_m, []
        places = [((0.0, 0.0), box.width, box.depth, box.facing)]
        if box.notch:
            (x, y), side = box.notch, box.notch_side
            back, wing = y + box.depth / 2, side * x + box.width / 2
            places = [
                ((0, y - back / 2), box.width - 0.2, back, box.facing),
                ((x - side * wing / 2, 0), box.depth - 0.1, wing - 0.1, box.facing + side * math.pi / 2),
            ]
        model = self._choose(self._loaded[name], np.array([places[0][1] * cell_m, height_m, places[0][2] * cell_m]))
        natural_m = model.size[1] * places[0][1] * cell_m / model.size[0]
        height_m = float(np.clip(natural_m, *np.multiply(_HEIGHT_RANGE, height_m)))
        for middle, width, depth, facing in places:
            down, across = box.to_map(middle) * cell_m
            placing = trimesh.transformations.compose_matrix(
                [width * cell_m, height_m, depth * cell_m], None, [0, facing, 0], [across, shape.base_m, down]
            )
            meshes += [_lit(surface, placing) for surface in model.surfaces]
        return meshes

    @staticmethod
    def _choose(models: list[_Model], size_m: Field) -> _Model:
        """One that needs little stretching. Objects of one size get the same, so a table's chairs match."""
        stretch = np.array([np.ptp(np.log(size_m / model.size)) for model in models])
        fitting = np.flatnonzero(stretch <= stretch.min() + _VARIETY)
        return models[np.random.default_rng((size_m * 100).round().astype(int)).choice(fitting)]


def _load(path: Path) -> _Model:
    try:
        meshes = [each for each in trimesh.load_scene(path).dump() if isinstance(each, trimesh.Trimesh) and each.area]
    except Exception as error:  # each format's reader has its own ways to fail
        raise InputError(f"Cannot load the model {path}: it is damaged, or a file that it names is missing.") from error
    corners = np.concatenate([mesh.bounds for mesh in meshes] or [np.zeros((1, 3))])
    if not (size := np.ptp(corners, axis=0)).min() > 0:
        raise InputError(f"Cannot load the model {path}: it has no faces, or is flat.")
    for mesh in meshes:
        mesh.vertices = (mesh.vertices - corners.min(axis=0)) / size - (0.5, 0, 0.5)
    return _Model([_surface(mesh) for mesh in meshes], size)


def _surface(mesh: Any) -> _Surface:
    visual, uv, texture = mesh.visual, np.zeros((len(mesh.vertices), 2)), None
    if isinstance(visual, TextureVisuals):
        material = visual.material if isinstance(visual.material, PBRMaterial) else visual.material.to_pbr()
        tint = _WHITE if material.baseColorFactor is None else material.baseColorFactor
        if material.baseColorTexture is not None and visual.uv is not None and min(material.baseColorTexture.size) > 2:
            uv, texture = visual.uv, material.baseColorTexture.convert("RGB")
            texture.thumbnail((_TEXTURE_PIXELS, _TEXTURE_PIXELS))
            tint = tint if material is visual.material else _WHITE  # an OBJ's texture replaces its colour
        colours = np.tile(tint, (len(mesh.vertices), 1))
    else:
        colours = visual.vertex_colors
    corners = mesh.faces.ravel()
    return _Surface(mesh.vertices[corners], colours[corners, :3], uv[corners], PBRMaterial(baseColorTexture=texture))


def _lit(surface: _Surface, placing: Field) -> trimesh.Trimesh:
    """Placed, with light from above and from one side baked into its vertex colours."""
    corners = trimesh.transform_points(surface.corners, placing)
    loose = trimesh.Trimesh(corners, np.arange(len(corners)).reshape(-1, 3), process=False)
    point, own = trimesh.grouping.unique_rows(corners, digits=5)[1], loose.face_normals.repeat(3, axis=0)
    shared = np.zeros((point.max() + 1, 3))
    np.add.at(shared, point, own * np.nan_to_num(loose.face_angles).reshape(-1, 1))
    smooth = trimesh.unitize(shared)[point]
    normals = np.where((smooth * own).sum(axis=1, keepdims=True) > _CREASE, smooth, own)
    light = 0.6 + 0.14 * normals[:, 1] + 0.3 * np.abs(normals @ _SUN) + 0.08 * normals[:, 2] ** 2
    light *= 0.8 + 0.2 * np.minimum(2 * surface.corners[:, 1], 1)
    colours = (surface.colours * light[:, None]).clip(max=255).astype(np.uint8)
    kept, index = trimesh.grouping.unique_rows(np.hstack([corners, surface.uv, colours]), digits=4)
    visual = TextureVisuals(surface.uv[kept], surface.material)
    visual.vertex_attributes["color"] = trimesh.visual.to_rgba(colours[kept])
    return trimesh.Trimesh(corners[kept], index.reshape(-1, 3), visual=visual, process=False)
