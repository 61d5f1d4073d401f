"""Runs side by side, and sweeps."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from dar_core.drawing.figures import share_figure, sweep_figure
from dar_core.drawing.film import Film
from dar_core.errors import InputError
from dar_core.evaluation.benchmarks.demonstrations import DEMONSTRATIONS
from dar_core.evaluation.benchmarks.sweeps import (
    MOST_SEEDS,
    SWEEPS,
    Point,
    save_points,
    summary,
    sweep_rounds,
    sweep_settings,
)
from dar_core.maps.packing import Json, pack, pack_map
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FLOOR
from dar_core.methods import Method, Methods
from dar_core.navigation.policies import decided_by, map_policy
from dar_core.reasoning.changes import Changes
from dar_core.reasoning.contrasts import CONTRASTS, single_run
from dar_core.reasoning.packing import pack_changes, pack_result
from dar_core.reasoning.reasoner import Reasoner
from dar_core.reasoning.result import Result
from dar_core.reasoning.settings import Settings
from dar_core.ui.jobs import Job
from dar_core.ui.messages import file_message, message, pack_keyframe, pack_timeline
from dar_core.ui.tabs import Tab, call

_NOISE_BLUR = 4  # canvas cells: a shift of a tenth of the noise shows only after averaging
_SEEDS_WITH_MAPS = 24
_OWN = "own"  # the side-by-side of the user's methods


class Scene(NamedTuple):
    map_name: str
    seen: SemanticMap
    target: str
    caption: str


class CompareTab(Tab):
    name = "compare"

    def constants(self) -> Json:
        own = self.services.own
        return {
            "contrasts": {name: each.title for name, each in CONTRASTS.items()}
            | ({_OWN: "Your methods"} if own else {}),
            "demonstrations": {name: each.title for name, each in DEMONSTRATIONS.items()},
            "sweeps": {name: each.title for name, each in SWEEPS.items()},
            "methods": {"": "Ours"} | {name: name for name, each in own.items() if each.kind != "goal policy"},
            "mostSeeds": MOST_SEEDS,
        }

    @call
    def contrast(
        self, job: Job, name: str, later: int, map_name: str, sheet: Json, target: str, settings: Json, matrix: Json
    ) -> Iterator[Json]:
        """`later` counts seeds on from the settings' own."""
        caption = f"{_heading(map_name, target)}, from the same noise in each. One seed is an anecdote: try a sweep."
        base, own = self.services.settings(settings), self.services.own if name == _OWN else {}
        base = base.changed({"seed": base.seed + later})
        alike = dict.fromkeys(["Our method", *own], single_run(base))
        runs = alike if name == _OWN else CONTRASTS[name].runs(base)
        yield from self._panels(job, matrix, Scene(map_name, self._partial(job, sheet)[0], target, caption), runs, own)

    @call
    def demonstrate(self, job: Job, name: str, later: int, matrix: Json) -> Iterator[Json]:
        shown = DEMONSTRATIONS[name]
        scene = Scene(shown.title, shown.seen(self.vocabulary), shown.target, shown.text)
        yield from self._panels(job, matrix, scene, shown.seeded(shown.seed + later), {})

    def _partial(self, job: Job, sheet: Json) -> tuple[SemanticMap, SemanticMap | None]:
        seen, truth = self.services.sheet(job, sheet)
        if seen.is_whole:
            raise InputError(
                "This map has nothing unknown, so there is nothing to compare. Erase part of it in Imagine."
            )
        return seen, truth

    def _panels(
        self,
        job: Job,
        matrix: Json,
        scene: Scene,
        runs: dict[str, Settings],
        own: Methods,
    ) -> Iterator[Json]:
        reasoner, (map_name, seen, target, caption) = self.services.reasoner_for(job, matrix), scene
        job.budget.require(sum(reasoner.cost(seen, each) for each in runs.values()))
        *_, last = runs.values()
        glance = reasoner.effective(last.at_a_glance())
        predicted = Counter(each.predicted for each in reasoner.reason(seen, target, None, glance).frontiers)
        pulled = [seen.vocabulary.classes[label] for label in reasoner.target(target).pull or [FLOOR]]
        channels = list(dict.fromkeys([*pulled[:2], *(name for name, _ in predicted.most_common() if name)]))[:4]
        only_local = any(each.local_bias for each in runs.values()) and not any(s.global_bias for s in runs.values())
        channel, seed = channels[min(only_local, len(channels) - 1)], last.seed
        yield message(
            "plan", titles=list(runs), caption=caption, seed=seed, channels=channels, channel=channel, goals=bool(own)
        )
        first: Result | None = None
        shares: dict[str, dict[str, list[float]]] = {name: {title: [] for title in runs} for name in channels}
        for title, settings in runs.items():
            lines = {name: shares[name][title] for name in channels}
            panel, result = _panel(reasoner, own.get(title), seen, target, settings, lines)
            changes = first and _changes(first, result)
            first = first or result
            yield message("panel", panel=panel | {"changes": changes})
        yield message(
            "shares",
            figures={
                name: share_figure(lines, name, _heading(map_name, target)).to_dict() for name, lines in shares.items()
            },
        )

    @call
    def sweep(
        self,
        job: Job,
        name: str,
        method: str,
        seeds: int,
        points: list[Point],
        map_name: str,
        sheet: Json,
        target: str,
        settings: Json,
        matrix: Json,
    ) -> Iterator[Json]:
        """A message for each whole seed, going on from the `points` that the page already has."""
        reasoner, (seen, truth) = self.services.reasoner_for(job, matrix), self._partial(job, sheet)
        if method and method not in self.services.own:
            raise InputError(f"The app was not started with a method called {method}.")
        swept = reasoner.with_methods(self.services.own[method]) if method else reasoner
        sought = reasoner.target(target)
        by = "" if sought.is_class else f" (measured by the {seen.vocabulary.classes[sought.leading]})"
        done = len({point.seed for point in points})
        rounds = sweep_settings(self.services.settings(settings), name, seeds)[done:]
        job.budget.require(
            len(rounds) * sum(reasoner.cost(seen, each) for first in rounds[:1] for each in first.values())
        )
        for count, measured in enumerate(sweep_rounds(swept, seen, truth, target, rounds), done + 1):
            points += [point for point, _ in measured]
            curves = {title: {x: astuple(y) for x, y in curve.items()} for title, curve in summary(points).items()}
            heading = (
                f"{_heading(map_name, target)}{by}{method and f', with {method}'}: {count} seed{'s' * (count > 1)}"
            )
            yield message(
                "seed",
                points=[vars(point) for point, _ in measured],
                samples=[_sample(*each) for each in measured if count <= _SEEDS_WITH_MAPS],
                figure=sweep_figure(curves, SWEEPS[name].title, heading).to_dict(),
            )

    @call
    def save(self, job: Job, name: str, points: list[Point], map_name: str, target: str) -> Json:
        return file_message(job, "sweep.csv", lambda path: save_points(path, name, points, map_name, target))


def _heading(map_name: str, target: str) -> str:
    return f"{map_name}, looking for the {target}"


def _changes(first: Result, result: Result) -> Json:
    changes = pack_changes(Changes.between(first.sample(), result.sample(), result.seen), result)
    adds_bias = result.settings.stop_bias and result.settings.global_bias > first.settings.global_bias
    pull = list(result.sought.pull if result.sought else ())
    if adds_bias and not changes["marks"] and (np.isin(first.completed[0], pull) & ~first.seen.known).any():
        changes["text"] += " The target forms here anyway, so the bias stops."
    return changes


def _sample(point: Point, sample: SemanticMap) -> Json:
    return {"value": point.value, "seed": point.seed, "sample": pack_map(sample)}


def _panel(
    reasoner: Reasoner,
    method: Method | None,
    seen: SemanticMap,
    target: str,
    settings: Settings,
    shares: dict[str, list[float]],
) -> tuple[Json, Result]:
    """One run, with the cause of its bias: each channel's initial noise. Their shares of x_0 go in `shares`."""
    policy = map_policy(method.name, {method.name: method}) if method and method.kind == "goal policy" else None
    reasoner = reasoner.with_methods(method) if method else reasoner
    padded, _ = reasoner.padded(seen, settings := reasoner.effective(settings))
    film, labels = Film(seen.vocabulary), {name: seen.vocabulary.label(name) for name in shares}
    panel: Json = {"seen": pack_map(padded), "cellM": seen.cell_m, "local": settings.local_bias > 0}
    panel |= {"frames": [], "noise": {}, "timeline": None}
    for record in reasoner.stream(padded, target, settings=settings):
        if isinstance(record, Result):
            continue
        if record.index == 0:
            blurred = {name: ndimage.gaussian_filter(record.channel(at), _NOISE_BLUR) for name, at in labels.items()}
            panel["noise"] = {name: pack((128 + 300 * grid).clip(0, 255)) for name, grid in blurred.items()}
            panel["timeline"] = pack_timeline(record, padded)
        if frame := pack_keyframe(film, record, 1):
            panel["frames"].append(frame)
            for name, label in labels.items():
                shares[name].append(record.share(label))
    assert isinstance(record, Result)
    return panel | {"result": pack_result(decided_by(policy, record) if policy else record)}, record
