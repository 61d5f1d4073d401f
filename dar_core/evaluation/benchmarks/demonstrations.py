"""Side-by-sides that are ready for a talk, and how often each one's point holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dar_core.evaluation.benchmarks.model import Model
from dar_core.evaluation.measures.furniture import RIGHT_SIZE
from dar_core.evaluation.measures.plausibility import plausibility
from dar_core.evaluation.measures.tables import table
from dar_core.homes.examples import example_names, load_example
from dar_core.maps.objects import FittedObject, fit_objects
from dar_core.maps.packing import Json
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import UNKNOWN, Vocabulary
from dar_core.reasoning.changes import is_imagined, size_of
from dar_core.reasoning.contrasts import CONTRASTS
from dar_core.reasoning.reasoner import Reasoner
from dar_core.reasoning.result import Result
from dar_core.reasoning.settings import Settings

SEEDS = 32
OPENING = Settings(seed=32)  # on the first example: a whole home, in which each bias has drawn something
_SMALLEST, _LARGEST = RIGHT_SIZE


@dataclass(frozen=True)
class Demonstration:
    """`holds` compares the first run with the last, and `point` says the same in words."""

    title: str
    example: int | None  # which example home; None starts from nothing
    target: str
    runs: dict[str, Settings]
    caption: str
    point: str
    holds: Callable[[Result, Result], bool]
    seed: int  # that it opens on
    count: int  # of the first SEEDS seeds, those where it holds: `dar bench demonstrations`

    @property
    def text(self) -> str:
        return f"{self.caption} With the shipped weights and matrix, {self.point} for {self.count} of {SEEDS} seeds."

    def seen(self, vocabulary: Vocabulary) -> SemanticMap:
        if self.example is None:
            return SemanticMap(np.full((8, 8), UNKNOWN), vocabulary=vocabulary)
        return load_example(example_names()[self.example], vocabulary).seen

    def seeded(self, seed: int) -> dict[str, Settings]:
        return {title: replace(settings, seed=seed) for title, settings in self.runs.items()}

    def holds_at(self, reasoner: Reasoner, seed: int) -> bool:
        seen, (first, *_, last) = self.seen(reasoner.vocabulary), map(reasoner.effective, self.seeded(seed).values())
        return self.holds(
            *(reasoner.reason(reasoner.padded(seen, each)[0], self.target, None, each) for each in (first, last))
        )


def _imagined(result: Result, name: str, least: float = _SMALLEST, most: float = _LARGEST) -> list[FittedObject]:
    seen, label = result.seen, result.seen.vocabulary.label(name)
    found = (each for each in fit_objects(result.sample()) if each.label == label and is_imagined(each, seen))
    return [each for each in found if least <= size_of(each, seen) <= most]


def _adds_a_target(plain: Result, biased: Result) -> bool:
    return len(_imagined(biased, biased.target)) > len(_imagined(plain, plain.target))


def _fills_a_zone(plain: Result, biased: Result) -> bool:
    def filled(result: Result) -> int:
        canvas, half = result.canvas, result.zone_m / result.seen.cell_m / result.canvas.scale / 2
        names = {each.predicted for each in result.frontiers if each.predicted}
        found = {name: [canvas.to_canvas(each.centre) for each in _imagined(result, name)] for name in names}
        return sum(
            any(np.abs(centre - canvas.to_canvas(each.position)).max() <= half for centre in found[each.predicted])
            for each in result.frontiers
            if each.predicted
        )

    return filled(biased) > filled(plain)


def _swells(plain: Result, biased: Result) -> bool:
    before, after = (_imagined(each, each.target, _LARGEST, np.inf) for each in (plain, biased))
    return bool(after and not before)


def _fits_better(plain: Result, resampled: Result) -> bool:
    before, after = (plausibility(each.seen, each.completed[0]).plausibility for each in (plain, resampled))
    return after > before


def _biased(**runs: tuple[float, float]) -> dict[str, Settings]:
    return {title.replace("_", " "): Settings(samples=1, global_bias=a, local_bias=b) for title, (a, b) in runs.items()}


DEMONSTRATIONS = {
    "tvs": Demonstration(
        "Wish for TVs",
        None,
        "tv",
        _biased(No_bias=(0, 0), Global=(1, 0)),
        "Both homes grow from the same noise, with nothing seen, as in the paper's Figure 3. "
        "In the second, the TV channel's noise was raised a little.",
        "that adds a TV of real size",
        _adds_a_target,
        seed=0,
        count=27,
    ),
    "common-sense": Demonstration(
        "Common sense",
        11,
        "oven",
        _biased(No_bias=(0, 0), Local=(0, 1)),
        "At each frontier a language model's matrix names the object that goes with what is nearby. "
        "Local bias raises that object's noise inside the dashed zone, and leaves the rest alone.",
        "more zones then hold their object, at its real size,",
        _fills_a_zone,
        seed=1,
        count=29,
    ),
    "too-much": Demonstration(
        "Too much bias",
        3,
        "toilet",
        _biased(Off=(0, 0), Strength_1=(1, 0), Strength_4=(4, 0))
        | {"Strength 4, never stopping": Settings(samples=1, global_bias=4, local_bias=0, stop_bias=False)},
        "Our bias stops as toilets form, so a stronger one gives more of them, at their real size. "
        "One that keeps pushing, as the paper's does, outweighs what the model knows about homes.",
        f"the last panel has a toilet of over {_LARGEST} times its real size",
        _swells,
        seed=0,
        count=32,
    ),
    "why-resample": Demonstration(
        "Why resample",
        11,
        "bed",
        CONTRASTS["resampling"].runs(Settings.paper_short(steps=25, global_bias=0, local_bias=0)),
        "In the paper's recipe the network meets the seen map only as noisy cells, "
        "so it may draw rooms that no door leads to. "
        "Resampling goes back over each stretch of steps, to give the two parts time to agree. "
        "In a run as short as this, it does no better than chance.",
        "the resampled home is the more plausible",
        _fits_better,
        seed=2,
        count=17,
    ),
}


def measure(case: tuple[Model, str, int]) -> Json:
    model, name, seed = case
    return {"name": name, "seed": seed, "holds": DEMONSTRATIONS[name].holds_at(model.reasoner(), seed)}


def report(rows: Sequence[Json]) -> str:
    lines = []
    for name in dict.fromkeys(row["name"] for row in rows):
        shown, seeds = DEMONSTRATIONS[name], [row["seed"] for row in rows if row["name"] == name and row["holds"]]
        lines.append((shown.title, shown.point.rstrip(","), f"{len(seeds)} of {SEEDS}", " ".join(map(str, seeds))))
    return table(("Demonstration", "Its point", "Holds for", "Those seeds"), lines)
