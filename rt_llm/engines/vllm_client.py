"""Requests to one vLLM server over HTTP, and the parts of its answers that are read."""

from functools import lru_cache
from typing import Any, Self, TypeVar

import openai
from pydantic import BaseModel, Field, FiniteFloat, ValidationError, model_validator

from rt_core import InputError
from rt_llm.engines.base import EngineError
from rt_llm.engines.openai_api import NO_KEY, describe
from rt_llm.model.lora import Adapter, AdapterStore

Answer = TypeVar("Answer", bound=BaseModel)

NOT_VLLM = "llm.url takes a vLLM server's /v1; any other API is played as api:MODEL@URL"


class ServerError(EngineError):
    """The server answered, with a status of 500 or above."""


class ServedModel(BaseModel):
    id: str
    root: str | None = None
    parent: str | None = None
    """The base, if this is an adapter."""
    max_model_len: int | None


class ServedModels(BaseModel):
    data: list[ServedModel]


class Logprobs(BaseModel):
    token_logprobs: list[FiniteFloat]


class Choice(BaseModel):
    finish_reason: str | None
    token_ids: list[int]
    logprobs: Logprobs

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not self.token_ids or len(self.token_ids) != len(self.logprobs.token_logprobs):
            raise ValueError("a reply needs tokens, and a log-probability for each")
        return self


class Completion(BaseModel):
    choices: list[Choice] = Field(min_length=1, max_length=1)


class Logprob(BaseModel):
    logprob: FiniteFloat


class ScoredChoice(BaseModel):
    prompt_logprobs: list[dict[int, Logprob] | None] = Field(min_length=2)


class ScoredPrompt(BaseModel):
    choices: list[ScoredChoice] = Field(min_length=1, max_length=1)


class Client:
    """The server must see this machine's temporary folder, where adapters are written."""

    def __init__(self, url: str, key: str, timeout: float, retries: int, use_proxies: bool = True) -> None:
        self.url, self._key = url, key
        self._arguments = url, key, timeout, retries, use_proxies
        self._staged = AdapterStore()
        self._http = openai.OpenAI(
            base_url=url,
            api_key=key or NO_KEY,
            timeout=timeout,
            max_retries=retries,
            http_client=openai.DefaultHttpxClient(trust_env=use_proxies),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process makes connections of its own, and keeps them from one task to the next."""
        return _shared_client, self._arguments

    def models(self) -> list[ServedModel]:
        return self._read(ServedModels, "/models", self._call("/models")).data

    def complete(self, request: dict[str, Any]) -> Choice:
        answer = self._call("/completions", request)
        match answer:  # a dying server cuts its replies short
            case {"choices": [{"finish_reason": reason}]} if reason not in ("stop", "length"):
                raise EngineError(f"vLLM at {self.url} broke off a reply: {reason!r:.40}")
        return self._read(Completion, "/completions", answer).choices[0]

    def logprobs(self, model: str, ids: list[int]) -> list[float]:
        """Of each token after the first. vLLM computes them without its prefix cache."""
        request = {"model": model, "prompt": ids, "max_tokens": 1, "temperature": 0, "prompt_logprobs": 0}
        (choice,) = self._read(ScoredPrompt, "/completions", self._call("/completions", request)).choices
        return [token.logprob for place in choice.prompt_logprobs if place for token in place.values()]

    def load(self, name: str, adapter: Adapter) -> None:
        path = self._staged.put(name, adapter)
        if name not in [model.id for model in self.models()]:
            self._call("/load_lora_adapter", {"lora_name": name, "lora_path": path})

    def unload(self, name: str) -> None:
        self._call("/unload_lora_adapter", {"lora_name": name})
        self._staged.drop(name)

    def close(self) -> None:
        self._http.close()
        self._staged.close()

    def _call(self, path: str, body: dict[str, Any] | None = None) -> object:
        try:
            return self._http.post(path, body=body, cast_to=object) if body else self._http.get(path, cast_to=object)
        except openai.APIError as error:
            cause = f"vLLM at {self.url} failed on {path}: {describe(error, self._key)}"
            if not isinstance(error, openai.APIStatusError) or error.status_code in (408, 429):
                raise EngineError(cause) from None
            if error.status_code >= 500:
                raise ServerError(cause) from None
            raise InputError(cause + _advice(path, error.status_code)) from None
        except ValueError:  # the library passes on its parser's error
            raise InputError(f"{self.url} answered {path} with broken JSON; {NOT_VLLM}") from None

    def _read(self, kind: type[Answer], path: str, answer: object) -> Answer:
        try:
            return kind.model_validate(answer)
        except ValidationError as error:
            first = error.errors()[0]
            fault = f"{'.'.join(map(str, first['loc']))}: {first['msg']}" if first["loc"] else "it is no JSON object"
            raise InputError(f"{self.url} did not answer {path} as vLLM does ({fault}); {NOT_VLLM}") from None


@lru_cache(64)
def _shared_client(*arguments: Any) -> Client:
    return Client(*arguments)


def _advice(path: str, status: int) -> str:
    if status in (401, 403):
        return "; the key comes from VLLM_API_KEY"
    if status in (404, 405) and path == "/load_lora_adapter":
        return "; it needs --enable-lora, VLLM_ALLOW_RUNTIME_LORA_UPDATING=1 and this machine's temporary folder"
    return f"; {NOT_VLLM}" if status in (404, 405) else ""
