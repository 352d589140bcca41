import signal
import threading
from collections import defaultdict

import numpy as np
import pytest

from rt_core import Side, load_player
from rt_league.config.roles import Role
from rt_league.evaluation.scoring import evaluate
from rt_league.runs.episode_log import read_episodes
from rt_llm.launch import play_rounds
from rt_llm.loops import solver
from rt_llm.model.lora import Adapter
from rt_llm.trainer.grpo import GrpoTrainer
from tests.language import BRIEF, points, train
from tests.leagues import finish, new_run

SHORT = {"league_rounds": 1, "league_updates": 50, "league_table_episodes": 4, "league_table_extra": 0, "grpo_kl": 0}
SHORT |= {"grpo_groups": 16, "grpo_minibatches": 1, "grpo_learning_rate": 0.003}


def held_out(run):
    return evaluate(
        run.game, load_player(str(run.folder), run.game), load_player("random", run.game, Side.ADVERSARY), 300
    )


def test_it_raises_the_held_out_score_and_does_not_on_shuffled_rewards(sft, tmp_path):
    before = held_out(sft).score
    runs = [train(tmp_path / str(x), grpo_start=str(sft.folder), grpo_shuffle=x, **SHORT) for x in (False, True)]
    real, control = (held_out(run).score for run in runs)
    assert real.low > before.high + 0.1
    assert control.low < before.high
    curve = [point["held_out/score"] for point in points(runs[0]) if "held_out/score" in point]
    assert len(curve) == 6
    assert curve[-1] > curve[0]


def first_update(sft, folder, **changes):
    """The run, the episodes of its only update, and the samples that the trainer was given."""
    episodes, given, play = [], [], solver.play_on_actors

    def watched(*arguments):
        episodes.extend(played := play(*arguments))
        return played

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solver, "play_on_actors", watched)
        patch.setattr(GrpoTrainer, "step", lambda trainer, samples, seed: given.extend(samples) or {"loss": 0.0})
        run = train(folder, **BRIEF | {"league_updates": 1} | changes, grpo_start=str(sft.folder))
    return run, episodes, given


def test_invalid_calls_lower_the_reward_and_not_the_score(sft, tmp_path):
    hot = {"grpo_temperature": 2, "grpo_invalid_cost": 0.25, "grpo_credit": "episode"}
    run, episodes, samples = first_update(sft, tmp_path, **hot)
    errors = [episode.conversation.transcript().count("Error:") for episode in episodes]
    rewards = np.reshape([episode.score - n / 4 for episode, n in zip(episodes, errors, strict=True)], (2, 8))
    assert len(set(errors)) > 1
    for sample, advantage in zip(samples, (rewards - rewards.mean(axis=1, keepdims=True)).ravel(), strict=True):
        assert sample.advantages == pytest.approx([advantage] * sum(sample.trajectory.loss_mask))
    assert {episode.score for episode in episodes} <= {0, 1}
    (point,) = points(run)
    assert point["investigator/reward_term/invalid_calls"] == pytest.approx(-np.mean(errors) / 4)
    assert point["investigator/reward_spread"] == pytest.approx(rewards.std(axis=1).mean())


def test_groups_with_no_spread_are_replaced_and_all_are_in_the_log(sft, tmp_path):
    pairs = {"grpo_group": 2, "grpo_groups": 6, "grpo_refills": 20, "grpo_invalid_cost": 0}
    run, episodes, samples = first_update(sft, tmp_path, **pairs)
    tied = [one.score == other.score for one, other in zip(episodes[::2], episodes[1::2], strict=True)]
    kept = [episode for number, episode in enumerate(episodes) if not tied[number // 2]]
    assert len(episodes) > len(kept) == 12
    assert [sample.trajectory for sample in samples] == [episode.conversation.trajectory for episode in kept]
    assert points(run)[0]["investigator/groups_dropped"] == pytest.approx(np.mean(tied))
    logged = read_episodes(run.folder, 1)
    assert [each.dropped for each in logged[::2]] == tied
    assert [each.reward for each in logged] == [episode.score for episode in episodes]
    assert [each.seats[0].messages for each in logged] == [x.conversation.dialogue.messages for x in episodes]
    assert len({each.world for each in logged}) == len(tied)


def test_a_league_lends_its_adversaries_and_curriculum_and_a_group_shares_its_world(sft, tmp_path, monkeypatch):
    game = {"game_name": "path", "game_nodes": 8, "game_queries": 3}
    stages = {"curriculum_kind": "adaptive", "curriculum_stages": [{"nodes": 4}], "curriculum_episodes": 4}
    stages["curriculum_worlds"] = 0
    finish(league := new_run(tmp_path / "league", league_rounds=2, **game, **stages))
    groups, play = defaultdict(list), solver.play_on_actors

    def watched(actors, policy, setups):
        for setup, episode in zip(setups, played := play(actors, policy, setups), strict=True):
            groups[setup.world].append((setup, episode))
        return played

    monkeypatch.setattr(solver, "play_on_actors", watched)
    lent = {"grpo_start": str(sft.folder), "grpo_league": str(league.folder), "league_active": 12, "grpo_groups": 8}
    standings = (run := train(tmp_path / "grpo", **BRIEF | lent)).standings()

    support = [f"league:{each.id}" for each in league.standings().adversaries if each.weight and each.id != "random"]
    assert [each.origin for each in standings.adversaries if each.role is Role.GUEST] == support != []
    assert [each.id for each in standings.investigators if each.role is not Role.GUEST] == ["expert", "i1"]
    assert standings.payoff[0] == [1] * len(standings.adversaries)
    assert {group[0][0].game.settings.nodes for group in groups.values()} == {4, 8}
    assert len({type(group[0][0].adversary) for group in groups.values()}) == 2
    assert "curriculum/gain/nodes-4" in points(run)[-1]
    possible = run.game.views[Side.INVESTIGATOR].layout.features.index("possible")
    for group in groups.values():
        assert len({setup._replace(seed=None) for setup, _ in group}) == 1
        assert len({tuple(episode.conversation.trajectory.ids) for _, episode in group}) > 1
        # Those who found the hider found it in one place.
        assert len({int(x.outcome.last_seen.features[0, :, possible].argmax()) for _, x in group if x.score == 1}) <= 1


def test_with_a_lag_an_update_is_played_during_the_last_ones_step_and_by_the_adapter_before_it(sft, tmp_path):
    players, stepped, playing = [], [], threading.Semaphore(0)
    play, step = solver.play_on_actors, GrpoTrainer.step

    def watched(actors, policy, setups):
        players.append(policy.adapter)
        playing.release()
        return play(actors, policy, setups)

    def waiting(trainer, samples, seed):
        for _ in range([2, 1, 0][len(stepped)]):
            assert playing.acquire(timeout=60)
        losses = step(trainer, samples, seed)
        stepped.append(trainer.adapter())
        return losses

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solver, "play_on_actors", watched)
        patch.setattr(GrpoTrainer, "step", waiting)
        train(tmp_path, **BRIEF | {"league_updates": 3}, grpo_start=str(sft.folder), grpo_lag=1)
    assert players[0] == players[1] != players[2]
    assert players[2] == stepped[0]


def test_the_curriculum_replays_the_worlds_on_which_a_group_did_unevenly(sft, tmp_path):
    adaptive = {"curriculum_kind": "adaptive", "curriculum_replay": 1.0, "curriculum_own_share": 1.0}
    run = train(tmp_path, **BRIEF | adaptive | {"grpo_groups": 6}, grpo_start=str(sft.folder), curriculum_episodes=2)
    first, second = (defaultdict(set), defaultdict(set))
    for update, scores in enumerate((first, second), 1):
        for episode in read_episodes(run.folder, update):
            scores[episode.world].add(episode.terms["score"])
    uneven = {world for world, scores in first.items() if len(scores) > 1}
    assert uneven
    assert set(first) & set(second) == uneven
    assert len(second) == 6


@pytest.mark.parametrize("changes", [{}, {"grpo_lag": 1, "curriculum_kind": "adaptive", "curriculum_episodes": 2}])
def test_an_extended_and_paused_run_ends_as_one_that_was_never_stopped(sft, tmp_path, changes):
    brief = BRIEF | changes | {"grpo_refills": 1, "grpo_validation_episodes": 4, "grpo_validation_every": 1}
    whole = train(tmp_path / "whole", **brief | {"league_rounds": 2}, grpo_start=str(sft.folder))
    with train(tmp_path / "half", **brief, grpo_start=str(sft.folder)).driving({"league.rounds": 2}) as extended:
        with pytest.raises(KeyboardInterrupt):
            play_rounds(extended, lambda done, metrics: signal.raise_signal(signal.SIGTERM))
        assert max(extended.checkpoints.paused()[0].points) == 3
        play_rounds(extended)
    assert Adapter.read(extended.adapter("i2")).weights == Adapter.read(whole.adapter("i2")).weights
    assert Adapter.read(extended.adapter("i2")).weights != Adapter.read(whole.adapter("i1")).weights
    assert extended.standings().payoff == whole.standings().payoff
    assert points(extended)[2]["investigator/kl"] == points(whole)[2]["investigator/kl"] > 0
