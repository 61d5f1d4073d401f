"""A model's reply, gathered piece by piece, and read as an answer.

Its limits are kept here, and no cap on tokens is sent. Such a cap counts a reasoning model's thinking, and servers
disagree on its name, on whether it may pass the model's context, and on whether to obey it.
"""

import time
from collections.abc import Callable
from typing import Generic

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from dar_core.errors import InputError
from dar_core.knowledge.questions import Answered, Asked

SILENCE_S, LONGEST_S = 300, 1800
_ANSWER_CHARACTERS = 10_000  # besides the class names
_THINKING_CHARACTERS = 200_000


class _Part(BaseModel):
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    thinking: str | None = Field(default=None, validation_alias=AliasChoices("reasoning_content", "reasoning"))
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message | None = Field(default=None, validation_alias=AliasChoices("delta", "message"))
    finish_reason: str | None = None


class Completion(BaseModel):
    """A whole chat completion, or one chunk of a streamed one."""

    choices: list[_Choice]


class Reply(Generic[Answered]):
    def __init__(self, question: Asked[Answered]) -> None:
        self._question = question
        self._content = self._refusal = self._finish_reason = ""
        self._characters = 0
        self._asked_at = self._heard_at = time.monotonic()

    def add(self, completion: Completion) -> None:
        for choice in completion.choices[:1]:
            message = choice.message or _Message()
            content = message.content or ""
            text = content if isinstance(content, str) else "".join(part.text for part in content)
            self._content += text
            self._refusal += message.refusal or ""
            self._finish_reason = choice.finish_reason or self._finish_reason
            self._characters += len(text) + len(message.thinking or "")
            if content or message.thinking:
                self._heard_at = time.monotonic()
        most = _ANSWER_CHARACTERS + len(self._question.prompt)
        if len(self._without_thinking) > most or self._characters > most + _THINKING_CHARACTERS:
            raise self._error("ran on without ending. Run again, or try a larger model.")

    def check_time(self) -> None:
        """Only the model's own text is a sign of life: a server may send filler for ever."""
        if time.monotonic() - self._heard_at > SILENCE_S:
            raise self._error(f"did not come: the model wrote nothing for {SILENCE_S / 60:g} minutes.")
        if time.monotonic() - self._asked_at > LONGEST_S:
            raise self._error(f"had not ended after {LONGEST_S / 60:g} minutes. Try a faster model.")

    def answer(self, scrubbed: Callable[[str], str]) -> Answered:
        text = self._without_thinking.strip().removeprefix("```json").strip("`")
        if self._refusal or self._finish_reason == "content_filter":
            raise self._error(f"was a refusal: {self._refusal or 'content filter'}")
        if self._finish_reason == "length":
            raise self._error("was cut off at the server's own limit. Give it a longer context or more output tokens.")
        if not text:
            raise self._error("was empty. Run again, or try another model.")
        try:
            return self._question.read(scrubbed(text))
        except ValidationError as error:
            if not self._finish_reason:
                raise self._error("broke off. Run again.") from None
            problem = error.errors()[0]["msg"]
            raise self._error(
                f"is not the JSON that was asked for ({problem}). Does the server support JSON schemas?"
            ) from None
        except LookupError as error:
            raise self._error(str(error)) from None

    @property
    def _without_thinking(self) -> str:
        """Some servers leave a reasoning model's thinking in the content, between tags."""
        _, closed, after = self._content.rpartition("</think>")
        return "" if not closed and after.lstrip().startswith("<think>") else after

    def _error(self, what: str) -> InputError:
        return InputError(f"The reply about {self._question.subject!r} {what}")
