"""Where a target may be, by a prediction. A word's belief comes from the classes that it is or stands near."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from dar_core.maps.grid import Cell, Field, Labels, Mask, bounding_box, cells_of, grow
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, OUTSIDE, UNKNOWN, WALL
from dar_core.planning.marching import travel_times
from dar_core.reasoning.conditioning import Conditioning
from dar_core.reasoning.predictors import Prediction

_ELSEWHERE = 0.2 / 60  # pieces in a square metre of home, whatever stands near
# Things are furniture, or lie on it or beside it. These weigh seen ground, whose mean stays near 1.
_FURNITURE, _BY_FURNITURE, _OPEN_FLOOR, _BESIDE_M = 2.5, 1.25, 0.25, 0.3
_ON_AN_OBJECT, _ON_IT_M = 0.3, 1.0  # for a thing that keeps this far from its clues, or farther
_CLOSE_M = 2.0
_LEAST_SPEED = 0.05  # through an imagined wall
_DEEPEST_M = 0.8  # into furniture that has no class


@dataclass(frozen=True)
class Clue:
    """An object that speaks for the target."""

    label: int
    is_it: bool  # or else the target stands near it
    seen: bool  # or else it is imagined


Clues = dict[Clue | None, Field]  # the expected pieces in each cell that each accounts for; None for no clue


@dataclass(frozen=True, eq=False)
class TargetBelief:
    given: Conditioning
    prediction: Prediction

    @cached_property
    def amount(self) -> Field:
        """The expected number of targets in each unknown cell of the canvas."""
        return _total(self.unseen)

    @cached_property
    def total(self) -> float:
        """The expected number of targets, on seen and unseen ground."""
        return float(self.amount.sum() + _total(self.seen).sum())

    @property
    def unseen_share(self) -> float:
        return float(self.amount.sum()) / max(self.total, 1e-9)

    @property
    def objects(self) -> Mask:
        """On the map: those that it labels or, if it labels none, those that the prediction makes of its obstacles."""
        given, labels = self.given, self.given.seen.labels
        if not given.label_obstacles:
            return _walkable(labels) & (labels != FLOOR)
        likely = grow(self.prediction.probs[..., FIRST_OBJECT:].sum(axis=-1) > 0.5)
        return np.asarray(given.canvas.restore(likely, labels.shape, False) & (labels != FLOOR))

    def clue_beyond(self, cell: Cell, space: Mask) -> Clue | None:
        """What accounts for most of the belief in a part of the canvas, close to a cell of the map."""
        cells = cells_of(space)
        metres = np.hypot(*(cells - self.given.canvas.to_canvas(np.add(cell, 0.5))).T) * self.given.cell_m
        return max(self.unseen, key=lambda clue: self.unseen[clue][space] @ np.exp(-metres / _CLOSE_M))

    @cached_property
    def on_canvas(self) -> Field:
        """Each unknown cell's chance of holding the target."""
        if self.given.sought.is_class and not self.given.label_obstacles:
            return self.prediction.belief(self.given.target, self.given.unknown)
        return self._chance(self.amount, self.given.cell_m)

    def on_map(self, labels: Labels) -> Field:
        """The same on the map, with seen ground. `labels` may have a class for the target that the network lacks."""
        given = self.given
        belief = given.canvas.restore(self.on_canvas, labels.shape, 0.0) * (labels == UNKNOWN)
        if self.seen:
            belief += self._chance(_total(self.seen), given.seen.cell_m)
        return np.where(labels == given.sought.label, 1, belief)

    @cached_property
    def unseen(self) -> Clues:
        """On the canvas."""
        given, probs = self.given, self.prediction.probs
        if given.label_obstacles:  # what is unknown there is the inside of furniture, which counts as seen ground
            return {None: np.zeros(given.labels.shape)}
        if given.sought.is_class:
            return {clue: field * given.unknown * given.cell_m**2 for clue, field in self._imagined.items()}
        speed = np.where(given.unknown, (1 - probs[..., OUTSIDE] - probs[..., WALL]).clip(_LEAST_SPEED), 1)
        densities = {None: probs[..., FLOOR] * _ELSEWHERE, **self._imagined}
        densities |= self._by_seen(given.labels, speed * (given.unknown | _walkable(given.labels)), given.cell_m)
        indoors = given.unknown * (1 - probs[..., OUTSIDE]).clip(0) * given.cell_m**2
        return {clue: field * indoors for clue, field in densities.items()}

    @cached_property
    def seen(self) -> Clues:
        """On the map. There are none where its labels would show the target, as in an episode."""
        given, seen = self.given, self.given.seen
        if given.sought.label is not None and not (given.sought.is_class and given.label_obstacles):
            return {}
        imagined = self._imagined if given.label_obstacles else {}
        densities = {clue: given.canvas.restore(field, seen.shape, 0.0) for clue, field in imagined.items()}
        if given.sought.is_class:
            return {clue: field * (seen.labels != FLOOR) * seen.cell_m**2 for clue, field in densities.items()}
        floor = seen.labels == FLOOR
        from_floor, from_furniture = (
            ndimage.distance_transform_edt(mask, seen.cell_m) for mask in (~floor, floor | ~seen.known)
        )
        ground = _walkable(seen.labels) | ((seen.labels == WALL) & (from_floor <= _DEEPEST_M))
        if given.label_obstacles:
            ground |= given.canvas.restore(self.prediction.probs[..., OUTSIDE] < 0.5, seen.shape, False)
        room = ground * np.where(floor, np.where(from_furniture > _BESIDE_M, _OPEN_FLOOR, _BY_FURNITURE), _FURNITURE)
        room *= seen.cell_m**2
        densities |= self._by_seen(seen.labels, _walkable(seen.labels), seen.cell_m)
        return {clue: field * room for clue, field in {None: _ELSEWHERE, **densities}.items()}

    @cached_property
    def _imagined(self) -> Clues:
        """Pieces in a square metre, on the canvas. Six imagined chairs say no more than one that is certain."""
        given, clues = self.given, Clues()
        for clue, score, reach_m2 in self._clues(seen=False):
            there = self.prediction.probs[..., clue.label] * (given.unknown | given.unlabelled)
            density = there / given.vocabulary.thing(clue.label).area_m2
            if not clue.is_it:
                spread = ndimage.gaussian_filter(
                    density, 0.6 * given.sought.word.within_m / given.cell_m, mode="constant"
                )
                density = -np.expm1(-spread * reach_m2) / reach_m2
            clues[clue] = score * density
        return clues

    def _by_seen(self, labels: Labels, speed: Field | Mask, cell_m: float) -> Clues:
        """Pieces in a square metre, by the walk from the nearest seen object of each class: never through a wall.

        A wall's cell, or that of furniture with no class, goes with the nearest that can be walked to.
        """
        clues, box = Clues(), bounding_box(speed > 0, round(_DEEPEST_M / cell_m))
        wanted = [each for each in self._clues(seen=True) if (labels == each[0].label).any()]
        if wanted:
            gap, closest = ndimage.distance_transform_edt(speed[box] == 0, cell_m, return_indices=True)
        for clue, score, reach_m2 in wanted:
            if clue.is_it:
                clues[clue] = (labels == clue.label) * score / self.given.vocabulary.thing(clue.label).area_m2
                continue
            sources = _with_footing(labels[box] == clue.label, labels[box] == FLOOR)
            metres = travel_times(speed[box], sources, cell_m)[tuple(closest)] + gap
            clues[clue] = np.zeros(labels.shape)
            clues[clue][box] = score / reach_m2 / (1 + (metres / self.given.sought.word.within_m) ** 3)
            if self.given.sought.word.within_m >= _ON_IT_M:
                clues[clue][_walkable(labels) & (labels != FLOOR)] *= _ON_AN_OBJECT
        return clues

    def _clues(self, seen: bool) -> Iterator[tuple[Clue, float, float]]:
        """Each with its score, and the area within reach of one such object, of which a wall takes about half."""
        target = self.given.sought
        for is_it, scores in ((True, target.is_a), (False, target.near)):
            for label, score in scores.items():
                width, depth, *_ = self.given.vocabulary.thing(label)
                yield (
                    Clue(label, is_it, seen),
                    score,
                    (width + 2 * target.word.within_m) * (depth + target.word.within_m),
                )

    def _chance(self, amount: Field, cell_m: float) -> Field:
        return np.asarray((amount * self.given.sought.area_m2 / cell_m**2).clip(0, 1), np.float32)


def _total(clues: Clues) -> Field:
    return np.asarray(sum(clues.values()))


def _walkable(labels: Labels) -> Mask:
    return np.asarray((labels == FLOOR) | ((labels >= FIRST_OBJECT) & (labels != UNKNOWN)))


def _with_footing(objects: Mask, floor: Mask) -> Mask:
    """Each object and the floor's cell that is nearest to it, since it may stand on a counter."""
    pieces, count = ndimage.label(objects)
    stranded = np.setdiff1d(np.arange(1, count + 1), pieces[ndimage.binary_dilation(floor)])
    if not stranded.size or not floor.any():
        return objects
    gap, closest = ndimage.distance_transform_edt(~floor, return_indices=True)
    footed = objects.copy()
    for row, col in ndimage.minimum_position(gap, pieces, stranded):
        footed[tuple(closest[:, row, col])] = True
    return footed
