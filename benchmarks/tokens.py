"""The tokens of the expert's episodes, in each game and under each protocol. It loads a tokenizer, and no weights."""

import json
from statistics import fmean

import typer

from rt_core import Purpose, Side, load_player, make_game, world_seeds
from rt_core.protocol.protocols import protocol_named
from rt_league.config.llm import LlmConfig
from rt_llm.model.base_model import Base
from rt_llm.rollout.demonstrations import demonstrate

GAMES = "recall:medium,recall:hard,mystery:easy,osint:easy,audit:1,path:hard"


def main(model: str = "HuggingFaceTB/SmolLM2-135M-Instruct", games: str = GAMES, episodes: int = 200) -> None:
    """`--games` are NAME:LEVEL. `opening` is the first prompt, which the episodes of a group share."""
    seeds, results = world_seeds(Purpose.EVALUATION, episodes, 0), {}
    for protocol in ("plain", "compact"):
        chat = Base(LlmConfig.model_validate({"model": model, "protocol": protocol})).format
        for name in games.split(","):
            game = make_game(*name.split(":"))
            sides = load_player("expert", game), load_player("random", game, Side.ADVERSARY)
            shown = demonstrate(game, *sides, seeds=seeds, protocol=protocol_named(protocol))
            masks = [chat.demonstration(each.messages).loss_mask for each in shown]
            results[f"{name} {protocol}"] = {
                "tokens": fmean(map(len, masks)),
                "opening": fmean(mask.index(True) for mask in masks),
                "sampled": fmean(map(sum, masks)),
                "score": fmean(each.score for each in shown),
            }
    print(json.dumps(results))


if __name__ == "__main__":
    typer.run(main)
