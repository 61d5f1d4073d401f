import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from dar_core import InputError, SemanticMap
from dar_core.knowledge.counting import count_matrix
from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.knowledge.prediction import Rule, predict
from dar_core.knowledge.surroundings import surroundings
from dar_core.maps.frontiers import Frontier, find_frontiers
from dar_core.maps.vocabulary import FLOOR, GIBSON, UNKNOWN, WALL, Vocabulary

SEMANTIC = np.array([[1, 0.8, 0.2], [0.6, 1, 0.0], [0.4, 0.2, 1]])
SPATIAL = np.array([[1, 0.4, 0.0], [1.0, 1, 0.2], [0.2, 0.6, 1]])
MATRIX = KnowledgeMatrix(("couch", "tv", "bed"), SEMANTIC, SPATIAL, "a test")


def at_origin(labels, *how):
    seen = SemanticMap(labels).in_terms_of(Vocabulary.of(*MATRIX.classes))
    return predict(seen, [Frontier(np.array([[0, 0]]), (0, 0), 1.0, 1.0)], MATRIX, *how)[0]


def test_a_worked_example():
    labels = np.full((100, 100), FLOOR, np.uint8)
    labels[12, 16] = labels[90, 90] = GIBSON.label("couch")  # the nearer is 1 m away
    labels[80, 0] = GIBSON.label("bed")  # 4 m away
    frontier = at_origin(labels)
    couch, bed = math.exp(-1 / 2), math.exp(-4 / 2)
    assert frontier.proximity == pytest.approx({"couch": couch, "tv": 0, "bed": bed})
    assert frontier.scores == pytest.approx({"couch": 0.1 * bed, "tv": 0.8 * couch + 0.1 * bed, "bed": 0.3 * couch})
    assert frontier.predicted == "tv"


def test_a_base_rate_weighs_the_matrix_and_a_low_chance_is_nothing_here():
    labels = np.full((100, 100), FLOOR, np.uint8)
    labels[12, 16] = GIBSON.label("couch")
    near, rule = math.exp(-1 / 2), Rule("network", discount_seen=0.5, least_confidence=0.1)
    frontier = at_origin(labels, rule, np.array([[0.2, 0.02, 0.1]]))
    odds = {"couch": 0.6 * 0.3 * (1 - near / 2), "tv": 0.06 * (0.3 + 0.8 * near), "bed": 0.3 * (0.3 + 0.3 * near)}
    assert frontier.scores == pytest.approx(odds) and frontier.predicted == "bed"
    assert frontier.confidence == pytest.approx(odds["bed"] / (1 + odds["bed"]))
    assert at_origin(labels, rule, np.array([[0.02, 0.002, 0.01]])).predicted is None
    assert at_origin(labels, rule).scores == at_origin(labels, replace(rule, base_rate="counted")).scores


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


def test_walking_distance_goes_round_a_wall():
    labels = np.full((80, 60), FLOOR, np.uint8)
    labels[:60, 20:22], labels[0, 40] = WALL, GIBSON.label("bed")
    found = [
        surroundings(SemanticMap(labels), [(0, 0)], how)[0]["bed"].metres for how in ("straight", "sight", "walking")
    ]
    assert found == pytest.approx([2, 4, 6.4], abs=0.2)


@pytest.mark.parametrize(
    "resave", [str, str.upper, lambda text: "My matrix;;\n\n" + text.replace(",", ";").replace(".", ",")]
)
def test_a_csv_survives_a_spreadsheet(tmp_path, reasoner, resave):
    path, matrix = (
        tmp_path / "m.csv",
        replace(reasoner.matrix, spatial=reasoner.matrix.spatial[::-1], spatial_weight=0.25),
    )
    matrix.save(path)
    header, *rows = path.read_text("utf-8-sig").splitlines()
    path.write_text(resave("\n".join([header, *rows[::-1]])), "utf-8-sig", newline="\r\n")
    assert np.array_equal(KnowledgeMatrix.load(path).in_terms_of(GIBSON).fused(), matrix.fused())


def test_a_csv_names_a_bad_cell_and_keeps_formulas_as_text(tmp_path):
    replace(MATRIX, classes=("=cmd()", "tv", "bed")).save(path := tmp_path / "m.csv")
    assert ",=cmd" not in path.read_text("utf-8") and KnowledgeMatrix.load(path).classes[0] == "=cmd()"
    path.write_text(path.read_text("utf-8").replace("0.8", "high"), "utf-8")
    with pytest.raises(InputError, match="line 2 has 'high' under tv"):
        KnowledgeMatrix.load(path)


@pytest.mark.parametrize("name", ["matrix-1.json", "matrix-1.csv"])
def test_version_1_matrices_open(name):
    assert np.array_equal(KnowledgeMatrix.load(Path(__file__).parent / "stored" / name).fused(), MATRIX.fused())


def test_a_matrix_for_other_classes_is_named_as_such(reasoner):
    with pytest.raises(InputError, match="see chair"):
        reasoner.knowing(MATRIX)


def test_counting_finds_that_a_toilet_suggests_a_sink(example):
    counted = count_matrix([example.whole], "a test")
    assert counted.classes[counted.fused()[:, counted.classes.index("toilet")].argmax()] == "sink"
