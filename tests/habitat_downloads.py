"""Our homes dressed as HM3D, MP3D and Gibson scenes, in the folders that Habitat's downloader and docs make."""

import gzip
import json

import numpy as np
import shapely
import trimesh
from PIL import Image

from dar_core.worlds.habitat.export import _episodes, _inset, _unlit
from dar_core.worlds.meshes import mesh_of
from dar_core.worlds.parts import CEILING_M, Part
from dar_core.worlds.solids import Solids

Z_UP = trimesh.transformations.rotation_matrix(np.pi / 2, [1, 0, 0])  # as scans are stored
GOAL_NAMES = {"couch": "sofa", "potted plant": "plant", "tv": "tv_monitor"}
HM3D_CONFIG = "hm3d_annotated_basis.scene_dataset_config.json"


def write(path, fields):
    path.parent.mkdir(parents=True, exist_ok=True)
    data = json.dumps(fields).encode()
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def hm3d(data, home, starts, version, name="home"):
    """Returns the split's file. Like the downloader, it points `scene_datasets/hm3d` at this release."""
    root, parts = data / "versioned_data" / f"hm3d-0.{version}" / "hm3d", _parts(home)
    folder = root / "val" / f"00800-{name}"
    _visible(parts, folder / f"{name}.basis.glb")
    colours = [(10 + number, 200, 255 - number) for number in range(len(parts))]
    texture = Image.fromarray(np.array([colours], np.uint8).repeat(8, axis=0).repeat(8, axis=1))
    mesh, ids = _numbered(parts)
    uv = np.column_stack([(ids + 0.5) / len(parts), np.full(len(ids), 0.5)])
    mesh.visual = trimesh.visual.TextureVisuals(uv, trimesh.visual.material.PBRMaterial(baseColorTexture=texture))
    mesh.visual.vertex_attributes["color"] = trimesh.visual.to_rgba(np.array(colours, np.uint8)[ids])
    mesh.apply_transform(Z_UP).export(folder / f"{name}.semantic.glb")
    free_text = {"bed": "bedframe", "chair": "rocking chair", "potted plant": "flowers"}
    lines = [
        f'{number},{bytes(colour).hex().upper()},"{free_text.get(category, category)}",0'
        for number, (colour, (category, _)) in enumerate(zip(colours, parts), 1)
    ]
    (folder / f"{name}.semantic.txt").write_text("\n".join(["HM3D Semantic Annotations", *lines, ""]))
    _config(root / HM3D_CONFIG, "val/*/*.basis.glb", ".semantic.txt", ".semantic.glb", has_semantic_textures=True)
    write(root / "val" / "hm3d_val_basis.scene_dataset_config.json", {"stages": {"paths": {".glb": ["*/*.basis.glb"]}}})
    (link := data / "scene_datasets" / "hm3d").parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(root, target_is_directory=True)
    top = "hm3d" if version == 1 else "hm3d_v0.2"
    scene, config = f"{top}/val/{folder.name}/{name}.basis.glb", f"./data/scene_datasets/{top}/{HM3D_CONFIG}"
    return _split(data / f"datasets/objectnav/hm3d/v{version}", name, _with_goals(starts, scene, config))


def mp3d(data, home, starts, name="home"):
    folder, parts = data / "scene_datasets" / "mp3d" / name, _parts(home)
    _visible(parts, folder / f"{name}.glb")
    _semantic_ply(parts, folder / f"{name}_semantic.ply")
    lines = ["ASCII 1.1"]
    for number, (category, mesh) in enumerate(parts):
        word, box = GOAL_NAMES.get(category, category).replace(" ", "_"), mesh.copy().apply_transform(Z_UP).bounds
        centre, half = (" ".join(map(str, each)) for each in (box.mean(axis=0), np.ptp(box, axis=0) / 2))
        lines += [f"C {number} {number} {word} {number} {word} 0 0 0 0 0"]
        lines += [f"O {number} -1 {number} {centre} 1 0 0 0 1 0 {half} 0 0 0 0 0 0 0 0"]
    (folder / f"{name}.house").write_text("\n".join([*lines, ""]))
    _config(folder.parent / "mp3d.scene_dataset_config.json", "*/*.glb", ".house", "_semantic.ply", **_PLY_FRAME)
    return _split(data / "datasets/objectnav/mp3d/v1", name, _with_goals(starts, f"mp3d/{name}/{name}.glb", None))


def gibson_scene(data, parts, name):
    folder = data / "scene_datasets" / "gibson_semantic"
    _visible(parts, folder / f"{name}.glb")
    _semantic_ply(parts, folder / f"{name}_semantic.ply")
    boxes = [(category, mesh.copy().apply_transform(Z_UP).bounds) for category, mesh in parts]
    objects = [
        {"id": number, "class_": category, "location": box.mean(axis=0).tolist(), "size": np.ptp(box, axis=0).tolist()}
        for number, (category, box) in enumerate(boxes)
        if category != "wall"
    ]
    write(folder / f"{name}.scn", {"objects": objects})
    _config(folder / "gibson_semantic.scene_dataset_config.json", "*.glb", ".scn", "_semantic.ply", **_PLY_FRAME)


def gibson(data, home, starts, name="Home"):
    gibson_scene(data, _parts(home), name)
    episodes = [
        {key: each[key] for key in ("episode_id", "scene_id", "start_position", "object_category")}
        | {"start_rotation": np.roll(each["start_rotation"], 1).tolist(), "floor_id": 0}
        for each in _episodes(starts, f"gibson_semantic/{name}.glb", "")["episodes"]
    ]
    split = _split(data / "datasets/objectnav/gibson/v1.1", f"{name}_episodes", {"episodes": episodes})
    stub = {"scene_id": f"gibson_semantic//{name}.glb", "goals": [{"position": [0, 0, 0], "radius": 0.2}]}
    write(split.parent / "content" / f"{name}.glb.json.gz", {"episodes": [stub]})
    return split


_PLY_FRAME = {"semantic_up": [0, 1, 0], "semantic_front": [0, 0, -1]}


def _parts(home):
    """(category, mesh) for each object, after the walls, floor and ceiling."""
    solids = Solids.of(home)
    interior, floor = solids.interior, shapely.box(0, 0, *solids.interior.extent_m)
    slabs = [Part(floor, level, level + 0.1, (200, 180, 150)) for level in (-0.1, CEILING_M)]
    pieces = [("wall", [interior.walls])]
    pieces += [(home.vocabulary.classes[each.label], each.parts) for each in solids.objects]
    inset = [(category, [_inset(part, 2e-4) for part in parts]) for category, parts in pieces]
    return [(category, mesh_of(parts)) for category, parts in [("wall", slabs), *inset]]


def _numbered(parts):
    """One mesh, and the number of the part that each vertex belongs to."""
    meshes = [mesh for _, mesh in parts]
    return trimesh.util.concatenate(meshes), np.repeat(np.arange(len(parts)), [len(each.vertices) for each in meshes])


def _visible(parts, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    _numbered(parts)[0].apply_transform(Z_UP).export(path, tree_postprocessor=_unlit)


def _semantic_ply(parts, path):
    mesh, ids = _numbered(parts)
    mesh.face_attributes["object_id"] = ids[::3].astype(np.int32)
    mesh.apply_transform(Z_UP).export(path)


def _config(path, scenes, listing, mesh, **more):
    own = "%%CONFIG_NAME_AS_ASSET_FILENAME%%"
    attributes = {"shader_type": "flat", "up": [0, 0, 1], "front": [0, 1, 0], **more}
    attributes |= {"semantic_descriptor_filename": own + listing, "semantic_asset": own + mesh}
    write(path, {"stages": {"paths": {".glb": [scenes]}, "default_attributes": attributes}})


def _with_goals(starts, scene, config):
    fields = _episodes(starts, scene, config)
    goals, fields["goals_by_category"] = fields["goals_by_category"], {}
    for each in fields["episodes"]:
        ours = each["object_category"]
        each["object_category"] = theirs = GOAL_NAMES.get(ours, ours)
        fields["goals_by_category"][f"{scene.rpartition('/')[2]}_{theirs}"] = goals[f"{scene}_{ours}"]
        if not config:
            del each["scene_dataset_config"]
    return fields


def _split(folder, part, fields):
    write(folder / "val" / "content" / f"{part}.json.gz", fields)
    return write(folder / "val" / "val.json.gz", {"episodes": []})
