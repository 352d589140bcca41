"""Matches on real Ray actors."""

import os
import signal
import sys
import time
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pytest
import ray

from rt_core import Mixture, Side, load_player, make_game
from rt_core.games.path.exact import Hider
from rt_core.players.scripts import UniformPlayer
from rt_league import ExploitConfig
from rt_league.evaluation.exploitability import exploit_on
from rt_league.rollout.collector import AdvantageConfig
from rt_league.rollout.executor import CACHED_PLAYERS, Executor
from rt_league.rollout.ray_executor import Actor, open_executor
from rt_league.rollout.worker import Match
from rt_league.trainer import ignore
from tests.networks import same_minibatches, untrained
from tests.playing import seeds

GAME = make_game("recall", "hard")


@pytest.fixture(scope="module")
def executor():
    with open_executor(actors=1) as executor:
        yield executor


def match():
    rivals = Mixture([untrained(GAME, Side.ADVERSARY), load_player("greedy", GAME, Side.ADVERSARY)], [2, 1])
    return Match(
        GAME,
        untrained(GAME, Side.INVESTIGATOR),
        rivals,
        seeds(16),
        AdvantageConfig(Side.INVESTIGATOR, 1, 1),
        epsilon_mix=[(UniformPlayer(), 0.2)],
    )


def test_an_actor_plays_a_match_exactly_as_the_driver_does_even_after_it_dies(executor):
    (local,), (remote,) = Executor().play([match()]), executor.play([match()])
    assert same_minibatches(local, remote)

    actor = executor._up[0].actor
    os.kill(ray.get(actor.__ray_call__.remote(lambda _: os.getpid())), signal.SIGKILL)
    assert same_minibatches(local, executor.play([match()])[0])


def test_a_restarted_actor_plays_the_newest_weights_and_not_those_it_had(executor):
    old = match()
    new = replace(old, investigator=untrained(GAME, Side.INVESTIGATOR, seed=1))
    (stale,) = executor.play([old])
    actor = executor._up[0].actor
    os.kill(ray.get(actor.__ray_call__.remote(lambda _: os.getpid())), signal.SIGKILL)
    (fresh,) = executor.play([new])
    assert same_minibatches(fresh, Executor().play([new])[0])
    assert not same_minibatches(fresh, stale)


def test_neither_driver_nor_actor_holds_more_players_as_the_population_grows(executor):
    game = make_game("path")
    expert = load_player("blind", game)
    executor.play([Match(game, expert, Hider(0), seeds(1)) for _ in range(CACHED_PLAYERS + 20)])
    actor = executor._up[0].actor
    assert len(executor._stored) == CACHED_PLAYERS
    assert ray.get(actor.__ray_call__.remote(lambda own: own._fetch.cache_info().currsize)) == CACHED_PLAYERS


def test_play_is_scheduled_exactly_one_update_ahead(executor):
    events = []

    def schedule(update):
        events.append(f"play {update}")
        return [(update, match())]

    for update, ((label, _),) in executor.overlap(schedule, range(4, 7)):
        events.append(f"learn {label}")
        assert label == update
    assert events == ["play 4", "play 5", "learn 4", "play 6", "learn 5", "learn 6"]


@pytest.mark.parametrize("name", ["recall", "mystery", "osint", "audit"])
def test_an_attack_on_actors_gives_the_figure_of_one_in_this_process(executor, name):
    game = make_game(name)
    terms = (game, load_player("expert", game), ExploitConfig(updates=1, episodes=51, budget=12, replays=2), 0, ignore)
    assert exploit_on(lambda: executor, *terms) == exploit_on(Executor, *terms)


@dataclass(frozen=True)
class Meeting:
    """Leaves a mark, and ends only once another task's is there."""

    own: Path
    awaited: Path

    def run(self):
        self.own.touch()
        deadline = time.monotonic() + 120
        while not self.awaited.exists():
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return self.own.name


def test_a_long_task_holds_up_no_other_and_results_keep_their_order(executor, tmp_path, monkeypatch):
    monkeypatch.setattr(executor, "_wanted", 2)
    monkeypatch.setattr(executor, "_new", partial(ray.remote(num_cpus=0)(Actor).remote, "cpu"))
    ray.cloudpickle.register_pickle_by_value(sys.modules[__name__])
    marks = [tmp_path / str(number) for number in range(6)]
    tasks = [Meeting(marks[0], marks[-1]), *(Meeting(mark, mark) for mark in marks[1:])]
    assert list(executor.map(tasks)) == [mark.name for mark in marks]
