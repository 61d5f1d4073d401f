"""The Imagine tab."""

import json
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gradio as gr
import numpy as np

from dar_core.drawing.picture import save_picture
from dar_core.errors import InputError
from dar_core.homes.examples import example_names, load_example
from dar_core.homes.generator import generate_home
from dar_core.homes.views import walked_view
from dar_core.homes.walking import walk
from dar_core.maps.grid import Cell
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR
from dar_core.reasoning.request import Request
from dar_core.reasoning.settings import Settings
from dar_core.ui import wire
from dar_core.ui.controls import Controls, Values
from dar_core.ui.runs import Runner, Visit
from dar_core.ui.widgets import QUIET, announce, answering, board, lettered, mailbox

_UNASKED_S = 5  # a run that a load or a walk starts by itself must be shorter than this
_FIRST_LOOK = 0.25  # share of a whole home's floor that is shown when it is loaded


class ImagineTab:
    def __init__(self, runner: Runner) -> None:
        self._runner, self._vocabulary = runner, runner.reasoner.vocabulary
        names = example_names()
        example, visit = load_example(names[0]), Visit()
        (first_run,) = deque(runner.run(visit, example.seen, (0, 0), example.target, Settings()), maxlen=1)
        self._first = visit.finished
        opening = wire.message(
            "opening", sheet=wire.pack_sheet(example.seen, example.whole), examples=names, run=json.loads(first_run)
        )
        self.visit = gr.State(Visit())
        with gr.Row(elem_classes="dar-tab"):
            with gr.Column(scale=1, min_width=300, elem_classes="dar-main"):
                page = board("imagine", ("run", "example", "generate", "walk", "save"))
                self.letters, self._frames = mailbox("imagine", opening), mailbox("imagine")
            with gr.Column(scale=0, min_width=280, elem_classes="dar-side"):
                self.controls = controls = Controls(self._vocabulary, example.target)
                upload = gr.UploadButton("Open", elem_id="dar-upload", elem_classes="dar-mailbox")
        controls.estimate_with(runner.seconds)

        everything = {self.visit, *controls.inputs}
        answers = [self.letters, *controls.outputs]
        announce(controls.run)
        controls.stop.click(self._stop, self.visit, queue=False, **QUIET)
        page.run(self._run, everything, self._frames, trigger_mode="multiple", **QUIET)
        page.example(lettered(self.letters, self._example), None, answers, **QUIET)
        page.generate(lettered(self.letters, self._generate), None, answers, **QUIET)
        page.walk(lettered(self.letters, self._walk), None, answers, **QUIET)
        page.save(lettered(self.letters, self._save), self.visit, answers, trigger_mode="multiple", **QUIET)
        upload.upload(lettered(self.letters, self._open), upload, answers, **QUIET)

    @answering
    def _run(self, values: Values, event: gr.EventData) -> Iterator[str]:
        seen, _, origin = wire.unpack_sheet(event.sheet, self._vocabulary)
        settings = self.controls.read(values)
        if event.asked or self._runner.seconds(settings) < _UNASKED_S:
            yield from self._runner.run(values[self.visit], seen, origin, values[self.controls.target], settings)
        else:
            yield wire.message("waiting")

    def _stop(self, visit: Visit) -> None:
        visit.running = None

    @answering
    def _example(self, event: gr.EventData) -> dict[Any, Any]:
        example = load_example(event.name)
        return {self.letters: _loaded(example.seen, example.whole, event.name), self.controls.target: example.target}

    @answering
    def _generate(self) -> str:
        rng = np.random.default_rng()
        home = generate_home(rng)
        return _loaded(walked_view(rng, home, _FIRST_LOOK), home)

    @answering
    def _open(self, file: str) -> str | dict[Any, Any]:
        path = Path(file)
        if path.suffix.lower() == ".json":
            request = Request.load(path)
            updates = self.controls.show(request.settings)
            if request.target:
                updates[self.controls.target] = self._vocabulary.classes[self._vocabulary.label(request.target)]
            return {**updates, self.letters: wire.message("settings", name=path.name)}
        opened = SemanticMap.load(path)
        if opened.vocabulary != self._vocabulary:
            raise InputError(f"Cannot load {path.name}: its classes are not the checkpoint's.")
        if not opened.known.all() or not (opened.labels == FLOOR).any():
            return _loaded(opened, None)
        unseen = opened.masked(np.zeros(opened.shape, bool))
        return _loaded(walk(opened, unseen, opened.position or (opened.shape[0] // 2, opened.shape[1] // 2)), opened)

    @answering
    def _walk(self, event: gr.EventData) -> str:
        seen, truth, origin = wire.unpack_sheet(event.sheet, self._vocabulary)
        if truth is None:
            raise InputError("Only a whole home can be walked in. Load an example, or generate one.")
        to: Cell = event.to[0] - origin[0], event.to[1] - origin[1]
        return wire.message("walked", sheet=wire.pack_sheet(walk(truth, seen, to), truth, origin))

    @answering
    def _save(self, visit: Visit, event: gr.EventData) -> str:
        last = visit.finished or self._first
        assert last is not None

        def painting(path: Path) -> None:
            wire.unpack_sheet(event.sheet, self._vocabulary)[0].save(path)

        sample = min(event.sample, len(last.result.completed) - 1)
        writers: dict[str, Callable[[Path], None]] = {
            "map.npz": painting,
            "map.png": painting,
            "imagined.npz": last.result.sample(sample).save,
            "picture.png": lambda path: save_picture(last.result, path, sample, event.layers),
            "denoising.gif": lambda path: last.film.save(str(path)),
            "settings.json": last.request.save,
        }
        return wire.file_message(event.name, writers[event.name])


def _loaded(seen: SemanticMap, truth: SemanticMap | None, example: str = "") -> str:
    return wire.message("loaded", sheet=wire.pack_sheet(seen, truth), example=example)
