"""One Habitat episode as a `World`."""

import math
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from dar_core.errors import InputError
from dar_core.maps.grid import Cell, Field
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FIRST_OBJECT, GIBSON, WALL, Vocabulary
from dar_core.worlds.categories import counts_as, label_of, with_word
from dar_core.worlds.detector import DEFAULT_MODEL, Detector, Watch
from dar_core.worlds.goal_geometry import GoalGeometry
from dar_core.worlds.habitat.bodies import STRETCH
from dar_core.worlds.habitat.episodes import HabitatEpisode, read_episodes
from dar_core.worlds.habitat.export import export_home
from dar_core.worlds.habitat.process import HabitatSetup, Worker
from dar_core.worlds.world import Action, BadEpisode, Margins, Metrics, Observation, Pose

RULE = "within 0.1 m of one of the goal's view points (Habitat's rule)"
CLEARANCE_M = 0.24  # for either body, the navigation mesh keeps whole 5 cm voxels, four of them, from every obstacle
_STRETCH_NOTE = "The robot had HM3D v2's body and camera, but moved in steps and turns, with the camera tilted down."


class HabitatWorld:
    # Without sliding, an agent that lands exactly on a straight edge of the mesh can never move again.
    name, margins = "Habitat", Margins(CLEARANCE_M + 0.05, CLEARANCE_M, stop_m=0.85, bump_cost_m=1.0, wary_m=0.6)

    def __init__(self, episode: HabitatEpisode, setup: HabitatSetup, vocabulary: Vocabulary = GIBSON) -> None:
        if episode.fault or episode.scene is None:
            raise BadEpisode(f"This episode cannot be run: {episode.fault}")
        self._episode, self._scene, self._setup, self._classes = episode, episode.scene, setup, vocabulary
        try:
            self.vocabulary = with_word(vocabulary, episode.category)
        except InputError as error:
            raise BadEpisode(f"This episode's goal cannot be searched for. {error}") from None
        self._label = self.vocabulary.label(episode.category)
        self.target = self.vocabulary.classes[self._label]
        self.truth = SemanticMap.load(episode.home) if episode.home else None
        if self.truth and not episode.view_points:
            other = f"dar navigate {episode.home} --target {self.target!r} --habitat"
            raise InputError(f"An exported scene holds the goals of its own episodes only. Run: {other}")
        self._scene.check()
        self.notes = self._scene.notes() + ([_STRETCH_NOTE] if episode.body == STRETCH else [])
        self._worker: Worker | None = None
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    @classmethod
    def of_home(cls, geometry: GoalGeometry, start: Cell, heading_deg: float, setup: HabitatSetup) -> "HabitatWorld":
        """Export a home to a temporary folder, and run it from there."""
        scratch = tempfile.TemporaryDirectory(prefix="dar-habitat-")
        cell = geometry.start_near(start)
        file = export_home(geometry.home, [(geometry, cell, heading_deg)], Path(scratch.name), "home")
        world = cls(read_episodes(file, file.parent)[0], setup, geometry.home.vocabulary)
        world._scratch = scratch
        world._note_move(math.dist(start, cell) * geometry.home.cell_m)
        return world

    def reset(self) -> Observation:
        episode = self._episode
        categories = self._load()
        self._labels = np.full(max(categories, default=0) + 2, WALL, np.uint8)
        for semantic_id, name in categories.items():
            # A data set's own goal is its category and no other, since that decides where a stop succeeds.
            will_do = not episode.view_points and counts_as(name, self.target, self._classes)
            self._labels[semantic_id] = self._label if will_do else label_of(name, self.vocabulary)
        goal_ids = np.flatnonzero(self._labels == self._label).tolist()
        if not episode.view_points and not categories:
            raise InputError(
                f"{self._scene.path.name} has no annotations, and its episodes have no goals of their own, "
                "so they cannot be scored. Gibson scenes need their .scn and _semantic.ply files."
            )
        if not episode.view_points and not goal_ids:
            raise BadEpisode(f"This episode cannot be run: its scene's annotations have no {self.target}.")
        model = self._setup.detector or (None if categories else DEFAULT_MODEL)
        detector = Detector.parse(model) if model else None
        self._watch = detector and Watch(detector, self.vocabulary, self._label)
        if detector:
            if self._label not in detector.labels(self.vocabulary):
                raise BadEpisode(f"This episode cannot be run: the detector {model} has no class for {self.target}.")
            why = "as asked" if self._setup.detector else f"since {self._scene.path.name} has no annotations"
            self._note(f"Labels came from the detector {model}, {why}.")
        reply = self._call("reset", view_points=episode.view_points, goal_ids=goal_ids, snap=self.truth is not None)
        self._note_move(reply["moved_m"])
        self._shortest_m, self._way = reply["distance_to_goal"], [(down, across) for across, _, down in reply["way"]]
        return self._observe(reply)

    def step(self, action: Action) -> Observation:
        return self._observe(self._call("step", action=action.value))

    def metrics(self) -> Metrics:
        last = self._last
        remaining_m = max(last["distance_to_goal"] - 0.1, 0.0)
        return Metrics(bool(last["success"]), self._shortest_m, remaining_m, RULE, last["spl"], self._way)

    def remaining_m(self, points: Field) -> Field:
        places = [[across, self.true_pose.elevation, down] for down, across in points.tolist()]
        return np.array(self._call("remaining", points=places)["metres"])

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        if self._scratch:
            self._scratch.cleanup()

    def _load(self) -> dict[int, str]:
        """Open the scene in a new worker, and return the category of each semantic id."""
        episode, scene = self._episode, self._scene
        if self._worker:
            self._worker.close()
        self._worker = Worker(self._setup)
        self._call("hello")
        fields = {
            "scene": str(scene.path),
            "dataset_config": str(scene.config() or "default"),
            "position": episode.position,
            "rotation": episode.rotation,
            "category": episode.category,
            "static_objects": self.truth is not None,
            "unlit": self.truth is not None or scene.annotations is not None,  # as scans are
        }
        categories = self._call("load", episode=fields, body=asdict(episode.body), gpu=self._setup.gpu)["categories"]
        if self.truth:
            return dict(enumerate(self.truth.vocabulary.objects, FIRST_OBJECT))
        if scene.annotations and not categories and not self._setup.detector:
            raise InputError(
                f"Habitat read nothing from {scene.annotations.name}. Either it is damaged, or {scene.config()} "
                "does not list this scene with its annotations."
            )
        return {int(semantic_id): name for semantic_id, name in categories.items()}

    def _note(self, sentence: str) -> None:
        if sentence not in self.notes:  # an episode can be reset again
            self.notes.append(sentence)

    def _note_move(self, metres: float) -> None:
        if metres:
            self._note(f"The start was moved {metres:.2f} m, to where the robot can stand in Habitat.")

    def _call(self, name: str, **arguments: Any) -> dict[str, Any]:
        assert self._worker is not None, "call reset first"
        return self._worker.call(name, **arguments)

    def _observe(self, reply: dict[str, Any]) -> Observation:
        self._last = reply
        x, y, z = reply["position"]
        self.true_pose = Pose(z, x, reply["yaw"] - math.pi, y)
        camera = self._episode.body.camera
        depth = reply["depth"] * (reply["depth"] > camera.depth_range_m[0])  # Habitat clips what is nearer up to this
        labels = self._labels.take(reply["ids"], mode="clip")
        frame = Observation(reply["colour"], depth, labels, self.true_pose, camera)
        return self._watch(frame) if self._watch else frame
