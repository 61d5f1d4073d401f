"""The map benchmark: each recipe completes random patches, and the first also completes a walk."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from zlib import crc32

import numpy as np
from PIL import Image

from dar_core.drawing.colours import coloured
from dar_core.drawing.sheets import sheet
from dar_core.evaluation.benchmarks.model import Model
from dar_core.evaluation.measures import belief, completion, furniture
from dar_core.evaluation.measures.plausibility import is_cut_off, plausibility
from dar_core.evaluation.measures.tables import table
from dar_core.homes.views import walked_view
from dar_core.maps.grid import bounding_box
from dar_core.maps.packing import Json, pack, unpack
from dar_core.maps.vocabulary import OUTSIDE, UNKNOWN, Vocabulary
from dar_core.reasoning.settings import Settings

_WALKED = 0.3  # share of the floor
_SHEET_MAPS, _SHEET_COLUMNS = 24, 6
_FAULTS = {"specks": "Furniture in specks", "cut_off": "Floor out of reach", "open_edge": "Edge open to the outside"}


@dataclass(frozen=True)
class CompletionCase:
    home: Path
    number: int
    recipe: str
    walks: bool
    settings: Settings
    model: Model


def measure(case: CompletionCase) -> Json:
    home, reasoner = case.model.home(case.home), case.model.reasoner()
    rng = np.random.default_rng([case.settings.seed, case.number, crc32(case.home.stem.encode())])
    settings = replace(case.settings, seed=int(rng.integers(2**31)))
    row = {"home": case.home.stem, "number": case.number, "recipe": case.recipe}
    row["patches"] = completion.measure(rng, home, reasoner, settings)
    if not case.walks:
        return row
    seen, _ = reasoner.padded(walked_view(rng, home, _WALKED), settings)
    home = home.aligned_with(seen, OUTSIDE)
    sample = reasoner.reason(seen, home.vocabulary.objects[0], settings=replace(settings, samples=1)).completed[0]
    box = bounding_box((sample != OUTSIDE) & (sample != UNKNOWN), 2)
    return row | {
        "looks": asdict(plausibility(seen, sample)),
        "is_cut_off": is_cut_off(seen, sample),
        "imagined": furniture.inventory(seen, sample),
        "real": furniture.inventory(seen, home.labels),
        "belief": belief.measure(seen, home, reasoner, settings) if settings.show_seen else None,
        "picture": [pack(np.where(sample == UNKNOWN, OUTSIDE, sample)[box]), pack(seen.known[box])],
    }


def report(rows: Sequence[Json]) -> str:
    recipes = dict.fromkeys(row["recipe"] for row in rows)
    by_recipe = {name: [row["patches"] for row in rows if row["recipe"] == name] for name in recipes}
    homes = [row["home"] for row in rows if row["recipe"] == rows[0]["recipe"]]
    parts = [f"{len(rows) // len(recipes)} views.", completion.report(by_recipe, homes)]
    if walks := [row for row in rows if "looks" in row]:
        pooled = {title: np.sum([row["looks"][key] for row in walks], axis=0) for key, title in _FAULTS.items()}
        shares = [(title, f"{faulty / max(total, 1):.1%}") for title, (faulty, total) in pooled.items()]
        shares.append(("Samples cut off by the canvas", f"{np.mean([row['is_cut_off'] for row in walks]):.1%}"))
        parts.append(table(("Imagined after a walk", "Share"), shares))
        parts.append(furniture.report([row["imagined"] for row in walks], [row["real"] for row in walks]))
        if walks[0]["belief"]:
            parts.append(belief.report([row["belief"] for row in walks], [row["home"] for row in walks]))
    return "\n\n".join(parts)


def contact_sheet(rows: Sequence[Json], vocabulary: Vocabulary) -> Image.Image:
    """The first walks, taking the homes in turn."""
    pictures = [row["picture"] for row in sorted(rows, key=lambda row: row["number"]) if "picture" in row]
    tiles = [coloured(unpack(labels), vocabulary, unpack(seen) > 0) for labels, seen in pictures[:_SHEET_MAPS]]
    return sheet(tiles, min(_SHEET_COLUMNS, len(tiles)))
