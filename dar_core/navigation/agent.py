"""The agent. It is given observations and nothing else."""

import math
from dataclasses import replace

import numpy as np

from dar_core.maps.grid import Cell
from dar_core.maps.vocabulary import WALL, Vocabulary
from dar_core.navigation.approach import Approach
from dar_core.navigation.exploration import Choice, Exploration
from dar_core.navigation.mapper import Chart, Mapper
from dar_core.navigation.pilot import Pilot, Route
from dar_core.navigation.policies import GoalPolicy
from dar_core.worlds.world import STEP_M, TURN, Action, Margins, Observation

_LOOK_ROUND = round(math.tau / TURN) - 2  # turns; the camera is wide enough to see the rest


class Agent:
    """Call `perceive` with each observation, then `decide`."""

    chart: Chart

    def __init__(self, target: str, policy: GoalPolicy, margins: Margins, vocabulary: Vocabulary) -> None:
        self._label = vocabulary.label(target)
        self._mapper, self._pilot = Mapper(vocabulary), Pilot(margins)
        self._approach = Approach(self._label, self._pilot, margins.stop_m)
        self._exploration = Exploration(policy, target, self._mapper, self._pilot)
        self._leg: Approach | Exploration = self._exploration
        self._observation: Observation | None = None
        self._steps, self._second_chances = 0, 2
        self.collisions, self.gave_up = 0, False

    @property
    def goal(self) -> Cell | None:
        return self._leg.goal

    @property
    def route(self) -> Route | None:
        return self._leg.route

    @property
    def choice(self) -> Choice | None:
        """The goal policy's latest decision."""
        return self._exploration.choice

    @property
    def sees_target(self) -> bool:
        return self._leg is self._approach

    def perceive(self, observation: Observation, after: Action | None) -> None:
        before, self._observation = self._observation, observation
        if before and after is Action.FORWARD:
            if np.linalg.norm(observation.pose.point - before.pose.point) > 0.8 * STEP_M:
                self._pilot.moved(observation.pose)
            else:
                self.collisions += 1
                self._pilot.bumped(before.pose)
                self._approach.route = self._exploration.route = None
        self._mapper.update(observation)
        self.chart = self._mapper.chart()
        self._steps += after is not None

    def decide(self) -> Action:
        assert self._observation is not None
        if self._steps < _LOOK_ROUND:
            return Action.LEFT
        if action := self._pilot.back_out(self.chart, self._observation.pose):
            return action
        self._leg = self._approach
        if action := self._approach.act(self.chart, self._observation):
            self._exploration.goal = None
            return action
        self._leg = self._exploration
        if action := self._exploration.act(self.chart, self._observation.pose, self._steps, self._without_target):
            return action
        if self._second_chances:  # perhaps something was ruled out wrongly
            self._second_chances -= 1
            self._mapper.forgive()
            self._approach.forgive()
            self._pilot.forget_bumps()
            self._pilot.dare()
            return Action.LEFT
        self.gave_up = True
        return Action.STOP

    def _without_target(self, chart: Chart) -> Chart:
        """Any target still on the map has proved out of reach."""
        labels = np.where(chart.seen.labels == self._label, np.uint8(WALL), chart.seen.labels)
        return replace(chart, seen=replace(chart.seen, labels=labels))
