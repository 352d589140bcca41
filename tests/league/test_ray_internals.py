import pytest
import ray
from ray._private import ray_constants, services

from rt_league.runtime.ray_internals import init_on_loopback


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
