"""Episodes that a page is watching. They move only when the page asks for more, so pausing costs nothing."""

import threading
import time
from collections.abc import Sequence

from dar_core.maps.packing import Json
from dar_core.navigation.episode import stream_episode
from dar_core.navigation.policies import GoalPolicy
from dar_core.navigation.recording import Recording
from dar_core.worlds.world import Action, World

_BATCH_S = 0.12


class Live:
    """One episode, in a world of its own for each policy."""

    def __init__(self, worlds: Sequence[World], policies: Sequence[GoalPolicy]) -> None:
        self.recording = Recording.of(worlds[0], [policy.name for policy in policies])
        self._worlds, self._lock = worlds, threading.Lock()
        self.closed = False
        self._driven: Action | None = None
        self._streams = [
            stream_episode(world, policy, driver=(lambda: None) if lane else (lambda: self._driven))
            for lane, (world, policy) in enumerate(zip(worlds, policies, strict=True))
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
        self.closed = True
        for world in self._worlds:  # first, so that a step that is waiting on Habitat returns
            world.close()
        with self._lock:
            for stream in self._streams:
                stream.close()
