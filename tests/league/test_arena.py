"""Matches on real Ray actors."""

import os
import signal

import pytest
import ray

from rt_core import Mixture, Side, load_player, make_game
from rt_league.arena import Arena, open_arena
from rt_league.rollout import Lesson, Match
from tests.networks import untrained
from tests.playing import same_arrays, seeds

GAME = make_game("recall", "hard")


@pytest.fixture(scope="module")
def arena():
    with open_arena(GAME, actors=1) as arena:
        yield arena


def match():
    rivals = Mixture([untrained(GAME, Side.ADVERSARY), load_player("greedy", GAME, Side.ADVERSARY)], [2, 1])
    return Match(untrained(GAME, Side.INVESTIGATOR), rivals, seeds(16), Lesson(Side.INVESTIGATOR, 1, 1), tremble=0.2)


def test_an_actor_plays_a_match_exactly_as_the_driver_does_even_after_it_dies(arena):
    (local,), (remote,) = Arena(GAME).play([match()]), arena.play([match()])
    assert same_arrays(local.columns, remote.columns)

    (actor,) = arena._queues
    os.kill(ray.get(actor.__ray_call__.remote(lambda _: os.getpid())), signal.SIGKILL)
    assert same_arrays(local.columns, arena.play([match()])[0].columns)


def test_play_is_scheduled_exactly_one_update_ahead(arena):
    events = []

    def schedule(update):
        events.append(f"play {update}")
        return [match()]

    for update, _ in arena.overlap(schedule, range(4, 7)):
        events.append(f"learn {update}")
    assert events == ["play 4", "play 5", "learn 4", "play 6", "learn 5", "learn 6"]
