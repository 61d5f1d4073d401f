"""The size and colour of each object class that the package knows by name.

Any two of Gibson's colours differ by at least 11 in CIEDE2000, under normal vision and under simulated
protanopia, deuteranopia and tritanopia.
"""

from typing import NamedTuple

_SMALL_M2 = 0.1


class Thing(NamedTuple):
    """A typical piece, in metres. The height is that of its top, wherever it stands or hangs."""

    width_m: float
    depth_m: float
    height_m: float
    colour: str | None

    @property
    def area_m2(self) -> float:
        return self.width_m * self.depth_m

    @property
    def is_small(self) -> bool:
        return self.area_m2 < _SMALL_M2


ORDINARY = Thing(0.6, 0.6, 0.72, None)  # stands for any other class
CATALOGUE = {
    "chair": Thing(0.5, 0.5, 0.82, "#eb8f02"),
    "couch": Thing(2.0, 0.9, 0.8, "#0062c1"),
    "potted plant": Thing(0.45, 0.45, 1.0, "#0d9577"),
    "bed": Thing(1.5, 2.05, 0.55, "#bc89ad"),
    "toilet": Thing(0.45, 0.7, 0.7, "#66b1f9"),
    "tv": Thing(1.0, 0.2, 1.15, "#cf4e00"),
    "dining-table": Thing(1.4, 0.9, 0.75, "#9c634d"),
    "oven": Thing(0.6, 0.6, 0.85, "#91002f"),
    "sink": Thing(0.6, 0.45, 0.82, "#52ebff"),
    "refrigerator": Thing(0.7, 0.7, 1.8, "#7e73ff"),
    "book": Thing(0.4, 0.2, 1.0, "#30065b"),
    "clock": Thing(0.3, 0.15, 1.05, "#c8ff15"),
    "vase": Thing(0.2, 0.2, 1.0, "#6d4f7b"),
    "cup": Thing(0.15, 0.15, 0.85, "#ecc58c"),
    "bottle": Thing(0.15, 0.15, 1.0, "#003910"),
    "picture": Thing(0.65, 0.15, 1.6, "#e6218f"),
    "cabinet": Thing(1.3, 0.5, 1.8, "#8a8a2b"),
    "cushion": Thing(0.4, 0.35, 0.85, "#ffd92e"),
    "chest_of_drawers": Thing(1.0, 0.45, 0.8, "#5c3310"),
    "stool": Thing(0.35, 0.35, 0.65, "#ff8f7a"),
    "towel": Thing(0.5, 0.15, 1.2, "#6fd65c"),
    "shower": Thing(0.9, 0.8, 2.0, "#0a6f80"),
    "bathtub": Thing(1.65, 0.75, 0.55, "#a9b4ff"),
    "counter": Thing(1.5, 0.6, 0.72, "#9aa39b"),
    "fireplace": Thing(1.2, 0.4, 1.1, "#f01e1e"),
    "gym_equipment": Thing(0.8, 1.5, 1.2, "#7a16d6"),
    "seating": Thing(1.2, 0.4, 0.5, "#a5e8c8"),
    "clothes": Thing(1.0, 0.5, 1.6, "#f7b6e4"),
}
