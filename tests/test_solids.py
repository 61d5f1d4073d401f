import math
from dataclasses import replace

import numpy as np
import pytest
import shapely
import trimesh
from PIL import Image

from dar_core import InputError, SemanticMap
from dar_core.drawing.dollhouse import dollhouse
from dar_core.homes.generator import generate_home
from dar_core.homes.roughening import roughen
from dar_core.maps.grid import cells_of, grow, shrink
from dar_core.maps.vocabulary import FLOOR, GIBSON, MP3D, WALL
from dar_core.worlds.camera import Camera
from dar_core.worlds.habitat.models import Models
from dar_core.worlds.meshes import mesh_of
from dar_core.worlds.renderer import Renderer
from dar_core.worlds.solids import Solids
from dar_core.worlds.world import Pose

BED = GIBSON.label("bed")


@pytest.fixture(scope="module", params=["generated", "mp3d", "scanned"])
def solids(request):
    rng = np.random.default_rng(2)
    home = generate_home(rng, 70, MP3D if request.param == "mp3d" else GIBSON)
    return Solids.of(roughen(rng, home) if request.param == "scanned" else home)


def bedroom(quarters=0):
    """A bed with its head to the first rows, before the room is turned."""
    labels = np.full((84, 84), WALL, np.uint8)
    labels[2:-2, 2:-2] = FLOOR
    labels[2:42, 26:56] = BED
    return SemanticMap(np.rot90(labels, quarters))


def test_the_body_meets_nothing_unseen_and_sees_nothing_that_it_cannot_meet(solids):
    home = solids.home
    in_the_way = [
        part.outline
        for each in solids.objects
        for part in each.parts
        if part.high_m > 0.12 and part.low_m < 1 and each.name not in ("towel", "mirror")
    ]
    covered = shapely.contains_xy(shapely.union_all(in_the_way), *(np.indices(home.shape) + 0.5) * home.cell_m)
    furniture = (home.labels != FLOOR) & ~solids.walls
    assert covered[furniture].mean() > 0.985 and not (shrink(furniture) & ~grow(covered)).any()
    assert not (covered & ~grow(furniture)).any()


def test_every_object_is_built_with_its_label(solids):
    assert {each.label for each in solids.objects if each.parts} - {WALL} == set(
        map(solids.home.vocabulary.label, solids.home.objects)
    )


def test_depth_and_labels_are_those_of_the_exported_triangles(solids):
    """Against a ray cast that shares nothing with the renderer."""
    groups = [[solids.interior.walls, *solids.interior.lintels], *(each.parts for each in solids.objects)]
    meshes = [mesh_of(parts).triangles for parts in groups]
    owner, (a, b, c) = np.repeat(range(len(groups)), list(map(len, meshes))), np.concatenate(meshes).swapaxes(0, 1)
    rng, renderer, (rise, swing) = np.random.default_rng(0), Renderer(solids), Camera().slopes((240, 320))
    normals, on_furniture = np.cross(b - a, c - a), 0
    for cell in rng.choice(cells_of(shrink(solids.home.labels == FLOOR, 4)), 6):
        pose = Pose(*(cell + rng.random(2)) * 0.05, rng.uniform(0, math.tau))
        view, eye = renderer.render(pose, shaded=False), np.array([pose.across, 0.88, pose.down])
        for row, col in rng.integers((240, 320), size=(15, 2)):
            down, across = pose.ahead + swing[col] * pose.right
            ray = np.array([across, rise[row], down])
            sides = [np.cross(p - eye, q - eye) @ ray for p, q in ((a, b), (b, c), (c, a))]
            hit = np.flatnonzero((np.max(sides, axis=0) < 0) & (normals @ ray < 0))
            depths = np.append(((a - eye) * normals).sum(axis=1)[hit] / (normals[hit] @ ray), 5.01)
            level = (1.62 if ray[1] > 0 else -0.88) / ray[1]
            assert view.depth[row, col] == pytest.approx(min(depths[depths > 0].min(), level), abs=2e-3)
            assert view.ids[row, col] in [0, *owner[hit][np.isclose(depths[:-1], view.depth[row, col], atol=2e-3)]]
            on_furniture += view.ids[row, col] > 0
    assert on_furniture > 5


def test_colour_shows_what_the_labels_do():
    home, pose = bedroom(), Pose(3.6, 1.2, 2.9)
    empty = replace(home, labels=np.where(home.labels == BED, FLOOR, home.labels))
    with_bed, without = (Renderer(Solids.of(each)).render(pose, shaded=True) for each in (home, empty))
    change = np.abs(with_bed.colour.astype(int) - without.colour).max(axis=2)[::2, ::2]
    bed = with_bed.labels == BED
    assert (change[shrink(bed)] > 0).mean() > 0.99 and not change[~grow(bed | (with_bed.labels == FLOOR), 2)].any()


def test_a_door_gets_a_lintel_and_a_corridor_does_not():
    labels = np.full((124, 84), WALL, np.uint8)
    labels[2:40, 2:-2] = labels[42:80, 2:-2] = labels[40:42, 10:27] = labels[80:-2, 30:50] = FLOOR
    (lintel,) = Solids.of(SemanticMap(labels)).interior.lintels
    assert lintel.outline.bounds == pytest.approx((2.0, 0.5, 2.1, 1.35)) and lintel.low_m > 2


def test_noise_is_refused_at_once():
    with pytest.raises(InputError, match="too ragged"):
        Solids.of(SemanticMap(np.random.default_rng(0).integers(0, 18, (300, 300))))


@pytest.fixture
def models(tmp_path):
    """A textured bed in centimetres, off its origin, with a headboard toward -z."""
    (folder := tmp_path / "models" / "Bed").mkdir(parents=True)
    boxes = ([[10, 5, 0], [160, 55, 200]], [[10, 5, 0], [160, 105, 10]])
    mesh = trimesh.util.concatenate([trimesh.creation.box(bounds=each) for each in boxes])
    mesh.visual = trimesh.visual.TextureVisuals(mesh.vertices[:, :2] / 200, image=Image.new("RGB", (8, 8), "red"))
    mesh.export(folder / "mine.obj")
    return folder.parent


@pytest.mark.parametrize("quarters", range(4))
def test_a_model_fills_the_box_with_its_back_to_the_wall(models, quarters):
    home = bedroom(quarters)
    (bed,) = Solids.of(home).objects
    (mesh,) = Models(models).furnish(bed.name, bed.shape, bed.height_m)
    (top, left), (bottom, right) = cells_of(home.labels == BED)[[0, -1]]
    assert np.allclose(mesh.bounds, np.array([[left, 0, top], [right + 1, 20, bottom + 1]]) * 0.05, atol=1e-3)
    across, _, down = mesh.vertices[mesh.vertices[:, 1] > 0.9].mean(axis=0)
    assert min(across, down, 4.2 - across, 4.2 - down) < 0.25
    assert mesh.visual.material.baseColorTexture.getpixel((1, 1)) == (255, 0, 0)


def test_the_command_uses_models_and_names_those_that_it_cannot(dar, models):
    bedroom().save("bedroom.npz")
    trimesh.creation.box().export(models / "piano.glb")
    line = "homes --from bedroom.npz --out out --models models"
    assert "needs --habitat" in dar(line)[1]
    assert "nothing called piano" in dar(f"{line} --habitat")[1]
    (mesh,) = trimesh.load(f"out/bedroom/bedroom-object-{BED}.glb").geometry.values()
    assert len(mesh.faces) == 24 and mesh.visual.material.baseColorTexture is not None
    (models / "Bed" / "broken.glb").write_text("no mesh")
    assert "broken.glb: it is damaged" in dar(f"{line} --habitat --overwrite")[1]


def test_the_dollhouse_is_solid_only_where_the_home_was_seen():
    home = bedroom()
    traces = {trace.name: trace for trace in dollhouse(home.masked(np.indices(home.shape)[0] >= 30), home).data}
    assert {name for name, trace in traces.items() if trace.opacity == 1} == {"floor, seen", "wall, seen", "bed, seen"}
    for kind in ("floor", "wall", "bed"):
        seen, imagined = traces[f"{kind}, seen"], traces[f"{kind}, imagined"]
        assert imagined.opacity < 0.6 and max(seen.y) == pytest.approx(-1.5, abs=0.11) == min(imagined.y)


def test_an_object_is_not_stretched_under_its_small_neighbour():
    home = bedroom()
    home.labels[38:44, 52:58] = GIBSON.label("vase")
    (bed,) = (each for each in Solids.of(home).objects if each.label == BED)
    assert (home.labels[tuple(bed.box.cells.T)] == BED).all()
