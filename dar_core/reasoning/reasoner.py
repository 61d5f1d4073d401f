"""The method from end to end: frame, bias, denoise, belief, goal."""

import math
from collections import deque
from collections.abc import Generator, Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import cast

import numpy as np

from dar_core.diffusion import checkpoint
from dar_core.diffusion.hardware import device_named, fallback_note, for_sampling
from dar_core.diffusion.network import Network
from dar_core.diffusion.sampler import Guide
from dar_core.diffusion.schedule import calls_at
from dar_core.errors import InputError
from dar_core.knowledge.defaults import default_matrix
from dar_core.knowledge.lexicon import Lexicon, configured_adviser
from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.knowledge.prediction import predict
from dar_core.maps.canvas import Canvas
from dar_core.maps.frontiers import Frontier, find_frontiers
from dar_core.maps.grid import Box, Cell, Labels
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR, UNKNOWN, WALL, Vocabulary
from dar_core.methods import Method
from dar_core.planning.distance_field import DistanceField
from dar_core.planning.free_space import OPEN, FreeSpace
from dar_core.reasoning.conditioning import Conditioning
from dar_core.reasoning.expectations import with_expectations
from dar_core.reasoning.framing import frame
from dar_core.reasoning.goals import choose_goal
from dar_core.reasoning.guidance import GlobalBias, GuidanceTerm, LocalBias
from dar_core.reasoning.predictors import Denoised, DiffusionPredictor, MapPredictor, NetworkPredictor, Prediction
from dar_core.reasoning.result import Denoising, Result
from dar_core.reasoning.scorer import scorer_for, shipped_scorer
from dar_core.reasoning.settings import Settings
from dar_core.reasoning.target_belief import TargetBelief
from dar_core.reasoning.targets import Target
from dar_core.resources import shipped

_made = cache(Method.make)  # once in a process, since it may load weights
_BIASES = GlobalBias(), LocalBias()
_SAMPLING = (
    *("steps", "resample", "jump", "bias_spread", "sustain_bias", "stop_bias"),
    *("eta", "order", "small_boost", "temperature", "spacing", "windows", "close_home"),
)


class Reasoner:
    def __init__(self, network: Network, matrix: KnowledgeMatrix, device: str | None = None) -> None:
        self.device = device_named(device)
        self.network, self.vocabulary = for_sampling(network, self.device), network.config.vocabulary
        self.matrix = matrix.in_terms_of(self.vocabulary)
        self.predictor: MapPredictor = NetworkPredictor(self.network, self.device)
        self.guidance: tuple[GuidanceTerm, ...] = _BIASES
        self.scorer = shipped_scorer()
        self.adviser = configured_adviser()  # asked about words that have no row
        self._notes = [note] if device is None and (note := fallback_note()) else []

    @classmethod
    def load(
        cls, checkpoint_path: str | Path | None = None, matrix_path: str | Path | None = None, device: str | None = None
    ) -> "Reasoner":
        """The shipped checkpoint and matrix, or others; on a GPU if there is one."""
        network = checkpoint.load(path := Path(checkpoint_path or shipped("checkpoints")))
        matrix = KnowledgeMatrix.load(matrix_path) if matrix_path else default_matrix(network.config.vocabulary, path)
        reasoner = cls(network, matrix, device)
        reasoner.scorer = scorer_for(path)
        return reasoner

    def knowing(self, matrix: KnowledgeMatrix) -> "Reasoner":
        """A reasoner with the same network and another matrix."""
        other = copy(self)
        other.matrix = matrix.in_terms_of(self.vocabulary)
        return other

    def using(self, predictor: MapPredictor | None = None, guidance: Sequence[GuidanceTerm] = ()) -> "Reasoner":
        """A reasoner with another map predictor, or with more guidance terms after the two biases."""
        other = copy(self)
        other.predictor, other.guidance = predictor or self.predictor, (*self.guidance, *guidance)
        return other

    def with_methods(self, *methods: Method) -> "Reasoner":
        """`using`, for a map predictor and guidance terms that a user has named."""
        predictor = next((_made(each) for each in methods if each.kind == "map predictor"), None)
        return self.using(predictor, [_made(each) for each in methods if each.kind == "guidance term"])

    @property
    def lexicon(self) -> Lexicon:
        """The words that can be searched for."""
        return Lexicon(self.vocabulary, self.matrix.words, self.adviser)

    def target(self, text: str, on_map: Vocabulary | None = None) -> Target:
        """A class or a word. One that is not known is refused with `UnknownWord`, which names the closest."""
        return Target.named(text, self.lexicon, on_map)

    def reason(
        self, seen: SemanticMap, target: str, position: Cell | None = None, settings: Settings | None = None
    ) -> Result:
        """Imagine the rest of `seen`, and choose where to look for `target`."""
        (result,) = deque(self.stream(seen, target, position, settings), maxlen=1)
        assert isinstance(result, Result)
        return result

    def stream(
        self, seen: SemanticMap, target: str, position: Cell | None = None, settings: Settings | None = None
    ) -> Generator[Denoising | Result, None, None]:
        """As `reason`, but yields each denoising step and then the result. To stop, close it."""
        settings, notes = self._adapted(settings or Settings())
        space, frontiers = FreeSpace(seen, settings.radius_m), find_frontiers(seen)
        start = _start(space, position, notes)
        field = DistanceField(space, start)

        given = self._frame(seen, target, start, frontiers, settings)
        if self._labels_obstacles(given, field, frontiers):
            given = replace(given, label_obstacles=True)
        notes += given.sought.notes
        is_glance = settings == settings.at_a_glance()
        given = given if is_glance else self._expecting(given, start)
        prediction = yield from self._denoise(given, self._bias(given))
        given = self._expecting(given, start, prediction) if is_glance else given
        completed = _on_the_map(seen, given, prediction)
        belief = TargetBelief(given, prediction)
        goal = choose_goal(belief, completed[0], field, frontiers)

        yield Result(
            seen=seen,
            target=given.target_name,
            settings=settings,
            canvas=given.canvas,
            completed=completed,
            belief=belief.on_map(seen.labels),
            frontiers=given.frontiers,
            zone_m=given.zone_side * given.cell_m,
            position=goal.path[0] if goal.path else start,
            goal=goal.cell,
            path=goal.path,
            explanation=" ".join([goal.why, *notes]),
            notes=tuple(notes),
            sought=given.sought,
            scores=goal.scores,
            places=goal.places,
            route=list(goal.route),
            obstacles=_with_obstacles(given, prediction, completed) if given.label_obstacles else None,
        )

    def complete(self, seen: SemanticMap, target: str, near: Cell, settings: Settings) -> Labels:
        """The samples alone, from a canvas that is placed toward any cell, and not toward where an agent can stand."""
        belief = self.believe(seen, target, near, settings)
        return _on_the_map(seen, belief.given, belief.prediction)

    def believe(self, seen: SemanticMap, target: str, near: Cell, settings: Settings) -> TargetBelief:
        """The prediction on that canvas, with no goal."""
        given = self._frame(seen, target, near, find_frontiers(seen), self._adapted(settings)[0])
        given = self._expecting(given, near)
        return TargetBelief(given, _finished(self._denoise(given, self._bias(given))))

    def padded(self, seen: SemanticMap, settings: Settings) -> tuple[SemanticMap, Cell]:
        """`seen`, with unknown cells added so that it holds the whole canvas, and where its first cell went."""
        if seen.is_whole:
            return seen, (0, 0)
        start = _start(FreeSpace(seen, settings.radius_m), None, [])
        seen, box = replace(seen, position=seen.position or start), self._canvas(seen, start, settings)[0].box
        rows, cols = (
            slice(min(span.start, 0), max(span.stop, side)) for span, side in zip(box, seen.shape, strict=True)
        )
        padded = seen.reframed((rows, cols))
        return padded, padded.to_local(seen.origin)

    def calls(self, settings: Settings) -> int:
        """How many times a run calls the network for each sample."""
        if not isinstance(self.predictor, DiffusionPredictor):
            return 1
        settings = replace(settings, show_seen=settings.show_seen and self.predictor.reads_seen)
        return len(calls_at(settings.timesteps(self.predictor.schedule)))

    def effective(self, settings: Settings) -> Settings:
        """The same run, with every field that cannot act on this reasoner's predictor at its preset's value."""
        return settings.effective(self._inert(settings))

    def _inert(self, settings: Settings) -> dict[str, str]:
        if isinstance(self.predictor, DiffusionPredictor):
            return {}
        biases = [name for name in ("global_bias", "local_bias") if getattr(settings, name)]
        return dict.fromkeys([*_SAMPLING, *biases], "a diffusion sampler")

    def _adapted(self, settings: Settings) -> tuple[Settings, list[str]]:
        """The settings as they will act on this predictor, and a note of each difference."""
        settings.check(self._inert(settings))
        notes = list(self._notes)
        if settings.base_rate == "network" and not getattr(self.predictor, "reads_seen", False):
            settings = replace(settings, base_rate="counted")
        if not isinstance(self.predictor, DiffusionPredictor):
            if settings.global_bias or settings.local_bias or len(self.guidance) > len(_BIASES):
                notes.append("This map predictor takes no denoising steps, so no bias or other guidance acts on it.")
            return settings, notes
        if settings.show_seen and not self.predictor.reads_seen:
            notes.append("This network has no input for the seen map, so show_seen is off.")
            settings = replace(settings, show_seen=False)
        schedule = self.predictor.schedule
        if (steps := len(schedule.timesteps(settings.steps, settings.spacing))) < settings.steps:
            notes.append(f"The noise schedule has room for {steps} of the {settings.steps} steps.")
        return settings, notes

    def _canvas(self, seen: SemanticMap, position: Cell | None, settings: Settings) -> tuple[Canvas, tuple[Box, ...]]:
        size, cell_m = (
            getattr(self.predictor, name, getattr(self.network.config, name)) for name in ("size", "cell_m")
        )
        if not isinstance(self.predictor, DiffusionPredictor):
            settings = replace(settings, windows=1)
        return frame(seen, position, size, cell_m, settings)

    def _labels_obstacles(self, given: Conditioning, field: DistanceField, frontiers: Sequence[Frontier]) -> bool:
        """Whether the map has no labels and no way out, so that the target can only be one of its obstacles."""
        settings, seen = given.settings, field.seen
        return (
            isinstance(self.predictor, DiffusionPredictor)
            and settings.show_seen
            and settings.framing == "window"
            and not seen.objects
            and field.space.floor.any()
            and all(way.region != OPEN for way in field.ways_in(frontiers, FLOOR))
        )

    def _frame(
        self, seen: SemanticMap, target: str, position: Cell, frontiers: list[Frontier], settings: Settings
    ) -> Conditioning:
        if seen.vocabulary.classes[: len(self.vocabulary)] != self.vocabulary.classes:
            raise InputError(
                f"The map's classes are not the checkpoint's: it has {seen.vocabulary}, and the checkpoint has "
                f"{self.vocabulary}. Convert it with `in_terms_of(reasoner.vocabulary)`."
            )
        sought, (canvas, windows) = self.target(target, seen.vocabulary), self._canvas(seen, position, settings)
        seen = seen.in_terms_of(self.vocabulary, lossy=True)  # the network is not told of the map's further classes
        predictions = predict(seen, frontiers, self.matrix, settings.rule)
        return Conditioning(
            canvas.project(seen.labels), sought, predictions, settings, seen, canvas, windows, scorer=self.scorer
        )

    def _expecting(self, given: Conditioning, position: Cell, own: Prediction | None = None) -> Conditioning:
        """With the network's expectations as base rates: from a glance or, if this run is one, from its `own`."""
        if given.settings.base_rate != "network" or not given.frontiers:
            return given
        if own:
            return with_expectations(given, self.matrix, given, own)
        glance = self._frame(given.seen, self.vocabulary.objects[0], position, [], given.settings.at_a_glance())
        return with_expectations(given, self.matrix, glance, _finished(self._denoise(glance, [])))

    def _bias(self, given: Conditioning) -> list[Guide]:
        return [guide for term in self.guidance if (guide := term.start(given))]

    def _denoise(self, given: Conditioning, guides: Sequence[Guide]) -> Denoised:
        if given.seen.known.all() and not given.label_obstacles:
            size, samples = given.canvas.size, given.settings.samples
            return Prediction(
                np.zeros((size, size, len(self.vocabulary)), np.float32),
                np.full((samples, size, size), UNKNOWN, np.uint8),
            )
        if isinstance(self.predictor, DiffusionPredictor):
            answer: Prediction | Denoised = self.predictor.predict(given, guides)
        else:
            answer = self.predictor.predict(given)
        prediction = (yield from answer) if isinstance(answer, Generator) else answer
        if not isinstance(prediction, Prediction):
            raise InputError(f"A map predictor must return a Prediction, not {type(prediction).__name__}.")
        return prediction.completed(given)


def _finished(steps: Denoised) -> Prediction:
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return cast(Prediction, end.value)


def _on_the_map(seen: SemanticMap, given: Conditioning, prediction: Prediction) -> Labels:
    return np.where(seen.known, seen.labels, given.canvas.restore(prediction.samples, seen.shape, UNKNOWN))


def _with_obstacles(given: Conditioning, prediction: Prediction, completed: Labels) -> Labels:
    classes = given.canvas.restore(prediction.samples, given.seen.shape, WALL)
    return np.where((given.seen.labels == WALL) & (classes > WALL) & (classes != UNKNOWN), classes, completed)


def _start(space: FreeSpace, position: Cell | None, notes: list[str]) -> Cell:
    """The position given, or the map's own, or the middle of the seen floor; and then the nearest that will do."""
    seen = space.seen
    if (position := seen.position if position is None else seen.checked_cell(position)) is None:
        return space.middle()
    reach = seen.cells(space.radius_m) + 1
    if space.floor[tuple(slice(max(at - reach, 0), at + reach + 1) for at in position)].all():
        return position
    start = space.start_near(position)
    if start != position:
        cause = (
            "The agent does not fit where it was placed" if space.floor[position] else "The agent is not on seen floor"
        )
        notes.append(f"{cause}, so it starts {math.dist(start, position) * seen.cell_m:.2f} m from there.")
    return start
