"""An OpenAI-compatible API, played by a server of the test's own."""

import json
import re
import threading
import time

import pytest

from rt_core.games.path.text import Ask
from tests.language import serving

KEY = "sk-test-0123456789abcdef"
GAME = ("--game=path", "--set=game.nodes=8", "--set=game.queries=3")


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f" {KEY}\n")


def completion(content):
    return 200, {"choices": [{"message": {"role": "assistant", "content": content}}]}


def bisect(path, headers, body):
    told = " ".join(each["content"] for each in json.loads(body)["messages"])
    low, high = map(int, re.findall(r"one of (\d+) to (\d+)", told)[-1])
    return completion(Ask(after=(low + high) // 2).render())


def test_it_is_asked_as_the_protocol_says_and_its_play_is_scored(rt):
    seen = []

    def answer(path, headers, body):
        seen.append((path, headers["Authorization"], json.loads(body)))
        return bisect(path, headers, body)

    with serving(answer) as url:
        code, out, _ = rt("eval", f"api:org/m@v2@{url}/v1", *GAME, "--json")
    result = json.loads(out)
    assert (code, result["episodes"], result["score"]["mean"], result["metrics"]["valid_calls"]) == (0, 200, 1, 1)
    assert {(path, key, body["model"], body["temperature"]) for path, key, body in seen} == {
        ("/v1/chat/completions", f"Bearer {KEY}", "org/m@v2", 0.3)
    }
    assert len({body["seed"] for *_, body in seen}) == len(seen) == 600


def test_a_retry_waits_as_long_as_the_server_asks(rt):
    times = []

    def answer(*request):
        times.append(time.monotonic())
        return (429, {}, ("Retry-After", "2")) if len(times) == 1 else bisect(*request)

    with serving(answer) as url:
        assert rt("eval", f"api:m@{url}", *GAME, "--episodes=1")[0] == 0
    assert times[1] - times[0] >= 2


def test_a_server_that_hangs_is_given_up_on(rt):
    over = threading.Event()
    with serving(lambda *request: over.wait()) as url:
        code, out, errors = rt("eval", f"api:m@{url}", *GAME, "--set=llm.timeout=0.2", "--set=llm.retries=1")
        over.set()
    assert (code, out) == (1, "")
    assert "timed out" in errors


@pytest.mark.parametrize(
    ("answer", "code", "cause"),
    [
        ((401, {"error": {"message": f"Incorrect key {KEY}"}}), 2, "The key comes from OPENAI_API_KEY"),
        ((404, {"error": {"message": "no such model"}}), 2, "no such model"),
        ((503, {"error": f"down for {KEY}"}), 1, "kept failing"),
        ((200, {"choices": []}), 1, "other than a chat completion"),
        ((200, "a page"), 1, "other than a chat completion"),
        (completion(["parts"]), 1, "other than a chat completion"),
    ],
)
def test_a_failure_is_named_without_the_key_and_is_never_a_score(rt, answer, code, cause):
    with serving(lambda *request: answer) as url:
        ended, out, errors = rt("eval", f"api:m@{url}", *GAME, "--set=llm.retries=0")
    assert (ended, out) == (code, "")
    assert cause in errors
    assert KEY not in errors


def test_a_conversation_that_outgrows_the_api_ends_by_its_context(rt):
    def answer(path, headers, body):
        is_first = len(json.loads(body)["messages"]) == 1
        return bisect(path, headers, body) if is_first else (400, {"error": {"code": "context_length_exceeded"}})

    with serving(answer) as url:
        _, out, _ = rt("eval", f"api:m@{url}", *GAME, "--episodes=2", "--json")
    assert json.loads(out)["metrics"]["ending/context"] == 1


@pytest.mark.tracked
def test_it_demonstrates_without_its_invalid_calls_and_the_key_reaches_no_file(rt, tiny, tmp_path):
    def answer(path, headers, body):
        if len(json.loads(body)["messages"]) == 3:
            return completion("Let me think.")
        return completion(f"{KEY} " + bisect(path, headers, body)[1]["choices"][0]["message"]["content"])

    changes = ("--set=data.episodes=8", "--set=sft.epochs=1", f"--set=llm.model={tiny}")
    with serving(answer) as url:
        code, *printed = rt("llm", "sft", "llm-smoke", "--out", tmp_path, f"--set=data.teacher=api:m@{url}", *changes)
    lines = [json.loads(line) for line in (tmp_path / "data.jsonl").read_text().splitlines()]
    assert (code, [len(line["messages"]) for line in lines]) == (0, [6] * 8)
    assert "think" not in str(lines)
    assert KEY not in "".join(printed)
    assert [file for file in tmp_path.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()] == []


@pytest.mark.parametrize("url", [f"http://me:{KEY}@127.0.0.1:9/v1", f"http://127.0.0.1:9/v1?key={KEY}"])
def test_a_key_in_a_url_is_refused_and_not_repeated(rt, tmp_path, url):
    for command in (
        ("eval", f"api:m@{url}"),
        ("llm", "data", "llm-smoke", f"--teacher=api:m@{url}", "--out", tmp_path / "data"),
        ("eval", "expert", "--set=llm.engine=vllm", f"--set=llm.url={url}"),
        ("eval", "expert", f"--set=llm.key_variable={KEY}"),
    ):
        code, _, errors = rt(*command)
        assert code == 2
        assert KEY not in errors
