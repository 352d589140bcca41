"""What every game promises, on ours and on the fixture game."""

import numpy as np
import pytest

from rt_core import STOP, IllegalActionError, Side, TextPlayer, make_game, transcribe
from rt_core.contract.episodes import Episodes
from rt_core.contract.turn import stops
from tests.playing import Witness, reciting, same_arrays, seeds, sides
from tests.relay import Relay

GAMES = {
    "relay": lambda: Relay.at("hard"),
    "path": lambda: make_game("path"),
    **{level: lambda level=level: make_game("recall", level) for level in ("easy", "medium", "hard", "unseen")},
    **{f"mystery {level}": lambda level=level: make_game("mystery", level) for level in ("hard", "unseen")},
    "osint": lambda: make_game("osint"),
    **{f"audit {level}": lambda level=level: make_game("audit", level) for level in ("6", "7")},
}


@pytest.fixture(params=GAMES)
def game(request):
    return GAMES[request.param]()


@pytest.mark.parametrize("investigator", ["random", "expert"])
def test_an_episode_does_not_depend_on_its_batch(game, investigator):
    worlds, players = seeds(60), sides(game, investigator)
    whole = Episodes(game, worlds).play(players)
    backwards = Episodes(game, worlds[::-1]).play(players)
    alone = Episodes(game, worlds[7:8]).play(players)
    assert np.array_equal(whole.last_seen.features, backwards.last_seen.features[::-1])
    assert not np.array_equal(whole.last_seen.features, backwards.last_seen.features)
    assert np.array_equal(whole.score, backwards.score[::-1])
    assert alone.score[0] == whole.score[7]
    assert np.array_equal(whole.verbs[Side.INVESTIGATOR], backwards.verbs[Side.INVESTIGATOR][::-1])


@pytest.mark.parametrize("investigator", ["random", "expert", "blind"])
def test_a_transcript_replays_through_the_text_view_to_the_same_score(game, investigator):
    for seed in seeds(8):
        played = transcribe(game, *sides(game, investigator).values(), int(seed))
        calls = [(f"{turn.side} {turn.seat}", turn.call.render()) for turn in played.exchanges]
        speakers = {side: TextPlayer(game.texts[side], reciting(game, side, calls)) for side in Side}
        replayed = transcribe(game, *speakers.values(), int(seed))
        assert replayed == played
        assert not any(dialogue.invalid for side in Side for dialogue in speakers[side].dialogues.values())


def test_the_witness_shows_the_truth_within_the_budget(game):
    episodes = Episodes(game, seeds(300))
    outcome = episodes.play(sides(game, Witness(episodes)))
    assert episodes.score(episodes.rows, outcome.answer).score.min() >= 0.9
    assert outcome.score.mean() >= 0.9  # the expert's verdict, which cannot know that nothing more is hidden


def test_the_expert_averages_095_with_its_budget_lifted(game):
    assert Episodes(game, seeds(300), inquiry_budget=60).play(sides(game)).score.mean() >= 0.95


def test_the_investigator_is_handed_the_notebook_alone(game):
    episodes, handed = Episodes(game, seeds(4)), {}

    def watch(turn, actions):
        handed[turn.side] = turn.known
        episodes.advance(turn, actions)

    episodes.play(sides(game), watch)
    assert handed[Side.INVESTIGATOR] is episodes.state.notebook
    assert not any(np.shares_memory(a, b) for a in episodes.state.notebook for b in episodes.state.truth)


def test_padding_holds_nothing_from_an_earlier_turn(game):
    episodes = Episodes(game, seeds(40))

    def watch(turn, actions):
        seen = turn.observation
        assert not seen.features[np.arange(seen.features.shape[1]) >= seen.entities[:, None]].any()
        assert not seen.links[np.arange(seen.links.shape[1]) >= seen.link_counts[:, None]].any()
        assert np.isfinite(seen.features).all()
        episodes.advance(turn, actions)

    episodes.play(sides(game, "random"), watch)


@pytest.mark.parametrize("action", [(1, -1, 0, 0), (1, 9999, 0, 0), (99, 0, 0, 0), (0, 1, 0, 0)])
def test_an_illegal_action_is_refused_and_changes_nothing(game, action):
    episodes = Episodes(game, seeds(3))
    turn, before = episodes.next_turn(), [array.copy() for half in episodes.state for array in half]
    actions = sides(game, "random")[turn.side].act(turn)
    actions[2] = action
    with pytest.raises(IllegalActionError, match="in episode 2"):
        episodes.advance(turn, actions)
    assert same_arrays(before, [array for half in episodes.state for array in half])


def test_stopping_is_always_legal(game):
    turn = Episodes(game, seeds(5)).next_turn()
    assert turn.allows(stops(5)).all()


def test_an_early_stop_is_masked_only_while_a_trainer_refuses_it(game):
    episodes, masked = Episodes(game, seeds(20), refuse_early_stops=True), []

    def watch(turn, actions):
        refused = ~turn.observation.legal[:, STOP, 0]
        assert not (refused & (actions[:, 0] == STOP)).any()
        masked.extend((turn.side, turn.movers.seat) for _ in range(refused.sum()))
        episodes.advance(turn, actions)

    episodes.play(sides(game, Witness(episodes)), watch)
    assert set(masked) == {(Side.INVESTIGATOR, 0)}


def test_the_adversary_conceals_even_if_the_investigator_has_no_budget():
    game = make_game("recall", "hard")
    broke = Episodes(game, seeds(50), inquiry_budget=0).play(sides(game))
    assert np.array_equal(broke.score, Episodes(game, seeds(50)).play(sides(game, "blind")).score)
    assert broke.verbs[Side.ADVERSARY][:, 1:].any()
