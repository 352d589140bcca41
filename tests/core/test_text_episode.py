"""An episode that is played a message at a time."""

import pytest

from rt_core import Side, make_game, transcribe
from rt_core.contract.episodes import Episodes
from rt_core.protocol.text_episode import TextEpisode
from tests.playing import seeds, sides
from tests.relay import Close, Relay

GAMES = {"relay": lambda: Relay.at("hard"), "recall": lambda: make_game("recall")}


@pytest.mark.parametrize("name", GAMES)
def test_the_experts_calls_get_the_experts_score_and_an_invalid_one_costs_nothing(name):
    game = GAMES[name]()
    players = sides(game)
    transcript = transcribe(game, *players.values(), int(seeds(1)[0]))
    episode = TextEpisode(Episodes(game, seeds(1)), players[Side.ADVERSARY])
    budget = episode.budget_left
    assert not episode.send("no call here")
    assert episode.budget_left == budget
    for exchange in transcript.exchanges:
        if exchange.side is Side.INVESTIGATOR:
            assert episode.outcome is None
            assert episode.seat == exchange.seat
            assert episode.send(exchange.call.render())
    assert episode.outcome.score[0] == transcript.score


def test_each_seat_is_stopped_after_its_own_turns():
    game = Relay.at("hard")
    episode = TextEpisode(Episodes(game, seeds(1)), sides(game)[Side.ADVERSARY], max_turns=2)
    speakers = []
    for message in ("", "", "", Close().render()):
        speakers.append(episode.seat)
        episode.send(message)
    assert speakers == [0, 0, 1, 1]
    assert episode.outcome.score[0] == 0
