"""A whole questionnaire put to a model. Each answer is kept on disk, so that none is paid for twice."""

import hashlib
import json
import os
from collections.abc import Generator
from dataclasses import asdict
from pathlib import Path

from dar_core.knowledge.llm import Llm
from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.knowledge.questions import Answer, Question, Questionnaire

DEFAULT_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "dar-explorer", "answers")


class Extraction:
    def __init__(self, questionnaire: Questionnaire, llm: Llm, cache: Path = DEFAULT_CACHE) -> None:
        self._questionnaire, self._llm, self._cache = questionnaire, llm, cache.expanduser()

    @property
    def unanswered(self) -> list[Question]:
        return [question for question in self._questionnaire.questions if not self._file(question).exists()]

    def run(self) -> Generator[Question | KnowledgeMatrix, None, None]:
        """Each question as it is answered, then the matrix."""
        self._cache.mkdir(parents=True, exist_ok=True)
        for question in self.unanswered:
            draft = self._file(question).with_suffix(".part")
            draft.write_text(json.dumps(asdict(self._llm.ask(question))), encoding="utf-8")
            draft.replace(self._file(question))
            yield question
        answers = {each: Answer(**json.loads(self._file(each).read_bytes())) for each in self._questionnaire.questions}
        yield self._questionnaire.matrix(answers, self._llm.model)

    def _file(self, question: Question) -> Path:
        identity = json.dumps([self._llm.address, self._llm.model, question.prompt, question.repeat])
        return self._cache / f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}.json"
