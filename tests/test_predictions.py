from dataclasses import replace

import numpy as np
import pytest

from dar_core import InputError, SemanticMap, Settings
from dar_core.evaluation.fitting import fit_matrix
from dar_core.evaluation.measures.matrix_errors import Change, confusion, helpful_edits
from dar_core.evaluation.measures.predictions import Probes, View, wholly_unseen
from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.knowledge.prediction import NOTHING, PAPER
from dar_core.maps.vocabulary import FLOOR, GIBSON, Vocabulary

CLASSES = Vocabulary.of("couch", "tv", "bed")
COUCH, TV, BED = range(3)
SCORES = np.array([[1, 0.9, 0.6], [0.6, 1, 0.2], [0.4, 0.2, 1]])
MATRIX = KnowledgeMatrix(CLASSES.objects, SCORES, SCORES, "a test")


def beside(index, *hidden):
    """Places next to one object, and what each hides."""
    labels = np.full((9, 9), FLOOR, np.uint8)
    labels[0, 4] = index + 3
    seen = SemanticMap(labels, vocabulary=CLASSES)
    return View(seen, seen, [(0, 0)] * len(hidden), 3.0, list(hidden))


def test_the_rest_of_a_half_seen_object_is_not_hidden():
    labels = np.full((40, 40), FLOOR, np.uint8)
    labels[2:6, 15:25], labels[20:24, 30:34], labels[30:34, 30:34] = 4, 4, 6
    home = SemanticMap(labels)
    hidden = wholly_unseen(home, home.masked(np.indices(home.shape)[1] < 20))
    assert not hidden[:10].any() and np.array_equal(hidden[10:] > 0, labels[10:] > FLOOR)


def test_nothing_here_is_right_only_where_nothing_is_hidden():
    probes = Probes([beside(COUCH, [BED, TV], [BED], [])])
    said = probes.answers(MATRIX, PAPER)
    assert probes.right(said).tolist() == [True, False, False] and probes.right(NOTHING).tolist() == [0, 0, 1]
    assert confusion(probes, said)[0][:, TV].tolist() == [0, 1, 1, 1] and probes.commonest == BED


def test_a_suggested_edit_fixes_and_breaks_just_what_it_says():
    probes = Probes([beside(COUCH, [BED], [BED], [BED], [TV]), beside(TV, [COUCH])])
    edit = helpful_edits(probes, MATRIX, PAPER, 5)[0]
    scores = SCORES.copy()
    scores[edit.row, edit.column] = edit.score
    after = probes.answers(replace(MATRIX, semantic=scores, spatial=scores), PAPER)
    assert edit.change == Change.between(probes, probes.answers(MATRIX, PAPER), after) == Change([0, 1, 2], [3])


def test_a_fit_learns_what_the_maps_show_and_leaves_the_rest():
    fit = fit_matrix([beside(COUCH, *[[BED]] * 10) for _ in range(4)], MATRIX, PAPER)
    assert fit.matrix.fused()[:, COUCH].argmax() == BED and "100.0%" in fit.text and "0.0% before" in fit.text
    assert np.array_equal(fit.matrix.spatial[:, 1:], SCORES[:, 1:])
    with pytest.raises(InputError, match="met 1 frontiers"):
        fit_matrix([beside(COUCH, [BED])], MATRIX, PAPER)


def test_a_run_and_its_glance_predict_alike_and_the_papers_recipe_is_exact(reasoner, example):
    def predictions(settings):
        return reasoner.reason(example.seen, "bed", settings=settings).frontiers

    short = Settings(samples=1, steps=2)
    ours, glanced = predictions(short), predictions(short.at_a_glance())
    assert [each.scores for each in ours] == [each.scores for each in glanced]
    assert all(each.expected and 0 <= each.confidence < 1 for each in ours)
    for each in predictions(Settings.paper(steps=1, resample=10)):
        f_s = [np.exp(-each.neighbours[name].metres / 2) if name in each.neighbours else 0 for name in GIBSON.objects]
        assert list(each.scores.values()) == pytest.approx(reasoner.matrix.fused() @ f_s) and each.confidence == 1


def test_the_command_fits_a_matrix_and_the_benchmark_scores_it(dar, example, room):
    example.whole.save("home.npz")
    code, printed = dar("fit-matrix home.npz --settings paper --out mine.csv")
    assert code == 0 and "left out of the fit" in printed
    assert "labelled object" in dar("fit-matrix room.npz --out other.csv")[1]
    code, printed = dar("bench knowledge home.npz --views 2 --matrix mine.csv")
    names = "Default rule, mine.csv", "Paper's rule, Counted", "The network alone", "Always the commonest"
    assert code == 0 and all(name in printed for name in names)
