import signal
from collections import defaultdict

import numpy as np
import pytest
import torch

from rt_core import Side, load_player
from rt_league.config.roles import Role
from rt_league.evaluation.scoring import evaluate
from rt_llm.launch import play_rounds
from rt_llm.loops import solver
from rt_llm.loops.learner import trainer_start
from rt_llm.model.base_model import Base
from rt_llm.model.lora import Adapter
from rt_llm.trainer.advantages import group_advantages
from rt_llm.trainer.grpo import GrpoTrainer, columns
from tests.language import BRIEF, league_of, points, train
from tests.leagues import finish, new_run


def held_out(run):
    return evaluate(
        run.game, load_player(str(run.folder), run.game), load_player("random", run.game, Side.ADVERSARY), 300
    )


def test_it_raises_the_held_out_score_and_does_not_on_shuffled_rewards(sft, tmp_path):
    before = held_out(sft).score
    real, control = (
        held_out(train(tmp_path / str(shuffle), grpo_start=str(sft.folder), grpo_shuffle=shuffle)).score
        for shuffle in (False, True)
    )
    assert real.low > before.high + 0.1
    assert control.low < before.high


def test_an_advantage_is_the_reward_less_the_mean_of_its_group_and_is_not_scaled():
    assert group_advantages([1, 0, 0, 0, 0.5, 0.5, 0.5, 0.5], 4).tolist() == [0.75, -0.25, -0.25, -0.25, 0, 0, 0, 0]


def first_update(sft, folder, **changes):
    """The run, the episodes of its only update, and what the trainer was given for it."""
    episodes, given, play = [], [], solver.play_episodes
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solver, "play_episodes", lambda *arguments: episodes.extend(play(*arguments)) or episodes)
        patch.setattr(GrpoTrainer, "step", lambda trainer, *arguments: given.extend(arguments) or {"loss": 0.0})
        run = train(folder, **BRIEF | {"league_updates": 1} | changes, grpo_start=str(sft.folder))
    return run, episodes, *given[:2]


def test_invalid_calls_lower_the_reward_and_not_the_score(sft, tmp_path):
    _, episodes, _, advantages = first_update(sft, tmp_path, grpo_temperature=2, grpo_invalid_cost=0.25)
    errors = [episode.conversation.transcript().count("[user]\nError:") for episode in episodes]
    rewards = np.reshape([episode.score - n / 4 for episode, n in zip(episodes, errors, strict=True)], (2, 8))
    assert len(set(errors)) > 1
    assert advantages == pytest.approx((rewards - rewards.mean(axis=1, keepdims=True)).ravel())
    assert {episode.score for episode in episodes} <= {0, 1}


@pytest.fixture(scope="module")
def gradients(sft, tmp_path_factory):
    """Gives one batch, and the loss's gradient at each token's log-probability. `shift` falsifies the sampler's.

    Every advantage is 1, which TRL would centre to 0 if it took them for rewards.
    """
    run, _, trajectories, _ = first_update(sft, tmp_path_factory.mktemp("grpo"), grpo_kl=0)
    ours = GrpoTrainer(trainer_start(league_of(run)))
    ours._columns, trainer = columns(trajectories), ours._trl
    trainer.model.train()
    trainer.current_gradient_accumulation_steps = 1
    batch = trainer._generate_and_score_completions([{"prompt": "", "advantage": 1.0} for _ in trajectories])
    read = trainer._get_per_token_logps_and_entropies

    def measure(shift=0.0, kl=0.0):
        logps, *rest = read(trainer.model, *trainer_inputs(batch), compute_entropy=True)
        leaf = logps.detach().requires_grad_()
        trainer._get_per_token_logps_and_entropies, trainer.beta = lambda *_, **__: (leaf, *rest), kl
        changed = {
            "sampling_per_token_logps": batch["sampling_per_token_logps"] - shift,
            "ref_per_token_logps": leaf.detach() - 1,
        }
        trainer.compute_loss(trainer.model, batch | changed).backward()
        return leaf.grad

    return batch, measure


def trainer_inputs(batch):
    joined = (torch.cat([batch[f"prompt_{part}"], batch[f"completion_{part}"]], 1) for part in ("ids", "mask"))
    return *joined, batch["completion_ids"].shape[1]


def test_no_gradient_comes_from_a_tool_results_tokens(sft, gradients):
    batch, measure = gradients
    live, tokenizer = (
        measure(kl=0.1) != 0,
        Base(sft.config.changed({"llm.model": str(sft.folder / "base")}).llm).format.tokenizer,
    )
    silent = tokenizer.decode(batch["completion_ids"][~live & batch["completion_mask"].bool()])
    taught = tokenizer.decode(batch["completion_ids"][live])
    assert "The hider is at" in silent
    assert "The hider is at" not in taught
    assert (live == (batch["tool_mask"] * batch["completion_mask"]).bool()).all()


@pytest.mark.parametrize(("ratio", "weight"), [(0.5, 0.5), (1.5, 1.5), (10, 2)])
def test_each_token_is_weighed_by_trainer_over_sampler_up_to_the_cap(gradients, ratio, weight):
    _, measure = gradients
    plain = measure()
    assert plain.any()
    torch.testing.assert_close(measure(torch.tensor(ratio).log()), weight * plain, rtol=1e-3, atol=0)


def test_a_league_lends_its_adversaries_and_curriculum_and_a_group_shares_its_world(sft, tmp_path, monkeypatch):
    game = {"game_name": "path", "game_nodes": 8, "game_queries": 3}
    stages = {"curriculum_kind": "adaptive", "curriculum_stages": [{"nodes": 4}], "curriculum_episodes": 4}
    finish(league := new_run(tmp_path / "league", league_rounds=2, **game, **stages))
    groups, play = defaultdict(list), solver.play_episodes

    def watched(policy, setups):
        for setup, episode in zip(setups, played := play(policy, setups), strict=True):
            groups[setup.world].append((setup, episode))
        return played

    monkeypatch.setattr(solver, "play_episodes", watched)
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


def test_an_extended_and_paused_run_ends_as_one_that_was_never_stopped(sft, tmp_path):
    whole = train(tmp_path / "whole", **BRIEF | {"league_rounds": 2}, grpo_start=str(sft.folder))
    with train(tmp_path / "half", **BRIEF, grpo_start=str(sft.folder)).driving({"league.rounds": 2}) as extended:
        with pytest.raises(KeyboardInterrupt):
            play_rounds(extended, lambda done, metrics: signal.raise_signal(signal.SIGTERM))
        assert max(extended.checkpoints.paused()[0].points) == 3
        play_rounds(extended)
    assert Adapter.read(extended.adapter("i2")).weights == Adapter.read(whole.adapter("i2")).weights
    assert Adapter.read(extended.adapter("i2")).weights != Adapter.read(whole.adapter("i1")).weights
    assert extended.standings().payoff == whole.standings().payoff
    assert points(extended)[2]["investigator/kl"] == points(whole)[2]["investigator/kl"] > 0
