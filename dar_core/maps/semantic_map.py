"""A top-down grid of class labels."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, SupportsFloat, TypeVar

import numpy as np
from numpy.typing import NDArray

from dar_core.drawable import Drawable
from dar_core.errors import Ambiguous, InputError
from dar_core.maps.formats import files
from dar_core.maps.formats.common import Hints
from dar_core.maps.frame import Frame, Point
from dar_core.maps.grid import Box, Cell, Cells, Labels, Mask, Where, bounding_box, shifted
from dar_core.maps.things import Things, things_in
from dar_core.maps.vocabulary import FIRST_OBJECT, FLOOR, GIBSON, OUTSIDE, UNKNOWN, WALL, Vocabulary

CELL_RANGE_M = (0.01, 1.0)
Floor = TypeVar("Floor")


@dataclass(frozen=True, eq=False, repr=False)
class SemanticMap(Drawable):
    """Labels by (row, col), with 255 where nothing has been seen.

    `position` is the agent's cell. A whole home may also say which cells block a camera's view
    (`opaque`), which kind of room each is in (`rooms`), and what it holds that has no class (`things`).
    The default `frame` is that of a picture: x runs right and y up, from the lower left corner.

    A map that was cropped or padded knows where it lies: its first cell is cell `origin` of the grid that it came
    from. `to_global` and `to_local` carry cells between the two, so that a cell means the same in every such map.
    """

    labels: Labels
    cell_m: float = 0.05
    position: Cell | None = None
    opaque: Mask | None = None
    rooms: Labels | None = None
    vocabulary: Vocabulary = GIBSON
    frame: Frame = None  # type: ignore[assignment]
    origin: Cell = (0, 0)
    things: Things = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", _checked_labels(np.asarray(self.labels), self.vocabulary))
        low, high = CELL_RANGE_M
        if not low <= self.cell_m <= high:
            raise InputError(f"cell_m is {self.cell_m:g}, but cells must be {low:g} to {high:g} metres wide.")
        object.__setattr__(self, "cell_m", float(str(self.cell_m)))  # via text: float32 0.05 stays 0.05
        if self.frame is None:
            object.__setattr__(self, "frame", Frame(y=self.shape[0] * self.cell_m))
        if self.position is not None:
            object.__setattr__(self, "position", self.checked_cell(self.position))
        for name, layer in (("opaque", self.opaque), ("rooms", self.rooms)):
            if layer is not None and layer.shape != self.shape:
                raise InputError(f"{name} has shape {layer.shape}, but labels has {self.shape}.")

    def __repr__(self) -> str:
        size = f"{self.shape[0]} by {self.shape[1]} cells of {100 * self.cell_m:g} cm"
        return f"<SemanticMap: {size}, {self.known.mean():.0%} known, {len(self.objects)} object classes>"

    @classmethod
    def load(
        cls,
        path: str | Path,
        floor: int | str | None = None,
        cell_m: float = 0.05,
        vocabulary: Vocabulary = GIBSON,
        layout: str | None = None,
    ) -> "SemanticMap":
        """Read any layout in docs/formats.md. `cell_m` and `vocabulary` serve a file that does not give its own.

        Of a file with several floors, `floor` names one. The default is the first.
        `layout` settles a file that could be read in two ways.
        """
        with naming(Path(path)):
            return cls(**choose_floor(files.read(Path(path), Hints.of(vocabulary, cell_m, layout)).floors, floor))

    def save(self, path: str | Path) -> None:
        """Write `.npz`, `.png`, labels (`.npy`), a ROS map (`.yaml`, `.zip`) or a tensor (`.pt`, `.poni.npy`)."""
        files.write(Path(path), vars(self))

    @property
    def shape(self) -> tuple[int, int]:
        return self.labels.shape[0], self.labels.shape[1]

    @property
    def known(self) -> Mask:
        return np.not_equal(self.labels, UNKNOWN)

    @property
    def is_whole(self) -> bool:
        """Whether nothing is unknown, and no floor runs off the edge."""
        edges = self.labels[[0, -1]], self.labels[:, [0, -1]]
        return bool(self.known.all()) and not any((edge == FLOOR).any() for edge in edges)

    @property
    def objects(self) -> list[str]:
        """The object classes that the map holds."""
        counts = np.bincount(self.labels[self.labels >= FIRST_OBJECT], minlength=256)
        return [name for label, name in enumerate(self.vocabulary.objects, FIRST_OBJECT) if counts[label]]

    @property
    def blocks_view(self) -> Mask:
        """`opaque` where the map has it, and otherwise walls and the outside."""
        if self.opaque is not None:
            return self.opaque
        return np.isin(self.labels, (OUTSIDE, WALL))

    def cells(self, metres: float) -> int:
        """A length as a whole number of cells, at least one."""
        return max(1, round(metres / self.cell_m))

    def area_m2(self, cells: SupportsFloat) -> float:
        return float(cells) * self.cell_m**2

    def to_global(self, cells: Where) -> Where:
        """A cell of this map, or an (n, 2) array of them, on the grid that the map was cut or grown from."""
        return shifted(cells, self.origin)

    def to_local(self, cells: Where) -> Where:
        """The inverse of `to_global`. The cells may lie beyond this map's edges."""
        return shifted(cells, (-self.origin[0], -self.origin[1]))

    def clipped(self, cells: Cells) -> Cells:
        """Each local cell or, if it is beyond the edges, the nearest that is not."""
        return cells.clip(0, np.subtract(self.shape, 1))

    def metres(self, cell: Cell) -> Point:
        """The middle of a cell, as (x, y) in the map's own frame."""
        return self.frame.metres(cell[0] + 0.5, cell[1] + 0.5, self.cell_m)

    def cell_at(self, x: float, y: float) -> Cell:
        """The cell that holds a point of the map's own frame."""
        return self.checked_cell(self.frame.point(x, y, self.cell_m))

    def checked_cell(self, cell: Any) -> Cell:
        """`cell` as a pair of ints, if it is on the map."""
        try:
            row, col = (math.floor(value) for value in cell)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"A position is two numbers, row and column, not {cell!r}.") from None
        if not (0 <= row < self.shape[0] and 0 <= col < self.shape[1]):
            raise InputError(
                f"Position ({row}, {col}) is off the map, which has {self.shape[0]} rows and {self.shape[1]} columns."
            )
        return row, col

    def masked(self, seen: Mask, position: Cell | None = None) -> "SemanticMap":
        """The partial map in which only the cells of `seen` are known."""
        labels = np.where(seen, self.labels, np.uint8(UNKNOWN))
        return replace(self, labels=labels, position=position, opaque=None, rooms=None, things=())

    def in_terms_of(self, vocabulary: Vocabulary, lossy: bool = False) -> "SemanticMap":
        """The same map under other labels. An object that has none there is refused or, if `lossy`, loses its class."""
        if vocabulary == self.vocabulary:
            return self
        if not lossy and (strangers := [name for name in self.objects if vocabulary.find(name) is None]):
            raise InputError(
                f"its classes are not the checkpoint's. "
                f"It holds {', '.join(strangers)}, and the checkpoint has {vocabulary}."
            )
        table = np.arange(256, dtype=np.uint8)
        table[FIRST_OBJECT : len(self.vocabulary)] = [vocabulary.find(name) or WALL for name in self.vocabulary.objects]
        return replace(self, labels=table[self.labels], opaque=self.blocks_view, vocabulary=vocabulary)

    def as_whole(self) -> "SemanticMap":
        """For a map that is meant to be complete: whatever it leaves blank is the outside."""
        return replace(self, labels=np.where(self.known, self.labels, np.uint8(OUTSIDE)))

    def trimmed(self, margin_m: float = 1.0) -> "SemanticMap":
        """Without the empty canvas round what is known and round the agent."""
        kept = self.known
        if self.position is not None:
            kept[self.position] = True
        return self.reframed(bounding_box(kept, self.cells(margin_m)))

    def reframed(self, box: Box, fill: int = UNKNOWN) -> "SemanticMap":
        """The cells of `box`, which may reach past the map's edges; new cells get the label `fill`."""
        position = self.position and (self.position[0] - box[0].start, self.position[1] - box[1].start)
        return replace(
            self,
            labels=reframe(self.labels, box, fill),
            position=position,
            opaque=None if self.opaque is None else reframe(self.opaque, box, True),
            rooms=None if self.rooms is None else reframe(self.rooms, box, 0),
            things=things_in(self.things, box),
            frame=self.frame.from_cell(box[0].start, box[1].start, self.cell_m),
            origin=self.to_global((int(box[0].start), int(box[1].start))),
        )

    def aligned_with(self, other: "SemanticMap", fill: int = UNKNOWN) -> "SemanticMap":
        """This map on the cells of another that shares its global grid. It loses its position."""
        rows, cols = (slice(at, at + side) for at, side in zip(self.to_local(other.origin), other.shape))
        return replace(self, position=None).reframed((rows, cols), fill)


def choose_floor(floors: Mapping[str, Floor], name: int | str | None) -> Floor:
    if name is not None and str(name) not in floors:
        raise InputError(f"it has no floor {name}. It has: {', '.join(floors)}.")
    return floors[next(iter(floors)) if name is None else str(name)]


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put a file's name before a refusal."""
    try:
        yield
    except Ambiguous as error:
        raise Ambiguous(f"Cannot load {path.name}: {error.doubt}", error.choices) from None
    except InputError as error:
        raise InputError(f"Cannot load {path.name}: {error}") from error


def reframe(grid: NDArray[Any], box: Box, fill: float) -> NDArray[Any]:
    """Cut `box` from a grid, with `fill` wherever it reaches past the edges."""
    inside = tuple(slice(max(span.start, 0), max(min(span.stop, size), 0)) for span, size in zip(box, grid.shape))
    part = grid[inside]
    top, left = (max(-span.start, 0) for span in box)
    framed = np.full([span.stop - span.start for span in box], fill, grid.dtype)
    framed[top : top + part.shape[0], left : left + part.shape[1]] = part
    return framed


def _checked_labels(labels: NDArray[Any], vocabulary: Vocabulary) -> Labels:
    if labels.ndim != 2 or not labels.size:
        raise InputError(f"labels must be a 2-D grid of class indices, but its shape is {labels.shape}.")
    if labels.dtype.kind not in "iuf":
        raise InputError(f"labels must hold class indices, but its type is {labels.dtype}.")
    valid = ((labels >= 0) & (labels < len(vocabulary))) | (labels == UNKNOWN)
    if labels.dtype.kind == "f":
        valid &= labels == np.rint(labels)
    if not valid.all():
        row, col = np.argwhere(~valid)[0]
        raise InputError(
            f"cell ({row}, {col}) holds {labels[row, col]}, but labels are whole numbers from 0 to "
            f"{len(vocabulary) - 1}, or {UNKNOWN} for unknown."
        )
    return np.ascontiguousarray(labels, np.uint8)
