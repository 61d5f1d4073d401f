"""One thread runs the network, a short turn at a time. Short runs go first, in the order that they came."""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import count
from queue import PriorityQueue
from typing import Any, TypeVar

from dar_core.errors import InputError
from dar_core.maps.canvas import Canvas
from dar_core.maps.grid import Box, Cell, bounding_box
from dar_core.maps.semantic_map import SemanticMap
from dar_core.reasoning.reasoner import Reasoner
from dar_core.reasoning.result import Denoising, Result
from dar_core.reasoning.settings import Settings
from dar_core.ui.hosting import AT_HOME
from dar_core.ui.jobs import WORK_CELL_BYTES, Job

Record = TypeVar("Record")

_TURN_S = 0.08
_SHORT_S = 2.0  # a run that has had more than this is a long one
_LONGEST_WAIT_S = 2.0  # of a long run, behind short ones that came later
_SAMPLE_CELL_BYTES, _SAMPLE_MB = 3.2, 13  # for each sample: on the map, and for each window while it is denoised
_WAITING: "PriorityQueue[tuple[float, int, Callable[[], Any], Future[Any]]]" = PriorityQueue()
_TICKETS = count()


def _serve() -> None:
    while True:
        _do(*_WAITING.get()[2:])


def _do(work: Callable[[], Any], future: "Future[Any]") -> None:
    try:
        future.set_result(work())
    except Exception as error:
        future.set_exception(error)


# Jobs come on many threads. PyTorch would start a pool of its own for each, and the pools would fight.
threading.Thread(target=_serve, name="dar", daemon=True).start()


def in_turns(records: Generator[Record, None, None], wanted: Callable[[], bool]) -> Generator[list[Record], None, None]:
    """The records, a turn's worth at a time, until they end or are no longer `wanted`.

    The next turn is asked for before a batch is handed over, so the network does not wait for the page.
    """
    served_s, begun = 0.0, time.monotonic()

    def turn() -> list[Record]:
        nonlocal served_s
        batch: list[Record] = []
        start = time.monotonic()
        while wanted() and (record := next(records, None)) is not None:
            batch.append(record)
            if time.monotonic() > start + _TURN_S:
                break
        served_s += time.monotonic() - start
        return batch

    def ask() -> "Future[list[Record]]":
        future: Future[list[Record]] = Future()
        _WAITING.put(
            (time.monotonic() + _LONGEST_WAIT_S if served_s > _SHORT_S else begun, next(_TICKETS), turn, future)
        )
        return future

    with closing(records):
        coming = ask()
        try:
            while batch := coming.result():
                coming = ask()
                yield batch
        finally:
            coming.exception()  # a generator cannot be closed while it runs


class QueuedReasoner(Reasoner):
    """The shared reasoner, working for a job. It is the one way from a request to the network."""

    def __init__(self, shared: Reasoner, job: Job) -> None:
        vars(self).update(vars(shared))
        self.job = job
        self.call_s = 0.0  # what a network call has taken in the latest run, without its waits in the queue

    def padded(self, seen: SemanticMap, settings: Settings) -> tuple[SemanticMap, Cell]:
        known = max(span.stop - span.start for span in bounding_box(seen.known))
        cells = (known * settings.epsilon) ** 2 if settings.framing == "fit" else seen.labels.size
        with self._admitted(cells, settings):
            return super().padded(seen, settings)

    def stream(
        self, seen: SemanticMap, target: str, position: Cell | None = None, settings: Settings | None = None
    ) -> Generator[Denoising | Result, None, None]:
        settings = settings or Settings()
        records = self._timed(super().stream(seen, target, position, settings), settings.samples)
        admitted = self._admitted(seen.labels.size, settings, self.windows(seen, settings))
        with admitted, closing(in_turns(records, self.job.wanted)) as turns:
            self.job.budget.spend(settings.base_rate == "network" and settings.steps > 1)  # the glance that comes first
            for batch in turns:
                self.job.budget.spend(
                    settings.samples * sum(each.windows for each in batch if isinstance(each, Denoising))
                )
                yield from batch
        self.job.check()

    def windows(self, seen: SemanticMap, settings: Settings) -> int:
        """How many calls each step takes on this map, for each sample."""
        return 1 if settings.windows == 1 else len(self._canvas(seen, seen.position, settings)[1])

    def cost(self, seen: SemanticMap, settings: Settings) -> int:
        """A whole run's calls."""
        return self.calls(settings) * settings.samples * self.windows(seen, settings)

    def _canvas(self, seen: SemanticMap, position: Cell | None, settings: Settings) -> tuple[Canvas, tuple[Box, ...]]:
        return super()._canvas(seen, position, self.allowed(settings))

    def allowed(self, settings: Settings) -> Settings:
        """With no more windows than this app gives a run."""
        return replace(settings, windows=int(min(settings.windows, self.job.budget.limits.windows)))

    def elsewhere(self, reason: Callable[[], Result], seen: SemanticMap, settings: Settings) -> Result:
        """A run that does not come through this queue, on the same budget. It cannot be stopped, so it pays first."""
        with self._admitted(seen.labels.size, settings, self.windows(seen, settings)):
            self.job.budget.spend(self.cost(seen, settings))
            return reason()

    def _timed(self, records: Generator[Record, None, None], samples: int) -> Generator[Record, None, None]:
        with closing(records):
            busy_s, start = 0.0, time.monotonic()
            for steps, record in enumerate(records, 1):
                busy_s += time.monotonic() - start
                if isinstance(record, Denoising):
                    self.call_s = busy_s / steps / samples / record.windows
                yield record
                start = time.monotonic()

    @contextmanager
    def _admitted(self, cells: float, settings: Settings, windows: int = 1) -> Iterator[None]:
        budget, samples = self.job.budget, settings.samples
        if samples > budget.limits.samples:
            raise InputError(f"This public app runs up to {budget.limits.samples} samples. {AT_HOME}")
        budget.require(self.calls(settings) * samples * windows)
        with budget.holding(
            max(cells * (WORK_CELL_BYTES + _SAMPLE_CELL_BYTES * samples) / 2**20, _SAMPLE_MB * samples * windows)
        ):
            yield
