"""The `vllm` engine, on the real server."""

import os
import shutil
import signal
import uuid
from contextlib import closing

import psutil
import pytest
from peft import AutoPeftModelForCausalLM

from rt_core import InputError, load_player
from rt_league.config.run_kind import Kind
from rt_league.runs.run import Run
from rt_league.runtime.ray_session import ray_session
from rt_llm.engines import EngineError, open_engine
from rt_llm.engines.vllm import VllmEngine, server_arguments
from rt_llm.engines.vllm_server import Server
from rt_llm.launch import play_rounds
from rt_llm.model.base_files import BaseFiles
from rt_llm.model.base_model import Base
from rt_llm.model.lora import Adapter
from rt_llm.rollout.player import LanguagePlayer
from rt_llm.run_setup import create_run
from tests.language import BRIEF, episodes_of, flags, gap, points, result, smoke_config
from tests.processes import bearing, wait_until

pytestmark = pytest.mark.skipif(not shutil.which("vllm"), reason="there is no vllm command on the path")
MARK = uuid.uuid4().hex


@pytest.fixture(scope="module", autouse=True)
def ray():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RT_TEST_MARK", MARK)
        with ray_session(None, 2):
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


def test_each_replica_serves_each_swapped_adapter_as_peft_computes_it(sft, tiny):
    base = base_at(tiny, llm_replicas=2)
    with closing(open_engine(base, 16)) as engine:
        started = {each.pid for each in servers()}
        for name in ("i1", "i2", "i3", "i1"):
            player = LanguagePlayer(sft.game, engine, base.settings, Adapter.read(sft.adapter(name)))
            played = [each.conversation for each in episodes_of(player, sft.game, 8)]
            model = AutoPeftModelForCausalLM.from_pretrained(sft.adapter(name))
            assert max(gap(model, each.trajectory, 1) for each in played) < 1e-3
            with model.disable_adapter():
                assert max(gap(model, each.trajectory, 1) for each in played) > 0.1
            assert {engine._homes[each] for each in played} == {0, 1}
        assert {each.pid for each in servers()} == started
        assert len(engine._call(engine._clients[0], "/models")["data"]) == 3  # the base, and the last two adapters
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


@pytest.fixture(scope="module")
def server(both):
    started = Server(BaseFiles.of(base := str(both.folder / "base")), server_arguments(base_at(base), 16), "a key", 600)
    yield started
    started.stop()


def test_selfplay_runs_with_both_adapters_on_one_server(rt, both, server, tmp_path, monkeypatch):
    monkeypatch.setenv("VLLM_API_KEY", "a key")
    changes = BRIEF | {"league_rounds": 2, "llm_engine": "vllm", "llm_url": server.serve(False)}
    changes["llm_model"] = both.folder / "base"  # or the run would make a copy, which the server does not know
    result(rt, "llm", "selfplay", "llm-smoke", "--start", both.folder, "--out", tmp_path, *flags(changes))
    table = result(rt, "league", tmp_path)
    assert [each["id"] for each in table["investigators"][1:] + table["adversaries"][1:]] == ["i0", "i2", "a0", "a1"]
    gaps = [
        x for point in points(Run.open(tmp_path)) for name, x in point.items() if name.endswith("/widest_sampler_gap")
    ]
    assert (len(gaps), max(gaps) < 1e-3) == (4, True)


def test_a_server_at_a_url_is_checked_and_never_mistaken_for_a_bad_player(both, server, tmp_path, monkeypatch):
    monkeypatch.setenv("VLLM_API_KEY", "a key")
    tiny = both.folder / "base"
    try:
        options = {"llm.engine": "vllm", "llm.url": server.serve(False), "llm.retries": 0}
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
        server.stop()
    with pytest.raises(EngineError, match="Connection error"):
        episodes_of(player, both.game, 1)
