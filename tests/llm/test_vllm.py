"""The `vllm` engine, on the real server."""

import os
import shutil
import signal
import uuid
from contextlib import closing

import psutil
import pytest
import ray
import torch
from huggingface_hub import snapshot_download
from peft import AutoPeftModelForCausalLM, LoraConfig, get_peft_model
from safetensors.torch import load, save
from transformers import AutoModelForCausalLM

from rt_core import InputError, Side, load_player, make_game
from rt_league.config.run_kind import Kind
from rt_league.runs.run import Run
from rt_league.runtime.ray_session import ray_session
from rt_llm.engines import EngineError, open_engine
from rt_llm.engines.vllm import VllmEngine
from rt_llm.engines.vllm_replicas import server_arguments
from rt_llm.engines.vllm_server import Server
from rt_llm.launch import play_rounds
from rt_llm.model.base_files import BaseFiles
from rt_llm.model.base_model import Base
from rt_llm.model.lora import Adapter
from rt_llm.rollout import on_actors
from rt_llm.rollout.episodes import play_episodes
from rt_llm.rollout.player import LanguagePlayer
from rt_llm.run_setup import create_run
from rt_llm.trainer.base import TrainerStart
from rt_llm.trainer.grpo import GrpoTrainer, Sample
from tests.language import BRIEF, episodes_of, flags, gap, points, result, smoke_config
from tests.playing import seeds
from tests.processes import bearing, listening, wait_until

pytestmark = pytest.mark.skipif(not shutil.which("vllm"), reason="there is no vllm command on the path")
MARK = uuid.uuid4().hex
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module", autouse=True)
def marked():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RT_TEST_MARK", MARK)
        yield


def servers():
    """Each process that was started as a server or by one."""
    return [each for each in bearing(MARK) if "VLLM_ALLOW_RUNTIME_LORA_UPDATING" in environment(each)]


def environment(process):
    try:
        return process.environ()
    except psutil.Error:
        return {}


def base_at(tiny, **changes):
    return Base(smoke_config(llm_model=tiny, llm_engine="vllm", llm_temperature=1, **changes).llm)


def test_each_replica_on_a_cluster_serves_each_swapped_adapter_as_peft_computes_it(sft, tiny, monkeypatch):
    home = os.environ["HOME"]

    class ServerAtHome(Server):
        """A cluster's workers have their user's home, and those of the local Ray that stands in for it do not."""

        def start(self, anew):
            os.environ["HOME"] = home
            super().start(anew)

    monkeypatch.setattr("rt_llm.engines.vllm_replicas.Server", ServerAtHome)
    monkeypatch.setattr("rt_llm.engines.vllm_replicas.on_cluster", lambda: True)
    base = base_at(tiny, llm_replicas=2)
    with ray_session(None, 2), closing(open_engine(base, 16)) as engine:
        started = {each.pid for each in servers()}
        assert listening(servers()) == {"127.0.0.1"}
        with pytest.raises(InputError, match="already holds 2 CPUs"):  # a second model would wait for ever
            open_engine(base_at(tiny), 16)
        for name in ("i1", "i2", "i3", "i1"):
            player = LanguagePlayer(sft.game, engine, base.settings, Adapter.read(sft.adapter(name)))
            played = [each.conversation for each in episodes_of(player, sft.game, 8)]
            model = AutoPeftModelForCausalLM.from_pretrained(sft.adapter(name))
            assert max(gap(model, each.trajectory, 1) for each in played) < 1e-3
            with model.disable_adapter():
                assert max(gap(model, each.trajectory, 1) for each in played) > 0.1
            assert {engine._sampler._homes[each] for each in played} == {0, 1}
        assert {each.pid for each in servers()} == started
        assert len(engine.replicas[0].call("models")) == 3  # the base, and the last two adapters
    wait_until(lambda: not servers(), 30)


def test_grpo_outlives_a_kill_in_mid_step_and_scores_no_episode_for_it(sft, tmp_path, monkeypatch, caplog):
    changes = BRIEF | {"league_updates": 3, "llm_concurrency": 1, "grpo_temperature": 0.8}
    run = create_run(tmp_path, smoke_config(grpo_start=str(sft.folder), llm_engine="vllm", **changes), Kind.GRPO)
    ask, asked, updates, killed = VllmEngine.ask, {}, [], []

    def watched(engine, conversation):
        if len(updates) == 1:
            asked.setdefault(conversation)
            if len(asked) == 6 and not killed:
                killed.extend(servers())
                os.kill(os.getpgid(killed[0].pid), signal.SIGKILL)  # the leader alone, which orphans its engine
        ask(engine, conversation)

    monkeypatch.setattr(VllmEngine, "ask", watched)
    play_rounds(run, lambda done, metrics: updates.append(done))

    first, second = list(asked)[:6], list(asked)[6:]
    assert (updates, len(second)) == ([1, 2, 3], 16)
    assert [each.trajectory.ids for each in first[:5]] == [each.trajectory.ids for each in second[:5]]
    assert points(run)[1]["play/calls"] == sum(each.dialogue.turns for each in second) / 16
    assert max(point["investigator/widest_sampler_gap"] for point in points(run)) < 1e-3
    assert points(run)[2]["investigator/kl"] > 1e-4
    assert "being restarted" in caplog.text
    wait_until(lambda: not servers(), 30)


def test_actors_play_the_drivers_episodes_though_one_and_the_server_are_killed(sft, tmp_path, monkeypatch, caplog):
    changes = BRIEF | {"league_updates": 3, "grpo_lag": 1, "llm_constrained": True}
    config = smoke_config(grpo_start=str(sft.folder), llm_engine="vllm", llm_actors=2, **changes)
    run, serve, shares, in_driver = create_run(tmp_path, config, Kind.GRPO), on_actors._play_shares, [], []

    def watched(executor, policy, engine, setups):
        shares.append(len(setups))
        if len(shares) == 2:
            engine.serve(policy.adapter)
            ray.kill(executor._up[0].actor)
            os.kill(os.getpgid(servers()[0].pid), signal.SIGKILL)
        episodes = serve(executor, policy, engine, setups)
        in_driver.append((episodes, play_episodes(policy, [setup for share in setups for setup in share])))
        return episodes

    monkeypatch.setattr(on_actors, "_play_shares", watched)
    play_rounds(run)

    assert shares == [2] * 4
    assert "being restarted" in caplog.text
    for ours, theirs in in_driver:
        assert [each.conversation.trajectory.ids for each in ours] == [
            each.conversation.trajectory.ids for each in theirs
        ]
    assert points(run)[0]["investigator/widest_sampler_gap"] < 1e-3
    wait_until(lambda: not servers(), 30)


@pytest.fixture(scope="module")
def server(both):
    started = Server(BaseFiles.of(base := str(both.folder / "base")), server_arguments(base_at(base), 16), "a key", 600)
    started.start()
    yield started
    started.close()


def through(server, monkeypatch):
    monkeypatch.setenv("VLLM_API_KEY", "a key")
    return {"llm.engine": "vllm", "llm.url": server.wait(), "llm.retries": 0}


@pytest.mark.parametrize("name", ["path", "recall"])
def test_the_server_samples_within_the_masks_that_the_trainer_applies(both, server, monkeypatch, name):
    url, game = through(server, monkeypatch)["llm.url"], make_game(name, "easy")
    base = base_at(str(both.folder / "base"), llm_url=url, llm_constrained=True, llm_reply=128, llm_turns=3)
    adapter = Adapter.read(both.adapter("i1"))
    with closing(open_engine(base, 16)) as engine:
        played = [
            each.conversation for each in episodes_of(LanguagePlayer(game, engine, base.settings, adapter), game, 3)
        ]
    assert [each.dialogue.invalid for each in played] == [0, 0, 0]
    trainer = GrpoTrainer(TrainerStart(smoke_config(llm_model=base.name), adapter, adapter, {}))
    samples = [Sample(each.trajectory, [1.0] * len(each.trajectory.masks)) for each in played]
    assert trainer.step(samples, 0)["widest_sampler_gap"] < 1e-3


@pytest.mark.parametrize("strength", [1, 1e-6])
def test_an_adapter_with_misnamed_keys_is_caught_however_faint(both, server, monkeypatch, strength):
    base = base_at(str(both.folder / "base"), llm_url=through(server, monkeypatch)["llm.url"])
    trained = Adapter.read(both.adapter("i1"))
    weights = {key: weight * strength for key, weight in load(trained.weights).items()}
    misnamed = {key.replace("model.layers", "language_model.layers"): weight for key, weight in weights.items()}

    def play(weights):
        player = LanguagePlayer(both.game, engine, base.settings, Adapter(trained.config, save(weights)))
        return episodes_of(player, both.game, 1)

    with closing(open_engine(base, 16)) as engine:
        play(weights)
        with pytest.raises(InputError, match="in place of its adapter"):
            play(misnamed)
    assert len(server.call("models")) == 1


def test_the_ranks_and_scales_of_single_modules_are_kept(both, server, tmp_path, monkeypatch):
    patterns = {"rank_pattern": {"q_proj": 2, "down_proj": 8}, "alpha_pattern": {"1.self_attn.v_proj": 20}}
    config = LoraConfig(
        r=4, lora_alpha=2, target_modules="all-linear", use_rslora=True, init_lora_weights=False, **patterns
    )
    torch.manual_seed(0)
    model = get_peft_model(AutoModelForCausalLM.from_pretrained(both.folder / "base"), config)
    model.save_pretrained(tmp_path)
    options = through(server, monkeypatch) | {"llm.turns": 2, "llm.temperature": 1}
    played = episodes_of(load_player(f"llm:{tmp_path}", both.game, options=options), both.game, 2)
    assert max(gap(model, each.conversation.trajectory, 1) for each in played) < 1e-3


def test_smollm2_plays_another_model_alike_through_both_engines(both, server, monkeypatch):
    try:
        snapshot_download(SMOLLM, allow_patterns=["*.json", "*.txt", "model.safetensors"], ignore_patterns="*/*")
    except OSError:
        pytest.skip(f"{SMOLLM} cannot be downloaded")
    plain, said = AutoModelForCausalLM.from_pretrained(SMOLLM, dtype=torch.float32), []
    asked, ask = [], VllmEngine.ask
    monkeypatch.setattr(VllmEngine, "ask", lambda engine, chat: (asked.append(chat), ask(engine, chat)))
    adversary = load_player(str(both.folder), both.game, Side.ADVERSARY, through(server, monkeypatch))
    for engine in ("transformers", "vllm"):
        options = {"llm.engine": engine, "llm.turns": 2, "llm.reply": 8, "llm.context": 2048, "llm.device": "cpu"}
        with closing(load_player(f"llm:{SMOLLM}", both.game, options=options)) as player:
            (episode,) = player.play(both.game, adversary, seeds(1), lambda ended: None)
        assert gap(plain, episode.conversation.trajectory, 0.3) < 2e-3
        said.append(episode.conversation.trajectory)
    adversary.close()
    prompts = [each.ids[: each.loss_mask.index(True)] for each in said]
    assert prompts[0] == prompts[1]
    assert {chat.settings.model for chat in asked} == {SMOLLM, str(both.folder / "base")}


def test_selfplay_runs_with_both_adapters_on_one_server(rt, both, server, tmp_path, monkeypatch):
    monkeypatch.setenv("VLLM_API_KEY", "a key")
    changes = BRIEF | {"league_rounds": 2, "llm_engine": "vllm", "llm_url": server.wait()}
    changes["llm_model"] = both.folder / "base"  # or the run would make a copy, which the server does not know
    result(rt, "llm", "selfplay", "llm-smoke", "--start", both.folder, "--out", tmp_path, *flags(changes))
    table = result(rt, "league", tmp_path)
    assert [each["id"] for each in table["investigators"][1:] + table["adversaries"][1:]] == ["i0", "i2", "a0", "a1"]
    gaps = [
        x for point in points(Run.open(tmp_path)) for name, x in point.items() if name.endswith("/widest_sampler_gap")
    ]
    assert (len(gaps), max(gaps) < 1e-3) == (4, True)


def test_a_server_at_a_url_is_checked_and_never_mistaken_for_a_bad_player(both, server, tmp_path, monkeypatch):
    tiny = both.folder / "base"
    try:
        options = through(server, monkeypatch)
        player = load_player(str(both.folder), both.game, options=options)
        model = AutoPeftModelForCausalLM.from_pretrained(both.adapter("i1"))
        assert max(gap(model, each.conversation.trajectory, 0.3) for each in episodes_of(player, both.game, 4)) < 1e-3
        for name, more, cause in (
            (shutil.copytree(tiny, tmp_path / "other"), {}, "serves .*, and not"),
            (tiny, {"llm.context": 9000}, "context is 8192"),
        ):
            with pytest.raises(InputError, match=cause):
                episodes_of(load_player(f"llm:{name}", both.game, options=options | more), both.game, 1)
    finally:
        server.close()
    with pytest.raises(EngineError, match="Connection error"):
        episodes_of(player, both.game, 1)
