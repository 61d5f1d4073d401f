"""Episodes as JSON. The page is sent the same records that a recording holds; docs/formats.md describes them."""

import base64
import io
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from PIL import Image
from pydantic import AfterValidator, BaseModel, Field, ValidationError

from dar_core.documents import read_document, write_document
from dar_core.errors import InputError
from dar_core.maps.formats.common import MAX_SIDE
from dar_core.maps.packing import Json, pack, pack_home, pack_map, unpack, unpack_home
from dar_core.maps.vocabulary import GIBSON, Vocabulary
from dar_core.navigation.agent import State
from dar_core.navigation.episode import EpisodeStep, Outcome
from dar_core.navigation.exploration import PolicyCall
from dar_core.navigation.mapper import CELL_M
from dar_core.reasoning.packing import pack_result
from dar_core.worlds.world import World

VERSION = 1
MAX_MB = 256
_WIDTH, _MOST_PIXELS = 320, 1024  # a side of the depth and the labels as written; and of any picture, at most
_MOST_STEPS, _MOST_CELLS, _MOST_UNPACKED = 10_001, 50_000, 2 << 30  # in a lane; in a path; in all the grids together


def _small_jpeg(text: str) -> str:
    if max(Image.open(io.BytesIO(base64.b64decode(text)), formats=["JPEG"]).size) > _MOST_PIXELS:
        raise ValueError(f"a picture has at most {_MOST_PIXELS} pixels a side")
    return text


_Number = Annotated[float, Field(strict=True, gt=-1e6, lt=1e6)]
_Cell = tuple[_Number, _Number]
_Cells = Annotated[list[_Cell], Field(max_length=_MOST_CELLS)]
_Figures = Annotated[dict[str, _Number], Field(max_length=8)]
_Jpeg = Annotated[str, AfterValidator(_small_jpeg)]


class _Frontier(BaseModel):
    position: _Cell
    cells: _Cells
    score: _Number | None = None
    parts: _Figures = {}


class _PolicyCall(BaseModel):
    explanation: str
    frontiers: list[_Frontier]


class _Step(BaseModel):
    step: int
    pose: tuple[_Number, _Number, _Number]
    colour: _Jpeg
    depth: _Jpeg
    goal: _Cell | None
    path: _Cells
    seesTarget: bool
    walked: _Number
    thought: _PolicyCall | None
    state: State | None = None
    progress: Literal["nearer", "aside", "away"] | None = None
    waste: _Figures = {}


class _Outcome(BaseModel):
    success: bool
    spl: _Number
    dts: Annotated[float, Field(strict=True)] | None
    shortest_m: _Number
    shortest_way: _Cells = []


class _Lane(BaseModel):
    policy: str
    shots: Annotated[list[_Step], Field(min_length=1, max_length=_MOST_STEPS, fail_fast=True)]
    outcome: _Outcome | None = None


class _Stored(BaseModel):
    """What the page and the video rely on, apart from the grids."""

    target: str
    simulator: str
    lanes: Annotated[list[_Lane], Field(min_length=1, max_length=2)]


@dataclass
class Lane:
    """One policy's run."""

    policy: str
    shots: list[Json] = field(default_factory=list)
    outcome: Json | None = None

    def add(self, record: EpisodeStep | Outcome) -> None:
        if isinstance(record, Outcome):
            self.outcome = asdict(record)
        else:
            self.shots.append(_pack_step(record))


@dataclass
class Recording:
    """One episode, run by one policy or raced by two."""

    target: str
    simulator: str
    home: Json | None
    lanes: list[Lane]
    classes: Sequence[str] = GIBSON.classes

    @classmethod
    def of(cls, world: World, policies: list[str]) -> "Recording":
        home = None
        if world.truth:
            home = pack_home(replace(world.truth.in_terms_of(world.vocabulary, lossy=True), origin=(0, 0)))
        return cls(world.target, world.name, home, [Lane(name) for name in policies], world.vocabulary.classes)

    @property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(tuple(self.classes))

    @property
    def fields(self) -> Json:
        return {**vars(self), "lanes": [vars(lane) for lane in self.lanes]}

    @property
    def side(self) -> int:
        """The longer side, in cells, of the box round all its maps."""
        maps = [shot["map"] for lane in self.lanes for shot in lane.shots]
        spans = (
            max(each[start] + each[size] for each in maps) - min(each[start] for each in maps)
            for start, size in (("top", "height"), ("left", "width"))
        )
        return int(max(*spans, *(grid[size] for grid in self._grids() for size in ("height", "width"))))

    def save(self, path: str | Path) -> None:
        write_document(path, "recording", VERSION, self.fields)

    @classmethod
    def load(cls, path: str | Path) -> "Recording":
        return cls.from_fields(read_document(path, "recording", VERSION, MAX_MB), Path(path).name)

    @classmethod
    def from_fields(cls, fields: Json, name: str) -> "Recording":
        damaged = f"Cannot load {name}: it is damaged, or is not a recording"
        try:
            _Stored.model_validate(fields)
            classes = Vocabulary(tuple(fields.get("classes", GIBSON.classes))).classes
            lanes = [Lane(**lane) for lane in fields["lanes"]]
            recording = cls(fields["target"], fields["simulator"], fields["home"], lanes, classes)
            cells = sum(grid["height"] * grid["width"] for grid in recording._grids())
            if recording.side > MAX_SIDE or cells > _MOST_UNPACKED:
                raise InputError(f"its maps span over {MAX_SIDE} cells, or unpack to over {_MOST_UNPACKED >> 30} GB")
            for grid in recording._grids():
                unpack(grid)
            if recording.home:
                unpack_home(recording.home)
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            raise InputError(f"{damaged} ({'.'.join(map(str, first['loc']))}: {first['msg']}).") from None
        except InputError as error:
            raise InputError(f"Cannot load {name}: {error}") from None
        except (KeyError, IndexError, TypeError, AttributeError, ValueError, OSError, zlib.error) as error:
            raise InputError(f"{damaged}.") from error
        return recording

    def _grids(self) -> Iterator[Json]:
        if self.home:
            yield from (self.home["truth"], self.home["opaque"])
        for shot in (shot for lane in self.lanes for shot in lane.shots):
            yield from (shot["map"], shot["labels"])
            if "samples" in (policy_call := shot["thought"] or {}):
                yield from (policy_call["glow"], policy_call["samples"][0], *policy_call["samples"][1:])


def pack_pose(step: EpisodeStep) -> list[float]:
    """Row and column in the mapper's cells, and the heading."""
    pose = step.observation.pose
    return [round(pose.down / CELL_M, 2), round(pose.across / CELL_M, 2), round(pose.heading, 4)]


def _pack_step(step: EpisodeStep) -> Json:
    observation, snapshot = step.observation, step.snapshot
    assert observation.colour is not None, "a recorded world must be shaded"
    pick = slice(None, None, max(max(observation.depth.shape) // _WIDTH, 1))
    nearness = np.where(observation.depth > 0, 255 - 235 * observation.depth / observation.camera.depth_range_m[1], 255)
    return {
        "step": step.step,
        "action": step.action and step.action.value,
        "pose": pack_pose(step),
        "colour": _jpeg(observation.colour),
        "depth": _jpeg(nearness[pick, pick].astype(np.uint8)),
        "labels": pack(observation.labels[pick, pick]),
        "map": pack_map(snapshot.seen),
        "goal": step.goal,
        "path": step.path.tolist(),
        "seesTarget": step.sees_target,
        "walked": round(step.walked_m, 2),
        "collisions": step.collisions,
        "state": step.state.value,
        "byHand": step.by_hand,
        "inView": step.in_view,
        "progress": step.progress,
        "waste": {part: round(metres, 2) for part, metres in step.waste_m.items()},
        "thought": step.policy_call and _pack_policy_call(step.policy_call),
    }


def _pack_policy_call(policy_call: PolicyCall) -> Json:
    situation, decision = policy_call.situation, policy_call.decision
    if decision.result is None:
        to_global = situation.seen.to_global
        frontiers = [
            {"position": to_global(each.cell), "cells": to_global(each.frontier.cells).tolist()}
            for each in situation.options
        ]
        return {"explanation": decision.why, "frontiers": frontiers}
    return {**pack_result(decision.result), "settings": asdict(decision.result.settings)}


def _jpeg(pixels: np.ndarray) -> str:
    buffer = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(pixels)).save(buffer, "JPEG", quality=85)
    return base64.b64encode(buffer.getvalue()).decode()
