"""Asking a model at an OpenAI-compatible address."""

import os
from dataclasses import dataclass, field
from typing import Annotated, Any

import openai
from pydantic import BaseModel, Field, ValidationError

from dar_core.errors import InputError
from dar_core.knowledge.questions import TOP_SCORE, Answer, Question

OPENAI_ADDRESS = "https://api.openai.com/v1"
_MOST_TOKENS = 4000
_TIMEOUT_S = 300


class _Reply(BaseModel):
    reasoning: str = ""
    scores: dict[str, Annotated[float, Field(ge=0, le=TOP_SCORE, strict=True)]]


@dataclass(frozen=True)
class Llm:
    model: str
    address: str
    key: str = field(repr=False)

    @classmethod
    def at(cls, model: str, address: str = "", key: str = "") -> "Llm":
        """A key from the environment goes only to the environment's address, which is OpenAI's if it names none."""
        own = (os.environ.get("OPENAI_BASE_URL") or OPENAI_ADDRESS).rstrip("/")
        address = address.strip().rstrip("/") or own
        key = key.strip() or (os.environ.get("OPENAI_API_KEY", "") if address == own else "")
        if not model.strip():
            raise InputError("Name the model to ask.")
        if not address.startswith(("http://", "https://")):
            raise InputError("The address must begin with http:// or https://, as in http://127.0.0.1:8080/v1.")
        if address == OPENAI_ADDRESS and not key:
            raise InputError("OpenAI needs a key. Set OPENAI_API_KEY, or give the address of a local server.")
        if not (key.isascii() and key.isprintable()):
            raise InputError("The key has characters that no key has. Copy it again.")
        return cls(model.strip(), address, key)

    def ask(self, question: Question) -> Answer:
        choice = self._complete(question)
        about = f"The reply about {question.seen!r}"
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise InputError(f"{about} was a refusal: {self._scrubbed(choice.message.refusal or 'content filter')}")
        if choice.finish_reason == "length":
            raise InputError(f"{about} was cut off before it ended. Try again, or give the server a longer context.")
        try:
            reply = _Reply.model_validate_json(choice.message.content or "")
        except ValidationError as error:
            problem = error.errors()[0]["msg"]
            raise InputError(
                f"{about} is not the JSON that was asked for ({problem}). Does the server support JSON schemas?"
            ) from None
        if missing := [name for name in question.others if name not in reply.scores]:
            raise InputError(f"{about} gives no score for {', '.join(missing)}.")
        return Answer({name: reply.scores[name] for name in question.others}, self._scrubbed(reply.reasoning, 1000))

    def _complete(self, question: Question) -> Any:
        shape = {"name": "scores", "strict": True, "schema": question.schema}
        try:
            with openai.OpenAI(base_url=self.address, api_key=self.key or "none", timeout=_TIMEOUT_S) as client:
                completion = client.chat.completions.create(  # type: ignore[call-overload]
                    model=self.model,
                    messages=[{"role": "user", "content": question.prompt}],
                    response_format={"type": "json_schema", "json_schema": shape},
                    max_completion_tokens=_MOST_TOKENS,
                )
        except (openai.AuthenticationError, openai.PermissionDeniedError):
            raise InputError(f"{self.address} {'did not accept the key' if self.key else 'needs a key'}.") from None
        except openai.RateLimitError:
            raise InputError(
                f"{self.address} says that a rate limit or quota has been reached. Wait, then run again."
            ) from None
        except openai.APIStatusError as error:
            raise InputError(f"{self.address} answered with an error: {self._scrubbed(error.message)}") from None
        except openai.APIError:
            raise InputError(f"No answer came from {self.address}. Is the server running?") from None
        if not getattr(completion, "choices", None):
            raise InputError(f"{self.address} did not answer as an OpenAI-compatible server does. Does it end in /v1?")
        return completion.choices[0]

    def _scrubbed(self, text: str, longest: int = 300) -> str:
        return (text.replace(self.key, "[key]") if self.key else text)[:longest]
