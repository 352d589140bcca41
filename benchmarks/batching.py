"""How much faster a language model plays many episodes at once than one at a time. Loading is left out."""

import json
from contextlib import closing
from time import perf_counter

import typer

from rt_core import Purpose, Side, load_player, world_seeds
from rt_core.players.registry import home_game
from rt_league.config.root import GameConfig, parse_overrides
from rt_llm.rollout.player import LanguagePlayer


def main(run: str, episodes: int = 32, alone: int = 2, keys: str = "") -> None:
    """RUN is a language model's. `--keys` are changes such as `llm.engine=vllm,llm.replicas=2`."""
    home, options = home_game(run), parse_overrides(keys.split(",") if keys else [])
    assert home
    game = GameConfig(name=home.name, level=home.level, **home.settings).build()
    player = load_player(run, game, options=options | {"llm.concurrency": episodes})
    assert isinstance(player, LanguagePlayer)
    adversary, settings = load_player("random", game, Side.ADVERSARY), player.settings

    def speed(count: int, **changes: int) -> dict[str, float]:
        """Each call has worlds of its own, or a server's prefix cache would help the later one."""
        player.settings = settings.model_copy(update=changes)
        began = perf_counter()
        played = player.play(game, adversary, world_seeds(Purpose.TABLE, count, repr(changes)), lambda ended: None)
        seconds, tokens = perf_counter() - began, sum(sum(each.conversation.trajectory.loss_mask) for each in played)
        return {"episodes_per_minute": 60 * count / seconds, "tokens_per_second": tokens / seconds}

    with closing(player):
        speed(1, turns=1)
        singly, together = speed(alone, concurrency=1), speed(episodes)
    print(
        json.dumps(
            {"alone": singly, "batched": together, "ratio": {key: together[key] / singly[key] for key in singly}}
        )
    )


if __name__ == "__main__":
    typer.run(main)
