"""The weights, matrix and methods under test, by name, so that each worker process can load its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from dar_core.fingerprint import digest
from dar_core.maps.map_file import MapFile
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import Vocabulary
from dar_core.methods import Method
from dar_core.reasoning.reasoner import Reasoner


@dataclass(frozen=True)
class Model:
    checkpoint: Path | None = None
    matrix: Path | None = None
    device: str | None = None
    methods: tuple[Method, ...] = ()  # a map predictor and guidance terms, for every run
    layout: str | None = None  # of the map files

    @classmethod
    def of(
        cls,
        checkpoint: Path | None,
        matrix: Path | None,
        device: str | None,
        methods: Sequence[Method] = (),
        layout: str | None = None,
    ) -> "Model":
        """With absolute paths, since a worker may start in another folder. What was read before is read again."""
        _file.cache_clear()
        _home.cache_clear()
        _loaded.cache_clear()
        return cls(checkpoint and checkpoint.resolve(), matrix and matrix.resolve(), device, tuple(methods), layout)

    def file(self, path: Path) -> MapFile:
        """In the checkpoint's classes."""
        return _file(path, self.reasoner().vocabulary, self.layout)

    def home(self, path: Path) -> SemanticMap:
        """A whole map."""
        return _home(self, path)

    def reasoner(self) -> Reasoner:
        return _loaded(self)

    def conditions(self) -> dict[str, object]:
        """What decides the results, with digests of the weights and the matrix."""
        reasoner = self.reasoner()
        weights = list(reasoner.network.parameters())
        return {
            "the checkpoint": digest(*(weight.float().cpu().numpy().tobytes() for weight in weights)),
            "the matrix": digest(reasoner.matrix.fused().tobytes(), repr(reasoner.matrix.words).encode()),
            "the scorer": digest(repr(reasoner.scorer).encode()),
            "device": f"{reasoner.device.type}, {str(weights[0].dtype).removeprefix('torch.')}",
            "methods": [method.name for method in self.methods],
            "layout": self.layout,
        }


@lru_cache(maxsize=4)
def _file(path: Path, vocabulary: Vocabulary, layout: str | None) -> MapFile:
    return MapFile.read(path, vocabulary, layout=layout)


@lru_cache(maxsize=4)
def _home(model: Model, path: Path) -> SemanticMap:
    return model.file(path).floor(None).as_whole()


@cache
def _loaded(model: Model) -> Reasoner:
    return Reasoner.load(model.checkpoint, model.matrix, model.device).with_methods(*model.methods)
