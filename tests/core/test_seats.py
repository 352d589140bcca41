"""Several seats, later adversary moves and three-argument actions."""

import numpy as np
import pytest

from rt_core import (
    Argument,
    IllegalActionError,
    Layout,
    Mixture,
    Player,
    Side,
    Verb,
    Verdict,
    load_player,
    play,
    transcribe,
)
from rt_core.checks.playing import Composite
from rt_core.contract.episodes import Episodes
from rt_core.contract.turn import stops
from rt_core.players.scripts import EpsilonMixing, UniformPlayer
from tests.playing import seeds, sides
from tests.relay import BOXES, WEIGH, Relay

GAME = Relay.at("hard")


def test_seats_move_in_the_games_order_each_on_its_own_budget():
    exchanges = transcribe(GAME, *sides(GAME).values(), seed=1).exchanges
    assert [(turn.side[0], turn.seat, turn.call.tool) for turn in exchanges] == [
        ("i", 0, "weigh"),
        ("a", 0, "jam"),
        ("i", 1, "weigh"),
        ("i", 0, "weigh"),
        ("i", 0, "close"),
    ]


def test_a_later_concealment_changes_neither_the_answer_nor_an_earlier_result():
    episodes, players = Episodes(GAME, seeds(50)), sides(GAME)
    first = episodes.next_turn()
    episodes.advance(first, players[first.side].act(first))
    answer, learned = GAME.answer(episodes.state, episodes.rows)["box"], episodes.state.notebook.possible.copy()

    later = episodes.next_turn()
    assert later.side is Side.ADVERSARY
    assert np.array_equal(later.observation.features[..., 1], learned)
    assert not learned.all()
    episodes.advance(later, players[later.side].act(later))
    assert episodes.state.notebook.jammed.any(axis=1).all()
    assert np.array_equal(GAME.answer(episodes.state, episodes.rows)["box"], answer)
    assert np.array_equal(episodes.state.notebook.possible, learned)


def test_each_argument_is_masked_by_the_earlier_ones():
    turn = Episodes(GAME, seeds(4)).next_turn()
    actions = np.array([(WEIGH, 2, 4, 1), (WEIGH, 2, 2, 0), (WEIGH, 4, 2, 0), (WEIGH, 2, 4, 2)])
    assert turn.allows(actions).tolist() == [True, True, False, False]


def test_the_random_player_reaches_every_legal_action_and_no_other():
    turn = Episodes(GAME, seeds(4000)).next_turn()
    played = set(map(tuple, load_player("random", GAME).act(turn).tolist()))
    assert played == {(WEIGH, low, high, ask) for low in range(BOXES) for high in range(low, BOXES) for ask in (0, 1)}


def test_a_game_may_not_give_the_move_to_a_seat_that_has_stopped():
    class Stuck(Relay):
        def next_seats(self, state, rows, last, stopped):
            return np.zeros(len(rows), int)

    with pytest.raises(ValueError, match="has stopped"):
        play(Stuck.at("hard"), *sides(GAME).values(), seeds(2))


def test_a_free_verb_is_refused_because_an_episode_might_never_end():
    with pytest.raises(ValueError, match="look must cost at least 1"):
        Layout((), (), (), (Verb("stop"), Verb("look", 0, (Argument("box"),))))


class Marker(Player):
    def __init__(self, box):
        self.box = box

    def act(self, turn):
        return stops(len(turn)) + np.array([WEIGH, self.box, self.box, 0])

    decide = staticmethod(load_player("expert", GAME).decide)


def test_one_member_of_a_mixture_plays_a_whole_episode_in_proportion_to_its_weight():
    mixture = Mixture([Mixture([Marker(0), Marker(1)], [1, 1]), Marker(2)], [0.8, 0.2])
    episodes, boxes = Episodes(GAME, seeds(3000)), []

    def watch(turn, actions):
        if turn.side is Side.INVESTIGATOR:
            boxes.append(actions[:, 1])
        episodes.advance(turn, actions)

    episodes.play(sides(GAME, mixture), watch)
    assert len(boxes) == 3
    assert (np.array(boxes) == boxes[0]).all()
    assert np.bincount(boxes[0]) / 3000 == pytest.approx([0.4, 0.4, 0.2], abs=0.03)


def test_a_trembling_hand_slips_at_its_rate_to_legal_moves_and_to_stopping():
    turn = Episodes(GAME, seeds(4000)).next_turn()
    actions = EpsilonMixing(Marker(0), [(UniformPlayer(), 0.3)]).act(turn)
    assert turn.allows(actions).all()
    assert (actions != Marker(0).act(turn)).any(axis=1).mean() == pytest.approx(0.3, abs=0.025)
    assert (actions[:, 0] == 0).mean() == pytest.approx(0.15, abs=0.02)


def test_a_hand_slips_to_each_other_player_with_its_own_chance():
    turn = Episodes(GAME, seeds(4000)).next_turn()
    actions = EpsilonMixing(Marker(0), [(Marker(1), 0.1), (Marker(2), 0.3)]).act(turn)
    shares = [(actions == Marker(box).act(turn)).all(axis=1).mean() for box in range(3)]
    assert shares == pytest.approx([0.6, 0.1, 0.3], abs=0.03)


@pytest.mark.parametrize(
    ("named", "cause"),
    [
        (np.ones((2, 6)), "names more than one box"),
        (np.eye(2, 6) / 2, "not 0 or 1"),
        (np.full((2, 6), np.nan), "not 0 or 1"),
        (np.eye(2, 5), r"needs an array \[2, 6\] for box"),
    ],
)
def test_a_verdict_must_have_the_form_of_its_fields(named, cause):
    game = Relay.at("hard")
    player = Composite(sides(game)[Side.INVESTIGATOR].act, lambda turn: Verdict({"box": named}))
    with pytest.raises(IllegalActionError, match=cause):
        Episodes(game, seeds(2)).play(sides(game, player))
