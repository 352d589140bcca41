"""Small language-model runs, and servers that stand in for other people's."""

import base64
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import torch

from rt_core import Message, Side, load_player
from rt_league.config.root import load_config
from rt_league.config.run_kind import Kind
from rt_league.population.league import League
from rt_league.rollout.executor import Executor
from rt_league.trainer import ignore
from rt_llm.engines.base import Engine, Reply
from rt_llm.launch import play_rounds
from rt_llm.run_setup import create_run
from tests.playing import seeds

BRIEF = {"league_rounds": 1, "league_updates": 2, "league_table_episodes": 4, "league_table_extra": 0, "grpo_groups": 2}
BRIEF |= {"llm_microbatch": 8, "grpo_refills": 0, "grpo_validation_episodes": 0}


def smoke_config(**changes):
    return load_config("llm-smoke", {key.replace("_", ".", 1): value for key, value in changes.items()})


def train(folder, kind=Kind.GRPO, on_update=ignore, **changes):
    """Without MLflow."""
    run = create_run(folder, smoke_config(**changes), kind)
    play_rounds(run, on_update)
    return run


def league_of(run):
    """As it would open on a resume."""
    return League(run, Executor())


def points(run):
    return [point for number in range(run.standings().round) for point in run.record(number + 1).points.values()]


def episodes_of(player, game, count):
    return player.play(game, load_player("random", game, Side.ADVERSARY), seeds(count), lambda ended: None)


class Scripted(Engine):
    """Answers one request at a time, the oldest first, but leaves the very first until no other is waiting."""

    def __init__(self, speak):
        self.speak, self.waiting, self.answered, self.most = speak, [], [], 0

    def ask(self, conversation):
        self.waiting.append(conversation)
        self.most = max(self.most, len(self.waiting))

    def replies(self):
        conversation = self.waiting.pop(min(1, len(self.waiting) - 1))
        self.answered.append(conversation)
        said = self.speak(conversation)
        return [Reply(conversation, Message("assistant", said) if isinstance(said, str) else said)]

    def revive(self):
        self.waiting.clear()
        return True

    def close(self):
        pass


def flags(changes):
    return [f"--set={key.replace('_', '.', 1)}={value}" for key, value in changes.items()]


def result(rt, *arguments):
    code, out, errors = rt(*arguments, "--json")
    assert code == 0, errors
    return json.loads(out)


def untrained_model(folder, kind, **options):
    """Of two layers, with a token for each byte."""
    from transformers import AutoConfig, AutoModelForCausalLM

    from rt_llm.model.tiny_model import train_tokenizer

    tokenizer = train_tokenizer([])
    shape = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 4, "num_key_value_heads": 2}
    tokens = {"vocab_size": len(tokenizer), "pad_token_id": 0, "bos_token_id": 0, "eos_token_id": 1}
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, num_hidden_layers=2, **shape, **tokens, **{"initializer_range": 0.3} | options)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def gap(model, tokens, temperature):
    """The most by which the sampler's log-probabilities differ from those of one plain pass of a model."""
    ids, own = torch.tensor(tokens.ids), torch.tensor(tokens.loss_mask[1:])
    with torch.no_grad():
        plain = (model(ids[None]).logits[0, :-1] / temperature).log_softmax(1).gather(1, ids[1:, None])[:, 0]
    return float((plain - torch.tensor(tokens.logprobs[1:]))[own].abs().max())


@contextmanager
def serving(answer):
    """Yield the URL of a server on loopback. `answer(path, headers, body)` gives a status, JSON and headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status, content, *headers = answer(
                self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))
            )
            body = json.dumps(content).encode()
            self.send_response(status)
            for header in [("Content-Type", "application/json"), ("Content-Length", len(body)), *headers]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

        def handle_error(self, request, address):
            """A client that has timed out is gone."""

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def hub_server():
    """Yield its URL, and what it has been sent. It knows one token and one repository."""
    sent = {}

    def answer(path, headers, body):
        if headers["Authorization"] != "Bearer hf_right":
            return 401, {"error": "Invalid credentials"}
        if path == "/api/repos/create":
            sent["repo"] = json.loads(body)
            return 200, {"url": f"{url}/me/seeker"}
        if path == "/api/models/me/seeker/preupload/main":
            files = json.loads(body)["files"]
            return 200, {"files": [each | {"uploadMode": "regular", "shouldIgnore": False} for each in files]}
        if path == "/api/models/me/seeker/commit/main":
            files = [each["value"] for each in map(json.loads, body.splitlines()) if each["key"] == "file"]
            sent["files"] = {each["path"]: base64.b64decode(each["content"]) for each in files}
            return 200, {"commitUrl": f"{url}/me/seeker/commit/{'0' * 40}", "commitOid": "0" * 40}
        return (200, {}) if path == "/api/validate-yaml" else (404, {})

    with serving(answer) as url:
        yield url, sent
