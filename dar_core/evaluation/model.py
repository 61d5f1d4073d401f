"""The weights and matrix under test, by path, so that each worker process can load its own."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from dar_core.reasoning.reasoner import Reasoner


@dataclass(frozen=True)
class Model:
    checkpoint: Path | None = None
    matrix: Path | None = None
    device: str | None = None

    def reasoner(self) -> Reasoner:
        return _loaded(self)

    def fingerprint(self) -> str:
        """Changes when the weights or the matrix do."""
        reasoner = self.reasoner()
        digest = hashlib.sha256(reasoner.matrix.fused().tobytes())
        for weight in reasoner.network.parameters():
            digest.update(weight.float().cpu().numpy().tobytes())
        return digest.hexdigest()[:12]


@cache
def _loaded(model: Model) -> Reasoner:
    return Reasoner.load(model.checkpoint, model.matrix, model.device)
