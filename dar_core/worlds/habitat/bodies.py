"""The robot that each data set's own configuration gives."""

import math
from dataclasses import dataclass

from dar_core.worlds.camera import Camera
from dar_core.worlds.world import RADIUS_M


@dataclass(frozen=True)
class Body:
    radius_m: float
    height_m: float
    camera: Camera
    image: tuple[int, int]  # rows, columns
    climb_m: float  # the highest step that the navigation mesh crosses
    voxel_height_m: float  # of the grid that the mesh is built on


# habitat-lab's objectnav_hm3d.yaml and objectnav_mp3d.yaml, and SemExp's objectnav_gibson.yaml
LOCOBOT = Body(RADIUS_M, 0.88, Camera(), (480, 640), climb_m=0.2, voxel_height_m=0.2)
# HM3D v2: habitat-challenge's objectnav_v2_hm3d_stretch_challenge.yaml, which no release of habitat-lab carries.
# That task lets the robot tilt its camera. Held level, it would look over any bed or table within 1.5 m.
_STRETCH_CAMERA = Camera(1.31, math.radians(42), tilt=math.radians(20))
STRETCH = Body(0.17, 1.41, _STRETCH_CAMERA, (640, 480), climb_m=0.1, voxel_height_m=0.05)
