"""Any OpenAI-compatible chat API. The client library retries, and honours `Retry-After` of up to two minutes."""

import os
import re
from collections.abc import Sequence
from typing import Any

import openai

from rt_core import InputError, Message
from rt_league.config.llm import LlmConfig, require_plain_url
from rt_llm.engines.base import Chat, Engine, EngineError, Reply, Requests

NO_KEY = "none"
SHORTEST_KEY = 8
"""A shorter one is a placeholder, and may be a word that the model needs."""
TOO_LONG = re.compile(r"context[ _](length|window|size)|prompt is too long", re.IGNORECASE)


def split_api(source: str) -> tuple[str, str]:
    """The model and the URL of `MODEL@URL`."""
    parts = re.fullmatch(r"(.+?)@(https?://.+)", source, re.IGNORECASE)
    if parts is None:
        raise InputError("an API's model is named api:MODEL@URL, as in api:qwen@http://localhost:8000/v1")
    require_plain_url(parts[2])
    return parts[1], parts[2]


def read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):  # the HTTP library would quote it in its error
        raise InputError(f"the key in {variable} holds characters that a key cannot")
    return key


def describe(error: Exception, key: str) -> str:
    """One line without the key, which some servers quote back."""
    text = " ".join(str(error).split())
    return (text.replace(key, "[key]") if key else text)[:400]


class ApiEngine(Engine):
    def __init__(self, model: str, url: str, settings: LlmConfig) -> None:
        self._model, self._url, self._settings, self._key = model, url, settings, read_key(settings.key_variable)
        self._client = openai.OpenAI(
            base_url=url, api_key=self._key or NO_KEY, timeout=settings.timeout, max_retries=settings.retries
        )
        self._requests = Requests(settings.concurrency)

    def ask(self, chat: Chat) -> None:
        self._requests.start(self._continue, chat)

    def replies(self) -> list[Reply]:
        return self._requests.finished()

    def close(self) -> None:
        self._requests.abandon()
        self._client.close()

    def _continue(self, chat: Chat) -> str | None:
        settings = chat.settings
        return self.complete(chat.messages, settings.temperature, settings.reply, chat.next_seed)

    def complete(self, messages: Sequence[Message], temperature: float, most: int, seed: int) -> str | None:
        """The next message, of at most some tokens, or None if the context is full."""
        sent: Any = [{"role": each.role, "content": each.content} for each in messages]
        try:
            answer = self._client.chat.completions.create(
                model=self._model, messages=sent, temperature=temperature, max_completion_tokens=most, seed=seed
            )
            message = answer.choices[0].message.content or ""
            return message.replace(self._key if len(self._key) >= SHORTEST_KEY else "[key]", "[key]")
        except openai.APIStatusError as error:
            if error.status_code in (400, 413) and TOO_LONG.search(error.response.text):
                return None
            raise self._refusal(error) from None
        except openai.APIError as error:
            raise EngineError(f"{self._url} gave no answer: {describe(error, self._key)}") from None
        except (AttributeError, IndexError, TypeError, ValueError):  # the library passes on whatever it was sent
            raise EngineError(f"{self._url} answered with something other than a chat completion") from None

    def _refusal(self, error: openai.APIStatusError) -> Exception:
        status, cause = error.status_code, describe(error, self._key)
        if status in (401, 403):
            source = self._settings.key_variable + ("" if self._key else ", which is unset")
            return InputError(f"{self._url} refused: {cause}. The key comes from {source}")
        if status in (408, 409, 429) or status >= 500:
            return EngineError(f"{self._url} kept failing: {cause}")
        return InputError(f"{self._url} refused the request for {self._model!r}: {cause}")
