"""Replay is the gate for tasks, in every game."""

import json

import numpy as np
import pytest

from rt_core import InputError, Side, load_player, make_game, play
from rt_core.contract.episodes import Episodes
from rt_core.players.registry import GameChoice
from rt_core.players.task_set import TaskSet, as_lines
from rt_core.protocol.tasks import Task, TaskFault, replay, task_from_player
from tests.playing import seeds

PATH = make_game("path", nodes=8, queries=3)
GAMES = {name: lambda name=name: make_game(name) for name in ("path", "recall", "mystery", "osint", "audit")}
GAMES["swarm"] = lambda: make_game("osint", swarm=4)


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def hidden_at(place, *asked, world=1):
    return Task(world=world, concealment=[call("hide", place=place)], witness=[call("ask", after=x) for x in asked])


def dictated(game, count=12):
    adversary = load_player("random", game, Side.ADVERSARY)
    return [task_from_player(game, adversary, world) for world in seeds(count).tolist()]


@pytest.fixture(params=GAMES)
def game(request):
    return GAMES[request.param]()


def test_a_concealment_with_the_games_witness_is_valid_and_replays_from_json_to_the_same_words(game):
    for written in dictated(game):
        replayed = replay(game, Task.model_validate_json(written.task.model_dump_json()))
        assert (written.validation.fault, written.validation.consistency >= 0.96) == (None, True), written.validation
        assert (replayed.validation, replayed.dialogue.messages) == (written.validation, written.dialogue.messages)


def test_knowing_the_truth_is_not_enough_without_a_witness(game):
    closing = [call("stop")] if game.name == "path" else []
    tasks = [each.task.model_copy(update={"witness": closing}) for each in dictated(game)]
    assert {replay(game, task).validation.fault for task in tasks} <= {TaskFault.UNPROVEN, TaskFault.MALFORMED}


@pytest.mark.parametrize("name", ["recall", "mystery", "osint", "swarm"])
def test_a_solver_meets_the_concealment_that_was_written(name):
    game = GAMES[name]()
    tasks, expert = TaskSet(game, {n: each.task for n, each in enumerate(dictated(game))}), load_player("expert", game)
    live, stored = (play(game, expert, x, tasks.worlds) for x in (load_player("random", game, Side.ADVERSARY), tasks))
    assert np.array_equal(live.last_seen.features, stored.last_seen.features)
    assert np.array_equal(live.score, stored.score)


def test_a_task_makes_no_move_once_the_inquiry_has_begun():
    game = make_game("audit")
    written = dictated(game)
    tasks = TaskSet(game, {n: each.task for n, each in enumerate(written)})
    outcome = Episodes(game, tasks.worlds).play({Side.INVESTIGATOR: load_player("expert", game), Side.ADVERSARY: tasks})
    assert outcome.verbs[Side.ADVERSARY][:, 1:].sum(axis=1).tolist() == [len(x.task.concealment) for x in written]


@pytest.mark.parametrize(
    ("task", "fault", "consistency"),
    [
        (hidden_at(3, 4, 2, 3), None, 1),
        (Task(world=1), TaskFault.EMPTY, 0),
        (Task(world=1, concealment=[call("stop")]), TaskFault.EMPTY, 0),
        (Task(world=1, concealment=[{"lorem": "ipsum"}]), TaskFault.MALFORMED, 0),
        (hidden_at(9, 4), TaskFault.MALFORMED, 0),
        (hidden_at(3, 4, 6), TaskFault.MALFORMED, 1 / 3),
        (hidden_at(3, 4), TaskFault.MALFORMED, 1 / 3),
        (hidden_at(3, 7, 6, 5), TaskFault.UNPROVEN, 1 / 3),
        (hidden_at(3, 4, 2, 3, 1), TaskFault.OVER_BUDGET, 1 / 3),
        (Task(world=1, concealment=[call("hide", place=1)] * 2), TaskFault.OVER_BUDGET, 1 / 3),
    ],
)
def test_each_fault_has_a_name(task, fault, consistency):
    validation = replay(PATH, task).validation
    assert (validation.fault, validation.consistency) == (fault, pytest.approx(consistency))


def test_a_wrong_verdict_and_a_move_that_costs_too_much_are_refused():
    game = make_game("osint", concealments=3)
    task = dictated(game, 1)[0].task
    assert (
        replay(game, task.model_copy(update={"verdict": [*task.verdict[:-1], call("answer")]})).validation.fault
        == "wrong"
    )
    trails = [call("false_trail", hop=hop, platform="forum") for hop in ("H1", "H2")]
    assert replay(game, Task(world=task.world, concealment=trails)).validation.fault == "over_budget"


@pytest.fixture
def file(tmp_path):
    tasks = [hidden_at(3, 4, 2, 3, world=2**63 + 1), hidden_at(8, 4, 6, 7, world=5)]
    (path := tmp_path / "my tasks.jsonl").write_bytes(
        as_lines(GameChoice("path", "hard", dict(PATH.settings)), 1, tasks)
    )
    return path


def test_a_file_brings_its_own_game_and_worlds_to_every_command(rt, file):
    file.write_text("\ufeff" + file.read_text().replace("\n", "\r\n\r\n"), newline="")
    scored = json.loads(rt("eval", "expert", f"--against=tasks:{file}", "--json")[1])
    assert (scored["game"], scored["episodes"], scored["score"]["mean"]) == ("path", 2, 1)
    shown = json.loads(rt("play", "expert", f"--against=tasks:{file}", "--episodes=9", "--json")[1])
    assert [each["call"]["arguments"]["place"] for each in shown["concealments"]] == [3, 8]
    assert "on 2 episodes" in " ".join(rt("compare", "expert", "blind", f"--against=tasks:{file}")[1].split())


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"after": 7', '"after": 5', "line 2 does not replay: the edge after 5"),
        ('"5"', f'"{2**63 + 1}"', "line 2 has the world of an earlier task"),
        ('"rules": 1', '"rules": 7', "line 1 is for path rules 7"),
        ('"nodes": 8', '"nodes": 9', "with another game.nodes"),
        ('"world": "5"', '"world": -5', "line 2: world"),
        ("}\n", "\n", "line 1: "),
    ],
)
def test_a_file_that_was_changed_is_refused(file, old, new, cause):
    file.write_text(file.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        load_player(f"tasks:{file}", PATH, Side.ADVERSARY)


def test_nothing_else_plays_against_a_set_of_tasks(file):
    with pytest.raises(InputError, match="its own worlds"):
        play(PATH, load_player("expert", PATH), load_player(f"tasks:{file}", PATH, Side.ADVERSARY), seeds(2))
    with pytest.raises(InputError, match="is an adversary"):
        load_player(f"tasks:{file}", PATH)
