"""Every GPU path that needs no Ray, vLLM or download: its speed, peak memory and distance from the CPU's result.

These are the league's learner and inference, and SFT and GRPO through the `transformers` engine, on `tiny` and on
random weights in the shape of Qwen2.5-0.5B. It exits with 1 if a path fails or a distance passes its limit.
"""

import gc
import json
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import torch
import typer
from peft import PeftModel
from tokenizers import pre_tokenizers
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

import rt_league
import rt_llm
from rt_core import Purpose, Side, load_player, play, world_seeds
from rt_league import Run, load_config
from rt_league.models.device import playing_device
from rt_llm.rollout.player import LanguagePlayer

Keys = dict[str, Any]
Figures = dict[str, Any]

HALF_BILLION = {"hidden_size": 896, "intermediate_size": 4864, "num_hidden_layers": 24, "vocab_size": 151_936}
HALF_BILLION |= {"num_attention_heads": 14, "num_key_value_heads": 2}
MINIATURE = {"hidden_size": 28, "intermediate_size": 32, "num_hidden_layers": 2, "vocab_size": 1024}

PRECISIONS: dict[str, Keys] = {name: {"llm.precision": name} for name in ("float32", "bfloat16", "float16")}
PRECISIONS["four_bit"] = {"llm.precision": "bfloat16", "llm.four_bit": True}
LIMITS = {"float32": 0.002, "bfloat16": 0.1, "float16": 0.1, "four_bit": 0.5}
"""On a loss, or on the mean error of a log-probability. They leave room for rounding."""
CHANGED_EPISODES = 0.02
"""The share in which rounding may tip a network's choice."""


class Sizes(NamedTuple):
    league: Keys
    episodes: int
    language: Keys
    precisions: tuple[str, ...]
    shape: Keys


FULL = Sizes(
    {"league.updates": 12},
    4096,
    {"data.episodes": 64, "sft.epochs": 2, "league.updates": 3, "grpo.groups": 4},
    tuple(PRECISIONS),
    HALF_BILLION,
)
SMALL = Sizes(
    {"game.name": "path", "league.updates": 2, "rollout.episodes": 16},
    32,
    {"data.episodes": 8, "sft.epochs": 1, "sft.batch": 4, "league.updates": 2, "grpo.groups": 1, "grpo.group": 4},
    ("float32",),
    HALF_BILLION | MINIATURE,
)
ONE_ROUND: Keys = {"league.rounds": 1, "league.table_episodes": 4, "league.table_extra": 0, "league.retrials": 0}
LANGUAGE: Keys = {"llm.microbatch": 4, "llm.recompute": True, "grpo.refills": 0, "grpo.validation_episodes": 0}


class Trained(NamedTuple):
    run: Run
    updates: list[dict[str, float]]
    seconds: float
    """For an update, the first left out: it loads the model and the kernels."""

    def series(self, name: str) -> Any:
        return np.array([update[name] for update in self.updates])


def trained(train: Callable[..., Run], preset: str, keys: Keys, folder: Path) -> Trained:
    updates, times = [], []

    def note(done: int, metrics: dict[str, float]) -> None:
        updates.append(metrics)
        times.append(perf_counter())

    run = train(load_config(preset, ONE_ROUND | keys), folder, on_update=note)
    return Trained(run, updates, (times[-1] - times[0]) / (len(times) - 1))


def check(distance: float, limit: float) -> Figures:
    return {"distance": float(distance), "limit": limit, "passed": bool(distance <= limit)}


class Benchmark:
    def __init__(self, device: str, sizes: Sizes, scratch: Path) -> None:
        self._device, self._sizes, self._scratch = device, sizes, scratch
        self._references: dict[str, Trained] = {}

    def paths(self) -> Iterator[tuple[str, Callable[[], Figures]]]:
        for precision in ("float32", "bfloat16"):
            yield f"league_learner/{precision}", partial(self.league_learner, precision)
        yield "league_inference", self.league_inference
        for precision in self._sizes.precisions:
            yield f"tiny/{precision}", partial(self.tiny_model, precision)
        yield "half_billion", self.large_model

    def league_learner(self, precision: str) -> Figures:
        """Both runs play their first update with the same weights, so its losses differ by the learner alone."""
        reference = self._cpu_league()
        ours = self._league({"learner.device": self._device, "learner.precision": precision}, precision)
        losses = [name for name in reference.updates[0] if name.endswith(("_loss", "/entropy"))]
        distance = max(abs(ours.updates[0][name] - reference.updates[0][name]) for name in losses)
        steps = ours.run.standings().steps
        return {
            "steps": steps,
            "steps_per_second": steps / len(ours.updates) / ours.seconds,
            "cpu_steps_per_second": reference.run.standings().steps / len(reference.updates) / reference.seconds,
            "checks": {"first_losses": check(distance, max(LIMITS[precision], 0.01))},
        }

    def league_inference(self) -> Figures:
        run = self._cpu_league().run
        champion, adversary = rt_league.load_champion(run), load_player("random", run.game, Side.ADVERSARY)
        seeds = world_seeds(Purpose.TABLE, self._sizes.episodes, 0)

        def played(device: str) -> tuple[Any, float]:
            before = playing_device.set(device)  # as an actor with `rollout.gpus` does
            try:
                play(run.game, champion, adversary, seeds[:8])
                began, outcome = perf_counter(), play(run.game, champion, adversary, seeds)
                return outcome, outcome.steps / (perf_counter() - began)
            finally:
                playing_device.reset(before)

        reference, cpu_rate = played("cpu")
        ours, rate = played(self._device)
        changed = np.mean(np.abs(ours.score - reference.score) > 1e-3)
        return {
            "steps": int(ours.steps),
            "steps_per_second": rate,
            "cpu_steps_per_second": cpu_rate,
            "checks": {"changed_episodes": check(changed, CHANGED_EPISODES)},
        }

    def tiny_model(self, precision: str) -> Figures:
        reference, limit = self._cpu_sft(), LIMITS[precision]
        keys = PRECISIONS[precision] | {"llm.model": str(reference.run.folder / "base")}
        sft, grpo, figures = self._sft_and_grpo(keys, f"tiny-{precision}", limit)
        losses = sft.series("investigator/loss") - reference.series("investigator/loss")
        figures["checks"]["sft_losses"] = check(np.abs(losses).mean(), limit)
        if precision == "float32":  # in any other, the samples differ
            on_cpu = keys | {"grpo.start": str(sft.run.folder), "llm.device": "cpu"}
            expected = self._language(rt_llm.train_grpo, on_cpu, "cpu-grpo")
            ours, theirs = (run.series("investigator/gradient_norm")[0] for run in (grpo, expected))
            figures["checks"]["grpo_gradient"] = check(abs(ours / theirs - 1), 0.05)
        return figures

    def large_model(self) -> Figures:
        """Its play is noise, so its GRPO has little but the KL term to learn from."""
        make_model(folder := self._scratch / "model", self._cpu_sft().run, self._sizes.shape)
        keys = {"llm.model": str(folder), "llm.reply": 48 if self._sizes is FULL else 32, "llm.context": 2048}
        return self._sft_and_grpo(keys, "large", LIMITS["float32" if self._device == "cpu" else "bfloat16"])[2]

    def _sft_and_grpo(self, keys: Keys, name: str, limit: float) -> tuple[Trained, Trained, Figures]:
        keys = keys | {"llm.device": self._device}
        sft = self._language(rt_llm.train_sft, keys, f"{name}-sft")
        grpo = self._language(rt_llm.train_grpo, keys | {"grpo.start": str(sft.run.folder)}, f"{name}-grpo")
        episodes = grpo.run.config.grpo.groups * grpo.run.config.grpo.group
        figures = {
            "sft_steps": len(sft.updates),
            "sft_tokens_per_second": demonstration_tokens(sft.run) * sft.run.config.sft.batch / sft.seconds,
            "grpo_steps": len(grpo.updates),
            "grpo_tokens_per_second": grpo.series("play/tokens")[1:].mean() * episodes / grpo.seconds,
            "sampled_tokens_per_second": grpo.series("throughput/tokens_per_second")[1:].mean(),
            "checks": {
                "trainer_against_engine": check(grpo.series("investigator/sampler_gap").max(), limit),
                "engine_against_cpu": check(engine_error(grpo.run, self._device), limit),
            },
        }
        return sft, grpo, figures

    def _cpu_league(self) -> Trained:
        if "league" not in self._references:
            self._references["league"] = self._league({"learner.device": "cpu"}, "cpu")
        return self._references["league"]

    def _cpu_sft(self) -> Trained:
        if "sft" not in self._references:
            self._references["sft"] = self._language(rt_llm.train_sft, {"llm.device": "cpu"}, "cpu-sft")
        return self._references["sft"]

    def _league(self, keys: Keys, name: str) -> Trained:
        keys = self._sizes.league | keys | {"rollout.actors": 0, "learner.sharded": False}  # as a GPU learns
        return trained(rt_league.train, "quick", keys, self._scratch / f"league-{name}")

    def _language(self, train: Callable[..., Run], keys: Keys, name: str) -> Trained:
        return trained(train, "llm-smoke", LANGUAGE | self._sizes.language | keys, self._scratch / name)


def demonstrations(run: Run) -> list[Any]:
    return [json.loads(line) for line in (run.folder / "data.jsonl").read_text().splitlines()]


def demonstration_tokens(run: Run) -> float:
    """In one of them, on average."""
    render = partial(AutoTokenizer.from_pretrained(run.config.llm.model).apply_chat_template, return_dict=False)
    return fmean(len(render(line["messages"], tools=line.get("tools"))) for line in demonstrations(run))


def make_model(folder: Path, tiny: Run, shape: Keys) -> None:
    """Its tokenizer splits at words. That of `tiny` joins whole phrases, which would make episodes too short."""
    tokenizer: Any = AutoTokenizer.from_pretrained(tiny.folder / "base")
    tokenizer.backend_tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    texts = [message["content"] for line in demonstrations(tiny) for message in line["messages"]]
    tokenizer = tokenizer.train_new_from_iterator(texts, 1024, show_progress=False)
    tokens = {"pad_token_id": tokenizer.pad_token_id, "eos_token_id": tokenizer.eos_token_id}
    config = AutoConfig.for_model("llama", tie_word_embeddings=True, bos_token_id=None, **tokens, **shape)
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def engine_error(run: Run, device: str) -> float:
    """The mean error of the engine's log-probabilities, against a plain pass of PEFT in float32 on the CPU."""
    player = load_player(str(run.folder), run.game, options={"llm.device": device, "llm.temperature": 1})
    assert isinstance(player, LanguagePlayer)
    adversary = load_player("random", run.game, Side.ADVERSARY)
    with closing(player):
        episodes = player.play(run.game, adversary, world_seeds(Purpose.TABLE, 2, 0), lambda ended: None)
    base = AutoModelForCausalLM.from_pretrained(run.config.llm.model, dtype=torch.float32)
    model = PeftModel.from_pretrained(base, str(run.adapter("i1")), torch_device="cpu")
    errors = []
    for trajectory in (episode.conversation.trajectory for episode in episodes):
        ids, places = torch.tensor(trajectory.ids), torch.tensor(trajectory.loss_mask).nonzero()[:, 0]
        with torch.no_grad():
            logprobs = model(ids[None], logits_to_keep=places - 1).logits[0].log_softmax(1)
        errors.append(logprobs.gather(1, ids[places, None])[:, 0] - torch.tensor(trajectory.logprobs)[places])
    return float(torch.cat(errors).abs().mean())


def measured(path: Callable[[], Figures], device: str) -> Figures:
    """A path that fails is reported, and the others still run."""
    if device == "cuda":
        gc.collect()
        torch.cuda.reset_peak_memory_stats()
    began = perf_counter()
    try:
        figures = path()
    except Exception as error:
        traceback.print_exc()
        return {"error": f"{type(error).__name__}: {error}", "passed": False}
    return figures | {
        "seconds": perf_counter() - began,
        "peak_gpu_mib": torch.cuda.max_memory_allocated() / 2**20 if device == "cuda" else None,
        "passed": all(each["passed"] for each in figures["checks"].values()),
    }


def main(device: Literal["cuda", "cpu"] = "cuda", small: Annotated[bool, typer.Option("--small")] = False) -> None:
    """`--small` shrinks every size, the large model's too."""
    if device == "cuda" and not torch.cuda.is_available():
        raise typer.BadParameter("torch finds no GPU; `--device cpu --small` tries the script without one")
    began, paths = perf_counter(), {}
    with TemporaryDirectory() as scratch:
        for name, path in Benchmark(device, SMALL if small else FULL, Path(scratch)).paths():
            paths[name] = measured(path, device)
            print(name, json.dumps(paths[name]), file=sys.stderr)
    hardware = torch.cuda.get_device_name() if device == "cuda" else "cpu"
    passed = all(figures["passed"] for figures in paths.values())
    seconds = perf_counter() - began
    print(json.dumps({"device": hardware, "small": small, "seconds": seconds, "passed": passed, "paths": paths}))
    if not passed:
        raise typer.Exit(1)


if __name__ == "__main__":
    typer.run(main)
