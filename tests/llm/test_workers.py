"""Ray Train. It runs where only loopback exists, in case its process group should listen beyond it."""

import subprocess

import torch
from safetensors.torch import load_file

from benchmarks.loopback import family, kill
from rt_league.runs.run import Run
from tests.language import BRIEF, points, train
from tests.processes import RT, UNTRACKED, on_loopback_alone


def test_two_workers_learn_what_one_process_does_though_one_dies(sft, tmp_path):
    changes = BRIEF | {"grpo_minibatches": 1, "grpo_groups": 4, "grpo_start": str(sft.folder)}
    flags = [f"--set={key.replace('_', '.', 1)}={value}" for key, value in changes.items()]
    command = [*RT, "llm", "grpo", "llm-smoke", "--out", tmp_path / "two", *flags, "--set=llm.workers=2", UNTRACKED]
    with subprocess.Popen([*on_loopback_alone("nsenter", "ss"), *command], stderr=subprocess.PIPE, text=True) as driver:
        assert any(line.startswith("Training: 1/2") for line in driver.stderr)
        workers = [each for each in family(driver) if each.name().startswith("ray::RayTrainWo")]
        sockets = subprocess.check_output(
            ["nsenter", f"--target={driver.pid}", "--user", "--net", "--preserve-credentials", "ss", "-Hltn"], text=True
        )
        kill(workers[-1:])
        log = driver.communicate(timeout=900)[1]
    assert driver.returncode == 0, log
    assert {"127.0.0.1" in line.split()[3] for line in sockets.splitlines()} == {True}, sockets
    assert log.count("Round 1 begins again") == 1
    one, two = train(tmp_path / "one", **changes), Run.open(tmp_path / "two")

    def weights(run, name):
        return torch.cat(
            [x.flatten() for _, x in sorted(load_file(run.adapter(name) / "adapter_model.safetensors").items())]
        )

    assert (weights(two, "i1") - weights(one, "i1")).norm() < 0.01 * (weights(one, "i1") - weights(one, "i0")).norm()
    for name in ("reward", "gradient_norm"):
        torch.testing.assert_close(
            *([x[f"investigator/{name}"] for x in points(run)] for run in (one, two)), rtol=1e-3, atol=0
        )
