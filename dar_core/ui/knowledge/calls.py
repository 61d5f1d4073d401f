"""What a matrix predicts, how often it is wrong, and extracting a new one."""

from collections.abc import Iterator
from functools import cache
from typing import Literal

import numpy as np

from dar_core.drawing.figures import confusion_figure, matrix_figure
from dar_core.evaluation.measures.matrix_errors import matrix_errors
from dar_core.evaluation.measures.predictions import (
    Probe,
    accuracy,
    by_matrix,
    commonest,
    frontier_probes,
    hidden_round,
)
from dar_core.homes.generator import generate_home
from dar_core.knowledge.defaults import shipped_matrices
from dar_core.knowledge.extraction import Answers, Extraction
from dar_core.knowledge.lexicon import Adviser, Lexicon, UnknownWord, configured_adviser
from dar_core.knowledge.llm import Llm
from dar_core.knowledge.matrix import RELATIONS, KnowledgeMatrix
from dar_core.knowledge.prediction import FrontierPrediction, predict
from dar_core.knowledge.questions import Questionnaire
from dar_core.maps.frontiers import find_frontiers
from dar_core.maps.grid import Field
from dar_core.maps.packing import Json
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import Vocabulary
from dar_core.ui.jobs import Job
from dar_core.ui.messages import file_message, message, pack_sheet
from dar_core.ui.tabs import Tab, call
from dar_core.ui.uploads import admitted

_SURVEY_HOMES, _SURVEY_SEED = 60, 2**31 + 1
_MOST_BLAMED = 8


class KnowledgeTab(Tab):
    name = "knowledge"

    def constants(self) -> Json:
        shelf = {"Starting matrix": self.services.reasoner.matrix}
        if counted := shipped_matrices(self.vocabulary).get("Counted"):
            shelf["Counted from homes"] = counted
        return {
            "shelf": {name: matrix.fields for name, matrix in shelf.items()},
            "relations": RELATIONS,
            "names": list(Lexicon(self.vocabulary).names),
        }

    @call
    def explain(
        self,
        job: Job,
        sheet: Json,
        settings: Json,
        matrix: Json,
        against: Json | None,
        relation: Literal["fused", "semantic", "spatial"],
        walking: bool,
        zeroed: bool,
    ) -> Json:
        """The heatmap, and every frontier's prediction with its workings."""

        def scores(of: KnowledgeMatrix) -> Field:
            return of.fused(zeroed) if relation == "fused" else np.asarray(getattr(of, relation))

        ours, (seen, truth) = self.services.matrix(matrix), self.services.sheet(job, sheet)
        job.work_on(seen.labels.size)
        zone, fused = seen.cells(self.services.settings(settings).zone_m), ours.fused(zeroed)
        frontiers = [
            {**_workings(each, fused, seen), "hidden": truth and hidden_round(truth, seen, each.position, zone)}
            for each in predict(seen, find_frontiers(seen), ours, walking, zeroed)
        ]
        other = scores(self.services.matrix(against)) if against else None
        figure = matrix_figure(ours, scores(ours), relation, other).to_dict()
        return message("explanation", figure=figure, frontiers=frontiers, zone=zone)

    @call
    def survey(self, job: Job, matrix: Json, shelf: dict[str, Json], walking: bool, zeroed: bool) -> Json:
        ours, probes = self.services.matrix(matrix), _probes(job, self.vocabulary, walking)
        found, usual = matrix_errors(probes, ours, zeroed), commonest(probes)
        matrices = {"In use": ours} | {name: self.services.matrix(fields) for name, fields in shelf.items()}
        rivals = {name: by_matrix(each, zeroed) for name, each in matrices.items()}
        rivals[f"Always {usual}"] = lambda _: usual
        return message(
            "survey",
            figure=confusion_figure(found.confusion, ours.classes).to_dict(),
            examples={f"{row},{column}": index for (row, column), index in found.examples.items()},
            blamed=[
                {"row": row, "column": column, "errors": len(each), "example": each[0]}
                for (row, column), each in found.blamed[:_MOST_BLAMED]
            ],
            accuracy={name: float(np.mean(accuracy(probes, rival))) for name, rival in rivals.items()},
            text=f"{len(probes)} frontiers that hide an object, in {_SURVEY_HOMES} generated homes.",
        )

    @call
    def example(self, job: Job, index: int, walking: bool) -> Json:
        probe = _probes(job, self.vocabulary, walking)[index]
        return message("example", sheet=pack_sheet(probe.seen, probe.home), place=probe.seen.to_global(probe.place))

    @call
    def word(self, job: Job, matrix: Json, text: str, llm: Json | None) -> Json:
        """What was typed, as a row. With `llm`, a word that has none is put to that model, or to the environment's."""
        lexicon = Lexicon(self.vocabulary, self.services.matrix(matrix).words, self._adviser(job, llm))
        try:
            word = lexicon.word(text)
        except UnknownWord as unknown:
            return message("word", name=unknown.word, row=None, closest=unknown.closest, learned=False)
        return message("word", name=word.name, row=word.fields, closest=[], learned=not lexicon.find(text))

    def _adviser(self, job: Job, llm: Json | None) -> Adviser | None:
        if llm is None or self.services.hosting.public:
            return None
        if not llm.get("model", "").strip():
            return configured_adviser()
        return lambda name, classes: Answers(Llm.at(llm["model"], llm.get("address", ""), llm.get("key", ""))).word(
            name, classes, stop=lambda: not job.wanted()
        )

    @call
    def open(self, job: Job) -> Json:
        matrix = KnowledgeMatrix.load(admitted(job, job.files[0])).in_terms_of(self.vocabulary)
        return message("matrix", name=job.files[0].name, fields=matrix.fields)

    @call
    def save(self, job: Job, matrix: Json, ending: Literal["json", "csv"]) -> Json:
        return file_message(job, f"matrix.{ending}", self.services.matrix(matrix).save)

    @call
    def extract(self, job: Job, form: Json, ask: bool) -> Iterator[Json]:
        """Count the requests and, if `ask`, send them."""
        self.services.hosting.refuse("Asking a language model")
        classes = (Vocabulary.parse(form["classes"]) if form["classes"].strip() else self.vocabulary).objects
        questionnaire = Questionnaire.switched(classes, form["thought"], form, form["repeats"])
        extraction = Extraction(questionnaire, Llm.at(form["model"], form["address"], form["key"]))
        total, left = len(questionnaire.questions), len(extraction.unanswered)
        yield message("progress", total=total, left=left)
        for record in extraction.run(stop=lambda: not job.wanted()) if ask else ():
            if not isinstance(record, KnowledgeMatrix):
                yield message("progress", total=total, left=(left := left - 1))
            elif classes == self.vocabulary.objects:
                yield message("matrix", name=form["model"], fields=record.fields)
            else:  # of no use to this checkpoint, so it is handed over
                yield file_message(job, "matrix.json", record.save)


def _workings(frontier: FrontierPrediction, fused: Field, seen: SemanticMap) -> Json:
    """Rows of `parts` add up to M·f_s."""
    nearest_first = sorted(frontier.neighbours.items(), key=lambda item: item[1].metres)
    return {
        "position": seen.to_global(frontier.position),
        "cells": seen.to_global(frontier.cells).tolist(),
        "predicted": frontier.predicted,
        "neighbours": [
            {
                "name": name,
                "cell": seen.to_global(near.cell),
                "metres": near.metres,
                "proximity": frontier.proximity[name],
            }
            for name, near in nearest_first
        ],
        "scores": list(frontier.scores.values()),
        "parts": (fused * list(frontier.proximity.values())).round(4).tolist(),
    }


def _probes(job: Job, vocabulary: Vocabulary, walking: bool) -> list[Probe]:
    probes = []
    for index in range(_SURVEY_HOMES):
        job.check()
        probes += _home_probes(vocabulary, walking, index)
    return probes


@cache
def _home_probes(vocabulary: Vocabulary, walking: bool, index: int) -> list[Probe]:
    rng = np.random.default_rng([_SURVEY_SEED, index])
    return list(frontier_probes(rng, generate_home(rng, vocabulary=vocabulary), walking))
