"""Habitat's ObjectNav episode files, in the Gibson, MP3D and HM3D dialects."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from dar_core.documents import read_json
from dar_core.errors import InputError

HOME_KEY = "dar_home"  # in the files that we export: the name of the map that the scene was raised from
_MAX_MB = 1024


@dataclass(frozen=True)
class HabitatEpisode:
    scene: str  # as the file names it
    dataset_config: str
    category: str
    position: list[float]
    rotation: list[float]  # x, y, z, w
    view_points: list[list[float]]  # Gibson v1.1 has none
    folders: tuple[Path, ...]  # where its scene may be
    home: Path | None

    def files(self) -> dict[str, str]:
        """The scene, and the data set's configuration, without which Habitat misplaces a semantic mesh."""
        scene = self._locate(self.scene)
        if self.dataset_config != "default":
            return {"scene": str(scene), "dataset_config": str(self._locate(self.dataset_config))}
        nearby = (path for folder in scene.parents[:2] for path in sorted(folder.glob("*.scene_dataset_config.json")))
        if (config := next(nearby, None)) is None and scene.with_name(f"{scene.stem}_semantic.ply").exists():
            raise InputError(
                f"{scene.name} needs its data set's .scene_dataset_config.json in its folder or the one above. "
                "habitat-sim's DATASETS.md links to Gibson's and MP3D's."
            )
        return {"scene": str(scene), "dataset_config": str(config or "default")}

    def _locate(self, name: str) -> Path:
        """The file that an episode names, under any of the folders, with any leading part of its path dropped."""
        parts = PurePosixPath(name).parts
        for skip in range(len(parts)):
            for folder in self.folders:
                if (path := folder.joinpath(*parts[skip:])).is_file():
                    return path.resolve()
        raise InputError(f"The scene file {name} was not found. Name the folder that holds it with --scenes.")


def read_episodes(path: Path, scenes: Path | None = None) -> list[HabitatEpisode]:
    """The episodes in a `.json.gz` or, if it has none of its own, in the `content` folder beside it."""
    folders = (scenes,) if scenes else (Path("data/scene_datasets"), path.parent, Path())
    episodes = _read_one(path, folders)
    if not episodes:
        episodes = [each for part in sorted(path.parent.glob("content/*.json.gz")) for each in _read_one(part, folders)]
    if not episodes:
        raise InputError(f"{path.name} has no episodes, and there are none in a content folder beside it.")
    return episodes


def _read_one(path: Path, folders: tuple[Path, ...]) -> list[HabitatEpisode]:
    data = read_json(path, _MAX_MB)
    try:
        shared = {key: _view_points(goals) for key, goals in data.get("goals_by_category", {}).items()}
        episodes = []
        for entry in data["episodes"]:
            scene, category, rotation = entry["scene_id"], entry["object_category"], entry["start_rotation"]
            points = shared.get(f"{PurePosixPath(scene).name}_{category}") or _view_points(entry.get("goals") or [])
            if "floor_id" in entry or not points:  # Gibson v1.1 writes w first
                rotation = [*rotation[1:], rotation[0]]
            home = path.with_name(data[HOME_KEY]) if HOME_KEY in data else None
            config = entry.get("scene_dataset_config") or "default"
            episodes.append(
                HabitatEpisode(scene, config, category, entry["start_position"], rotation, points, folders, home)
            )
    except (KeyError, TypeError, AttributeError, IndexError) as error:
        raise InputError(f"Cannot load {path.name}: it is not an ObjectNav episode file ({error!r}).") from None
    return episodes


def _view_points(goals: list[dict[str, Any]]) -> list[list[float]]:
    return [view["agent_state"]["position"] for goal in goals for view in goal.get("view_points") or []]
