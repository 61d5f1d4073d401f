"""The matrices that go with a checkpoint when the user names none."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dar_core.errors import InputError
from dar_core.homes.generator import generate_home
from dar_core.knowledge.counting import count_matrix
from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import Vocabulary
from dar_core.resources import shipped

MATRIX_NAME = "knowledge.json"
_COUNTED_HOMES = 60
_SHIPPED = {"Shipped": MATRIX_NAME, "Counted": "knowledge-counted.json"}


def shipped_matrices(vocabulary: Vocabulary) -> dict[str, KnowledgeMatrix]:
    """Those that have all of the vocabulary's classes."""
    return {name: matrix for name, file in _SHIPPED.items() if (matrix := _shipped(file, vocabulary))}


def _shipped(file: str, vocabulary: Vocabulary) -> KnowledgeMatrix | None:
    return KnowledgeMatrix.load(shipped("assets", file)).narrowed_to(vocabulary)


def leave_matrix(folder: Path, vocabulary: Vocabulary, maps: Sequence[SemanticMap]) -> None:
    """If the shipped matrix will not do for a training run, count one from its maps, or from generated homes."""
    if _shipped(MATRIX_NAME, vocabulary) or (folder / MATRIX_NAME).exists():
        return
    rngs = (np.random.default_rng([0, index]) for index in range(_COUNTED_HOMES))
    homes = maps or [generate_home(rng, vocabulary=vocabulary) for rng in rngs]
    count_matrix(homes, f"Counted from {len(homes)} {'training' if maps else 'generated'} homes.").save(
        folder / MATRIX_NAME
    )


def default_matrix(vocabulary: Vocabulary, checkpoint: Path) -> KnowledgeMatrix:
    """The shipped one if it will do, or else the one that training left beside the weights."""
    if matrix := _shipped(MATRIX_NAME, vocabulary):
        return matrix
    beside = checkpoint / MATRIX_NAME if checkpoint.is_dir() else checkpoint.with_name(MATRIX_NAME)
    if not beside.is_file():
        raise InputError(
            f"The checkpoint has {vocabulary}, which the shipped matrix does not cover, and there is no {MATRIX_NAME} "
            "beside it. Make one with `dar knowledge --classes`, and give it as --matrix."
        )
    return KnowledgeMatrix.load(beside)
