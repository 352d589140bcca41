"""Self-play and orchestrators, on the tiny model."""

import gc
import json
import signal
import subprocess
import sys
import weakref

import pytest
from peft import AutoPeftModelForCausalLM

from rt_core import InputError, Side, load_player
from rt_league.config.run_kind import Kind
from rt_league.runs.run import Run
from rt_llm.launch import play_rounds
from rt_llm.loops import selfplay
from rt_llm.loops.learner import trainer_start
from rt_llm.model.base_model import Base
from rt_llm.model.lora import Adapter
from rt_llm.rollout.episodes import Setup, play_episodes
from rt_llm.run_setup import create_run
from tests.language import BRIEF, flags, gap, league_of, points, result, smoke_config, train
from tests.playing import seeds
from tests.processes import wait_until

THREE = BRIEF | {"league_rounds": 3}


@pytest.fixture(scope="module")
def duel(both, tmp_path_factory):
    return train(tmp_path_factory.mktemp("selfplay") / "duel", Kind.SELFPLAY, **THREE, grpo_start=str(both.folder))


def weights(run, name):
    return Adapter.read(run.adapter(name)).weights


def test_the_command_leaves_both_sides_in_the_table_and_a_killed_run_ends_as_if_undisturbed(rt, both, duel, tmp_path):
    command = ["llm", "selfplay", "llm-smoke", "--start", both.folder, "--out", tmp_path, *flags(THREE)]
    with subprocess.Popen([sys.executable, "-m", "rt_app", *command]) as driver:
        wait_until(lambda: Run.exists(tmp_path) and Run.open(tmp_path).standings().round, 300)
        driver.kill()
    assert Run.open(tmp_path).standings().round < 3
    ended = result(rt, "resume", tmp_path)
    assert (ended["steps"], ended["adapter"][-2:], ended["generator"][-2:]) == (6, "i2", "a3")
    table = result(rt, "league", tmp_path)
    assert [each["id"] for each in table["investigators"]] == ["expert", "i0", "i2"]
    assert [each["id"] for each in table["adversaries"]] == ["random", "a0", "a1", "a3"]
    assert table["payoff"] == duel.standings().payoff
    assert [weights(Run.open(tmp_path), name) == weights(duel, name) for name in ("i2", "a3")] == [True, True]


def test_each_role_has_its_own_weights_optimiser_and_curves(duel):
    assert len({weights(duel, name) for name in ("i0", "a1", "i2", "a3")}) == 4
    steps = {name.partition(":")[0]: int(x) for name, x in duel.checkpoints.arrays(3).items() if name.endswith("step")}
    assert steps == {"adversary": 8, "investigator": 4}
    first, second, third, *_, fifth, _ = points(duel)
    terms = {f"task/{name}" for name in ("validity", "hardness", "diversity", "consistency", "fault/unproven")}
    assert terms <= set(first)
    assert ("investigator/kl" in second, "adversary/kl" in third, third["task/generated"] > 0) == (False, False, True)
    assert fifth["adversary/kl"] > max(first["adversary/kl"], third["investigator/kl"])  # it goes on from a1


def test_ten_rounds_keep_one_base_for_the_trainer_beside_the_engines(both, tmp_path, monkeypatch):
    loaded, alive, load = [], [], Base.load

    def watched(base, **options):
        model = load(base, **options)
        loaded.append(weakref.ref(model.get_input_embeddings().weight))
        return model

    def count(*reported):
        alive.append(sum(weight() is not None for weight in loaded))

    monkeypatch.setattr(Base, "load", watched)
    least = {"league_rounds": 10, "league_updates": 1, "league_table_episodes": 2, "league_retrials": 0}
    least |= {"grpo_groups": 1, "grpo_group": 2, "grpo_refills": 0, "grpo_validation_episodes": 0, "llm_turns": 5}
    gc.freeze()  # so that each collection is quick
    gc.disable()  # or one might happen to come at the right time
    try:
        train(tmp_path, Kind.SELFPLAY, count, **BRIEF | least, grpo_start=str(both.folder))
        count()
    finally:
        gc.enable()
        gc.unfreeze()
    assert len(loaded) == 11
    assert alive[:-1] == [2] * 10
    assert alive[-1] <= 1, alive


def test_a_shared_adapter_carries_on_from_role_to_role_and_across_a_pause(both, duel, tmp_path):
    run = create_run(tmp_path, smoke_config(**THREE, grpo_start=str(both.folder), selfplay_shared=True), Kind.SELFPLAY)
    with pytest.raises(KeyboardInterrupt):
        play_rounds(run, lambda done, metrics: done == 2 and signal.raise_signal(signal.SIGTERM))
    start = trainer_start(league_of(run))
    assert start.adapter.weights == weights(run, "a1") == weights(duel, "a1")
    assert start.optimiser


def test_only_valid_tasks_reach_the_solver(both, tmp_path, monkeypatch):
    written, met, write, play = [], [], selfplay.write_tasks, selfplay.play_episodes
    monkeypatch.setattr(selfplay, "write_tasks", lambda *given: written.extend(write(*given)) or written)
    monkeypatch.setattr(selfplay, "play_episodes", lambda policy, setups: met.extend(setups) or play(policy, setups))
    hot = BRIEF | {"league_updates": 1, "grpo_temperature": 1.3, "selfplay_attempts": 2}
    (point,) = points(train(tmp_path, Kind.SELFPLAY, **hot, grpo_start=str(both.folder)))
    valid = [each.task.world for each in written if not each.validation.fault]
    assert 0 < point["task/validity"] == len(valid) / len(written) < 1
    assert [each.world for each in met[::2]] == valid


def test_two_adapters_speak_through_one_engine_as_peft_computes_each(duel):
    solver, generator = (load_player(str(duel.folder), duel.game, side) for side in Side)
    asked, policy = [], solver.policy()
    ask, policy.engine.ask = policy.engine.ask, lambda talk: asked.append(talk) or ask(talk)
    play_episodes(policy, [Setup(duel.game, generator, world) for world in seeds(6).tolist()])
    for name, other in (("i2", "a3"), ("a3", "i2")):
        model = AutoPeftModelForCausalLM.from_pretrained(duel.adapter(name))
        own, others = ([x for x in asked if x.policy.adapter == Adapter.read(duel.adapter(n))] for n in (name, other))
        assert (
            max(gap(model, x.trajectory, 0.3) for x in own) < 1e-3 < max(gap(model, x.trajectory, 0.3) for x in others)
        )


def test_a_generators_accepted_tasks_are_an_evaluation_set(rt, duel, tmp_path):
    file = tmp_path / "tasks.jsonl"
    made = result(rt, "llm", "tasks", duel.folder, "--out", file, "--episodes=20", "--set=llm.temperature=1.3")
    assert 0 < made["kept"] == 20 - sum(made["faults"].values()) < 20
    assert result(rt, "eval", duel.folder, f"--against=tasks:{file}")["episodes"] == made["kept"]
    assert "never overwrites" in rt("llm", "tasks", "random", "--out", file)[2]
    assert "wrote no valid task" in rt("llm", "tasks", "random", "--game=osint", "--level=easy", "--out", file.stem)[2]


def test_demonstrations_for_a_generator_conceal_and_then_show_the_witness(rt, tmp_path):
    result(rt, "llm", "data", "llm-smoke", "--role=generator", "--episodes=3", "--out", tmp_path / "d.jsonl")
    for line in (tmp_path / "d.jsonl").read_text().splitlines():
        _, hidden, turned, asked, *_ = (each["content"] for each in json.loads(line)["messages"])
        assert (hidden.startswith("hide "), "The hider was at" in turned, asked.startswith("ask ")) == (
            True,
            True,
            True,
        )


@pytest.mark.parametrize(
    ("kind", "changes", "cause"),
    [
        (Kind.GRPO, {"llm_role": "generator"}, "`rt llm selfplay` trains it"),
        (Kind.GRPO, {"llm_role": "orchestrator"}, "needs a swarm"),
        (Kind.SELFPLAY, {"llm_role": "orchestrator"}, "`rt llm grpo` trains one"),
        (Kind.SELFPLAY, {"game_name": "osint", "game_level": "easy"}, "gives the adversary no budget"),
        (Kind.SELFPLAY, {"league_active": 2}, "leaves no room"),
    ],
)
def test_a_role_that_does_not_fit_is_refused(tmp_path, kind, changes, cause):
    with pytest.raises(InputError, match=cause):
        create_run(tmp_path, smoke_config(**changes), kind)


def test_an_orchestrator_is_taught_trained_and_played_with_frozen_members(rt, tmp_path, monkeypatch):
    monkeypatch.setattr("rt_llm.rollout.demonstrations.RANDOM_EPISODES", 32)
    monkeypatch.chdir(tmp_path)
    short = ("llm-swarm", *flags(BRIEF | {"data_episodes": 32, "sft_epochs": 1}))
    result(rt, "llm", "sft", *short, "--out=sft")
    assert "give --role orchestrator" in rt("llm", "grpo", *short, "--start=sft", "--role=solver")[2]
    result(rt, "llm", "grpo", *short, "--start=sft", "--out=grpo")
    first, second = points(Run.open("grpo"))
    assert min(first["swarm/parallelism"], first["swarm/finishing"], second["investigator/kl"]) > 0
    assert first["swarm/latency"] == pytest.approx(-0.3 * first["play/critical_steps"] / 21)

    scored, shown = (result(rt, command, "grpo", "--episodes=4") for command in ("eval", "play"))
    assert shown["score"] == pytest.approx(scored["score"]["mean"])
    assert {each["seat"] for each in shown["turns"] if each["call"]["name"] == "spawn"} == {5}
    assert result(rt, "eval", "grpo", "--episodes=4", "--set=llm.members=blind")["score"]["mean"] == 0
