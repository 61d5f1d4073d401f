"""Asking a model at an OpenAI-compatible address."""

import asyncio
import os
import threading
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import dataclass, field
from functools import cache
from json import JSONDecodeError
from typing import Any

import openai
from pydantic import HttpUrl, ValidationError

from dar_core.errors import InputError
from dar_core.knowledge.questions import Answered, Asked
from dar_core.knowledge.replies import Completion, Reply

OPENAI_ADDRESS = "https://api.openai.com/v1"
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_CONNECT_S, _POLL_S = 5, 0.1
_MESSAGE_CHARACTERS = 500


@dataclass(frozen=True)
class Llm:
    model: str
    address: str
    key: str = field(repr=False)

    @classmethod
    def at(cls, model: str, address: str = "", key: str = "") -> "Llm":
        """What the environment holds goes only to the environment's address, which is OpenAI's if it names none."""
        address = _base(address) or _environment_address()
        key = key.strip() or (os.environ.get("OPENAI_API_KEY", "").strip() if address == _environment_address() else "")
        if not model.strip():
            raise InputError("Name the model to ask.")
        _check_address(address)
        if address == OPENAI_ADDRESS and not key:
            raise InputError("OpenAI needs a key. Set OPENAI_API_KEY, or give the address of a local server.")
        if not (key.isascii() and key.isprintable()):
            raise InputError("The key has characters that no key has. Copy it again.")
        return cls(model.strip(), address, key)

    def ask(self, question: Asked[Answered], stop: Callable[[], bool] = lambda: False) -> Answered | None:
        """None as soon as `stop` says so. However this ends, the connection is closed, which stops the model."""
        reply = Reply(question)
        request = asyncio.run_coroutine_threadsafe(self._request(question, reply), _event_loop())
        try:
            while not wait([request], _POLL_S).done:
                if stop():
                    return None
                reply.check_time()
            if error := request.exception():
                raise InputError(self._explained(error))
            return reply.answer(self._scrubbed)
        except InputError as error:
            raise InputError(self._scrubbed(str(error))[:_MESSAGE_CHARACTERS]) from None
        finally:
            request.cancel()

    async def _request(self, question: Asked[Any], reply: Reply[Any]) -> None:
        transport = openai.DefaultAsyncHttpxClient(
            event_hooks={"request": [self._set_headers]},
            follow_redirects=False,
            trust_env=HttpUrl(self.address).host not in _LOOPBACK,  # no proxy can reach a server on this machine
        )
        timeout = openai.Timeout(None, connect=_CONNECT_S)
        async with openai.AsyncOpenAI(
            base_url=self.address, api_key=self.key or "none", timeout=timeout, http_client=transport
        ) as client:
            try:
                await self._complete(client, question, reply, stream=True)
            except openai.BadRequestError as error:  # OpenAI streams some models only to verified organisations
                if "stream" not in str(error.body).lower():
                    raise
                await self._complete(client, question, reply, stream=False)

    async def _complete(
        self, client: openai.AsyncOpenAI, question: Asked[Any], reply: Reply[Any], stream: bool
    ) -> None:
        shape = {"name": "scores", "strict": True, "schema": question.schema}
        body = {
            "model": self.model,
            "messages": [{"role": "user", "content": question.prompt}],
            "response_format": {"type": "json_schema", "json_schema": shape},
            "stream": stream,
        }
        async with await client.post(
            "/chat/completions", body=body, cast_to=object, stream=True, stream_cls=openai.AsyncStream[object]
        ) as chunks:
            if "event-stream" in chunks.response.headers.get("content-type", ""):
                async for chunk in chunks:
                    reply.add(Completion.model_validate(chunk))
            else:
                reply.add(Completion.model_validate_json(await chunks.response.aread()))

    async def _set_headers(self, request: Any) -> None:
        """The client fills headers from several variables, so another address gets none but those written here."""
        if self.address != _environment_address():
            request.headers.clear()
            request.headers["Host"] = request.url.netloc.decode()
            request.headers["Content-Length"] = str(len(request.content))
            request.headers["Content-Type"] = "application/json"
            request.headers["User-Agent"] = "dar-explorer"
        if self.key or "Authorization" not in request.headers:
            request.headers["Authorization"] = f"Bearer {self.key or 'none'}"

    def _explained(self, error: BaseException) -> str:
        body = getattr(error, "body", None)
        said = " ".join(str(body.get("message", body) if isinstance(body, dict) else body or "").split())
        said = f" It said: {said}" if said and not said.startswith("<") else ""  # a web page explains nothing
        match error:
            case InputError():
                return str(error)
            case openai.AuthenticationError():
                return f"{self.address} {'did not accept the key' if self.key else 'needs a key'}."
            case openai.PermissionDeniedError():
                return f"{self.address} does not allow this use of the model {self.model!r}.{said}"
            case openai.NotFoundError():
                return f"{self.address} has no model {self.model!r}, or the address lacks its /v1.{said}"
            case openai.RateLimitError():
                return f"{self.address} says that a rate limit or quota has been reached. Wait, then run again.{said}"
            case openai.APIStatusError() if location := error.response.headers.get("location"):
                return f"{self.address} has moved to {location}. Give that address, if you trust it."
            case openai.APIStatusError():
                return f"{self.address} answered with error {error.status_code}.{said}"
            case openai.APIConnectionError():
                cause = str(error.__cause__ or "") or error.message
                return f"No answer came from {self.address} ({cause.rstrip('.')}). Is the server running?"
            case openai.APIError():
                return f"{self.address} ended its reply with an error.{said}"
            case ValidationError() | JSONDecodeError():
                return f"{self.address} did not answer as an OpenAI-compatible server does. Does it end in /v1?"
        return f"The request to {self.address} failed: {str(error) or type(error).__name__}"

    def _scrubbed(self, text: str) -> str:
        """A key of a few letters is a local server's placeholder, and blanking it would garble ordinary words."""
        return text.replace(self.key, "[key]") if len(self.key) >= 8 else text


def _base(address: str) -> str:
    return address.strip().rstrip("/").removesuffix("/chat/completions")


def _environment_address() -> str:
    return _base(os.environ.get("OPENAI_BASE_URL", "")) or OPENAI_ADDRESS


def _check_address(address: str) -> None:
    example = "as in http://127.0.0.1:8080/v1"
    if not address.lower().startswith(("http://", "https://")):
        raise InputError(f"The address must begin with http:// or https://, {example}.")
    try:
        url = HttpUrl(address)
    except ValidationError as error:
        problem = error.errors()[0]["msg"].removeprefix("Input should be a valid URL, ")
        raise InputError(f"The address is malformed ({problem}). Write it {example}.") from None
    if url.username or url.password or url.query or url.fragment or len(address.split()) > 1:
        raise InputError(f"The address must have only a host, a port and a path, {example}. Give a key separately.")


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """Requests run on a thread of their own, where one can be cancelled at any point and nothing waits for it."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="llm", daemon=True).start()
    return loop
