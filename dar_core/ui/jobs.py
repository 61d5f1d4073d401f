"""One request's work, from the page or from an endpoint: whose budget it spends, and whether it is still wanted."""

import ctypes
import shutil
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import IO

from dar_core.errors import InputError
from dar_core.maps.semantic_map import SemanticMap
from dar_core.ui.budget import Budget
from dar_core.worlds.solids import building_s

_CALL_S = 0.045  # a network call, on one core
WORK_CELL_BYTES = 90  # at the peak of planning, walking or simulating on a map, or of saving it as a tensor
_LEAST_MB = 8  # so that the budget also bounds how many jobs a visitor has at once
_MOST_FILES = 4


class Stopped(Exception):
    """The client has stopped this job, or has gone."""


class Job(ExitStack):
    """Leaving it gives back its memory and removes its files."""

    def __init__(self, budget: Budget, wanted: Callable[[], bool] = lambda: True) -> None:
        super().__init__()
        self.budget, self.wanted = budget, wanted
        self.files: list[Path] = []
        self.hold(_LEAST_MB)

    def check(self) -> None:
        if not self.wanted():
            raise Stopped

    def hold(self, megabytes: float) -> None:
        self.enter_context(self.budget.holding(megabytes))

    def work_on(self, cells: int) -> None:
        self.hold(cells * WORK_CELL_BYTES / 2**20)

    def build(self, home: SemanticMap) -> None:
        """Pay for building a map in three dimensions, which is slow if it is ragged."""
        self.budget.spend(round(building_s(home) / _CALL_S))

    @cached_property
    def folder(self) -> Path:
        return Path(self.enter_context(tempfile.TemporaryDirectory()))

    def receive(self, name: str, file: IO[bytes]) -> None:
        """Uploads lie in a folder of their own, so one that names another file can reach only those sent with it."""
        if len(self.files) == _MOST_FILES:
            raise InputError("Open one map at a time. For a ROS map, choose its YAML file and its image together.")
        self.files.append(self.folder / Path(name).name)
        with self.files[-1].open("wb") as copy:
            shutil.copyfileobj(file, copy)


def release_memory() -> None:
    """glibc keeps what each thread has freed, so a server grows to the sum of its threads' peaks unless it is told."""
    if trim := getattr(ctypes.pythonapi, "malloc_trim", None):
        trim(0)
