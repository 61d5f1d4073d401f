"""Runs one ObjectNav episode under the user's Habitat interpreter, which may be Python 3.9 with NumPy 1.

It imports nothing from this package. Requests are lines of JSON on standard input. Each reply is a
length and an `.npz`, whose array "json" holds everything that is not an image. A reply with "refusal" says what
is wrong with the set-up, and one with "bad" what is wrong with the episode.
"""

from __future__ import annotations

import importlib
import io
import json
import os
import queue
import re
import struct
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

_ACTIONS = {"stop": 0, "forward": 1, "left": 2, "right": 3}
_OLDEST = (0, 2, 5)
_VIEW_POINT_SPACING_M = 0.1
_ON_MESH_M = (0.02, 0.5, 0.02)  # a point this near the navigation mesh, along x, y and z, is on it
_FARTHEST_MOVE_M = 1.0


class Session:
    def hello(self) -> dict[str, Any]:
        """Habitat's versions. An old simulator is refused before habitat-lab can trip over it."""
        found = {}
        for name, module in (("sim", "habitat_sim"), ("lab", "habitat")):
            version = found[name] = importlib.import_module(module).__version__
            if tuple(map(int, re.findall(r"\d+", version)[:3])) < _OLDEST:
                oldest = ".".join(map(str, _OLDEST))
                return {
                    "refusal": f"habitat-{name} {version} is too old. Install {oldest} or later in {sys.executable}."
                }
        return found

    def load(self, episode: dict[str, Any], body: dict[str, Any], gpu: int) -> dict[str, Any]:
        """Open the scene. The reply names the category of each semantic id."""
        import habitat
        import habitat_sim
        from habitat.config.default_structured_configs import HabitatSimSemanticSensorConfig
        from habitat.datasets.object_nav.object_nav_dataset import ObjectNavDatasetV1
        from habitat.tasks.nav.object_nav_task import ObjectGoalNavEpisode

        config = habitat.get_config("benchmark/nav/objectnav/objectnav_hm3d.yaml")
        with habitat.config.read_write(config):
            simulator, camera = config.habitat.simulator, body["camera"]
            agent = simulator.agents.main_agent
            agent.radius, agent.height = body["radius_m"], body["height_m"]
            sensors = agent.sim_sensors
            sensors.semantic_sensor = HabitatSimSemanticSensorConfig()
            for sensor in sensors.values():
                sensor.height, sensor.width = body["image"]
                sensor.hfov = round(float(np.degrees(camera["field_of_view"])))
                sensor.position = [0, camera["height_m"], 0]
                sensor.orientation = [-camera["tilt"], 0, 0]
            sensors.depth_sensor.min_depth, sensors.depth_sensor.max_depth = camera["depth_range_m"]
            sensors.depth_sensor.normalize_depth = False
            simulator.habitat_sim_v0.gpu_device_id = gpu
            simulator.default_agent_navmesh = False  # habitat-lab cannot pass on all the settings below
            config.habitat.task.lab_sensors = {}
        mesh = habitat_sim.nav.NavMeshSettings()
        mesh.set_defaults()
        mesh.agent_radius, mesh.agent_height = body["radius_m"], body["height_m"]
        mesh.agent_max_climb, mesh.cell_height = body["climb_m"], body["voxel_height_m"]
        mesh.include_static_objects = episode["static_objects"]
        self._episode = ObjectGoalNavEpisode(
            episode_id="0",
            scene_id=episode["scene"],
            scene_dataset_config=episode["dataset_config"],
            start_position=episode["position"],
            start_rotation=episode["rotation"],
            object_category=episode["category"],
            goals=[],
        )
        dataset = ObjectNavDatasetV1()
        dataset.episodes = [self._episode]
        try:
            with _without_sky() if episode["unlit"] else nullcontext():
                self._env = habitat.Env(config, dataset)
        except AssertionError as error:
            if "ESP_CHECK" not in str(error):  # that is how habitat-sim rejects a file
                raise
            return {"bad": f"Habitat cannot load its scene. It said: {str(error)[-300:]}"}
        if not self._env.sim.recompute_navmesh(self._env.sim.pathfinder, mesh):
            return {"bad": "Habitat finds no floor in its scene."}
        annotations = self._env.sim.semantic_scene
        self._objects = [each for each in (annotations.objects if annotations else ()) if each and each.category]
        return {"categories": {each.semantic_id: each.category.name() for each in self._objects}}

    def reset(self, view_points: list[list[float]], goal_ids: list[int], snap: bool) -> dict[str, Any]:
        """Start the episode. If its file gave no view points, they are the floor within 1 m of the `goal_ids`."""
        from habitat.core.simulator import AgentState
        from habitat.tasks.nav.object_nav_task import ObjectGoal, ObjectViewLocation
        from habitat_sim import MultiGoalShortestPath

        finder, episode = self._env.sim.pathfinder, self._episode
        shift = np.array(finder.snap_point(np.float32(episode.start_position))) - episode.start_position
        moved_m = 0.0 if (np.abs(shift) < _ON_MESH_M).all() else float(np.linalg.norm(shift))
        if not moved_m <= _FARTHEST_MOVE_M:
            return {"bad": f"its start is over {_FARTHEST_MOVE_M:g} m from anywhere that the robot can stand."}
        snap = snap or not view_points
        if snap or moved_m:
            episode.start_position = (shift + episode.start_position).tolist()
        points = np.array(view_points or self._round_about(goal_ids), np.float32).reshape(-1, 3)
        if snap:
            snapped = np.array([finder.snap_point(point) for point in points], np.float32).reshape(-1, 3)
            points = snapped[(np.abs(snapped - points) < _ON_MESH_M).all(axis=1)]
        self._view_points = points
        if not len(points) or not np.isfinite(self._env.sim.geodesic_distance(episode.start_position, points)):
            return {"bad": f"Habitat finds no way from its start to a {episode.object_category}."}
        views = [ObjectViewLocation(AgentState(point), 1.0) for point in points]
        episode.goals = [ObjectGoal(position=points[0], object_id="0", view_points=views)]
        way = MultiGoalShortestPath()
        way.requested_start, way.requested_ends = np.float32(episode.start_position), points
        finder.find_path(way)
        return {**self._report(self._env.reset()), "moved_m": moved_m, "way": np.array(way.points).tolist()}

    def step(self, action: str) -> dict[str, Any]:
        return self._report(self._env.step(_ACTIONS[action]))

    def remaining(self, points: list[list[float]]) -> dict[str, Any]:
        sim = self._env.sim
        starts = (sim.pathfinder.snap_point(np.array(point, np.float32)) for point in points)
        return {"metres": [float(sim.geodesic_distance(start, self._view_points)) for start in starts]}

    def _round_about(self, goal_ids: list[int]) -> list[list[float]]:
        floor, points = self._episode.start_position[1], []
        # Not by `to_aabb`: from habitat-sim 0.3.3, the box that it gives stretches to the scene's origin.
        for box in (each.obb for each in self._objects if each.semantic_id in goal_ids):
            (x, y, z), half = np.array(box.center), np.abs(np.array(box.sizes)) / 2
            if floor - 0.5 < y - half[1] < floor + 2:
                reach = np.linalg.norm(half) + 1
                offsets = np.arange(-reach, reach, _VIEW_POINT_SPACING_M)
                grid = ((x + across, z + down) for across in offsets for down in offsets)
                points += [[a, floor, b] for a, b in grid if box.distance(np.array([a, y, b], np.float32)) <= 1]
        return points

    def _report(self, observations: dict[str, np.ndarray]) -> dict[str, Any]:
        state, metrics = self._env.sim.get_agent_state(), self._env.get_metrics()
        return {
            "colour": observations["rgb"][..., :3],
            "depth": observations["depth"][..., 0],
            "ids": observations["semantic"].reshape(observations["depth"].shape[:2]),
            "position": np.asarray(state.position).tolist(),
            "yaw": float(2 * np.arctan2(state.rotation.y, state.rotation.w)),
            **{name: float(metrics[name]) for name in ("success", "spl", "distance_to_goal")},
        }


@contextmanager
def _without_sky() -> Iterator[None]:
    """Even for an unlit scene, habitat-sim 0.3 prepares image-based lighting, which takes a CPU 15 s.

    It looks for that lighting's settings in the working folder, and skips it if they name no image that it has.
    """
    before = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        (settings := Path(folder, "data", "default.pbr_config.json")).parent.mkdir()
        settings.write_text(json.dumps({"enable_ibl": False, "ibl_envmap_filename": "none.hdr"}))
        os.chdir(folder)
        try:
            yield
        finally:
            os.chdir(before)


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Habitat prints from C++; keep that out of the replies
    requests: queue.Queue[str] = queue.Queue()

    def listen() -> None:
        for line in sys.stdin:
            requests.put(line)
        os._exit(0)  # the app has gone, so go too, even in the middle of a call

    threading.Thread(target=listen, daemon=True).start()
    session = Session()
    while True:
        request = json.loads(requests.get())
        reply = getattr(session, request.pop("call"))(**request)
        images = {name: reply.pop(name) for name in list(reply) if isinstance(reply[name], np.ndarray)}
        buffer = io.BytesIO()
        np.savez(buffer, json=json.dumps(reply), **images)
        replies.write(struct.pack("<Q", buffer.tell()) + buffer.getvalue())
        replies.flush()


if __name__ == "__main__":
    main()
