"""The fitted part of the goal rule: from what is imagined beyond each frontier, its chance of leading to the target."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from scipy import special

from dar_core.documents import read_document, write_document
from dar_core.errors import InputError
from dar_core.maps import grid
from dar_core.resources import shipped

SCORER_NAME, VERSION = "scorer.json", 1
_LEAST = np.repeat([1e-3, 0.03], 2)  # targets and square metres, whatever the model believes

_Four = Field(min_length=4, max_length=4)
_Positive = Annotated[float, Field(gt=0, lt=1000)]


@dataclass(frozen=True)
class Scorer:
    """A softmax over the frontiers. Each has four amounts: `beyond.MEASURES` of the targets, then of the floor."""

    weights: Annotated[tuple[Annotated[float, Field(gt=-100, lt=100)], ...], _Four]  # of the amounts' logarithms
    typical: Annotated[tuple[_Positive, ...], _Four]  # the amounts for each metre of a frontier that is off the canvas
    onward_m: _Positive  # the usual walk from a frontier to the target that it leads to
    source: str = ""  # what it was fitted on

    __pydantic_config__ = ConfigDict(extra="forbid")

    def chances(self, amounts: grid.Field) -> grid.Field:
        return np.asarray(special.softmax(features(amounts) @ self.weights))

    @classmethod
    def load(cls, path: Path) -> "Scorer":
        try:
            return TypeAdapter(cls).validate_python(read_document(path, "scorer", VERSION))
        except ValidationError as error:
            first = error.errors()[0]
            raise InputError(f"Cannot load {path.name}: {first['loc'][0]}: {first['msg']}.") from None

    def save(self, path: Path) -> None:
        write_document(path, "scorer", VERSION, vars(self))


def features(amounts: grid.Field) -> grid.Field:
    return np.asarray(np.log(amounts + _LEAST))


@cache
def shipped_scorer() -> Scorer:
    return Scorer.load(shipped("assets", SCORER_NAME))


def scorer_path(checkpoint: Path) -> Path:
    """Where a checkpoint's own scorer is, if it has one."""
    return checkpoint / SCORER_NAME if checkpoint.is_dir() else checkpoint.with_name(SCORER_NAME)


def scorer_for(checkpoint: Path) -> Scorer:
    return Scorer.load(path) if (path := scorer_path(checkpoint)).is_file() else shipped_scorer()
