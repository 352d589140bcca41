"""A server at `llm.url` that is not vLLM, or answers oddly."""

import pytest

from rt_core import InputError
from rt_llm.engines import EngineError
from rt_llm.engines.vllm_client import Client
from tests.language import serving

CHOICE = {"finish_reason": "stop", "token_ids": [5], "logprobs": {"token_logprobs": [-0.5]}}


def complete(status, answer):
    with serving(lambda path, headers, body: (status, answer)) as url:
        return Client(url, "a key", 10, retries=0).complete({"prompt": [1]})


def test_vllms_own_answer_is_read():
    assert complete(200, {"choices": [CHOICE]}).token_ids == [5]


@pytest.mark.parametrize(
    ("status", "answer", "error", "cause"),
    [
        (200, "<html>", InputError, "no JSON object.*api:MODEL@URL"),
        (200, {"error": "busy"}, InputError, "choices: Field required"),
        (200, {"choices": []}, InputError, "choices: List should have at least"),
        (200, {"choices": [{"finish_reason": "stop", "text": "hello"}]}, InputError, "token_ids: Field required"),
        (200, {"choices": [CHOICE | {"logprobs": None}]}, InputError, "logprobs"),
        (200, {"choices": [CHOICE | {"token_ids": [5, 6]}]}, InputError, "a log-probability for each"),
        (200, {"choices": [CHOICE | {"logprobs": {"token_logprobs": [float("nan")]}}]}, InputError, "finite"),
        (200, {"choices": [{"finish_reason": "abort"}]}, EngineError, "broke off a reply: 'abort'"),
        (401, {"error": {"message": "not a key"}}, InputError, r"\[key\].*VLLM_API_KEY"),
        (404, {}, InputError, "api:MODEL@URL"),
        (503, {}, EngineError, "503"),
    ],
)
def test_any_other_is_an_error_that_names_the_cause(status, answer, error, cause):
    with pytest.raises(error, match=cause):
        complete(status, answer)


def test_the_models_of_another_api_are_not_taken_for_vllms(monkeypatch):
    monkeypatch.setattr(Client, "_call", lambda client, path: {"data": [{"id": "llama3", "object": "model"}]})
    with pytest.raises(InputError, match="max_model_len: Field required"):
        Client("http://127.0.0.1:1", "", 10, retries=0).models()
