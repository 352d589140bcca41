"""Episodes, on an engine whose words and timing the test decides."""

import pytest

from rt_core import Side, load_player, make_game, play
from rt_core.games.path.text import Ask, Stop
from rt_league.config.llm import LlmConfig
from rt_league.evaluation.scoring import evaluate
from rt_llm.engines import SamplingPolicy
from rt_llm.engines.base import EngineError
from rt_llm.rollout.demonstrations import demonstrate
from rt_llm.rollout.episodes import Setup, play_episodes
from rt_llm.rollout.player import LanguagePlayer
from tests.language import Scripted, episodes_of
from tests.playing import seeds
from tests.relay import Relay

PATH = make_game("path", nodes=8, queries=2)


def asking(conversation):
    """One of two valid questions, by the turn."""
    low = conversation.dialogue.messages[-1].content.split("one of ")[1]
    return Ask(after=int(low[0]) + 1).render()


def player(speak, game=PATH, **settings):
    return LanguagePlayer(game, Scripted(speak), LlmConfig(**settings))


def test_no_episode_waits_for_the_slowest_and_no_more_than_the_limit_run():
    engine = Scripted(lambda conversation: "Hm." if conversation.dialogue.turns < 2 else Stop().render())
    played = episodes_of(LanguagePlayer(PATH, engine, LlmConfig(concurrency=3)), PATH, 10)
    assert engine.answered[-3:] == [played[0].conversation] * 3
    assert (len(engine.answered), engine.most) == (30, 3)


@pytest.mark.parametrize(
    ("speak", "ending", "calls", "valid"),
    [
        (lambda conversation: Stop().render(), "verdict", 1, 1),
        (
            lambda conversation: Ask(after=4).render() if conversation.dialogue.turns < 2 else asking(conversation),
            "budget",
            3,
            2 / 3,
        ),
        (lambda conversation: "Hm.", "turns", 5, 0),
        (lambda conversation: None if conversation.dialogue.turns else Ask(after=4).render(), "context", 1, 1),
    ],
)
def test_every_way_to_stop_has_a_name(speak, ending, calls, valid):
    metrics = evaluate(PATH, player(speak, turns=5), load_player("random", PATH, Side.ADVERSARY), 4).metrics
    assert {name: share for name, share in metrics.items() if name.startswith("ending/") and share} == {
        f"ending/{ending}": 1
    }
    assert (metrics["calls"], metrics["valid_calls"]) == pytest.approx((calls, valid))


def test_after_a_failure_every_episode_is_played_again_and_an_engine_that_keeps_failing_gives_no_score():
    calls = []

    def faltering(conversation):
        calls.append(conversation)
        if len(calls) == 4:
            raise EngineError("gone")
        return Stop().render()

    played = episodes_of(player(faltering), PATH, 6)
    assert len(calls) == 10
    assert {each.conversation for each in played} == set(calls[4:])
    calls.clear()
    with pytest.raises(EngineError, match="gone"):
        episodes_of(player(faltering, retries=0), PATH, 6)


@pytest.mark.parametrize("game", [make_game("recall", "hard"), PATH], ids=lambda game: game.name)
def test_a_model_that_repeats_a_demonstration_hears_the_same_and_scores_the_same(game):
    expert, adversary = load_player("expert", game), load_player("random", game, Side.ADVERSARY)
    shown = demonstrate(game, expert, adversary, seeds=seeds(12))
    assert [each.score for each in shown] == pytest.approx(play(game, expert, adversary, seeds(12)).score, abs=0.01)
    for seed, each in zip(seeds(12)[:, None], shown, strict=True):
        parrot = player(lambda talk, each=each: each.messages[len(talk.dialogue.messages)].content, game)
        (episode,) = parrot.play(game, adversary, seed, lambda ended: None)
        assert episode.conversation.dialogue.messages[: len(each.messages)] == each.messages
        assert episode.score == each.score == play(game, parrot, adversary, seed).score[0]


def test_each_seat_has_a_conversation_of_its_own():
    game = Relay.at()
    (episode,) = episodes_of(player(lambda conversation: "Hm.", game, turns=3), game, 1)
    assert (episode.outcome.metrics["calls"][0], episode.conversation.dialogue.turns) == (6, 3)


def test_a_refused_stop_costs_a_turn_and_is_counted():
    engine, adversary = Scripted(lambda conversation: Stop().render()), load_player("random", PATH, Side.ADVERSARY)
    setups = [Setup(PATH, adversary, 1, refuse_early_stops=each) for each in (False, True)]
    free, refused = play_episodes(SamplingPolicy(engine, LlmConfig(turns=3)), setups)
    assert (free.conversation.ending, free.outcome.metrics["refused_stops"]) == ("verdict", 0)
    assert (refused.conversation.ending, refused.outcome.metrics["refused_stops"]) == ("turns", 3)
