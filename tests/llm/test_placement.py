"""Which GPUs vLLM gets, on machines whose count of GPUs is pretended."""

import pytest
import torch

from rt_core import InputError
from rt_league.config.llm import LlmConfig
from rt_llm.placement import local_gpus


@pytest.fixture
def machine(monkeypatch):
    def with_gpus(names):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", ",".join(names))
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(names))

    return with_gpus


@pytest.mark.parametrize(
    ("names", "keys", "places"),
    [
        ("0", {"replicas": "auto"}, ["0"]),
        ("01", {}, ["1"]),
        ("4567", {"replicas": "auto"}, ["7", "6", "5"]),
        ("0123", {"replicas": "auto", "workers": 2}, ["3", "2"]),
        ("01234", {"replicas": "auto", "gpus": 2}, ["34", "12"]),
        ("01", {"replicas": 2, "gpus": 0.5}, ["1", "1"]),
    ],
)
def test_servers_leave_the_first_gpus_to_the_trainer(machine, names, keys, places):
    machine(names)
    with local_gpus(LlmConfig(**keys)) as given:
        assert given == list(map(list, places))


@pytest.mark.parametrize(("names", "second"), [("0", "0"), ("012", "1")])
def test_a_second_model_takes_a_free_gpu_or_else_shares_one(machine, names, second):
    machine(names)
    with local_gpus(LlmConfig()), local_gpus(LlmConfig()) as given:
        assert given == [[second]]


def test_more_gpus_than_there_are_is_refused(machine):
    machine("01")
    with pytest.raises(InputError, match="ask for 3 GPUs, and torch finds 2"), local_gpus(LlmConfig(replicas=3)):
        pass
