"""What a matrix predicts and how often it is wrong; its words; and extracting or fitting a new one."""

import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import Literal

import numpy as np

from dar_core.drawing.figures import matrix_figure
from dar_core.evaluation.fitting import fit_matrix, walks_through
from dar_core.evaluation.measures.network_odds import expecting, glanced_frontiers, odds_at
from dar_core.evaluation.measures.predictions import Probes, hidden_round, wholly_unseen
from dar_core.knowledge.defaults import shipped_matrices
from dar_core.knowledge.extraction import Answers, Extraction
from dar_core.knowledge.lexicon import Adviser, Lexicon, UnknownWord
from dar_core.knowledge.llm import Llm
from dar_core.knowledge.matrix import RELATIONS, KnowledgeMatrix
from dar_core.knowledge.prediction import NO_CLUE, FrontierPrediction, Rule, predict
from dar_core.knowledge.questions import Questionnaire
from dar_core.knowledge.words import LONGEST_WORD, WITHIN_M
from dar_core.maps.grid import Field
from dar_core.maps.packing import Json, pack_home, unpack_home
from dar_core.maps.semantic_map import SemanticMap
from dar_core.maps.vocabulary import Vocabulary
from dar_core.reasoning.packing import pack_result
from dar_core.reasoning.settings import LIMITS, RULE, Settings
from dar_core.ui.jobs import Job
from dar_core.ui.knowledge.survey import HOMES, SurveyHomes, findings
from dar_core.ui.messages import file_message, message, pack_sheet
from dar_core.ui.tabs import Services, Tab, call
from dar_core.ui.uploads import admitted, compact, open_map

_QUIET_S = 0.3  # a survey that is quicker than this shows no progress


class KnowledgeTab(Tab):
    name = "knowledge"

    def __init__(self, services: Services) -> None:
        super().__init__(services)
        self._homes = SurveyHomes()

    def constants(self) -> Json:
        shelf = {"Starting matrix": self.services.reasoner.matrix}
        if counted := shipped_matrices(self.vocabulary).get("Counted"):
            shelf["Counted from homes"] = counted
        rules = {"Default rule": Settings(), "Paper's rule": Settings.paper()}
        return {
            "shelf": {name: matrix.fields for name, matrix in shelf.items()},
            "relations": RELATIONS,
            "rules": {title: {name: asdict(each)[name] for name in RULE} for title, each in rules.items()},
            "limits": {name: LIMITS[name] for name in RULE if name in LIMITS} | {"within_m": WITHIN_M},
            "names": list(Lexicon(self.vocabulary).names),
            "longestWord": LONGEST_WORD,
            "noClue": NO_CLUE,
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
    ) -> Json:
        """The heatmap, and every frontier's prediction with its workings, just as a run makes it."""

        def scores(of: KnowledgeMatrix) -> Field:
            return of.fused(rule.zero_diagonal) if relation == "fused" else np.asarray(getattr(of, relation))

        reasoner, (seen, truth) = self.services.reasoner_for(job, matrix), self.services.sheet(job, sheet)
        chosen = self.services.settings(settings)
        ours, rule, (seen, _) = reasoner.matrix, chosen.rule, reasoner.padded(seen, chosen)
        glanced = glanced_frontiers(reasoner, seen, chosen)
        job.work_on(seen.labels.size)
        hidden = wholly_unseen(truth.aligned_with(seen), seen) if truth else None
        frontiers = [
            _workings(each, ours, rule, seen)
            | {"hidden": None if hidden is None else hidden_round(hidden, seen, each.position, rule.zone_m)}
            for each in predict(seen, glanced, ours, rule, odds_at(glanced, ours.classes))
        ]
        other = scores(self.services.matrix(against)) if against else None
        figure = matrix_figure(ours, scores(ours), relation, other).to_dict()
        return message("explanation", figure=figure, frontiers=frontiers, zone=seen.cells(rule.zone_m))

    @call
    def survey(
        self, job: Job, settings: Json, matrix: Json, before: Json | None, shelf: dict[str, Json]
    ) -> Iterator[Json]:
        """`before` is the matrix as it was before the last edit."""
        rule, views, begun = self.services.settings(settings).rule, [], time.monotonic()
        for view in self._homes.views(self.services.reasoner_for(job), rule.zone_m):
            job.check()
            view.evidence(rule.distance)
            views.append(view)
            if time.monotonic() > begun + _QUIET_S:
                yield message("progress", total=HOMES, left=HOMES - len(views))
        ours, earlier = self.services.matrix(matrix), self.services.matrix(before) if before else None
        others = {name: self.services.matrix(fields) for name, fields in shelf.items()}
        yield message("survey", **findings(Probes(views), ours, earlier, others, rule))

    @call
    def example(self, job: Job, settings: Json, index: int) -> Json:
        views = self._homes.views(self.services.reasoner_for(job), self.services.settings(settings).zone_m)
        view, place = [(view, place) for view in views for place in view.places][index]
        return message("example", sheet=pack_sheet(view.seen, view.home), place=view.seen.to_global(place))

    @call
    def home(self, job: Job) -> Json:
        """Each floor of one of the user's maps, to be fitted to."""
        opened = open_map(job, self.vocabulary)
        floors = (self.services.hosting.check_map(compact(opened.floor(name))) for name in opened.floors)
        return message("homes", homes=[pack_home(floor.as_whole()) for floor in floors])

    @call
    def fit(self, job: Job, settings: Json, matrix: Json, homes: list[Json]) -> Iterator[Json]:
        rule, reasoner = self.services.settings(settings).rule, self.services.reasoner_for(job, matrix)
        whole = []
        for packed in homes:
            whole.append(self.services.hosting.check_map(unpack_home({**packed, "classes": self.vocabulary.classes})))
            job.hold(whole[-1].labels.size / 2**17)
        job.work_on(max((home.labels.size for home in whole), default=0))
        total, walks = walks_through(whole, rule, expecting(reasoner, rule.zone_m))
        job.hold(total * max(home.labels.size for home in whole) / 2**20)
        views = []
        job.budget.require(total)
        for view in walks:
            job.check()
            job.budget.spend(view.expected is None)  # a walk costs as much as a call, whether or not it makes one
            views.append(view)
            yield message("progress", total=total, left=total - len(views))
        fit = fit_matrix(views, reasoner.matrix, rule)
        yield message("fit", fields=fit.matrix.fields, text=fit.text)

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
            return self.services.reasoner.adviser
        return lambda name, classes: Answers(Llm.at(llm["model"], llm.get("address", ""), llm.get("key", ""))).word(
            name, classes, stop=lambda: not job.wanted()
        )

    @call
    def places(self, job: Job, sheet: Json, target: str, settings: Json, matrix: Json) -> Json:
        """Where a word may be on the map, at a glance."""
        reasoner, glance = self.services.reasoner_for(job, matrix), self.services.settings(settings).at_a_glance()
        seen, _ = reasoner.padded(self.services.sheet(job, sheet)[0], glance)
        return message("places", result=pack_result(reasoner.reason(seen, target, settings=glance)))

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


def _workings(frontier: FrontierPrediction, matrix: KnowledgeMatrix, rule: Rule, seen: SemanticMap) -> Json:
    """Rows of `parts` add up to M·f_s."""
    nearest_first = sorted(frontier.neighbours.items(), key=lambda item: item[1].metres)
    return {
        "position": seen.to_global(frontier.position),
        "cells": seen.to_global(frontier.cells).tolist(),
        "predicted": frontier.predicted,
        "confidence": frontier.confidence,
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
        "expected": list(frontier.expected.values()),
        "parts": (matrix.fused(rule.zero_diagonal) * list(frontier.proximity.values())).round(4).tolist(),
    }
