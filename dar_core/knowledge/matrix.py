"""The common-sense matrix M (paper, III-D)."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from dar_core.atomic import staged
from dar_core.documents import read_document, write_document
from dar_core.errors import InputError
from dar_core.knowledge import tables
from dar_core.knowledge.words import MOST_NAMES, Word
from dar_core.maps.grid import Field
from dar_core.maps.vocabulary import Vocabulary, spelling

VERSION = 2  # version 1 had no words
RELATIONS = tables.RELATIONS


@dataclass(frozen=True, eq=False)
class KnowledgeMatrix:
    """Scores from 0 to 1. Entry [i, j] says how strongly seeing class j suggests class i."""

    classes: tuple[str, ...]
    semantic: Field
    spatial: Field
    source: str  # who or what made the scores
    spatial_weight: float = 0.5
    prompts: dict[str, str] = field(default_factory=dict)
    reasons: dict[str, dict[str, str]] = field(default_factory=dict)  # by relation, then by the class that is seen
    words: tuple[Word, ...] = ()  # rows for things that have no class, besides or instead of the shipped table's

    def __post_init__(self) -> None:
        for name in RELATIONS:
            scores = getattr(self, name)
            if scores.shape != (len(self.classes),) * 2:
                raise InputError(f"the {name} scores are {scores.shape}, but there are {len(self.classes)} classes.")
            for row, column in np.argwhere(~((scores >= 0) & (scores <= 1))):
                raise InputError(
                    f"the {name} score of {self.classes[row]}, given {self.classes[column]}, is "
                    f"{scores[row, column]:g}, but scores lie between 0 and 1."
                )
        if not 0 <= self.spatial_weight <= 1:
            raise InputError("spatial_weight must lie between 0 and 1.")
        if len({spelling(word.name) for word in self.words}) < len(self.words):
            raise InputError("two of its words have the same name, but for case or spacing.")
        if sum(1 + len(word.also) for word in self.words) > MOST_NAMES:
            raise InputError(f"its words have over {MOST_NAMES:,} names in all, which is the limit.")

    def with_words(self, *words: Word) -> "KnowledgeMatrix":
        """Each takes the place of any of its name."""
        return replace(self, words=tuple({spelling(each.name): each for each in (*self.words, *words)}.values()))

    def fused(self, zero_diagonal: bool = True) -> Field:
        """M. With its diagonal at zero, a chair does not simply predict another chair."""
        scores = (1 - self.spatial_weight) * self.semantic + self.spatial_weight * self.spatial
        return scores * (1 - zero_diagonal * np.eye(len(scores)))

    def in_terms_of(self, vocabulary: Vocabulary) -> "KnowledgeMatrix":
        """The same scores under the vocabulary's spellings, in its order."""
        labels = []
        for name in self.classes:
            try:
                labels.append(vocabulary.label(name))
            except InputError:
                raise InputError(
                    f"The matrix has {name!r}, and the checkpoint has {', '.join(vocabulary.objects)}."
                ) from None
        if missing := [name for name in vocabulary.objects if labels.count(vocabulary.label(name)) != 1]:
            raise InputError(f"The matrix must have each of the checkpoint's classes once: see {', '.join(missing)}.")
        order = np.ix_(*[np.argsort(labels)] * 2)
        ours = {name: vocabulary.classes[label] for name, label in zip(self.classes, labels)}
        reasons = {
            key: {ours.get(name, name): text for name, text in each.items()} for key, each in self.reasons.items()
        }
        return replace(
            self,
            classes=vocabulary.objects,
            semantic=self.semantic[order],
            spatial=self.spatial[order],
            reasons=reasons,
            words=tuple(word.in_terms_of(vocabulary) for word in self.words),
        )

    def narrowed_to(self, vocabulary: Vocabulary) -> "KnowledgeMatrix | None":
        """The part that a smaller vocabulary needs, or None if some of its classes are not here."""
        kept = [index for index, name in enumerate(self.classes) if vocabulary.find(name)]
        if len(kept) != len(vocabulary.objects):
            return None
        part, classes = np.ix_(kept, kept), tuple(self.classes[index] for index in kept)
        return replace(self, classes=classes, semantic=self.semantic[part], spatial=self.spatial[part]).in_terms_of(
            vocabulary
        )

    @classmethod
    def load(cls, path: str | Path) -> "KnowledgeMatrix":
        """Read a `.json`, a `.csv` or a `.tsv`."""
        path, suffix = Path(path), Path(path).suffix.lower()
        if suffix in tables.WORKBOOKS:
            raise InputError(f"Cannot load {path.name}: it is a workbook. {tables.REMEDY}")
        fields = tables.read_table(path) if suffix in tables.SEPARATORS else read_document(path, "matrix", VERSION)
        return cls.from_fields(fields, path.name)

    @classmethod
    def from_fields(cls, fields: dict[str, Any], origin: str) -> "KnowledgeMatrix":
        try:
            classes = tuple(map(str, fields["classes"]))
            semantic, spatial = (
                np.array([[fields[name][row][col] for col in classes] for row in classes], float) for name in RELATIONS
            )
            reasons = {key: {k: str(v) for k, v in each.items()} for key, each in fields.get("reasons", {}).items()}
            weight, prompts = float(fields.get("spatial_weight", 0.5)), dict(fields.get("prompts", {}))
            source = str(fields.get("source", f"From {origin}."))
            words = tuple(Word.from_fields(name, row, source) for name, row in fields.get("words", {}).items())
            scored = Vocabulary.of(*classes)
            for word in words:
                for name in (name for name in (*word.is_a, *word.near) if not scored.find(name)):
                    raise InputError(f"the word {word.name} has a score for {name}, which is not one of its classes.")
            return cls(classes, semantic, spatial, source, weight, prompts, reasons, words)
        except KeyError as error:
            raise InputError(f"Cannot load {origin}: {error} is missing.") from None
        except (TypeError, ValueError, AttributeError, OverflowError) as error:
            raise InputError(f"Cannot load {origin}: {error}") from None

    @property
    def fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"source": self.source, "spatial_weight": self.spatial_weight, "classes": self.classes}
        for name in RELATIONS:
            fields[name] = {
                row: dict(zip(self.classes, scores)) for row, scores in zip(self.classes, getattr(self, name).tolist())
            }
        words = {word.name: word.fields for word in self.words}
        return {**fields, "words": words, "prompts": self.prompts, "reasons": self.reasons}

    def save(self, path: str | Path) -> None:
        """Write a `.json`, or a `.csv` or `.tsv` of the scores, the weight and the words."""
        if Path(path).suffix.lower() in tables.SEPARATORS:
            with staged(path) as draft:
                tables.write_table(draft, self.fields)
        else:
            write_document(path, "matrix", VERSION, self.fields)
