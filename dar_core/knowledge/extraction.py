"""Questions put to a model: a whole questionnaire, or one word. Each answer is kept, so that none is paid for twice."""

import hashlib
import json
import os
from collections.abc import Callable, Generator
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import ValidationError

from dar_core.errors import InputError
from dar_core.knowledge.llm import Llm
from dar_core.knowledge.matrix import KnowledgeMatrix
from dar_core.knowledge.questions import Answered, Asked, Question, Questionnaire
from dar_core.knowledge.word_questions import WordQuestion
from dar_core.knowledge.words import Word

DEFAULT_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "dar-explorer", "answers")


class Answers:
    """One model's, on disk."""

    def __init__(self, llm: Llm, cache: Path | None = None) -> None:
        self._llm, self._cache = llm, (cache or DEFAULT_CACHE).expanduser()

    def kept(self, question: Asked[Answered]) -> Answered | None:
        try:
            return question.answers.validate_json(self._file(question).read_bytes())
        except (OSError, ValidationError):
            return None

    def ask(self, question: Asked[Answered], stop: Callable[[], bool]) -> Answered | None:
        """The folder is tried first, so that nothing is paid for that cannot be kept."""
        try:
            self._cache.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self._cache) as folder:
                if answer := self._llm.ask(question, stop):
                    draft = Path(folder, "answer")
                    draft.write_bytes(question.answers.dump_json(answer))
                    draft.replace(self._file(question))
                return answer
        except OSError as error:
            raise InputError(f"Cannot keep answers in {self._cache}: {error.strerror}.") from None

    def word(self, name: str, classes: tuple[str, ...], stop: Callable[[], bool] = lambda: False) -> Word | None:
        """None if the model knows of no such thing, or as soon as `stop` says so."""
        question = WordQuestion(name, classes)
        answer = self.kept(question) or self.ask(question, stop)
        return question.word(answer, self._llm.model) if answer else None

    def _file(self, question: Asked[Answered]) -> Path:
        identity = json.dumps([self._llm.address, self._llm.model, question.prompt, question.repeat])
        return self._cache / f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}.json"


class Extraction:
    def __init__(self, questionnaire: Questionnaire, llm: Llm, cache: Path | None = None) -> None:
        self._questionnaire, self._model, self._answers = questionnaire, llm.model, Answers(llm, cache)

    @property
    def unanswered(self) -> list[Question]:
        return [question for question in self._questionnaire.questions if self._answers.kept(question) is None]

    def run(self, stop: Callable[[], bool] = lambda: False) -> Generator[Question | KnowledgeMatrix, None, None]:
        """Each question as it is answered, then the matrix. It ends with no matrix as soon as `stop` says so."""
        answers = {}
        for question in self._questionnaire.questions:
            if (answer := self._answers.kept(question)) is None:
                if stop() or (answer := self._answers.ask(question, stop)) is None:
                    return
                yield question
            answers[question] = answer
        yield self._questionnaire.matrix(answers, self._model)
