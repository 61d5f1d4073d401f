"""What a language model is asked, and how its answers become a matrix (paper, III-D and Table II)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from json import dumps
from typing import Annotated, Any, ClassVar, Protocol, TypeVar

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter

from dar_core.errors import InputError
from dar_core.knowledge.matrix import RELATIONS, KnowledgeMatrix

TOP_SCORE = 10
_MOST_CLASSES, _MOST_REPEATS = 100, 20
_MOST_ENUM_VALUES = 1000  # OpenAI's limit, over a whole schema
_ROLE = "You know how people furnish their homes. A robot searching a home has just seen this object: {seen}."
_ASKS = {
    (
        "semantic",
        "positive",
    ): "how closely it is related to that object in purpose, from 0 (unrelated) to 10 (used together)",
    ("semantic", "negative"): "how unrelated it is to that object in purpose, from 0 (used together) to 10 (unrelated)",
    (
        "spatial",
        "positive",
    ): "how likely it is to stand within a few steps of that object, from 0 (never) to 10 (always)",
    (
        "spatial",
        "negative",
    ): "how unlikely it is to stand within a few steps of that object, from 0 (always near) to 10 (never near)",
}
_THINK = (
    'Think step by step first. In "reasoning", say in two short sentences which room that object is in and what else '
    'is in that room. Then, in "scores", give'
)
_ANSWER = 'In "scores", give'
_REASON_CHARACTERS = 1000
Answered = TypeVar("Answered")


class Asked(Protocol[Answered]):
    """Any question. `read` raises a `ValidationError`, or a `LookupError` that says what the reply lacks."""

    @property
    def subject(self) -> str: ...

    @property
    def prompt(self) -> str: ...

    @property
    def repeat(self) -> int: ...

    @property
    def schema(self) -> dict[str, Any]: ...

    @property
    def answers(self) -> TypeAdapter[Answered]: ...

    def read(self, text: str) -> Answered: ...


def record(fields: dict[str, Any]) -> dict[str, Any]:
    """The schema of an object with just these fields."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


@dataclass(frozen=True)
class Answer:
    scores: dict[str, float]
    reasoning: str


class _Scores(BaseModel):
    reasoning: str = ""
    scores: dict[str, Annotated[float, Field(ge=0, le=TOP_SCORE, strict=True)]]


@dataclass(frozen=True)
class Question:
    seen: str
    relation: str
    polarity: str
    repeat: int
    prompt: str
    others: tuple[str, ...]  # the classes to be scored
    reasoned: bool
    answers: ClassVar[TypeAdapter[Answer]] = TypeAdapter(Answer)

    @property
    def subject(self) -> str:
        return self.seen

    def read(self, text: str) -> Answer:
        found = _Scores.model_validate_json(text)
        if missing := [name for name in self.others if name not in found.scores]:
            raise LookupError(f"gives no score for {', '.join(missing)}.")
        return Answer({name: found.scores[name] for name in self.others}, found.reasoning[:_REASON_CHARACTERS])

    @property
    def schema(self) -> dict[str, Any]:
        # More servers enforce a list of values than a range, so the range is only for schemas too large for lists.
        listed = len(self.others) * (TOP_SCORE + 1) <= _MOST_ENUM_VALUES
        allowed = {"enum": list(range(TOP_SCORE + 1))} if listed else {"minimum": 0, "maximum": TOP_SCORE}
        scores = record({name: {"type": "integer", **allowed} for name in self.others})
        return record(({"reasoning": {"type": "string"}} if self.reasoned else {}) | {"scores": scores})


@dataclass(frozen=True)
class Questionnaire:
    """Table II's switches."""

    classes: tuple[str, ...]
    chain_of_thought: bool = True
    polarities: tuple[str, ...] = ("positive", "negative")
    relations: tuple[str, ...] = RELATIONS
    repeats: int = 3

    def __post_init__(self) -> None:
        if not 2 <= len(set(self.classes)) == len(self.classes) <= _MOST_CLASSES:
            raise InputError(f"Give 2 to {_MOST_CLASSES} classes, all different.")
        if not self.polarities or not self.relations:
            raise InputError("Keep at least one of positive and negative, and one of semantic and spatial.")
        if self.repeats not in range(1, _MOST_REPEATS + 1):
            raise InputError(f"Repeats must be a whole number from 1 to {_MOST_REPEATS}.")

    @classmethod
    def switched(cls, classes: tuple[str, ...], thought: bool, on: Mapping[str, bool], repeats: int) -> "Questionnaire":
        """`on` has a switch for each polarity and each relation."""
        polarities, relations = (tuple(name for name in names if on[name]) for names in (cls.polarities, RELATIONS))
        return cls(classes, thought, polarities, relations, repeats)

    @property
    def templates(self) -> dict[tuple[str, str], str]:
        lead = _THINK if self.chain_of_thought else _ANSWER
        return {
            pair: f"{_ROLE}\nReply with one JSON object. {lead} each object in this list a whole number for "
            f"{_ASKS[pair]}.\nThe list: {{others}}"
            for pair in product(self.relations, self.polarities)
        }

    @cached_property
    def questions(self) -> list[Question]:
        """Names go into a prompt as JSON strings, so that they stay names."""
        questions = []
        for repeat, (pair, template), seen in product(range(self.repeats), self.templates.items(), self.classes):
            others = tuple(name for name in self.classes if name != seen)
            prompt = template.format(seen=dumps(seen, ensure_ascii=False), others=dumps(others, ensure_ascii=False))
            questions.append(Question(seen, *pair, repeat, prompt, others, self.chain_of_thought))
        return questions

    def matrix(self, answers: Mapping[Question, Answer], model: str) -> KnowledgeMatrix:
        """The median over repeats, then the mean of the positive score and the reversed negative one."""
        size = len(self.classes)
        votes = np.ones((len(self.relations), len(self.polarities), self.repeats, size, size))
        reasons: dict[str, dict[str, str]] = {}
        for question in self.questions:
            answer = answers[question]
            column = votes[
                self.relations.index(question.relation), self.polarities.index(question.polarity), question.repeat
            ]
            for name, score in answer.scores.items():
                share = score / TOP_SCORE
                column[self.classes.index(name), self.classes.index(question.seen)] = (
                    share if question.polarity == "positive" else 1 - share
                )
            if answer.reasoning:
                reasons.setdefault(question.relation, {}).setdefault(question.seen, answer.reasoning)
        scores = dict(zip(self.relations, np.median(votes, axis=2).mean(axis=1).round(3), strict=True))
        semantic, spatial = (scores.get(name, np.zeros((size, size))) for name in RELATIONS)
        return KnowledgeMatrix(
            self.classes,
            semantic,
            spatial,
            source=f"Model-labelled by {model}, from {len(self.questions)} replies.",
            spatial_weight=("spatial" in self.relations) / len(self.relations),
            prompts={" ".join(pair): template for pair, template in self.templates.items()},
            reasons=reasons,
        )
