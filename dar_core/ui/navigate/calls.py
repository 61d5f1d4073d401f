"""Choosing a home, stepping an episode, and opening and saving recordings."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from dar_core.documents import read_json
from dar_core.drawing.video import PROGRESS_COLOURS, save_video
from dar_core.errors import InputError
from dar_core.evaluation.benchmarks.navigation import load_results
from dar_core.homes.examples import load_example
from dar_core.homes.generator import generate_home
from dar_core.homes.things import thing_names
from dar_core.knowledge.lexicon import Lexicon
from dar_core.maps.packing import Json, pack_home, unpack_home
from dar_core.maps.semantic_map import SemanticMap, naming
from dar_core.navigation.episode import EpisodeStep
from dar_core.navigation.mapper import CELL_M
from dar_core.navigation.recording import MAX_MB, Lane, Recording, pack_pose
from dar_core.resources import shipped
from dar_core.ui.jobs import Job
from dar_core.ui.messages import file_message, message
from dar_core.ui.navigate.live import LiveEpisode, LiveEpisodes, episode_mb, episode_seed
from dar_core.ui.tabs import Services, Tab, call
from dar_core.ui.uploads import admitted, open_map
from dar_core.worlds.camera import Camera
from dar_core.worlds.episode_spec import EpisodeSpec
from dar_core.worlds.faults import TYPICAL_FAULTS, Faults
from dar_core.worlds.findable import findable
from dar_core.worlds.habitat.process import HabitatSetup
from dar_core.worlds.habitat.world import HabitatWorld
from dar_core.worlds.world import MAX_STEPS, Action, World

_FAULT_TITLES = {
    "missed": "Missed objects",
    "false": "False objects",
    "depth_noise": "Depth noise",
    "drift": "Pose drift",
}
_SIMULATORS = {"built-in": "Built-in", "habitat": "Habitat", "episodes": "Habitat, your episodes"}
_BATCH_STEPS, _BATCH_S = 8, 0.12
_ENCODER_MB = 100
_describe = cache(HabitatSetup.describe)


class NavigateTab(Tab):
    name = "navigate"

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._live = LiveEpisodes(services.hosting.limits.keep_s)

    def constants(self) -> Json:
        offered = 1 if self.services.hosting.public else 2 + bool(self.services.episodes)
        return {
            "policies": self.services.policies,
            "simulators": dict(list(_SIMULATORS.items())[:offered]),
            "episodes": len(self.services.episodes),
            "faults": [
                {"name": name, "title": _FAULT_TITLES.get(name, name), "typical": amount}
                for name, amount in asdict(TYPICAL_FAULTS).items()
            ],
            "mapCellM": CELL_M,
            "fieldOfView": Camera().field_of_view,
            "progress": PROGRESS_COLOURS,
        }

    @call
    def example(self, job: Job, name: str) -> Json:
        example = load_example(name, self.vocabulary)
        return self._home(example.whole, example.target)

    @call
    def generate(self, job: Job) -> Json:
        return self._home(generate_home(np.random.default_rng(), vocabulary=self.vocabulary))

    @call
    def painting(self, job: Job, sheet: Json, target: str) -> Json:
        seen, truth = self.services.sheet(job, sheet)
        return self._home(replace(truth or seen, position=seen.position), target)

    @call
    def open(self, job: Job, layout: str | None) -> Json:
        """A recording, a benchmark's results, or a whole map."""
        path = job.files[0]
        if len(job.files) == 1 and path.suffix.lower() in (".json", ".gz"):
            if _is_recording(admitted(job, path)):
                return self._replay(Recording.load(path), path.name)
            return message("results", name=path.name, results=load_results(path))
        opened = open_map(job, self.vocabulary, layout=layout)
        home = opened.floor(None)
        return self._home(home) | {"name": opened.name, "text": opened.describe(home)}

    @call
    def habitat_replay(self, job: Job) -> Json:
        return self._replay(Recording.load(shipped("assets", "habitat-episode.json.gz")), "Habitat replay")

    @call
    def row(self, job: Job, row: Json, home: Json | None, conditions: Json) -> Json:
        """The home of a benchmark's row."""
        if "bad" in row:
            raise InputError(f"This episode could not be run: {row['bad']}")
        if home is None:
            raise InputError(
                f"This row is episode {row['number']} of {row['home']}. Start the app with --habitat-episodes."
            )
        if conditions.get("walker") or conditions.get("distortion"):
            raise InputError("Episodes that were run with --walker or --distort cannot be watched.")
        if conditions["simulator"] != "built-in":
            self.services.hosting.refuse("Habitat")
        with naming(Path(row["home"])):
            whole = unpack_home(home).in_terms_of(self.vocabulary)
        return self._home(replace(whole, position=row["start"])) | {"target": row["target"]}

    def _home(self, home: SemanticMap, target: str | None = None) -> Json:
        if not (targets := [*self.services.hosting.check_map(home).objects, *thing_names(home)]):
            raise InputError("This map has no objects to find. Stamp one onto it in the Imagine tab.")
        target = next((name for name in (target, "toilet", "bed") if name and _holds(home, name)), targets[0])
        whole = pack_home(replace(home, origin=(0, 0)))  # poses are on a home's own grid
        return message("home", whole=whole, targets=targets, target=target, start=home.position)

    def _replay(self, recording: Recording, name: str) -> Json:
        if recording.vocabulary.classes[: len(self.vocabulary)] != self.vocabulary.classes:
            raise InputError(
                f"{name} was recorded in {recording.vocabulary}, and the checkpoint has {self.vocabulary}."
            )
        self.services.hosting.check_size(recording.side, CELL_M)
        return message("replay", name=name, recording=recording.fields)

    @call
    def habitat(self, job: Job) -> Json:
        self.services.hosting.refuse("Habitat")
        return message("habitat", text=f"Found {_describe(self.services.habitat)}.")

    @call
    def begin(
        self,
        job: Job,
        name: str,
        inputs: Json,
        length: Annotated[int, Field(ge=0, le=MAX_STEPS + 1)],
        driven: dict[int, Action],
        poses: list[list[float]],
    ) -> Json:
        """Open an episode, and run it to the `length` steps that the page already has, which ended at `poses`."""
        self._live.drop(name)
        self._live.put(name, episode := self._open(job, inputs))
        with self._stepping(job, episode):
            reached: dict[int, list[float]] = {}
            for step in range(length):
                job.check()
                for lane, records in enumerate(episode.step(driven.get(step))):
                    if records and isinstance(records[0], EpisodeStep):
                        reached[lane] = pack_pose(records[0])
            if list(reached.values()) != poses:
                raise InputError("This episode cannot go on, since it no longer runs the same way. Start it again.")
            return message("begun", recording=Recording.of(episode.worlds[0], inputs["policies"]).fields)

    def _open(self, job: Job, inputs: Json) -> LiveEpisode:
        names, seed = inputs["policies"][:2], episode_seed(inputs["seed"])
        home = self.services.hosting.check_map(unpack_home(inputs["whole"]).in_terms_of(self.vocabulary))
        start = inputs["start"] and home.checked_cell(inputs["start"])
        with ExitStack() as unless_opened:
            own = unless_opened.enter_context(Job(job.budget))
            own.hold(len(names) * episode_mb(home))
            own.build(home)
            reasoner = self.services.reasoner_for(own, inputs["matrix"])
            home, target = findable(home, inputs["target"], Lexicon(self.vocabulary, reasoner.matrix.words))
            spec = EpisodeSpec(home, target, start, inputs["headingDeg"], seed, Faults(**inputs["faults"]))
            worlds = [own.enter_context(closing(self._world(spec, inputs))) for _ in names]
            policies = [self.services.policy(n, w, reasoner, seed, watched=True) for n, w in zip(names, worlds)]
            unless_opened.pop_all()
        return LiveEpisode(worlds, policies, own)

    def _world(self, spec: EpisodeSpec, inputs: Json) -> World:
        if inputs["simulator"] == "built-in":
            return spec.open()
        self.services.hosting.refuse("Habitat")
        if inputs["simulator"] == "habitat":
            return spec.open(self.services.habitat)
        if inputs["number"] not in range(len(episodes := self.services.episodes)):
            raise InputError(f"The app was started with {len(episodes)} Habitat episodes, numbered from 0.")
        return HabitatWorld(episodes[inputs["number"]], self.services.habitat, self.vocabulary)

    @call
    def advance(self, job: Job, name: str, length: int, steps: int, action: Action | None) -> Json:
        """Steps that follow the page's `length`. If the episode is not just there, the page must begin it again."""
        if (episode := self._live.get(name)) is None:
            return message("lost")
        with self._stepping(job, episode):
            if episode.closed or episode.length != length:
                return message("lost")
            lanes, end = [Lane("") for _ in episode.worlds], time.monotonic() + _BATCH_S
            for _ in range(1 if action else min(steps, _BATCH_STEPS)):
                for lane, records in zip(lanes, episode.step(action), strict=True):
                    for record in records:
                        lane.add(record)
                if time.monotonic() > end:
                    break
            return message("steps", lanes=[vars(lane) for lane in lanes], notes=episode.worlds[0].notes)

    @call
    def end(self, job: Job, name: str) -> Json:
        self._live.drop(name)
        return message("ended")

    @contextmanager
    def _stepping(self, job: Job, episode: LiveEpisode) -> Iterator[None]:
        with episode.lock:
            episode.job.wanted = job.wanted
            try:
                yield
                job.check()
            except Exception:
                episode.close()
                job.check()  # a world that was closed under a step may fail in any way
                raise

    @call
    def save(self, job: Job, recording: Json, video: bool) -> Json:
        shown = Recording.from_fields(recording, "this episode")
        if not video:
            return file_message(job, "episode.json.gz", shown.save)

        def each_frame() -> None:
            job.check()
            job.budget.spend(len(shown.lanes))  # a frame takes about as long as a network call

        self.services.hosting.check_size(shown.side, CELL_M)
        job.budget.require(sum(len(lane.shots) for lane in shown.lanes))
        job.hold(_ENCODER_MB)
        job.work_on(shown.side**2)
        return file_message(job, "episode.mp4", lambda path: save_video(shown, path, each_frame))


def _holds(home: SemanticMap, word: str) -> bool:
    try:
        home, name = findable(home, word, Lexicon(home.vocabulary))
    except InputError:
        return False
    return name in (*home.objects, *thing_names(home))


def _is_recording(path: Path) -> bool:
    fields = read_json(path, MAX_MB)
    return isinstance(fields, dict) and (fields.get("format") == "dar-recording" or "lanes" in fields)
