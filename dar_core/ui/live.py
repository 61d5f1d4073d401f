"""Episodes that a page is watching. They move only when the page asks for more, so pausing costs nothing."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

from dar_core.maps.packing import Json
from dar_core.navigation.episode import stream_episode
from dar_core.navigation.policies import Decision, GoalPolicy, Situation
from dar_core.navigation.recording import Recording
from dar_core.ui.worker import in_turn
from dar_core.worlds.world import Action, World

_BATCH_S = 0.12


@dataclass
class _OnWorker:
    """A policy that thinks on the computing thread."""

    name: str
    watchful: bool
    policy: GoalPolicy

    def choose(self, situation: Situation) -> Decision:
        return in_turn(lambda: self.policy.choose(situation))


class Live:
    """One episode, in a world of its own for each policy."""

    def __init__(self, worlds: Sequence[World], policies: Sequence[GoalPolicy]) -> None:
        self.recording = Recording.of(worlds[0], [policy.name for policy in policies])
        self._worlds, self._lock = worlds, threading.Lock()
        self._driven: Action | None = None
        thinkers = [_OnWorker(each.name, getattr(each, "watchful", False), each) for each in policies]
        self._streams = [
            stream_episode(world, policy, driver=(lambda: None) if lane else (lambda: self._driven))
            for lane, (world, policy) in enumerate(zip(worlds, thinkers, strict=True))
        ]

    def advance(self, steps: int, action: Action | None = None) -> list[Json]:
        """Up to `steps` more steps in every lane. An `action` is taken by the first lane, in place of its agent's."""
        with self._lock:
            lanes, end = self.recording.lanes, time.monotonic() + _BATCH_S
            sent = [len(lane.shots) for lane in lanes]
            self._driven = action
            for _ in range(steps):
                for lane, stream in zip(lanes, self._streams, strict=True):
                    if record := next(stream, None):
                        lane.add(record)
                        if lane.outcome is None and lane.shots[-1]["action"] == Action.STOP:
                            lane.add(next(stream))
                if time.monotonic() > end:
                    break
            return [{"shots": lane.shots[start:], "outcome": lane.outcome} for lane, start in zip(lanes, sent)]

    def close(self) -> None:
        for world in self._worlds:  # first, so that a step that is waiting on Habitat returns
            world.close()
        with self._lock:
            for stream in self._streams:
                stream.close()
