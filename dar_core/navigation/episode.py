"""An episode: the loop between a world and an agent, and its score."""

from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import InitVar, dataclass, field, replace

import numpy as np

from dar_core.drawable import Drawable
from dar_core.maps.grid import Cell, Cells, as_cell
from dar_core.maps.semantic_map import SemanticMap
from dar_core.navigation import waste
from dar_core.navigation.agent import Agent, State
from dar_core.navigation.exploration import PolicyCall
from dar_core.navigation.local_planner import Route
from dar_core.navigation.mapper import CELL_M, MapSnapshot, cell_at
from dar_core.navigation.situation import GoalPolicy
from dar_core.worlds.world import MAX_STEPS, Action, Metrics, Observation, Pose, World

_STUCK_STEPS, _STUCK_M = 100, 1.0


@dataclass(frozen=True, eq=False)
class EpisodeStep:
    """What the agent sensed and knew after `step` actions. Cells are in the frame of the pose."""

    step: int
    action: Action | None  # the one that led here
    state: State  # in which the agent chose it
    observation: Observation
    snapshot: MapSnapshot
    goal: Cell | None
    route: Route | None
    policy_call: PolicyCall | None  # set when the goal policy was asked on the way here
    sees_target: bool
    walked_m: float
    collisions: int
    by_hand: bool  # whether the driver chose the action, and not the agent
    in_view: bool  # whether this frame's labels have the target
    progress: str | None  # by the true shortest way, which the agent is not told
    waste_m: dict[str, float]  # so far

    @property
    def path(self) -> Cells:
        return self.route.path(cell_at(self.observation.pose.point)) if self.route else np.empty((0, 2), np.intp)


@dataclass(frozen=True, repr=False)
class Outcome(Drawable):
    success: bool
    spl: float
    dts: float  # metres still to walk to a place of success
    steps: int
    cause: str | None  # of a failure
    rule: str
    walked_m: float
    shortest_m: float
    collisions: int
    decisions: int
    seen_from_start: bool  # whether the first look round showed the target
    simulator_spl: float | None
    trail: list[Cell]  # the home's cells
    fallbacks: int = 0  # goals that another rule chose in the policy's place
    notes: tuple[str, ...] = ()  # whatever was done otherwise than asked
    waste_m: dict[str, float] = field(default_factory=dict)  # by what the agent was doing: see `waste`
    shortest_way: list[Cell] = field(default_factory=list)  # the home's cells
    drawn_on: InitVar[SemanticMap | None] = None  # a map whose global cells are the trail's; it is not a score

    def __post_init__(self, drawn_on: SemanticMap | None) -> None:
        object.__setattr__(self, "drawn_on", drawn_on)

    def __repr__(self) -> str:
        end = "found" if self.success else self.cause
        walk = f"{self.walked_m:.1f} m for {self.shortest_m:.1f} m"
        return f"<Outcome: {end}, SPL {self.spl:.2f}, {walk}, {self.steps} steps>"


def run_episode(world: World, policy: GoalPolicy, max_steps: int = MAX_STEPS) -> Outcome:
    """Run one episode to its end, and close the world."""
    (outcome,) = deque(stream_episode(world, policy, max_steps), maxlen=1)
    assert isinstance(outcome, Outcome)
    return outcome


def stream_episode(
    world: World, policy: GoalPolicy, max_steps: int = MAX_STEPS, driver: Callable[[], Action | None] = lambda: None
) -> Generator[EpisodeStep | Outcome, None, None]:
    """Each step, then the outcome. Whenever `driver` gives an action, it is taken in place of the agent's."""
    with closing(world):
        observation, action = world.reset(), None
        agent = Agent(world.target, policy, world.margins, world.vocabulary)
        poses, walked_m, decisions, policy_call, seen_from_start = [world.true_pose], 0.0, 0, None, False
        metrics, waste_m, driven, progress = world.metrics(), dict.fromkeys(waste.PARTS, 0.0), None, None
        for step in range(max_steps + 1):
            agent.perceive(observation, action)
            asked, policy_call = agent.policy_call is not policy_call, agent.policy_call
            decisions += asked
            seen_from_start |= agent.sees_target and not decisions
            yield EpisodeStep(
                step=step,
                action=action,
                state=agent.state,
                observation=observation,
                snapshot=agent.snapshot,
                goal=agent.goal,
                route=agent.route,
                policy_call=policy_call if asked else None,
                sees_target=agent.sees_target,
                walked_m=walked_m,
                collisions=agent.collisions,
                by_hand=driven is not None,
                in_view=bool((observation.labels == world.vocabulary.label(world.target)).any()),
                progress=progress,
                waste_m=waste_m,
            )
            if action is Action.STOP or step == max_steps:
                break
            action = (driven := driver()) or agent.decide()
            observation = world.step(action)
            poses.append(world.true_pose)
            length_m, before_m, metrics = _apart(*poses[-2:]), metrics.remaining_m, world.metrics()
            walked_m += length_m
            progress = waste.progress(length_m, nearer_m := before_m - metrics.remaining_m)
            waste_m = waste.with_step(waste_m, None if driven else agent.state, length_m, nearer_m)
        cell_m = world.truth.cell_m if world.truth else CELL_M
    notes = list(world.notes)
    if agent.fallbacks:
        notes.append(f"A frontier rule chose {agent.fallbacks} of the goals, where the policy had none to walk to.")
    yield Outcome(
        success=metrics.success,
        spl=spl(metrics.success, metrics.shortest_m, walked_m),
        dts=0.0 if metrics.success else metrics.remaining_m,
        steps=step,
        cause=None if metrics.success else _cause(metrics, action, agent, poses),
        rule=metrics.rule,
        walked_m=walked_m,
        shortest_m=metrics.shortest_m,
        collisions=agent.collisions,
        decisions=decisions,
        seen_from_start=seen_from_start,
        simulator_spl=metrics.own_spl,
        trail=[as_cell(np.floor(pose.point / cell_m)) for pose in poses],
        fallbacks=agent.fallbacks,
        notes=tuple(notes),
        waste_m=waste_m,
        shortest_way=[as_cell(np.floor(np.divide(point, cell_m))) for point in metrics.shortest_way],
        drawn_on=replace(world.truth, origin=(0, 0)) if world.truth else agent.snapshot.seen,
    )


def spl(success: bool, shortest_m: float, walked_m: float) -> float:
    """Success, weighted by path length."""
    return success * (shortest_m / max(walked_m, shortest_m) if walked_m else 1.0)


def _apart(a: Pose, b: Pose) -> float:
    return float(np.linalg.norm([*(a.point - b.point), a.elevation - b.elevation]))


def _cause(metrics: Metrics, last: Action | None, agent: Agent, poses: list[Pose]) -> str:
    if agent.gave_up:
        return "nothing left to explore"
    if last is Action.STOP:
        return "stopped too far from the target" if metrics.remaining_m > 0 else "stopped with the target out of view"
    if len(poses) > _STUCK_STEPS and max(_apart(pose, poses[-1]) for pose in poses[-_STUCK_STEPS:]) < _STUCK_M:
        return "stuck"
    return "ran out of steps"
