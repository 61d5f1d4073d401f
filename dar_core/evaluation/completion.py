"""The map benchmark: completion under the protocol of the paper's Table I, and the looks of completed walks."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from zlib import crc32

import numpy as np
from scipy import ndimage

from dar_core.evaluation.harness import table
from dar_core.evaluation.looks import looks
from dar_core.evaluation.model import Model
from dar_core.evaluation.statistics import estimate
from dar_core.homes.views import patch_view, walked_view
from dar_core.maps.grid import Labels, Mask
from dar_core.maps.packing import Json
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import FIRST_OBJECT, UNKNOWN
from dar_core.reasoning.settings import Settings
from dar_core.worlds.course import GOALS

_SHOWN, _WALKED = 0.25, 0.3  # shares of the patches, and of the floor
_FAULTS = {"specks": "Furniture in specks", "cut_off": "Floor cut off", "open_edge": "Edge open to the outside"}


@dataclass(frozen=True)
class View:
    home: Path
    number: int
    settings: Settings
    model: Model


def measure(view: View) -> Json:
    home, reasoner = SemanticMap.load(view.home), view.model.reasoner()
    rng = np.random.default_rng([view.settings.seed, view.number, crc32(view.home.stem.encode())])
    settings = replace(view.settings, seed=int(rng.integers(2**31)), samples=1)
    target, patches = GOALS[view.number % len(GOALS)], patch_view(rng, home, _SHOWN)
    closest = ndimage.distance_transform_edt(~patches.known, return_distances=False, return_indices=True)
    completions = {
        "The model": reasoner.reason(patches, target, settings=settings).completed[0],
        "Nearest seen cell": patches.labels[tuple(closest)],
        "Copy the input": patches.labels,
    }
    everywhere = np.ones(home.shape, bool)
    scores = {
        name: [*_overlap(guess, home.labels, everywhere), *_overlap(guess, home.labels, ~patches.known)]
        for name, guess in completions.items()
    }
    walked, _ = reasoner.padded(walked_view(rng, home, _WALKED), settings)
    return {"scores": scores, **asdict(looks(walked, reasoner.reason(walked, target, settings=settings).completed[0]))}


def _overlap(guess: Labels, truth: Labels, among: Mask) -> tuple[float, float]:
    """IoU pooled over the object classes, and the share of the true classes that appear at all."""
    said, real = (np.where((grid >= FIRST_OBJECT) & (grid != UNKNOWN), grid, 0)[among] for grid in (guess, truth))
    both = int(np.count_nonzero((said == real) & (real > 0)))
    classes = np.unique(real[real > 0])
    union = int(np.count_nonzero(said) + np.count_nonzero(real)) - both
    return float(both / max(union, 1)), float(np.isin(classes, said).sum() / max(len(classes), 1))


def report(rows: Sequence[Json]) -> str:
    completion = table(
        ("75% of patches hidden", "IoU", "Recall", "IoU, hidden cells", "Recall, hidden cells"),
        [
            (name, *(estimate(column).text(1, 100) for column in np.transpose([row["scores"][name] for row in rows])))
            for name in rows[0]["scores"]
        ],
    )
    pooled = {title: np.sum([row[key] for row in rows], axis=0) for key, title in _FAULTS.items()}
    faults = table(
        ("Imagined after a walk", "Share"), [(title, f"{a / max(b, 1):.1%}") for title, (a, b) in pooled.items()]
    )
    return f"{len(rows)} views.\n\n{completion}\n\n{faults}"
