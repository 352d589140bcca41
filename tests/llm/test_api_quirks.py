"""APIs that play the path game perfectly, each in the manner of one real service."""

import json
import re
import subprocess
import sys
import threading

import pytest

from tests.language import serving

GAME = ("--game=path", "--set=game.nodes=8", "--set=game.queries=3", "--episodes=4", "--json")
GEMINI = "The input token count (950) exceeds the maximum number of tokens allowed (900)."
VLLM = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'


def tagged(arguments, key="arguments", name="ask"):
    return "<tool_call>" + json.dumps({"name": name, key: arguments}) + "</tool_call>"


def say(content, finish="stop", **more):
    return 200, {"choices": [{"finish_reason": finish, "message": {"role": "assistant", "content": content, **more}}]}


def call(arguments, **more):
    function = {"name": "ask", "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)}
    return {"id": "c1", "type": "function", "function": function, **more}


def refuse(text, status=400, **more):
    return status, {"error": {"message": text, **more}}


def without(field, refusal):
    return lambda best, body: refusal if field in body else say(tagged(best))


def evaluate(rt, quirk, *flags, hears=("user", "tool")):
    """`quirk` is given the best call's arguments and the request."""
    bodies = []

    def answer(path, headers, content):
        bodies.append(body := json.loads(content))
        told = " ".join(message["content"] for message in body["messages"] if message["role"] in hears)
        low, high = map(int, re.findall(r"one of (\d+) to (\d+)", told)[-1])
        return quirk({"after": (low + high) // 2}, body)

    with serving(answer) as url:
        code, out, errors = rt("eval", f"api:m@{url}", *GAME, *flags)
    return code, json.loads(out) if out else None, errors, bodies


PERFECT = {
    "draft-in-think": lambda best, _: say(f"<think>Or {tagged({}, name='stop')}?</think>\n{tagged(best)}"),
    "tag-named-in-think": lambda best, _: say(f"<think>It goes in <tool_call> tags.</think>\n{tagged(best)}"),
    "opened-by-the-template": lambda best, _: say(f"Or {tagged({}, name='stop')}?</think>{tagged(best)}"),
    "parameters-key": lambda best, _: say(tagged(best, "parameters")),
    "string-arguments": lambda best, _: say(tagged(json.dumps(best))),
    "native-calls": lambda best, _: say(None, "tool_calls", tool_calls=[call(best)]),
    "content-parts": lambda best, _: say(
        [
            {"type": "thinking", "thinking": [{"type": "text", "text": tagged({}, name="stop")}]},
            {"type": "text", "text": tagged(best)},
        ]
    ),
    "cut-after-its-call": lambda best, _: say(f"{tagged(best)} And then", "length"),
    "half-an-emoji": lambda best, _: say(f"\ud83d {tagged(best)}"),
    "no-seed": without("seed", refuse('There is no field "seed" in this API.')),
    "no-max-completion-tokens": without("max_completion_tokens", refuse("max_completion_tokens is extra.", 422)),
    "no-temperature": without("temperature", refuse("Not for this model.", param="temperature")),
    "no-tools": without("tools", refuse(VLLM)),
}


@pytest.mark.parametrize("quirk", PERFECT)
def test_perfect_play_scores_1(rt, quirk):
    code, result, errors, _ = evaluate(rt, PERFECT[quirk])
    assert code == 0, errors
    assert (result["score"]["mean"], result["metrics"]["valid_calls"]) == (1, 1)


FAILING = {
    "swallowed-call": (say(None), 1, "an empty reply"),
    "aborted": (say("", "abort"), 1, "broke off, by 'abort'"),
    "filtered": (say("I will", "content_filter"), 1, "broke off, by 'content_filter'"),
    "overflow-at-once": (refuse("The maximum context length is 900 tokens."), 2, "first message"),
    "reasoning-uses-the-reply": (say("", "length", reasoning_content="Let me"), 2, "llm.reply"),
    "cut-in-reasoning": (say(f"<think>{tagged({'after': 4})}", "length"), 2, "llm.reply"),
}


@pytest.mark.parametrize("quirk", FAILING)
def test_a_reply_that_the_service_lost_is_never_a_score(rt, quirk):
    reply, code, cause = FAILING[quirk]
    ended, result, errors, _ = evaluate(rt, lambda *_: reply)
    assert (ended, result) == (code, None)
    assert cause in errors


def test_nor_is_it_one_for_the_other_side(rt):
    with serving(lambda *_: say(None)) as url:
        code, out, errors = rt("eval", "expert", f"--against=api:m@{url}", *GAME)
    assert (code, out) == (1, "")
    assert "an empty reply" in errors


def test_a_model_that_plays_badly_is_scored(rt):
    code, result, *_ = evaluate(rt, lambda *_: say("I would rather not."), "--set=llm.turns=2")
    assert (code, result["score"]["mean"], result["metrics"]["valid_calls"]) == (0, 0, 0)


def test_geminis_overflow_ends_the_episode_by_its_context(rt):
    _, result, *_ = evaluate(rt, lambda best, body: refuse(GEMINI) if len(body["messages"]) > 3 else say(tagged(best)))
    assert result["metrics"]["ending/context"] == 1


def test_it_is_given_schemas_and_the_result_of_its_first_call_comes_from_the_tool(rt):
    def twice(best, body):
        calls = [call(best, extra_content={"signature": "s"}), call({"after": 1}, id="c2")]
        return say(None, "tool_calls", tool_calls=calls, reasoning_content="Halve it.")

    *_, bodies = evaluate(rt, twice, "--set=llm.system=Be brief.", "--set=llm.thinking=true", "--set=llm.concurrency=1")
    system, opening, said, result = bodies[1]["messages"]
    assert [tool["function"]["name"] for tool in bodies[1]["tools"]] == ["ask", "stop"]
    assert (system["content"], bodies[1]["max_completion_tokens"]) == ("Be brief.", 256 + 4096)
    assert "<tool_call>" not in opening["content"]
    assert said["tool_calls"] == [call({"after": 4}, extra_content={"signature": "s"})]
    assert said["reasoning_content"] == "Halve it."
    assert (result["role"], result["tool_call_id"]) == ("tool", "c1")


def test_a_refused_call_is_sent_back_as_text(rt):
    def broken_at_first(best, body):
        return say(None, "tool_calls", tool_calls=[call(best if len(body["messages"]) > 1 else '{"after": ')])

    _, result, _, bodies = evaluate(rt, broken_at_first, "--set=llm.concurrency=1")
    _, said, error = bodies[1]["messages"]
    assert (result["score"]["mean"], list(said), error["role"]) == (1, ["role", "content"], "user")
    assert evaluate(rt, PERFECT["native-calls"], hears=["user"])[1]["score"]["mean"] == 1


def test_a_refused_field_is_replaced_where_it_has_a_stand_in(rt):
    *_, bodies = evaluate(rt, PERFECT["no-max-completion-tokens"], "--set=llm.concurrency=1")
    assert [body.get("max_tokens") for body in bodies] == [None] + [256] * 12
    *_, bodies = evaluate(rt, PERFECT["no-tools"])
    assert "- ask(after): Learn" in bodies[-1]["messages"][0]["content"]


def test_a_models_text_is_only_text_in_the_terminal(rt):
    with serving(lambda *_: say("\x1b]0;title\x07\x1b[2J\x9b1m\b\ud83d")) as url:
        code, out, _ = rt("play", f"api:m@{url}", "--game=path", "--set=llm.turns=1")
    assert code == 0
    assert "\\x1b]0;title\\x07\\x1b[2J\\x9b1m\\x08\ufffd" in out


@pytest.mark.slow
def test_a_fatal_error_ends_the_command_while_other_requests_hang():
    over, asked = threading.Event(), threading.Barrier(4)

    def answer(*_):
        return refuse("No such model.", 404) if asked.wait() == 0 else over.wait()

    with serving(answer) as url:
        try:
            command = [sys.executable, "-m", "rt_app", "eval", f"api:m@{url}", *GAME]
            ended = subprocess.run(command, capture_output=True, text=True, timeout=200, check=False)
        finally:
            over.set()
    assert ended.returncode == 2
    assert "No such model" in ended.stderr
