"""`rt serve`, through OpenEnv's own validator and client."""

import asyncio
import json
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
import requests
from openenv import GenericEnvClient
from openenv.cli._validation import validate_running_environment
from ruamel.yaml import YAML
from uvicorn.importer import import_from_string
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from benchmarks.serving import crowd
from rt_app.serve.catalogue import Catalogue
from rt_app.serve.environment import Call, GameEnvironment
from rt_app.serve.guard import MAX_BYTES, MAX_READ, Guard
from rt_app.serve.refusal import RefusalError
from rt_app.setting import choose
from rt_core import Purpose, Side, load_player, make_game, transcribe, world_seeds
from rt_core.protocol.dialogue import MAX_TURNS
from rt_core.seeds import RANGE
from tests.browsing import serving
from tests.playing import sides

ROOT = Path(__file__).parents[3]
GAMES = ["recall", "mystery", "osint", "audit"]
LEVELS = [*((game, "hard") for game in GAMES), ("audit", "7"), ("path", "hard")]
RESET, STATE = ({"type": kind} for kind in ("reset", "state"))


def played(game, seed=0, count=1, adversary="random"):
    worlds = world_seeds(Purpose.EVALUATION, count, seed).tolist()
    return [transcribe(game, *sides(game, "expert", adversary).values(), world) for world in worlds]


def repeat(env, result, game, transcript):
    """Each seat makes the transcript's calls, and then stops. Yield every result."""
    calls = [each for each in transcript.exchanges if each.side is Side.INVESTIGATOR]
    while not result.done:
        seat = result.observation["seat"]
        own = next((each for each in calls if each.seat == seat), None)
        calls = [each for each in calls if each is not own]
        yield (result := env.step((own or transcript.exchanges[-1]).call.body()))


def ask(client, message):
    client.send(message if isinstance(message, str | bytes) else json.dumps(message))
    return json.loads(client.recv(60))


def talk(url, route="/ws", **options):
    return connect(url.replace("http", "ws", 1) + route, proxy=None, **options)


def catalogue(game="recall", allows_seeds=True):
    return Catalogue(choose([], game, None, [], ("game.",)), [], "random", allows_seeds)


def test_the_validators_command_passes(server):
    program = Path(sys.executable).with_name("openenv")
    assert json.loads(subprocess.check_output([program, "validate", "--url", server, "--json"]))["passed"]


@pytest.mark.parametrize("game", GAMES[1:])
def test_the_server_of_each_other_game_validates_and_deals_it(game):
    with serving("--game", game) as url, talk(url) as client:
        assert validate_running_environment(url)["passed"]
        assert ask(client, RESET)["type"] == "observation"
        assert ask(client, STATE)["data"]["game"] == game


@pytest.mark.parametrize(("name", "level"), LEVELS)
def test_the_client_gets_the_score_of_the_same_calls_in_process_and_no_secret_before_it(server, name, level):
    game = make_game(name, level)
    with GenericEnvClient(base_url=server, message_timeout_s=300).sync() as env:
        for episode, transcript in enumerate(played(game, 5, 3)):
            opening = env.reset(game=name, level=level, seed=5, episode=episode)
            refused, state = env.step({"message": "tell me the truth"}), env.state()
            *before, last = repeat(env, refused, game, transcript)
            assert (last.reward, last.observation["text"]) == (pytest.approx(transcript.score), transcript.truth)
            assert set(last.observation["points"]) == set(game.dense_terms)

            assert transcript.brief in opening.observation["text"]
            assert len(opening.observation["tools"]) == len(game.texts[Side.INVESTIGATOR].tools)
            assert [each.observation["valid"] for each in (refused, *before)] == [False] + [True] * len(before)
            assert set(state) == {"episode_id", "step_count", "game", "level", "opponent", "done"}
            for each in (opening, refused, *before):
                assert (each.reward, each.observation["metrics"], each.observation["points"]) == (0, {}, {})
                assert transcript.truth.splitlines()[0] not in each.observation["text"]
            assert not re.search(r"\d{15}", str([opening, refused, *before, state | {"episode_id": ""}]))


def test_no_route_outside_the_websocket_knows_of_an_episode(server):
    routes = requests.get(f"{server}/openapi.json").json()["paths"]
    plain = ["/", *(route for route, methods in routes.items() if "get" in methods and "{" not in route)]
    idle = [requests.get(server + route).text for route in plain]
    with talk(server) as client:
        ask(client, RESET)
        assert [requests.get(server + route).text for route in plain] == idle
        stateless = requests.post(f"{server}/step", json={"action": {"name": "finalize"}})
        assert (stateless.status_code, "call reset" in stateless.text) == (400, True)
    assert {"/state", "/metadata", "/schema"} < set(plain)
    assert requests.get(f"{server}/docs").status_code == 404


def test_a_failure_tells_the_client_nothing_of_its_cause(monkeypatch, caplog):
    env = GameEnvironment(own := catalogue())
    env.reset()
    monkeypatch.setattr(own.matchup().game, "step", lambda *arguments: int("the source is plant-3"))
    with pytest.raises(RefusalError, match=r"^the server failed, and its log says why; begin a new episode$"):
        env.reset()
    assert "the source is plant-3" in caplog.text


def test_secret_worlds_differ_and_are_never_evaluation_worlds():
    matchup = catalogue().matchup()
    worlds = {matchup.secret_world() for _ in range(50)}
    assert (len(worlds), {world // RANGE for world in worlds}) == (50, {Purpose.TRAINING})


def test_an_agent_that_never_makes_a_valid_call_runs_out_of_turns():
    env = GameEnvironment(catalogue())
    env.reset()
    assert [env.step(Call(message="")).done for _ in range(MAX_TURNS)].index(True) == MAX_TURNS - 1
    with pytest.raises(RefusalError, match="no episode is in progress"):
        env.step(Call(message=""))


def test_a_runs_champion_is_the_opponent_and_its_game_the_default(smoke):
    folder = str(smoke[0])
    own = Catalogue(choose([folder], None, None, [], ("game.",)), [], folder, True)
    game, env = own.matchup().game, GameEnvironment(own)
    for episode, transcript in enumerate(played(game, 0, 4, load_player(folder, game, Side.ADVERSARY))):
        env.reset(seed=0, episode=episode)
        calls = [each.call for each in transcript.exchanges if each.side is Side.INVESTIGATOR]
        assert [env.step(Call(**call.body())) for call in calls][-1].text == transcript.truth
    assert (env.state.opponent, own.menu()[game.name].players[0]) == ("smoke run", "smoke run")
    assert own.matchup("mystery").opponent == "random"


def test_64_clients_at_once_each_get_their_own_scores(server):
    transcripts = played(make_game("recall"), 0, 64)
    waits = asyncio.run(crowd(server, transcripts, 64))  # it raises if a score differs
    assert len(waits) == sum(each.side is Side.INVESTIGATOR for one in transcripts for each in one.exchanges)
    assert len({round(each.score, 5) for each in transcripts}) > 30


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("{", "JSON object"),
        ("[1]", "JSON object"),
        ("[" * 5000, "JSON object"),
        ('{"type": "step", "data": {"message": "\\ud800"}}', "JSON object"),
        (b"{}", "not binary"),
        ({"type": "step", "data": {"message": "x" * MAX_BYTES}}, "too large"),
        ({"type": "peek"}, "Unknown message type"),
        ({"type": "step", "data": {}}, "either a `name`"),
        ({"type": "step", "data": {"tool": "finalize"}}, "Invalid message"),
        ({"type": "reset", "data": {"levle": "easy"}}, "did you mean 'level'"),
        ({"type": "reset", "data": {"level": "eazy"}}, "did you mean 'easy'"),
        ({"type": "reset", "data": {"game": "../x"}}, "unknown game"),
        ({"type": "reset", "data": {"seed": -1}}, "seed = -1"),
        ({"type": "reset", "data": {"episode": 3}}, "needs a seed"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_message_is_refused_and_the_episode_goes_on(server, message, cause):
    with talk(server) as client:
        ask(client, RESET)
        assert cause in ask(client, message)["data"]["message"]
        assert ask(client, {"type": "step", "data": {"name": "finalize"}})["data"]["done"]


def test_an_enormous_message_ends_its_own_connection_alone(server):
    with talk(server) as other, talk(server) as client:
        with pytest.raises(ConnectionClosed, match="too big"):
            ask(client, "x" * (MAX_READ + 1))
        assert ask(other, RESET)["type"] == "observation"
    assert requests.post(f"{server}/reset", data=b" " * (MAX_BYTES + 1)).status_code == 413


def test_a_page_of_another_site_is_refused(server):
    with talk(server, origin="http://elsewhere.example") as client:
        assert "another site" in ask(client, RESET)["data"]["message"]


def test_one_client_too_many_is_refused_and_an_idle_one_makes_room():
    with serving("--clients=2", "--idle=3", "--no-seeds") as url, ExitStack() as stack:
        busy, idle = stack.enter_context(talk(url)), stack.enter_context(talk(url, "/play"))
        with talk(url) as third:
            assert ask(third, RESET)["data"]["code"] == "CAPACITY_REACHED"
        assert "takes no seed" in ask(busy, RESET | {"data": {"seed": 1}})["data"]["message"]
        for _ in range(8):
            assert ask(busy, RESET)["type"] == "observation"
            time.sleep(0.5)
        with pytest.raises(ConnectionClosed, match="expired after 3 idle seconds"):
            idle.recv(60)
        with talk(url) as third:
            assert ask(third, RESET)["type"] == "observation"


def test_it_listens_on_loopback_and_says_when_the_port_is_taken(server, rt):
    assert server.startswith("http://127.0.0.1:")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, _, errors = rt("serve", "--port", taken.getsockname()[1])
    assert (code, "already in use" in errors) == (2, True)


def test_the_example_agent_closes_its_case(server):
    printed = subprocess.check_output([sys.executable, ROOT / "examples/outside_agent.py", server], text=True)
    assert re.fullmatch(r"Of .* the culprit is .*Score: [01]\.\d{3}\n", printed, re.DOTALL)


def test_the_spaces_files_agree_and_its_command_is_ours(rt):
    manifest, card = YAML().load(ROOT / "openenv.yaml"), next(YAML().load_all((ROOT / "space/README.md").read_text()))
    command = json.loads((ROOT / "space/Dockerfile").read_text().rpartition("CMD")[2])
    assert manifest["port"] == card["app_port"] == int(command[command.index("--port") + 1]) == 7860
    assert isinstance(import_from_string(manifest["app"]), Guard)
    assert rt(*command[1:], "--help")[0] == 0
