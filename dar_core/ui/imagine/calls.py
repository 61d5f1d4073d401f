"""Loading, walking in, completing and saving the painted map."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

import numpy as np

from dar_core.drawing.dollhouse import dollhouse
from dar_core.drawing.film import Film
from dar_core.errors import InputError
from dar_core.evaluation.benchmarks.demonstrations import OPENING
from dar_core.homes.examples import example_names, load_example
from dar_core.homes.generator import generate_home
from dar_core.homes.views import walked_view
from dar_core.homes.walking import walk
from dar_core.maps.formats import native
from dar_core.maps.grid import Cell
from dar_core.maps.packing import Json, origin_of, unpack
from dar_core.maps.semantic_map import CELL_RANGE_M, SemanticMap
from dar_core.maps.vocabulary import FLOOR
from dar_core.reasoning.changes import Changes
from dar_core.reasoning.packing import pack_changes, pack_result
from dar_core.reasoning.result import Result
from dar_core.reasoning.settings import Settings
from dar_core.reasoning.settings_file import SettingsFile
from dar_core.ui.budget import Budget
from dar_core.ui.hosting import Limits
from dar_core.ui.imagine.controls import controls
from dar_core.ui.imagine.shown import shown_film
from dar_core.ui.jobs import Job
from dar_core.ui.messages import file_message, message, pack_keyframe, pack_sheet, pack_timeline, unpack_sheet
from dar_core.ui.tabs import Services, Tab, call
from dar_core.ui.uploads import admitted, compact, open_map

_UNASKED_S = 5  # a run that starts by itself takes no longer than this, or than a default run on a home
_HOME_WINDOWS = 4
_CELLS_A_CALL = 100_000  # planning on this many takes about as long as a network call
_NEWS_S = 0.3  # between messages: the browser draws each on the cores that the network is using
_FIRST_LOOK = 0.25  # share of a generated home's floor that is shown
_MAP_FILES = [f"{name}{ending}" for name in ("map", "imagined") for ending in (".npz", ".png", "-ros.zip", ".poni.npy")]
_WHOLE = "Nothing in it is unknown, so it opens as a home to explore, as seen from one spot. Walk, or press Reveal all."


class ImagineTab(Tab):
    name = "imagine"

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._call_s = 0.0  # the last run's speed
        example = load_example(example_names()[0], self.vocabulary)
        with Job(Budget(Limits())) as job:
            run = list(self._stream(job, example.seen, example.target, OPENING, None))
        self._opening = {"sheet": pack_sheet(example.seen, example.whole), "target": example.target, "run": run}

    def constants(self) -> Json:
        return {
            **controls(self.services.hosting.limits),
            "opening": asdict(OPENING),
            "cellRangeM": CELL_RANGE_M,
            "cellM": SemanticMap.cell_m,
        }

    @call
    def opening(self, job: Job) -> Json:
        """The first example and its run, made once for every page."""
        return message("opening", **self._opening)

    @call
    def example(self, job: Job, name: str) -> Json:
        example = load_example(name, self.vocabulary)
        return message("example", sheet=pack_sheet(example.seen, example.whole), target=example.target)

    @call
    def generate(self, job: Job) -> Json:
        rng = np.random.default_rng()
        home = generate_home(rng, vocabulary=self.vocabulary)
        return message("sheet", sheet=pack_sheet(walked_view(rng, home, _FIRST_LOOK), home))

    @call
    def walk(self, job: Job, sheet: Json, to: Cell) -> Json:
        seen, truth = self.services.sheet(job, sheet)
        if truth is None:
            raise InputError("Only a whole home can be walked in. Load an example, or generate one.")
        job.work_on(truth.labels.size)
        return message("sheet", sheet=pack_sheet(walk(truth, seen, seen.to_local(to)), truth))

    @call
    def open(
        self, job: Job, sheet: Json, matrix: Json, layout: str | None, floor: str | None, cell_m: float | None
    ) -> Json:
        """A map, a settings file for the map on show, or both."""
        request = self._take_settings(job)
        opened = open_map(job, self.vocabulary, cell_m, layout) if job.files or not request else None
        seen, truth = (opened.floor(floor), None) if opened else self.services.sheet(job, sheet)
        notes = [opened.describe(seen)] if opened else []
        if request:
            position, note = request.position_on(seen)
            seen, notes = replace(seen, position=position), [*notes, note or ""]
        if opened:
            job.work_on((seen := self.services.hosting.check_map(compact(seen))).labels.size)
            seen, truth = _first_look(seen)
            notes.append(_WHOLE * bool(truth))
        return message(
            "opened",
            sheet=pack_sheet(seen, truth),
            text=" ".join(filter(None, notes)),
            settings=request and asdict(request.settings),
            target=request and request.target and self.services.reasoner_for(job, matrix).target(request.target).name,
            file=opened
            and {
                "name": opened.name,
                "floors": list(opened.floors),
                "scalable": "cell_m" in opened.assumed or cell_m is not None,
                "sure": opened.layout == native.LAYOUT and not opened.notes,
            },
        )

    def _take_settings(self, job: Job) -> SettingsFile | None:
        """Beside an HDF5 file, JSON may also be PONI's list of houses."""
        beside_hdf = any(path.suffix.lower() in (".h5", ".hdf5") for path in job.files)
        for path in [admitted(job, path) for path in job.files if path.suffix.lower() == ".json"]:
            try:
                request = SettingsFile.load(path)
            except InputError:
                if beside_hdf:
                    continue
                raise
            job.files.remove(path)
            return request
        return None

    @call
    def estimate(self, job: Job, sheet: Json, settings: Json) -> Json:
        calls = self.services.reasoner_for(job).cost(
            self.services.sheet(job, sheet)[0], self.services.settings(settings)
        )
        return message("estimate", seconds=calls * self._call_s, inert=Settings().changed(settings).inert)

    @call
    def run(
        self, job: Job, sheet: Json, target: str, settings: Json, matrix: Json, asked: bool, earlier: list[Json]
    ) -> Iterator[Json]:
        """`earlier` has the samples of a run on the same map and seed, with which these are compared."""
        chosen, (seen, _) = self.services.settings(settings), self.services.sheet(job, sheet)
        calls, usual = self.services.reasoner_for(job).cost(seen, chosen), Settings()
        if asked or calls * self._call_s <= _UNASKED_S or calls <= _HOME_WINDOWS * usual.steps * usual.samples:
            yield from self._stream(job, seen, target, chosen, matrix, earlier)

    @call
    def glance(self, job: Job, sheet: Json, target: str, settings: Json, matrix: Json) -> Json:
        """The belief and the goal alone. The page asks at every move of the brush, so the planning is paid for too."""
        reasoner, (seen, _) = self.services.reasoner_for(job, matrix), self.services.sheet(job, sheet)
        job.budget.spend(seen.labels.size // _CELLS_A_CALL)
        chosen = reasoner.effective(Settings().changed(settings).at_a_glance())
        padded, _ = reasoner.padded(seen, chosen)
        job.check()
        return message("glance", result=pack_result(reasoner.reason(padded, target, None, chosen)) | {"samples": []})

    def _stream(
        self,
        job: Job,
        seen: SemanticMap,
        target: str,
        settings: Settings,
        matrix: Json | None,
        earlier: Sequence[Json] = (),
    ) -> Iterator[Json]:
        reasoner = self.services.reasoner_for(job, matrix)
        padded, _ = reasoner.padded(seen, settings)
        film, frames = Film(seen.vocabulary), list[Json]()
        due = time.monotonic()
        for record in reasoner.stream(padded, target, settings=settings):
            if isinstance(record, Result):
                yield message("result", frames=frames, seen=pack_sheet(padded), result=pack_result(record))
                if earlier:
                    yield message("changes", samples=list(_changes(job, earlier, record)))
                continue
            self._call_s = reasoner.call_s
            if record.index == 0:
                yield message("timeline", seen=pack_sheet(padded), timeline=pack_timeline(record, padded))
            if frame := pack_keyframe(film, record, settings.samples):
                frames.append(frame)
            if frames and time.monotonic() >= due:
                yield message("frames", frames=frames)
                frames, due = [], time.monotonic() + _NEWS_S

    @call
    def dollhouse(self, job: Job, seen: Json, sample: Json) -> Json:
        shown, completed = (self._shown(job, sheet) for sheet in (seen, {**seen, "seen": sample}))
        job.build(completed)
        return message("dollhouse", figure=dollhouse(shown, completed).to_dict())

    @call
    def save_map(self, job: Job, name: str, sheet: Json) -> Json:
        if name not in _MAP_FILES:
            raise InputError(f"A map is saved as one of {', '.join(_MAP_FILES)}.")
        return file_message(job, name, self._shown(job, sheet).save)

    @call
    def save_settings(self, job: Job, sheet: Json, target: str, settings: Json) -> Json:
        request = SettingsFile.of(self.services.sheet(job, sheet)[0], target, self.services.settings(settings))
        return file_message(job, "settings.json", request.save)

    @call
    def save_animation(self, job: Job, seen: Json, timeline: Json, frames: list[Json]) -> Json:
        film = shown_film(self._shown(job, seen), timeline, frames)
        return file_message(job, "denoising.gif", lambda path: film.save(str(path)))

    def _shown(self, job: Job, sheet: Json) -> SemanticMap:
        """A result's grid is padded, so it may be over the limit on a map's side. Its memory still counts."""
        job.work_on(sheet["seen"]["height"] * sheet["seen"]["width"])
        return unpack_sheet(sheet, self.vocabulary)[0]


def _changes(job: Job, earlier: Sequence[Json], result: Result) -> Iterator[Json]:
    seen = result.seen
    job.work_on(max(seen.labels.size, *(each["height"] * each["width"] for each in earlier)))
    for index, grid in enumerate(earlier[: len(result.completed)]):
        job.check()
        before = SemanticMap(unpack(grid), seen.cell_m, vocabulary=seen.vocabulary, origin=origin_of(grid))
        yield pack_changes(Changes.between(before, replace(seen, labels=result.imagined[index]), seen), result)


def _first_look(opened: SemanticMap) -> tuple[SemanticMap, SemanticMap | None]:
    """A whole home opens as it looks from the agent's place, or from its middle."""
    if not opened.is_whole or not (opened.labels == FLOOR).any():
        return opened, None
    unseen, middle = opened.masked(np.zeros(opened.shape, bool)), (opened.shape[0] // 2, opened.shape[1] // 2)
    return walk(opened, unseen, opened.position or middle), opened
