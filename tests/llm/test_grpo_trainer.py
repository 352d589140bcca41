"""The trainer, against plain passes of small random models and against TRL's loss."""

import numpy as np
import pytest
import torch
from datasets import Dataset
from peft import set_peft_model_state_dict
from safetensors.torch import load, save
from trl import GRPOConfig, GRPOTrainer

from rt_league.config.llm import GrpoConfig
from rt_league.config.root import Config
from rt_llm.model.base_model import Base, attach
from rt_llm.model.lora import Adapter
from rt_llm.trainer import logprobs, prefix_tree
from rt_llm.trainer.base import TrainerStart
from rt_llm.trainer.grpo import GrpoTrainer, Sample
from rt_llm.trainer.loss import Tokens, grpo_loss
from rt_llm.trainer.prefix_tree import pack
from rt_llm.trajectory import TokenMask, Trajectory
from tests.language import untrained_model

TEMPERATURE = 0.7


def test_sequences_are_packed_whole_with_each_shared_token_once():
    sequences = [[1, 2, 3, 4], [5], [1, 2, 6], [1, 2], [1, 2, 3, 4]]
    (tree,) = pack(sequences, 6)
    assert tree.ids == [1, 2, 3, 4, 6, 5]
    assert tree.positions == [0, 1, 2, 3, 2, 0]
    assert [each.ids for each in pack(sequences, 4)] == [[1, 2, 3, 4], [1, 2, 6, 5]]
    assert [each.ids for each in pack(sequences, 0)] == sorted(sequences)
    for most in range(7):
        read = {n: [each.ids[i] for i in path] for each in pack(sequences, most) for n, path in each.paths.items()}
        assert read == dict(enumerate(sequences))


def start_of(folder, **changes):
    """The adapter has moved away from its reference."""
    keys = {"llm.model": str(folder), "llm.recompute": False, "grpo.temperature": TEMPERATURE, "lora.rank": 2}
    config = Config().changed(keys | changes)
    reference, generator = Base(config.llm).fresh_adapter(config.lora, 0), torch.Generator().manual_seed(0)
    weights = {name: 0.03 * torch.randn(x, generator=generator) for name, x in sorted(reference.shapes().items())}
    return TrainerStart(config, reference, Adapter(reference.config, save(weights)), {})


def branching(masked):
    """Six samples of three turns, which part in their first turn or their second."""
    rng, samples = np.random.default_rng(0), []
    for number in range(6):
        trajectory = Trajectory()
        for turn, token in enumerate((10 + number % 2, 20 + number % 3, 30 + number)):
            trajectory.add_read(range(40 + turn, 47 + turn))
            if masked and turn < masked:
                allowed = np.isin(np.arange(256), [token, 10, 11, 50 + number])
                trajectory.add_chosen(token, -5.0, TokenMask.of(np.packbits(allowed, bitorder="little").tobytes()))
            else:
                trajectory.add_sampled([token], [-5.0])
            trajectory.add_forced([9])
        samples.append(Sample(trajectory, rng.normal(size=3).tolist()))
    return samples


def plain_logprobs(model, trajectory):
    logits = model(torch.tensor([trajectory.ids]), use_cache=False).logits[0] / TEMPERATURE
    chosen = []
    for place in trajectory.sampled_places():
        row = logits[place - 1]
        if mask := trajectory.masks.get(place):
            row = row.masked_fill(~torch.from_numpy(mask.allowed(len(row))), -torch.inf)
        chosen.append(row.log_softmax(0)[trajectory.ids[place]])
    return torch.stack(chosen)


def plain_gradient(start, samples):
    """Each sample in a pass of its own, through the model's own attention."""
    model = attach(Base(start.config.llm).load(), start.reference, trainable=True)
    references = [plain_logprobs(model, sample.trajectory).detach() for sample in samples]
    set_peft_model_state_dict(model, load(start.adapter.weights))
    for (trajectory, advantages), reference in zip(samples, references, strict=True):
        tokens = Tokens(torch.tensor(advantages), torch.full((3,), -5.0), None, reference)
        (grpo_loss(plain_logprobs(model, trajectory), tokens, start.config.grpo)[0].sum() / 18).backward()
    return torch.cat([weight.grad.flatten() for weight in model.parameters() if weight.requires_grad])


def watched(start, samples):
    """The gradient of one step, and the tokens and logits of each pass."""
    trainer, gradients, passes = GrpoTrainer(start), [], []
    trainer._descend = lambda _: gradients.extend(weight.grad.flatten() for weight in trainer._weights.values()) or {}
    trainer._model.register_forward_hook(
        lambda _, __, given, output: passes.append((given["input_ids"].shape[1], output.logits.shape[1])),
        with_kwargs=True,
    )
    trainer.step(samples, 0)
    return torch.cat(gradients), passes


@pytest.mark.parametrize(
    ("kind", "options", "masked", "changes"),
    [
        ("qwen2", {}, 0, {"grpo.kl": 0.5}),
        ("qwen2", {}, 3, {"llm.recompute": True, "llm.context": 80, "llm.microbatch": 0.5}),
        ("mistral", {"sliding_window": 9}, 2, {}),
        ("lfm2", {"layer_types": ["conv", "full_attention"]}, 2, {}),
    ],
)
def test_the_gradient_is_that_of_separate_plain_passes(tmp_path, monkeypatch, kind, options, masked, changes):
    monkeypatch.setattr(logprobs, "CHUNK", 600)
    untrained_model(tmp_path, kind, **options)
    start, samples = start_of(tmp_path, **changes), branching(masked)
    expected = plain_gradient(start, samples)
    assert (watched(start, samples)[0] - expected).norm() < 1e-4 * expected.norm()


def test_so_it_is_through_the_unfused_attention(tmp_path, monkeypatch):
    monkeypatch.setattr(prefix_tree, "UNFUSED", torch.float32)
    monkeypatch.setattr(prefix_tree, "BLOCK", 5)
    untrained_model(tmp_path, "mistral", sliding_window=9)
    expected = plain_gradient(start := start_of(tmp_path), samples := branching(2))
    assert (watched(start, samples)[0] - expected).norm() < 1e-4 * expected.norm()


def test_no_pass_token_or_logit_is_spent_without_a_loss(tmp_path):
    untrained_model(tmp_path, "qwen2")
    samples, everything = branching(0), (7 + 2 * 9 + 6 * 9, 1 + 2 + 6)
    assert watched(start_of(tmp_path), samples)[1] == [everything]
    assert watched(start_of(tmp_path, **{"grpo.kl": 0.1}), samples)[1] == [everything] * 2
    first_turns = [sample._replace(advantages=[1, 0, 0]) for sample in samples]
    assert watched(start_of(tmp_path), first_turns)[1] == [(7, 1)]


def test_the_rate_warms_up_over_steps_that_were_taken(tmp_path):
    untrained_model(tmp_path, "qwen2")
    trainer = GrpoTrainer(start := start_of(tmp_path, **{"grpo.warmup": 2, "grpo.learning_rate": 0.01}))
    trainer.step([sample._replace(advantages=[0, 0, 0]) for sample in branching(0)], 0)
    assert trainer.adapter().weights == start.adapter.weights
    assert [trainer.step(branching(0), 0)["learning_rate"] for _ in range(3)] == [0.005, 0.01, 0.01]


def test_the_loss_and_its_gradient_are_trls(tmp_path):
    untrained_model(tmp_path, "qwen2")
    config = GrpoConfig(kl=0.1)
    ours = {"epsilon": config.clip, "beta": config.kl, "loss_type": "dapo", "use_cpu": True, "bf16": False}
    ours |= {"vllm_importance_sampling_mode": "token_truncate", "vllm_importance_sampling_clip_max": config.correction}
    arguments = GRPOConfig(tmp_path, report_to="none", **ours)
    trl = GRPOTrainer(str(tmp_path), lambda **_: [], arguments, Dataset.from_dict({"prompt": [""]}))
    trl.use_vllm, trl.current_gradient_accumulation_steps = True, 1  # it corrects for vLLM's sampler alone
    now, old, sampler, reference, advantages = torch.randn(5, 1, 200, generator=torch.Generator().manual_seed(0)) / 2
    trl._get_per_token_logps_and_entropies = lambda *_, **__: (now.requires_grad_(), torch.zeros(1, 200), None)
    ones = torch.ones(1, 200, dtype=torch.long)
    batch = dict.fromkeys(("prompt_ids", "prompt_mask", "completion_ids", "completion_mask"), ones)
    batch |= {"advantages": advantages, "num_items_in_batch": torch.tensor(200), "ref_per_token_logps": reference}
    theirs = trl.compute_loss(trl.model, batch | {"old_per_token_logps": old, "sampling_per_token_logps": sampler})

    losses, figures = grpo_loss(now, Tokens(advantages, sampler, old, reference), config)
    assert 0 < figures["clip_fraction"].mean() < 1
    assert (old - sampler).exp().max() > config.correction
    torch.testing.assert_close(losses.mean(), theirs)
    torch.testing.assert_close(torch.autograd.grad(losses.mean(), now), torch.autograd.grad(theirs, now))
