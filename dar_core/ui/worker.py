"""One thread does all the computing, a short turn at a time."""

import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import TypeVar

Record = TypeVar("Record")

_TURN_S = 0.08
# Gradio calls from many threads. PyTorch would start a pool of its own for each, and the pools would fight.
_THREAD = ThreadPoolExecutor(1, "dar")


def in_turn(work: Callable[[], Record]) -> Record:
    return _THREAD.submit(work).result()


def in_turns(records: Generator[Record, None, None], wanted: Callable[[], bool]) -> Iterator[list[Record]]:
    """The records, a turn's worth at a time, until they end or are no longer `wanted`. Runs take turns."""

    def turn() -> list[Record]:
        batch: list[Record] = []
        end = time.monotonic() + _TURN_S
        while wanted() and time.monotonic() < end and (record := next(records, None)) is not None:
            batch.append(record)
        return batch

    with closing(records):
        while batch := in_turn(turn):
            yield batch
