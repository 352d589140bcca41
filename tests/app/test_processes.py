"""The command as a real process: killed, and watched."""

import ipaddress
import os
import re
import subprocess
import uuid

import pytest

from rt_league.runs.run import Run
from rt_league.runs.tracking.sidecar import QUIET
from rt_league.runtime.ray_session import LOOPBACK
from tests.processes import RT, UNTRACKED, bearing, on_loopback_alone, wait_until


@pytest.mark.parametrize(("moment", "actors", "actors_after"), [("run.json", 2, 1), ("members/a2.safetensors", 1, 2)])
def test_after_sigkill_resume_gives_the_table_of_an_undisturbed_run(smoke, tmp_path, moment, actors, actors_after):
    mark = uuid.uuid4().hex
    command = [*RT, "train", "smoke", "--out", tmp_path, f"--set=rollout.actors={actors}", UNTRACKED]
    with subprocess.Popen(command, env=os.environ | {"RT_TEST_MARK": mark}) as driver:
        try:
            wait_until((tmp_path / moment).exists)
        finally:
            driver.kill()
    assert Run.open(tmp_path).standings().round < 3

    subprocess.run([*RT, "resume", tmp_path, "--no-exploit", f"--set=rollout.actors={actors_after}"], check=True)
    assert Run.open(tmp_path).standings().payoff == Run.open(smoke[0]).standings().payoff
    wait_until(lambda: not bearing(mark), 30)


def test_local_mode_stays_on_loopback_and_leaves_nothing_behind(tmp_path):
    """None of the settings that keep Ray quiet are given, so it runs where only loopback exists."""
    isolate = on_loopback_alone("strace")
    home, calls = tmp_path / "home", tmp_path / "calls"
    home.mkdir()
    (temporary := tmp_path / "t".ljust(99 - len(str(tmp_path)), "t")).mkdir()  # too long for a socket's path
    given = (*LOOPBACK, *QUIET, "DO_NOT_TRACK", "CI", "PYTEST_CURRENT_TEST", "RAY_AUTH_TOKEN", "XDG_CACHE_HOME")
    env = {name: value for name, value in os.environ.items() if name not in given}
    watch = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,bind,sendto,sendmsg,sendmmsg", "-s", "0"]
    train = [*RT, "train", "smoke", "--out", tmp_path / "run"]
    inside = [*watch, "-o", calls, *train]
    # strace ends only when every process that it follows has, so one left behind is a time-out.
    subprocess.run(
        [*isolate, *inside], env=env | {"HOME": str(home), "TMPDIR": str(temporary)}, check=True, timeout=600
    )

    pattern = r'(\w+)\(.*?_port=htons\((\d+)\).*?(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"'
    seen = {
        (call, int(port), ipaddress.ip_address(host)) for call, port, host in re.findall(pattern, calls.read_text())
    }
    assert {call for call, _, _ in seen} >= {"bind", "connect"}
    assert [each for each in seen if not (getattr(each[2], "ipv4_mapped", None) or each[2]).is_loopback] == []
    assert list(home.iterdir()) == []
