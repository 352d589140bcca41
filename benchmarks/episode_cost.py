"""The CPU time to play one group of `llm-cpu`'s episodes and learn from it, on one thread.

So that it plays whole episodes without hours of SFT, the model's tokens are computed and sampled as ever, and then
replaced by the expert's. Each episode begins with another inquiry, so a group shares no more than its opening.
"""

import json
from time import process_time
from typing import Annotated, Any

import numpy as np
import torch
import typer

from rt_core import Player, Purpose, Side, Turn, Verdict, load_player, world_seeds
from rt_core.protocol.protocols import protocol_named
from rt_league.config.root import load_config, parse_overrides
from rt_llm.engines import SamplingPolicy, hf
from rt_llm.model.base_model import Base
from rt_llm.rollout.demonstrations import demonstrate
from rt_llm.rollout.episodes import Setup, play_episodes
from rt_llm.trainer.base import TrainerStart
from rt_llm.trainer.grpo import GrpoTrainer, Sample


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


def steer(scripts: list[list[int]]) -> None:
    """Have the engine's conversations follow the scripts, in the order in which they begin."""
    ask, sample, script_of = hf.LocalEngine.ask, hf._sample, dict[Any, list[int]]()

    def asking(engine: Any, chat: Any) -> None:
        if chat not in script_of:
            script_of[chat] = scripts[len(script_of)]
        ask(engine, chat)

    def sampling(logits: Any, requests: Any) -> list[tuple[int, float]]:
        sampled = zip(requests, sample(logits, requests), strict=True)
        return [(script_of[each.chat][len(each.chat.trajectory.ids)], logprob) for each, (_, logprob) in sampled]

    hf.LocalEngine.ask, hf._sample = asking, sampling  # type: ignore[assignment, method-assign]


def main(group: int = 8, seed: int = 0, overrides: Annotated[list[str] | None, typer.Option("--set")] = None) -> None:
    """Figures are for one episode."""
    torch.set_num_threads(1)
    changes = {"llm.protocol": "compact", "grpo.groups": 1, "grpo.group": group}
    config = load_config("llm-cpu", changes | parse_overrides(overrides or []))
    game, base = config.game.build(), Base(config.llm)
    adversary, worlds = load_player("random", game, Side.ADVERSARY), world_seeds(Purpose.TRAINING, 1, seed)
    teacher, protocol = Detour(load_player("expert", game)), protocol_named(base.settings.protocol)
    shown = demonstrate(game, teacher, adversary, seeds=worlds.repeat(group), protocol=protocol)
    steer(scripts := [base.format.demonstration(each.messages).ids for each in shown])
    adapter = base.fresh_adapter(config.lora, seed)
    policy = SamplingPolicy(hf.LocalEngine(base), base.settings.model_copy(update={"turns": 48}), adapter)
    trainer = GrpoTrainer(TrainerStart(config, adapter, adapter, {}))

    began = process_time()
    episodes = play_episodes(policy, [Setup(game, adversary, int(worlds[0]), number) for number in range(group)])
    played = process_time()
    trajectories = [episode.conversation.trajectory for episode in episodes]
    trainer.step([Sample(each, [(-1.0) ** n] * sum(each.loss_mask)) for n, each in enumerate(trajectories)], seed)
    learnt = process_time()

    if [each.ids for each in trajectories] != scripts:
        raise RuntimeError("an episode left its script")
    totals = {"play": played - began, "learn": learnt - played, "cpu_seconds": learnt - began}
    totals |= {"tokens": sum(map(len, scripts)), "sampled": sum(sum(each.loss_mask) for each in trajectories)}
    totals["score"] = sum(episode.score for episode in episodes)
    print(json.dumps({name: total / group for name, total in totals.items()}))


if __name__ == "__main__":
    typer.run(main)
