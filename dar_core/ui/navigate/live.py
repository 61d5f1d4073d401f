"""Episodes that a page is watching. They move only when the page asks for more, so pausing costs nothing.

They are only a cache. An episode is decided by its inputs and its driven actions, so a lost one is run again to where
the page has got.
"""

import threading
import time
from collections.abc import Sequence
from typing import Any

from dar_core.maps.semantic_map import SemanticMap
from dar_core.navigation.episode import EpisodeStep, Outcome, stream_episode
from dar_core.navigation.situation import GoalPolicy
from dar_core.reasoning.settings import Settings
from dar_core.ui.jobs import WORK_CELL_BYTES, Job, release_memory
from dar_core.worlds.world import MAX_STEPS, Action, World

_WORLD_MB = 30


def episode_mb(home: SemanticMap) -> float:
    """One world and its agent, at their peak."""
    return _WORLD_MB + home.labels.size * WORK_CELL_BYTES / 2**20


def episode_seed(seed: Any) -> int:
    return Settings(seed=seed).seed % 2**31


class LiveEpisode:
    """One episode, in a world of its own for each policy. Its `job` outlasts each request, and holds the worlds."""

    def __init__(self, worlds: Sequence[World], policies: Sequence[GoalPolicy], job: Job) -> None:
        self.worlds, self.job = worlds, job
        self.lock = threading.Lock()  # held by the request that is stepping it
        self.length, self.used_at, self.closed = 0, time.monotonic(), False
        self._driven: Action | None = None
        self._streams = [
            stream_episode(world, policy, driver=(lambda: None) if lane else (lambda: self._driven))
            for lane, (world, policy) in enumerate(zip(worlds, policies, strict=True))
        ]

    def step(self, action: Action | None) -> list[list[EpisodeStep | Outcome]]:
        """Each lane's next step, and its outcome if that was its last. The first lane takes `action`, if given."""
        self._driven, lanes = action, []
        for stream in self._streams:
            records = [record] if (record := next(stream, None)) else []
            if isinstance(record, EpisodeStep) and (record.action is Action.STOP or record.step == MAX_STEPS):
                records.append(next(stream))
            lanes.append(records)
        self.length, self.used_at = self.length + 1, time.monotonic()
        return lanes

    def close(self) -> None:
        """From any thread. A step that is waiting on Habitat returns."""
        self.closed = True
        self.job.close()


class LiveEpisodes:
    """By a name that only its page knows."""

    def __init__(self, keep_s: float) -> None:
        self._episodes: dict[str, LiveEpisode] = {}
        threading.Thread(target=self._keep_clearing, args=(keep_s,), daemon=True).start()

    def get(self, name: str) -> LiveEpisode | None:
        return self._episodes.get(name)

    def put(self, name: str, episode: LiveEpisode) -> None:
        self.drop(name)
        self._episodes[name] = episode

    def drop(self, name: str) -> None:
        if episode := self._episodes.pop(name, None):
            episode.close()

    def drop_idle(self, before: float) -> None:
        for name, episode in list(self._episodes.items()):
            if episode.closed or (episode.used_at < before and not episode.lock.locked()):
                self.drop(name)

    def _keep_clearing(self, keep_s: float) -> None:
        while True:
            time.sleep(keep_s / 4)
            self.drop_idle(time.monotonic() - keep_s)
            release_memory()
