"""The agent's semantic map, built up from what each frame shows."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from dar_core.errors import InputError
from dar_core.maps.frame import Frame
from dar_core.maps.grid import (
    NEIGHBOURHOOD,
    Cell,
    Field,
    Mask,
    as_cell,
    bounding_box,
    cells_of,
    grow,
    nearest,
    shrink,
    touching,
)
from dar_core.maps.semantic_map import SemanticMap, reframe
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, GIBSON, UNKNOWN, WALL, Vocabulary
from dar_core.navigation.projection import project
from dar_core.worlds.world import Observation

CELL_M = 0.05
_MARGIN = 12  # cells of unknown round a snapshot
_HIT, _SOLID_RANGE = 2, (-3, 8)  # a sighting of an obstacle outweighs two of floor
_NAMED, _UNNAMED, _MOST_VOTES = 3, 1, 15  # a detection outweighs three frames that missed the object
STOREY_M = 1.0
_OVERHANG_M = 0.25  # floor can show under an obstacle that begins this high
_BLIND, _HOLE, _TOO_NEAR = 1, 2, 4
_LAYERS = {
    "known": bool,
    "solid": np.int8,
    "tall": bool,
    "label": np.uint8,
    "votes": np.int8,
    "lowest": np.float32,  # the heights that an obstacle spans
    "top": np.float32,
    "void": np.uint8,  # flags for what gave no reading
}


def cell_at(point: Field) -> Cell:
    """The cell, in the frame of the pose, that holds a point."""
    return as_cell(np.floor(point / CELL_M))


@dataclass(frozen=True, eq=False)
class MapSnapshot:
    """The map at one step. Its global cells are those of the pose's frame."""

    seen: SemanticMap  # tidied for the goal policy; its position is the agent's
    obstacles: Mask  # only what was sensed
    tall: Mask
    top: Field  # the height of each obstacle; less than 0 for a drop
    fringe: Mask  # the unknown cells beside the floor
    storey: int

    def including(self, cell: Cell) -> "MapSnapshot":
        """Grown, if need be, to hold a global cell."""
        local, shape = self.seen.to_local(cell), self.seen.shape
        rows, cols = (slice(min(at - _MARGIN, 0), max(at + 1 + _MARGIN, side)) for at, side in zip(local, shape))
        if (rows, cols) == (slice(0, shape[0]), slice(0, shape[1])):
            return self
        layers = (reframe(layer, (rows, cols), 0) for layer in (self.obstacles, self.tall, self.top, self.fringe))
        obstacles, tall, top, fringe = layers
        return MapSnapshot(self.seen.reframed((rows, cols)), obstacles, tall, top, fringe, self.storey)

    def with_walls(self, cells: Mask) -> "MapSnapshot":
        """As the goal policy is to see it; what was sensed stays as it is."""
        return replace(self, seen=replace(self.seen, labels=np.where(cells, np.uint8(WALL), self.seen.labels)))


class Storey:
    """One floor's evidence, on a grid that grows as the agent moves."""

    def __init__(self, elevation: float, cell: Cell) -> None:
        self.elevation, self.origin = elevation, np.array(cell)
        self.layers: dict[str, NDArray] = {name: np.zeros((1, 1), kind) for name, kind in _LAYERS.items()}

    def cover(self, cell: Cell, sight: int) -> None:
        local, shape = cell - self.origin, np.array(self.layers["known"].shape)
        if (local < sight).any() or (local + sight >= shape).any():
            low, high = np.minimum(local - sight - 40, 0), np.maximum(local + sight + 40, shape)
            box = slice(low[0], high[0]), slice(low[1], high[1])
            self.layers = {name: reframe(layer, box, 0) for name, layer in self.layers.items()}
            self.origin = self.origin + low

    def indices(self, points: Field) -> NDArray[np.intp]:
        cells = np.floor(points / CELL_M).astype(np.intp) - self.origin
        return np.asarray(cells[:, 0] * self.layers["known"].shape[1] + cells[:, 1])

    def middles(self, indices: NDArray[np.intp]) -> Field:
        return (np.column_stack(np.divmod(indices, self.layers["known"].shape[1])) + self.origin + 0.5) * CELL_M


class Mapper:
    """Give it each observation, and take the map at any time. Each storey has a map of its own.

    A robot stands on floor, and so does whatever is just below its view. That is not assumed of a `hand_held` camera.
    A `wary` robot takes a hole in the floor, or something too near to measure, for an obstacle.
    """

    def __init__(self, vocabulary: Vocabulary = GIBSON, hand_held: bool = False, wary: bool = True) -> None:
        self._vocabulary, self._hand_held, self._wary, self._detected = vocabulary, hand_held, wary, False
        self._storeys: list[Storey] = []

    def update(self, observation: Observation) -> None:
        pose = observation.pose
        self._here = cell_at(pose.point)
        self._detected |= observation.scores is not None
        level = [storey for storey in self._storeys if abs(storey.elevation - pose.elevation) < STOREY_M]
        if not level:
            self._storeys.append(Storey(pose.elevation, self._here))
        self._storey = storey = min(self._storeys, key=lambda each: abs(each.elevation - pose.elevation))
        storey.cover(self._here, _sight(observation))
        known, solid, tall, label, votes, lowest, top, void = (layer.ravel() for layer in storey.layers.values())

        projection = project(observation)
        floor, hits = storey.indices(projection.floor), storey.indices(projection.solid)
        known[floor] = known[hits] = True
        # Floor under a table says nothing of the table. That is gone only if the camera sees through where it was.
        hanging = np.flatnonzero((solid[floor] > 0) & (lowest[floor] > _OVERHANG_M))
        _, beyond = observation.look_at(np.column_stack([storey.middles(floor[hanging]), lowest[floor[hanging]]]))
        floor = np.delete(floor, hanging[~(beyond > 2 * CELL_M)])
        fresh = hits[solid[hits] <= 0]
        lowest[fresh], top[fresh] = np.inf, -np.inf
        np.minimum.at(lowest, hits, projection.heights)
        np.maximum.at(top, hits, projection.heights)
        raised = np.minimum(solid[hits].clip(-1) + _HIT, _SOLID_RANGE[1])
        solid[floor] = np.maximum(solid[floor] - 1, _SOLID_RANGE[0])
        solid[hits] = raised
        tall[hits[projection.heights > observation.camera.height_m]] = True
        if not self._hand_held:
            under = storey.indices(pose.point[None])
            known[storey.indices(projection.assumed_floor)] = known[under] = True
            solid[under] = _SOLID_RANGE[0]
        if self._wary and not self._hand_held:
            void[storey.indices(projection.blind)] |= _BLIND
            void[storey.indices(projection.holes)] |= _HOLE
            void[storey.indices(projection.too_near)] |= _TOO_NEAR

        # A running majority vote on each cell's class. Within a frame, an object outranks plain obstacle.
        order = np.argsort(projection.labels, kind="stable")[::-1]
        cells, first = np.unique(hits[order], return_index=True)
        said = projection.labels[order][first]
        weight = np.where(said >= FIRST_OBJECT, _NAMED, _UNNAMED)
        tally = votes[cells] + np.where(said == label[cells], weight, -weight)
        overturned = (tally < 0) | ((label[cells] < FIRST_OBJECT) & (said >= FIRST_OBJECT))
        label[cells] = np.where(overturned, said, label[cells])
        votes[cells] = np.where(overturned, weight, np.minimum(tally, _MOST_VOTES))

    def map(self) -> SemanticMap:
        """The present storey so far. Its position is the camera's, or the nearest floor to that.

        What a detector named in one frame only is a plain obstacle.
        """
        seen = self.snapshot().seen
        rows, cols = (slice(at, at + side) for at, side in zip(seen.origin - self._storey.origin, seen.shape))
        confirmed = reframe(self._storey.layers["votes"], (rows, cols), 0) > _NAMED
        for name in seen.objects if self._detected else ():
            pieces, _ = ndimage.label(grow(cells := seen.labels == self._vocabulary.label(name)))
            seen.labels[cells & ~np.isin(pieces, pieces[cells & confirmed])] = WALL
        floor = cells_of(seen.labels == FLOOR)
        return replace(seen, position=nearest(floor, seen.to_local(self._here))) if len(floor) else seen

    def snapshot(self) -> MapSnapshot:
        """The map so far, cropped to what is known, with what a planner needs besides."""
        if not self._storeys:
            raise InputError("There is no map yet. Give the mapper an observation first.")
        storey = self._storey
        kept = storey.layers["known"].copy()
        kept[as_cell(self._here - storey.origin)] = True
        rows, cols = (slice(span.start - _MARGIN, span.stop + _MARGIN) for span in bounding_box(kept))
        known, solid, tall, label, top, void = (
            reframe(storey.layers[name], (rows, cols), 0) for name in ("known", "solid", "tall", "label", "top", "void")
        )
        void *= solid == 0  # until something is seen there
        obstacles = (solid > 0) | (void & _HOLE > 0) | (void & _TOO_NEAR > 0) & ~known
        known = known & (void & _BLIND == 0) | obstacles
        floor = known & ~obstacles
        labels = np.where(obstacles, np.maximum(label, WALL), np.where(known, np.uint8(FLOOR), np.uint8(UNKNOWN)))
        cracks = shrink(grow(known)) & ~known  # slivers between one ray and the next
        sensed, spots = np.where(known, labels, np.uint8(FLOOR)), cells_of(cracks)
        around = (spots[:, None] + NEIGHBOURHOOD).clip(0, np.subtract(known.shape, 1))
        labels[cracks] = sensed[around[..., 0], around[..., 1]].max(axis=1)
        fringe = (labels == UNKNOWN) & touching(floor | cracks)
        origin = as_cell(storey.origin + np.array([rows.start, cols.start]))
        position = as_cell(np.subtract(self._here, origin))
        frame = Frame().from_cell(*origin, CELL_M)
        seen = SemanticMap(labels, CELL_M, position, vocabulary=self._vocabulary, frame=frame, origin=origin)
        return MapSnapshot(
            seen, obstacles, tall & obstacles, np.where(solid > 0, top, 0), fringe, self._storeys.index(storey)
        )


def _sight(observation: Observation) -> int:
    """More cells than a corner of the image reaches."""
    rise, swing = (np.abs(slopes).max() for slopes in observation.camera.slopes(observation.depth.shape))
    return round(observation.camera.depth_range_m[1] * math.hypot(1, rise, swing) / CELL_M) + 2
