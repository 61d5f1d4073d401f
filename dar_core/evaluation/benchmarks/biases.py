"""What each bias does to the imagined map, against the same noise with no bias."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from zlib import crc32

import numpy as np

from dar_core.evaluation.benchmarks.model import Model
from dar_core.evaluation.measures.furniture import RIGHT_SIZE, unseen_pieces
from dar_core.evaluation.measures.tables import table
from dar_core.homes.views import walked_view
from dar_core.maps.grid import Mask, cells_of
from dar_core.maps.packing import Json
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import OUTSIDE, UNKNOWN, Vocabulary
from dar_core.reasoning.reasoner import Reasoner
from dar_core.reasoning.result import Result
from dar_core.reasoning.settings import Settings

_WALKED = 0.3  # share of the floor
Change = tuple[float, float]  # with the bias off, and on


@dataclass(frozen=True)
class BiasEffect:
    """Shares of the samples that hold a wholly unseen piece, and imagined areas in m² a sample."""

    right_sized: Change  # a target of the right size, under global bias
    oversized: Change  # a larger one
    target: Change  # the target's area
    flooded: float  # the target's share of the imagined home, under global bias
    zones: int  # that have a prediction
    in_zone: Change  # a right-sized piece of the predicted class in its zone, under local bias
    inside: Change  # the predicted classes' area in their zones
    outside: Change  # the same classes' everywhere else


def bias_effect(
    reasoner: Reasoner, seen: SemanticMap, target: str, settings: Settings, strength: float = 1
) -> BiasEffect:
    seen, _ = reasoner.padded(seen, settings)

    def run(everywhere: float, in_zones: float) -> Result:
        changed = replace(settings, global_bias=everywhere, local_bias=in_zones).effective()
        return reasoner.reason(seen, target, settings=changed)

    plain, label = run(0, 0), seen.vocabulary.label(target)
    zones = _zones(plain)
    with_global, with_local = run(strength, 0), run(0, strength) if zones else plain

    def area(cells: Mask) -> float:
        return seen.area_m2(np.count_nonzero(cells & ~seen.known) / settings.samples)

    def holding(result: Result, label: int, least: float, most: float, zone: Mask | None = None) -> float:
        typical, found = seen.vocabulary.thing(label).area_m2, 0
        for sample in result.completed:
            numbers, areas = unseen_pieces(seen, sample, label)
            sizes = (areas if zone is None else areas[numbers[zone]]) / typical
            found += bool(((least <= sizes) & (sizes <= most)).any())
        return found / len(result.completed)

    def in_zone(result: Result) -> float:
        return sum(holding(result, each, *RIGHT_SIZE, zone) for each, zone in zones) / max(len(zones), 1)

    def predicted(result: Result, inside: bool) -> float:
        merged = {each: np.any([zone for other, zone in zones if other == each], axis=0) for each, _ in zones}
        return sum(area((result.completed == each) & (zone == inside)) for each, zone in merged.items())

    home = area((with_global.completed != OUTSIDE) & (with_global.completed != UNKNOWN))
    return BiasEffect(
        right_sized=(holding(plain, label, *RIGHT_SIZE), holding(with_global, label, *RIGHT_SIZE)),
        oversized=(holding(plain, label, RIGHT_SIZE[1], np.inf), holding(with_global, label, RIGHT_SIZE[1], np.inf)),
        target=(area(plain.completed == label), area(with_global.completed == label)),
        flooded=area(with_global.completed == label) / max(home, 1e-9),
        zones=len(zones),
        in_zone=(in_zone(plain), in_zone(with_local)),
        inside=(predicted(plain, True), predicted(with_local, True)),
        outside=(predicted(plain, False), predicted(with_local, False)),
    )


def _zones(result: Result) -> list[tuple[int, Mask]]:
    """Each predicted class, and the cells of its zone."""
    seen, canvas = result.seen, result.canvas
    points = canvas.to_canvas(cells_of(np.ones(seen.shape, bool)) + 0.5).reshape(*seen.shape, 2)
    half = result.zone_m / seen.cell_m / canvas.scale / 2
    return [
        (seen.vocabulary.label(each.predicted), (np.abs(points - points[each.position]) <= half).all(axis=2))
        for each in result.frontiers
        if each.predicted
    ]


@dataclass(frozen=True)
class BiasCase:
    title: str
    path: Path
    number: int
    settings: Settings
    strength: float
    model: Model


def named_target(path: Path, vocabulary: Vocabulary) -> str | None:
    """That of a file called HOME_TARGET."""
    name = path.stem.rpartition("_")[2]
    return name if vocabulary.find(name) else None


def measure(case: BiasCase) -> Json:
    """A whole home is walked first. With no target in the file's name, the large goals that are hidden take turns."""
    seen, settings = case.model.file(case.path).floor(None), case.settings
    vocabulary, target = seen.vocabulary, named_target(case.path, seen.vocabulary)
    if target is None:
        rng = np.random.default_rng([settings.seed, case.number, crc32(case.path.stem.encode())])
        goals = [name for name in vocabulary.goals if not vocabulary.thing(vocabulary.label(name)).is_small]
        if seen.is_whole and seen.objects:
            goals = [name for name in goals if name in seen.objects] or goals
            seen = walked_view(rng, seen, _WALKED)
        goals = [name for name in goals if name not in seen.objects] or goals
        target, settings = goals[case.number % len(goals)], replace(settings, seed=int(rng.integers(2**31)))
    effect = bias_effect(case.model.reasoner(), seen, target, settings, case.strength)
    return {"map": case.title, "name": target, **asdict(effect)}


def report(rows: Sequence[Json]) -> str:
    """Markdown, with the bias off and then on: for each map, for each target, and for all."""

    def line(title: str, group: Sequence[Json]) -> tuple[str, ...]:
        zones = [row["zones"] for row in group]

        def change(key: str, form: str, weights: Sequence[int] | None = None) -> str:
            if weights is not None and not any(weights):
                return "no zone"
            off, on = np.average([row[key] for row in group], axis=0, weights=weights)
            return f"{off:{form}} → {on:{form}}"

        return (
            *(title, change("right_sized", ".0%"), change("oversized", ".0%"), change("target", ".2f")),
            *(change("in_zone", ".0%", zones), change("inside", ".2f"), change("outside", ".2f")),
        )

    groups: dict[str, list[Json]] = {}
    for key in ("map", "name"):
        for row in rows:
            groups.setdefault(row[key], []).append(row)
    titles = "Global: a right-sized target", "A larger one", "Its area, m²", "Local: a right-sized piece in its zone"
    return table(
        ("Map or target", *titles, "Area in the zones, m²", "Outside them, m²"),
        [line(*group) for group in (*groups.items(), ("All", rows))],
    )
