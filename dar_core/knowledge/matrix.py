"""The common-sense matrix M (paper, III-D)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dar_core.documents import read_document, write_document
from dar_core.errors import InputError
from dar_core.maps.grid import Field

VERSION = 1
_RELATIONS = ("semantic", "spatial")


@dataclass(frozen=True, eq=False)
class KnowledgeMatrix:
    """Scores from 0 to 1. Entry [i, j] says how strongly seeing class j suggests class i."""

    classes: tuple[str, ...]
    semantic: Field
    spatial: Field
    source: str  # who or what made the scores
    spatial_weight: float = 0.5

    def __post_init__(self) -> None:
        for name in _RELATIONS:
            scores = getattr(self, name)
            if scores.shape != (len(self.classes),) * 2:
                raise InputError(f"the {name} scores are {scores.shape}, but there are {len(self.classes)} classes.")
            if not ((scores >= 0) & (scores <= 1)).all():
                raise InputError(f"the {name} scores must all lie between 0 and 1.")
        if not 0 <= self.spatial_weight <= 1:
            raise InputError("spatial_weight must lie between 0 and 1.")

    def fused(self, zero_diagonal: bool = True) -> Field:
        """M. With its diagonal at zero, a chair does not simply predict another chair."""
        scores = (1 - self.spatial_weight) * self.semantic + self.spatial_weight * self.spatial
        return scores * (1 - zero_diagonal * np.eye(len(scores)))

    @classmethod
    def load(cls, path: str | Path) -> "KnowledgeMatrix":
        fields = read_document(path, "matrix", VERSION)
        try:
            classes = tuple(fields["classes"])
            semantic, spatial = (
                np.array([[fields[name][row][col] for col in classes] for row in classes], float) for name in _RELATIONS
            )
            return cls(classes, semantic, spatial, str(fields["source"]), float(fields.get("spatial_weight", 0.5)))
        except KeyError as error:
            raise InputError(f"Cannot load {Path(path).name}: {error} is missing.") from None
        except (TypeError, ValueError) as error:
            raise InputError(f"Cannot load {Path(path).name}: {error}") from None

    def save(self, path: str | Path) -> None:
        tables = {
            name: {
                row: dict(zip(self.classes, scores)) for row, scores in zip(self.classes, getattr(self, name).tolist())
            }
            for name in _RELATIONS
        }
        fields = {"source": self.source, "spatial_weight": self.spatial_weight, "classes": self.classes, **tables}
        write_document(path, "matrix", VERSION, fields)
