from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import ray
import torch
from ray._private import ray_constants, services

from rt_league.population.league import League
from rt_league.ppo.learner import PpoLearner
from rt_league.rollout.executor import Executor
from rt_league.runtime import ray_session as sessions
from rt_league.runtime.ray_internals import init_on_loopback
from rt_league.runtime.sockets import socket_folder
from tests.leagues import new_run


def test_rays_private_settings_change_only_while_it_starts_even_if_that_fails(tmp_path, monkeypatch):
    launcher, during = services.ConsolePopen, {}

    def fail(*arguments, **options):
        during.update(cluster=ray_constants.ENABLE_RAY_CLUSTER, launcher=services.ConsolePopen)
        raise OSError

    monkeypatch.setattr(ray_constants, "ENABLE_RAY_CLUSTER", True)
    monkeypatch.setattr(ray, "init", fail)
    with pytest.raises(OSError):  # noqa: PT011
        init_on_loopback(tmp_path)
    assert during["cluster"] is False
    assert "process_group" in during["launcher"].keywords
    assert ray_constants.ENABLE_RAY_CLUSTER is True
    assert services.ConsolePopen is launcher


def test_a_learner_on_this_machines_gpu_starts_no_ray(tmp_path, monkeypatch):
    league, devices = League(new_run(tmp_path, learner_sharded=False), Executor()), []
    monkeypatch.setattr("rt_league.ppo.learner_group._own_gpus", lambda config: 1)
    monkeypatch.setattr(torch.nn.Module, "to", lambda module, device: devices.append(str(device)) or module)
    monkeypatch.setattr("ray.air._internal.torch_utils.get_devices", lambda: pytest.fail("this would start Ray"))
    monkeypatch.setattr(ray, "init", lambda *arguments, **options: pytest.fail("Ray was started"))
    with closing(PpoLearner(league)):
        assert "cuda:0" in devices


def test_ray_starts_in_ray_tmpdir_and_ends_with_its_last_user(monkeypatch):
    running = []
    monkeypatch.setattr(sessions, "_start", lambda cpus, scratch: running.append(scratch))
    monkeypatch.setattr(ray, "is_initialized", lambda: bool(running))
    monkeypatch.setattr(ray, "shutdown", running.clear)
    with socket_folder(90) as short, ExitStack() as second:
        monkeypatch.setenv("RAY_TMPDIR", short)
        with sessions.ray_session(None, 1):
            second.enter_context(sessions.ray_session(None, 1))
        assert [scratch.parent for scratch in running] == [Path(short)]
    assert not running
