"""Notices when a page closes, stops its work, and later lets go of its results. Gradio would keep them for good."""

import threading
from typing import Protocol

import gradio as gr

from dar_core.ui.widgets import QUIET


class Belongings(Protocol):
    """What a tab keeps on the server for one open page."""

    def stop(self) -> None: ...

    def forget(self) -> None:
        """Drop what is large and can be made again. The page may only have lost its connection."""


class Visitors:
    def __init__(self, app: gr.Blocks, states: list[gr.State], memory_s: float) -> None:
        self._present: dict[str | None, tuple[Belongings, ...]] = {}
        self._memory_s = memory_s
        app.load(self._arrive, states, **QUIET)
        app.unload(self._depart)

    def _arrive(self, request: gr.Request, *belongings: Belongings) -> None:
        self._present[request.session_hash] = belongings

    def _depart(self, request: gr.Request) -> None:
        belongings = self._present.pop(request.session_hash, ())
        for each in belongings:
            each.stop()
        later = threading.Timer(self._memory_s, _forget, belongings)
        later.daemon = True
        later.start()


def _forget(*belongings: Belongings) -> None:
    for each in belongings:
        each.forget()
