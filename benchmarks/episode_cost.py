"""The CPU time to play one group of recall episodes and learn from it, here and at an earlier commit.

Each version runs its own `llm-cpu` preset on one thread. So that both play the same episodes without hours of SFT, the
model's tokens are computed and sampled as ever, and then replaced by the expert's. Each episode begins with another
inquiry, so a group shares no more than its opening.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Annotated, Any

import numpy as np
import typer

from rt_core import Player, Purpose, Side, Turn, Verdict, load_player, world_seeds
from rt_league.config.root import load_config, parse_overrides

ROOT = Path(__file__).absolute().parents[1]


class Detour(Player):
    """The expert, after a first inquiry that depends on the episode's row."""

    def __init__(self, expert: Player) -> None:
        self._expert = expert

    def act(self, turn: Turn[Any]) -> Any:
        actions = self._expert.act(turn)
        for i in np.flatnonzero(turn.moves == 0):
            actions[i, :2] = np.argwhere(turn.observation.legal[i])[1 + turn.movers.rows[i]]
        return actions

    def decide(self, turn: Turn[Any]) -> Verdict:
        return self._expert.decide(turn)


def steer(hf: Any, scripts: list[list[int]]) -> None:
    """Have the engine's conversations follow the scripts, in the order in which they begin."""
    ask, sample, script_of = hf.LocalEngine.ask, hf._sample, dict[Any, list[int]]()

    def asking(engine: Any, chat: Any) -> None:
        if chat not in script_of:
            script_of[chat] = scripts[len(script_of)]
        ask(engine, chat)

    def sampling(logits: Any, requests: Any) -> list[tuple[int, float]]:
        sampled = zip(requests, sample(logits, requests), strict=True)
        return [(script_of[each.chat][len(each.chat.trajectory.ids)], logprob) for each, (_, logprob) in sampled]

    hf.LocalEngine.ask, hf._sample = asking, sampling


def measure(group: int, seed: int, overrides: list[str]) -> dict[str, float]:
    """In whichever version is on the path. The two differ in how a protocol and a trainer's samples are given."""
    from rt_llm.engines import SamplingPolicy, hf
    from rt_llm.model.base_model import Base
    from rt_llm.rollout.demonstrations import demonstrate
    from rt_llm.rollout.episodes import Setup, play_episodes
    from rt_llm.trainer import grpo

    trainers: Any = grpo
    config = load_config("llm-cpu", {"grpo.groups": 1, "grpo.group": group} | parse_overrides(overrides))
    game, base, is_earlier = config.game.build(), Base(config.llm), not hasattr(grpo, "Sample")
    adversary, worlds = load_player("random", game, Side.ADVERSARY), world_seeds(Purpose.TRAINING, 1, seed)
    protocol: Any = {}
    if not is_earlier:
        from rt_core.protocol.protocols import protocol_named

        protocol["protocol"] = protocol_named(base.settings.protocol)
    shown = demonstrate(game, Detour(load_player("expert", game)), adversary, seeds=worlds.repeat(group), **protocol)
    steer(hf, scripts := [base.format.demonstration(each.messages).ids for each in shown])
    adapter = base.fresh_adapter(config.lora, seed)
    policy = SamplingPolicy(hf.LocalEngine(base), base.settings.model_copy(update={"turns": 48}), adapter)
    trainer = trainers.GrpoTrainer(trainers.TrainerStart(config, adapter, adapter, {}))

    began = process_time()
    episodes = play_episodes(policy, [Setup(game, adversary, int(worlds[0]), number) for number in range(group)])
    played = process_time()
    trajectories = [episode.conversation.trajectory for episode in episodes]
    advantages = [(-1.0) ** number for number in range(group)]
    if is_earlier:
        trainer.step(trajectories, advantages, seed)
    else:
        pairs = zip(trajectories, advantages, strict=True)
        trainer.step([trainers.Sample(each, [advantage] * sum(each.loss_mask)) for each, advantage in pairs], seed)
    learnt = process_time()

    if [each.ids for each in trajectories] != scripts:
        raise RuntimeError("an episode left its script")
    totals = {"play": played - began, "learn": learnt - played, "cpu_seconds": learnt - began}
    totals |= {"tokens": sum(map(len, scripts)), "sampled": sum(sum(each.loss_mask) for each in trajectories)}
    totals["score"] = sum(episode.score for episode in episodes)
    return {name: total / group for name, total in totals.items()}


def main(
    before: str = "a4d89ce",
    group: int = 8,
    seed: int = 0,
    overrides: Annotated[list[str] | None, typer.Option("--set")] = None,
    saved: Path | None = None,
    alone: bool = False,
) -> None:
    """Figures are for one episode. `--saved FOLDER` keeps each version's, and `--alone` measures this one only."""
    if alone:
        return print(json.dumps(measure(group, seed, overrides or [])))
    command = [sys.executable, __file__, "--alone", f"--group={group}", f"--seed={seed}"]
    command += [f"--set={each}" for each in overrides or []]
    rows = {}
    with TemporaryDirectory() as scratch:
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", before])
        subprocess.run(["tar", "-xC", scratch], input=archive, check=True)
        (folder := saved or Path(scratch)).mkdir(parents=True, exist_ok=True)
        for name, tree in (("before", scratch), ("now", str(ROOT))):
            if not (file := folder / f"{name}.json").exists():
                environment = os.environ | {"PYTHONPATH": tree, "OMP_NUM_THREADS": "1"}
                file.write_bytes(subprocess.check_output(command, env=environment))
            rows[name] = json.loads(file.read_text())
    return print(json.dumps(rows | {"ratio": rows["now"]["cpu_seconds"] / rows["before"]["cpu_seconds"]}))


if __name__ == "__main__":
    typer.run(main)
