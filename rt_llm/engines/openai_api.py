"""Any OpenAI-compatible chat API. The client library retries, and honours `Retry-After` of up to two minutes."""

import json
import logging
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from threading import Lock
from typing import Any, NamedTuple

import openai

from rt_core import InputError, Message, Tool
from rt_core.contract.tools import CLOSE
from rt_core.protocol.messages import well_formed
from rt_core.protocol.naming import tidy
from rt_league.config.llm import LlmConfig, require_plain_url
from rt_llm.engines.api_request import chat_request, refused_field
from rt_llm.engines.base import Chat, Engine, EngineError, Reply, Requests, more_room
from rt_llm.model.chat_json import JsonMessage

NO_KEY = "none"
SHORTEST_KEY = 8
"""A shorter one is a placeholder, and may be a word that the model needs."""
TOO_LONG = re.compile(
    r"context[ _](length|window|size|limit)|(prompt|input) is too long|maximum (model|prompt) length"
    r"|input token count|too many (input )?tokens|reduce the length|`inputs` tokens",
    re.IGNORECASE,
)
ENDED = ("stop", "tool_calls", "function_call", "tool_use", "end_turn", "stop_sequence", "eos", "eos_token")
CUT_OFF = ("length", "max_tokens")
CONTEXT_FULL = ("model_length", "model_context_window_exceeded")
"""These three hold the values of `finish_reason`. Any other, such as `abort` or `content_filter`, is a failure."""

log = logging.getLogger("recalltrace")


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
    text = tidy(well_formed(str(error)))
    return (text.replace(key, "[key]") if key else text)[:400]


class Completion(NamedTuple):
    message: Message
    finish: str
    """The service's reason for ending it, in lower case."""


class ApiEngine(Engine):
    def __init__(self, model: str, url: str, settings: LlmConfig) -> None:
        self._model, self._url, self._settings, self._key = model, url, settings, read_key(settings.key_variable)
        self._client = openai.OpenAI(
            base_url=url, api_key=self._key or NO_KEY, timeout=settings.timeout, max_retries=settings.retries
        )
        self._requests = Requests(settings.concurrency)
        self._left_out: set[str] = set()
        self._learning = Lock()

    def ask(self, chat: Chat) -> None:
        self._requests.start(self._continue, chat)

    def replies(self) -> list[Reply]:
        return self._requests.finished()

    def close(self) -> None:
        self._requests.abandon()
        self._client.close()

    def _continue(self, chat: Chat) -> Message | None:
        """Only a reply that the model itself ended is played. One that the service lost is asked for again."""
        for _ in range(chat.settings.retries + 1):
            completion = self.complete(chat.messages, chat.settings, chat.next_seed, chat.tools)
            if completion is None:
                return None
            message, finish = completion
            if finish in CUT_OFF and CLOSE not in message.content:
                raise InputError(f"{self._url} cut a reply off before its call ended. {more_room(chat.settings)}")
            if finish in (*ENDED, *CUT_OFF) and (message.content.strip() or message.calls):
                return message
        cause = "an empty reply" if finish in ENDED else f"a reply that it broke off, by {finish!r}"
        raise EngineError(f"{self._url} gave {cause}")

    def complete(
        self, messages: Sequence[Message], settings: LlmConfig, seed: int, tools: Sequence[type[Tool]] = ()
    ) -> Completion | None:
        """The next message, or None if the context is full. A field that the service refuses is left out."""
        refused: set[str] = set()
        while True:
            request = chat_request(messages, tools, settings, seed, self._left_out | refused)
            try:
                answer = self._client.post("/chat/completions", body={"model": self._model, **request}, cast_to=object)
            except openai.APIStatusError as error:
                if error.status_code in (400, 413, 422) and TOO_LONG.search(error.response.text):
                    return None
                if error.status_code not in (400, 422) or not (field := refused_field(request, error.body)):
                    raise self._refusal(error) from None
                refused.add(field)
            except (openai.APIError, ValueError) as error:
                raise EngineError(f"{self._url} gave no answer: {describe(error, self._key)}") from None
            else:
                self._leave_out(refused)
                completion = self._read(answer)
                return None if completion.finish in CONTEXT_FULL else completion

    def _leave_out(self, refused: set[str]) -> None:
        with self._learning:
            for field in sorted(refused - self._left_out):
                log.warning(f"{self._url} refuses `{field}` for {self._model!r}, so requests leave it out.")
            self._left_out = self._left_out | refused

    def _read(self, answer: Any) -> Completion:
        try:
            text = well_formed(json.dumps(answer["choices"][0], ensure_ascii=False))
            choice = json.loads(text.replace(self._key, "[key]") if len(self._key) >= SHORTEST_KEY else text)
            message = JsonMessage.model_validate(choice["message"] | {"role": "assistant"}).message()
        except (LookupError, TypeError, ValueError):
            raise EngineError(f"{self._url} answered with something other than a chat completion") from None
        first = replace(message, calls=message.calls[:1], source=choice["message"])
        return Completion(first, str(choice.get("finish_reason") or "stop").lower())

    def _refusal(self, error: openai.APIStatusError) -> Exception:
        status, cause = error.status_code, describe(error, self._key)
        if status in (401, 403):
            source = self._settings.key_variable + ("" if self._key else ", which is unset")
            return InputError(f"{self._url} refused: {cause}. The key comes from {source}")
        if status in (408, 409, 429) or status >= 500:
            return EngineError(f"{self._url} kept failing: {cause}")
        return InputError(f"{self._url} refused the request for {self._model!r}: {cause}")
