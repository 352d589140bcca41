import numpy as np
import pytest

from rt_core import Mixture, Side, TextPlayer, load_player, make_game, play
from rt_core.contract.episodes import Episodes
from rt_core.games.path.exact import Hider, chances_found
from rt_core.games.path.expert import Search
from tests.networks import untrained
from tests.playing import script, seeds, sides

GAME = make_game("path", nodes=7, queries=3)


@pytest.mark.parametrize(
    ("nodes", "queries", "value"),
    [(5, 2, 1 / 2), (7, 2, 1 / 3), (8, 3, 1), (9, 3, 3 / 4), (12, 3, 5 / 9), (15, 3, 3 / 7), (24, 4, 11 / 18)],
)
def test_the_expert_guarantees_the_games_value(nodes, queries, value):
    """The values come from linear programming, on the game of Caracci, Dürr and Verschae (arXiv:2406.06468)."""
    game = make_game("path", nodes=nodes, queries=queries)
    assert game.best_response(load_player("expert", game)).score == pytest.approx(value)


def test_the_expert_guarantees_five_ninths_at_hard():
    game = make_game("path")
    assert game.best_response(load_player("expert", game)).score == pytest.approx(5 / 9)


@pytest.mark.parametrize("kind", ["random", "blind", "network", "mixture"])
def test_the_exact_chances_are_those_of_real_play(kind):
    network = untrained(GAME, Side.INVESTIGATOR)
    players = {"network": network, "mixture": Mixture([network, Search(np.arange(7) < 2)], [1, 3])}
    seeker = players.get(kind) or load_player(kind, GAME)
    exact = chances_found(seeker, GAME.views[Side.INVESTIGATOR], 7, 3)
    played = [play(GAME, seeker, Hider(place), seeds(3000, place)).score.mean() for place in range(7)]
    assert played == pytest.approx(exact, abs=0.03)
    assert GAME.best_response(seeker).score == exact.min()


def test_a_fixed_search_guarantees_nothing_where_it_cannot_cover_the_line():
    game = make_game("path", nodes=9)
    seeker = Search(np.arange(9) < 7)
    response = game.best_response(seeker)
    assert response.score == 0
    assert not play(game, seeker, response.adversary, seeds(20)).score.any()


def test_a_player_that_cannot_state_its_chances_has_no_exact_response():
    assert GAME.best_response(TextPlayer(GAME.texts[Side.INVESTIGATOR], script())) is None


def test_the_score_is_whether_one_place_is_left():
    episodes = Episodes(GAME, seeds(200))
    score = episodes.play(sides(GAME, "random")).score
    assert np.array_equal(score, episodes.state.notebook.low == episodes.state.notebook.high)
    assert 0 < score.mean() < 1


def test_a_question_that_tells_nothing_is_refused_in_words():
    calls = [f'<tool_call>{{"name": "ask", "arguments": {{"after": {n}}}}}' for n in (0, 7, 10**30, 1, 1, 2)]
    seeker = TextPlayer(GAME.texts[Side.INVESTIGATOR], script(*calls, '<tool_call>{"name": "stop"}'))
    assert play(GAME, seeker, Hider(1), seeds(1)).score == [1]
    assert seeker.dialogues[0, 0].invalid == 4
