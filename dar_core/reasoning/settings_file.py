"""A settings file: with the map, all that is needed to repeat a run."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from dar_core.documents import read_versioned, write_document
from dar_core.errors import InputError
from dar_core.fingerprint import digest
from dar_core.maps.grid import Cell, bounding_box
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR
from dar_core.reasoning.settings import PLAIN, Settings

VERSION = 3


@dataclass(frozen=True)
class SettingsFile:
    target: str | None
    position: Cell | None
    settings: Settings
    map_digest: str | None = None  # of the known part of the map that the position is on
    map_corner: Cell | None = None  # the first cell of that part

    @classmethod
    def of(cls, seen: SemanticMap, target: str | None, settings: Settings) -> "SettingsFile":
        known = _known_part(seen)
        return cls(target, seen.position, settings, _digest(known), seen.to_local(known.origin))

    def position_on(self, seen: SemanticMap) -> tuple[Cell | None, str | None]:
        """Where the agent starts on a map, and a note if there were two places to choose from."""
        if self.position is None or self.position == seen.position:
            return seen.position, None
        known = _known_part(seen)
        if self.map_corner and self.map_digest == _digest(known):  # the same map, perhaps padded or cropped
            (row, col), (top, left) = self.position, self.map_corner
            return seen.to_local(known.to_global((row - top, col - left))), None
        on_floor = (
            all(0 <= at < side for at, side in zip(self.position, seen.shape)) and seen.labels[self.position] == FLOOR
        )
        if on_floor and seen.position is None:
            return self.position, None
        if on_floor and self.map_digest is None:
            return self.position, "The agent starts at the settings' position, and not at the map's own."
        return seen.position, "The settings' position belongs to another map, so it is not used."

    @classmethod
    def load(cls, path: str | Path) -> "SettingsFile":
        given, version = read_versioned(path, "settings", VERSION)
        target, map_digest = given.pop("target", None), given.pop("map_digest", None)
        try:
            if not isinstance(target, str | None):
                raise InputError(f"target must be a class name, not {target!r}.")
            position, corner = (_cell(name, given.pop(name, None)) for name in ("position", "map_corner"))
            # A file of every field from before version 3 ran with none of what that version added.
            settings = Settings().changed((PLAIN if version < 3 and "framing" in given else {}) | given)
        except InputError as error:
            raise InputError(f"Cannot load {Path(path).name}: {error}") from None
        # An earlier version may hold a setting that cannot act. Without it, the run is the same.
        return cls(target, position, settings.effective() if version < 3 else settings, map_digest, corner)

    def save(self, path: str | Path) -> None:
        fields = asdict(self)
        settings = fields.pop("settings")
        write_document(path, "settings", VERSION, fields | settings)


def _known_part(seen: SemanticMap) -> SemanticMap:
    return seen.masked(seen.known).reframed(bounding_box(seen.known))


def _digest(known: SemanticMap) -> str:
    return digest(str(known.shape).encode(), known.labels.tobytes())


def _cell(name: str, value: Any) -> Cell | None:
    if value is None:
        return None
    try:
        row, col = map(math.floor, value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a row and a column, not {value!r}.") from None
    return row, col
