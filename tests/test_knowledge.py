import math

import numpy as np
import pytest

from dar_core import InputError, SemanticMap
from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.knowledge.prediction import predict
from dar_core.maps.frontiers import Edge, find_frontiers
from dar_core.maps.vocabulary import FLOOR, GIBSON, UNKNOWN

SEMANTIC = np.array([[1, 0.8, 0.2], [0.6, 1, 0.0], [0.4, 0.2, 1]])
SPATIAL = np.array([[1, 0.4, 0.0], [1.0, 1, 0.2], [0.2, 0.6, 1]])
MATRIX = KnowledgeMatrix(("couch", "tv", "bed"), SEMANTIC, SPATIAL, "a test")


def at_origin(labels, matrix=MATRIX):
    return predict(SemanticMap(labels), [Edge(np.array([[0, 0]]), (0, 0), 1.0)], matrix)[0]


def test_a_worked_example():
    labels = np.full((100, 100), FLOOR, np.uint8)
    labels[12, 16] = labels[90, 90] = GIBSON.label("couch")  # the nearer is 1 m away
    labels[80, 0] = GIBSON.label("bed")  # 4 m away
    frontier = at_origin(labels)
    couch, bed = math.exp(-1 / 2), math.exp(-4 / 2)
    assert frontier.proximity == pytest.approx({"couch": couch, "tv": 0, "bed": bed})
    assert frontier.scores == pytest.approx({"couch": 0.1 * bed, "tv": 0.8 * couch + 0.1 * bed, "bed": 0.3 * couch})
    assert frontier.predicted == "tv"


def test_no_object_or_a_tie_predicts_nothing():
    labels = np.full((9, 9), FLOOR, np.uint8)
    assert at_origin(labels).predicted is None
    labels[4, 4] = GIBSON.label("bed")
    assert at_origin(labels).predicted is None  # couch and tv both score 0.1 times the bed's proximity


def test_a_matrix_round_trips(tmp_path):
    MATRIX.save(tmp_path / "m.json")
    back = KnowledgeMatrix.load(tmp_path / "m.json")
    assert (back.classes, back.source) == (MATRIX.classes, "a test") and np.array_equal(back.fused(), MATRIX.fused())
    (tmp_path / "m.json").write_text((tmp_path / "m.json").read_text().replace("0.8", "8"))
    with pytest.raises(InputError, match="between 0 and 1"):
        KnowledgeMatrix.load(tmp_path / "m.json")


def test_the_shipped_matrix_covers_every_class_and_names_its_source(reasoner):
    assert reasoner.matrix.classes == GIBSON.objects and "odel-labelled" in reasoner.matrix.source


def test_frontiers_are_the_doorways_and_not_specks(room):
    room.labels[70:72, 120:122] = UNKNOWN
    found = sorted(find_frontiers(room), key=lambda edge: edge.position[1])
    assert [edge.position[1] for edge in found] == [78, 181]
    assert [edge.length_m for edge in found] == pytest.approx([0.9, 0.9])
