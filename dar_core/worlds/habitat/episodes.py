"""Habitat's ObjectNav episode files, in the Gibson, MP3D and HM3D dialects."""

import math
import reprlib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from dar_core.documents import read_json
from dar_core.errors import InputError
from dar_core.worlds.habitat.bodies import LOCOBOT, STRETCH, Body
from dar_core.worlds.habitat.scenes import Scene, absolute

HOME_KEY = "dar_home"  # in the files that we export: the name of the map that the scene was raised from
_MAX_MB = 1024
_FARTHEST_M = 1e4
_HM3D_V2 = ("/hm3d_v0.2/", "/hm3d/v2/", "/objectnav_hm3d_v2/")  # in the scene's name or the episode file's path


@dataclass(frozen=True)
class HabitatEpisode:
    file: Path
    scene: Scene | None = None  # None only if there is a fault
    category: str = ""
    position: list[float] = field(default_factory=list)
    rotation: list[float] = field(default_factory=list)  # x, y, z, w
    view_points: list[list[float]] = field(default_factory=list, repr=False)  # Gibson v1.1 has none
    body: Body = LOCOBOT
    home: Path | None = None
    fault: str | None = None  # why it cannot be run. It keeps its place, so that the others keep their numbers

    @property
    def files(self) -> list[Path]:
        """The files whose contents decide how it goes."""
        home = [self.home] if self.home and self.home.is_file() else []
        return [self.file, *home, *(self.scene.files() if self.scene else ())]

    def searching_for(self, word: str) -> "HabitatEpisode":
        """The same start, with whatever the scene's annotations call `word` as the goal."""
        return replace(self, category=word, view_points=[])


def read_episodes(path: Path, scenes: Path | None = None) -> list[HabitatEpisode]:
    """The episodes in a `.json.gz` or, if it has none of its own, in the `content` folder beside it."""
    path = absolute(path)
    # Habitat keeps episodes under data/datasets, and scenes under data/scene_datasets.
    beside = [up.with_name("scene_datasets") for up in path.parents if up.name == "datasets"]
    places = [scenes] if scenes else [*beside, Path("data/scene_datasets"), path.parent, Path()]
    folders = tuple(map(absolute, places))
    # Gibson v1.1 also keeps a PointNav stub for each scene there, named after the scene's file.
    parts = [part for part in sorted(path.parent.glob("content/[!.]*.json.gz")) if not part.match("*.glb.json.gz")]
    episodes = _read_one(path, folders) or [episode for part in parts for episode in _read_one(part, folders)]
    if not episodes:
        raise InputError(f"{path.name} has no ObjectNav episodes, and there are none in a content folder beside it.")
    named = {episode.scene for episode in episodes if episode.scene}
    if (missing := {scene for scene in named if not scene.find()}) == named:
        return episodes  # the fault is the set-up's, and opening any of them says so
    return [
        replace(each, fault=f"its scene {each.scene.name} is not with the others.")
        if each.scene and each.scene in missing
        else each
        for each in episodes
    ]


def _read_one(path: Path, folders: tuple[Path, ...]) -> list[HabitatEpisode]:
    data = read_json(path, _MAX_MB)
    entries = data.get("episodes") if isinstance(data, dict) else None
    if not isinstance(entries, list) or (entries and not any(map(_is_object_nav, entries))):
        raise InputError(f"Cannot load {path.name}: it is not an ObjectNav episode file.")
    shared = data.get("goals_by_category") or {}

    @cache
    def shared_points(key: str) -> list[list[float]]:
        return _view_points(shared.get(key, []))

    def parse(entry: dict[str, Any]) -> HabitatEpisode:
        name, category = _text(entry, "scene_id"), _text(entry, "object_category")
        config = _text(entry, "scene_dataset_config") if entry.get("scene_dataset_config") else "default"
        position = _numbers(entry["start_position"], 3, "start_position")
        rotation = _numbers(entry["start_rotation"], 4, "start_rotation")
        points = shared_points(f"{PurePosixPath(name).name}_{category}") or _view_points(entry.get("goals") or [])
        if "floor_id" in entry or not (points or shared):  # Gibson v1.1 writes w first
            rotation = [*rotation[1:], rotation[0]]
        elif not points:
            raise InputError(f"the file has no view points for its {category}.")
        if abs(math.hypot(rotation[1], rotation[3]) - 1) > 0.01 or math.hypot(rotation[0], rotation[2]) > 0.01:
            raise InputError(f"its start_rotation, {entry['start_rotation']}, is not a turn about the vertical.")
        v2 = any(mark in f"/{name} {path.as_posix()}" for mark in _HM3D_V2)
        scene = Scene(name, config, "0.2" if v2 else "0.1", folders)
        home = path.with_name(_text(data, HOME_KEY)) if HOME_KEY in data else None
        return HabitatEpisode(path, scene, category, position, rotation, points, STRETCH if v2 else LOCOBOT, home)

    episodes = []
    for entry in entries:
        try:
            episodes.append(parse(entry))
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            category = str(entry["object_category"])[:100] if _is_object_nav(entry) else ""
            episodes.append(HabitatEpisode(path, category=category, fault=_fault(error)))
    return episodes


def _fault(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    return f"it has no {error.args[0]}." if isinstance(error, KeyError) else "it is not laid out as an episode."


def _is_object_nav(entry: Any) -> bool:
    return isinstance(entry, dict) and "object_category" in entry


def _text(entry: dict[str, Any], key: str) -> str:
    if not isinstance(value := entry[key], str) or not value:
        raise InputError(f"its {key} must be a name, not {reprlib.repr(value)}.")
    return value


def _numbers(values: Any, count: int, name: str) -> list[float]:
    numeric = isinstance(values, list) and all(
        type(each) in (int, float) and abs(each) < _FARTHEST_M for each in values
    )
    if not numeric or len(values) != count:
        raise InputError(f"its {name} must be {count} numbers within {_FARTHEST_M:g} of 0, not {reprlib.repr(values)}.")
    return list(values)


def _view_points(goals: list[dict[str, Any]]) -> list[list[float]]:
    views = (view for goal in goals for view in goal.get("view_points") or [])
    return [_numbers(view["agent_state"]["position"], 3, "goal's view point") for view in views]
