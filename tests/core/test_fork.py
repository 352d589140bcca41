"""Copying episodes in mid-play, as a search does."""

import numpy as np
import pytest

from rt_core import Side, make_game
from rt_core.contract.episodes import Episodes
from tests.playing import concealed, same_arrays, seeds, sides
from tests.relay import Relay

GAMES = {
    "relay": lambda: Relay.at("hard"),
    **{name: lambda name=name: make_game(name) for name in ("path", "recall", "mystery", "osint")},
    "osint swarm": lambda: make_game("osint", swarm=3),
    "audit with reactions": lambda: make_game("audit", "7"),
}
ROWS = np.array([4, 0, 4, 2, 5, 5, 5, 1])


@pytest.fixture(params=GAMES)
def game(request):
    return GAMES[request.param]()


def same_chance(episodes, rows):
    truth = episodes.state.truth
    return truth.dice[rows, 0] if hasattr(truth, "dice") else seeds(len(rows), "unused")


def arrays(episodes):
    return [array for half in episodes.state for array in half]


@pytest.mark.parametrize("turns", [0, 1, 7, 1000])
def test_a_fork_with_the_same_luck_and_dice_plays_on_as_its_parent(game, turns):
    players, parent = sides(game, "random"), Episodes(game, seeds(6))
    for _ in range(turns):
        if turn := parent.next_turn():
            parent.advance(turn, players[turn.side].act(turn))
    fork = parent.fork(ROWS, {}, same_chance(parent, ROWS))
    assert list(map(type, arrays(fork))) == list(map(type, arrays(parent)))

    forked, whole = fork.play(players), parent.play(players)
    assert np.array_equal(forked.score, whole.score[ROWS])
    assert np.array_equal(forked.points, whole.points[ROWS])
    assert same_arrays(forked.verbs.values(), [verbs[ROWS] for verbs in whole.verbs.values()])
    assert same_arrays(forked.last_seen, whole.last_seen.select(ROWS).window(len(ROWS), *sizes(forked.last_seen)))


def sizes(seen):
    return seen.features.shape[1], seen.links.shape[1]


def test_playing_a_fork_leaves_its_parent_and_the_parents_turn_as_they_were(game):
    parent = Episodes(game, seeds(6))
    turn = parent.next_turn()
    before = [array.copy() for array in (*arrays(parent), parent.points, *turn.observation)]
    parent.fork(ROWS, {}, seeds(len(ROWS), "chance")).play(sides(game, "random"))
    assert same_arrays(before, (*arrays(parent), parent.points, *turn.observation))


def test_a_fork_replaces_the_luck_of_the_given_side_alone():
    game, luck = make_game("recall"), {Side.INVESTIGATOR: seeds(len(ROWS), "luck")}
    players = sides(game, "random")
    forked = Episodes(game, seeds(6)).fork(ROWS, luck, seeds(len(ROWS), "chance")).play(players)
    assert same_arrays(forked.last_seen, Episodes(game, seeds(6)[ROWS], luck).play(players).last_seen)
    assert not np.array_equal(forked.last_seen.features[0], forked.last_seen.features[2])


def test_new_chance_changes_how_osints_concealments_fall_and_nothing_that_has_happened():
    game, rows = make_game("osint"), np.zeros(20, np.int64)
    parent = Episodes(game, seeds(1))
    same, redrawn = (parent.fork(rows, {}, chance) for chance in (same_chance(parent, rows), seeds(20, "chance")))
    assert same_arrays(same.state.truth._replace(dice=0), redrawn.state.truth._replace(dice=0))
    for fork in (same, redrawn):
        fork.play(sides(game, "blind"))
    assert (same.state.truth.posts == same.state.truth.posts[:1]).all()
    assert not (redrawn.state.truth.posts == redrawn.state.truth.posts[:1]).all()


def test_a_fork_needs_a_seed_for_each_row():
    with pytest.raises(ValueError, match="needs as many seeds"):
        concealed(make_game("path"), 6).fork(ROWS, {Side.INVESTIGATOR: seeds(6)}, seeds(len(ROWS)))
