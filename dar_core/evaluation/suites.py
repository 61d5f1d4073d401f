"""Sets of navigation episodes."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np

from dar_core.errors import InputError
from dar_core.maps.grid import Cell
from dar_core.maps.semantic_map import SemanticMap
from dar_core.worlds.course import GOALS, Course


@dataclass(frozen=True)
class Task:
    home: Path
    number: int  # within its home
    target: str
    start: Cell
    heading_deg: float


def tasks_in(homes: Sequence[Path], each: int | None, seed: int) -> list[Task]:
    """A home's episodes are in the `.episodes.jsonl` beside it or, if there is none, drawn from the seed."""
    tasks = []
    for home in homes:
        listed = home.with_suffix(".episodes.jsonl")
        tasks += _spread(list(_read(home, listed)), each) if listed.exists() else list(_draw(home, each or 20, seed))
    return tasks


def _spread(tasks: list[Task], count: int | None) -> list[Task]:
    return tasks if count is None or count >= len(tasks) else [tasks[n * len(tasks) // count] for n in range(count)]


def _read(home: Path, listed: Path) -> Iterator[Task]:
    lines = [(number, line) for number, line in enumerate(listed.read_text("utf-8-sig").splitlines(), 1) if line.strip()]
    for index, (number, line) in enumerate(lines):
        try:
            entry = json.loads(line)
            yield Task(home, index, str(entry["target"]), (int(entry["row"]), int(entry["col"])), float(entry["heading_deg"]))
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{listed.name}, line {number}: an episode needs target, row, col and heading_deg.") from None


def _draw(path: Path, count: int, seed: int) -> Iterator[Task]:
    home, rng = SemanticMap.load(path), np.random.default_rng([seed, crc32(path.stem.encode())])
    courses = reachable_goals(home)
    for number in range(count):
        course = courses[number % len(courses)]
        yield Task(path, number, course.target, course.random_start(rng), round(rng.uniform(0, 360), 1))


def reachable_goals(home: SemanticMap) -> list[Course]:
    courses = []
    for target in GOALS:
        try:
            course = Course(home, target)
        except InputError:
            continue
        if (course.goal & course.largest_region).any():
            courses.append(course)
    if not courses:
        raise InputError(f"This home has none of the goals within reach ({', '.join(GOALS)}).")
    return courses
