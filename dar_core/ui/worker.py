"""One thread runs the network, a short turn at a time. Short runs go first, in the order that they came."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import closing
from itertools import count
from queue import PriorityQueue
from typing import Any, TypeVar

from dar_core.maps.grid import Cell
from dar_core.maps.semantic_map import SemanticMap
from dar_core.reasoning.reasoner import Reasoner
from dar_core.reasoning.result import Result
from dar_core.reasoning.settings import Settings

Record = TypeVar("Record")

_TURN_S = 0.08
_SHORT_S = 2.0  # a run that has had more than this is a long one
_LONGEST_WAIT_S = 2.0  # of a long run, behind short ones that came later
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


# Gradio calls from many threads. PyTorch would start a pool of its own for each, and the pools would fight.
threading.Thread(target=_serve, name="dar", daemon=True).start()


def in_turns(records: Generator[Record, None, None], wanted: Callable[[], bool]) -> Iterator[list[Record]]:
    """The records, a turn's worth at a time, until they end or are no longer `wanted`.

    The next turn is asked for before a batch is handed over, so the network does not wait for the page.
    """
    served_s, begun = 0.0, time.monotonic()

    def turn() -> list[Record]:
        nonlocal served_s
        batch: list[Record] = []
        start = time.monotonic()
        while wanted() and time.monotonic() < start + _TURN_S and (record := next(records, None)) is not None:
            batch.append(record)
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


class TakingTurns(Reasoner):
    """The same reasoner, for callers that want only the result."""

    def __init__(self, shared: Reasoner) -> None:
        vars(self).update(vars(shared))

    def reason(
        self, seen: SemanticMap, target: str, position: Cell | None = None, settings: Settings | None = None
    ) -> Result:
        (last,) = deque(in_turns(self.stream(seen, target, position, settings), lambda: True), maxlen=1)
        assert isinstance(last[-1], Result)
        return last[-1]
