"""Sets of navigation episodes."""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path, PurePosixPath
from typing import TypeVar
from zlib import crc32

import numpy as np
from numpy.random import Generator

from dar_core.errors import InputError
from dar_core.homes.things import thing_names
from dar_core.knowledge.lexicon import Lexicon
from dar_core.maps.grid import Cell
from dar_core.maps.semantic_map import SemanticMap
from dar_core.worlds.findable import findable
from dar_core.worlds.goal_geometry import GoalGeometry, Start, random_starts
from dar_core.worlds.habitat.episodes import HabitatEpisode, read_episodes
from dar_core.worlds.habitat.world import CLEARANCE_M
from dar_core.worlds.world import RADIUS_M

Item = TypeVar("Item")
_DRAWN = 20
_MAX_MB = 64


@dataclass(frozen=True)
class Task:
    source: Path | HabitatEpisode
    name: str  # of the file
    number: int  # within the file
    target: str
    start: Cell | None = None
    heading_deg: float = 0.0

    @property
    def scene(self) -> str:
        """The home that the episode is in. One Habitat file holds many."""
        scene = None if isinstance(self.source, Path) else self.source.scene
        return PurePosixPath(scene.name).name if scene else self.name

    @property
    def key(self) -> str:
        return f"{self.name} {self.number} {self.target} {self.start} {self.heading_deg}"


@dataclass(frozen=True)
class Targets:
    """What drawn episodes search for, in place of the goal classes."""

    lexicon: Lexicon
    words: Sequence[str]
    things: bool  # whether also for each of a home's things that has a word

    def starts(self, rng: Generator, home: SemanticMap, count: int, clearance_m: float) -> list[Start]:
        """They take the words in turn, in an order of their own for each home. A home with none has no episodes."""
        words = [self.lexicon.word(text).name for text in self.words]
        known = (word.name for name in thing_names(home) if self.things and (word := self.lexicon.find(name)))
        words += [name for name in known if not home.vocabulary.find(name)]
        geometries: list[GoalGeometry] = []
        for word in rng.permutation(sorted(set(words))).tolist():
            if len(geometries) < count:
                with suppress(InputError):
                    whole, name = findable(home, word, self.lexicon)
                    geometries.append(random_starts(rng, whole, 1, clearance_m, [name])[0][0])
        turns = islice(cycle(geometries), count)
        return [(geometry, geometry.random_start(rng), round(rng.uniform(0, 360), 1)) for geometry in turns]


def tasks_in(
    files: Sequence[Path],
    load: Callable[[Path], SemanticMap],
    each: int | None,
    seed: int,
    for_habitat: bool = False,
    scenes: Path | None = None,
    draw: Targets | None = None,
) -> list[Task]:
    """A map's episodes are in the `.episodes.jsonl` beside it or, if there is none, drawn from the seed.

    With `draw`, they are always drawn, for those targets.
    """
    if len({file.stem for file in files}) < len(files):
        raise InputError("Two of the homes have the same file name, so their results could not be told apart.")
    tasks: list[Task] = []
    for file in files:
        if file.suffix.lower() == ".gz":
            if draw:
                raise InputError(f"The episodes of {file.name} have their own targets.")
            episodes = enumerate(read_episodes(file, scenes and scenes.absolute()))
            tasks += spread([Task(episode, file.name, n, episode.category) for n, episode in episodes], each)
        elif not draw and (listed := file.with_suffix(".episodes.jsonl")).exists():
            tasks += spread(list(_read(file, listed)), each)
        else:
            rng = np.random.default_rng([seed, crc32(file.stem.encode())])
            drawn = draw.starts if draw else random_starts
            starts = drawn(rng, load(file), each or _DRAWN, CLEARANCE_M if for_habitat else RADIUS_M)
            tasks += [Task(file, file.stem, n, geometry.target, *rest) for n, (geometry, *rest) in enumerate(starts)]  # type: ignore[arg-type]
    if not tasks:
        raise InputError(
            "No home holds any of those targets within reach." if draw else "There are no episodes to run."
        )
    return tasks


def spread(items: list[Item], count: int | None) -> list[Item]:
    """`count` of the items, evenly spaced."""
    return items if count is None or count >= len(items) else [items[n * len(items) // count] for n in range(count)]


def _read(home: Path, listed: Path) -> Iterator[Task]:
    if listed.stat().st_size > _MAX_MB << 20:
        raise InputError(f"Cannot load {listed.name}: it is over the limit of {_MAX_MB} MB.")
    try:
        lines = listed.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"Cannot load {listed.name}: it is not UTF-8. Save it as UTF-8.") from None
    for number, line in enumerate(lines):
        if line.strip():
            try:
                entry = {key.strip().lower(): value for key, value in json.loads(line).items()}
                if not math.isfinite(heading_deg := float(entry["heading_deg"])):
                    raise ValueError(heading_deg)
                start = int(entry["row"]), int(entry["col"])
                yield Task(home, home.stem, number, str(entry["target"]), start, heading_deg)
            except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError):
                needs = f"an episode is a JSON object with target, row, col and heading_deg, not {line[:100]!r}"
                raise InputError(f"{listed.name}, line {number + 1}: {needs}.") from None
