import ast
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh

from dar_core import make_policy
from dar_core.maps.vocabulary import GIBSON, WALL
from dar_core.navigation.episode import stream_episode
from dar_core.navigation.projection import project
from dar_core.worlds.categories import label_of
from dar_core.worlds.goal_geometry import GoalGeometry, random_starts
from dar_core.worlds.habitat import worker as worker_module
from dar_core.worlds.habitat.bodies import LOCOBOT, STRETCH
from dar_core.worlds.habitat.episodes import read_episodes
from dar_core.worlds.habitat.export import export_home
from dar_core.worlds.habitat.process import HabitatError, HabitatSetup, Worker
from dar_core.worlds.habitat.world import CLEARANCE_M, HabitatWorld
from dar_core.worlds.world import Action, Observation, Pose
from tests.test_navigation import assert_overlays

needs_habitat = pytest.mark.skipif(
    not os.environ.get("DAR_HABITAT_PYTHON"), reason="set DAR_HABITAT_PYTHON to a Python that has Habitat"
)
posix = pytest.mark.skipif(os.name != "posix", reason="uses a shell script")


@pytest.fixture
def exported(tmp_path, example):
    return export_home(
        example.whole, random_starts(np.random.default_rng(0), example.whole, 4, CLEARANCE_M), tmp_path, "flat"
    )


def test_an_exported_object_stands_where_the_map_has_it(exported, example):
    rows, cols = np.nonzero(example.whole.labels == GIBSON.label("couch"))
    bounds = trimesh.load(exported.with_name("flat-object-4.glb")).bounds
    expected = np.array([[cols.min(), 0, rows.min()], [cols.max() + 1, 16.8, rows.max() + 1]]) * 0.05
    assert np.allclose(bounds, expected, atol=4e-3)
    assert [len(each.view_points) > 20 for each in read_episodes(exported)] == [True] * 4


@pytest.mark.parametrize(
    ("ours", "names"),
    {
        "couch": ["sofa", "L-shaped sofa"],
        "potted plant": ["plant", "flowers", "tree"],
        "chair": ["Armchair", "rocking chair", "sofa chair"],
        "bed": ["bedframe", "headboard", "bunk bed"],
        "dining-table": ["dining table"],
        "wall": ["towel", "bedside table", "bed curtain", "pet bed", "wall tv", "flowerpot", ""],
    }.items(),
)
def test_categories_map_to_ours_as_matterport_has_them(ours, names):
    assert {GIBSON.classes[label_of(name, GIBSON)] for name in names} == {ours}


@pytest.mark.parametrize("body", [LOCOBOT, STRETCH])
def test_either_camera_puts_a_wall_and_a_beam_where_they_are(body):
    camera, (rows, columns) = body.camera, body.image
    spread = np.tan(camera.field_of_view / 2)
    angle = np.arctan((rows / 2 - 0.5 - np.arange(rows)) * spread / (columns / 2))[:, None].repeat(columns, axis=1)
    rise = np.tan(angle - camera.tilt)
    away = np.minimum(np.where(rise < 0, -camera.height_m / rise, np.inf), 4.0)  # the floor, and a wall at 4 m
    away[np.abs(camera.height_m + 2 * rise - 1.3) < 0.05] = 2.0  # a beam that only the taller robot would hit
    depth = away / np.cos(angle - camera.tilt) * np.cos(angle)
    seen = project(Observation(None, depth, np.full(body.image, WALL, np.uint8), Pose(0, 0, 0), camera))
    assert set(seen.solid[:, 0].round(1)) == ({2.0, 4.0} if body is STRETCH else {4.0})
    widest = spread * depth[(away == 4) & (camera.height_m + 4 * rise > 0.1)].max()
    assert seen.solid[:, 1].max() == pytest.approx(widest, abs=0.03) and 3.8 < seen.floor[:, 0].max() < 4


def test_a_python_without_habitat_says_what_to_do():
    for python in (sys.executable, "no-such-python"):
        with pytest.raises(HabitatError, match=r"not found.*--habitat-python"):
            HabitatSetup(python).describe()


@posix
@pytest.mark.parametrize(
    ("script", "cause"), [("exec sleep 60", "no answer in 0.3 s"), ("echo Boom >&2; exit 3", "It said: Boom")]
)
def test_a_worker_that_hangs_or_dies_is_reported_and_gone(tmp_path, script, cause):
    (python := tmp_path / "python").write_text(f"#!/bin/sh\n{script}\n")
    python.chmod(0o755)
    worker = Worker(HabitatSetup(str(python), timeout_s=0.3))
    with pytest.raises(HabitatError, match=cause):
        worker.call("hello")
    assert worker._process.poll() is not None
    worker.close()


@posix
def test_stopping_a_worker_that_hangs_says_that_it_was_stopped(tmp_path):
    (python := tmp_path / "python").write_text(f"#!/bin/sh\nread request\ntouch {tmp_path}/asked\nexec sleep 60\n")
    python.chmod(0o755)
    for _ in range(20):  # the two threads race
        worker = Worker(HabitatSetup(str(python)))
        with ThreadPoolExecutor() as pool:
            call = pool.submit(worker.call, "hello")
            while not (tmp_path / "asked").exists():
                time.sleep(0.005)
            worker.close()
            with pytest.raises(HabitatError, match="The episode was stopped"):
                call.result()
        (tmp_path / "asked").unlink()


@pytest.mark.parametrize(
    ("sim", "lab", "said"),
    [
        ("0.2.4", None, "habitat-sim 0.2.4 is too old. Install 0.2.5 or later"),
        ("0.3.1", "0.1.7", "habitat-lab 0.1.7 is too old. Install 0.2.5 or later"),
        ("0.2.5", "0.2.10", "habitat-sim 0.2.5 and habitat-lab 0.2.10"),
    ],
)
def test_an_old_habitat_is_refused_by_name(tmp_path, monkeypatch, sim, lab, said):
    (tmp_path / "habitat_sim.py").write_text(f"__version__ = {sim!r}")
    (tmp_path / "habitat.py").write_text(f"__version__ = {lab!r}" if lab else "raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    try:
        answer = HabitatSetup(sys.executable).describe()
    except HabitatError as error:
        answer = str(error)
    assert answer.startswith(said)


def test_the_worker_is_python_3_9_and_imports_nothing_of_ours():
    tree = ast.parse(Path(worker_module.__file__).read_text(encoding="utf-8"), feature_version=(3, 9))
    assert not [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and "dar_core" in node.module]


def test_a_start_that_had_to_be_moved_is_noted(example):
    geometry = GoalGeometry(example.whole, "bed", CLEARANCE_M)
    in_the_couch = tuple(np.argwhere(example.whole.labels == GIBSON.label("couch"))[0])
    for start, count in ((in_the_couch, 1), (geometry.start_near(in_the_couch), 0)):
        with closing(HabitatWorld.of_home(geometry, start, 0, HabitatSetup())) as world:
            assert [note[:19] for note in world.notes] == ["The start was moved"] * count


@needs_habitat
def test_a_real_episode_succeeds_by_habitats_own_measures(exported, example):
    world = HabitatWorld(read_episodes(exported)[1], HabitatSetup())
    *_, last, outcome = stream_episode(world, make_policy("oracle", world, None))
    assert outcome.success and outcome.spl == pytest.approx(outcome.simulator_spl, abs=1e-3)
    assert_overlays(last.snapshot, example.whole)
    assert world._worker._process.poll() is not None


@needs_habitat
def test_a_real_crash_in_mid_episode_is_a_message(exported):
    world = HabitatWorld(read_episodes(exported)[0], HabitatSetup())
    world.reset()
    world._worker._process.kill()
    with pytest.raises(HabitatError, match="ended unexpectedly"):
        world.step(Action.LEFT)
    world.close()


@needs_habitat
@pytest.mark.skipif(Path("/dev/nvidia0").exists(), reason="this machine has a GPU")
def test_asking_real_habitat_for_a_missing_gpu_is_a_message(exported):
    world = HabitatWorld(read_episodes(exported)[0], replace(HabitatSetup(), gpu=0))
    with pytest.raises(HabitatError, match="--habitat-gpu -1"):
        world.reset()
    world.close()
