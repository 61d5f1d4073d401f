import json
import math
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial.transform import Rotation

from dar_core import Camera, InputError, Mapper, Observation, SemanticMap
from dar_core.maps.vocabulary import FLOOR, GIBSON, UNKNOWN, WALL
from dar_core.worlds.detector import Detector
from tests.scenery import box_depth, looking

SHAPE, LENS = (60, 80), [[64, 0, 42], [0, 68, 28], [0, 0, 1]]
CAMERA = Camera.from_intrinsics(LENS, SHAPE, depth_range_m=(0.2, 6))
ROOM = [[0, 0, 0], [4, 3, 2.5]]
TABLE = [[2.5, 1, 0.7], [3.5, 2, 0.75]]
TILTED = np.eye(4)
TILTED[:3, :3], TILTED[:3, 3] = Rotation.from_rotvec([1.9, 0.4, -0.6]).as_matrix(), (3, -7, 1)


def walk(count=40, roll=0.0):
    """Once round, by hand."""
    for turn in np.linspace(0, math.tau, count, endpoint=False):
        eye = (1.5 + 0.6 * math.cos(turn), 1.5 + 0.6 * math.sin(turn), 1.3 + 0.1 * math.sin(3 * turn))
        yield looking(eye, turn + 2, tilt=0.6 + 0.1 * math.cos(2 * turn), roll=roll + 0.2 * math.sin(turn))


def record(folder, world=TILTED, unit_m=0.001, written=lambda pose: pose, names="frame-{0:06d}.{1}", roll=0.0):
    for number, pose in enumerate(walk(roll=roll)):
        files = [Path(folder, names.format(number, kind) + end) for kind, end in (("depth", ".png"), ("pose", ".txt"))]
        for file in files:
            file.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.uint16(box_depth(pose, LENS, SHAPE, ROOM, [TABLE]) / unit_m)).save(files[0])
        np.savetxt(files[1], written(world @ pose))
    np.savetxt(Path(folder, "camera-intrinsics.txt"), LENS)


def mapped(dar, options=""):
    code, printed = dar(f"map frames --detector none --out map.npz --json {options}")
    assert code == 0, printed
    return SemanticMap.load("map.npz"), json.loads(printed)


def assert_is_the_room(made, report, world=TILTED):
    def label(x, y):
        return made.labels[made.cell_at(*(np.array(report["world_to_map"]) @ world @ [x, y, 0, 1])[:2])]

    assert report["camera_height_m"] == pytest.approx([1.2, 1.4], abs=0.02)
    assert [label(3, 1.5), label(2.6, 1.1), label(0.4, 0.4), label(2.3, 2.6), label(-0.3, 1)] == [
        *(WALL, WALL, FLOOR, FLOOR, UNKNOWN)
    ]
    sides = sorted(np.ptp(axis) for axis in np.nonzero(made.known))
    assert sides == pytest.approx([60, 80], abs=3) and made.labels[made.position] == FLOOR


@given(*[st.floats(-3, 3)] * 2, st.floats(-1.2, 1.2))
def test_a_pixel_and_its_point_lead_to_each_other_under_any_pose(heading, roll, tilt):
    pose = looking((1, 2, 1.3), heading, tilt, roll)
    frame = Observation.from_matrix(np.full(SHAPE, 2.0), pose, CAMERA)
    x, y, z, _ = pose @ [*np.linalg.inv(LENS) @ [70, 10, 1] * 2, 1]
    assert frame.points()[10, 70] == pytest.approx([-y, x, z], abs=1e-4)
    (rows, cols), beyond = frame.look_at(np.array([[-y, x, z]]))
    assert (rows[0], cols[0]) == (10, 70) and abs(beyond[0]) < 1e-4


def test_floor_under_a_table_does_not_wear_it_away_but_seeing_through_it_does():
    mapper = Mapper()

    def look(eye, tilt, things):
        pose = looking(eye, 0, tilt)
        for _ in range(12):
            mapper.update(Observation.from_matrix(box_depth(pose, LENS, SHAPE, ROOM, things), pose, CAMERA))
        return (made := mapper.map()).labels[made.cell_at(3, 1.5)]

    assert look((1, 1.5, 1.3), 0.4, [TABLE]) == look((2.2, 1.5, 0.4), 0.5, [TABLE]) == WALL
    assert look((1, 1.5, 1.3), 0.4, []) == FLOOR


def test_the_public_mapper_names_what_is_wrong():
    with pytest.raises(InputError, match="no map yet"):
        Mapper().map()
    with pytest.raises(InputError, match="Divide millimetres"):
        Observation.from_matrix(np.ones(SHAPE, np.uint16), np.eye(4), CAMERA)
    with pytest.raises(InputError, match="height above the floor"):
        Observation.from_matrix(np.ones(SHAPE), np.eye(4), CAMERA)


def test_a_hole_in_the_floor_is_an_obstacle_to_a_robot_but_not_to_a_carried_camera():
    pose = looking((0.5, 1.5, 0.9), 0, 0.3)
    frame = Observation.from_matrix(box_depth(pose, LENS, SHAPE, ROOM, []), pose, CAMERA)
    frame.depth[np.abs(frame.points() - [-1.5, 2.5, 0]).max(axis=-1) < 0.4] = 0
    for mapper, label in ((Mapper(), WALL), (Mapper(hand_held=True), UNKNOWN)):
        mapper.update(frame)
        made = mapper.map()
        assert [made.labels[made.cell_at(x, 1.5)] for x in (1.8, 2.5, 3.3)] == [FLOOR, label, FLOOR]


@pytest.mark.parametrize(("names", "roll"), [("frame-{0:06d}.{1}", 0), ("{1}/{0}", math.pi / 2)])
def test_frames_in_a_tilted_world_become_a_level_map_that_imagine_opens(dar, names, roll):
    record("frames", names=names, roll=roll)
    assert_is_the_room(*mapped(dar))
    assert dar("imagine map.npz --target bed --steps 2 --samples 1")[0] == 0


def test_a_world_with_z_up_keeps_its_x_and_y(dar):
    world = np.eye(4)
    world[:3, :3] = Rotation.from_euler("z", 0.5).as_matrix()
    record("frames", world)
    made, report = mapped(dar)
    assert np.allclose(report["world_to_map"], np.eye(4), atol=0.01)
    assert_is_the_room(made, report, world)


@pytest.mark.parametrize(
    ("recorded", "mend"),
    [
        ({"unit_m": 0.0002}, "--depth-unit 0.0002"),
        ({"unit_m": 0.01}, "--depth-unit 0.01"),
        ({"written": np.linalg.inv}, "--poses world-to-camera"),
        ({"written": lambda pose: pose * [1, -1, -1, 1]}, "--poses opengl"),
    ],
)
def test_another_unit_or_convention_is_refused_with_the_option_that_mends_it(dar, recorded, mend):
    record("frames", **recorded)
    code, printed = dar("map frames --detector none")
    assert code == 2 and f"With {mend}," in printed
    assert_is_the_room(*mapped(dar, mend))


def test_bad_frames_are_left_out_and_named(dar):
    record("frames")
    file = "frames/frame-{:06d}.{}".format
    for gone in (file(3, "depth.png"), file(5, "pose.txt"), file(7, "depth.png"), file(7, "pose.txt")):
        Path(gone).unlink()
    Path(file(0, "depth.png")).write_text("cut short")
    Path(file(9, "pose.txt")).write_text("-inf " * 16)
    np.savetxt(file(12, "pose.txt"), np.loadtxt(file(12, "pose.txt")).T)
    np.savetxt(file(20, "pose.txt"), np.eye(4))
    made, report = mapped(dar)
    assert_is_the_room(made, report)
    causes = [
        "skips frame 7",
        "3. The depth file is missing",
        "5. The pose file is missing",
        "9. The pose is not finite",
    ]
    causes += ["12. The pose's last row", "20. The pose jumps", "0. frame-000000.depth.png is damaged"]
    assert [cause for cause in causes if cause not in " ".join(report["notes"])] == []


def test_what_cannot_be_mapped_is_refused_by_its_cause(dar):
    record("frames", written=lambda pose: pose * [[1, 1, 1, 1000]] * [[1], [1], [1], [0.001]])
    assert "poses converted from millimetres" in dar("map frames")[1]
    record("frames")
    assert "no colour files" in dar("map frames")[1]
    assert "not for 80 × 60" in dar("map frames --intrinsics 525,525,320,240")[1]
    Path("frames/camera-intrinsics.txt").unlink()
    assert "Give --intrinsics" in dar("map frames")[1]
    shutil.copytree("frames", "frames/again")
    assert "same frame" in dar("map frames")[1]


def test_a_table_is_not_taken_for_a_floor_that_never_shows(dar):
    record("frames")
    for number, pose in enumerate(walk()):
        depth = box_depth(pose, LENS, SHAPE, ROOM, [TABLE])
        depth[Observation.from_matrix(depth, pose, CAMERA).points()[..., 2] < 0.05] = 0
        Image.fromarray(np.uint16(depth * 1000)).save(f"frames/frame-{number:06d}.depth.png")
    assert "Give --camera-height" in dar("map frames --detector none")[1]
    assert mapped(dar, "--camera-height 1.3")[1]["camera_height_m"] == pytest.approx([1.2, 1.4], abs=0.03)


def test_the_detectors_labels_reach_the_map(dar, monkeypatch):
    def labelled(self, frame, vocabulary):
        top = np.abs(frame.points()[..., 2] - 0.75) < 0.005
        return replace(frame, labels=np.where(top & (frame.colour[..., 0] == 9), GIBSON.label("table"), frame.labels))

    monkeypatch.setattr(Detector, "labelled", labelled)
    monkeypatch.setattr(Detector, "labels", lambda *_: {GIBSON.label("table")})
    record("frames")
    for number in range(1, 40):
        Image.new("RGB", (160, 120), (9, 9, 9)).save(f"frames/frame-{number:06d}.color.png")
    code, printed = dar("map frames --out map.npz")
    assert code == 0 and "with dining-table" in printed and "frame 0. The colour file is missing" in printed
