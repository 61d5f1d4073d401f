"""The built-in simulator: any whole map, raised into three dimensions."""

import math
from dataclasses import replace

import numpy as np

from dar_core.maps.grid import Cell, Field
from dar_core.maps.semantic_map import SemanticMap
from dar_core.planning.marching import descend
from dar_core.worlds.camera import Camera
from dar_core.worlds.faults import Faults, FaultySensors
from dar_core.worlds.goal_geometry import GoalGeometry
from dar_core.worlds.renderer import Renderer
from dar_core.worlds.world import (
    RADIUS_M,
    STEP_M,
    SUCCESS_M,
    SWEEP,
    TURN,
    Action,
    Margins,
    Metrics,
    Observation,
    Pose,
)

RULE = "within 1 m of the target, with the target in view (the paper's rule)"


class Simulator:
    """One episode. A step that would not fit leaves the agent where it is; it does not slide."""

    name, margins = "built-in", Margins(RADIUS_M, RADIUS_M, stop_m=SUCCESS_M - 0.07, bump_cost_m=0.04)

    def __init__(
        self,
        home: SemanticMap | GoalGeometry,
        target: str | None = None,
        start: Cell | None = None,
        heading_deg: float = 0.0,
        faults: Faults | None = None,
        seed: int = 0,
        shaded: bool = True,
    ) -> None:
        """Give a home and a target, or a `GoalGeometry` that episodes share. With no `start`, the seed picks one."""
        self._geometry = geometry = home if isinstance(home, GoalGeometry) else GoalGeometry(home, target or "")
        self.target, self.truth, self.vocabulary = geometry.target, geometry.home, geometry.home.vocabulary
        self.notes: list[str] = []
        self.start = geometry.random_start(np.random.default_rng(seed)) if start is None else geometry.start_near(start)
        if (
            start is not None
            and (moved_m := math.dist(start, self.start) * geometry.home.cell_m) > geometry.home.cell_m
        ):
            self.notes.append(f"The start was moved {moved_m:.2f} m, to where the body fits and can reach the target.")
        down, across = (np.add(self.start, 0.5) * geometry.home.cell_m).tolist()
        way = np.add(descend(geometry.remaining_m, self.start), 0.5) * geometry.home.cell_m
        self._way = [(down, across) for down, across in way.tolist()]
        self._first = self.true_pose = Pose(down, across, math.radians(heading_deg))
        self._renderer = Renderer.of(geometry.home)
        self._faults, self._seed, self._shaded = faults or Faults(), seed, shaded

    def reset(self) -> Observation:
        self.true_pose, self._stopped = self._first, False
        self._sensors = FaultySensors(self._faults, len(self.truth.vocabulary), self._seed)
        return self._observe()

    def step(self, action: Action) -> Observation:
        pose = self.true_pose
        if action is Action.FORWARD:
            swept = pose.point + SWEEP * STEP_M * pose.ahead
            if all(self._geometry.fits[self._geometry.cell(point)] for point in swept):
                self.true_pose = replace(pose, down=float(swept[-1, 0]), across=float(swept[-1, 1]))
        elif action is Action.STOP:
            self._stopped = True
        else:
            self.true_pose = replace(pose, heading=pose.heading + (TURN if action is Action.LEFT else -TURN))
        return self._observe()

    def metrics(self) -> Metrics:
        geometry, cell = self._geometry, self._geometry.cell(self.true_pose.point)
        success = self._stopped and geometry.reach_m[cell] <= SUCCESS_M and self._in_view
        remaining = float(
            geometry.remaining_anywhere_m[cell] if np.isinf(geometry.remaining_m[cell]) else geometry.remaining_m[cell]
        )
        return Metrics(bool(success), float(geometry.remaining_m[self.start]), remaining, RULE, None, self._way)

    def remaining_m(self, points: Field) -> Field:
        return np.array([self._geometry.remaining_anywhere_m[self._geometry.cell(point)] for point in points])

    def close(self) -> None:
        pass

    def _observe(self) -> Observation:
        view = self._renderer.render(self.true_pose, self._shaded)
        near, far = Camera.depth_range_m
        self._in_view = bool(((view.labels == self._geometry.label) & (view.depth < far)).any())
        sensed = self._sensors(Observation(view.colour, view.depth, view.labels, self.true_pose), view.ids)
        depth = np.where(view.depth >= far, np.float32(far), sensed.depth.clip(max=far) * (view.depth >= near))
        return replace(sensed, depth=depth)
