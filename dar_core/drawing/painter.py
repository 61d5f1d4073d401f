"""Items drawn with Matplotlib, on a page that is measured in points from its top left corner."""

import math
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.font_manager import FontProperties
from matplotlib.image import AxesImage
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Curve
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Bbox, TransformedBbox, TransformedPath
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from dar_core.drawing import paths
from dar_core.drawing.colours import LAYERS, NOISE, PEN_M, PINS, ROLES, SCREENS, TIME, Look, Table, inks
from dar_core.drawing.items import Affine, Colour, Dots, Heat, Home, Item, Line, Pin, Ring, Tag, back, through
from dar_core.drawing.plan import Shape
from dar_core.maps.grid import Field
from dar_core.maps.vocabulary import UNKNOWN, Vocabulary

_PIXEL = (0.36, 0.55)  # points, for a width that is given in a screen's pixels: on a small panel, and on a large one
_LEAST_CELL = 0.5  # points: smaller cells are averaged, or a PNG would drop thin walls
_PEN = (0.2, 0.8)  # points
_CODES = np.zeros(128, Curve.code_type)
_CODES[[ord(letter) for letter in "MLQZ"]] = Curve.MOVETO, Curve.LINETO, Curve.CURVE3, Curve.CLOSEPOLY
_TIME = LinearSegmentedColormap.from_list("time", TIME)
_NOISE = LinearSegmentedColormap.from_list("noise", [NOISE[0], LAYERS["paper"], NOISE[1]])
_FONTS = ["DejaVu Sans", "sans-serif"]  # the first comes with Matplotlib


def text_width(text: str, size: float) -> float:
    font = FontProperties(family=_FONTS, size=size)
    return float(text_to_path.get_text_width_height_descent(printable(text), font, False)[0])


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)


@dataclass
class Painter:
    """Draws a sheet whose point (0, 0) is at `corner` (down, across) of the page, at `zoom` points a cell."""

    axes: Axes
    vocabulary: Vocabulary
    look: Look = "plan"
    corner: tuple[float, float] = (0, 0)
    zoom: float = 1
    cell_m: float = 1
    frame: Bbox | None = None  # on the page; nothing is drawn outside it
    roles: set[str] = field(default_factory=set)  # of the plans' shapes so far
    _tags: list[Bbox] = field(default_factory=list)

    @property
    def pixel(self) -> float:
        return float(np.clip(self.frame.width / 500, *_PIXEL)) if self.frame else 0.45

    def draw(self, item: Item) -> None:
        getattr(self, f"_{item.kind}")(item)

    def on_page(self, points: ArrayLike) -> Field:
        return np.asarray(np.reshape(points, (-1, 2)) * self.zoom + self.corner)

    def path(self, path: paths.Path, fill: Any = None, stroke: Any = None, width: float = 0, **style: Any) -> PathPatch:
        """Of points (down, across) on the page."""
        colours = {"facecolor": "none" if fill is None else fill, "edgecolor": "none" if stroke is None else stroke}
        style = {"joinstyle": "round", "capstyle": "round", "snap": False, **colours, **style}
        patch = PathPatch(as_curve(path), linewidth=width, **style)
        self._add(patch)
        return patch

    def text(self, text: str, down: float, across: float, size: float, colour: str = "ink", **style: Any) -> None:
        style = {"va": "center_baseline", "parse_math": False, "family": _FONTS, "zorder": 1, **style}
        self.axes.text(across, down, printable(text), size=size, color=LAYERS[colour], **style)

    def shapes(self, shapes: list[Shape], table: Table, to_page: Field, pen: float) -> list[PathPatch]:
        colours, patches = inks(self.vocabulary, table), []
        for name, label, path in shapes:
            role = ROLES[name]
            fill, stroke = (colours[ink][label] / 255 if ink else None for ink in (role.fill, role.stroke))
            patches.append(self.path(path.moved(partial(through, to_page)), fill, stroke, role.width * pen))
        return patches

    def colour(self, colour: Colour) -> Any:
        if isinstance(colour, int):
            return inks(self.vocabulary, "seen")["cell"][colour] / 255
        return colour if colour.startswith("#") else LAYERS.get(colour, LAYERS["ink"])

    def _add(self, artist: Any) -> None:
        artist.set_zorder(1)  # so they are drawn in the order that they were added
        self.axes.add_artist(artist)
        if self.frame:
            artist.set_clip_path(None)
            artist.set_clip_box(TransformedBbox(self.frame, self.axes.transData))

    def _to_page(self, to_sheet: Affine) -> Field:
        return np.asarray(np.multiply(to_sheet, self.zoom) + np.pad(np.reshape(self.corner, (2, 1)), [(0, 0), (2, 0)]))

    def _image(self, rgba: NDArray[np.uint8], to_page: Field, interpolation: str = "none") -> None:
        (a, b, top), (c, d, left) = to_page
        image = AxesImage(self.axes, extent=(0, rgba.shape[1], rgba.shape[0], 0), interpolation=interpolation)
        image.set_data(rgba)
        image.set_transform(Affine2D.from_values(d, b, c, a, left, top) + self.axes.transData)
        self._add(image)

    def _home(self, home: Home) -> None:
        to_page = self._to_page(home.to_sheet)
        plan = home.plan(self.vocabulary, self.cell_m) if self.look == "plan" else None
        if plan is None:
            rgba, seen = (inks(self.vocabulary, table)["cell"][home.grid] for table in (home.table, "seen"))
            shown = rgba if home.seen is None else np.where((home.seen != UNKNOWN)[..., None], seen, rgba)
            return self._image(shown, to_page, "none" if np.hypot(*to_page[0, :2]) > _LEAST_CELL else "auto")
        shapes, known = plan
        self.roles.update(shape.role for shape in shapes)
        pen = float(np.clip(PEN_M / self.cell_m * self.zoom, *_PEN))
        self.shapes(shapes, home.table, to_page, pen)
        if known.commands:
            clip = self._clip(known.moved(partial(through, to_page)))
            for patch in self.shapes(shapes, "seen", to_page, pen):
                patch.set_clip_path(clip)

    def _clip(self, rings: paths.Path) -> TransformedPath:
        """Within the frame too, since an SVG's shape takes only one clip."""
        curve = as_curve(rings)
        if self.frame and not all(self.frame.contains(*corner) for corner in curve.get_extents().get_points()):
            parts = (Curve(ring, closed=True).clip_to_bbox(self.frame) for ring in curve.to_polygons())
            curve = Curve.make_compound_path(*(part for part in parts if len(part)))
        return TransformedPath(curve, self.axes.transData)

    def _heat(self, heat: Heat) -> None:
        to_page = self._to_page(heat.to_sheet)
        if heat.layer == "noise":
            return self._image(_NOISE(heat.grid, bytes=True), to_page)
        screen, colour = SCREENS[heat.layer], LAYERS[heat.layer]
        levels = heat.grid / np.float32(255)
        wash = np.empty((*levels.shape, 4), np.uint8)
        wash[..., :3] = np.multiply(to_rgb(colour), 255)
        wash[..., 3] = 255 * screen.wash * ndimage.gaussian_filter(levels, 1)
        self._image(wash, to_page, "bilinear")
        pitch = screen.pitch * self.pixel
        corners = self.frame.get_points()[:, ::-1] if self.frame else through(to_page, [(0, 0), levels.shape])
        at = np.stack(np.meshgrid(*(np.arange(low + pitch / 2, high, pitch) for low, high in corners.T)), axis=-1)
        share = ndimage.map_coordinates(levels, np.moveaxis(back(to_page, at), -1, 0) - 0.5, order=0)
        at, share = at[share > screen.least], share[share > screen.least]
        if heat.layer == "belief":
            self._discs(at, screen.size * pitch * np.sqrt(share), colour)
        else:
            strokes = at[:, None, ::-1] + np.multiply([(-0.5, 0.5), (0.5, -0.5)], pitch)
            self._add(LineCollection(list(strokes), colors=colour, linewidths=screen.size * pitch * share))

    def _discs(self, at: Field, radii: ArrayLike, colour: Any) -> None:
        sizes, placing = np.atleast_1d(np.square(radii)), {"offset_transform": self.axes.transData}
        discs = PathCollection([Curve.unit_circle()], sizes, offsets=at[:, ::-1], fc=colour, lw=0, **placing)
        discs.set_transform(Affine2D())
        self._add(discs)

    def _outlined(self, path: paths.Path, colour: Colour, pixels: float, dashed: bool = False) -> None:
        """A line that shows on any ground."""
        dashes = {"linestyle": (0, (4 / pixels, 4 / pixels + 0.7))} if dashed else {}
        self.path(path, None, LAYERS["paper"], (pixels + 2) * self.pixel, alpha=0.5 if dashed else 1)
        self.path(path, None, self.colour(colour), pixels * self.pixel, **dashes)

    def _line(self, line: Line) -> None:
        if len(at := self.on_page(line.points)) < 2:
            return
        self._outlined(paths.polygon(at) if line.closed else paths.line(*at), line.colour, line.width, line.dashed)
        if line.colour == "time":
            walked = np.cumsum(np.hypot(*np.diff(at, axis=0).T))
            steps, colours = np.stack([at[:-1], at[1:]], axis=1)[..., ::-1], _TIME(walked / max(walked[-1], 1e-9))
            self._add(LineCollection(list(steps), colors=colours, lw=line.width * self.pixel + 0.1, capstyle="round"))
        if line.arrow:
            turn = math.atan2(*(at[-2] - at[-1]))
            barbs = at[-1] + 8 * self.pixel * np.array(
                [(math.sin(turn + by), math.cos(turn + by)) for by in (-0.5, 0.5)]
            )
            self._outlined(paths.line(barbs[0], at[-1], barbs[1]), line.colour, line.width)
        if line.tag:
            rows, cols = np.transpose(line.points)
            self._tag(Tag(line.layer, (rows.min(), (cols.min() + cols.max()) / 2), line.tag, line.colour))

    def _ring(self, ring: Ring) -> None:
        corners = self.on_page(ring.bounds) + np.multiply([[-1], [1]], 5 * self.pixel)
        top, left, bottom, right = corners.ravel().tolist()
        self._outlined(paths.box(top, left, bottom, right, 9 * self.pixel), ring.colour, 2, ring.dashed)

    def _dots(self, dots: Dots) -> None:
        self._discs(self.on_page(dots.points), max(0.7 * self.zoom, 1.2 * self.pixel), self.colour(dots.colour))

    def _pin(self, pin: Pin) -> None:
        at = self.on_page(pin.at)
        if pin.shape == "goal":
            flag = paths.line(*(at + self.pixel * np.array([(0, 0), (-22, 0), (-16.5, 14), (-11, 0)])))
            self._outlined(flag, "ink", 2)
            self.path(flag, LAYERS["belief"])
        for radius, colour in PINS[pin.shape]:
            self._discs(at, radius * self.pixel, LAYERS[colour])
        if pin.text and (self.frame is None or self.frame.contains(*at[0, ::-1])):
            self.text(pin.text, at[0, 0], at[0, 1], 10 * self.pixel, "paper", ha="center", weight="bold")

    def _tag(self, tag: Tag) -> None:
        ((down, across),), size = self.on_page(tag.at), max(10 * self.pixel, 4.6)
        width, down = text_width(tag.text, size) + 11, down - 1.2 * size
        left = across - width / 2
        if self.frame:
            if not self.frame.contains(across, down):
                return
            left = max(min(left, self.frame.xmax - width - 1), self.frame.xmin + 1)
        room = Bbox.from_bounds(left, down - 0.78 * size, width, 1.56 * size)
        if room.count_overlaps(self._tags):
            return
        self._tags.append(room)
        colour = self.colour(tag.colour)
        self.path(paths.box(room.y0, room.x0, room.y1, room.x1, 4), (1, 1, 1, 0.92), colour, 0.45)
        self._discs(np.array([(down, left + 4.4)]), 2, colour)
        self.text(tag.text, down, left + 8, size)


def as_curve(path: paths.Path) -> Curve:
    return Curve(path.points[:, ::-1], _CODES[np.frombuffer(path.commands.encode(), np.uint8)])
