"""The agent. It is given observations and nothing else."""

import math
from enum import Enum

import numpy as np

from dar_core.maps.grid import Cell
from dar_core.maps.vocabulary import Vocabulary
from dar_core.navigation.approach import Approach
from dar_core.navigation.exploration import Exploration, PolicyCall
from dar_core.navigation.local_planner import LocalPlanner, Route
from dar_core.navigation.lookout import Lookout
from dar_core.navigation.mapper import Mapper, MapSnapshot
from dar_core.navigation.situation import GoalPolicy
from dar_core.navigation.stairs import Stairs
from dar_core.worlds.world import STEP_M, TURN, Action, Margins, Observation

_SECOND_CHANCES = 2


class State(str, Enum):
    LOOK_ROUND = "look round"
    EXPLORE = "explore"
    APPROACH = "approach"
    RECOVER = "recover"


class Agent:
    """Call `perceive` with each observation, then `decide`."""

    snapshot: MapSnapshot
    _observation: Observation

    def __init__(self, target: str, policy: GoalPolicy, margins: Margins, vocabulary: Vocabulary) -> None:
        self._mapper = Mapper(vocabulary, wary=margins.wary_m > 0)
        self._planner, self._lookout = LocalPlanner(margins), Lookout()
        self._approach = Approach(vocabulary.label(target), self._planner, margins.stop_m)
        self._exploration = Exploration(policy, target, self._planner, margins.tightest_m)
        self._stairs = Stairs(self._planner)
        self._leg: Approach | Exploration | Stairs = self._exploration  # whose goal is in force; recovering keeps it
        self._steps, self._arrived, self._second_chances = 0, 0, _SECOND_CHANCES
        self.state, self.collisions, self.gave_up = State.LOOK_ROUND, 0, False

    @property
    def goal(self) -> Cell | None:
        return self._leg.goal

    @property
    def route(self) -> Route | None:
        return self._leg.route

    @property
    def policy_call(self) -> PolicyCall | None:
        """The goal policy's latest decision."""
        return self._exploration.policy_call

    @property
    def fallbacks(self) -> int:
        """How many goals another rule has chosen in the policy's place."""
        return self._exploration.fallbacks

    @property
    def sees_target(self) -> bool:
        return self._leg is self._approach

    def perceive(self, observation: Observation, after: Action | None) -> None:
        if after is Action.FORWARD:
            before = self._observation.pose
            if np.linalg.norm(observation.pose.point - before.point) > 0.8 * STEP_M:
                self._planner.moved(observation.pose)
            else:
                self.collisions += 1
                self._planner.bumped(before)
                self._approach.route = self._exploration.route = None
        self._observation = observation
        self._lookout.perceive(observation, moved=after is Action.FORWARD)
        self._steps += after is not None
        if not self._stairs.is_climbing:
            self._map()

    def _map(self) -> None:
        self._mapper.update(self._observation)
        self.snapshot = self._exploration.blacklist.applied(self._mapper.snapshot())
        self._approach.perceive(self.snapshot, self._observation)

    def decide(self) -> Action:
        """The first state that has something to do takes the step."""
        for state, act in (
            (State.EXPLORE, self._climb),
            (State.LOOK_ROUND, self._look_round),
            (State.RECOVER, self._back_out),
            (State.APPROACH, self._approach_target),
            (State.LOOK_ROUND, self._look_aside),
            (State.EXPLORE, self._go_to_stairs),
            (State.EXPLORE, self._explore),
            (State.EXPLORE, self._find_stairs),
            (State.RECOVER, self._reconsider),
        ):
            if action := act():
                self.state = state
                return action
        self.gave_up = True
        return Action.STOP

    def _look_round(self) -> Action | None:
        unseen = math.tau - self._observation.camera.field_of_view - (self._steps - self._arrived) * TURN
        return Action.LEFT if unseen > 0 else None

    def _look_aside(self) -> Action | None:
        return self._lookout.act(self.snapshot, self._observation, self._steps)

    def _back_out(self) -> Action | None:
        return self._planner.back_out(self.snapshot, self._observation.pose)

    def _approach_target(self) -> Action | None:
        self._leg = self._approach
        if action := self._approach.act(self.snapshot, self._observation):
            self._exploration.goal = None
        return action

    def _explore(self) -> Action | None:
        self._leg = self._exploration
        return self._exploration.act(self.snapshot, self._observation.pose, self._steps)

    def _find_stairs(self) -> Action | None:
        while self._stairs.begin(self.snapshot, self._observation.pose):
            if action := self._go_to_stairs():
                return action
        return None

    def _go_to_stairs(self) -> Action | None:
        self._leg = self._stairs
        return self._stairs.act(self.snapshot, self._observation.pose)

    def _climb(self) -> Action | None:
        if not self._stairs.is_climbing:
            return None
        if action := self._go_to_stairs():
            return action
        storey = self.snapshot.storey
        self._map()
        if self.snapshot.storey != storey:
            self._arrived, self._second_chances = self._steps, _SECOND_CHANCES
            self._planner.forget_bumps()
            self._approach.forget_places()
        return None

    def _reconsider(self) -> Action | None:
        """Nothing is left, so perhaps something was ruled out wrongly."""
        if not self._second_chances:
            return None
        self._second_chances -= 1
        self._exploration.blacklist.clear(self.snapshot.storey)
        self._approach.clear_blacklist()
        self._planner.forget_bumps()
        self._planner.relax_clearance()
        return Action.LEFT
